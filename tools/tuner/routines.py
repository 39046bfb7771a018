"""Finds a generated x86-64 routine by its symbol, and says what a search may vary in it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain

from generator.curves.binary import routines as binary
from generator.curves.eddsa import routines as eddsa
from generator.curves.fourq import routines as fourq
from generator.curves.prime import routines as prime
from generator.curves.prime import wide_combs
from generator.curves.prime.kernels import Kernel, exchange_kernels
from generator.formulas.twin_ladders import SCALINGS, Plan
from generator.ir.program import IFMA_BITS, Program
from generator.targets.machine import Tuning
from generator.targets.tuned import Settings

Choices = Mapping[str, Sequence[int]]
SCHEDULES: Choices = {
    "window": (8, 16, 24, 32, 48, 64, 96, 128, 160, 300),
    "regroup": (False, True),
    "reserve": (-12, -6, -3, -1, 0, 1, 2, 3, 4),
    "wider": (0, 1, 2),
    "quick": (-1, 0),
    "slow": (-1, 0, 1, 2),
    "double_by_shift": (False, True),
    "seed": range(1000),
}


@dataclass(frozen=True)
class Routine:
    name: str
    trace: Callable[[Settings], Program]  # a new one each time, as assembling uses it up
    tuning: Tuning
    defaults: Settings
    choices: Choices


def _over_a_prime(name: str, trace: Callable[[Settings], Program], kernel: Kernel) -> Routine:
    layouts: dict[str, Sequence[int]] = {
        "chains": range(1, 6),
        "wide_top": (False, True),
        "full_squares": (False, True),
    }
    if kernel.target.factor_bits == IFMA_BITS:
        layouts = {"depth": range(2, 2 * kernel.layout.limbs + 1), "folds_first": (False, True)}
    if kernel.has_twins:
        layouts |= dict.fromkeys(("prefold_first", "prefold_second"), (False, True))
        layouts |= dict.fromkeys(("scale_first", "scale_second"), SCALINGS)
    defaults = asdict(kernel.tuning) | asdict(kernel.layout) | asdict(Plan())
    return Routine(name, trace, kernel.tuning, defaults, {**SCHEDULES, **layouts})


def _already_traced(program: Program, tuning: Tuning) -> Routine:
    blocks = program.blocks
    recorded = [
        (value, value.op, value.args, value.detail) for block in blocks for value in block.code
    ]

    def restore(_: Settings) -> Program:
        program.blocks = [replace(block, code=list(block.code)) for block in blocks]
        for value, op, args, detail in recorded:
            value.op, value.args, value.detail = op, args, detail
        return program

    straight = {"everywhere": (True,)} if len(blocks) == 1 else {}
    return Routine(program.name, restore, tuning, asdict(tuning), {**SCHEDULES, **straight})


def find(symbol: str) -> Routine:
    for field in prime.PRIMES.values():
        for kernel in exchange_kernels(field):
            trace = prime.tracers(field, kernel).get(symbol)
            if trace and kernel.architecture == "x86":
                return _over_a_prime(symbol, trace, kernel)
        if found := wide_combs.tracers(field).get(symbol):
            return _over_a_prime(symbol, *found)
    for row in eddsa.SCHEMES.values():
        for kernel in eddsa.kernels_of(row):
            trace = eddsa.tracers(row, kernel).get(symbol)
            if trace and kernel.architecture == "x86":
                return _over_a_prime(symbol, trace, kernel.lender or kernel)
    for program, tuning in chain(binary.x86(), fourq.x86()):
        if program.name == symbol:
            return _already_traced(program, tuning)
    raise SystemExit(f"tune: no generated x86-64 routine is called {symbol}")
