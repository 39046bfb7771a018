"""One unit, with the kernels of FourQ and of SchnorrQ."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ..curves.fourq.affine import ROW
from ..curves.fourq.curve import FourQ, FourQInLanes
from ..curves.fourq.kernels import KERNELS
from ..curves.fourq.schnorrq import SchnorrQ
from ..operations import batches, exchange, fourq, points, signing
from ..operations.entry import members
from ..rows import Signature
from ..stages.kernel import Kernel
from ..stages.unit import Members, Unit
from ..table import SIGNATURES


def _operations(kernel: Kernel) -> Members:
    record = partial(members, ROW.symbol, ROW.symbol, kernel)
    found = record(FourQ, *exchange.SINGLE, *points.POINTS) | batches.sizes(kernel)
    if kernel.packed:
        return found | record(FourQInLanes, *fourq.BATCHES_IN_LANES)
    return found | record(FourQ, *batches.BATCHES)


def _schnorrq(row: Signature, kernel: Kernel) -> Members:
    entries = [*signing.SIGNING, fourq.verifying_key_init_vartime, fourq.verify_vartime]
    return members(row.symbol, ROW.symbol, kernel, partial(SchnorrQ, row=row), *entries)


def unit(architecture: str) -> Unit:
    found = Unit(ROW.symbol, architecture)
    found.headers.append("fourq/verification.h")
    available = list(filter(found.runs, KERNELS))
    found.list_kernels(f"{ROW.symbol}_kernels", ((k, _operations(k)) for k in available))
    for row in (row for row in SIGNATURES if row.group is ROW):
        found.list_kernels(f"{row.symbol}_kernels", ((k, _schnorrq(row, k)) for k in available))
    return found


def units(architecture: str) -> dict[str, Callable[[], Unit]]:
    return {ROW.symbol: partial(unit, architecture)}
