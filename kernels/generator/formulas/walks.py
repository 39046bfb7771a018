"""To verify an EdDSA signature: rounds of doublings and additions, and a square root's powers."""

from __future__ import annotations

from collections.abc import Sequence

from ..c_text import word_count
from ..fields import lanes
from ..fields.field import Element
from ..fields.limbs import LimbField
from ..fields.saturated import PrimeField
from . import edwards

MEANING = """Runs `count` rounds on a point of -x^2 + y^2 = 1 + d x^2 y^2. A round is: {steps}.
`point` and `out`, which may be one array, are [limb][Y, X, Z, T][point], carried.
Each addition takes the next of `addends`, [word][Y + X, Y - X, 2Z, 2dT][point], each below 2^m,
and the next of `masks`, [point]: 0xFF to add it, and 0 to subtract it."""

POWER_ARGUMENTS = "out", "base", "factor", "count"
POWER_MEANING = "out = base^(2^count) factor. Each is an array of limbs, carried."


def arguments(steps: Sequence[str]) -> tuple[str, ...]:
    return "out", "point", *(("masks", "addends") if "add" in steps else ()), "count"


def _addend_bytes(f: PrimeField) -> int:
    return 32 * word_count(f.prime.bits)


def _strides(f: PrimeField, steps: Sequence[str], points: int) -> dict[str, int]:
    used = steps.count("add") * points
    return {"masks": used, "addends": used * _addend_bytes(f)} if used else {}


def packed(f: LimbField, steps: Sequence[str]) -> None:
    ir, size = f.ir, _addend_bytes(f)

    def add(point: Element, index: int) -> Element:
        positive = ir.load_mask("masks", index, False)
        words = [ir.load("addends", index * size + offset) for offset in range(0, size, 32)]
        addend = f.from_words(lanes.permute_if(f, words, positive, (0, 1, 2, 3), (1, 0, 2, 3)))
        return edwards.extend_packed(f, edwards.add_packed(f, point, addend), positive)

    def double(point: Element) -> Element:
        spread = lanes.permute(f, point, (0, 1, 1, 2))
        return edwards.extend_packed(f, edwards.double_spread(f, spread))

    def one_round(point: Element) -> Element:
        for i, step in enumerate(steps):
            point = double(point) if step == "double" else add(point, steps[:i].count("add"))
        return point

    f.store("out", ir.loop("count", f.load("point"), one_round, _strides(f, steps, 1)))


def lanewise(f: PrimeField, steps: Sequence[str]) -> None:
    ir, points = f.ir, f.ir.target.lanes
    row, size = 32 * points, _addend_bytes(f) * points

    def offsets(coordinate: int, end: int) -> range:
        return range(8 * points * coordinate, end, row)

    def add(point: edwards.Extended, index: int) -> edwards.Completed:
        def addend(part: int) -> Element:
            column = offsets((0, 1, 3, 2)[part], size)
            return f.from_words([ir.load("addends", index * size + offset) for offset in column])

        return edwards.add(f, point, addend, True, ir.load_mask("masks", index * points, True))

    def one_round(state: list[Element]) -> edwards.Extended:
        point = edwards.Extended(*state)
        for i, step in enumerate(steps):
            if step == "double":
                point = edwards.extend(f, edwards.double(f, point))
            else:
                point = edwards.extend(f, add(point, steps[:i].count("add")))
        return point

    places = [list(zip(offsets(coordinate, f.n * row), f.ceilings())) for coordinate in range(4)]
    start = [[ir.load("point", offset, high) for offset, high in limbs] for limbs in places]
    end = [f.carry(a) for a in f.loop("count", start, one_round, _strides(f, steps, points))]
    for coordinate, limbs in zip(end, places):
        for limb, (offset, high) in zip(coordinate, limbs):
            ir.store("out", offset, limb, high)


def power(f: PrimeField) -> None:
    (raised,) = f.loop("count", [f.load("base")], lambda state: [f.square(state[0])], {})
    f.store("out", f.mul(raised, f.load("factor")))
