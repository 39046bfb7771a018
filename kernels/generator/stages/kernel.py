"""One implementation of an algorithm: what it needs of the CPU, and how its loops are compiled."""

from __future__ import annotations

from dataclasses import dataclass

from ..ir.program import Target
from ..targets.aarch64.machines import A64
from ..targets.c import PORTABLE_WORDS
from ..targets.machine import Tuning
from ..targets.x86.machines import MULX

# For each architecture, the target of the stages that work on whole words, and their names' ending.
WORD_TARGETS = {"": (PORTABLE_WORDS, "portable"), "x86": (MULX, "mulx"), "aarch64": (A64, "a64")}


@dataclass(frozen=True)
class LimbLayout:
    """How one kernel holds and multiplies elements."""

    limbs: int
    radix: int
    chains: int = 1  # carry chains that run side by side, where one parallel round is too little
    depth: int = 1  # how many IFMA instructions may wait for one another
    folds_first: bool = False  # IFMA: a low column starts from the high one that folds onto it
    word_products: bool = False  # multiply by constants with mul_words, where latency is free
    wide_top: bool = False  # the top limb may keep 31 bits, so that one product wraps its carry
    full_squares: bool = False  # a square may fill its words: it is carried before any sum


@dataclass(frozen=True)
class Kernel:
    name: str
    needs: str  # features, as kernels/cpu.h names them: "GFNI VPCLMUL"
    target: Target  # of its loops
    layout: LimbLayout
    tuning: Tuning = Tuning()
    packed: bool = False  # one point lies across the lanes; otherwise each lane has its own
    base: Kernel | None = None  # has the stages that this kernel does not replace

    @property
    def lanes(self) -> int:
        """How many multiplications its loops do at once."""
        return 1 if self.packed else self.target.lanes

    @property
    def word_target(self) -> Target:
        return WORD_TARGETS[self.target.architecture][0]

    @property
    def word_suffix(self) -> str:
        return WORD_TARGETS[self.target.architecture][1]
