"""The table of FourQ's comb across eight lanes, for formulas/lane_combs.py."""

from __future__ import annotations

from ...c_text import split
from ...formulas import lane_combs
from .affine import BASE, TWO, D, Element, N, Point

WORDS = 4  # of an element
ROWS = 8  # for all 256 bits of a scalar, which need not be reduced


def words_of(*elements: Element) -> list[list[int]]:
    return [split(e.re, 64, 2) + split(e.im, 64, 2) for e in elements]


class _Group:
    def add(self, a: Point, b: Point) -> Point:
        return a + b

    def negate(self, a: Point) -> Point:
        return -a

    def start_words(self, point: Point) -> list[list[int]]:
        return words_of(point.y, point.x, point.x * point.y)

    def entry_words(self, point: Point) -> list[list[int]]:
        x, y = point.x, point.y
        return words_of((y + x) / TWO, (y - x) / TWO, D * x * y)


def table() -> list[int]:
    return lane_combs.table(_Group(), pow(2, -1, N) * BASE, ROWS)
