"""Division modulo a prime by Bernstein and Yang's safegcd [BY19], and the check of any quotient.

Divsteps keep the gcd, and enough of them drive (f, g) = (p, b) to (+-1, 0). The same steps act
modulo p on (d, e) = (0, a), which keeps d b = f a and e b = g a. So f d ends as a / b. If b is 0,
d stays 0. divsteps.py has the steps, and safegcd.py the stages.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, cast

from ..ir.program import Program
from ..rows import Prime
from ..stages.kernel import LimbLayout
from ..stages.memory import Constant, Pointer
from ..stages.operation import Operation
from ..stages.stage import Stage
from ..targets.x86.machines import MULX_WITH_AVX2
from . import safegcd
from .residues import Residue
from .safegcd import COLUMNS, LIMB_BITS, ROUND_RUNS, D, E, G, Plan, offset

if TYPE_CHECKING:
    from .prime import PrimeRing


def check_quotient(quotient: Residue, a: Residue, b: Residue) -> None:
    """Refuses with KUMMER_FAULT unless the quotient is a / b, or is 0 where b is. For any field."""
    b.is_zero().select(quotient, quotient * b - a).is_zero().require("FAULT")


def _steps_with_avx2(op: Operation, table: Pointer, plan: Plan) -> None:
    name, meaning = f"kummer_{op.scope}_safegcd{plan.halves}_avx2", "`count` runs of 20 divsteps."

    def trace(_: object) -> Program:
        ir = Program(name, MULX_WITH_AVX2, ("table", "count"), False, meaning)
        safegcd.all_runs(ir, plan.halves)
        return ir

    op.call(Stage(name, trace), table, plan.runs)


def _steps_on_words(op: Operation, table: Pointer, plan: Plan) -> None:
    pointers = {"table": table, "matrix": op.scratch("matrix", 4)}
    with op.loop(plan.rounds) as i:
        runs = f"least({ROUND_RUNS}, {plan.first_runs} + {ROUND_RUNS} * {i})"
        meaning = "The matrix of `count` runs of 20 divsteps."
        op.compute(f"{op.scope}_divsteps", meaning, safegcd.one_round, **pointers, count=runs)
        stem, meaning = f"{op.scope}_transform", "Applies the matrix to `count` limbs."
        op.compute(stem, meaning, safegcd.transform, **pointers, count=plan.limbs)


def divide(prime: Prime, a: Residue, b: Residue) -> Residue:
    """a / b, canonical; or 0 if b is 0."""
    return a.ring.function("divide", partial(_divide, prime), a, b)


def _divide(prime: Prime, a: Residue, b: Residue) -> Residue:
    op, ring, plan = a.op, cast("PrimeRing", a.ring), Plan(prime.size)
    first, target = plan.first_table(), op.kernel.target
    has_avx2 = target.architecture == "x86" and target.lanes > 1
    table, b = op.scratch("table", len(first)), b.canonical()
    op.copy(table, Pointer(Constant(f"kummer_{ring.name}_safegcd", lambda: first)), len(first))
    layout = LimbLayout(-(-prime.bits // LIMB_BITS), LIMB_BITS)
    ring.to_limbs(table + offset(0, G), b, layout, COLUMNS)
    ring.to_limbs(table + offset(0, E), a.canonical(), layout, COLUMNS)
    (_steps_with_avx2 if has_avx2 else _steps_on_words)(op, table, plan)
    job, body = f"apply_sign{plan.limbs}", partial(safegcd.apply_sign, plan=plan)
    ring.compute(job, "d = f d mod p, in limbs with no sign.", body, table=table)
    layout = LimbLayout(plan.limbs, LIMB_BITS)
    quotient = ring.from_limbs(table + offset(0, D), layout, COLUMNS).canonical()
    check_quotient(quotient, a, b)
    return quotient
