"""A Montgomery ladder from a projective point, to verify EdDSA under a key seen once."""

from __future__ import annotations

from ..fields import lanes
from ..fields.field import Element
from ..fields.limbs import LimbField
from ..rows import MontgomeryCurve

ARGUMENTS = "out", "masks", "in", "count"
MEANING = """[k]P and [k + 1]P, for a scalar k of `count` bits and a projective P.
`in` is P, as [x0, z0][limb], with limbs below R.
`masks` points at k's top bit in an array of 0 and 0xFF; a 0 follows it.
`out` gets [limb][x, z, x', z'], uncarried."""


def ladder(f: LimbField, curve: MontgomeryCurve) -> None:
    """formulas/ladders.py's packed step, where z0 takes the idle lane of the second round.

    That round is then a whole multiplication, which costs less than dividing x0 by z0.
    """
    ir = f.ir
    x0, z0 = (
        [ir.load_all("in", 8 * (f.n * j + i), 2**f.radix - 1) for i in range(f.n)] for j in (0, 1)
    )

    def beside(first: int, second: int, third: Element, fourth: Element) -> Element:
        constants = f.constant((first, second, 0, 0))
        return lanes.blend(f, constants, lanes.blend(f, third, fourth, (1, 3)), (2, 3))

    factors = beside(0, (curve.a - 2) // 4, z0, x0)

    def step(state: Element) -> Element:
        swap = ir.xor(ir.load_mask("masks", 0, False), ir.load_mask("masks", 1, False))
        ir.phase("(A, B, C, D), and (AA, BB, DA, CB)")
        abcd = f.carry(lanes.hadamard(f, state))
        abdc = lanes.permute_if(f, abcd, swap, (2, 3, 1, 0), (0, 1, 3, 2))
        products = f.mul(abdc, lanes.permute_if(f, abcd, swap, (2, 3, 2, 3), (0, 1, 0, 1)))
        ir.phase("(AA, E, DA + CB, DA - CB), times (0, a24, z0, x0)")
        signed = lanes.negate(f, products, (1, 3))
        left = f.carry(lanes.add_neighbours(f, signed, products, (1, 2, 3)))
        scaled = f.mul(left, factors)
        ir.phase("the next (x, z, x', z')")
        return f.mul(left, lanes.add_neighbours(f, scaled, products, (0, 1)))

    state = ir.loop("count", beside(1, 0, x0, z0), step, {"masks": -1})
    ir.phase("undo the last swap")
    swap = ir.load_mask("masks", 1, False)
    for i, limb in enumerate(lanes.permute_if(f, state, swap, (2, 3, 0, 1), (0, 1, 2, 3))):
        ir.store("out", 32 * i, limb)
