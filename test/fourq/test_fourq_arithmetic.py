"""Each backend's routines on the field's edge values. The formulas need no point of the curve."""

from itertools import product

import pytest

from fourq_support import (
    CURVE,
    EDGES,
    PHI,
    PSI,
    awkward_element,
    every_kernel,
    pack,
    probe,
    probe_elements,
)
from model.fields import P127, Complex
from model.fourq import ONE, ZERO


@every_kernel
def test_products(kernel, rng):
    pairs = [(Complex(a, b), Complex(b, a)) for a, b in product(EDGES, repeat=2)]
    pairs += [(Complex(a, a), Complex(b, P127 - b)) for a, b in product(EDGES, repeat=2)]
    pairs += [(awkward_element(rng), awkward_element(rng)) for _ in range(3000)]
    for a, b in pairs:
        assert probe_elements("mul", 1, kernel.kernel.value, pack([a, b])) == [a * b]


@every_kernel
@pytest.mark.parametrize("count", [1, 2, 3, 8])
def test_powers(kernel, count):
    for start in range(len(EDGES)):
        values = (EDGES * 2)[start : start + count]
        data = b"".join(value.to_bytes(16, "little") for value in values)
        powers = probe("power", 16, count, kernel.kernel.value, data, count)
        assert max(powers) <= P127
        assert [power % P127 for power in powers] == [pow(v, P127 // 4, P127) for v in values]


def walk(entries, doublings):
    e, g, h, f = ZERO, ONE, ONE, ONE  # the point is (e/g, h/f)
    for total, difference, t, z in entries:
        a, b = (h * g - e * f) * difference, (h * g + e * f) * total
        c, d = e * h * t, g * f * z
        e, g, h, f = b - a, d + c, b + a, d - c
        for _ in range(doublings):
            x, y, z = e * f, h * g, g * f
            e, g, h, f = (x + x) * y, y * y - x * x, y * y + x * x, (z + z) * z - y * y + x * x
    return [e, g, h, f]


@every_kernel
@pytest.mark.parametrize("scaled", [0, 1])
def test_walks(kernel, scaled, rng):
    for i in range(600):
        first, second = ([awkward_element(rng) for _ in range(4)] for _ in range(2))
        if not scaled:
            first[3] = second[3] = ONE
        got = probe_elements("walk", 4, kernel.kernel.value, pack(first + second), scaled, i % 3)
        assert got == walk([first, [second[1], second[0], -second[2], second[3]]], i % 3)


@every_kernel
def test_the_table_holds_the_endomorphisms_sums(kernel):
    x, y = CURVE.base
    table = probe_elements("make_table", 32, kernel.kernel.value, pack([x, ONE, y, ONE]))
    for i in range(8):
        total, difference, t, z = table[4 * i : 4 * i + 4]
        scalar = 1 + (i & 1) * PHI + (i >> 1 & 1) * PSI + (i >> 2) * PHI * PSI
        x, y = CURVE.multiply(scalar % CURVE.order, CURVE.base)
        assert ((total - difference) / z, (total + difference) / z) == (x, y)
        assert t == CURVE.d * x * y * z


def fractions(parts):
    return [a / b if b != ZERO else None for a, b in zip(parts[::2], parts[1::2])]


@every_kernel
def test_whole_multiplications_of_edge_values_agree(kernel, rng):
    for _ in range(40):
        points = pack(awkward_element(rng) for _ in range(32))
        scalars = rng.randbytes(8 * 32)
        expected = fractions(probe_elements("multiply", 32, 0, points, scalars))
        got = fractions(probe_elements("multiply", 32, kernel.kernel.value, points, scalars))
        assert got == expected
