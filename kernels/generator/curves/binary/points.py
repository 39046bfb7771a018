"""Full points of Y^2 + XY = X^3 + b^4, by the ladder ([Kar23], 2.2 to 2.4).

The paper's map takes the line's [x : z] to X = b z / x, and then adds (0, b^2), the point of order
2, so that it respects the group law. That addition turns X into b^2 / X. So a key is X / b.
"""

from __future__ import annotations

from ...fields.residues import Residue
from ...stages.memory import Pointer
from ...stages.values import Array, Mask, Words
from ..curve import FullPoints
from .curve import BinaryCurve
from .weierstrass import Row


class BinaryPoints(BinaryCurve, FullPoints):
    row: Row

    def _read_point(self, point: Pointer) -> tuple[Residue, Residue, Residue]:
        """X, Y and the key."""
        numbers, b = self.curve.field, self.curve.b
        found = Array[Residue](self.op, 3)
        with self.op.shared("read_point"):
            x, y = self.decode(point), self.decode(point + self.row.public_size)
            (y * (y + x)).equals(x * x * x + numbers.square(b, 2)).require("NOT_ON_CURVE")
            key = (x * numbers.divide(1, b)).canonical()
            self.has_small_order(key).refuse("SMALL_ORDER")
            found[0], found[1], found[2] = x, y, key
        return found[0], found[1], found[2]

    def multiply_point(self, scalar: Pointer, point: Pointer) -> list[Words]:
        """P, Q = [k]P and -R = -(P + Q) lie on a line, which gives the paper's equation (12):

        X_P Y_Q = (X_Q X_P + X_P X_R + X_R X_Q)(X_Q + X_P) + Y_P X_Q

        If R is neutral, Q is -P = (X_P, X_P + Y_P).
        """
        x, y, _ = self._read_point(point)
        size = self.row.public_size
        qx, qz, rx, rz = self.ladder(Words.read(self.op, scalar, size), x, 8 * size)
        qz.is_zero().refuse("NEUTRAL_RESULT")
        both = qz * rz
        inverse = self.field.constant(1) / (both * x)  # one serves for Z_Q, Z_R and X_P
        over_both, over_x = inverse * x, inverse * both
        new_x, sum_x = qx * rz * over_both, rx * qz * over_both
        apart = new_x + x
        new_y = ((new_x * x + sum_x * apart) * apart + y * new_x) * over_x
        is_negation = rz.is_zero()
        pairs = (x, new_x), (x + y, new_y)
        return [is_negation.select(*pair).canonical() for pair in pairs]

    def point_to_key(self, point: Pointer) -> Words:
        return self._read_point(point)[2]

    def point_from_key(self, key: Pointer, is_odd: Mask) -> list[Words]:
        """Over X^2, the equation is s^2 + s = X + (b / key)^2, for s = Y / X. Its roots differ by
        1, and `is_odd` is the low bit of the one that is meant.
        """
        coordinate = self.decode(key)
        self.has_small_order(coordinate).refuse("SMALL_ORDER")
        x, quotient = self.abscissa(coordinate), self.b / coordinate
        s, is_root = self.field.solve_quadratic(x + quotient * quotient)
        is_root.require("NOT_ON_CURVE")
        s = s.canonical()
        return [x.canonical(), ((s.bit(0) ^ is_odd).select(s + 1, s) * x).canonical()]
