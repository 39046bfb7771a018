"""Bernstein and Yang's divsteps [BY19], with delta starting at 1/2, and their transition matrices.

A divstep works on an odd f, any g, and a counter that stands for their difference in length:

    g odd and delta > 0:    (delta, f, g) becomes (1 - delta, g, (g - f) / 2)
    g odd otherwise:                              (1 + delta, f, (g + f) / 2)
    g even:                                       (1 + delta, f, g / 2)

The next n steps depend only on delta and the low n bits of f and g. They take 2^n (f, g) to
(u f + v g, q f + r g), where |u| + |v| and |q| + |r| are at most 2^n. A *run* finds that matrix for
20 steps, on two words.

Signed words are in two's complement. zeta = -delta - 1/2 is an integer, negative when delta > 0.
"""

from __future__ import annotations

from collections.abc import Sequence

from ..ir.program import WORD, Program, Value

RUN_STEPS = 20
FIRST_ZETA = -1 & WORD

Row = Sequence[Value]  # (u, v) or (q, r)


def steps_needed(bits: int) -> int:
    """n steps take any 0 <= g <= f <= 2^bits to g = 0 once 9437 bits + 1 <= 4096 n, a bound that
    is proved in HOL Light. Random inputs need a tenth fewer.
    """
    return -(-(9437 * bits + 1) // 4096)


def _plus(ir: Program, a: Value, constant: int) -> Value:
    return ir.wrapping("add", a, ir.constant(constant & WORD))


def dot(ir: Program, row: Row, x: Value, y: Value) -> Value:
    """Modulo 2^64."""
    return ir.wrapping("add", *(ir.wrapping("mul_words", *pair) for pair in zip(row, (x, y))))


def _signed_field(ir: Program, a: Value, start: int, end: int) -> Value:
    return ir.shift_right_signed(
        ir.shift_left_word(a, 64 - end) if end < 64 else a, 64 - end + start
    )


# ---- One step ----
#
# f is odd, so h = floor(f / 2) stands for it. For an odd g, (g + f) / 2 = floor(g / 2) + h + 1, and
# (g - f) / 2 is the same with ~h for h. zeta becomes -zeta - 2 after a swap, or else zeta - 1.


def _step_by_masks(ir: Program, zeta: Value, h: Value, g: Value) -> tuple[Value, Value, Value]:
    is_positive, is_odd = ir.shift_right_signed(zeta, 63), _signed_field(ir, g, 0, 1)
    swaps, half = ir.logic("and", is_positive, is_odd), ir.shift_right_signed(g, 1)
    term = ir.logic("and", ir.xor(h, is_positive), is_odd)
    g = ir.wrapping("add", ir.wrapping("sub", half, is_odd), term)
    h = ir.xor(h, ir.logic("and", ir.xor(h, half), swaps))
    return _plus(ir, ir.xor(zeta, swaps), -1), h, g


def _step_by_carries(ir: Program, zeta: Value, h: Value, g: Value) -> tuple[Value, Value, Value]:
    """What zeta and h become if g is odd is worked out before that is known. So no chain of
    dependencies in a step is longer than three instructions.
    """
    odd_h = ir.shift_right_signed(g, 1)
    odd_zeta, even_zeta = ir.wrapping("sub", ir.constant(-2 & WORD), zeta), _plus(ir, zeta, -1)
    mask, is_positive = ir.shift_into_carry(zeta, 63)  # zeta is small: bit 62 is its sign too
    odd_zeta = ir.move_if(is_positive, 0, even_zeta, odd_zeta)
    odd_h = ir.move_if(is_positive, 0, h, odd_h)
    term = ir.xor(mask, h)
    half, is_odd = ir.shift_into_carry(g, 1)
    term = ir.move_if(is_odd, 0, ir.zero, term)
    zeta, h = ir.move_if(is_odd, 1, odd_zeta, even_zeta), ir.move_if(is_odd, 1, odd_h, h)
    return zeta, h, ir.add_words(half, term, is_odd)[0]


# ---- A run ----
#
# A run reads 20 bits of f and g, as signed. That leaves room in each one's word for its row of the
# matrix. A step treats a number and its row alike, so one addition serves all three fields:
#
#     bit    63         42 41         20 19          0
#     f:    |      v      |      u      |      f      |     h has all this one bit lower
#     g:    |      r      |      q      |      g      |
#
# The rows start as (2^20, 0) and (0, 2^20), so that all 20 halvings are exact. A word is the sum of
# its fields: a negative one borrows from the next. A step takes means, so no field grows.

U_SHIFT, V_SHIFT = RUN_STEPS, 2 * RUN_STEPS + 2


def pack(ir: Program, f: Value, g: Value, start: int) -> list[Value]:
    """The words h and g, for the 20 bits from `start` on."""
    end = start + RUN_STEPS
    return [
        _plus(ir, _signed_field(ir, f, start + 1, end), 2 ** (U_SHIFT - 1 + RUN_STEPS)),
        _plus(ir, _signed_field(ir, g, start, end), 2 ** (V_SHIFT + RUN_STEPS)),
    ]


def _unpack(ir: Program, word: Value, lower_by: int) -> Row:
    """Adding half the span of what lies below an entry repays what that has borrowed."""
    u, v = U_SHIFT - lower_by, V_SHIFT - lower_by
    fields = (u, v), (v, 64)
    return [_signed_field(ir, _plus(ir, word, 2 ** (at - 1)), at, end) for at, end in fields]


def run(ir: Program, zeta: Value, h: Value, g: Value) -> tuple[Value, Row, Row]:
    """The next zeta, and the matrix."""
    step = _step_by_carries if ir.target.bit_to_flag else _step_by_masks
    for _ in range(RUN_STEPS):
        zeta, h, g = step(ir, zeta, h, g)
    return zeta, _unpack(ir, h, 1), _unpack(ir, g, 0)
