"""One unit, with the kernels of both binary curves."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ..curves.binary.kernels import KERNELS, icelake, kernel, portable
from ..curves.binary.points import BinaryPoints
from ..curves.binary.weierstrass import Row
from ..operations import batches, bitsliced, exchange, points
from ..operations.binary import InBatches, shared_secret_batch
from ..operations.entry import members
from ..rows import BinaryEdwardsCurve, BinaryKummerLine
from ..stages.kernel import Kernel
from ..stages.unit import Members, Unit
from ..table import GF251, GROUPS
from ..targets.c import PORTABLE_SLICES

CURVES = [row for row in GROUPS if isinstance(row, BinaryKummerLine | BinaryEdwardsCurve)]
BITSLICED = kernel("bbk251_128", "ANY", PORTABLE_SLICES, portable)


def _operations(row: Row, kernel: Kernel) -> Members:
    record = partial(members, row.symbol, row.field.name, kernel)
    if kernel is icelake:
        return record(partial(BinaryPoints, row=row), exchange.shared_secret)
    entries = [*exchange.SINGLE, batches.public_key_batch]
    entries += points.POINTS if isinstance(row, BinaryKummerLine) else ()
    found = record(partial(BinaryPoints, row=row), *entries) | batches.sizes(kernel)
    return found | record(partial(InBatches, row=row), shared_secret_batch)


def unit(architecture: str) -> Unit:
    found = Unit(GF251.name, architecture)
    found.headers.append("carryless.h")
    for row in CURVES:
        kernels = [(k, _operations(row, k)) for k in KERNELS if found.runs(k)]
        if isinstance(row, BinaryKummerLine):  # Bitslicing beats only the portable ladder.
            kernels.insert(1, bitsliced.operations(row, BITSLICED, bitsliced.shared_secret_batch))
        found.list_kernels(f"{row.symbol}_kernels", kernels)
    return found


def units(architecture: str) -> dict[str, Callable[[], Unit]]:
    return {GF251.name: partial(unit, architecture)}
