"""A unit for each prime, with the kernels of every group over it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ..curves.prime import stages
from ..curves.prime.curve import PrimeCurve
from ..curves.prime.edwards import Curve, curves_over
from ..curves.prime.kernels import kernels
from ..curves.prime.legendre import Legendre
from ..curves.prime.qdsa import Qdsa
from ..ir.program import BoundError
from ..operations import batches, exchange, points, qdsa, signing
from ..operations.entry import members
from ..rows import KummerLine, Prime, Signature
from ..stages.kernel import Kernel
from ..stages.unit import Members, Unit
from ..table import GROUPS, SIGNATURES

PRIMES = {g.field.name: g.field for g in GROUPS if isinstance(g.field, Prime)}


def _operations(row: Curve, kernel: Kernel) -> Members:
    entries = list(batches.BATCHES)
    if kernel.lanes == 1:
        entries += [*exchange.SINGLE, exchange.respond]
        entries += points.POINTS if isinstance(row, KummerLine) else ()
    kind: Callable[..., PrimeCurve] = Legendre if isinstance(row, KummerLine) else PrimeCurve
    curve = partial(kind, row=row)
    return members(row.symbol, row.field.name, kernel, curve, *entries) | batches.sizes(kernel)


def _qdsa(row: Signature, kernel: Kernel) -> Members:
    entries = [*signing.SIGNING, qdsa.verifying_key_init_vartime, qdsa.verify_vartime]
    scheme, scope = partial(Qdsa, row=row), row.group.field.name
    if kernel.lanes == 1:
        return members(row.symbol, scope, kernel, scheme, *entries)
    found = members(row.symbol, scope, kernel, scheme, qdsa.verify_batch_vartime)
    return found | batches.sizes(kernel, most=kernel.lanes)


def _serves(kernel: Kernel, row: Curve) -> bool:
    """A ladder on eight lanes has room only for small constants and wraps, like the table's."""
    if kernel.packed and kernel.target.lanes == 8 and row not in GROUPS:
        try:
            stages.ladder(row, kernel).trace({})
        except BoundError:
            return False
    return True


def add_group(unit: Unit, row: Curve) -> None:
    available = (k for k in kernels(row.field) if unit.runs(k) and _serves(k, row))
    unit.list_kernels(f"{row.symbol}_kernels", ((k, _operations(row, k)) for k in available))


def unit(prime: Prime, architecture: str) -> Unit:
    found = Unit(prime.name, architecture)
    available = list(filter(found.runs, kernels(prime)))
    for row in curves_over(prime):
        add_group(found, row)
        for scheme in (scheme for scheme in SIGNATURES if scheme.group is row):
            found.list_kernels(
                f"{scheme.symbol}_kernels", ((k, _qdsa(scheme, k)) for k in available)
            )
    return found


def units(architecture: str) -> dict[str, Callable[[], Unit]]:
    return {name: partial(unit, prime, architecture) for name, prime in PRIMES.items()}
