"""Which kernels each prime gets, and how they hold its elements."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..c_text import word_count
from ..fields.limbs import Shape
from ..fields.multipliers import field_on
from ..fields.saturated import PrimeField, Saturated
from ..fields.tagged import Tagged
from ..ir.program import Program, Target
from ..rows import Prime
from ..targets.aarch64.machines import A64, A64_WITH_NEON
from ..targets.c import PORTABLE
from ..targets.machine import Tuning
from ..targets.x86.machines import AVX2, AVX512_YMM, AVX512_ZMM, IFMA_YMM, IFMA_ZMM, MULX


@dataclass(frozen=True)
class Kernel:
    name: str
    backend: str  # what it needs of the CPU, as kernels/cpu.h names it
    target: Target
    shape: Shape
    tuning: Tuning
    packed: bool = False
    together: bool = False  # whether it has a ladder and a comb in one routine
    architecture: str = "x86"  # or aarch64, or nothing for C

    @property
    def ladders(self) -> int:
        """How many one call runs."""
        return 1 if self.packed else self.target.lanes

    def field(self, program: Program, prime: Prime) -> PrimeField:
        if self.shape.radix == Saturated.radix:
            return Saturated(program, prime)
        if self.target is A64_WITH_NEON:
            return Tagged(program, prime, self.shape)
        return field_on(program, prime, self.shape)


# (limbs, radix) for multipliers of 64, 32 and 52 bits.
LAYOUTS = {
    "p2519": ((5, 51), (9, 28), (5, 51)),
    "p25519": ((5, 51), (9, 29), (5, 51)),
    "p2663": ((5, 54), (10, 27), (6, 45)),
    "p44417": ((8, 56), (16, 28), (9, 50)),
    "p448": ((8, 56), (16, 28), (9, 50)),
    "p4523": ((8, 57), (16, 29), (9, 51)),
    "p50645": ((9, 57), (18, 29), (10, 51)),
    "p51075": ((9, 57), (18, 29), (10, 51)),
    "p5211": ((9, 58), (18, 29), (11, 48)),
}


def _aarch64(prime: Prime) -> list[Kernel]:
    words = Shape(word_count(prime.bits), Saturated.radix)
    limbs = Shape(*LAYOUTS[prime.name][1], chains=2)
    return [
        Kernel("a64", "NEON", A64, words, Tuning(), architecture="aarch64"),
        Kernel("neon", "SLOW_MULTIPLIER", A64_WITH_NEON, limbs, Tuning(45), architecture="aarch64"),
    ]


def mulx(prime: Prime) -> Kernel:
    """It never beats AVX2. In four words it clearly beats the C, so a CPU without AVX2 gets it."""
    return Kernel("mulx", "BMI", MULX, Shape(word_count(prime.bits), Saturated.radix), Tuning())


def kernels(prime: Prime) -> list[Kernel]:
    """From slowest to fastest. The x86 settings are the best of sweeps on Zen 4 and Zen 5."""
    scalar, narrow, ifma = (Shape(*layout) for layout in LAYOUTS[prime.name])
    small = prime.bits < 300
    narrow_batch = replace(narrow, chains=2)
    narrow = replace(narrow, chains=3 if small else 4, full_squares=True)
    ifma = replace(ifma, depth=(ifma.limbs + 1) // 2, folds_first=small)
    ifma_order = Tuning(160, regroup=True, double_by_shift=small, quick=-small, wider=small)
    ifma_batch = replace(ifma, depth=ifma.limbs, word_products=True)
    every = [
        Kernel("portable", "PORTABLE", PORTABLE, scalar, Tuning(), architecture=""),
        *([mulx(prime)] if prime.bits <= 256 else []),
        Kernel("avx2", "AVX2", AVX2, narrow, Tuning(32 if small else 16, small), packed=True),
        Kernel("avx2x4", "AVX2", AVX2, narrow_batch, Tuning(16)),
        Kernel("avx512", "AVX512", AVX512_YMM, narrow, Tuning(64, small), packed=True),
        Kernel(
            "avx512x8", "AVX512", AVX512_ZMM, replace(narrow_batch, word_products=True), Tuning(32)
        ),
        Kernel("ifma", "IFMA", IFMA_YMM, ifma, ifma_order, packed=True, together=small),
        Kernel("ifmax8", "IFMA", IFMA_ZMM, ifma_batch, Tuning(128 if small else 32)),
    ]
    # With 16 limbs or more in AVX2's 16 registers, a ladder in each lane is mostly spills.
    return [k for k in every if small or k.name != "avx2x4"] + _aarch64(prime)
