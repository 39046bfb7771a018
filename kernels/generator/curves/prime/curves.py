"""Writes one prime's C: constants, comb tables, portable routines and the lists of kernels.

python -m generator.curves.prime.curves DIRECTORY PRIME
"""

from __future__ import annotations

import sys
from pathlib import Path

from ... import c_text
from ...rows import KummerLine, Prime
from ...table import SIGNATURES
from ...targets import c
from . import wide_combs
from .edwards import Curve, EdwardsForm, curves_over, window_bits, window_count
from .kernels import Kernel, exchange_kernels, kernels
from .routines import DECLARATIONS, PRIMES, both_name, comb_name, ladder_name, programs


def _constants(curve: Curve) -> str:
    p, rule, form = curve.field.size, curve.scalar, EdwardsForm(curve)
    members: dict[str, object] = {
        "field": "&field",
        "order": c_text.modulus(curve.order),
        "private_size": curve.private_size,
        "public_size": curve.public_size,
        "rule": c_text.array([rule.factor, rule.top, rule.free, rule.skipped, rule.bits]),
        "reduces_peers": int(curve.standard is not None),
        "table": f"{curve.symbol}_table",
        "windows": window_count(curve),
        "window_bits": window_bits(curve.field),
        "form": "MONTGOMERY" if form.sign == 1 else "MONTGOMERY_NEGATED",
    }
    if isinstance(curve, KummerLine):
        a2, b2, r = curve.a2, curve.b2, 2 ** (64 * c_text.word_count(curve.field.bits))
        fractions = {
            "neutral": (a2, b2),
            "a2": (r * a2, 1),
            "b2": (r * b2, 1),
            "mu": (r * a2**2, a2**2 - b2**2),
            "weight": (r * (a2 + b2), a2 - b2),
            "relation": (r * 16 * (a2 + b2) ** 2, a2 * b2),
            "comb_slope": (r * (a2**2 - b2**2), a2 * b2),
            "comb_offset": (r * b2, a2),
        }
        members["form"] = "KUMMER_LINE"
        members |= {k: c_text.residue(a * pow(b, -1, p) % p) for k, (a, b) in fractions.items()}
    body = "".join(f"    .{name} = {value},\n" for name, value in members.items())
    return (
        f"static const uint64_t {curve.symbol}_table[] = {c_text.array(form.table())};\n"
        f"static const prime_curve {curve.symbol} = {{\n{body}}};\n"
    )


def each_kernel(prime: Prime, text: dict[Kernel, str]) -> str:
    def guarded(k: Kernel) -> str:
        guard = f"#ifdef KUMMER_{k.architecture.upper()}\n{text[k]}\n#endif"
        return guard if k.architecture else text[k]

    return "\n".join(guarded(kernel) for kernel in exchange_kernels(prime) if kernel in text)


def kernel_row(kernel: Kernel, details: str, operations: str) -> str:
    needs = "CPU_ANY" if kernel.backend == "PORTABLE" else f"CPU_{kernel.backend}"
    return f'{{PRIME_KERNEL("{kernel.name}", {needs}, {details}), {operations}}},'


def _kernel_lists(curve: Curve) -> str:
    prime, available = curve.field, exchange_kernels(curve.field)

    def details(k: Kernel) -> str:
        ladder, comb = ladder_name(curve, k), comb_name(prime, k.lender or k)
        divide = (
            "mod_divide_avx2" if k.architecture == "x86" and k.target.lanes > 1 else "mod_divide"
        )
        both = both_name(curve, k.lender or k) if k.together else "NULL"
        return (
            f"prime_routine {ladder}, {comb};\n"
            + f"prime_two_routines {both};\n" * k.together
            + f"const prime_routines kummer_{curve.symbol}_{k.name} = "
            f"{{&{curve.symbol}, {ladder}, {comb}, {both}, {divide}, "
            f"{k.layout.limbs}, {k.layout.radix}, {k.ladders}, "
            f"{wide_combs.function_name(curve, k)}, {k.overrun}}};"
        )

    def listed(symbol: str, single: str, batch: str) -> str:
        rows = {
            k: kernel_row(k, f"kummer_{curve.symbol}_{k.name}", ops)
            for k in available
            if (ops := single if k.ladders == 1 else f"{batch}({k.ladders})")
        }
        body = each_kernel(prime, rows)
        return (
            f"const kummer_kernel kummer_{symbol}_kernels[] = {{\n{body}\n    {{.name = NULL}}}};"
        )

    points = ", LEGENDRE_OPERATIONS" if isinstance(curve, KummerLine) else ""
    return "\n".join(
        [
            each_kernel(prime, {kernel: details(kernel) for kernel in available}),
            listed(curve.symbol, "EXCHANGE_OPERATIONS" + points, "WIDE_BATCH_OPERATIONS"),
            *(
                listed(s.symbol, "QDSA_OPERATIONS", "QDSA_LANES")
                for s in SIGNATURES
                if s.group is curve
            ),
        ]
    )


def source(prime: Prime) -> str:
    curves = curves_over(prime)
    return "\n".join(
        [
            '#include "operations.h"\n#include "portable.h"\n',
            f"static const modulus field = {c_text.modulus(prime.size)};\n",
            *map(_constants, curves),
            *map(wide_combs.source, curves),
            *map(_kernel_lists, curves),
            *(c.function(p, DECLARATIONS) for p in programs(prime, kernels(prime)[0])),
        ]
    )


if __name__ == "__main__":
    Path(sys.argv[1], f"{sys.argv[2]}.c").write_text(source(PRIMES[sys.argv[2]]))
