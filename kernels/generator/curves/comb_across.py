"""One comb across eight lanes, in any field: the stages of formulas/lane_combs.py, put together."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..formulas.lane_combs import LANES, WINDOW_BITS
from ..ir.program import Program, Value
from ..stages.memory import Constant, Pointer
from ..stages.stage import Stage
from ..stages.values import EVERY_BYTE, Words

ROW_BITS = LANES * WINDOW_BITS


class PointInLimbs(NamedTuple):
    """Where each extended coordinate's first limb is. The others follow, `stride` words apart."""

    y: Pointer
    x: Pointer
    z: Pointer
    t: Pointer
    stride: int

    @staticmethod
    def in_order(out: Pointer, lanes: int = 1) -> PointInLimbs:
        """[limb][Y, X, Z, T][lane]"""
        y, x, z, t = (out.at(i, 8 * lanes) for i in range(4))
        return PointInLimbs(y, x, z, t, 4 * lanes)


def _row_masks(ir: Program, bits: Value) -> Iterator[Value]:
    """Window j of 32 bits moves to the bottom of byte j. Each of its bits then fills that byte."""
    for shift, kept in (16, 0x0000FFFF0000FFFF), (8, 0x00FF00FF00FF00FF), (4, 0x0F * EVERY_BYTE):
        bits = ir.logic("and", ir.logic("or", bits, ir.shift_left(bits, shift)), ir.constant(kept))
    for bit in range(WINDOW_BITS):
        ones = ir.logic("and", ir.shift_right(bits, bit), ir.constant(EVERY_BYTE))
        yield ir.mul_words(ones, ir.constant(0xFF))


def _window_masks(scalar: Words) -> Pointer:
    def body(ir: Program) -> None:
        def two_rows(_: list[Value]) -> list[Value]:
            rows = (ir.bit_field([ir.load("a", 0)], start, ROW_BITS) for start in (0, ROW_BITS))
            for i, masks in enumerate(word for row in rows for word in _row_masks(ir, row)):
                ir.store_bytes("masks", 8 * i, masks)
            return []

        ir.loop("count", [], two_rows, {"a": 8, "masks": 64})

    op, masks = scalar.op, scalar.op.scratch("masks", 8 * scalar.count)
    meaning = "masks[row][bit][lane] = 0 or 0xFF: bit 32 row + 4 lane + bit of `count` words."
    op.compute(
        f"{op.scope}_spread_windows", meaning, body, masks=masks, a=scalar.at, count=scalar.count
    )
    return masks


def comb_across(
    scalar: Words,
    rows: int,
    limbs: int,
    shares: Stage,
    join: Stage,
    table: Constant,
    twice_d: Words,
) -> PointInLimbs:
    """The sum's limbs are carried."""
    op, points = scalar.op, scalar.op.scratch("points", limbs * 4 * LANES)
    assert rows * ROW_BITS <= 64 * scalar.count
    op.call(shares, points, _window_masks(scalar), Pointer(table), rows - 1)
    op.call(join, points, points, twice_d.at)
    y, x, t, z = (points.at(word, 8) for word in (0, 1, LANES, LANES + 1))
    return PointInLimbs(y, x, z, t, 4 * LANES)
