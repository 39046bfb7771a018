"""The binary field's routines. model/binary.py has the curve and the forms of its points.

An element is four words of any value, and b is one word. Elements lie back to back, and a kernel
that has several *slots* keeps arrays as [element][slot].
"""

from __future__ import annotations

import functools
import operator
from functools import partial
from itertools import accumulate
from typing import Any

from model import GROUPS, binary, number
from model.ladders import BinaryEdwards, BinaryKummer

from ..contract import (
    Case,
    Contract,
    Elements,
    Exact,
    InPlace,
    Input,
    Loop,
    Masks,
    Output,
    Place,
    limbs,
)
from ..fields import binary_field
from ..refusal import Refusal
from ..terms import COUNT, ROUND, WORD, Public
from . import TABLES, Table, routines
from .words import ON_WORDS, VERDICT, function

CURVES = [g for g in GROUPS.values() if isinstance(g, BinaryKummer | BinaryEdwards)]
DEGREE, SIZE, BITS = 251, 32, 256
FIELD = binary_field((DEGREE, 7, 4, 2, 0))
WINDOWS, WINDOW_BITS, ENTRIES = 50, 5, 16
SLOTS = {"vpclmul": 2, "gfni": 4}  # of a sum, where there is more than one
NAMES = [curve.row.name for curve in CURVES]
contract = partial(Contract, serves=NAMES, field=FIELD)


def element(buffer: str, index: Public | int = 0, words: int = 4) -> Place:
    return limbs(FIELD, buffer, index * SIZE, words, 64)


# ---- The field ----


@routines(r"kummer_gf251_(add|mul)_[a-z0-9]+")
def arithmetic(job: str) -> Contract:
    return contract(
        arguments=[Output("r", SIZE), Input("a", SIZE), Input("b", SIZE)],
        result=lambda lane: [element("r")],
        start=lambda case: [getattr(operator, job)(*(case.element(element(x)) for x in "ab"))],
    )


@routines(r"kummer_gf251_square_[a-z]\w+")
def square() -> Contract:
    return contract(
        arguments=[Output("r", SIZE), Input("a", SIZE), COUNT],
        result=lambda lane: [element("r")],
        start=lambda case: [case.element(element("a"))],
        loops=[Loop(COUNT, lambda case, r: [r[0] ** 2])],
    )


@routines(r"kummer_gf251_linear_map_(\w+)")
def linear_map(kernel: str) -> Contract:
    """Each slot of r gets the sum of the images whose masks are set. `matrix` is [word][image]."""
    slots = {"avx2": 2, "gfni": 4}.get(kernel, 1)
    lanes = 2 * slots

    def step(case: Case, total: Elements) -> Elements:
        chosen = [i for i in range(lanes) if case.bit("masks", ROUND * lanes + i)]
        images = (limbs(FIELD, "matrix", (ROUND * lanes + i) * 8, 4, 64, 8 * BITS) for i in chosen)
        change = sum(map(case.element, images))
        return [copy + change for copy in total]

    return contract(
        arguments=[Output("r", SIZE * slots), Masks("masks", BITS), Input("matrix", SIZE * BITS)],
        result=lambda lane: [element("r", i) for i in range(slots)],
        start=lambda case: [0] * slots,
        loops=[Loop(BITS // lanes, step)],
    )


@routines(rf"kummer_gf251_reduce_{ON_WORDS}")
def reduce() -> Contract:
    """An element has only one form within these limits."""
    return contract(
        arguments=[
            Output("r", SIZE, limits=[WORD] * 3 + [2 ** (DEGREE % 64) - 1]),
            Input("a", SIZE),
        ],
        result=lambda lane: [element("r")],
        start=lambda case: [case.element(element("a"))],
    )


@routines(rf"kummer_gf251_is_(reduced|zero_or_one)_{ON_WORDS}")
def is_short(job: str) -> Exact:
    return function("gf251", lambda a: a < (2**DEGREE if job == "reduced" else 2), VERDICT, 4)


# ---- The curve ----


@routines(r"kummer_binary_(?:ladder|(four)_ladders)_\w+")
def ladder(side_by_side: str | None) -> Contract:
    """As a prime field's. `in` has each ladder's x, and then b. Several have each mask twice."""
    lanes = 4 if side_by_side else 1
    copies = 2 if side_by_side else 1
    row = lanes * copies

    def start(case: Case) -> Elements | None:
        if case.bit("masks", row + copies * case.lane):
            return None
        return 1, 0, case.element(element("in", case.lane)), 1

    def step(case: Case, points: Elements) -> Elements:
        bit = case.bit("masks", ROUND * -row + copies * case.lane)
        x, b = case.element(element("in", case.lane)), case.element(element("in", lanes, 1))
        low, high = points[:2], points[2:]
        middle = binary.add(low, high, x)
        return (*middle, *binary.double(high, b)) if bit else (*binary.double(low, b), *middle)

    return contract(
        arguments=[
            Output("out", 4 * SIZE * lanes),
            Masks("masks", start=(COUNT - 1) * -row, end=2 * row, copies=copies),
            Input("in", SIZE * lanes + 8),
            COUNT,
        ],
        result=lambda lane: [element("out", lanes * i + lane) for i in range(4)],
        start=start,
        loops=[Loop(COUNT, step)],
        lanes=lanes,
    )


@routines(r"kummer_binary_look_up_\w+")
def look_up() -> Contract:
    """`window` has (X, S) of a point's odd multiples. The digit is sum(2^i (2 b_i - 1))."""

    def start(case: Case) -> Elements:
        digit = sum(2**i * (2 * case.bit("masks", i) - 1) for i in range(WINDOW_BITS))
        x, s = (case.element(element("window", abs(digit) - 1 + i)) for i in (0, 1))
        return x, s if digit > 0 else s + x

    inputs = Masks("masks", WINDOW_BITS), Input("window", 2 * SIZE * ENTRIES)
    return contract(
        arguments=[Output("x", SIZE), Output("s", SIZE), *inputs],
        result=lambda lane: [element("x"), element("s")],
        start=start,
    )


def _point(buffer: str, slots: int, slot: int) -> list[Place]:
    return [element(buffer, slots * i + slot) for i in range(4)]


@routines(r"kummer_binary_sum_(\w+)")
def sum_(kernel: str) -> Contract:
    """Each slot adds up count + 1 affine points, whose X and S are in two arrays."""
    slots = SLOTS.get(kernel, 1)

    def term(case: Case, index: Public | int) -> Elements:
        x, s = (case.element(element(name, index * slots + case.lane)) for name in ("xs", "ss"))
        return x, 1, s, x

    def step(case: Case, total: Elements) -> Elements:
        return binary.add_points(total, term(case, ROUND + 1), case.element(element("b", 0, 1)))

    return contract(
        arguments=[
            Output("out", 4 * SIZE * slots),
            *(Input(name, (COUNT + 1) * SIZE * slots) for name in ("xs", "ss")),
            Input("b", 8),
            COUNT,
        ],
        result=partial(_point, "out", slots),
        start=lambda case: term(case, 0),
        loops=[Loop(COUNT, step)],
        lanes=slots,
    )


@routines(rf"kummer_binary_join_({'|'.join(SLOTS)})")
def join(kernel: str) -> Contract:
    """Slot j gets the sum of slots 2j and 2j + 1."""
    slots = SLOTS[kernel]

    def start(case: Case) -> Elements:
        sources = (_point("r", slots, (2 * case.lane + i) % slots) for i in (0, 1))
        p, q = ([case.element(place) for place in point] for point in sources)
        return binary.add_points(p, q, case.element(element("b", 0, 1)))

    return contract(
        arguments=[InPlace("r", 4 * SIZE * slots), Input("b", 8)],
        result=partial(_point, "r", slots),
        start=start,
        lanes=slots,
    )


# ---- Tables ----


def check_multiples(curve: BinaryKummer | BinaryEdwards, data: bytes) -> None:
    """Entry j of window i is (X, S) of [(2j + 1) 32^i]G, where G is the base's part of odd order.

    The last window's entries also have [2^250 - 1]G added: the sum of every window's largest.
    """
    constant, is_line = FIELD.constant, isinstance(curve, BinaryKummer)
    b = constant(curve.field.bits(curve.b if isinstance(curve, BinaryKummer) else curve.d))
    add = partial(binary.add_points, b=b)
    found = [constant(number(data[i : i + SIZE])) for i in range(0, len(data), SIZE)]
    if len(found) != 2 * WINDOWS * ENTRIES:
        raise Refusal("the table has the wrong size")
    x, s = found[:2]
    key = constant(curve.affine(curve.ladder(4 * pow(4, -1, curve.order), curve.base)))
    if s * (s + x) != (b * (x * x + 1)) ** 2 or key != (1 / x if is_line else x / (x + 1)):
        raise Refusal("the first entry is not the base's part of odd order")

    points: list[Any] = []
    first = x, constant(1), s, x
    for _ in range(WINDOWS):
        points += accumulate([add(first, first)] * (ENTRIES - 1), add, initial=first)
        first = add(points[-1], first)
    offset = functools.reduce(add, points[ENTRIES - 1 :: ENTRIES])
    points[-ENTRIES:] = [add(point, offset) for point in points[-ENTRIES:]]
    for n, (x, z, s, _) in enumerate(points):
        if z.is_zero() or found[2 * n] * z != x or found[2 * n + 1] * z * z != s:
            raise Refusal(f"entry {n % ENTRIES} of window {n // ENTRIES} is not the model's")


def check_frobenius(squarings: int, data: bytes) -> None:
    """Image i is that of t^i under so many squarings."""
    image_of_t = FIELD.constant(2) ** 2**squarings
    for i in range(BITS):
        image = b"".join(data[at : at + 8] for at in range(8 * i, SIZE * BITS, 8 * BITS))
        if FIELD.constant(number(image)) != image_of_t**i:
            raise Refusal(f"image {i} is wrong")


for curve in CURVES:
    table = Table([curve.row.name], partial(check_multiples, curve))
    TABLES[f"kummer_{curve.row.symbol}_table"] = table
for squarings in 25, 125:
    table = Table(NAMES, partial(check_frobenius, squarings))
    TABLES[f"kummer_gf251_frobenius{squarings}"] = table
