"""Multiples of the base G, for the two combs."""

from __future__ import annotations

from ...c_text import split
from ...formulas import lane_combs
from ...stages.memory import Constant
from .affine import BASE, TWO, D, Element, N, Point

# A signed comb [Ham12]. Bit (TEETH block + tooth) PASSES + pass of a number stands for +1/2 or
# -1/2, so an entry and its negative cover all patterns of a block's teeth. Read like that, the
# number is short by COMB_OFFSET.
TEETH, PASSES, BLOCKS = 5, 2, 25
COMB_BITS = TEETH * PASSES * BLOCKS
HALF = pow(2, -1, N)
COMB_OFFSET = (2**COMB_BITS - 1) * HALF
assert N < 2**COMB_BITS

ROWS_ACROSS = 8  # for all 256 bits of a scalar, which that comb need not reduce


def _words(*elements: Element) -> list[list[int]]:
    return [split(element.in_words, 64, 4) for element in elements]


class _Group:
    def add(self, a: Point, b: Point) -> Point:
        return a + b

    def negate(self, a: Point) -> Point:
        return -a

    def start_words(self, point: Point) -> list[list[int]]:
        return _words(point.y, point.x, point.x * point.y)

    def entry_words(self, point: Point) -> list[list[int]]:
        x, y = point.x, point.y
        return _words((y + x) / TWO, (y - x) / TWO, D * x * y)


def _comb() -> list[int]:
    """Sums of signed multiples of G/2: those of a block's entries whose top tooth is positive."""
    points, tooth = [], HALF * BASE
    for _ in range(BLOCKS):
        teeth = []
        for _ in range(TEETH):
            teeth.append(tooth)
            tooth = 2**PASSES * tooth
        entries = [teeth.pop()]
        for point in teeth:
            entries = [entry + signed for signed in (-point, point) for entry in entries]
        points += entries
    return [word for point in points for part in _Group().entry_words(point) for word in part]


COMB = Constant("kummer_fourq_comb", _comb)
ACROSS = Constant(
    "kummer_fourq_table_across8", lambda: lane_combs.table(_Group(), HALF * BASE, ROWS_ACROSS, 8)
)
