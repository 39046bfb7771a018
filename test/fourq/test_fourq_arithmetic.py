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
from model import endomorphisms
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
def test_roots(kernel, count):
    for start in range(len(EDGES)):
        values = (EDGES * 2)[start : start + count]
        data = b"".join(value.to_bytes(16, "little") for value in values)
        roots = probe("roots", 16, count, kernel.kernel.value, data, count)
        assert max(roots) <= P127
        assert [root % P127 for root in roots] == [pow(v, 2**125, P127) for v in values]


def plus(point, total, difference, t, z=ONE):
    e, g, h, f = point  # which is (e/g, h/f)
    a, b = (h * g - e * f) * difference, (h * g + e * f) * total
    c, d = e * h * t, g * f * z
    return [b - a, d + c, b + a, d - c]


def doubled(point):
    e, g, h, f = point
    x, y, z = e * f, h * g, g * f
    return [(x + x) * y, y * y - x * x, y * y + x * x, (z + z) * z - y * y + x * x]


@every_kernel
def test_walks(kernel, rng):
    for _ in range(300):
        point, *table = ([awkward_element(rng) for _ in range(4)] for _ in range(9))
        got = probe_elements("walk", 4, kernel.kernel.value, pack(point), pack(sum(table, [])))
        total, difference, t, z = table[2]
        assert got == plus(doubled(plus(doubled(point), *table[5])), difference, total, -t, z)


@every_kernel
def test_streams(kernel, rng):
    for _ in range(300):
        point, a, b, c = ([awkward_element(rng) for _ in range(n)] for n in (4, 3, 3, 3))
        got = probe_elements("streams", 4, kernel.kernel.value, pack(point), pack(a + b + c))
        assert got == doubled(doubled(plus(plus(doubled(plus(point, *a)), *b), *c)))


@every_kernel
def test_the_table_holds_the_endomorphisms_sums(kernel):
    def isogenous(scalar):
        return endomorphisms.tau([*CURVE.multiply(scalar % CURVE.order, CURVE.base), ONE])

    table = probe_elements("make_table", 32, kernel.kernel.value, pack(isogenous(1)))
    for i in range(8):
        total, difference, t, z = table[4 * i : 4 * i + 4]
        x, y = fractions(isogenous(1 + (i & 1) * PHI + (i >> 1 & 1) * PSI + (i >> 2) * PHI * PSI))
        assert ((total - difference) / z, (total + difference) / z) == (x, y)
        assert t * (CURVE.d + ONE) == -x * y * z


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
