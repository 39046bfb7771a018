"""Rounds of doublings and additions, with which EdDSA's verifier runs its combs."""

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
Each addition takes the next of `niels`, [word][Y + X, Y - X, 2Z, 2dT][point], each below 2^m,
and the next of `masks`, [point]: 0xFF to add it, and 0 to subtract it."""


def arguments(steps: Sequence[str]) -> tuple[str, ...]:
    return "out", "point", *(("masks", "niels") if "add" in steps else ()), "count"


def _niels_bytes(f: PrimeField) -> int:
    return 32 * word_count(f.prime.bits)


def _strides(f: PrimeField, steps: Sequence[str], points: int) -> dict[str, int]:
    used = steps.count("add") * points
    return {"masks": used, "niels": used * _niels_bytes(f)} if used else {}


def packed(f: LimbField, steps: Sequence[str]) -> None:
    ir, size = f.ir, _niels_bytes(f)

    def add(point: Element, index: int) -> Element:
        positive = ir.load_mask("masks", index, False)
        words = [ir.load("niels", index * size + offset) for offset in range(0, size, 32)]
        niels = f.from_words(lanes.permute_if(f, words, positive, (0, 1, 2, 3), (1, 0, 2, 3)))
        return edwards.extend_packed(f, edwards.add_packed(f, point, niels), positive)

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
    row, size = 32 * points, _niels_bytes(f) * points

    def offsets(coordinate: int, end: int) -> range:
        return range(8 * points * coordinate, end, row)

    def add(point: edwards.Extended, index: int) -> edwards.Completed:
        def niels(part: int) -> Element:
            column = offsets((0, 1, 3, 2)[part], size)
            return f.from_words([ir.load("niels", index * size + offset) for offset in column])

        return edwards.add(f, point, niels, True, ir.load_mask("masks", index * points, True))

    def one_round(state: list[Element]) -> edwards.Extended:
        point = edwards.Extended(*state)
        for i, step in enumerate(steps):
            if step == "double":
                point = edwards.extend(f, edwards.double(f, point))
            else:
                point = edwards.extend(f, add(point, steps[:i].count("add")))
        # A lone step mostly runs once in a call: it would be carried again on the way out.
        return edwards.Extended(*map(f.carry, point)) if len(steps) == 1 else point

    # Below 2R, whole products can take a sum or a difference as it is.
    limits = [min(high, 2 ** (f.radix + 1)) for high in f.ceilings()]
    places = [list(zip(offsets(coordinate, f.n * row), limits)) for coordinate in range(4)]
    start = [[ir.load("point", offset, high) for offset, high in limbs] for limbs in places]
    end = [f.carry(a) for a in f.loop("count", start, one_round, _strides(f, steps, points))]
    for coordinate, limbs in zip(end, places):
        for limb, (offset, high) in zip(coordinate, limbs):
            ir.store("out", offset, limb, high)
