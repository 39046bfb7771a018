"""One comb across the lanes: each lane sums its own share of the windows, and all are joined."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product
from typing import Protocol, TypeVar

from ..fields import lanes
from ..fields.field import Element, Field
from ..ir.program import Value
from . import edwards

WINDOW_BITS = 4
FromWords = Callable[[Sequence[Value]], Element]

SHARES_ARGUMENTS = "out", "masks", "table", "count"
SHARES_MEANING = """In each lane, a first point plus an entry, or its negative, from `count` rows.
`table` is lane_combs.py's table(), and every entry of it is read.
`masks` is [row][bit of the window][lane] of 0 and 0xFF, where row 0 picks the first point.
`out` gets [limb][Y, X, Z, T][lane], carried."""

JOIN_ARGUMENTS = "out", "points", "twice_d"
JOIN_MEANING = """The sum of the points in all lanes, by adding neighbours until one is left.
`points` is [limb][Y, X, Z, T][lane], carried, and `twice_d` is the words of the curve's 2d.
`out`, which may be the same array, gets [limb][(Y, X), (T, Z), and those again][pair of lanes].
The sum is in the first pair of the first two, carried."""


P = TypeVar("P")


class Group(Protocol[P]):
    """A curve's points, for its table. Each number is given as words."""

    def add(self, a: P, b: P) -> P: ...

    def negate(self, a: P) -> P: ...

    def start_words(self, point: P) -> list[list[int]]:
        """y, x and xy."""

    def entry_words(self, point: P) -> list[list[int]]:
        """(y + x)/2, (y - x)/2 and dxy."""


def double_and_add(add: Callable[[P, P], P], k: int, point: P) -> P:
    """[k]P for k > 0, to work out a table."""
    total = point
    for bit in f"{k:b}"[1:]:
        total = add(total, total)
        total = add(total, point) if bit == "1" else total
    return total


def odd_multiples(group: Group[P], point: P, bits: int) -> list[P]:
    """Those below 2^bits."""
    twice, multiples = group.add(point, point), [point]
    while len(multiples) < 2 ** (bits - 1):
        multiples.append(group.add(multiples[-1], twice))
    return multiples


def table(group: Group[P], half: P, rows: int, width: int) -> list[int]:
    """[row][entry][word][3][lane], for the base 2H. Lane j of row r has window `width` r + j.

    The digits are prime/edwards.py's, so a window has odd multiples of its power of H. Row 0 has a
    point for each value of its bits, and needs no addition. Lane 0's points include (2^n - 1)H.
    """
    windows, power = [], half
    for _ in range(width * rows):
        windows.append(odd_multiples(group, power, WINDOW_BITS))
        power = group.add(windows[-1][-1], power)
    offset = group.add(power, group.negate(half))
    firsts = [[*map(group.negate, reversed(odd)), *odd] for odd in windows[:width]]
    firsts[0] = [group.add(offset, point) for point in firsts[0]]
    entries = [list(map(group.start_words, points)) for points in firsts]
    entries += [list(map(group.entry_words, odd)) for odd in windows[width:]]
    return [
        entry[part][word]
        for row in range(rows)
        for across in zip(*entries[width * row : width * (row + 1)])
        for word, part, entry in product(range(len(across[0][0])), range(3), across)
    ]


def _store(f: Field, elements: list[Element]) -> None:
    for index, element in enumerate(elements):
        for i, (limb, high) in enumerate(zip(f.carry(element), f.ceilings())):
            f.ir.store("out", f.value_bytes * (4 * i + index), limb, high)


def shares(f: Field, words: int, from_words: FromWords) -> None:
    """An element in the table has so many words."""
    ir, width = f.ir, f.ir.target.lanes
    entry_size = 24 * width * words
    first_row = entry_size << WINDOW_BITS

    def window(row: int) -> list[Value]:
        offsets = (width * (WINDOW_BITS * row + i) for i in range(WINDOW_BITS))
        return [ir.load_mask("masks", offset, True) for offset in offsets]

    def look_up(bits: list[Value], first: int, stride: int, part: int) -> Element:
        """A part of the entry at first + stride i, for the i that has these bits."""

        def word(offset: int) -> Value:
            return ir.choose(bits, lambda i: ir.load("table", first + stride * i + offset))

        return from_words([word(at) for at in range(8 * width * part, entry_size, 24 * width)])

    def step(point: list[Element]) -> edwards.Extended:
        *low, positive = window(1)
        clear_bits = [ir.xor(bit, positive) for bit in low]  # of the digit's magnitude
        last = first_row + first_row // 2 - entry_size

        def niels(part: int) -> Element:
            return look_up(clear_bits, last, -entry_size, part)

        return edwards.extend(f, edwards.add(f, edwards.Extended(*point), niels, False, positive))

    y, x, t = (look_up(window(0), 0, entry_size, part) for part in range(3))
    strides = {"masks": width * WINDOW_BITS, "table": first_row // 2}
    _store(f, f.loop("count", [y, x, f.constant(1), t], step, strides))


def join(f: Field, words: int, from_words: FromWords) -> None:
    """A round adds points that fill half of the lanes, so each takes two: five products, not nine.

    Names are those of formulas/edwards.py. The state is two points in each pair of lanes.
    """
    ir, width = f.ir, f.ir.target.lanes
    odd_lanes, pairs = tuple(range(1, width, 2)), width // 2

    def pair_up(a: Element, b: Element) -> tuple[Element, Element]:
        """(a0, a1) and (b0, b1) become (a0, b0) and (a1, b1)."""
        first, second = ([ir.pair_up(x, i, y, i) for x, y in zip(a, b)] for i in (0, 1))
        return first, second

    def sum_and_difference(a: Element, b: Element) -> tuple[Element, Element]:
        return f.carry(f.add(a, b)), f.carry(f.sub(a, b))

    def every_other_pair(a: Element, first: int) -> Element:
        order = tuple((2 * k + first) % pairs for k in range(pairs))
        return [ir.pick_pairs(limb, limb, order) for limb in a]

    def step(state: list[Element]) -> list[Element]:
        yx, tz, other_yx, other_tz = state
        ir.phase("(C, D) = (T, Z) (T', Z') (2d, 2)")
        twice_d = from_words([ir.load_all("twice_d", 8 * i) for i in range(words)])
        weights = lanes.blend(f, twice_d, f.constant(2), odd_lanes)
        cd = f.mul(f.mul(tz, weights), other_tz)
        ir.phase("(B, A) = (Y + X, Y - X) (Y' + X', Y' - X')")
        ba = f.mul(*pair_up(*sum_and_difference(*pair_up(yx, other_yx))))
        ir.phase("(H, G) and (E, F) = (B, D) +- (A, C)")
        bd = [ir.pair_up(x, 0, y, 1) for x, y in zip(ba, cd)]
        ac = [ir.pair_up(x, 1, y, 0) for x, y in zip(ba, cd)]
        hg, ef = sum_and_difference(bd, ac)
        ir.phase("(Y, X) = (H, E) (G, F), and (T, Z) = (H, G) (E, F)")
        total = f.mul(*pair_up(hg, ef)), f.mul(hg, ef)
        return [every_other_pair(half, first) for first in (0, 1) for half in total]

    def coordinate(index: int) -> Element:
        limits = enumerate(f.ceilings())
        return [ir.load("points", f.value_bytes * (4 * i + index), high) for i, high in limits]

    y, x, z, t = map(coordinate, range(4))
    (yx, other_yx), (tz, other_tz) = pair_up(y, x), pair_up(t, z)
    _store(f, f.loop(pairs.bit_length(), [yx, tz, other_yx, other_tz], step, {}))
