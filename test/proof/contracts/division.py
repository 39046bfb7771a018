"""The steps of division in the prime fields. Nothing is claimed of the words that they leave.

Those go through from_limbs and reduce, and the quotient is then multiplied back.
"""

from __future__ import annotations

from ..contract import Buffer, Contract, Input, Loop, Output, Unclaimed
from ..fields import prime_field
from ..terms import COUNT, Public
from . import routines
from .prime import CURVES

ON_WORDS = "(?:mulx|a64|portable)"
MATRIX_BYTES = 32


def _table(limbs: Public | int) -> Unclaimed:
    """Five words for each limb, after two such rows of heading."""
    return Unclaimed("table", limbs * 40 + 80)


def _safety_only(prime: str, *arguments: Buffer | Public) -> Contract:
    has_loop = any(argument is COUNT for argument in arguments)
    return Contract(
        serves=[curve.row.name for curve in CURVES.values() if curve.row.field.name == prime],
        field=prime_field(3),
        arguments=arguments,
        result=lambda lane: [],
        start=lambda case: [],
        loops=[Loop(COUNT, lambda case, nothing: nothing)] * has_loop,
    )


@routines(r"kummer_(\w+)_safegcd(\d+)_avx2")
def all_runs(prime: str, halves: str) -> Contract:
    return _safety_only(prime, _table(-(-int(halves) // 2)), COUNT)


@routines(rf"kummer_(\w+)_divsteps_{ON_WORDS}")
def one_round(prime: str) -> Contract:
    return _safety_only(prime, _table(1), Output("matrix", MATRIX_BYTES), COUNT)


@routines(rf"kummer_(\w+)_transform_{ON_WORDS}")
def transform(prime: str) -> Contract:
    return _safety_only(prime, _table(COUNT), Input("matrix", MATRIX_BYTES), COUNT)


@routines(rf"kummer_(\w+)_apply_sign(\d+)_{ON_WORDS}")
def apply_sign(prime: str, limbs: str) -> Contract:
    return _safety_only(prime, _table(int(limbs)))
