"""The Kummer ladder [GL09, KS17] and Montgomery's [Mon87], each in two arrangements.

packed: one ladder, with its four coordinates (x, z, x', z') in four lanes.
lanewise: a whole ladder in each lane. With one lane, this is the portable code.

The first point is always the one just doubled, so a step swaps if its bit differs from the last.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ..fields import lanes
from ..fields.field import Element, Field
from ..fields.limbs import LimbField
from ..fields.saturated import PrimeField, Saturated
from ..ir.program import Lanes, Value
from ..rows import KummerLine, MontgomeryCurve

Curve = KummerLine | MontgomeryCurve
Coordinates = tuple[Element, Element, Element, Element]
Multiplication = Callable[[Element], Element]
SMALL_BITS = 22  # every field's scale() takes a constant this long; a longer one is an element

MEANING = """[k]P and [k + 1]P, for a scalar k of `count` bits.
`in` is P's coordinate x0, as [limb][ladder], with limbs below R; whole words are below 2^m.
`masks` points at k's top bit in an array [bit][ladder] of 0 and 0xFF; a row of 0 follows it.
`out` gets [limb][x, z, x', z'][ladder], uncarried."""


def neutral(curve: Curve) -> tuple[int, int]:
    return (curve.a2, curve.b2) if isinstance(curve, KummerLine) else (1, 0)


def a24(curve: MontgomeryCurve) -> int:
    return (curve.a - 2) * pow(4, -1, curve.field.size) % curve.field.size


def _is_small(*constants: int) -> bool:
    return all(0 <= constant < 2**SMALL_BITS for constant in constants)


def _times(f: Field, a: Element, constant: int) -> Element:
    return f.scale(a, constant) if _is_small(constant) else f.mul(a, f.constant(constant))


def _times_lanes(f: LimbField, a: Element, constants: Lanes) -> Element:
    return f.scale(a, constants) if _is_small(*constants) else f.mul(a, f.constant(constants))


def _last_product(f: LimbField, constants: Lanes, x0: Element) -> Multiplication:
    """What multiplies a carried element by (*constants, x0)."""
    if _is_small(*constants):
        return lanes.LastLaneFactor(f, x0, constants).multiply
    factor = lanes.blend(f, f.constant((*constants, 0)), x0, (lanes.LAST,))
    return lambda a: f.mul(a, factor)


def _packed_kummer(
    f: LimbField, line: KummerLine, times_x0: Multiplication, state: Element, swap: Value
) -> Element:
    """With u = x + z and v = x - z, s = B^2 u1 u2 and t = A^2 v1 v2:

    the double is [b^2 (s + t)^2 : a^2 (s - t)^2], and the sum [(s + t)^2 : x0 (s - t)^2].
    """
    weights = (line.a2 - line.b2, line.a2 + line.b2) * 2
    f.ir.phase("(u, v, u', v'), and from them (s, t, s', t')")
    uv = f.carry(lanes.hadamard(f, state))
    doubled = lanes.permute_if(f, uv, swap, (2, 3, 2, 3), (0, 1, 0, 1))
    if not f.scales_uncarried:
        doubled = f.carry(_times_lanes(f, doubled, weights))
    st = f.mul(lanes.permute_if(f, uv, swap, (2, 3, 0, 1), (0, 1, 2, 3)), doubled)
    if f.scales_uncarried:
        st = _times_lanes(f, st, weights)
    f.ir.phase("the squares of their sums and differences")
    squares = f.carry(f.square(lanes.hadamard(f, st)))
    f.ir.phase("times (b^2, a^2, 1, x0)")
    return times_x0(squares)


def _packed_montgomery(
    f: LimbField, curve: MontgomeryCurve, times_x0: Multiplication, state: Element, swap: Value
) -> Element:
    """In RFC 7748's names, with (A, B) from the doubled point and (C, D) from the other."""
    f.ir.phase("(A, B, C, D), and (AA, BB, DA, CB)")
    abcd = f.carry(lanes.hadamard(f, state))
    abdc = lanes.permute_if(f, abcd, swap, (2, 3, 1, 0), (0, 1, 3, 2))
    abab = lanes.permute_if(f, abcd, swap, (2, 3, 2, 3), (0, 1, 0, 1))
    products = f.mul(abdc, abab)  # AA, BB, DA, CB
    f.ir.phase("(AA, E, DA + CB, DA - CB), times (0, a24, 1, x0)")
    left = f.carry(lanes.add_neighbours(f, lanes.negate(f, products, (1, 3)), products, (1, 2, 3)))
    scaled = times_x0(left)
    f.ir.phase("the next (x, z, x', z')")
    right = lanes.add_neighbours(f, scaled, products, (0, 1))
    return f.mul(left, right)  # AA BB, E (AA + a24 E), (DA + CB)^2, x0 (DA - CB)^2


class Packed:
    """The parts of a packed ladder, for a routine with MEANING's arguments."""

    def __init__(self, f: LimbField, curve: Curve) -> None:
        self.f, self.curve = f, curve
        x0 = [f.ir.load_all("in", 8 * i, 2**f.radix - 1) for i in range(f.n)]
        f.ir.phase("the rows x0 R^i, and the ladder's start")
        constants = (curve.b2, curve.a2) if isinstance(curve, KummerLine) else (0, a24(curve))
        self.times_x0 = _last_product(f, (*constants, 1), x0)
        self.start = lanes.blend(f, f.constant((*neutral(curve), 0, 1)), x0, (2,))

    def step(self, state: Element, bit: int = 0) -> Element:
        """For the bit that lies this far above `masks`."""
        ir = self.f.ir
        swap = ir.xor(ir.load_mask("masks", bit, False), ir.load_mask("masks", bit + 1, False))
        if isinstance(self.curve, KummerLine):
            return _packed_kummer(self.f, self.curve, self.times_x0, state, swap)
        return _packed_montgomery(self.f, self.curve, self.times_x0, state, swap)

    def finish(self, state: Element, steps: int | str) -> None:
        ir = self.f.ir
        state = ir.loop(steps, state, self.step, {"masks": -1})
        ir.phase("undo the last swap")
        swap = ir.load_mask("masks", 1, False)
        for i, limb in enumerate(lanes.permute_if(self.f, state, swap, (2, 3, 0, 1), (0, 1, 2, 3))):
            ir.store("out", 32 * i, limb)


def packed(f: LimbField, curve: Curve) -> None:
    ladder = Packed(f, curve)
    ladder.finish(ladder.start, "count")


def _sum_and_difference(f: Field, a: Element, b: Element) -> tuple[Element, Element]:
    return f.carry(f.add(a, b)), f.carry(f.sub(a, b))


def _lanewise_kummer(f: Field, line: KummerLine, x0: Element, uv: Coordinates) -> Coordinates:
    u, v, other_u, other_v = uv
    f.ir.phase("s + t and s - t, for the double and for the sum")
    weights, times = (line.a2 - line.b2, line.a2 + line.b2), partial(_times, f)
    if f.scales_uncarried:  # which makes squares of two of the products
        double = _sum_and_difference(f, *map(times, (f.square(u), f.square(v)), weights))
        products = f.mul(u, other_u), f.mul(v, other_v)
        total = _sum_and_difference(f, *map(times, products, weights))
    else:
        bu, av = (f.carry(times(x, weight)) for x, weight in zip((u, v), weights))
        double = _sum_and_difference(f, f.mul(bu, u), f.mul(av, v))
        total = _sum_and_difference(f, f.mul(bu, other_u), f.mul(av, other_v))
    f.ir.phase("their squares, times (b^2, a^2, 1, x0)")
    z = f.square(total[1])
    return (
        times(f.square(double[0]), line.b2),
        times(f.square(double[1]), line.a2),
        f.square(total[0]),
        f.mul(x0, z),
    )


def _lanewise_montgomery(
    f: Field, curve: MontgomeryCurve, x0: Element, uv: Coordinates
) -> Coordinates:
    a, b, c, d = uv
    f.ir.phase("DA + CB and DA - CB")
    total = _sum_and_difference(f, f.mul(d, a), f.mul(c, b))
    f.ir.phase("AA, BB, E, and the next (x, z, x', z')")
    aa, bb = f.square(a), f.square(b)
    z = f.square(total[1])
    e = f.carry(f.sub(aa, bb))
    right = f.add(aa, _times(f, e, a24(curve)))
    return f.mul(aa, bb), f.mul(e, right), f.square(total[0]), f.mul(x0, z)


def store_lanewise(f: Field, coordinates: list[Element]) -> None:
    for index, coordinate in enumerate(coordinates):
        for i, limb in enumerate(coordinate):
            f.ir.store("out", 8 * f.ir.target.lanes * (4 * i + index), limb)


def lanewise(f: PrimeField, curve: Curve) -> None:
    ir, width = f.ir, f.ir.target.lanes

    def difference() -> Element:
        limits = f.reduced_ceilings() if isinstance(f, Saturated) else [2**f.radix - 1] * f.n
        return [ir.load("in", 8 * width * i, limit) for i, limit in enumerate(limits)]

    def swapped(mask: Value, state: list[Element]) -> list[Element]:
        (x, other_x), (z, other_z) = f.swap_if(mask, *state[::2]), f.swap_if(mask, *state[1::2])
        return [x, z, other_x, other_z]

    def step(state: list[Element]) -> Coordinates:
        ir.phase("swap, then x + z and x - z for each point")
        swap = ir.xor(ir.load_mask("masks", 0, True), ir.load_mask("masks", width, True))
        x, z, other_x, other_z = swapped(swap, state)
        uv = _sum_and_difference(f, x, z) + _sum_and_difference(f, other_x, other_z)
        if isinstance(curve, KummerLine):
            return _lanewise_kummer(f, curve, difference(), uv)
        return _lanewise_montgomery(f, curve, difference(), uv)

    x, z = neutral(curve)
    start = [f.constant(x), f.constant(z), difference(), f.constant(1)]
    state = f.loop("count", start, step, {"masks": -width})
    ir.phase("undo the last swap")
    store_lanewise(f, swapped(ir.load_mask("masks", width, True), state))
