"""The kernels that FourQ and SchnorrQ share."""

from __future__ import annotations

from ...fields.mersenne import ThreeLimbs
from ...stages.kernel import Kernel, LimbLayout
from ...targets import c
from ...targets.aarch64 import machines as aarch64
from ...targets.machine import Tuning
from ...targets.x86 import machines as x86

WORDS, LIMBS = LimbLayout(limbs=2, radix=64), ThreeLimbs.LAYOUT

PORTABLE = Kernel("portable", "ANY", c.PORTABLE, WORDS)
MULX = Kernel("mulx", "AVX2 BMI", x86.MULX, WORDS)
# MULX serves where there are not four products to do at once.
IFMA = Kernel("ifma", "IFMA BMI", x86.IFMA_YMM, LIMBS, Tuning(32, wider=1, slow=2), True, MULX)
# The C has fewer products, so a slow multiplier is better off with that.
A64 = Kernel("a64", "FAST_MULTIPLIER", aarch64.A64, WORDS)
KERNELS = PORTABLE, MULX, IFMA, A64  # from slowest to fastest

# Some of IFMA's stages have a point in each lane.
IFMA_X4 = Kernel("ifmax4", IFMA.needs, x86.IFMA_YMM, LIMBS, Tuning(early_stores=True))
IFMA_X8 = Kernel("ifmax8", IFMA.needs, x86.IFMA_ZMM, LIMBS, Tuning(32))

# Words are slow to select, so these scan the tables.
SCANNERS = {PORTABLE: c.PORTABLE, MULX: x86.AVX2, A64: aarch64.NEON}
