"""Instantiates a scheme's routines, and writes its assembly.

python -m generator.eddsa.routines DIRECTORY SYMBOL ARCHITECTURE
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ..fields.limbs import LimbField
from ..fields.saturated import PrimeField
from ..formulas import walks
from ..ir.program import Program
from ..prime.shapes import Kernel, kernels, mulx
from ..rows import EdDSA
from ..table import EDDSA
from ..targets import architectures
from ..targets.machine import Tuning

SCHEMES = {row.symbol: row for row in EDDSA}
# In the order of eddsa_routines.
ROUNDS = ("double",), ("add",), ("double", "add"), ("double", "add", "add")


def routine_name(row: EdDSA, job: Sequence[str], kernel: Kernel) -> str:
    return f"kummer_{row.symbol}_{'_'.join(job)}_{kernel.name}"


def rounds(kernel: Kernel) -> Sequence[Sequence[str]]:
    """Doubling alone is for a key's table, which no batch kernel makes."""
    return ROUNDS if kernel.ladders == 1 else ROUNDS[1:]


def _field(
    row: EdDSA, job: Sequence[str], kernel: Kernel, arguments: Sequence[str], meaning: str
) -> PrimeField:
    name = routine_name(row, job, kernel)
    program = Program(name, kernel.target, arguments, not kernel.packed, meaning)
    # Walks store carried points, with one limit for every limb.
    shape = replace(kernel.shape, wide_top=False)
    return replace(kernel, shape=shape).field(program, row.group.field)


def walk(row: EdDSA, steps: Sequence[str], kernel: Kernel) -> Program:
    meaning = walks.MEANING.format(steps=", ".join(steps))
    f = _field(row, steps, kernel, walks.arguments(steps), meaning)
    if kernel.packed and isinstance(f, LimbField):
        walks.packed(f, steps)
    else:
        walks.lanewise(f, steps)
    return f.ir


def scalar_kernel(row: EdDSA, architecture: str) -> Kernel:
    """What takes the square roots of that architecture's kernels."""
    return mulx(row.group.field) if architecture == "x86" else kernels(row.group.field)[0]


def power(row: EdDSA, architecture: str = "") -> Program:
    kernel = scalar_kernel(row, architecture)
    f = _field(row, ["power"], kernel, walks.POWER_ARGUMENTS, walks.POWER_MEANING)
    walks.power(f)
    return f.ir


def kernels_of(row: EdDSA) -> list[Kernel]:
    """The prover does not accept the walks on MULX.

    On avx2x4 a batch is slower than single calls, by a fifth on Zen 3: a round of 30 KB or more
    probably overflows the cache of decoded instructions.
    """
    return [k for k in kernels(row.group.field) if k.name not in ("mulx", "avx2x4")]


def programs(row: EdDSA, kernel: Kernel) -> list[Program]:
    return [walk(row, steps, kernel) for steps in rounds(kernel)]


def portable(row: EdDSA) -> dict[str, Callable[[], Program]]:
    """What traces each routine that is written as C."""
    kernel = kernels(row.group.field)[0]
    jobs = {routine_name(row, s, kernel): partial(walk, row, s, kernel) for s in ROUNDS}
    return {routine_name(row, ["power"], kernel): partial(power, row), **jobs}


if __name__ == "__main__":
    directory, symbol, architecture = sys.argv[1:]
    routines = [
        (program, kernel.tuning)
        for kernel in kernels_of(SCHEMES[symbol])
        if kernel.architecture == architecture
        for program in programs(SCHEMES[symbol], kernel)
    ]
    if scalar_kernel(SCHEMES[symbol], architecture).architecture == architecture:
        routines.append((power(SCHEMES[symbol], architecture), Tuning()))
    architectures.write(directory, symbol, architecture, routines)
