"""RFC 8032's curves beside the twisted curves that do their arithmetic. See docs/eddsa.md."""

from __future__ import annotations

from itertools import product

from ...c_text import split, word_count
from ...rows import EdDSA
from ..prime.edwards import EdwardsForm, Point

# As kernels/eddsa/combs.c has them.
KEY_TEETH, BASE_TEETH = 4, 8
HALF_STREAM = 8  # the Niels points that each half of a routine can take in one call


def key_tables(row: EdDSA) -> int:
    """As many as a kummer_verifying_key has room for."""
    return 2 if word_count(row.group.field.bits) <= 4 else 1


class Curve:
    def __init__(self, row: EdDSA) -> None:
        self.row, self.twisted = row, EdwardsForm(row.group)
        self.p = p = self.twisted.p
        self.base = self.twisted.add(self.twisted.half, self.twisted.half)
        self.bits = 64 * word_count(row.group.order.bit_length() + 1)  # of a comb's scalar
        self.isogenous = row.a == 1
        # The twisted curve's base is the image of the row's. c is a root of -(A + 2).
        x, y = row.base
        if self.isogenous:
            self.c = self.base[0] * (2 - x * x - y * y) * pow(x * y, -1, p) % p
            assert self.c == pow(-row.group.a - 2, (p + 1) // 4, p)
            assert (self.base[1] * (y * y + x * x) - y * y + x * x) % p == 0
        else:
            self.c = 0
            assert (self.base, self.twisted.d) == (row.base, self.d)

    @property
    def d(self) -> int:
        numerator, denominator = self.row.d
        return numerator * pow(denominator, -1, self.p) % self.p

    def base_tables(self) -> list[int]:
        """As many as a key has. The second is for the upper half of the comb's positions."""
        shifts = [i * self.bits // BASE_TEETH // 2 for i in range(key_tables(self.row))]
        return [word for shift in shifts for p in self._sums(shift) for word in self._niels(p)]

    def _sums(self, shift: int) -> list[Point]:
        """Entry j is the top tooth, plus or minus each other by j's bits, from [2^shift]base up."""
        curve, teeth = self.twisted, [self.twisted.multiply(2**shift, self.base)]
        while len(teeth) < BASE_TEETH:
            teeth.append(curve.multiply(2 ** (self.bits // BASE_TEETH), teeth[-1]))
        sums = [teeth.pop()]
        for x, y in teeth:
            sums = [curve.add(total, (sign * x, y)) for sign, total in product((-1, 1), sums)]
        return sums

    def _niels(self, point: Point) -> list[int]:
        """[word][4]"""
        (x, y), size = point, word_count(self.p.bit_length())
        parts = y + x, y - x, 2, 2 * self.twisted.d * x * y
        return [
            word for four in zip(*(split(v % self.p, 64, size) for v in parts)) for word in four
        ]
