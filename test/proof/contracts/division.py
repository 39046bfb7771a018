"""The steps of division in the prime fields. Nothing is claimed of their result."""

from __future__ import annotations

from ..contract import Contract, InPlace, Input, Loop
from ..fields import prime_field
from ..terms import COUNT
from . import routines
from .prime import CURVES


@routines(r"kummer_divsteps(\d+)_avx2")
def divsteps(halves: str) -> Contract:
    """`x` is f, g, d and e, as [limb][number], with two halves to a limb."""
    return Contract(
        serves=[curve.row.name for curve in CURVES.values()],
        field=prime_field(3),
        arguments=[InPlace("x", 32 * -(-int(halves) // 2)), Input("negated_inverse", 8), COUNT],
        result=lambda lane: [],
        start=lambda case: [],
        loops=[Loop(COUNT, lambda case, nothing: nothing)],
    )
