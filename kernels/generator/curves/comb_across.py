"""One comb across the lanes, in any field: the stages of formulas/lane_combs.py, put together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..formulas.lane_combs import WINDOW_BITS
from ..ir.program import Program, Value
from ..stages.memory import Constant, Pointer
from ..stages.stage import Stage
from ..stages.values import EVERY_BYTE, Words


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


def _row_masks(ir: Program, bits: Value, lanes: int) -> Iterator[Value]:
    """A row's window j moves to the bottom of byte j. Each of its bits then fills that byte."""
    moves = (16, 0x0000FFFF0000FFFF), (8, 0x00FF00FF00FF00FF), (4, 0x0F * EVERY_BYTE)
    for shift, kept in moves[lanes == 4 :]:
        bits = ir.logic("and", ir.logic("or", bits, ir.shift_left(bits, shift)), ir.constant(kept))
    if lanes == 4:  # a word holds the masks of two bits, so its upper half is one bit ahead
        bits = ir.logic("or", bits, ir.shift_left(ir.shift_right(bits, 1), 32))
    for bit in range(0, WINDOW_BITS, 8 // lanes):
        ones = ir.logic("and", ir.shift_right(bits, bit), ir.constant(EVERY_BYTE))
        yield ir.mul_words(ones, ir.constant(0xFF))


def _window_masks(scalar: Words, lanes: int) -> Pointer:
    row_bits = lanes * WINDOW_BITS

    def body(ir: Program) -> None:
        def one_word(_: list[Value]) -> list[Value]:
            rows = (ir.bit_field([ir.load("a", 0)], at, row_bits) for at in range(0, 64, row_bits))
            for i, masks in enumerate(x for row in rows for x in _row_masks(ir, row, lanes)):
                ir.store_bytes("masks", 8 * i, masks)
            return []

        ir.loop("count", [], one_word, {"a": 8, "masks": 64})

    op, masks = scalar.op, scalar.op.scratch("masks", 8 * scalar.count)
    meaning = f"masks[row][bit][lane] = 0 or 0xFF: bit {row_bits} row + 4 lane + bit of a."
    stem = f"{op.scope}_spread_windows{lanes}"
    op.compute(stem, meaning, body, masks=masks, a=scalar.at, count=scalar.count)
    return masks


def comb_across(
    scalar: Words,
    rows: int,
    lanes: int,
    limbs: int,
    stages: Sequence[Stage],
    table: Constant,
    twice_d: Words,
) -> PointInLimbs:
    """`stages` are the shares and the join. The sum's limbs are carried."""
    op, (shares, join) = scalar.op, stages
    points = op.scratch("points", limbs * 4 * lanes)
    assert rows * lanes * WINDOW_BITS <= 64 * scalar.count
    op.call(shares, points, _window_masks(scalar, lanes), Pointer(table), rows - 1)
    op.call(join, points, points, twice_d.at)
    y, x, t, z = (points.at(word, 8) for word in (0, 1, lanes, lanes + 1))
    return PointInLimbs(y, x, z, t, 4 * lanes)
