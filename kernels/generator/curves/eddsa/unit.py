"""A unit for each scheme: constants, the base's table, stages and the list of kernels."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ... import c_text
from ...formulas import once
from ...operations import batches, signing
from ...operations.entry import members
from ...rows import EdDSA
from ...stages.kernel import Kernel
from ...stages.memory import Constant
from ...stages.unit import Members, Unit
from ...table import EDDSA
from ..prime import unit as prime
from . import stages
from .curve import BASE_TEETH, Curve, key_tables
from .scheme import Eddsa


def _montgomery(value: int, modulus: int) -> str:
    return c_text.residue((value << 64 * c_text.word_count(modulus.bit_length())) % modulus)


def _constants(row: EdDSA) -> Members:
    curve, order = Curve(row), row.group.order
    domain = f"{row.domain_label}\0\0".encode() if curve.isogenous else b""
    residues = {
        "a": row.a,
        "d": curve.d,
        "twice_form_d": 2 * curve.form.d,
        "root_of_minus_one": curve.root_of_minus_one,
    }
    shifts = [i * curve.bits // BASE_TEETH // 2 for i in range(key_tables(row))]
    return {
        "portable": f"&kummer_{row.group.symbol}_portable",
        "size": row.public_size,
        "isogenous": int(curve.isogenous),
        "domain": [f"(const uint8_t[]){c_text.array([*domain, 0])}", len(domain)],
        **{name: _montgomery(value, curve.p) for name, value in residues.items()},
        "unscale": _montgomery(pow(4 if curve.isogenous else 1, -1, order), order),
        "root_chain": "(const chain_step[])" + c_text.initializer([*curve.root_chain(), (0, 0)]),
        "plain_d": c_text.residue(curve.d),
        "form_d": c_text.residue(curve.form.d),
        "slope": c_text.residue(curve.slope),
        "twice_montgomery_a": 2 * row.group.a,
        "comb_bits": curve.bits,
        "key_tables": key_tables(row),
        "base_table": Constant(
            f"kummer_{row.symbol}_table", lambda: [x for s in shifts for x in curve.base_table(s)]
        ),
    }


def _routines(row: EdDSA, k: Kernel) -> Members:
    scalar = stages.scalar_kernel(row, k.target.architecture)
    found: dict[str, object] = {"curve": "&curve", "prime": f"&kummer_{row.group.symbol}_{k.name}"}
    found |= {"scalar.limbs": scalar.layout.limbs, "scalar.radix": scalar.layout.radix}
    for job in "power", *once.OPERATIONS:
        found[f"scalar.{job}"] = stages.scalar_routine(row, job, scalar)
    for steps in stages.rounds(row, k):
        member = f"{steps[0]}_only" if len(steps) == 1 else f"double_and_add[{len(steps) - 1}]"
        found[member] = stages.walk(row, steps, k)
    for steps in stages.rounds_in_halves(row, k):
        found[f"two_double_and_add[{len(steps) - 1}]"] = stages.two_walks(row, steps, k)
    if stages.has_two_ladders(row, k):
        found["two_ladders"] = stages.two_ladders(row, k)
    return found


def _operations(row: EdDSA, kernel: Kernel) -> Members:
    found: dict[str, object] = {"details": f"&{kernel.name}"}
    if kernel.lanes > 1:
        found["verify_batch_vartime"] = "eddsa_verify_lanes_vartime"
        return found | batches.sizes(kernel, most=kernel.lanes)
    found |= {
        f"{job}_vartime": f"eddsa_{job}_vartime"
        for job in ("verifying_key_init", "verify", "verify_once")
    }
    scheme = partial(Eddsa, row=row)
    return found | members(row.symbol, row.group.field.name, kernel, scheme, *signing.SIGNING)


def unit(row: EdDSA, architecture: str) -> Unit:
    found = Unit(row.symbol, architecture, beside=[prime.unit(row.group.field, architecture)])
    found.headers.append("eddsa/operations.h")
    found.define("static const eddsa_curve curve", _constants(row))
    available = list(filter(found.runs, stages.kernels_of(row)))
    for kernel in available:
        found.define(f"static const eddsa_routines {kernel.name}", _routines(row, kernel))
    found.list_kernels(f"{row.symbol}_kernels", ((k, _operations(row, k)) for k in available))
    return found


def units(architecture: str) -> dict[str, Callable[[], Unit]]:
    return {row.symbol: partial(unit, row, architecture) for row in EDDSA}
