"""The binary curves' kernels, and how each compiles its ladder and its sums."""

from __future__ import annotations

from ...fields.binary import ELEMENT_WORDS, BinaryWithGfni, BinaryWithTable
from ...fields.binary_ring import ONE_SLOT, Plan, Plans
from ...formulas import binary
from ...ir.program import Target
from ...stages.kernel import Kernel, LimbLayout
from ...targets.aarch64.machines import NEON
from ...targets.c import PORTABLE, PORTABLE_PAIRS
from ...targets.machine import Tuning
from ...targets.x86.machines import AVX2, AVX2_XMM, AVX512_XMM, AVX512_YMM, AVX512_ZMM


def kernel(name: str, needs: str, target: Target, base: Kernel | None = None) -> Kernel:
    return Kernel(name, needs, target, LimbLayout(ELEMENT_WORDS, 64), packed=True, base=base)


portable = kernel("portable", "ANY", PORTABLE_PAIRS)
avx2 = kernel("avx2", "PCLMUL", AVX2_XMM)
avx512 = kernel("avx512", "AVX512 PCLMUL", AVX512_XMM, avx2)
vpclmul = kernel("vpclmul", "VPCLMUL FAST_VPCLMUL", AVX2, avx2)
gfni = kernel("gfni", "GFNI VPCLMUL", AVX512_ZMM, avx512)
# Where 512 bits take two cycles, a step across two slots is quicker than one across four.
zen4 = kernel("zen4", "GFNI VPCLMUL SPLITS_ZMM", AVX512_YMM, gfni)
zen5 = kernel("zen5", "GFNI VPCLMUL WIDE_IFMA", AVX512_ZMM, gfni)
# Where wide products are slow to start, a single ladder is quickest without them.
icelake = kernel("icelake", "GFNI VPCLMUL SLOW_VPCLMUL", AVX512_XMM, avx512)
pmull = kernel("pmull", "PMULL", NEON)

KERNELS = portable, avx2, avx512, vpclmul, gfni, zen4, zen5, icelake, pmull  # slowest first

LADDERS: Plans = {
    **ONE_SLOT,
    "avx512": Plan(AVX512_XMM),
    "vpclmul": Plan(AVX2, Tuning(24), BinaryWithTable),
    "gfni": Plan(AVX512_ZMM, Tuning(16)),  # Intel's cores have no port to spare for GFNI here
    "zen4": Plan(AVX512_YMM, Tuning(24, wider=2, quick=-1), BinaryWithTable),
    "zen5": Plan(AVX512_ZMM, Tuning(16), BinaryWithGfni),
}
# These spread one ladder across their slots.
ACROSS = {
    "vpclmul": binary.ladder_across_two,
    "gfni": binary.ladder_across_four,
    "zen4": binary.ladder_across_two,
    "zen5": binary.ladder_across_four_by_halves,
}
FOUR_LADDERS: Plans = {"gfni": Plan(AVX512_ZMM, Tuning(64), BinaryWithGfni)}

LOOK_UPS: Plans = {
    "portable": Plan(PORTABLE),
    "avx2": Plan(AVX2),
    "avx512": Plan(AVX512_YMM),
    "pmull": Plan(NEON),
}
SUMS: Plans = {
    **ONE_SLOT,
    "avx512": Plan(AVX512_XMM),
    "vpclmul": Plan(AVX2, Tuning(16)),
    "gfni": Plan(AVX512_ZMM, Tuning(16), BinaryWithGfni),
}
