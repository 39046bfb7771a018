"""The stages that take the long numbers f, g, d and e through the divsteps.

The numbers lie in a table: a row for each limb of 60 bits, and a column for each number and for p.
The top limb is signed. A matrix for n steps takes (f, g) to (u f + v g, q f + r g) / 2^n, which is
exact. It does the same to (d, e), after adding to each sum the multiple k p that makes it exact.
As 0 <= k < 2^n, that lets d and e grow by less than p.
"""

from __future__ import annotations

from collections.abc import Sequence

from ..c_text import split
from ..ir.program import WORD, Program, Value
from ..stages.values import load_words, store_words
from . import divsteps
from .divsteps import FIRST_ZETA, RUN_STEPS, dot

ROUND_RUNS = 3
LIMB_BITS = ROUND_RUNS * RUN_STEPS
HALF_BITS = LIMB_BITS // 2
F, G, D, E, P = range(5)
COLUMNS = 5
# A heading comes before the limbs. Its first row has zeta, -1 / p mod 2^64, and the first round's
# scale. Its second is where transform() drops the lowest limbs, which are 0.
ZETA, NEGATED_INVERSE, SCALE = range(3)
HEADING_ROWS = 2


def offset(limb: int, column: int) -> int:
    return 8 * (COLUMNS * (HEADING_ROWS + limb) + column)


class Plan:
    """How many steps and limbs an odd modulus takes."""

    def __init__(self, p: int) -> None:
        self.p, self.runs = p, -(-divsteps.steps_needed(p.bit_length()) // RUN_STEPS)
        self.rounds = -(-self.runs // ROUND_RUNS)
        self.first_runs = self.runs - ROUND_RUNS * (self.rounds - 1)
        # d and e stay below (runs + 1) p in size, and the top half limb has 31 bits and a sign.
        self.halves = -(-(((self.runs + 1) * p).bit_length() - 1) // HALF_BITS)
        self.limbs = -(-self.halves // 2)

    def first_table(self) -> list[int]:
        """f is p, and g, d and e are 0. The scale makes up for a short first round."""
        scale = 1 << RUN_STEPS * (ROUND_RUNS - self.first_runs)
        words = [FIRST_ZETA, -pow(self.p, -1, 2**64) & WORD, scale]
        words += [0] * (COLUMNS * HEADING_ROWS - len(words))
        for limb in split(self.p, LIMB_BITS, self.limbs):
            words += [limb, 0, 0, 0, limb]
        return words


# ---- On whole words. A *round* is three runs, whose matrices are multiplied. ----


def one_round(ir: Program) -> None:
    """The matrix of `count` runs, times the table's scale, which becomes 1."""

    def run(state: list[Value]) -> list[Value]:
        zeta, packed_f, packed_g, f, g, u, v, q, r = state
        zeta, *rows = divsteps.run(ir, zeta, packed_f, packed_g)
        f, g = (dot(ir, row, f, g) for row in rows)  # each run uses up 20 of the 60 bits
        return [
            zeta,
            *divsteps.pack(ir, f, g, RUN_STEPS),
            *(ir.shift_right(x, RUN_STEPS) for x in (f, g)),
            *(dot(ir, row, *column) for row in rows for column in ((u, q), (v, r))),
        ]

    zeta, scale, f, g = (
        ir.load("table", at) for at in (8 * ZETA, 8 * SCALE, offset(0, F), offset(0, G))
    )
    first = [zeta, *divsteps.pack(ir, f, g, 0), f, g, scale, ir.zero, ir.zero, scale]
    last = ir.loop("count", first, run, {})
    store_words(ir, "matrix", last[-4:])
    ir.store("table", 8 * ZETA, last[0])
    ir.store("table", 8 * SCALE, ir.constant(1))


def transform(ir: Program) -> None:
    """Applies a round's matrix to the table's `count` limbs."""
    u, v, q, r = load_words(ir, "matrix", 4)
    rows = (u, v), (q, r)
    d, e, inverse = (
        ir.load("table", at) for at in (offset(0, D), offset(0, E), 8 * NEGATED_INVERSE)
    )
    k = [ir.low_bits(ir.wrapping("mul_words", dot(ir, x, d, e), inverse), LIMB_BITS) for x in rows]

    def one_limb(carries: list[Value]) -> list[Value]:
        """A sum is below 2^123 in size, so its carry fits a word."""
        f, g, d, e, p = (ir.load("table", offset(0, column)) for column in range(COLUMNS))
        sums = [zip(row, (f, g)) for row in rows]
        sums += [zip((*row, multiple), (d, e, p)) for row, multiple in zip(rows, k)]
        following = []
        for column, (low, products) in enumerate(zip(carries, sums)):
            high = ir.shift_right_signed(low, 63)
            for factors in products:
                low, high = ir.mul_add_signed(low, high, *factors)
            ir.store("table", offset(-1, column), ir.low_bits(low, LIMB_BITS))
            following.append(ir.funnel(low, high, LIMB_BITS))
        return following

    tops = ir.loop("count", [ir.zero] * 4, one_limb, {"table": 8 * COLUMNS}, [WORD] * 4)
    for column, top in enumerate(tops):
        ir.store("table", offset(-1, column), top)


# ---- With AVX2. A vector holds the same half limb of f, g, d and e. ----

# AVX2 cannot shift a negative sum. Each is below 2^62 in size and has 2^63 added, of which 2^33
# comes with the carry. The top half keeps that 2^33, as the multiplier reads only 32 bits.
CARRY_BIAS = 2 ** (63 - HALF_BITS)


class _Lanes:
    """Loads the table, and keeps the constants that transform() needs in every lane."""

    def __init__(self, ir: Program, halves: int) -> None:
        self.ir, self.halves = ir, halves
        constants = 2**HALF_BITS - 1, CARRY_BIAS, 2**63 - CARRY_BIAS
        self.mask, self.carry_bias, self.sum_bias = (
            ir.broadcast(ir.constant(x)) for x in constants
        )
        self.inverse = ir.broadcast(ir.load_all("table", 8 * NEGATED_INVERSE))
        limbs = range(-(-halves // 2))
        self.p = self._cut([ir.broadcast(ir.load_all("table", offset(i, P))) for i in limbs])
        self.first = self._cut([ir.load("table", offset(i, F)) for i in limbs])

    def _cut(self, limbs: Sequence[Value]) -> list[Value]:
        """Into half limbs. Only the low 32 bits of the top one count."""
        ir = self.ir
        *halves, top = (
            ir.shift_right(limbs[i // 2], i % 2 * HALF_BITS) for i in range(self.halves)
        )
        return [x if i % 2 else ir.logic("and", x, self.mask) for i, x in enumerate(halves)] + [top]

    def store(self, halves: Sequence[Value]) -> None:
        ir = self.ir
        halves = [*halves[:-1], ir.wrapping("sub", halves[-1], self.carry_bias)]
        for i, limb in enumerate(halves[::2]):
            for upper in halves[2 * i + 1 : 2 * i + 2]:
                limb = ir.wrapping("add", limb, ir.shift_left_word(upper, HALF_BITS))
            ir.store("table", offset(i, F), limb)

    def matrix(self, u: Value, v: Value, q: Value, r: Value) -> list[Value]:
        """(u, r, u, r) and (v, q, v, q), scaled as for 30 steps."""
        ir = self.ir
        pairs = (ir.pair_up(ir.broadcast(x), 0, ir.broadcast(y), 0) for x, y in ((u, r), (v, q)))
        return [ir.shift_left_word(pair, HALF_BITS - RUN_STEPS) for pair in pairs]

    def transform(self, own: Value, other: Value, *halves: Value) -> list[Value]:
        """By the vectors of matrix(). The lowest half limb drops out. For f and g, k is 0."""
        ir, carry, result = self.ir, self.carry_bias, []
        for i, (x, p) in enumerate(zip(halves, self.p)):
            neighbours = ir.mul_signed_halves(ir.permute(x, (1, 0, 3, 2)), other)
            total = ir.wrapping("add", ir.mul_signed_halves(own, x), neighbours)
            if i == 0:
                k = ir.logic("and", ir.mul_signed_halves(total, self.inverse), self.mask)
            for term in self.sum_bias, ir.mul_signed_halves(k, p), carry:
                total = ir.wrapping("add", total, term)
            carry = ir.shift_right(total, HALF_BITS)
            result.append(ir.logic("and", total, self.mask))
        return [*result[1:], carry]


def all_runs(ir: Program, halves: int) -> None:
    """Takes the table through `count` runs."""
    lanes = _Lanes(ir, halves)

    def low_word(numbers: Sequence[Value], column: int) -> Value:
        low, high = (ir.lane(half, column) for half in numbers[:2])
        return ir.wrapping("add", ir.shift_left_word(high, HALF_BITS), low)

    def run(state: list[Value]) -> list[Value]:
        """A run keeps the integer units busy, and the vector units meanwhile apply the matrix of
        the one before. The next starts from words of its own, so that it need not wait for them.
        """

        def steps() -> list[Value]:
            zeta, f_row, g_row = divsteps.run(ir, *state[:3])
            return [zeta, *f_row, *g_row]

        zeta, u, v, q, r, *numbers = ir.shuffled(steps, lambda: lanes.transform(*state[3:]))
        f, g = low_word(numbers, F), low_word(numbers, G)
        packed = divsteps.pack(ir, dot(ir, (u, v), f, g), dot(ir, (q, r), f, g), RUN_STEPS)
        return [zeta, *packed, *lanes.matrix(u, v, q, r), *numbers]

    zeta, f, g = (ir.load_all("table", at) for at in (8 * ZETA, offset(0, F), offset(0, G)))
    identity = (ir.broadcast(ir.constant(x)) for x in (2**HALF_BITS, 0))
    first = [zeta, *divsteps.pack(ir, f, g, 0), *identity, *lanes.first]
    lanes.store(lanes.transform(*ir.loop("count", first, run, {})[3:]))


# ---- The end ----


def apply_sign(ir: Program, plan: Plan) -> None:
    """The table's d becomes f d plus a multiple of p, for f = 1 or -1. No limb is left negative."""
    # Each limb of the multiple is at least as large as d's, whose top one is below 2^61 in size.
    limbs = plan.limbs
    least = [2**LIMB_BITS] * (limbs - 1) + [2**62]
    rest = -sum(x << LIMB_BITS * i for i, x in enumerate(least)) % plan.p
    sign = ir.shift_right_signed(ir.load("table", offset(limbs - 1, F)), 63)
    for i, bias in enumerate(map(sum, zip(least, split(rest, LIMB_BITS, limbs)))):
        limb = ir.wrapping("sub", ir.xor(ir.load("table", offset(i, D)), sign), sign)
        ir.store("table", offset(i, D), ir.wrapping("add", limb, ir.constant(bias)))
