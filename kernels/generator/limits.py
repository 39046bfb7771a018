"""The rows that the generator can serve. Any other stops the build.

A row beyond these limits would compile, and give wrong or guessable secrets. Whether a curve is
safe is for tools/audit, and for soundness.py if it comes from a file.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator

from .c_text import word_count
from .primes import is_prime
from .rows import FourQCurve, Group, KummerLine, LadderGroup, Prime, Signature

MAX_KEY_SIZE = 66  # KUMMER_MAX_KEY_SIZE, by which programs size their buffers
QDSA_DIGEST_SIZE = 64


def _of_group(group: Group) -> Iterator[str]:
    if (size := max(group.public_size, group.private_size)) > MAX_KEY_SIZE:
        yield f"a key has {size} bytes, and KUMMER_MAX_KEY_SIZE is {MAX_KEY_SIZE}"
    points = group.field.size + 1 - group.trace
    if points % group.cofactor or not is_prime(group.order):
        yield "the trace and the cofactor give no prime order"
    if isinstance(group, LadderGroup) and isinstance(group.field, Prime):
        rule, room = group.scalar, 64 * word_count(group.field.bits)
        if not is_prime(group.field.size):
            yield f"2^{group.field.bits} - {group.field.offset} is not prime"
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
    found = [f"{group.name}: {fault}" for group in groups for fault in _of_group(group)]
    return found + [f"{s.name}: {fault}" for s in signatures for fault in _of_signature(s)]


def enforce(groups: Iterable[Group], signatures: Iterable[Signature]) -> None:
    if found := faults(groups, signatures):
        sys.exit("\n".join(f"generator/table.py: error: {fault}" for fault in found))
