"""FourQ's routines. model/edwards.py defines the forms of a point.

A *map* reads a point and writes another. A *loop* repeats a step on the completed point r:

    void map(r, point[, niels])
    void loop(r, [masks,] [stream or table,] count)

fourq_words.py has the field's stages, and those on scalars and encodings.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from model import GROUPS, edwards, endomorphisms, number
from model.fields import P127, Complex
from model.fourq import FourQ

from ..contract import (
    Buffer,
    Case,
    Contract,
    Elements,
    InPlace,
    Input,
    Loop,
    Masks,
    Output,
    Place,
    limbs,
)
from ..fields import prime_field, quadratic_field
from ..refusal import Refusal
from ..terms import COUNT, ROUND, WORD, Public
from . import TABLES, Table, routines
from .halves import twice

CURVE = GROUPS["FourQ"]
assert isinstance(CURVE, FourQ)
D, ISOGENOUS_D, FIELD = CURVE.d, -Complex(1) / (CURVE.d + Complex(1)), quadratic_field(P127)
contract = partial(Contract, serves=["FourQ"], field=FIELD)


@dataclass(frozen=True)
class Layout:
    """An array of elements, each as [real, imaginary][limb][lane]."""

    limits: Sequence[int]  # of the limbs
    radix: int
    lanes: int = 1

    @property
    def size(self) -> int:
        return 16 * len(self.limits) * self.lanes

    def buffer(self, kind: type[Buffer], name: str, elements: Public | int) -> Buffer:
        limits = [limit for limit in self.limits for _ in range(self.lanes)]
        return kind(name, elements * self.size, limits=limits)

    def place(self, name: str, index: Public | int, lane: int, sign: int = 1) -> Place:
        """With a sign of -1, the element's conjugate."""
        start, spacing = (
            index * self.size + 8 * lane,
            (len(self.limits), self.radix, 8 * self.lanes),
        )
        imaginary = limbs(FIELD, name, start + self.size // 2, *spacing)
        times_i = [(name, at, sign * FIELD.i * weight) for _, at, weight in imaginary]
        return limbs(FIELD, name, start, *spacing) + times_i

    def read(self, case: Case, name: str, first: Public | int, count: int) -> Elements:
        lane = case.lane % self.lanes  # lanes share an array that has only one
        return [case.element(self.place(name, first + i, lane)) for i in range(count)]


WORDS = Layout([WORD, P127 >> 64], 64)
LIMBS = 3 << 42, 3 << 42, 3 << 40  # half as much again as 43, 43 and 41 bits
PACKED = Layout(LIMBS, 43, lanes=4)  # one point, with (H, E, G, F) in the lanes
LAYOUTS = {
    "portable": WORDS,
    "mulx": WORDS,
    "a64": WORDS,
    "ifma": PACKED,
    "ifmax8": Layout(LIMBS, 43, 8),
}
KERNEL = f"({'|'.join(LAYOUTS)})"

EXTENDED, IN_ORDER = (1, 0, 2, 3), (0, 1, 2, 3)  # X lies after Y in memory
# Each map's formula, the order of the elements that it reads and writes, and how many of those it
# writes are one projective point.
MAPS: dict[str, tuple[Callable[..., Elements], Sequence[int], Sequence[int], int]] = {
    "extend": (edwards.extend, IN_ORDER, EXTENDED, 4),
    "to_niels": (partial(edwards.to_addend, d=D), EXTENDED, IN_ORDER, 4),
    "to_niels_isogenous": (partial(edwards.to_addend, d=ISOGENOUS_D), EXTENDED, IN_ORDER, 4),
    "add": (edwards.add, EXTENDED, IN_ORDER, 2),
    "finish_tau": (endomorphisms.finish_tau, IN_ORDER, IN_ORDER, 2),
    "finish_tau_dual": (endomorphisms.finish_tau_dual, IN_ORDER, IN_ORDER, 2),
    "psi": (endomorphisms.psi, IN_ORDER, IN_ORDER, 2),
    "phi": (endomorphisms.phi, IN_ORDER, IN_ORDER, 2),
}


@routines(rf"kummer_fourq_({'|'.join(MAPS)})_{KERNEL}")
def map_(job: str, kernel: str) -> Contract:
    layout, (formula, reads, writes, point_size) = LAYOUTS[kernel], MAPS[job]
    others, sign = ["niels"] * (job == "add"), -1 if job in ("psi", "phi") else 1

    def start(case: Case) -> Elements:
        point = [case.element(layout.place("point", i, case.lane, sign)) for i in reads]
        return formula(point, *(layout.read(case, name, 0, 4) for name in others))

    return contract(
        arguments=[
            layout.buffer(Output, "r", 4),
            *(layout.buffer(Input, name, 4) for name in ["point", *others]),
        ],
        result=lambda lane: [layout.place("r", i, lane) for i in writes],
        start=start,
        lanes=layout.lanes,
        point_size=point_size,
    )


@routines(r"kummer_fourq_table_ifmax4")
def table() -> Contract:
    """Entry u is the first of four points, plus each later one whose bit of u is set."""
    entries = (0, 1, 2, 4), (7, 3, 6, 5)

    def start(case: Case) -> Elements:
        def extended(completed: Elements) -> Elements:
            return case.abbreviated(edwards.extend(case.abbreviated(completed)))

        def plus(p: Elements, q: Elements) -> Elements:
            return extended(edwards.add(p, edwards.to_addend(q, ISOGENOUS_D)))

        first, a, b, c = (
            extended([case.element(PACKED.place("images", i, lane)) for i in range(4)])
            for lane in range(4)
        )
        sums = {0: first, 1: plus(first, a), 2: plus(first, b), 4: plus(first, c)}
        terms = {7: (sums[1], plus(c, b)), 3: (sums[2], a), 6: (sums[4], b), 5: (sums[1], c)}
        own = sums[entries[0][case.lane]], plus(*terms[entries[1][case.lane]])
        return [element for point in own for element in edwards.to_addend(point, ISOGENOUS_D)]

    return contract(
        arguments=[PACKED.buffer(Output, "r", 8), PACKED.buffer(Input, "images", 4)],
        result=lambda lane: [PACKED.place("r", i, lane) for i in range(8)],
        start=start,
        lanes=4,
        point_size=4,
    )


def _operands(layout: Layout, size: int) -> list[Buffer]:
    """r, a and b, where r may be either of the others."""
    limits = layout.buffer(Input, "", 1).limits
    return [Output("r", size, 0, limits, ["a", "b"]), *(Input(x, size, 0, limits) for x in "ab")]


@routines(rf"kummer_fourq_power_step_{KERNEL}")
def power_step(kernel: str) -> Contract:
    """r = a^(2^count) b, in GF(p)."""
    layout, field = LAYOUTS[kernel], prime_field(P127)

    def place(name: str, lane: int) -> Place:
        return limbs(field, name, 8 * lane, len(layout.limits), layout.radix, 8 * layout.lanes)

    def step(case: Case, result: Elements) -> Elements:
        b = case.element(place("b", case.lane))
        return [(result[0] / b) ** 2 * b]

    return contract(
        field=field,
        arguments=[*_operands(layout, layout.size // 2), COUNT],
        result=lambda lane: [place("r", lane)],
        start=lambda case: [
            case.element(place("a", case.lane)) * case.element(place("b", case.lane))
        ],
        loops=[Loop(COUNT, step)],
        lanes=layout.lanes,
    )


@routines(rf"kummer_fourq_squarings_{KERNEL}")
def squarings(kernel: str) -> Contract:
    """r is four elements of GF(p). A round squares a + bi for the first two, and the other two."""
    layout, field = LAYOUTS[kernel], prime_field(P127)
    places = [limbs(field, "r", 16 * i, 2, 64, 8) for i in range(4)]

    def step(_: Case, elements: Elements) -> Elements:
        a, b, c, d = elements
        return a * a - b * b, 2 * a * b, c * c, d * d

    return contract(
        field=field,
        arguments=[layout.buffer(InPlace, "r", 2), COUNT],
        result=lambda lane: places,
        start=lambda case: list(map(case.element, places)),
        loops=[Loop(COUNT, step)],
    )


@dataclass(frozen=True)
class Entries:
    """A table of Niels points. A digit is positive if its top bit is set, and its index has a one
    for each other bit that equals that. `masks` is [bit of the scalar][lane].
    """

    bits: int  # of an index
    elements: int  # in an entry
    spacing: int  # in the scalar, from one bit of a digit to the next
    step: int  # in the scalar, from one digit to the next

    @property
    def size(self) -> int:
        return self.elements << self.bits

    def masks(self, digits: Public | int, lanes: int) -> Masks:
        last, width = (digits - 1) * self.step * lanes, (self.bits * self.spacing + 1) * lanes
        return Masks("masks", last + width) if self.step > 0 else Masks("masks", width, last)

    def look_up(
        self, case: Case, layout: Layout, lanes: int, digit: Public | int, block: Public | int
    ) -> Elements:
        first, apart = digit * self.step * lanes + case.lane, self.spacing * lanes
        *bits, positive = (case.bit("masks", first + i * apart) for i in range(self.bits + 1))
        index = sum((bit == positive) << i for i, bit in enumerate(bits))
        entry = layout.read(case, "table", block * self.size + index * self.elements, self.elements)
        return entry if positive else edwards.negate_entry(entry)


IMAGES = Entries(bits=3, elements=4, spacing=64, step=-1)
BLOCK = Entries(bits=4, elements=3, spacing=2, step=10)


@routines(rf"kummer_fourq_select(_affine)?_{KERNEL}")
def select(affine: str | None, kernel: str) -> Contract:
    entries = BLOCK if affine else IMAGES
    return contract(
        arguments=[
            WORDS.buffer(Output, "r", entries.elements),
            entries.masks(1, 1),
            WORDS.buffer(Input, "table", entries.size),
        ],
        result=lambda lane: [WORDS.place("r", i, 0) for i in range(entries.elements)],
        start=lambda case: entries.look_up(case, WORDS, 1, 0, 0),
    )


def _points(layout: Layout) -> int:
    return 1 if layout is PACKED else layout.lanes


def _loop(
    layout: Layout, doubles: bool, sources: list[Buffer], terms: Callable[[Case], list[Elements]]
) -> Contract:
    def result(lane: int) -> list[Place]:
        if layout is PACKED:
            return [layout.place("r", 0, coordinate) for coordinate in (1, 2, 0, 3)]
        return [layout.place("r", i, lane) for i in range(4)]

    def step(case: Case, point: Elements) -> Elements:
        entries = terms(case)
        if doubles:
            point = edwards.double(edwards.extend(point))
        for entry in entries:
            point = edwards.add(edwards.extend(case.abbreviated(point)), entry)
        return point

    return contract(
        arguments=[layout.buffer(InPlace, "r", 1 if layout is PACKED else 4), *sources, COUNT],
        result=result,
        start=lambda case: [case.element(place) for place in result(case.lane)],
        loops=[Loop(COUNT, step)],
        lanes=_points(layout),
        point_size=2 if sources else 4,  # tau pairs the coordinates of a doubling another way
    )


# Whether a round doubles, how many Niels points it then takes from the stream, and their elements.
STREAMS = {
    "double": (True, 0, 0),
    "steps": (True, 1, 4),
    "sum": (False, 1, 3),
    "pairs": (True, 2, 3),
}


@routines(rf"kummer_fourq_({'|'.join(STREAMS)})_{KERNEL}")
def stream(job: str, kernel: str) -> Contract:
    doubles, additions, size = STREAMS[job]

    def terms(case: Case) -> list[Elements]:
        firsts = ((ROUND * additions + i) * size for i in range(additions))
        return [WORDS.read(case, "stream", first, size) for first in firsts]

    sources = [WORDS.buffer(Input, "stream", COUNT * additions * size)] if additions else []
    return _loop(LAYOUTS[kernel], doubles, sources, terms)


@routines(r"kummer_fourq_two_steps_ifma")
def two_streams() -> Contract:
    """Each half has its own r, and its own stream of up to 16 entries."""
    return twice(stream("steps", "ifma"), {"r": PACKED.size, "stream": 16 * 4 * WORDS.size})


@routines(rf"kummer_fourq_(double_and_add|comb)_{KERNEL}")
def scanning_loop(job: str, kernel: str) -> Contract:
    """The first doubles and keeps to one table, which each point has of its own. A comb does not
    double, and goes through blocks that all points share.
    """
    layout, is_comb = LAYOUTS[kernel], job == "comb"
    entries, points = BLOCK if is_comb else IMAGES, _points(layout)
    table = WORDS if is_comb or points == 1 else layout
    sources = [
        entries.masks(COUNT, points),
        table.buffer(Input, "table", COUNT * entries.size if is_comb else entries.size),
    ]

    def terms(case: Case) -> list[Elements]:
        return [entries.look_up(case, table, points, ROUND, ROUND if is_comb else 0)]

    return _loop(layout, not is_comb, sources, terms)


def check_comb_table(curve: FourQ, data: bytes, passes: int = 2, blocks: int = 25) -> None:
    """Tooth n is 2^(passes n) G/2. A block has five, and an entry for each sum of them that takes
    the top one as it is, and the others with the signs that the bits of its index give.
    """
    parts = [number(data[i : i + 16]) for i in range(0, len(data), 16)]
    found = [Complex(re, im) for re, im in zip(parts[::2], parts[1::2])]
    if len(found) != blocks * BLOCK.size:
        raise Refusal(f"the table does not have {blocks} blocks")
    tooth, two = curve.multiply((curve.order + 1) // 2, curve.base), Complex(2)
    for block in range(blocks):
        teeth = []
        for _ in range(BLOCK.bits + 1):
            teeth.append(tooth)
            tooth = curve.multiply(2**passes, tooth)
        for index in range(2**BLOCK.bits):
            total = teeth[-1]
            for i, (x, y) in enumerate(teeth[:-1]):
                total = curve.add(total, (x if index >> i & 1 else -x, y))
            (x, y), at = total, block * BLOCK.size + 3 * index
            if found[at : at + 3] != [(y + x) / two, (y - x) / two, D * x * y]:
                raise Refusal(f"entry {index} of block {block} is not the model's")


TABLES["kummer_fourq_comb"] = Table(["FourQ"], partial(check_comb_table, CURVE))
