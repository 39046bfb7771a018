"""Writes a scheme's C: constants, the base's table, portable routines and the list of kernels.

python -m generator.curves.eddsa.constants DIRECTORY SYMBOL
"""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path

from ... import c_text
from ...ir.program import Program
from ...rows import EdDSA
from ...targets import c
from ..prime.curves import each_kernel, kernel_row
from ..prime.kernels import Kernel
from .curve import BASE_TEETH, Curve, key_tables
from .routines import (
    SCALAR_JOBS,
    SCHEMES,
    has_two_ladders,
    kernels_of,
    portable,
    rounds,
    rounds_in_halves,
    routine_name,
    scalar_kernel,
)

TYPES = {"out": "uint64_t *", "masks": "const uint8_t *", "count": "size_t "}


def _function(program: Program) -> str:
    declarations = [TYPES.get(name, "const uint64_t *") + name for name in program.arguments]
    return c.function(program, declarations)


def _montgomery(value: int, modulus: int) -> str:
    return c_text.residue((value << 64 * c_text.word_count(modulus.bit_length())) % modulus)


def _constants(row: EdDSA) -> str:
    curve, order = Curve(row), row.group.order
    domain = f"{row.domain_label}\0\0".encode() if curve.isogenous else b""
    residues = {
        "a": row.a,
        "d": curve.d,
        "twice_form_d": 2 * curve.form.d,
        "root_of_minus_one": curve.root_of_minus_one,
    }
    members = {
        "portable": f"&kummer_{row.group.symbol}_portable",
        "size": row.public_size,
        "isogenous": int(curve.isogenous),
        "domain": f"{{domain, {len(domain)}}}",
        **{name: _montgomery(value, curve.p) for name, value in residues.items()},
        "unscale": _montgomery(pow(4 if curve.isogenous else 1, -1, order), order),
        "root_chain": "root_chain",
        "plain_d": c_text.residue(curve.d),
        "form_d": c_text.residue(curve.form.d),
        "slope": c_text.residue(curve.slope),
        "twice_montgomery_a": 2 * row.group.a,
        "comb_bits": curve.bits,
        "key_tables": key_tables(row),
        "base_table": f"{row.symbol}_table",
    }
    shifts = [i * curve.bits // BASE_TEETH // 2 for i in range(key_tables(row))]
    table = [word for shift in shifts for word in curve.base_table(shift)]
    chain = ", ".join(map(c_text.array, [*curve.root_chain(), (0, 0)]))
    body = "".join(f"    .{name} = {value},\n" for name, value in members.items())
    return (
        f"extern const prime_routines kummer_{row.group.symbol}_portable;\n"
        f"static const uint8_t domain[] = {c_text.array([*domain, 0])};\n"
        f"static const chain_step root_chain[] = {{{chain}}};\n"
        f"static _Alignas(64) const uint64_t {row.symbol}_table[] =\n"
        f"    {c_text.array(table)};\n"
        f"static const eddsa_curve curve = {{\n{body}}};\n"
    )


def _routines(row: EdDSA, k: Kernel) -> str:
    """The kernel's eddsa_routines, after the declarations that it needs."""
    form, scalar = f"kummer_{row.group.symbol}_{k.name}", scalar_kernel(row, k.architecture)
    found = [  # (member, type, name)
        (
            f"scalar.{job}",
            "power" if job == "power" else "operation",
            routine_name(row, [job], scalar),
        )
        for job in SCALAR_JOBS
    ]
    for steps in rounds(row, k):
        member = f"{steps[0]}_only" if len(steps) == 1 else f"double_and_add[{len(steps) - 1}]"
        found.append(
            (member, "walk" if "add" in steps else "doubling", routine_name(row, steps, k))
        )
    for steps in rounds_in_halves(row, k):
        name = routine_name(row, ("two", *steps), k)
        found.append((f"two_double_and_add[{len(steps) - 1}]", "walk", name))
    if has_two_ladders(row, k):
        found.append(("two_ladders", "ladder", routine_name(row, ("two", "ladders"), k)))
    members = {"curve": "&curve", "prime": f"&{form}"}
    members |= {"scalar.limbs": str(scalar.layout.limbs), "scalar.radix": str(scalar.layout.radix)}
    members |= {member: name for member, _, name in found}
    declarations = "".join(f"eddsa_{kind} {name};\n" for _, kind, name in found)
    body = "".join(f"    .{member} = {value},\n" for member, value in members.items())
    return (
        f"extern const prime_routines {form};\n{declarations}"
        f"static const eddsa_routines {k.name} = {{\n{body}}};"
    )


def _kernel_list(row: EdDSA) -> str:
    prime = row.group.field

    def listed(k: Kernel) -> str:
        if k.ladders > 1:
            return kernel_row(k, k.name, f"EDDSA_LANES({k.ladders})")
        with_mulx = replace(k, backend=f"{k.backend} | CPU_BMI") if k.architecture == "x86" else k
        return kernel_row(with_mulx, k.name, "EDDSA_OPERATIONS")

    rows = each_kernel(prime, {k: listed(k) for k in kernels_of(row)})
    listing = f"kummer_{row.symbol}_kernels[] = {{\n{rows}\n    {{.name = NULL}}}}"
    declared = each_kernel(prime, {k: _routines(row, k) for k in kernels_of(row)})
    return f"{declared}\nconst kummer_kernel {listing};\n"


def source(row: EdDSA) -> str:
    return "\n".join(
        [
            '#include "eddsa/operations.h"\n#include "portable.h"\n',
            _constants(row),
            _kernel_list(row),
            *(_function(trace()) for trace in portable(row).values()),
        ]
    )


if __name__ == "__main__":
    Path(sys.argv[1], f"{sys.argv[2]}.c").write_text(source(SCHEMES[sys.argv[2]]))
