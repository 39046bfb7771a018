"""One comb spread wide: across four or eight lanes and then joined, or in halves and then added.

Each kind's first routine leaves its points within the limits that the second assumes.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

from model import edwards, number
from model.fields import P127, Complex
from model.ladders import Kummer, Montgomery

from ..contract import Case, Contract, Elements, Input, Loop, Masks, Output, Place
from ..fields import Element, Field
from ..refusal import Refusal
from ..terms import COUNT, ROUND, WORD, Public
from . import TABLES, Table, fourq, routines
from .eddsa import XYZT, carried
from .forms import form_of, half_of_base
from .halves import twice
from .prime import CURVES, CombTable, Layout, is_small, window_count

Curve = Kummer | Montgomery
Parts = Sequence[tuple[Element, int]]  # of an element in memory: each word's weight and limit
WINDOW_BITS = 4
FIRST_POINTS, ENTRIES = 2**WINDOW_BITS, 2 ** (WINDOW_BITS - 1)  # in row 0, and in each later row


@dataclass(frozen=True)
class Storage:
    """How one field's elements lie in memory: in limbs for points, and in words for constants."""

    serves: Collection[str]
    field: Field
    limbs: Parts
    words: Parts
    lanes: int = 8

    def points(self, kind: type[Input] | type[Output], name: str, **more: Any) -> Any:
        """[limb][4][lane]"""
        limits = [limit for _, limit in self.limbs for _ in range(4 * self.lanes)]
        return kind(name, 8 * len(limits), limits=limits, **more)

    def place(self, name: str, element: int, lane: int) -> Place:
        return _place(self.limbs, name, 8 * (self.lanes * element + lane), 32 * self.lanes)

    @property
    def twice_d(self) -> Input:
        return Input("twice_d", 8 * len(self.words), limits=[limit for _, limit in self.words])

    def add(self, case: Case, p: Elements, q: Elements) -> Elements:
        d = case.element(_place(self.words, "twice_d", 0, 8)) * (1 / self.field.constant(2))
        return edwards.add_entry(p, edwards.to_addend(q, d))


def _place(parts: Parts, name: str, offset: Public | int, stride: int) -> Place:
    return [(name, offset + stride * i, weight) for i, (weight, _) in enumerate(parts)]


def _parts(field: Field, radix: int, limits: Sequence[int]) -> Parts:
    """In GF(p^2), the imaginary part follows the real one."""
    real = [(field.constant(2 ** (radix * i)), limit) for i, limit in enumerate(limits)]
    return real if field.i is None else real + [(field.i * w, limit) for w, limit in real]


def _over_prime(curves: list[Curve], kernel: str = "ifma", lanes: int = 8) -> Storage:
    layout, bits = Layout.of(curves[0], kernel, None), curves[0].bits
    *limits, top = carried(layout, kernel)  # with 32-bit products, the top limb may keep 31 bits
    limbs = _parts(layout.field, layout.radix, [*limits, top if kernel == "ifma" else 2**31 - 1])
    words = _parts(layout.field, 64, [*[WORD] * ((bits - 1) // 64), WORD >> -bits % 64])
    return Storage([curve.row.name for curve in curves], layout.field, limbs, words, lanes)


FOURQ = Storage(
    ["FourQ"],
    fourq.FIELD,
    _parts(fourq.FIELD, fourq.PACKED.radix, fourq.PACKED.limits),
    _parts(fourq.FIELD, fourq.WORDS.radix, fourq.WORDS.limits),
)


def _over(pattern: str) -> Callable[[Callable[[list[Curve]], Contract]], object]:
    """routines(), for a function of the curves over the prime that the name has."""

    def register(maker: Callable[[list[Curve]], Contract]) -> object:
        def by_name(prime: str) -> Contract | None:
            curves = [c for c in CURVES.values() if getattr(c.row.field, "name", "") == prime]
            return maker(curves) if curves else None

        return routines(rf"kummer_(p\d+)_{pattern}")(by_name)

    return register


def _in_any_field(job: str) -> Callable[[Callable[[Storage], Contract]], object]:
    def register(maker: Callable[[Storage], Contract]) -> object:
        def over_prime(kernel: str, lanes: int) -> None:
            _over(f"{job}_{kernel}x{lanes}")(lambda x: maker(_over_prime(x, kernel, lanes)))

        for kernel, lanes in ("avx2", 4), ("avx512", 4), ("ifma", 8):
            over_prime(kernel, lanes)
        return routines(f"kummer_fourq_{job}_ifmax8")(lambda: maker(FOURQ))

    return register


# ---- Across the lanes ----


@_in_any_field("shares")
def shares(storage: Storage) -> Contract:
    """void shares(out, masks, table, count)

    `table` is [row][entry][word][3][lane], and `masks` is [row][bit][lane]. Row 0's bits are the
    index of a point (y, x, xy). Each later row adds an entry, as a window of the plain comb does.
    """
    lanes = storage.lanes
    limits = [limit for _, limit in storage.words for _ in range(3 * lanes)]
    size = 8 * len(limits)

    def window(case: Case, row: Public | int) -> int:
        offsets = ((row * WINDOW_BITS + i) * lanes + case.lane for i in range(WINDOW_BITS))
        return sum(case.bit("masks", offset) << i for i, offset in enumerate(offsets))

    def triple(case: Case, index: Public | int) -> Elements:
        offsets = (index * size + 8 * (lanes * part + case.lane) for part in range(3))
        return [case.element(_place(storage.words, "table", at, 24 * lanes)) for at in offsets]

    def start(case: Case) -> Elements:
        y, x, xy = triple(case, window(case, 0))
        return x, y, 1, xy

    def step(case: Case, point: Elements) -> Elements:
        digit = 2 * window(case, ROUND + 1) + 1 - FIRST_POINTS
        entry = triple(case, ROUND * ENTRIES + FIRST_POINTS + abs(digit) // 2)
        return edwards.add_entry(point, entry if digit > 0 else edwards.negate_entry(entry))

    return Contract(
        serves=storage.serves,
        field=storage.field,
        arguments=[
            storage.points(Output, "out"),
            Masks("masks", (COUNT + 1) * WINDOW_BITS * lanes),
            Input("table", (COUNT * ENTRIES + FIRST_POINTS) * size, limits=limits),
            COUNT,
        ],
        result=lambda lane: [storage.place("out", i, lane) for i in XYZT],
        start=start,
        loops=[Loop(COUNT, step)],
        lanes=lanes,
        point_size=4,
    )


@_in_any_field("join")
def join(storage: Storage) -> Contract:
    """void join(out, points, twice_d)

    A round makes point i the sum of points 2i and 2i + 1, modulo the lanes. In the end, each is the
    sum of all.
    `out` is [limb][(Y, X), (T, Z) of the even points, and then of the odd][pair of lanes].
    """
    lanes = storage.lanes

    def result(_: int) -> list[Place]:
        xyzt = (0, 1), (0, 0), (1, 1), (1, 0)  # the element, and the lane of its pair
        return [
            storage.place("out", 2 * (i % 2) + element, i - i % 2 + lane)
            for i, (element, lane) in product(range(lanes), xyzt)
        ]

    def step(case: Case, elements: Elements) -> Elements:
        points = [elements[4 * i : 4 * i + 4] for i in range(lanes)]
        sums = [storage.add(case, p, q) for p, q in zip(points[::2], points[1::2])]
        return [element for point in sums * 2 for element in point]

    return Contract(
        serves=storage.serves,
        field=storage.field,
        arguments=[
            storage.points(Output, "out", may_be=["points"]),
            storage.points(Input, "points"),
            storage.twice_d,
        ],
        result=result,
        start=lambda case: [
            case.element(storage.place("points", i, lane)) for lane in range(lanes) for i in XYZT
        ],
        loops=[Loop(lanes.bit_length() - 1, step)],
        point_size=4,
    )


def stored_windows(data: bytes, words: int, rows: int, lanes: int) -> list[list[list[int]]]:
    """[window][entry][3], where window w is lane w mod `lanes` of row w div `lanes`."""
    size = 24 * lanes * words
    if len(data) != (rows + 1) * ENTRIES * size:
        raise Refusal(f"the table does not have {rows} rows")

    def part(at: int) -> int:
        return number(b"".join(data[at + 24 * lanes * i :][:8] for i in range(words)))

    starts = [0, *range(FIRST_POINTS * size, len(data) + 1, ENTRIES * size)]
    return [
        [[part(at + 8 * (lanes * i + lane)) for i in range(3)] for at in range(start, end, size)]
        for start, end in zip(starts, starts[1:])
        for lane in range(lanes)
    ]


def _check_windows(
    stored: list[Any], lanes: int, group: Any, half: Any, triples: Callable[..., Any]
) -> None:
    """Window w has the odd multiples of [16^w]H, for the base 2H. Row 0 has their negatives too,
    and window 0's all have [2^n - 1]H added, for the n bits of all windows.

    triples(x, y) is a point as row 0 stores it, and then as the other rows do.
    """
    power, offset = half, group.multiply(2 ** (WINDOW_BITS * len(stored)) - 1, half)
    for window, found in enumerate(stored):
        double, points = group.add(power, power), [power]
        while len(points) < ENTRIES:
            points.append(group.add(points[-1], double))
        power = group.add(points[-1], power)
        if window < lanes:
            points = [(-x, y) for x, y in reversed(points)] + points
            points = points if window else [group.add(offset, point) for point in points]
        if found != [triples(*point)[window >= lanes] for point in points]:
            raise Refusal(f"window {window} is not the model's")


def check_table_across(curve: Curve, lanes: int, data: bytes) -> None:
    p, bits = curve.p, curve.scalar(b"\xff" * curve.private_size).bit_length()
    stored = stored_windows(
        data, CombTable(curve.bits).words, -(-bits // (lanes * WINDOW_BITS)), lanes
    )
    form, half = form_of(curve), half_of_base(curve)
    _check_windows(
        stored, lanes, form, half, lambda x, y: ([y, x % p, x * y % p], [*form.entry((x, y))])
    )


def check_starts(curve: Curve, data: bytes) -> None:
    """Of the two halves: the whole comb's starting point, and the neutral point."""
    table = CombTable(curve.bits)
    bits = window_count(curve) * table.window_bits
    x, y = form_of(curve).multiply(2**bits - 1, half_of_base(curve))
    if table.triples(data) != [(y, x, x * y % curve.p), (1, 0, 0)]:
        raise Refusal("the starting points are not the model's")


def check_twice_d(curve: Curve, data: bytes) -> None:
    if number(data) != 2 * form_of(curve).d % curve.p:
        raise Refusal("it is not twice the form's d")


def _as_words(element: Complex) -> int:
    return element.re % P127 | element.im % P127 << 128


def check_fourq_table(data: bytes) -> None:
    def triples(x: Complex, y: Complex) -> list[list[int]]:
        entry = (y + x) / Complex(2), (y - x) / Complex(2), fourq.D * x * y
        return [list(map(_as_words, triple)) for triple in ((y, x, x * y), entry)]

    curve: Any = fourq.CURVE
    half = curve.multiply((curve.order + 1) // 2, curve.base)
    _check_windows(stored_windows(data, 4, 8, 8), 8, curve, half, triples)


def check_fourq_twice_d(data: bytes) -> None:
    if number(data) != _as_words(fourq.D + fourq.D):
        raise Refusal("it is not twice the curve's d")


# ---- In halves ----


@_over("two_combs_ifma")
def two_combs(curves: list[Curve]) -> Contract:
    """void two_combs(out, masks, table, starts, count)

    Each half is the plain comb, on its half of the table's windows, but from a triple in `starts`.
    """
    curve, layout = curves[0], Layout.of(curves[0], "ifma", None)
    table, starts = CombTable(curve.bits, "table"), CombTable(curve.bits, "starts")
    bits = curve.scalar(b"\xff" * curve.private_size).bit_length()
    windows, triple = -(-bits // table.window_bits) // 2, 24 * table.words
    one = Contract(
        serves=[curve.row.name for curve in curves],
        field=layout.field,
        arguments=[
            Output("out", 32 * layout.limbs, limits=carried(layout, "ifma")[:1]),
            Masks("masks", COUNT * table.window_bits),
            table.input("table"),
            starts.input("starts", 0),
            COUNT,
        ],
        result=lambda lane: [layout.place("out", 0, i, 4) for i in XYZT],
        start=partial(starts.start, layout),
        loops=[Loop(COUNT, partial(table.step, layout))],
        point_size=4,
    )
    apart = {"out": 32 * layout.limbs, "masks": windows * table.window_bits, "starts": triple}
    return twice(one, apart | {"table": windows * table.entries * triple})


@_over("sum_ifma")
def sum_of_halves(curves: list[Curve]) -> Contract:
    """void sum(out, points, twice_d), for two points as two_combs() leaves them."""
    layout = Layout.of(curves[0], "ifma", None)
    size, elements = 32 * layout.limbs, _over_prime(curves)

    def point(case: Case, offset: int) -> Elements:
        places = (layout.place("points", 0, i, 4) for i in XYZT)
        return [case.element([(b, at + offset, weight) for b, at, weight in p]) for p in places]

    return Contract(
        serves=[curve.row.name for curve in curves],
        field=layout.field,
        arguments=[
            layout.output,
            Input("points", 2 * size, limits=carried(layout, "ifma")[:1]),
            elements.twice_d,
        ],
        result=lambda lane: [layout.place("out", 0, i, 4) for i in XYZT],
        start=lambda case: elements.add(case, point(case, 0), point(case, size)),
        point_size=4,
    )


for symbol, curve in CURVES.items():
    names, stem = [curve.row.name], f"kummer_{getattr(curve.row.field, 'name', '')}"
    across = is_small(curve)
    if not across and curve.rule:  # its windows may not be those of the prime's routine
        continue
    joiner = f"{stem}_join_ifmax8" if across else f"{stem}_sum_ifma"
    TABLES[f"kummer_{symbol}_twice_d"] = Table(names, partial(check_twice_d, curve), joiner)
    if across:
        for lanes in 4, 8:
            check_table = partial(check_table_across, curve, lanes)
            TABLES[f"kummer_{symbol}_table_across{lanes}"] = Table(names, check_table, joiner)
    else:
        TABLES[f"kummer_{symbol}_starts"] = Table(names, partial(check_starts, curve), joiner)
for name, check in ("table_across8", check_fourq_table), ("twice_d", check_fourq_twice_d):
    TABLES[f"kummer_fourq_{name}"] = Table(["FourQ"], check, "kummer_fourq_join_ifmax8")
