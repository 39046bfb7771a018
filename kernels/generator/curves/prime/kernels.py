"""Which kernels each prime gets, and how they hold its elements."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ...c_text import word_count
from ...fields.limbs import LimbLayout
from ...fields.multipliers import field_on
from ...fields.saturated import PrimeField, Saturated
from ...fields.tagged import Tagged
from ...ir.program import Program, Target
from ...rows import Prime
from ...targets import tuned
from ...targets.aarch64.machines import A64, A64_WITH_NEON
from ...targets.c import PORTABLE
from ...targets.machine import Tuning
from ...targets.x86.machines import AVX2, AVX512_YMM, AVX512_ZMM, IFMA_YMM, IFMA_ZMM, MULX


@dataclass(frozen=True)
class Kernel:
    name: str
    backend: str  # what it needs of the CPU, as kernels/cpu.h names it
    target: Target
    layout: LimbLayout
    tuning: Tuning
    packed: bool = False
    together: bool = False  # whether it has a ladder and a comb in one routine
    architecture: str = "x86"  # or aarch64, or nothing for C
    has_twins: bool = False  # see formulas/twin_ladders.py
    lender: Kernel | None = None  # of every routine but the ladder

    @property
    def ladders(self) -> int:
        """How many one call runs."""
        return 1 if self.packed else self.target.lanes

    @property
    def is_halved(self) -> bool:
        """See fields/halves.py."""
        return self.packed and self.target.lanes == 8 and not self.has_twins

    @property
    def overrun(self) -> int:
        """The words that its ladder may write after the result."""
        return 4 * self.layout.limbs if self.has_twins else 4 * self.is_halved

    def field(self, program: Program, prime: Prime) -> PrimeField:
        if self.layout.radix == Saturated.radix:
            return Saturated(program, prime)
        if self.target is A64_WITH_NEON:
            return Tagged(program, prime, self.layout)
        return field_on(program, prime, self.layout)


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
# For fields/halves.py. The other large primes' wraps are too wide for it.
HALVED = {"p448": LimbLayout(10, 45), "p5211": LimbLayout(12, 44)}


def _aarch64(prime: Prime) -> list[Kernel]:
    words = LimbLayout(word_count(prime.bits), Saturated.radix)
    limbs = LimbLayout(*LAYOUTS[prime.name][1], chains=2)
    return [
        Kernel("a64", "NEON", A64, words, Tuning(), architecture="aarch64"),
        Kernel("neon", "SLOW_MULTIPLIER", A64_WITH_NEON, limbs, Tuning(45), architecture="aarch64"),
    ]


def mulx(prime: Prime) -> Kernel:
    """It never beats AVX2. In four words it clearly beats the C, so a CPU without AVX2 gets it."""
    return Kernel(
        "mulx", "BMI", MULX, LimbLayout(word_count(prime.bits), Saturated.radix), Tuning()
    )


# The x86 vector kernels' layouts and orders, for primes of up to 266 bits and for the larger. They
# are the best of sweeps on Zen 4 and Zen 5. targets/tuned.json has better ones for some routines.
Settings = tuple[dict[str, int], Tuning]
SMALL: dict[str, Settings] = {
    "avx2": ({"chains": 3, "wide_top": True}, Tuning(24)),
    "avx2x4": ({"chains": 2, "wide_top": True}, Tuning(32)),
    "avx512": ({"chains": 2, "wide_top": True}, Tuning(96, True, reserve=-1, double_by_shift=True)),
    "avx512x8": ({"chains": 2, "wide_top": True}, Tuning(32)),
    "ifma": (
        {"depth": 3, "folds_first": True},
        Tuning(160, True, quick=-1, wider=1, double_by_shift=True),
    ),
    "ifmax8": ({}, Tuning(128)),
}
# With 16 limbs or more in AVX2's 16 registers, a ladder in each lane is mostly spills: no avx2x4.
LARGE: dict[str, Settings] = {
    "avx2": ({"chains": 4}, Tuning(16)),
    "avx512": ({"chains": 4}, Tuning(64)),
    "avx512x8": ({"chains": 2}, Tuning(32)),
    "ifma": ({"depth": 7}, Tuning(160, reserve=-6, slow=2)),
    "ifmax8": ({"folds_first": True}, Tuning(32)),
}


def _vectors(prime: Prime) -> list[Kernel]:
    _, narrow, ifma = (LimbLayout(*layout) for layout in LAYOUTS[prime.name])
    small = prime.bits < 300
    every = [
        ("avx2", "AVX2", AVX2, replace(narrow, full_squares=True)),
        ("avx2x4", "AVX2", AVX2, narrow),
        ("avx512", "AVX512", AVX512_YMM, replace(narrow, full_squares=True)),
        ("avx512x8", "AVX512", AVX512_ZMM, replace(narrow, word_products=True)),
        ("ifma", "IFMA", IFMA_YMM, ifma),
        ("ifmax8", "IFMA", IFMA_ZMM, replace(ifma, depth=ifma.limbs, word_products=True)),
    ]
    found = []
    for name, backend, target, layout in every:
        if settings := (SMALL if small else LARGE).get(name):
            layout, tuning = tuned.adjust(layout, settings[0]), settings[1]
            packed, together = name == backend.lower(), small and name == "ifma"
            found.append(Kernel(name, backend, target, layout, tuning, packed, together))
    return found


def kernels(prime: Prime) -> list[Kernel]:
    """From slowest to fastest."""
    scalar = LimbLayout(*LAYOUTS[prime.name][0])
    portable = Kernel("portable", "PORTABLE", PORTABLE, scalar, Tuning(), architecture="")
    return [portable, *[mulx(prime)] * (prime.bits <= 256), *_vectors(prime), *_aarch64(prime)]


def exchange_kernels(prime: Prime) -> list[Kernel]:
    """kernels(), and those that give one vendor's cores a single ladder of their own."""
    found = kernels(prime)
    ifma = next(kernel for kernel in found if kernel.name == "ifma")
    intel = replace(ifma, name="intel", backend="THREE_PORTS", lender=ifma)
    layout = LimbLayout(ifma.layout.limbs, ifma.layout.radix, depth=3, word_products=True)
    tuning = Tuning(300, True, wider=1, quick=-1)
    zen5 = Kernel("zen5", "WIDE_IFMA", IFMA_ZMM, layout, tuning, packed=True, lender=ifma)
    place = found.index(ifma) + 1
    if prime.bits < 300:
        found[place:place] = intel, replace(zen5, has_twins=True)
    elif prime.name in HALVED:
        found.insert(place, zen5)
    return found
