"""A unit for each scheme: its list of kernels, and the routines that kernels/eddsa/ calls."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ..c_text import split, word_count
from ..curves.eddsa import stages
from ..curves.eddsa.curve import key_tables
from ..curves.eddsa.scheme import Eddsa, constants
from ..curves.eddsa.stages import ADD, DOUBLE
from ..operations import batches, signing
from ..operations import eddsa as operations
from ..operations.entry import Entry, members
from ..rows import EdDSA
from ..stages.function import name_of
from ..stages.kernel import Kernel
from ..stages.memory import Constant, Pointer
from ..stages.operation import Operation
from ..stages.unit import Members, Unit
from ..table import EDDSA
from . import prime


def _operation(row: EdDSA, kernel: Kernel, entry: Entry) -> Operation:
    name = f"{row.symbol}_{entry.member}_{kernel.name}"
    op = Operation(name, kernel, row.group.field.name, entry.parameters)
    entry.body(Eddsa(op, row), *(Pointer(name_of(p)) for p in entry.parameters))
    return op


def _routines(row: EdDSA, kernel: Kernel) -> Members:
    """An eddsa_routines."""
    group, words = row.group, word_count(row.group.field.bits)
    order = split(group.cofactor * group.order, 64, words)
    found: dict[str, object] = {
        "words": words,
        "limbs": kernel.layout.limbs,
        "lanes": kernel.lanes,
        "curve_order": Constant(f"kummer_{row.symbol}_curve_order", lambda: order),
        "base_tables": Constant(f"kummer_{row.symbol}_table", constants(row).base_tables),
        "key_tables": key_tables(row),
        "needs_exact_h": not constants(row).isogenous,
        "double_only": stages.rounds(row, DOUBLE, kernel),
        "add_only": stages.rounds(row, ADD, kernel),
        "has_two_ladders": stages.has_two_ladders(row, kernel),
    }
    in_halves = stages.has_combs_in_halves(row, kernel)
    for count in stages.additions_in_whole_rounds(row, kernel):
        member = f"{'two_' * in_halves}double_and_add[{count}]"
        found[member] = stages.rounds(row, DOUBLE + ADD * count, kernel, in_halves)
    entries = [*operations.FOR_ANY_LANES, *operations.FOR_ONE_LANE * (kernel.lanes == 1)]
    return found | {entry.member: _operation(row, kernel, entry) for entry in entries}


def _members(row: EdDSA, kernel: Kernel) -> Members:
    """Of kernel.h. Two ladders at once come closest to a prepared key's speed."""
    found: dict[str, object] = {"details": f"&{kernel.name}"}
    if kernel.lanes > 1:
        found["verify_batch_vartime"] = "eddsa_verify_batch_vartime"
        return found | batches.sizes(kernel, most=kernel.lanes)
    found["verify_vartime"] = "eddsa_verify_vartime"
    found["verify_once_vartime"] = "eddsa_verify_once_vartime"
    found["verifications_before_preparing"] = 3 if stages.has_two_ladders(row, kernel) else 1
    scheme, entries = partial(Eddsa, row=row), signing.SIGNING
    prepare = operations.verifying_key_init_vartime
    return found | members(row.symbol, row.group.field.name, kernel, scheme, *entries, prepare)


def unit(row: EdDSA, architecture: str) -> Unit:
    found = Unit(row.symbol, architecture, beside=[prime.unit(row.group.field, architecture)])
    found.headers.append("eddsa/verify.h")
    available = list(filter(found.runs, stages.kernels_of(row)))
    for kernel in available:
        found.define(f"static const eddsa_routines {kernel.name}", _routines(row, kernel))
    found.list_kernels(f"{row.symbol}_kernels", ((k, _members(row, k)) for k in available))
    return found


def units(architecture: str) -> dict[str, Callable[[], Unit]]:
    return {row.symbol: partial(unit, row, architecture) for row in EDDSA}
