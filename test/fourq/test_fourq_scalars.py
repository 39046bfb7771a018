"""The decomposition and the recoding on their own, and the multiplications that use them."""

from fractions import Fraction
from functools import cache
from itertools import product
from math import floor
from random import Random

from fourq_support import CURVE, PHI, PSI, N, every_kernel, probe, scalar_bytes
from generator.fourq import lattice
from support.kernels import outcome

TOP = 2**256 - 1
EIGENVALUES = 1, PHI, PSI, PHI * PSI


def combine(parts):
    return sum(a * e for a, e in zip(parts, EIGENVALUES, strict=True)) % N


def unwrapped(scalar):
    """The parts as integers of any size."""
    parts = [scalar + lattice.OFFSET[0], *lattice.OFFSET[1:]]
    weights = [-(rounded * scalar >> 256) for rounded in lattice.ROUNDED]
    for weight, vector in zip(weights, lattice.BASIS, strict=True):
        parts = [a + weight * b for a, b in zip(parts, vector, strict=True)]
    return [a + (1 - parts[0] % 2) * b for a, b in zip(parts, lattice.BASIS[3], strict=True)]


@cache
def corner_scalars():
    """Those that land by the corners of the lattice's cell, where the parts are most extreme.

    Rounding errs most, and so moves the corners furthest, for the largest scalars.
    """
    scalars = []
    for lift in (0, 1, TOP // N - 2, TOP // N - 1):
        errors = [
            (exact - Fraction(rounded, 2**256)) * (lift + Fraction(1, 2)) * N
            for exact, rounded in zip(lattice.COORDINATES, lattice.ROUNDED, strict=True)
        ]
        for corner in product((Fraction(1, 1000), Fraction(999, 1000)), repeat=4):
            weights = [w + error for w, error in zip(corner, errors, strict=True)]
            parts = [
                floor(sum(w * b for w, b in zip(weights, column, strict=True)))
                for column in zip(*lattice.BASIS, strict=True)
            ]
            scalars += [combine([parts[0] + nudge, *parts[1:]]) + lift * N for nudge in (0, 1)]
    return scalars


def edge_scalars():
    centres = [0, N, 2 * N, N // 2, TOP // N * N, 2**64, 2**128, 2**250, 2**255, TOP, PHI, PSI]
    return [c + d for c in centres for d in (-1, 0, 1) if 0 <= c + d <= TOP]


def many_scalars(rng):
    """With those on either side of a step in one of the four roundings."""
    steps = [
        (rng.randrange(1, rounded) << 256) // rounded + side
        for rounded in lattice.ROUNDED * 50
        for side in (0, 1)
    ]
    return edge_scalars() + corner_scalars() + steps + [rng.getrandbits(256) for _ in range(2000)]


def test_the_parts_fit_and_add_up(rng):
    for scalar in many_scalars(rng):
        parts = probe("decompose", 8, 4, scalar_bytes(scalar))
        assert parts == unwrapped(scalar)
        assert parts[0] % 2 == 1 and combine(parts) == scalar % N


def test_the_corners_come_close_to_the_proven_bounds():
    for i, reached in enumerate(zip(*map(unwrapped, corner_scalars()), strict=True)):
        low, high = lattice.part_range(i)
        assert 0 < low <= min(reached) and max(reached) <= high < 2**64
        assert max(reached) - min(reached) > 0.75 * (high - low)


def test_the_digits_spell_the_parts(rng):
    for scalar in many_scalars(rng)[:1000]:
        raw = probe("split_digits", 1, 130, scalar_bytes(scalar))
        indices, negatives = raw[::2], raw[1::2]
        assert max(indices) < 8 and max(negatives) < 2
        columns = list(enumerate(zip(indices, negatives, strict=True)))
        spelt = [
            sum(
                (-1) ** negative * ((2 * index + 1) >> j & 1) << k
                for k, (index, negative) in columns
            )
            for j in range(4)
        ]
        assert spelt == unwrapped(scalar)


@cache
def double_and_add():
    """Scalars, a peer, and the model's public keys and secrets."""
    rng = Random(4)
    comb_ends = [(bits - (2**250 - 1) * pow(2, -1, N)) % N for bits in (0, 1, 2**245 - 1, N - 1)]
    scalars = list(map(scalar_bytes, edge_scalars() + corner_scalars()[-32::2] + comb_ends))
    peer = CURVE.public(rng.randbytes(32))
    publics = [outcome(CURVE.public, scalar) for scalar in scalars]
    return scalars, peer, publics, [outcome(CURVE.shared, scalar, peer) for scalar in scalars]


@every_kernel
def test_fast_multiplication_equals_double_and_add(kernel):
    scalars, peer, publics, secrets = double_and_add()
    assert [outcome(kernel.public, scalar) for scalar in scalars] == publics
    assert [outcome(kernel.shared, scalar, peer) for scalar in scalars] == secrets
    assert kernel.batch(scalars) == publics
    assert kernel.batch(scalars, [peer] * len(scalars)) == secrets


@every_kernel
def test_the_comb_agrees_with_the_endomorphisms(kernel, rng):
    """So many scalars reach each of the comb's entries with both signs."""
    scalars = [rng.randrange(1, N) for _ in range(500)]
    base = CURVE.encode(CURVE.base)
    publics = kernel.batch([scalar_bytes(392 * scalar) for scalar in scalars])
    for scalar, public in zip(scalars, publics, strict=True):
        assert kernel.public(scalar_bytes(392 * scalar)) == public
        assert kernel.shared(scalar_bytes(scalar), base) == public[:31] + bytes([public[31] & 127])
