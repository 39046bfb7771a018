"""Which kernels each prime gets, and how they hold its elements."""

from __future__ import annotations

from dataclasses import replace

from ...c_text import word_count
from ...fields.multipliers import field_on
from ...fields.saturated import PrimeField, Saturated
from ...fields.tagged import Tagged
from ...ir.program import IFMA_BITS, Program
from ...rows import Prime
from ...stages.kernel import Kernel, LimbLayout
from ...targets import tuned
from ...targets.aarch64.machines import A64, A64_WITH_NEON
from ...targets.c import PORTABLE
from ...targets.machine import Tuning
from ...targets.x86.machines import AVX2, AVX512_YMM, AVX512_ZMM, IFMA_YMM, IFMA_ZMM, MULX
from .layouts import halved_layout, layout


def is_small(prime: Prime) -> bool:
    """Whether a point and its temporaries fit AVX-512's registers."""
    return prime.bits < 300


def field(program: Program, prime: Prime, limbs: LimbLayout) -> PrimeField:
    if limbs.radix == Saturated.radix:
        return Saturated(program, prime)
    return (Tagged if program.target is A64_WITH_NEON else field_on)(program, prime, limbs)


def _whole_words(prime: Prime) -> LimbLayout:
    return LimbLayout(word_count(prime.bits), Saturated.radix)


def _aarch64(prime: Prime) -> list[Kernel]:
    limbs = replace(layout(prime, 32), chains=2)
    return [
        Kernel("a64", "NEON", A64, _whole_words(prime)),
        Kernel("neon", "SLOW_MULTIPLIER", A64_WITH_NEON, limbs, Tuning(45)),
    ]


def mulx(prime: Prime) -> Kernel:
    """It never beats AVX2. In four words it clearly beats the C, so a CPU without AVX2 gets it."""
    return Kernel("mulx", "BMI", MULX, _whole_words(prime))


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
    narrow, ifma = layout(prime, 32), layout(prime, IFMA_BITS)
    every = [
        ("avx2", "AVX2", AVX2, replace(narrow, full_squares=True)),
        ("avx2x4", "AVX2", AVX2, narrow),
        ("avx512", "AVX512", AVX512_YMM, replace(narrow, full_squares=True)),
        ("avx512x8", "AVX512", AVX512_ZMM, replace(narrow, word_products=True)),
        ("ifma", "IFMA", IFMA_YMM, ifma),
        ("ifmax8", "IFMA", IFMA_ZMM, replace(ifma, depth=ifma.limbs, word_products=True)),
    ]
    found = []
    for name, needs, target, limbs in every:
        if settings := (SMALL if is_small(prime) else LARGE).get(name):
            limbs, packed = tuned.adjust(limbs, settings[0]), name == needs.lower()
            found.append(Kernel(name, needs, target, limbs, settings[1], packed))
        if name == "ifma":
            found += _for_one_vendor(prime, found[-1])
    return found


def _for_one_vendor(prime: Prime, ifma: Kernel) -> list[Kernel]:
    """These have a single ladder of their own."""
    intel = replace(ifma, name="intel", needs="THREE_PORTS", base=ifma)
    limbs = replace(layout(prime, IFMA_BITS), depth=3, word_products=True)
    tuning = Tuning(300, True, wider=1, quick=-1)
    zen5 = Kernel("zen5", "WIDE_IFMA", IFMA_ZMM, limbs, tuning, packed=True, base=ifma)
    return [intel, zen5] if is_small(prime) else [zen5] * bool(halved_layout(prime))


def kernels(prime: Prime) -> list[Kernel]:
    """From slowest to fastest."""
    portable = Kernel("portable", "ANY", PORTABLE, layout(prime, 64))
    return [portable, *[mulx(prime)] * (prime.bits <= 256), *_vectors(prime), *_aarch64(prime)]


def named(prime: Prime, name: str) -> Kernel:
    return next(kernel for kernel in kernels(prime) if kernel.name == name)
