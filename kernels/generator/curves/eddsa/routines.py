"""Instantiates a scheme's routines, and writes its assembly.

python -m generator.curves.eddsa.routines DIRECTORY SYMBOL ARCHITECTURE
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ...c_text import word_count
from ...fields.limbs import LimbField
from ...fields.saturated import PrimeField
from ...formulas import once, walks
from ...ir.program import Program
from ...rows import EdDSA
from ...table import EDDSA
from ...targets import architectures, tuned
from ...targets.machine import Tuning
from ...targets.x86.halves import ifma_halves
from ..prime.kernels import Kernel, exchange_kernels, kernels, mulx
from .curve import key_tables

SCHEMES = {row.symbol: row for row in EDDSA}
Steps = tuple[str, ...]
SCALAR_JOBS = "power", *once.OPERATIONS  # in the order of eddsa_scalar_routines
DOUBLE, ADD = ("double",), ("add",)
# As kernels/eddsa/curve.h has it: the addends that each half of a routine can take in one call.
HALF_STREAM = 8


def routine_name(row: EdDSA, job: Sequence[str], kernel: Kernel) -> str:
    return f"kummer_{row.symbol}_{'_'.join(job)}_{(kernel.lender or kernel).name}"


def rounds(row: EdDSA, kernel: Kernel) -> list[Steps]:
    """Doubling alone is for a key's table, which no batch kernel makes.

    With two tables of the key, every round adds from both and from the base's. With one, the base's
    comb is half as long as the key's.
    """
    additions = (3,) if key_tables(row) == 2 else (1, 2)
    return [DOUBLE] * (kernel.ladders == 1) + [ADD] + [DOUBLE + ADD * n for n in additions]


def has_two_ladders(row: EdDSA, kernel: Kernel) -> bool:
    """In the halves of 512 bits. Ed448's gain only where those are as fast as 256."""
    return kernel.name == ("ifma" if key_tables(row) == 2 else "zen5")


def rounds_in_halves(row: EdDSA, kernel: Kernel) -> list[Steps]:
    """Each half takes one of the key's tables, and half of the base's comb."""
    return [DOUBLE + ADD, DOUBLE + ADD * 2] * (kernel.name == "ifma" and key_tables(row) == 2)


def _field(
    row: EdDSA, job: Sequence[str], kernel: Kernel, arguments: Sequence[str], meaning: str
) -> PrimeField:
    name = routine_name(row, job, kernel)
    program = Program(name, kernel.target, arguments, not kernel.packed, meaning)
    # Walks store carried points, with one limit for every limb.
    layout = replace(kernel.layout, wide_top=False)
    return replace(kernel, layout=layout).field(program, row.group.field)


def walk(row: EdDSA, steps: Sequence[str], kernel: Kernel) -> Program:
    meaning = walks.MEANING.format(steps=", ".join(steps))
    f = _field(row, steps, kernel, walks.arguments(steps), meaning)
    if kernel.packed and isinstance(f, LimbField):
        walks.packed(f, steps)
    else:
        walks.lanewise(f, steps)
    return f.ir


def two_walks(row: EdDSA, steps: Steps, kernel: Kernel) -> Program:
    point, addend = 32 * kernel.layout.limbs, 32 * word_count(row.group.field.bits)
    apart = {"out": point, "point": point, "masks": HALF_STREAM, "addends": HALF_STREAM * addend}
    meaning = "Twice at once: " + walks.MEANING.format(steps=", ".join(steps))
    twice = replace(kernel, target=ifma_halves(apart))
    f = _field(row, ("two", *steps), twice, walks.arguments(steps), meaning)
    assert isinstance(f, LimbField)
    walks.packed(f, steps)
    return f.ir


def two_ladders(row: EdDSA, kernel: Kernel) -> Program:
    limbs, bits = kernel.layout.limbs, 64 * word_count(row.group.field.bits)
    twice = replace(
        kernel, target=ifma_halves({"out": 32 * limbs, "masks": bits, "in": 16 * limbs})
    )
    meaning = "Twice at once: " + once.LADDER_MEANING
    f = _field(row, ("two", "ladders"), twice, once.LADDER_ARGUMENTS, meaning)
    assert isinstance(f, LimbField)
    once.projective_ladder(f, row.group)
    return f.ir


def scalar_kernel(row: EdDSA, architecture: str) -> Kernel:
    """What works on single elements for that architecture's kernels."""
    return mulx(row.group.field) if architecture == "x86" else kernels(row.group.field)[0]


def scalar_routine(row: EdDSA, job: str, architecture: str = "") -> Program:
    kernel = scalar_kernel(row, architecture)
    if job == "power":
        f = _field(row, [job], kernel, walks.POWER_ARGUMENTS, walks.POWER_MEANING)
        walks.power(f)
    else:
        meaning = once.OPERATION_MEANING.format(once.OPERATIONS[job])
        f = _field(row, [job], kernel, once.OPERATION_ARGUMENTS, meaning)
        once.operation(f, job)
    return f.ir


def kernels_of(row: EdDSA) -> list[Kernel]:
    """The prover does not accept the walks on MULX.

    On avx2x4 a batch is slower than single calls, by a fifth on Zen 3: a round of 30 KB or more
    probably overflows the cache of decoded instructions. A kernel that only replaces ifma's ladder
    is of no use here, but Ed448's zen5 has two ladders and a wider comb.
    """
    return [
        k
        for k in exchange_kernels(row.group.field)
        if k.name not in ("mulx", "avx2x4") and (not k.lender or has_two_ladders(row, k))
    ]


def tracers(row: EdDSA, kernel: Kernel) -> dict[str, Callable[[tuned.Settings], Program]]:
    """For each routine's name, what traces it under settings that may change the layout."""
    own = kernel.lender or kernel

    def trace(job: Callable[[Kernel], Program], settings: tuned.Settings) -> Program:
        return job(replace(own, layout=tuned.adjust(own.layout, settings)))

    jobs = {steps: partial(walk, row, steps) for steps in rounds(row, kernel) if own is kernel}
    jobs |= {("two", *s): partial(two_walks, row, s) for s in rounds_in_halves(row, kernel)}
    if has_two_ladders(row, kernel):
        jobs["two", "ladders"] = partial(two_ladders, row)
    return {routine_name(row, words, own): partial(trace, job) for words, job in jobs.items()}


def portable(row: EdDSA) -> dict[str, Callable[[], Program]]:
    """What traces each routine that is written as C."""
    kernel = kernels(row.group.field)[0]
    return {
        **{routine_name(row, [j], kernel): partial(scalar_routine, row, j) for j in SCALAR_JOBS},
        **{
            routine_name(row, s, kernel): partial(walk, row, s, kernel) for s in rounds(row, kernel)
        },
    }


if __name__ == "__main__":
    directory, symbol, architecture = sys.argv[1:]
    scheme = SCHEMES[symbol]
    routines = [
        (trace(tuned.settings_of(name)), (kernel.lender or kernel).tuning)
        for kernel in kernels_of(scheme)
        if kernel.architecture == architecture
        for name, trace in tracers(scheme, kernel).items()
    ]
    if scalar_kernel(scheme, architecture).architecture == architecture:
        routines += [(scalar_routine(scheme, job, architecture), Tuning()) for job in SCALAR_JOBS]
    architectures.write(directory, symbol, architecture, routines)
