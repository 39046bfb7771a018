"""kummer_verify_once_vartime(): the verdict of a prepared key, and of OpenSSL, on every input."""

import ctypes
from ctypes import c_size_t
from functools import cache
from itertools import product
from random import Random

import pytest

from model import EDDSA, SCHEMES, Status, number, octets
from provider.evp import Crypto
from support import awkward
from support.build import BUILD
from support.commands import STOCK
from support.eddsa import RFC_8032, Case, awkward_cases, small_points
from support.kernels import Algorithm, Domain, Span, _callback, each_kernel
from support.vectors import cases

each_single = each_kernel(EDDSA, "verify_once_vartime")
UNDECIDED = Status.SMALL_ORDER
SCALAR_SIZE = 56
# For R = [5]base and A = [3]base: messages, found by search, whose h has no short fraction.
LONG_MESSAGES = {"Ed25519": octets(6539707, 4), "Ed448": octets(217089, 4)}


def status_of(kernel, public, message, signature, hash=None, domain=None):
    spans, domain = (Span(signature), Span(message)), ctypes.byref(domain or Domain(b""))
    callback = _callback(hash or kernel.hash)
    return kernel.c.kummer_verify_once_vartime(kernel.handle, public, *spans, domain, callback)


def verify(*arguments, **options):
    return {Status.OK: True, Status.BAD_SIGNATURE: False}[status_of(*arguments, **options)]


@cache
def stages():
    return ctypes.CDLL(str(BUILD.program("eddsa", "probe.so")))


def shortened(name, h):
    """(w, t), where w has its sign."""
    out = ctypes.create_string_buffer(2 * SCALAR_SIZE + 16)
    stages().probe_shorten(name.encode(), out, octets(h, SCALAR_SIZE))
    t, w = (number(out.raw[at : at + SCALAR_SIZE]) for at in (0, SCALAR_SIZE))
    return -w if out.raw[2 * SCALAR_SIZE] else w, t


def by_ladders(kernel, public, signature, h):
    size = len(public)
    scalars = octets(number(signature[size:]), SCALAR_SIZE) + octets(h, SCALAR_SIZE)
    index = c_size_t(kernel.kernel.value)
    return stages().probe_check(kernel.name.encode(), index, signature[:size], public, scalars)


@cache
def point(name, scalar, small=0):
    scheme = EDDSA[name]
    multiple = scheme.multiply(scalar % scheme.group.order, scheme.row.base)
    return scheme.encode(scheme.add(multiple, small_points(name)[small]))


def signature_of(name, r, s, small=0):
    return point(name, r, small) + octets(s % EDDSA[name].group.order, EDDSA[name].size)


def challenges(name):
    """Each h = w / t has a huge quotient at some step of Euclid's algorithm, or none but 1."""
    scheme, rng = EDDSA[name], Random(name)
    order = scheme.group.order
    n, bits = scheme.cofactor * order, order.bit_length()
    found = [0, 1, 2, order - 1, order // 2, *(2 ** (bits // 2 + i) - 1 for i in range(4))]
    found += [awkward.runs(rng, bits) % order for _ in range(20)]
    for t_bits, gap in product(range(4, bits // 2, 7), (0, 28, 31, 34, 70)):
        t = rng.getrandbits(t_bits) | 1 << t_bits
        found += [(rng.randrange(t // 8) * n + (rng.randrange(n // t) >> gap) * (gap > 0)) // t]
    low, high = 1, 9
    while high < n:
        low, high = high, low + high
    return [*found, n * (high - low) // high // 8 % order]


# ---- The fraction ----


@pytest.mark.parametrize("name", EDDSA)
def test_the_fraction_is_right_and_mostly_short(name, rng):
    order = EDDSA[name].group.order
    n = EDDSA[name].cofactor * order
    half, ordinary = (n.bit_length() + 1) // 2, [rng.randrange(order) for _ in range(1000)]
    lengths = {}
    for h in ordinary + challenges(name):
        w, t = shortened(name, h)
        assert (t * h - w) % n == 0 and t % 2 == 1 and t < 2 ** (half + 1) and abs(w) <= h, h
        lengths[h] = max(w.bit_length(), t.bit_length())
    assert sum(lengths[h] for h in ordinary) < (half + 1) * len(ordinary)
    assert max(lengths.values()) > 2 * half - 16


# ---- Against OpenSSL, under the real hash ----


@cache
def real_cases(name):
    scheme, rng = EDDSA[name], Random(name)
    message, public = LONG_MESSAGES[name], point(name, 3)
    h = scheme.hashed(point(name, 5) + public + message)
    assert shortened(name, h)[0].bit_length() > scheme.p.bit_length() // 2 + 30
    found = [
        Case("long", public, message, signature_of(name, 5, s), s == 5 + 3 * h)
        for s in (5 + 3 * h, 5 - 3 * h, 3 * h - 5, -5 - 3 * h)
    ]
    for _ in range(20):  # about half of these are not on the curve
        text = octets(rng.randrange(scheme.p), scheme.size)
        found += [Case("key", text, message, found[0].signature)]
        found += [Case("R", public, message, text + found[0].signature[scheme.size :])]
    return found + awkward_cases(name)


@pytest.mark.skipif(not BUILD.has_provider, reason="this build has only the kernels")
@pytest.mark.parametrize("name", EDDSA)
def test_the_verdicts_are_openssl_s(name):
    # Importing it asks for the release of OpenSSL, which a build of the kernels alone lacks.
    from provider.test_eddsa_calls import verify as verify_through_evp

    with Crypto(STOCK) as stock:
        for case in real_cases(name):
            key = stock.public(name, case.public)
            assert verify_through_evp(key, case.message, case.signature) == case.valid, case


@each_single
def test_each_kernel_gives_those_verdicts(kernel):
    for case in real_cases(kernel.name):
        assert verify(kernel, case.public, case.message, case.signature) == case.valid, case


@each_single
def test_the_ladders_decide_all_but_points_of_small_order(kernel):
    scheme, seen = EDDSA[kernel.name], set()
    small = {y for _, y in small_points(kernel.name)}
    for case in (c for c in real_cases(kernel.name) if c.kind in ("small parts", "long")):
        texts = case.public, case.signature[: scheme.size]
        is_small = any(number(t) % 2 ** (8 * scheme.size - 1) % scheme.p in small for t in texts)
        h = scheme.hashed(texts[1] + texts[0] + case.message)
        verdict = by_ladders(kernel, case.public, case.signature, h)
        expected = Status.OK if case.valid else Status.BAD_SIGNATURE
        assert verdict == expected or (is_small and verdict == UNDECIDED), case
        seen.add(verdict)
    assert seen == {Status.OK, Status.BAD_SIGNATURE, UNDECIDED}


@each_single
def test_rfc_8032_and_every_changed_bit(kernel):
    for vector in (v for v in RFC_8032 if v.name == kernel.name):
        public, domain = kernel.public(vector.private), Domain(vector.context, vector.prehashed)
        assert verify(kernel, public, vector.signed, vector.signature, domain=domain)
        assert not verify(kernel, public, vector.signed, vector.signature, domain=Domain(b"bar"))
    both, size = public + vector.signature, len(public)
    for bit in range(8 * len(both)):
        changed = octets(number(both) ^ 1 << bit, len(both))
        assert not verify(kernel, changed[:size], vector.signed, changed[size:], domain=domain), bit


# ---- Under a hash that gives a chosen h ----


def giving(name, h):
    return lambda _: octets(h, 2 * EDDSA[name].size)


@each_single
def test_long_fractions_with_parts_of_small_order(kernel):
    name, scheme = kernel.name, EDDSA[kernel.name]
    for i, h in enumerate(challenges(name)):
        key_part = i % scheme.cofactor
        for extra in 0, 1 + i // scheme.cofactor % (scheme.cofactor - 1):
            signature = signature_of(name, 5, 5 + 3 * h, (extra - h * key_part) % scheme.cofactor)
            verdict = verify(kernel, point(name, 3, key_part), b"", signature, giving(name, h))
            assert verdict == (scheme.strict or extra == 0), h


@each_single
def test_points_that_coincide(kernel):
    """Where R = [h]A = -[s]base, both candidates are right, and yet the equation is false."""
    name, order = kernel.name, EDDSA[kernel.name].group.order
    for h in 1, 7, order // 5 * 2 + 2**100, Random(name).randrange(order):
        for factor in 1, -1, 2, -2, (order - 1) // 2, (order + 1) // 2, 9:
            r, term = 5, 5 * factor  # the logarithms of R and of [h]A
            public = point(name, term * pow(h, -1, order))
            for s in {i * r + j * term for i, j in product((-1, 0, 1), repeat=2)}:
                verdict = verify(kernel, public, b"", signature_of(name, r, s), giving(name, h))
                assert verdict == ((s - r - term) % order == 0), (h, factor, s)


# ---- Every scheme ----


@each_kernel(SCHEMES, "verify_vartime")
def test_the_other_schemes_vectors(kernel):
    for kind in "sign", "valid", "invalid":
        for case in cases(kernel.name, kind):
            assert verify(kernel, case.public, case.message, case.signature) == (kind != "invalid")


@pytest.mark.parametrize("name", [*SCHEMES, *EDDSA])
def test_refusals(name):
    scheme = Algorithm(name)
    private = bytes(scheme.private_size)
    good = scheme, scheme.public(private), b"m", scheme.sign(private, b"m")
    assert verify(*good)
    assert not verify(*good[:3], good[3][:-1])
    assert status_of(*good, hash=lambda _: b"") == Status.HASH_FAILED
    expected = Status.BAD_DOMAIN if name in EDDSA else Status.WRONG_ALGORITHM
    assert status_of(*good, domain=Domain(bytes(256))) == expected
    assert status_of(Algorithm("X25519"), *good[1:]) == Status.WRONG_ALGORITHM
    scheme.handle = None
    assert status_of(*good) == Status.WRONG_ALGORITHM


def test_only_a_scheme_with_a_faster_way_waits_to_prepare_a_key():
    waits = stages().probe_verifications_before_preparing
    has_ifma = Algorithm("Ed25519").c.kummer_backend_name() == b"ifma"
    assert [waits(name) for name in (b"qDSA-KL2519", b"X25519", b"none")] == [0, 0, 0]
    assert waits(b"Ed25519") == (3 if has_ifma else 1)
