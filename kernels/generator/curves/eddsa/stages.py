"""A scheme's loops, each as a stage for one kernel."""

from __future__ import annotations

from dataclasses import replace

from ...c_text import word_count
from ...formulas import once, walks
from ...rows import EdDSA
from ...stages.kernel import Kernel
from ...stages.stage import Stage
from ...targets.x86.halves import ifma_halves
from ..prime.kernels import kernels, mulx
from ..prime.stages import on_limbs, stage
from .curve import key_tables

Steps = tuple[str, ...]
DOUBLE, ADD = ("double",), ("add",)
# As kernels/eddsa/curve.h has it: the addends that each half of a routine can take in one call.
HALF_STREAM = 8


def rounds(row: EdDSA, kernel: Kernel) -> list[Steps]:
    """Doubling alone is for a key's table, which no batch kernel makes.

    With two tables of the key, every round adds from both and from the base's. With one, the base's
    comb is half as long as the key's.
    """
    additions = (3,) if key_tables(row) == 2 else (1, 2)
    return [DOUBLE] * (kernel.lanes == 1) + [ADD] + [DOUBLE + ADD * n for n in additions]


def has_two_ladders(row: EdDSA, kernel: Kernel) -> bool:
    """In the halves of 512 bits. Ed448's gain only where those are as fast as 256."""
    return kernel.name == ("ifma" if key_tables(row) == 2 else "zen5")


def rounds_in_halves(row: EdDSA, kernel: Kernel) -> list[Steps]:
    """Each half takes one of the key's tables, and half of the base's comb."""
    return [DOUBLE + ADD, DOUBLE + ADD * 2] * (kernel.name == "ifma" and key_tables(row) == 2)


def _narrow_top(kernel: Kernel) -> Kernel:
    """Walks store carried points, with one limit for every limb."""
    own = kernel.base or kernel
    return replace(own, layout=replace(own.layout, wide_top=False))


def walk(row: EdDSA, steps: Steps, kernel: Kernel) -> Stage:
    stem, meaning = "_".join((row.symbol, *steps)), walks.MEANING.format(steps=", ".join(steps))
    packed = on_limbs(lambda f: walks.packed(f, steps))
    body = packed if kernel.packed else lambda f, _: walks.lanewise(f, steps)
    return stage(stem, row.group.field, _narrow_top(kernel), walks.arguments(steps), meaning, body)


def two_walks(row: EdDSA, steps: Steps, kernel: Kernel) -> Stage:
    point, addend = 32 * kernel.layout.limbs, 32 * word_count(row.group.field.bits)
    apart = {"out": point, "point": point, "masks": HALF_STREAM, "addends": HALF_STREAM * addend}
    meaning = "Twice at once: " + walks.MEANING.format(steps=", ".join(steps))
    twice = replace(_narrow_top(kernel), target=ifma_halves(apart))
    stem, body = "_".join((row.symbol, "two", *steps)), on_limbs(lambda f: walks.packed(f, steps))
    return stage(stem, row.group.field, twice, walks.arguments(steps), meaning, body)


def two_ladders(row: EdDSA, kernel: Kernel) -> Stage:
    limbs, bits = kernel.layout.limbs, 64 * word_count(row.group.field.bits)
    halves = ifma_halves({"out": 32 * limbs, "masks": bits, "in": 16 * limbs})
    twice, stem = replace(_narrow_top(kernel), target=halves), f"{row.symbol}_two_ladders"
    meaning = "Twice at once: " + once.LADDER_MEANING
    body = on_limbs(lambda f: once.projective_ladder(f, row.group))
    return stage(stem, row.group.field, twice, once.LADDER_ARGUMENTS, meaning, body)


def scalar_kernel(row: EdDSA, architecture: str) -> Kernel:
    """What works on single elements for that architecture's kernels."""
    return mulx(row.group.field) if architecture == "x86" else kernels(row.group.field)[0]


def scalar_routine(row: EdDSA, job: str, kernel: Kernel) -> Stage:
    stem, prime = f"{row.symbol}_{job}", row.group.field
    if job == "power":
        arguments, meaning = walks.POWER_ARGUMENTS, walks.POWER_MEANING
        return stage(stem, prime, kernel, arguments, meaning, lambda f, _: walks.power(f))
    meaning, names = once.OPERATION_MEANING.format(once.OPERATIONS[job]), once.OPERATION_ARGUMENTS
    return stage(stem, prime, kernel, names, meaning, lambda f, _: once.operation(f, job))


def kernels_of(row: EdDSA) -> list[Kernel]:
    """The prover does not accept the walks on MULX.

    On avx2x4 a batch is slower than single calls, by a fifth on Zen 3: a round of 30 KB or more
    probably overflows the cache of decoded instructions. A kernel that only replaces ifma's ladder
    is of no use here, but Ed448's zen5 has two ladders and a wider comb.
    """
    return [
        k
        for k in kernels(row.group.field)
        if k.name not in ("mulx", "avx2x4") and (not k.base or has_two_ladders(row, k))
    ]
