"""Full points of Y^2 = X(X - 1)(X - mu), by the Kummer ladder ([KS17], 2.6 to 2.10).

mu is a^4 / (a^4 - b^4). The map that respects the group law is X = a^2 z / (a^2 z - b^2 x).
"""

from __future__ import annotations

from ...fields.residues import Projective, Residue
from ...rows import KummerLine
from ...stages.memory import Pointer
from ...stages.operation import Operation
from ...stages.values import Mask, Words
from ..curve import FullPoints
from .curve import PrimeCurve


class Legendre(PrimeCurve, FullPoints):
    row: KummerLine

    def __init__(self, op: Operation, row: KummerLine) -> None:
        super().__init__(op, row)
        self.field.has_squaring_stage = False
        self.mu = self.field.fraction(row.a2**2, row.a2**2 - row.b2**2)

    def _cubic(self, x: Residue) -> Residue:
        return x * (x - 1) * (x - self.mu)

    def _read_point(self, point: Pointer) -> tuple[Residue, Residue, Residue]:
        """X, Y, and the coordinate on the line. X = 0 gives 0, which has small order as well."""
        with self.op.shared("read_point"):
            x, y = self.decode(point), self.decode(point + self.row.public_size)
            (y * y).equals(self._cubic(x)).require("NOT_ON_CURVE")
            coordinate = self.row.a2 * (x - 1) / (self.row.b2 * x)
        self.has_small_order(coordinate).refuse("SMALL_ORDER")
        return x, y, coordinate

    def _abscissa(self, point: Projective) -> tuple[Residue, Mask]:
        """X; and whether the point is the neutral one, which has none."""
        numerator = self.row.a2 * point.denominator
        denominator = (numerator - self.row.b2 * point.numerators[0]).canonical()
        return numerator / denominator, denominator.is_zero()

    def multiply_point(self, scalar: Pointer, point: Pointer) -> list[Words]:
        """The chord through P and Q = [k]P gives Q's Y from the X of P + Q:

        2 Y_P Y_Q = (X_P X_Q + mu)(X_P + X_Q) - 2 (mu + 1) X_P X_Q - (X_P - X_Q)^2 X_(P+Q)
        """
        x, y, coordinate = self._read_point(point)
        size, mu = self.row.public_size, self.mu
        multiple, following = self.ladder(Words.read(self.op, scalar, size), coordinate, 8 * size)
        new_x, is_neutral = self._abscissa(multiple)
        is_neutral.refuse("NEUTRAL_RESULT")
        sum_x, is_negation = self._abscissa(following)
        both = x * new_x
        chord = (both + mu) * (x + new_x) - (mu + mu + 2) * both - (x - new_x).squared() * sum_x
        return [new_x.canonical(), is_negation.select(-y, chord / (y + y)).canonical()]

    def point_to_key(self, point: Pointer) -> Words:
        return self._read_point(point)[2].canonical()

    def point_from_key(self, key: Pointer, is_odd: Mask) -> list[Words]:
        coordinate = self.decode(key)
        self.has_small_order(coordinate).refuse("SMALL_ORDER")
        x, _ = self._abscissa(Projective([coordinate], self.field.constant(1)))
        cubic = self._cubic(x)
        y = self.field.square_root(cubic).canonical()
        (y * y).equals(cubic).require("NOT_ON_CURVE")
        return [x.canonical(), (y.bit(0) ^ is_odd).select(-y, y).canonical()]
