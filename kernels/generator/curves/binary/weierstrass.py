"""The curve y^2 + xy = x^3 + b^4 behind each binary group, on big integers; and its table."""

from __future__ import annotations

from ...c_text import split
from ...fields.binary import ELEMENT_WORDS
from ...fields.polynomials import Polynomials
from ...formulas.binary import WINDOW_BITS, WINDOW_ENTRIES
from ...formulas.lane_combs import double_and_add
from ...rows import BinaryEdwardsCurve, BinaryKummerLine

Row = BinaryKummerLine | BinaryEdwardsCurve
Point = tuple[int, int]


class Weierstrass:
    """A key is x / b on a Kummer line, and b / (x + b) on an Edwards curve, whose b is d."""

    def __init__(self, row: Row) -> None:
        self.row, self.field = row, Polynomials(row.field)
        self.is_line = isinstance(row, BinaryKummerLine)
        self.b = row.b if isinstance(row, BinaryKummerLine) else row.d
        self.windows, rest = divmod(row.scalar.bits - 1, WINDOW_BITS)
        assert self.b < 2**64 and rest == 0

    def base(self) -> Point:
        f, b, key = self.field, self.b, self.row.base
        return self.lift(f.multiply(b, key) if self.is_line else f.divide(b, key) ^ b)

    def lift(self, x: int) -> Point:
        f = self.field
        return x, f.multiply(x, f.solve_quadratic(x ^ f.divide(f.square(self.b, 2), f.square(x))))

    def add(self, p: Point, q: Point) -> Point:
        """By chord or tangent. The sum must not be neutral."""
        f = self.field
        (x1, y1), (x2, y2) = p, q
        slope = x1 ^ f.divide(y1, x1) if p == q else f.divide(y1 ^ y2, x1 ^ x2)
        x = f.square(slope) ^ slope ^ x1 ^ x2
        return x, f.multiply(slope, x ^ x1) ^ x ^ y1

    def multiple(self, k: int, p: Point) -> Point:
        return double_and_add(self.add, k, p)

    def table(self) -> list[int]:
        """Entry j of window i is [(2j + 1) 32^i]G, as the (X, S) of formulas/binary.py.

        G is the base's part of odd order, which is all that a clamped scalar k leaves of it.
        Read as digits 2b - 1, the n bits of k / 2 add up to k - (2^n - 1). The top one is set, so
        the last window's entries are never negated, and each has [2^n - 1]G added.
        """
        f, order, cofactor = self.field, self.row.order, self.row.cofactor
        g = step = self.multiple(cofactor * pow(cofactor, -1, order), self.base())
        one_over_b, order_two, words = f.divide(1, self.b), (0, f.square(self.b)), []
        for window in range(self.windows):
            point, twice = self.add(order_two, step), self.add(step, step)
            if window == self.windows - 1:
                point = self.add(point, self.multiple(2 ** (WINDOW_BITS * self.windows) - 1, g))
            for _ in range(WINDOW_ENTRIES):
                x, y = point
                for value in x, y ^ f.square(x):
                    words += split(f.multiply(value, one_over_b), 64, ELEMENT_WORDS)
                point = self.add(point, twice)
            step = self.multiple(WINDOW_ENTRIES, twice)
        return words
