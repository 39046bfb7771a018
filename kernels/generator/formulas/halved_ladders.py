"""The packed ladders of ladders.py on eight lanes, for the large fields: see fields/halves.py."""

from __future__ import annotations

from collections.abc import Callable

from ..fields import lanes
from ..fields.field import Element
from ..fields.halves import Halves, in_both, regrouped
from ..fields.limbs import LimbField
from ..ir.program import Lanes, Value
from ..rows import KummerLine, MontgomeryCurve
from . import ladders

MEANING = ladders.MEANING + "\nFour more words of it may be written."


class _Step:
    def __init__(self, f: Halves, times_x0: Callable[[Element, Lanes], Element]) -> None:
        self.f, self.ir, self.times_x0 = f, f.ir, times_x0
        self.swap = f.ir.xor(*(f.ir.load_mask("masks", i, False) for i in (0, 1)))

    def _permuted(self, a: Element, if_set: Lanes, if_clear: Lanes) -> Element:
        return lanes.permute_if(self.f.whole, a, self.swap, in_both(if_set), in_both(if_clear))

    def _doubled_point(self, value: Value, half: int) -> Value:
        if_set, if_clear = ((4 * half + i, 4 * half + i + 1) * 4 for i in (2, 0))
        return self.ir.permute_if(value, self.swap, if_set, if_clear)

    def kummer(self, line: KummerLine, state: Element) -> Element:
        f, ir = self.f, self.ir
        weights = ir.constant((line.a2 - line.b2, line.a2 + line.b2) * 4)
        ir.phase("(u, v, u', v'), and from them (s, t, s', t')")
        uv = f.carry(f.hadamard(state))
        weighted = f.carry([ir.mul_words(value, weights) for value in uv])
        st = f.mul(self._permuted(uv, (2, 3, 0, 1), (0, 1, 2, 3)), weighted, self._doubled_point)
        ir.phase("the squares of their sums and differences")
        squares = f.carry(f.square(f.carry(f.hadamard(st))))
        ir.phase("times (b^2, a^2, 1, x0)")
        return self.times_x0(squares, (line.b2, line.a2, 1))

    def montgomery(self, curve: MontgomeryCurve, state: Element) -> Element:
        f, ir = self.f, self.ir
        ir.phase("(A, B, C, D), and (AA, BB, DA, CB)")
        abcd = f.carry(f.hadamard(state))
        products = f.mul(
            self._permuted(abcd, (2, 3, 1, 0), (0, 1, 3, 2)), abcd, self._doubled_point
        )
        ir.phase("(AA, E, DA + CB, DA - CB), times (0, a24, 1, x0)")
        negated = f.negate(products, (1, 3))
        left = f.carry(lanes.add_neighbours(f.whole, negated, products, in_both((1, 2, 3))))
        scaled = self.times_x0(left, (0, ladders.a24(curve), 1))
        ir.phase("the next (x, z, x', z')")
        right = f.carry(lanes.add_neighbours(f.whole, scaled, products, in_both((0, 1))))
        return f.mul(left, right, f.own_lanes)


def ladder(outer: LimbField, f: Halves, curve: ladders.Curve) -> None:
    """The routine's arguments have the limbs of `outer`."""
    ir, whole = f.ir, f.whole

    def step(state: Element) -> Element:
        if isinstance(curve, KummerLine):
            return _Step(f, times_x0).kummer(curve, state)
        return _Step(f, times_x0).montgomery(curve, state)

    ir.phase("the rows x0 R^i, and the ladder's start")
    limbs = [ir.load_all("in", 8 * i, 2**outer.radix - 1) for i in range(outer.n)]
    x0 = regrouped(whole, limbs, outer.radix)
    times_x0 = f.last_lane_factor(f.split(x0))
    start = lanes.blend(whole, whole.constant((*ladders.neutral(curve), 0, 1) * 2), x0, (2, 6))
    state = ir.loop("count", f.split(start), step, {"masks": -1})
    ir.phase("undo the last swap")
    swap = ir.load_mask("masks", 1, False)
    state = lanes.permute_if(whole, state, swap, in_both((2, 3, 0, 1)), in_both((0, 1, 2, 3)))
    result = regrouped(outer, f.join(f.carry(state)), f.radix)
    for i, (low, high) in enumerate(zip(result[::2], [*result[1::2], ir.zero])):
        ir.store("out", 64 * i, ir.blend(low, high, (4, 5, 6, 7)))
