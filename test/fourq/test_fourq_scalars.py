"""The decomposition and the recoding on their own, and the multiplications that use them."""

from fractions import Fraction
from functools import cache
from itertools import product
from math import floor
from random import Random

from fourq_support import CURVE, PHI, PSI, N, every_kernel, numbers, on_words, scalar_bytes, stage
from generator.curves.fourq import lattice
from support.kernels import outcome

TOP = 2**256 - 1
DIGITS = 63


def spelt(digits):
    """The scalar of these digits, the top one first. They stand for 7 times as much."""
    total = 0
    for index, negative in digits:
        entry = 1 + (index & 1) * PHI + (index >> 1 & 1) * PSI + (index >> 2) * PHI * PSI
        total = 2 * total + (-1) ** negative * entry
    return total * pow(7, -1, N) % N


def digits_of(parts):
    columns = ([part >> k & 1 for part in parts] for k in reversed(range(DIGITS)))
    return [
        (sum((bit == sign) << j for j, bit in enumerate(bits)), 1 - sign) for sign, *bits in columns
    ]


@cache
def corner_scalars():
    """Those that land by the corners of the lattice's cell, where the parts are most extreme.

    Rounding errs most, and so moves the corners furthest, for the largest scalars.
    """
    scalars = []
    for lift in (0, 1, TOP // N - 2, TOP // N - 1):
        share = Fraction((2 * lift + 1) * N, 2**257)
        starts = [at + e * share for at, e in zip(lattice.CORNER, lattice.ERRORS, strict=True)]
        for corner in product((Fraction(1, 1000), Fraction(999, 1000)), repeat=4):
            parts = lattice.combination([w + at for w, at in zip(corner, starts, strict=True)])
            first, *others = map(floor, parts)
            scalars += [spelt(digits_of([first + nudge, *others])) + lift * N for nudge in (0, 1)]
    return scalars


def edge_scalars():
    centres = [0, N, 2 * N, N // 2, TOP // N * N, 2**64, 2**128, 2**250, 2**255, TOP, PHI, PSI]
    return [c + d for c in centres for d in (-1, 0, 1) if 0 <= c + d <= TOP]


def many_scalars(rng):
    """With those on either side of a step in one of the four roundings."""
    steps = [
        ((rng.randrange(1, slope) << 256) - (start << 192)) // slope + side
        for slope, start in zip(lattice.ROUNDED_SLOPES, lattice.ROUNDED_INTERCEPTS, strict=True)
        for _ in range(50)
        for side in (0, 1)
    ]
    return edge_scalars() + corner_scalars() + steps + [rng.getrandbits(256) for _ in range(2000)]


def parts_of(scalar):
    lines = zip(lattice.ROUNDED_SLOPES, lattice.ROUNDED_INTERCEPTS, strict=True)
    near = lattice.combination([slope * scalar + (start << 192) >> 256 for slope, start in lines])
    return [scalar * x + y - int(z) for x, y, z in zip(lattice.UNIT, lattice.OFFSET, near)]


@every_kernel
def test_the_digits_spell_the_parts_and_the_scalar(kernel, rng):
    words, lines = on_words(kernel), zip(lattice.ROUNDED_SLOPES, lattice.ROUNDED_INTERCEPTS)
    constants = [(scalar_bytes(slope), scalar_bytes(start << 192)) for slope, start in lines]
    for scalar in many_scalars(rng):
        data = scalar_bytes(scalar)
        weights = [stage(f"scalar_multiply_add_{words}", 64, data, *c)[32:] for c in constants]
        *others, first = numbers(stage(f"parts_{words}", 32, data, *weights), 8)
        assert [first, *others] == parts_of(scalar)
        assert spelt(digits_of([first, *others])) == scalar % N


def test_the_corners_come_close_to_the_proven_bounds():
    for i, reached in enumerate(zip(*map(parts_of, corner_scalars()), strict=True)):
        low, high = lattice.part_range(i)
        assert 0 < low <= min(reached) and max(reached) <= high < 2**DIGITS
        assert max(reached) - min(reached) > 0.75 * (high - low)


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
