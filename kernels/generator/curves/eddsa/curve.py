"""RFC 8032's curves beside the Edwards forms that do their arithmetic. See docs/eddsa.md."""

from __future__ import annotations

from itertools import product

from ...c_text import split, word_count
from ...rows import EdDSA
from ..prime.edwards import EdwardsForm, Point, square_root

BASE_TEETH = 8


def key_tables(row: EdDSA) -> int:
    """As many as a kummer_verifying_key has room for."""
    return 2 if word_count(row.group.field.bits) <= 4 else 1


class Curve:
    def __init__(self, row: EdDSA) -> None:
        self.row, self.form = row, EdwardsForm(row.group)
        self.p = p = self.form.p
        self.base = self.form.add(self.form.half, self.form.half)
        self.bits = 64 * word_count(row.group.order.bit_length() + 1)  # of a comb's scalar
        self.isogenous = row.a == 1
        # The form's base is the image of the row's: that settles the sign of the constant c.
        x, y = row.base
        if self.isogenous:
            self.slope = self.base[0] * (2 - x * x - y * y) * pow(x * y, -1, p) % p
            assert (self.slope**2 + row.group.a + 2) % p == 0
            assert (self.base[1] * (y * y + x * x) - y * y + x * x) % p == 0
        else:
            self.slope = 0
            assert (self.base, self.form.d) == (row.base, self.d)

    @property
    def d(self) -> int:
        numerator, denominator = self.row.d
        return numerator * pow(denominator, -1, self.p) % self.p

    @property
    def root_of_minus_one(self) -> int:
        return square_root(-1, self.p) or 0

    def root_chain(self) -> list[tuple[int, int]]:
        """Steps (n, i) to the power (p - 5)/8 or (p - 3)/4: square n times, multiply by power i.

        Both exponents are a run of ones, a zero, and a run that is 1 long or one shorter than the
        first. A run grows by doubling its length, or by one.
        """
        exponent = self.p >> (2 if self.p % 4 == 3 else 3)
        first, second = map(len, f"{exponent:b}".split("0"))
        runs, steps = [1], []

        def lengthen(by: int) -> None:
            steps.append((by, runs.index(by)))
            runs.append(runs[-1] + by)

        for bit in f"{first:b}"[1:]:
            lengthen(runs[-1])
            if bit == "1":
                lengthen(1)
        steps.append((second + 1, runs.index(second)))

        powers = [1]
        for squarings, factor in steps:
            powers.append((powers[-1] << squarings) + powers[factor])
        assert powers[-1] == exponent
        return steps

    def base_table(self, shift: int = 0) -> list[int]:
        """Addends as [word][4]. Entry j is the top tooth, plus or minus each other by j's bits.

        The first tooth is [2^shift]base.
        """
        form, teeth = self.form, [self.form.multiply(2**shift, self.base)]
        while len(teeth) < BASE_TEETH:
            teeth.append(form.multiply(2 ** (self.bits // BASE_TEETH), teeth[-1]))
        sums = [teeth.pop()]
        for x, y in teeth:
            sums = [form.add(total, (sign * x, y)) for sign, total in product((-1, 1), sums)]
        return [word for point in sums for word in self._addend(point)]

    def _addend(self, point: Point) -> list[int]:
        (x, y), size = point, word_count(self.p.bit_length())
        parts = y + x, y - x, 2, 2 * self.form.d * x * y
        return [
            word for four in zip(*(split(v % self.p, 64, size) for v in parts)) for word in four
        ]
