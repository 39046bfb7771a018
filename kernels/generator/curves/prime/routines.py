"""Instantiates the ladders and the comb for one prime and one kernel."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ...fields.halves import Halves
from ...fields.limbs import LimbField
from ...fields.multipliers import field_on
from ...fields.saturated import PrimeField
from ...formulas import combs, halved_ladders, ladders, together, twin_ladders
from ...ir.program import Program
from ...rows import Prime
from ...table import GROUPS
from ...targets import tuned
from .edwards import Curve, curves_over
from .kernels import HALVED, Kernel

PRIMES = {g.field.name: g.field for g in GROUPS if isinstance(g.field, Prime)}
ARGUMENTS = "out", "masks", "in", "count"
DECLARATIONS = ("uint64_t *out", "const uint8_t *masks", "const uint64_t *in", "size_t count")


def ladder_name(curve: Curve, kernel: Kernel) -> str:
    return f"kummer_{curve.symbol}_ladder_{kernel.name}"


def comb_name(prime: Prime, kernel: Kernel) -> str:
    return f"kummer_{prime.name}_comb_{kernel.name}"


def both_name(curve: Curve, kernel: Kernel) -> str:
    return f"kummer_{curve.symbol}_both_{kernel.name}"


def _field(
    name: str, prime: Prime, kernel: Kernel, meaning: str, arguments: Sequence[str] = ARGUMENTS
) -> PrimeField:
    limbs, radix = kernel.layout.limbs, kernel.layout.radix
    meaning += f"""
An element of GF({prime.name}) is {limbs} limbs, of weights R^i for R = 2^{radix}.
A call works on {kernel.ladders} point(s)."""
    program = Program(name, kernel.target, arguments, not kernel.packed, meaning)
    return kernel.field(program, prime)


def ladder(curve: Curve, kernel: Kernel, settings: tuned.Settings | None = None) -> Program:
    prime = curve.field
    formulas = twin_ladders if kernel.has_twins else halved_ladders if kernel.is_halved else ladders
    f = _field(ladder_name(curve, kernel), prime, kernel, formulas.MEANING)
    if not kernel.packed or not isinstance(f, LimbField):
        ladders.lanewise(f, curve)
    elif kernel.has_twins:
        twin_ladders.ladder(f, curve, tuned.adjust(twin_ladders.Plan(), settings or {}))
    elif kernel.is_halved:
        halved_ladders.ladder(f, Halves(field_on(f.ir, prime, HALVED[prime.name])), curve)
    else:
        ladders.packed(f, curve)
    return f.ir


def comb(prime: Prime, kernel: Kernel) -> Program:
    f = _field(comb_name(prime, kernel), prime, kernel, combs.MEANING)
    if kernel.packed and isinstance(f, LimbField):
        combs.packed(f)
    else:
        combs.lanewise(f)
    return f.ir


def both(curve: Curve, kernel: Kernel) -> Program:
    f = _field(both_name(curve, kernel), curve.field, kernel, together.MEANING, together.ARGUMENTS)
    assert isinstance(f, LimbField)
    together.ladder_and_comb(f, curve)
    return f.ir


def tracers(prime: Prime, kernel: Kernel) -> dict[str, Callable[[tuned.Settings], Program]]:
    """For each routine's name, what traces it under settings that may change the layout."""

    def laid_out(settings: tuned.Settings) -> Kernel:
        return replace(kernel, layout=tuned.adjust(kernel.layout, settings))

    def trace(job: Callable[[Kernel], Program], settings: tuned.Settings) -> Program:
        return job(laid_out(settings))

    def trace_ladder(curve: Curve, settings: tuned.Settings) -> Program:
        return ladder(curve, laid_out(settings), settings)

    curves = curves_over(prime)
    found = {ladder_name(curve, kernel): partial(trace_ladder, curve) for curve in curves}
    if kernel.lender:
        return dict(found)
    jobs = {both_name(curve, kernel): partial(both, curve) for curve in curves if kernel.together}
    first = {comb_name(prime, kernel): partial(trace, partial(comb, prime))}
    return {**first, **found, **{name: partial(trace, job) for name, job in jobs.items()}}


def programs(prime: Prime, kernel: Kernel) -> list[Program]:
    return [trace(tuned.settings_of(name)) for name, trace in tracers(prime, kernel).items()]
