"""The ladders that Karati [Kar23] sets against each other, for the benchmark.

A point is (x, z) on the Kummer line, or (w, z) on the Edwards curve, where w = x + y. A step costs,
in products (M), squares (S) and products with one word (C), as in the paper's Table 11:

                                        Kummer line      Edwards curve
    left to right                       5M + 5S + 1C     5M + 4S + 2C
    the same, from a base of one word   4M + 5S + 2C     no such base is known
    right to left, from a table         4M + 2S          5M + 2S + 2C
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable

from generator.fields.binary import Binary
from generator.fields.field import Element

Point = list[Element]
Scaling = Callable[[Element], Element]


class Contestant(ABC):
    """`parameter` is the line's b or the curve's d."""

    neutral: tuple[int, int]

    def __init__(self, f: Binary, parameter: int) -> None:
        self.f, self.times_parameter = f, by_word(f, parameter)

    @abstractmethod
    def double(self, p: Point) -> Point: ...

    @abstractmethod
    def add(self, p: Point, q: Point, times_difference: Scaling) -> Point:
        """p + q, where p - q has z = 1. What it shares with double(p) is computed once."""

    @abstractmethod
    def add_affine(self, p: Point, entry: Element, difference: Point) -> Point:
        """p + (entry, 1). Their difference must not be a point that these formulas send to 0/0."""


def by_word(f: Binary, word: int) -> Scaling:
    return lambda a: f.times_word(a, f.ir.constant((word, 0)))


class KummerLine(Contestant):
    """Tables 1, 8 and 10."""

    neutral = 1, 0

    def double(self, p: Point) -> Point:
        """(b (x + z)^4, (xz)^2)"""
        f = self.f
        return [self.times_parameter(f.square(f.square(f.add(*p)))), f.square(f.mul(*p))]

    def add(self, p: Point, q: Point, times_difference: Scaling) -> Point:
        """((xx' + zz')^2, x0 (xz' + zx')^2), where xx' + zz' = (x + z)(x' + z') + xz' + zx'."""
        f = self.f
        both = f.mul(f.add(*p), f.add(*q))
        crossed = f.sum_of_products([(p[0], q[1]), (p[1], q[0])])
        both, crossed = f.square(both), f.square(crossed)
        return [f.add(both, crossed), times_difference(crossed)]

    def add_affine(self, p: Point, entry: Element, difference: Point) -> Point:
        """(z0 (ex + z)^2, x0 (ez + x)^2), which fails for a difference of order 1 or 2."""
        f, (x, z), (x0, z0) = self.f, p, difference
        even, odd = f.add(f.mul(entry, x), z), f.add(f.mul(entry, z), x)
        even, odd = f.square(even), f.square(odd)
        return [f.mul(z0, even), f.mul(x0, odd)]


class EdwardsCurve(Contestant):
    """Tables 3, 6, 9 and 10, without their misprints. c stands for w (w + z)."""

    neutral = 0, 1

    def _c(self, p: Point) -> Element:
        return self.f.mul(p[0], self.f.add(*p))

    def double(self, p: Point) -> Point:
        """(c^2, c^2 + d z^4)"""
        f = self.f
        zz, w = f.square(p[1]), f.square(self._c(p))
        return [w, f.add(w, self.times_parameter(f.square(zz)))]

    def add(self, p: Point, q: Point, times_difference: Scaling) -> Point:
        """(cc' + w0 Z, Z), for Z = cc' + d (zz')^2"""
        f = self.f
        c, other, zz = self._c(p), self._c(q), f.mul(p[1], q[1])
        zz, cc = f.square(zz), f.mul(c, other)
        z = f.add(cc, self.times_parameter(zz))
        return [f.add(cc, times_difference(z)), z]

    def add_affine(self, p: Point, entry: Element, difference: Point) -> Point:
        """(z0 d (A + B + z)^2, w0 (AB + d z^2)), for A = ew and B = (e + 1)(w + z).

        It fails for a difference of order 1 or 4.
        """
        f, (w, z), (w0, z0) = self.f, p, difference
        a, b = f.mul(entry, w), f.mul(f.add(entry, f.constant(1)), f.add(w, z))
        zz, above = f.square(z), f.square(f.add(f.add(a, b), z))
        below, above = f.add(f.mul(a, b), self.times_parameter(zz)), self.times_parameter(above)
        return [f.mul(z0, above), f.mul(w0, below)]


def _swapped(f: Binary, state: list[Element], previous: int) -> tuple[Point, Point]:
    """Swaps the two points where this bit differs from the one that lies at `previous`."""
    differs = f.ir.xor(f.ir.load_mask("masks", 0, False), f.ir.load_mask("masks", previous, False))
    x, z = (f.swap_if(differs, state[i], state[i + 2]) for i in (0, 1))
    return [x[0], z[0]], [x[1], z[1]]


LEFT_TO_RIGHT = """out = [k]P, for an even k of `count` bits, from P's coordinate in `in`.
`masks` points at k's top bit in an array of 0 and 0xFF, and a 0 follows it."""


def left_to_right(curve: Contestant, one_word_base: int | None) -> None:
    """Section 2.1. The last bit is clear, so the points end the right way round."""
    f = curve.f
    base = f.load("in")

    def step(state: list[Element]) -> list[Element]:
        p, q = _swapped(f, state, previous=1)
        scaling = by_word(f, one_word_base) if one_word_base else lambda a: f.mul(a, base)
        total = curve.add(p, q, scaling)
        return curve.double(p) + total

    start = [*map(f.constant, curve.neutral), base, f.constant(1)]
    f.store("out", *f.loop("count", start, step, {"masks": -1})[:2])


RIGHT_TO_LEFT = """out = [4k]P, for a k of `count` bits whose top bit is set.
`in` has the coordinates of P - S and of P, [2]P, [4]P, ..., where S has the coordinate 1.
`masks` points at k's low bit in an array of 0 and 0xFF, and 0xFF precedes it."""


def right_to_left(curve: Contestant) -> None:
    """Section 4. Two sums take each [2^i]P: the first where k has a 1, the second where it has a 0.
    Before step i they add up to [2^i]P, so each is the difference for the other's addition.

    The paper starts the first sum at the neutral point, which cannot be a difference, and so needs
    the scalar's bit 2 set. Here it starts at S, of order 4 on the line and 2 on the Edwards curve,
    so no difference ever fails. The cofactor's two doublings then remove S.
    """
    f, one = curve.f, curve.f.constant(1)

    def step(state: list[Element]) -> list[Element]:
        p, q = _swapped(f, state, previous=-1)
        return curve.add_affine(p, f.load("in", 1), q) + q

    state = f.loop("count", [one, one, f.load("in"), one], step, {"masks": 1, "in": f.size})
    f.store("out", *curve.double(curve.double(state[:2])))
