"""One ladder on eight lanes, which hold (x, z, x', z') and their twins: the same four times x0.

If a product's left factors are twins and both halves have the same right factors, it gives twins
again. And taking a right factor from the upper half multiplies its lane by x0 for nothing. So a
step is two products, not three. The points never swap: the bit picks lanes and constants.
"""

from __future__ import annotations

from dataclasses import dataclass

from ..fields import lanes, prefolded
from ..fields.field import Element
from ..fields.limbs import LimbField
from ..ir.program import IFMA_BITS, Lanes, Value
from ..rows import KummerLine, MontgomeryCurve
from . import ladders

MEANING = ladders.MEANING + "\nIt then gets the same times x0."
Choice = tuple[Lanes, Lanes]  # for each half: if the bit is clear, and if it is set
# The second product's right factors: each lane's own, but its twin for the sum's z.
SECOND: Choice = (0, 1, 2, 7), (0, 5, 2, 3)
# What a Kummer line's small constants multiply. Only the last has room for any constants.
SCALINGS = UNCARRIED_FACTOR, PRODUCT, CARRIED_FACTOR = range(3)


@dataclass(frozen=True)
class Plan:
    """How a step's two products are done. The defaults serve any curve; tools/tune varies them."""

    prefold_first: bool = False  # see fields/prefolded.py
    prefold_second: bool = False
    scale_first: int = CARRIED_FACTOR
    scale_second: int = CARRIED_FACTOR


class _Step:
    def __init__(self, f: LimbField, plan: Plan) -> None:
        self.f, self.ir, self.plan = f, f.ir, plan
        self.bit = f.ir.load_mask("masks", 0, False)

    def _constant(self, choice: Choice) -> Value:
        if_clear, if_set = (self.ir.constant(half * 2) for half in choice)
        return if_set if if_set is if_clear else self.ir.select(self.bit, if_set, if_clear)

    def _multiply(self, left: Element, right: Element, order: Choice, prefold: bool) -> Element:
        right = lanes.permute_if(self.f, right, self.bit, order[1] * 2, order[0] * 2)
        return prefolded.product(self.f, left, right) if prefold else self.f.mul(left, right)

    def _kummer_round(
        self, state: Element, weights: Choice, order: Choice, scaling: int, prefold: bool
    ) -> Element:
        """The weights take no time on the left factor, which must wait for the right's lanes."""
        sums, factor = lanes.hadamard(self.f, state), self._constant(weights)
        carried = prefolded.carry(self.f, sums)

        def scaled(a: Element) -> Element:
            return [self.ir.mul_words(limb, factor) for limb in a]

        if scaling == PRODUCT:
            return scaled(self._multiply(carried, carried, order, prefold))
        left = prefolded.carry(self.f, scaled(sums if scaling == UNCARRIED_FACTOR else carried))
        return self._multiply(left, carried, order, prefold)

    def kummer(self, line: KummerLine, state: Element) -> Element:
        """In the names of ladders.py."""
        plan, weights = self.plan, (line.a2 - line.b2, line.a2 + line.b2) * 2
        self.ir.phase("(u, v, u', v'), and from them (s, t, s', t')")
        doubled = (0, 1, 0, 1), (2, 3, 2, 3)
        st = self._kummer_round(
            state, (weights, weights), doubled, plan.scale_first, plan.prefold_first
        )
        self.ir.phase("the squares of their sums and differences, times b^2, a^2, 1 and x0")
        factors = (line.b2, line.a2, 1, 1), (1, 1, line.b2, line.a2)
        return self._kummer_round(st, factors, SECOND, plan.scale_second, plan.prefold_second)

    def _neighbours(self, a: Element, choice: Choice) -> Element:
        if_clear, if_set = ((*half, *(4 + i for i in half)) for half in choice)
        return [self.ir.from_neighbours_if(limb, self.bit, if_set, if_clear) for limb in a]

    def _add_multiple(self, total: Element, a: Element, factor: Value) -> Element:
        """total + a factor, carried, from operands that are not: Ifma52.scale() with a total."""
        f, ir = self.f, self.ir
        rests = [ir.low_bits(limb, f.radix) for limb in a]
        lows = [ir.madd_low(limb, rest, factor) for limb, rest in zip(total, rests)]
        result = [ir.low_bits(low, f.radix) for low in lows]
        for above, (limb, rest, low) in enumerate(zip(a, rests, lows), 1):
            excess = ir.mul_words(ir.shift_right(limb, f.radix), factor)
            high = ir.shift_left(ir.madd_high(ir.zero, rest, factor), IFMA_BITS - f.radix)
            f.add_at(result, above, ir.sum([excess, high, ir.shift_right(low, f.radix)]))
        return f.carry(result)

    def montgomery(self, curve: MontgomeryCurve, state: Element) -> Element:
        """In RFC 7748's names, for a bit that is clear. If it is set, the pairs change places."""
        f, plan, a24 = self.f, self.plan, ladders.a24(curve)
        self.ir.phase("(A, B, C, D) times (A, B, B, A)")
        abcd = prefolded.carry(f, lanes.hadamard(f, state))
        products = self._multiply(abcd, abcd, ((0, 1, 1, 0), (3, 2, 2, 3)), plan.prefold_first)
        self.ir.phase("(AA, E, F, G) and (BB, AA + a24 E, F, G), where F, G = CB + DA, CB - DA")
        exchanged = self._neighbours(products, ((0, 1), (2, 3)))
        others = self._neighbours(products, ((1, 2, 3), (0, 1, 3)))
        sums = f.add(others, list(lanes.negate(f, products, (1, 3, 5, 7))))
        left = self._add_multiple(exchanged, sums, self._constant(((0, a24, 1, 1), (1, 1, 0, a24))))
        self.ir.phase("their product, with x0 G for G: the next (x, z, x', z')")
        return self._multiply(left, prefolded.carry(f, sums), SECOND, plan.prefold_second)


def ladder(f: LimbField, curve: ladders.Curve, plan: Plan) -> None:
    ir = f.ir

    def step(state: Element) -> Element:
        if isinstance(curve, KummerLine):
            return _Step(f, plan).kummer(curve, state)
        return _Step(f, plan).montgomery(curve, state)

    x0 = [ir.load_all("in", 8 * i, 2**f.radix - 1) for i in range(f.n)]
    ir.phase("the ladder's start, and its twins")
    start = lanes.blend(f, f.constant((*ladders.neutral(curve), 0, 1) * 2), x0, (2, 6))
    start = f.carry(f.mul(start, lanes.blend(f, f.constant(1), x0, (4, 5, 6, 7))))
    state = ir.loop("count", start, step, {"masks": -1})
    halves = [(limb, pairs) for pairs in ((0, 1), (2, 3)) for limb in state]
    for i, ((a, first), (b, second)) in enumerate(zip(halves[::2], halves[1::2])):
        ir.store("out", 64 * i, ir.pick_pairs(a, b, first + second))
