"""FourQ's stages on whole words: its two fields, its encoding, and its scalars' parts."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from generator.curves.fourq import lattice
from model.fields import P127

from ..contract import Case, Contract, Elements, Exact, Input, Output, Place, limbs, where
from . import routines
from .fourq import FIELD, LIMBS, WORDS, contract
from .words import ON_WORDS, VERDICT, function

PARTS = {"real": 1, "complex": 2}  # of an element of GF(p), and of GF(p^2)
RING = rf"kummer_fourq_({'|'.join(PARTS)})"
RADIX = 43


def element(name: str, parts: int) -> Input:
    """Each part is at most p."""
    return Input(name, 16 * parts, limits=WORDS.limits)


def place(name: str, parts: int, sign: int = 1) -> Place:
    return WORDS.place(name, 0, 0, sign)[: 2 * parts]


def _giving(ring: str, inputs: list[Input], start: Callable[[Case], Elements]) -> Contract:
    r = Output("r", 16 * PARTS[ring], limits=WORDS.limits)
    return contract(arguments=[r, *inputs], result=lambda _: [place("r", PARTS[ring])], start=start)


def _formula(ring: str, formula: Callable[..., Any], **parts: int) -> Contract:
    def start(case: Case) -> Elements:
        return [formula(*(case.element(place(name, n)) for name, n in parts.items()))]

    return _giving(ring, [element(name, n) for name, n in parts.items()], start)


@routines(rf"{RING}_(add|sub|mul)_{ON_WORDS}")
def arithmetic(ring: str, job: str) -> Contract:
    return _formula(ring, getattr(operator, job), a=PARTS[ring], b=PARTS[ring])


@routines(rf"kummer_fourq_real_norm_{ON_WORDS}")
def norm() -> Contract:
    return _formula("real", lambda a, b: a * a + b * b, a=1, b=1)


@routines(rf"kummer_fourq_complex_scale_{ON_WORDS}")
def scale() -> Contract:
    return _formula("complex", operator.mul, a=2, b=1)


@routines(rf"kummer_fourq_complex_conjugate_{ON_WORDS}")
def conjugate() -> Contract:
    return _giving("complex", [element("a", 2)], lambda case: [case.element(place("a", 2, -1))])


def _limb_bytes(ring: str, stride: int) -> int:
    return 8 * stride * (PARTS[ring] * len(LIMBS) - 1) + 8


@routines(rf"{RING}_from_limbs_by(\d+)_{ON_WORDS}")
def from_limbs(ring: str, apart: str) -> Contract:
    """Carried limbs, `apart` words from one another."""
    stride, count = int(apart), len(LIMBS)
    real = limbs(FIELD, "limbs", 0, count, RADIX, 8 * stride)
    imaginary = [(name, at + 8 * stride * count, weight * FIELD.i) for name, at, weight in real]
    limits = [limit for limit in LIMBS for _ in range(stride)]
    source = Input("limbs", _limb_bytes(ring, stride), limits=limits, stride=stride)
    return _giving(
        ring, [source], lambda case: [case.element((real + imaginary)[: count * PARTS[ring]])]
    )


@routines(rf"{RING}_to_limbs_by(\d+)_{ON_WORDS}")
def to_limbs(ring: str, stride: str) -> Exact:
    def digits(a: Any) -> list[Any]:
        parts = [(a >> 128 * i) % 2**128 for i in range(PARTS[ring])]
        return [(part >> RADIX * i) % 2**RADIX for part in parts for i in range(len(LIMBS))]

    output = Output("limbs", _limb_bytes(ring, int(stride)), stride=int(stride))
    return function("fourq", digits, output, element("a", PARTS[ring]))


def _encoded(y: Any, x: Any) -> Any:
    real, imaginary = x % 2**128, x >> 128
    return y + (where(real == 0, imaginary, real) >> 126) * 2**255


def _is_canonical(key: Any) -> Any:
    """At y = 1 and y = -1, x is zero and has no sign."""
    has_signed_zero = (key == 2**255 + 1) | (key == 2**255 + P127 - 1)
    return (key % 2**128 < P127) & ((key >> 128) % 2**127 < P127) & (has_signed_zero == 0)


def _parts(scalar: Any, *weights: Any) -> list[Any]:
    """t1, t2, t3 and t0, modulo 2^64. lattice.py says what they stand for."""
    columns = zip(lattice.OFFSET, lattice.UNIT, *lattice.BASIS)
    first, *others = (
        (offset + scalar * unit - sum(map(operator.mul, weights, basis))) % 2**64
        for offset, unit, *basis in columns
    )
    return [*others, first]


# Each stage's result, its output and its inputs.
FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "real_reduce": (lambda a: a % P127, 2, element("a", 1)),
    "real_is_reduced": (lambda a: a < P127, VERDICT, 2),
    "real_is_one": (lambda a: a == 1, VERDICT, 2),
    "is_neutral": (lambda y: y == 1, VERDICT, 4),
    "truncate": (lambda a: a % 2**127 + (a >> 128) % 2**127 * 2**128, 4, 4),
    "is_canonical_key": (_is_canonical, VERDICT, 4),
    "encode": (_encoded, 4, element("a", 2), element("b", 2)),
    "parts": (_parts, 4, 1, 1, 1, 1, 1),
    "small_scalar_reduce": (lambda a: a % 56, 1, 4),
}


@routines(rf"kummer_fourq_({'|'.join(FUNCTIONS)})_{ON_WORDS}")
def on_integers(job: str) -> Exact:
    return function("fourq", *FUNCTIONS[job])
