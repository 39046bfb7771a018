"""A scheme's loops, each as a stage for one kernel."""

from __future__ import annotations

from dataclasses import replace

from ...c_text import word_count
from ...formulas import projective_ladder
from ...formulas import rounds as formulas
from ...rows import EdDSA
from ...stages.kernel import Kernel
from ...stages.stage import Stage
from ...targets.x86.halves import ifma_halves
from ..prime.kernels import kernels
from ..prime.stages import on_limbs, stage
from .curve import HALF_STREAM, key_tables

Steps = tuple[str, ...]
DOUBLE, ADD = ("double",), ("add",)


def has_two_ladders(row: EdDSA, kernel: Kernel) -> bool:
    """In the halves of 512 bits. Ed448's gain only where those are as fast as 256."""
    return kernel.name == ("ifma" if key_tables(row) == 2 else "zen5")


def has_combs_in_halves(row: EdDSA, kernel: Kernel) -> bool:
    """Each half takes one of the key's tables, and half of the base's comb."""
    return kernel.name == "ifma" and key_tables(row) == 2


def additions_in_whole_rounds(row: EdDSA, kernel: Kernel) -> tuple[int, ...]:
    """Which rounds get a routine of their own. Elsewhere, a call for each step costs no time.

    With two tables of the key, every round adds from both and from the base's. With one, the base's
    comb is half as long as the key's.
    """
    if not kernel.packed and (kernel.name != "portable" or key_tables(row) == 2):
        return ()
    return (3,) if key_tables(row) == 2 and not has_combs_in_halves(row, kernel) else (1, 2)


def _narrow_top(kernel: Kernel) -> Kernel:
    """Rounds store carried points, with one limit for every limb."""
    own = kernel.base or kernel
    return replace(own, layout=replace(own.layout, wide_top=False))


def rounds(row: EdDSA, steps: Steps, kernel: Kernel, in_halves: bool = False) -> Stage:
    kernel, words = _narrow_top(kernel), [row.symbol, *steps]
    meaning = formulas.MEANING.format(steps=", ".join(steps))
    if in_halves:
        point, niels = 32 * kernel.layout.limbs, 32 * word_count(row.group.field.bits)
        apart = {"out": point, "point": point, "masks": HALF_STREAM, "niels": HALF_STREAM * niels}
        kernel, meaning = replace(kernel, target=ifma_halves(apart)), "Twice at once: " + meaning
        words.insert(1, "two")
    packed = on_limbs(lambda f: formulas.packed(f, steps))
    body = packed if kernel.packed else lambda f, _: formulas.lanewise(f, steps)
    return stage("_".join(words), row.group.field, kernel, formulas.arguments(steps), meaning, body)


def two_ladders(row: EdDSA, kernel: Kernel) -> Stage:
    limbs, bits = kernel.layout.limbs, 64 * word_count(row.group.field.bits)
    halves = ifma_halves({"out": 32 * limbs, "masks": bits, "in": 16 * limbs})
    twice, stem = replace(_narrow_top(kernel), target=halves), f"{row.symbol}_two_ladders"
    meaning = "Twice at once: " + projective_ladder.MEANING
    body = on_limbs(lambda f: projective_ladder.ladder(f, row.group))
    return stage(stem, row.group.field, twice, projective_ladder.ARGUMENTS, meaning, body)


def kernels_of(row: EdDSA) -> list[Kernel]:
    """The prover does not accept the rounds on MULX.

    On avx2x4 a batch is slower than single calls, by a fifth on Zen 3. A kernel that only replaces
    ifma's ladder is of no use here, but Ed448's zen5 has two ladders and a wider comb.
    """
    return [
        k
        for k in kernels(row.group.field)
        if k.name not in ("mulx", "avx2x4") and (not k.base or has_two_ladders(row, k))
    ]
