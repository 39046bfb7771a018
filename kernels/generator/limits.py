"""The rows that the hand-written C can serve. Any other stops the build.

The C states these bounds with INVARIANT(), which only a checking build asserts. A row beyond them
would compile, and give wrong or guessable secrets. Whether a curve is safe is for tools/audit.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator

from .c_text import word_count
from .rows import FourQCurve, Group, KummerLine, LadderGroup, Prime, Signature

MAX_KEY_SIZE = 66  # KUMMER_MAX_KEY_SIZE, by which programs size their buffers

# x86/divsteps.asm has a routine for each of these numbers of limbs. The top limb needs seven spare
# bits, for a sign and for divide.c's GROWTH. Nine limbs also keep the runs fewer than GROWTH.
DIVISION_LIMBS, LIMB_BITS, SPARE_BITS = (5, 8, 9), 60, 7
DIVISIBLE = [range(LIMB_BITS * (n - 1), LIMB_BITS * n - SPARE_BITS + 1) for n in DIVISION_LIMBS]

FACTOR_BITS = 4  # prime_has_small_order() multiplies by the scalar rule's factor, in so many steps
QDSA_DIGEST_SIZE = 64


def _is_probably_prime(n: int) -> bool:
    """Fermat's test, which is enough against a slip of the pen."""
    return n > 3 and pow(2, n - 1, n) == pow(3, n - 1, n) == 1


def _of_prime(prime: Prime) -> Iterator[str]:
    if not any(prime.bits in lengths for lengths in DIVISIBLE):
        served = ", ".join(f"{lengths[0]} to {lengths[-1]}" for lengths in DIVISIBLE)
        yield f"kernels/divide.c cannot divide modulo {prime.bits} bits, only {served}"
    if not 0 < prime.offset < 2 ** (prime.bits - 65):
        yield "mod_fold() needs a prime 2^m - c with 0 < c < 2^(m - 65)"
    if not _is_probably_prime(prime.size):
        yield f"2^{prime.bits} - {prime.offset} is not prime"
    if prime.size % 8 == 1:
        yield "square roots need a prime that is not 1 mod 8"


def _of_group(group: Group) -> Iterator[str]:
    if (size := max(group.public_size, group.private_size)) > MAX_KEY_SIZE:
        yield f"a key has {size} bytes, and KUMMER_MAX_KEY_SIZE is {MAX_KEY_SIZE}"
    points = group.field.size + 1 - group.trace
    if points % group.cofactor or not _is_probably_prime(group.order):
        yield "the trace and the cofactor give no prime order"
    if isinstance(group, LadderGroup) and isinstance(group.field, Prime):
        rule, room = group.scalar, 64 * word_count(group.field.bits)
        if rule.factor >= 2**FACTOR_BITS:
            yield f"the test for small order needs a scalar rule's factor below {2**FACTOR_BITS}"
        if rule.bits > room:
            yield f"a scalar has {rule.bits} bits, and the field's words hold {room}"
        if rule.free > rule.top:
            yield "the scalar rule's free bits reach its top bit"


def _of_signature(scheme: Signature) -> Iterator[str]:
    line = scheme.group
    if isinstance(line, FourQCurve):
        return
    if not isinstance(line, KummerLine):
        yield "qDSA needs a Kummer line over a prime field"
        return
    # The private key's digest holds a scalar, and then the secret that nonces come from.
    if (seed_bits := 8 * (QDSA_DIGEST_SIZE - line.private_size)) < line.security_bits:
        yield f"nonces would come from only {max(seed_bits, 0)} secret bits"
    order_bits = line.order.bit_length()
    if line.scalar.bits < order_bits:
        yield f"a nonce has {order_bits} bits, and the comb takes {line.scalar.bits}"
    if line.scalar.bits > (room := 64 * word_count(order_bits)):
        yield f"a scalar has {line.scalar.bits} bits, and the order's words hold {room}"


def faults(groups: Iterable[Group], signatures: Iterable[Signature]) -> list[str]:
    """A line for each limit that a row breaks."""
    found = []
    for group in groups:
        if isinstance(prime := group.field, Prime):
            found += [f"{group.name}, over {prime.name}: {fault}" for fault in _of_prime(prime)]
        found += [f"{group.name}: {fault}" for fault in _of_group(group)]
    return found + [f"{s.name}: {fault}" for s in signatures for fault in _of_signature(s)]


def enforce(groups: Iterable[Group], signatures: Iterable[Signature]) -> None:
    if found := faults(groups, signatures):
        sys.exit("\n".join(f"generator/table.py: error: {fault}" for fault in found))
