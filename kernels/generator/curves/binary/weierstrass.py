"""The Weierstrass curve y^2 + xy = x^3 + b^4 behind each binary group, and its fixed-base table."""

from __future__ import annotations

from ...rows import BinaryEdwardsCurve, BinaryKummerLine, ScalarRule
from ...fields.polynomials import Field

Point = tuple[int, int]

WINDOW_BITS = 5


def window_count(rule: ScalarRule) -> int:
    """Signed digits need a clear bit above the scalar's top one."""
    return (rule.top + 1) // WINDOW_BITS + 1


class Curve:
    """A key is x / b on a Kummer line, and b / (x + b) on an Edwards curve, whose b is d."""

    def __init__(self, row: BinaryKummerLine | BinaryEdwardsCurve) -> None:
        self.row = row
        self.field = Field(row.field)
        if isinstance(row, BinaryKummerLine):
            self.b = row.b
            self.base_x = self.field.multiply(self.b, row.base)
        else:
            self.b = row.d
            self.base_x = self.field.divide(self.b, row.base) ^ self.b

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

    def double(self, p: Point, times: int) -> Point:
        for _ in range(times):
            p = self.add(p, p)
        return p

    def windows(self) -> list[list[Point]]:
        """Entry j of window i is [(j + 1) 32^i cofactor]base, as the (X, S) of routines.h."""
        f, rule = self.field, self.row.scalar
        order_two = (0, f.square(self.b))
        one_over_b = f.divide(1, self.b)
        step = self.double(self.lift(self.base_x), rule.skipped)
        windows = []
        for _ in range(window_count(rule)):
            window, point = [], order_two
            for _ in range(2 ** (WINDOW_BITS - 1)):
                x, y = point = self.add(point, step)
                window.append((f.multiply(x, one_over_b), f.multiply(y ^ f.square(x), one_over_b)))
            windows.append(window)
            step = self.double(step, WINDOW_BITS)
        return windows
