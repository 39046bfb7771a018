"""A packed ladder and a packed comb in one routine, for an encapsulation or a verification.

On IFMA each alone spends a third of its time waiting for carries and permutations. Shuffled
together, one's products fill the other's waits.
"""

from __future__ import annotations

from ..fields.field import Element
from ..fields.limbs import LimbField
from . import combs, ladders

STEPS = 2  # of the ladder, beside each window. With 4, little is left to fill their waits.
ARGUMENTS = "out", "masks", "in", "comb_masks", "table"
MEANING = """The ladder and the comb, each for a scalar of the curve's full length.
`masks` and `in` are the ladder's; `comb_masks` and `table` are the comb's.
`out` gets the ladder's result, and then the comb's."""


def ladder_and_comb(f: LimbField, curve: ladders.Curve) -> None:
    ir, windows = f.ir, combs.window_count(curve)
    ladder, comb = ladders.Packed(f, curve), combs.Packed(f, "comb_masks", "table")

    def steps(state: Element) -> Element:
        for step in range(STEPS):
            state = ladder.step(state, -step)
        return state

    def one_round(state: Element) -> Element:
        return ir.shuffled(lambda: steps(state[: f.n]), lambda: comb.step(state[f.n :]))

    state = ir.loop(windows, ladder.start + comb.start, one_round, comb.strides | {"masks": -STEPS})
    comb.store(state[f.n :], 32 * f.n)
    ladder.finish(state[: f.n], curve.scalar.bits - STEPS * windows)
