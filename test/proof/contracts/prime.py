"""The ladders and combs of the prime fields.

    void routine(uint64_t *out, const uint8_t *masks, const uint64_t *in, size_t count)

A kernel whose name ends in x4 or x8 runs that many side by side. `out` gets four elements for each
lane, as [limb][element][lane], with limbs of any size. `masks` is [bit][lane].
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache, partial

from generator.curves.prime import kernels
from generator.rows import Prime
from model import GROUPS, edwards, number
from model.ladders import Kummer, Montgomery

from ..contract import Case, Contract, Elements, Input, Loop, Masks, Output, Place, limbs
from ..fields import Field, prime_field
from ..refusal import Refusal
from ..terms import COUNT, ROUND, WORD, Public
from . import TABLES, Table, routines
from .forms import form_of, half_of_base

CURVES = {g.row.symbol: g for g in GROUPS.values() if isinstance(g, Kummer | Montgomery)}

# The bits of each kernel's multiplier.
MULTIPLIERS = {"portable": 64, "avx2": 32, "avx512": 32, "ifma": 52, "intel": 52, "neon": 32}
WHOLE_WORDS = ("a64", "mulx")
KERNEL = rf"({'|'.join([*MULTIPLIERS, *WHOLE_WORDS])})(?:x(\d))?"


@cache
def _hints(curve: Kummer | Montgomery) -> dict[str, tuple[int, int]]:
    """The generator's limbs and radix for each kernel. Under wrong ones, the proof fails."""
    assert isinstance(curve.row.field, Prime)
    return {k.name: (k.layout.limbs, k.layout.radix) for k in kernels.kernels(curve.row.field)}


def is_small(curve: Kummer | Montgomery) -> bool:
    """Another hint: small primes get other routines on 512-bit vectors than large ones."""
    assert isinstance(curve.row.field, Prime)
    return kernels.is_small(curve.row.field)


@dataclass(frozen=True)
class Layout:
    field: Field
    limbs: int
    radix: int
    lanes: int

    @staticmethod
    def of(curve: Kummer | Montgomery, kernel: str, lanes: str | None) -> Layout:
        words = -(-curve.bits // 64), 64
        count, radix = _hints(curve).get(f"{kernel}x{lanes}" if lanes else kernel, words)
        return Layout(prime_field(curve.p), count, radix, int(lanes or 1))

    @property
    def output(self) -> Output:
        return Output("out", 32 * self.limbs * self.lanes)

    def place(self, buffer: str, lane: int, element: int = 0, elements: int = 1) -> Place:
        """In an array [limb][element][lane]."""
        offset, stride = 8 * (self.lanes * element + lane), 8 * self.lanes * elements
        return limbs(self.field, buffer, offset, self.limbs, self.radix, stride)


def _ladder_start(curve: Kummer | Montgomery, layout: Layout, case: Case) -> Elements | None:
    if case.bit("masks", layout.lanes + case.lane):
        return None
    return *curve.neutral, case.element(layout.place("in", case.lane)), 1


def _ladder_step(
    curve: Kummer | Montgomery, layout: Layout, case: Case, points: Elements, done: Public
) -> Elements:
    bit = case.bit("masks", done * -layout.lanes + case.lane)
    x = case.element(layout.place("in", case.lane))
    low, high = curve.step((points[0], points[1]), (points[2], points[3]), x, bit)
    return *low, *high


@routines(rf"kummer_(\w+)_ladder_{KERNEL}")
def ladder(symbol: str, kernel: str, lanes: str | None) -> Contract | None:
    """`in` is a point P's x, and `out` gets [k]P and [k + 1]P. `masks` points at k's top bit, of
    `count`, and the bit above it is there too, and clear.
    """
    if symbol not in CURVES:
        return None
    curve = CURVES[symbol]
    layout = Layout.of(curve, kernel, lanes)
    width, limits = layout.lanes, [2**layout.radix - 1]
    if kernel in WHOLE_WORDS:  # x is below 2^bits
        limits = [*[WORD] * (layout.limbs - 1), WORD >> -curve.bits % 64]

    def step(case: Case, points: Elements) -> Elements:
        return _ladder_step(curve, layout, case, points, ROUND)

    return Contract(
        serves=[curve.row.name],
        field=layout.field,
        arguments=[
            layout.output,
            Masks("masks", start=(COUNT - 1) * -width, end=2 * width),
            Input("in", 8 * layout.limbs * width, limits=limits),
            COUNT,
        ],
        result=lambda lane: [layout.place("out", lane, i, 4) for i in range(4)],
        start=partial(_ladder_start, curve, layout),
        loops=[Loop(COUNT, step)],
        lanes=width,
        point_size=2,
    )


@routines(r"kummer_(\w+)_ladder_zen5")
def ladder_on_eight_lanes(symbol: str) -> Contract | None:
    """The same, and `out` then gets each coordinate's twin: that coordinate times P's x. Over a
    large prime there are no twins, and four words after the result may be overwritten.

    A point and its twin count as one point of four coordinates, so they share their factor. That
    carries their relation through each round, which may therefore assume it.
    """
    if (plain := ladder(symbol, "ifma", None)) is None:
        return None
    layout, (loop,) = Layout.of(CURVES[symbol], "ifma", None), plain.loops
    size = 32 * layout.limbs
    if not is_small(CURVES[symbol]):
        return replace(plain, arguments=[Output("out", size + 32), *plain.arguments[1:]])
    places = list(plain.result(0))
    twins = [[(buffer, at + size, weight) for buffer, at, weight in place] for place in places]

    def with_twins(case: Case, points: Elements | None) -> Elements:
        x = case.element(layout.place("in", 0))
        return [each for c in points or () for each in (c, x * c)]

    def step(case: Case, elements: Elements) -> Elements:
        for twin, value in zip(elements[1::2], with_twins(case, elements[::2])[1::2]):
            case.assume(twin, value)
        return with_twins(case, loop.step(case, elements[::2]))

    return replace(
        plain,
        arguments=[Output("out", 2 * size), *plain.arguments[1:]],
        result=lambda lane: [place for pair in zip(places, twins) for place in pair],
        start=lambda case: with_twins(case, plain.start(case)) or None,
        loops=[Loop(COUNT, step)],
        point_size=4,
    )


@dataclass(frozen=True)
class CombTable:
    """Triples of numbers below 2^bits, as [word][3]. The first is a point's (y, x, xy). Then each
    window has the entries of its odd multiples, in order. A last word is padding.
    """

    bits: int
    buffer: str = "in"
    masks: str = "masks"

    @property
    def words(self) -> int:
        return -(-self.bits // 64)

    @property
    def window_bits(self) -> int:
        return 4 if self.words <= 7 else 3

    @property
    def entries(self) -> int:
        return 2 ** (self.window_bits - 1)

    def input(self, name: str, windows: Public | int = COUNT) -> Input:
        limits = [WORD] * 3 * (self.words - 1) + [2 ** ((self.bits - 1) % 64 + 1) - 1] * 3
        return Input(name, (windows * self.entries + 1) * 24 * self.words + 8, limits=limits)

    def triples(self, data: bytes) -> list[tuple[int, ...]]:
        words = [number(data[i : i + 8]) for i in range(0, len(data), 8)]
        return [
            tuple(sum(words[at + 3 * j + i] << 64 * j for j in range(self.words)) for i in range(3))
            for at in range(0, len(words) - 3 * self.words + 1, 3 * self.words)
        ]

    def triple(self, field: Field, case: Case, index: Public | int) -> Elements:
        offset = index * 24 * self.words
        places = (limbs(field, self.buffer, offset + 8 * i, self.words, 64, 24) for i in range(3))
        return [case.element(place) for place in places]

    def start(self, layout: Layout, case: Case) -> Elements:
        y, x, xy = self.triple(layout.field, case, 0)
        return x, y, 1, xy

    def step(self, layout: Layout, case: Case, point: Elements) -> Elements:
        bits, width = self.window_bits, layout.lanes
        window = [case.bit(self.masks, (ROUND * bits + i) * width + case.lane) for i in range(bits)]
        digit = sum(2**i * (2 * bit - 1) for i, bit in enumerate(window))
        entry = self.triple(layout.field, case, ROUND * self.entries + 1 + abs(digit) // 2)
        return edwards.add_entry(point, entry if digit > 0 else edwards.negate_entry(entry))


@routines(rf"kummer_(p\d+)_comb_{KERNEL}")
def comb(prime: str, kernel: str, lanes: str | None) -> Contract | None:
    """`in` is a table of `count` windows. To its first point, each window adds the multiple
    sum(2^i (2 b_i - 1)), for its bits b_i. `out` gets (Y, X, Z, T).
    """
    curves = [c for c in CURVES.values() if getattr(c.row.field, "name", "") == prime]
    if not curves:
        return None
    layout, table = Layout.of(curves[0], kernel, lanes), CombTable(curves[0].bits)
    width, bits = layout.lanes, table.window_bits
    return Contract(
        serves=[curve.row.name for curve in curves],
        field=layout.field,
        arguments=[layout.output, Masks("masks", COUNT * bits * width), table.input("in"), COUNT],
        result=lambda lane: [layout.place("out", lane, i, 4) for i in (1, 0, 2, 3)],
        start=partial(table.start, layout),
        loops=[Loop(COUNT, partial(table.step, layout))],
        lanes=width,
        point_size=4,
    )


@routines(r"kummer_(\w+)_both_(ifma)")
def both(symbol: str, kernel: str) -> Contract:
    """void both(out, masks, in, comb_masks, table): the ladder and the comb, for whole scalars.

    `out` gets the ladder's result and then the comb's. Two steps go with each window, and the
    ladder's other steps follow.
    """
    curve = CURVES[symbol]
    layout, table = Layout.of(curve, kernel, None), CombTable(curve.bits, "table", "comb_masks")
    bits, windows = _scalar_bits(curve), window_count(curve)
    ladder_places = [layout.place("out", 0, i, 4) for i in range(4)]
    comb_places = [
        [
            (buffer, offset + 32 * layout.limbs, weight)
            for buffer, offset, weight in ladder_places[i]
        ]
        for i in (1, 0, 2, 3)
    ]

    def start(case: Case) -> Elements | None:
        points = _ladder_start(curve, layout, case)
        return points and (*points, *table.start(layout, case))

    def side_by_side(case: Case, points: Elements) -> Elements:
        between = case.abbreviated(_ladder_step(curve, layout, case, points[:4], ROUND * 2))
        after = _ladder_step(curve, layout, case, between, ROUND * 2 + 1)
        return *after, *table.step(layout, case, points[4:])

    def alone(case: Case, points: Elements) -> Elements:
        return *_ladder_step(curve, layout, case, points[:4], ROUND + 2 * windows), *points[4:]

    return Contract(
        serves=[curve.row.name],
        field=layout.field,
        arguments=[
            Output("out", 64 * layout.limbs),
            Masks("masks", start=1 - bits, end=2),
            Input("in", 8 * layout.limbs, limits=[2**layout.radix - 1]),
            Masks("comb_masks", windows * table.window_bits),
            table.input("table", windows),
        ],
        result=lambda lane: ladder_places + comb_places,
        start=start,
        loops=[Loop(windows, side_by_side), Loop(bits - 2 * windows, alone)],
        point_size=(2, 2, 4),
    )


def _scalar_bits(curve: Kummer | Montgomery) -> int:
    return curve.scalar(b"\xff" * curve.private_size).bit_length()


def window_count(curve: Kummer | Montgomery) -> int:
    return -(-_scalar_bits(curve) // CombTable(curve.bits).window_bits)


def check_comb_table(curve: Kummer | Montgomery, data: bytes) -> None:
    """With the table's n bits, kG = (2^n - 1)H + sum((2 b_i - 1) 2^i H). G is 2H."""
    table, p, form, half = CombTable(curve.bits), curve.p, form_of(curve), half_of_base(curve)
    (y, x, xy), *entries = table.triples(data)
    windows = window_count(curve)
    if len(entries) != windows * table.entries:
        raise Refusal(f"the table does not have {windows} windows")
    power = half
    for window in range(windows):
        twice, multiples = form.add(power, power), [power]
        while len(multiples) < table.entries:
            multiples.append(form.add(multiples[-1], twice))
        for i, multiple in enumerate(multiples):
            if entries[window * table.entries + i] != form.entry(multiple):
                raise Refusal(f"entry {i} of window {window} is not the model's")
        power = form.add(multiples[-1], power)
    if (x, y) != form.add(power, (-half[0], half[1])) or xy != x * y % p:
        raise Refusal("the starting point is not the model's")


for symbol, curve in CURVES.items():
    TABLES[f"kummer_{symbol}_table"] = Table([curve.row.name], partial(check_comb_table, curve))
