"""Each curve's Edwards form -X^2 + Y^2 = 1 + d X^2 Y^2, and the comb's table on it.

With H = G/2 and the n bits b of a scalar k, kG = (2^n - 1)H + sum((2b - 1) 2^i H). So a window of
bits stands for an odd multiple of H, never for zero, and only the positive ones are stored. The
formulas have no exceptions among points of odd order, and every point here has order l.
The digits are those of [Ham12]; docs/kernels.md derives the form.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations

from ...c_text import split, word_count
from ...formulas.combs import window_bits, window_count
from ...formulas.lane_combs import double_and_add, odd_multiples
from ...primes import square_root
from ...rows import KummerLine, MontgomeryCurve, Prime
from ...table import GROUPS

Curve = KummerLine | MontgomeryCurve
Point = tuple[int, int]
Map = tuple[int, int, int, int]  # v -> (a v^2 + b)/(c v^2 + e): an isogeny of degree 2
Candidate = tuple[int, int, list[Map]]  # d, the Y of twice the base, and the way back


def curves_over(prime: Prime) -> list[Curve]:
    return [g for g in GROUPS if isinstance(g, KummerLine | MontgomeryCurve) and g.field == prime]


def _det(a: Point, b: Point) -> int:
    return a[0] * b[1] - a[1] * b[0]


class EdwardsForm:
    """Y gives the curve's x by each of `maps` in turn. With none, x = sign (1 + Y)/(1 - Y)."""

    def __init__(self, curve: Curve) -> None:
        self.curve, self.p, x = curve, curve.field.size, self._twice_base(curve)
        self.sign = 1
        for d, y, maps in self._candidates(x):
            self.d, self.maps = d, maps
            if root := square_root(self._divide(y * y - 1, self.d * y * y + 1), self.p):
                # A quarter of the point; the factor 4 removes any part of small order.
                self.half = self.multiply(4 * pow(16, -1, curve.order), (root, y))
                return
        raise ValueError(f"{curve.name}'s base has no image on an Edwards form")

    def _candidates(self, x: Point) -> Iterator[Candidate]:
        """One serves if its Y has an X. If neither of a Montgomery curve's own forms does, it has
        three points of order 2, like a Kummer line. If no curve 2-isogenous to it does, it has no
        point of order 4 and p = 1 mod 4. Then a chain of isogenies that never turns back ends at a
        curve with one, for at least one of the three first steps.
        """
        curve = self.curve
        if isinstance(curve, KummerLine):
            branches = [(curve.a2, curve.b2), (1, 0), (curve.b2, curve.a2), (0, 1)]
        else:
            for self.sign in (1, -1):
                a, u = self.sign * curve.a, self.sign * x[0]
                yield self._divide(2 - a, 2 + a), self._divide(u - x[1], u + x[1]), []
            twice_alpha = (square_root(curve.a**2 - 4, self.p) or 0) - curve.a
            branches = [(1, 0), (0, 1), (twice_alpha, 2), (2, twice_alpha)]
        neutral, *others = branches
        yield from (chains := list(self._isogenous(neutral, permutations(others), x)))
        for d, y, maps in chains:  # which grows
            if s := square_root(self._divide(-1, d), self.p):
                orders = [(*pair, (s, 1)) for pair in permutations([(-1, 1), (-s, 1)])]
                found = [c for v in (y, -y) for c in self._isogenous((1, 1), orders, (v, 1))]
                yield from (longer := [(e, v, first + maps) for e, v, first in found])
                chains += longer[:1]

    def _isogenous(
        self, neutral: Point, orders: Iterable[Sequence[Point]], x: Point
    ) -> Iterator[Candidate]:
        """From a line's neutral point, and its three of order 2 in some `orders`, each as [x : z].

        On an Edwards curve's quotient by (X, Y) -> (-X, -Y), those are at Y^2 = 1, 0, infinity and
        -1/d. So Y^2 is a cross-ratio, and each order gives a curve.
        """
        for zero, pole, last in orders:
            k, j = _det(neutral, pole), -_det(neutral, zero)
            yy = self._divide(-k * _det(x, zero), j * _det(x, pole))
            d = self._divide(j * _det(last, pole), k * _det(last, zero))
            if y := square_root(yy, self.p):
                yield d, y, [(j * pole[0], k * zero[0], j * pole[1], k * zero[1])]

    def _divide(self, a: int, b: int) -> int:
        return a * pow(b, -1, self.p) % self.p

    @staticmethod
    def _twice_base(curve: Curve) -> Point:
        """As [x : z]. Its order is l, where that of a Kummer line's base may be 2l."""
        x = curve.base
        if isinstance(curve, MontgomeryCurve):
            return (x * x - 1) ** 2, 4 * x * (x * x + curve.a * x + 1)
        s, t = (curve.a2 - curve.b2) * (x + 1) ** 2, (curve.a2 + curve.b2) * (x - 1) ** 2
        return curve.b2 * (s + t) ** 2, curve.a2 * (s - t) ** 2

    def add(self, a: Point, b: Point) -> Point:
        t = self.d * a[0] * b[0] * a[1] * b[1] % self.p
        inverse = self._divide(1, 1 - t * t)
        x, y = (a[0] * b[1] + a[1] * b[0]) * (1 - t), (a[1] * b[1] + a[0] * b[0]) * (1 + t)
        return x * inverse % self.p, y * inverse % self.p

    def multiply(self, k: int, point: Point) -> Point:
        return double_and_add(self.add, k, point)

    def negate(self, a: Point) -> Point:
        return -a[0], a[1]

    def _words(self, *numbers: int) -> list[list[int]]:
        return [split(v % self.p, 64, word_count(self.curve.field.bits)) for v in numbers]

    def start_words(self, point: Point) -> list[list[int]]:
        x, y = point
        return self._words(y, x, x * y)

    def entry_words(self, point: Point) -> list[list[int]]:
        (x, y), half = point, (self.p + 1) // 2
        return self._words((y + x) * half, (y - x) * half, self.d * x * y)

    def start(self) -> Point:
        """(2^n - 1)H, for the n bits of the table's windows."""
        bits = window_count(self.curve) * window_bits(self.curve.field)
        return self.multiply(2**bits - 1, self.half)

    def starts(self, points: list[Point]) -> list[int]:
        return _interleaved(map(self.start_words, points))

    def table(self) -> list[int]:
        """The start (y, x, xy), and then each entry ((y + x)/2, (y - x)/2, dxy)."""
        triples, power = list[list[list[int]]](), self.half
        for _ in range(window_count(self.curve)):
            multiples = odd_multiples(self, power, window_bits(self.curve.field))
            triples += map(self.entry_words, multiples)
            power = self.add(multiples[-1], power)
        return _interleaved([self.start_words(self.add(power, self.negate(self.half))), *triples])


def _interleaved(triples: Iterable[list[list[int]]]) -> list[int]:
    """Each as [word][3]. The last word is padding: vectors load four words where they use three."""
    return [word for triple in triples for three in zip(*triple) for word in three] + [0]
