"""The rounds that verify Ed25519 and Ed448. A routine's name lists the steps of its round.

    void routine(uint64_t *out, const uint64_t *point, const uint8_t *masks,
                 const uint64_t *addends, size_t count)

`point` and `out` are [limb][Y, X, Z, T][lane], within the same limits, so calls can be chained.
Each addition takes a mask, [lane], and an addend, [word][Y + X, Y - X, 2Z, 2dT][lane].
A routine that only doubles has neither argument.
"""

from __future__ import annotations

import operator
from functools import partial

from model import EDDSA, edwards, number
from model.eddsa import EdDSA

from ..contract import Case, Contract, Elements, Input, Loop, Masks, Output, limbs
from ..refusal import Refusal
from ..terms import COUNT, ROUND, WORD
from . import TABLES, Table, routines
from .halves import twice
from .prime import CURVES, KERNEL, MULTIPLIERS, WHOLE_WORDS, Layout

SCHEMES = {scheme.row.symbol: scheme for scheme in EDDSA.values()}
# How far a carried limb may pass 2^radix, by the bits of the multiplier. A hint, like the radix.
HEADROOM = {64: 8, 32: 1.4, 52: 2}
XYZT, ADDEND = (1, 0, 2, 3), (0, 1, 3, 2)  # the model's orders
TEETH = 8
HALF_STREAM = 8  # the addends from one half's first to the other's
OPERATIONS = {"product": operator.mul, "sum": operator.add, "difference": operator.sub}


def carried(layout: Layout, kernel: str) -> list[int]:
    """The most that each limb of a carried element can be."""
    if kernel in WHOLE_WORDS:
        return [WORD] * layout.limbs
    multiplier = MULTIPLIERS[kernel]
    return [min(int(HEADROOM[multiplier] * 2**layout.radix), 2**multiplier - 1)] * layout.limbs


def _scalar_layout(symbol: str, kernel: str) -> tuple[Layout, int, list[int]]:
    """With an element's bytes, and its limbs' limits."""
    layout = Layout.of(CURVES[SCHEMES[symbol].row.group.symbol], kernel, None)
    return layout, 8 * layout.limbs, carried(layout, kernel)


@routines(rf"kummer_(ed\d+)_({'|'.join(OPERATIONS)})_(portable|mulx)")
def operation(symbol: str, name: str, kernel: str) -> Contract:
    """void operation(out, a, b)"""
    layout, size, limits = _scalar_layout(symbol, kernel)

    def start(case: Case) -> Elements:
        return [OPERATIONS[name](*(case.element(layout.place(each, 0)) for each in "ab"))]

    return Contract(
        serves=[SCHEMES[symbol].row.name],
        field=layout.field,
        arguments=[
            Output("out", size, limits=limits, may_be=["a", "b"]),
            *(Input(each, size, limits=limits) for each in "ab"),
        ],
        result=lambda lane: [layout.place("out", lane)],
        start=start,
    )


@routines(r"kummer_(ed\d+)_power_(portable|mulx)")
def power(symbol: str, kernel: str) -> Contract:
    """out = base^(2^count) factor."""
    layout, size, limits = _scalar_layout(symbol, kernel)

    def square(case: Case, result: Elements) -> Elements:
        factor = case.element(layout.place("factor", 0))
        return [(result[0] / factor) ** 2 * factor]

    return Contract(
        serves=[SCHEMES[symbol].row.name],
        field=layout.field,
        arguments=[
            Output("out", size, limits=limits),
            *(Input(name, size, limits=limits) for name in ("base", "factor")),
            COUNT,
        ],
        result=lambda lane: [layout.place("out", lane)],
        start=lambda case: [
            case.element(layout.place("base", 0)) * case.element(layout.place("factor", 0))
        ],
        loops=[Loop(COUNT, square)],
    )


@routines(rf"kummer_(ed\d+)_((?:double_|add_)+){KERNEL}")
def walk(symbol: str, job: str, kernel: str, lanes: str | None) -> Contract | None:
    if symbol not in SCHEMES:
        return None
    curve, steps = CURVES[SCHEMES[symbol].row.group.symbol], job.split("_")[:-1]
    layout, additions = Layout.of(curve, kernel, lanes), steps.count("add")
    width, words = layout.lanes, -(-curve.bits // 64)
    row = 32 * width
    limits = [limit for limit in carried(layout, kernel) for _ in range(4 * width)]
    reduced = [WORD] * 4 * width * (words - 1) + [2 ** ((curve.bits - 1) % 64 + 1) - 1] * 4 * width

    def start(case: Case) -> Elements:
        return [case.element(layout.place("point", case.lane, i, 4)) for i in XYZT]

    def one_round(case: Case, point: Elements) -> Elements:
        for i, step in enumerate(steps):
            point = case.abbreviated(point) if i else point
            if step == "double":
                point = edwards.extend(edwards.double(point))
                continue
            index = ROUND * additions + steps[:i].count("add")
            offsets = (index * row * words + 8 * (width * part + case.lane) for part in ADDEND)
            places = (limbs(layout.field, "addends", offset, words, 64, row) for offset in offsets)
            addend = tuple(map(case.element, places))
            if not case.bit("masks", index * width + case.lane):
                addend = edwards.negate_entry(addend)
            point = edwards.add_entry(point, addend)
        return point

    streams = (
        Masks("masks", COUNT * additions * width),
        Input("addends", COUNT * additions * row * words, limits=reduced),
    )
    return Contract(
        serves=[SCHEMES[symbol].row.name],
        field=layout.field,
        arguments=[
            Output("out", row * layout.limbs, limits=limits, may_be=["point"]),
            Input("point", row * layout.limbs, limits=limits),
            *(streams if additions else ()),
            COUNT,
        ],
        result=lambda lane: [layout.place("out", lane, i, 4) for i in XYZT],
        start=start,
        loops=[Loop(COUNT, one_round)],
        lanes=width,
        point_size=4,
    )


@routines(r"kummer_(ed\d+)_two_((?:double_|add_)+)ifma")
def two_walks(symbol: str, job: str) -> Contract | None:
    if (one := walk(symbol, job, "ifma", None)) is None:
        return None
    curve = CURVES[SCHEMES[symbol].row.group.symbol]
    point, addend = 32 * Layout.of(curve, "ifma", None).limbs, 32 * -(-curve.bits // 64)
    apart = {"out": point, "point": point, "masks": HALF_STREAM, "addends": HALF_STREAM * addend}
    return twice(one, apart)


@routines(r"kummer_(ed\d+)_two_ladders_ifma")
def two_ladders(symbol: str) -> Contract:
    """Each half is a ladder of contracts/prime.py, but `in` is [x0, z0][limb], for x0 / z0."""
    curve = CURVES[SCHEMES[symbol].row.group.symbol]
    layout = Layout.of(curve, "ifma", None)
    size = 8 * layout.limbs

    def difference(case: Case) -> Elements:
        places = (limbs(layout.field, "in", at, layout.limbs, layout.radix) for at in (0, size))
        return list(map(case.element, places))

    def start(case: Case) -> Elements | None:
        return None if case.bit("masks", 1) else (*curve.neutral, *difference(case))

    def step(case: Case, points: Elements) -> Elements:
        """A sum's z is linear in the difference, so z0 moves to its x."""
        (x0, z0), bit = difference(case), case.bit("masks", ROUND * -1)
        low, high = curve.step((points[0], points[1]), (points[2], points[3]), x0, bit)
        return (low[0] * z0, low[1], *high) if bit else (*low, high[0] * z0, high[1])

    one = Contract(
        serves=[SCHEMES[symbol].row.name],
        field=layout.field,
        arguments=[
            layout.output,
            Masks("masks", start=(COUNT - 1) * -1, end=2),
            Input("in", 2 * size, limits=[2**layout.radix - 1]),
            COUNT,
        ],
        result=lambda lane: [layout.place("out", 0, i, 4) for i in range(4)],
        start=start,
        loops=[Loop(COUNT, step)],
        point_size=2,
    )
    return twice(one, {"out": 4 * size, "masks": 64 * -(-curve.bits // 64), "in": 2 * size})


def check_base_table(scheme: EdDSA, data: bytes) -> None:
    """Entry j is the top tooth, plus tooth t if bit t of j is set, and minus it if not.

    The teeth are the base's multiples by 2^(spacing t), on the form of X25519 or X448. The base's
    image there has the Y that maps to the group's base; the signatures' vectors settle its X.
    Ed25519 has a second table, of those entries' multiples by 2^(spacing / 2).
    """
    curve = CURVES[scheme.row.group.symbol]
    form, words = edwards.EdwardsForm(curve), -(-curve.bits // 64)
    values = [number(data[i : i + 8]) for i in range(0, len(data), 8)]
    entries = [
        tuple(sum(values[at + 4 * j + i] << 64 * j for j in range(words)) for i in range(4))
        for at in range(0, len(values), 4 * words)
    ]
    if len(entries) != 2 ** (TEETH - 1) * (1 if scheme.strict else 2):
        raise Refusal(f"the tables do not have {TEETH} teeth")
    (x0, y0), (x1, y1) = (
        (form.divide(plus - minus, 2), form.divide(plus + minus, 2))
        for plus, minus, *_ in entries[:2]
    )
    if not (form.holds((x0, y0)) and form.holds((x1, y1))):
        raise Refusal("the first entries are not points")
    teeth = [form.multiply((curve.order + 1) // 2, form.add((x1, y1), (-x0, y0)))]
    if curve.affine(form.to_line(teeth[0][1])) != curve.base:
        raise Refusal("the first tooth is not the base")
    while len(teeth) < TEETH:
        teeth.append(form.multiply(2 ** (8 * words), teeth[-1]))
    sums = [teeth.pop()]
    for x, y in teeth:
        sums = [form.add(total, (sign * x, y)) for sign in (-1, 1) for total in sums]
    sums += [form.multiply(2 ** (4 * words), point) for point in sums[: len(entries) - len(sums)]]
    for j, ((x, y), entry) in enumerate(zip(sums, entries)):
        if entry != tuple(part % curve.p for part in (y + x, y - x, 2, 2 * form.d * x * y)):
            raise Refusal(f"entry {j} is not the model's")


for symbol, scheme in SCHEMES.items():
    TABLES[f"kummer_{symbol}_table"] = Table([scheme.row.name], partial(check_base_table, scheme))
