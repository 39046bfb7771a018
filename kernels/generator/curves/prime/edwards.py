"""Each curve's Edwards form -X^2 + Y^2 = 1 + d X^2 Y^2, and the comb's table on it.

With H = G/2 and the n bits b of a scalar k, kG = (2^n - 1)H + sum((2b - 1) 2^i H). So a window of
bits stands for an odd multiple of H, never for zero, and only the positive ones are stored. The
formulas have no exceptions among points of odd order, and every point here has order l.
The digits are those of [Ham12]; docs/kernels.md derives the form.
"""

from __future__ import annotations

from collections.abc import Iterable

from ...c_text import split, word_count
from ...formulas.combs import window_bits, window_count
from ...formulas.lane_combs import odd_multiples
from ...rows import KummerLine, MontgomeryCurve, Prime
from ...table import GROUPS

Curve = KummerLine | MontgomeryCurve
Point = tuple[int, int]


def curves_over(prime: Prime) -> list[Curve]:
    return [g for g in GROUPS if isinstance(g, KummerLine | MontgomeryCurve) and g.field == prime]


def square_root(a: int, p: int) -> int | None:
    assert p % 8 != 1
    root = pow(a, (p + 1) // 4 if p % 4 == 3 else (p + 3) // 8, p)
    if (root * root - a) % p and p % 4 == 1:
        root = root * pow(2, (p - 1) // 4, p) % p
    return None if (root * root - a) % p else root


class EdwardsForm:
    """`sign` is -1 for the Montgomery curve whose map has x negated: x = (Y + 1)/(Y - 1)."""

    def __init__(self, curve: Curve) -> None:
        self.curve = curve
        self.p = p = curve.field.size
        x = self._twice_base()
        for self.sign in (1, -1):
            y: int | None
            if isinstance(curve, KummerLine):
                a4, b4 = curve.a2**2, curve.b2**2
                self.d = self._divide(b4, a4 - b4)
                y = square_root(self._divide(a4 - b4, curve.a2 * curve.b2 * x - b4), p)
            else:
                a = self.sign * curve.a
                self.d = self._divide(2 - a, 2 + a)
                y = self._divide(self.sign * x - 1, self.sign * x + 1)
            root = y and square_root(self._divide(y * y - 1, self.d * y * y + 1), p)
            if y and root:
                # A quarter of the point; the factor 4 removes any part of small order.
                self.half = self.multiply(4 * pow(16, -1, curve.order), (root, y))
                return
        raise ValueError(f"{curve.name}'s base has no image on its Edwards form")

    def _divide(self, a: int, b: int) -> int:
        return a * pow(b, -1, self.p) % self.p

    def _twice_base(self) -> int:
        """Its order is l, where that of a Kummer line's base is 2l."""
        curve, x = self.curve, self.curve.base
        if isinstance(curve, MontgomeryCurve):
            return self._divide((x * x - 1) ** 2, 4 * x * (x * x + curve.a * x + 1))
        s, t = (curve.a2 - curve.b2) * (x + 1) ** 2, (curve.a2 + curve.b2) * (x - 1) ** 2
        return self._divide(curve.b2 * (s + t) ** 2, curve.a2 * (s - t) ** 2)

    def add(self, a: Point, b: Point) -> Point:
        t = self.d * a[0] * b[0] * a[1] * b[1] % self.p
        inverse = self._divide(1, 1 - t * t)
        x, y = (a[0] * b[1] + a[1] * b[0]) * (1 - t), (a[1] * b[1] + a[0] * b[0]) * (1 + t)
        return x * inverse % self.p, y * inverse % self.p

    def multiply(self, k: int, point: Point) -> Point:
        result = point
        for bit in f"{k:b}"[1:]:
            result = self.add(result, result)
            result = self.add(result, point) if bit == "1" else result
        return result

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
