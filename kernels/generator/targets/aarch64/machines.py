"""The aarch64 targets."""

from __future__ import annotations

from dataclasses import replace

from ...ir.program import Program
from .. import assemble
from ..allocate import Frame
from ..machine import Machine, Timing, Tuning
from . import fuse, interleave, pairs
from .gas import GENERAL, VECTOR
from .mixed import Mixed
from .scalar import Scalars
from .vector import Vectors

# Neoverse N1's two vector pipes, of which one multiplies.
TIMING = Timing(2, {"carryless": 1}, lambda v: (2, "carryless" if v.op == "carryless" else None))

A64 = Machine(
    architecture="aarch64",
    lanes=1,
    factor_bits=64,
    registers=len(GENERAL),
    spare_registers=16,
    timing=TIMING,
    speller=Scalars,
)
# For logic and PMULL. Its integer products are reached through A64_WITH_NEON.
NEON = Machine(
    architecture="aarch64",
    lanes=2,
    factor_bits=0,
    registers=len(VECTOR),
    spare_registers=8,
    timing=TIMING,
    speller=Vectors,
)
# To a field this is one lane with a 32-bit multiplier. Most of its products then move to NEON.
A64_WITH_NEON = replace(A64, factor_bits=32, spare_registers=len(VECTOR) + 16, speller=Mixed)


def routine(program: Program, tuning: Tuning, frame: Frame | None = None) -> str:
    program.prune()
    fuse.flags_into_constants(program)
    if program.target.factor_bits == 32 and program.target.lanes == 1:
        for loop in program.blocks[1::2]:
            interleave.interleave(loop, pairs.move_to_vectors(program, loop), tuning.window)
        tuning = replace(tuning, window=0)
    return assemble.routine(program, tuning, frame)
