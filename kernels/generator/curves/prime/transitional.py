"""What the hand-written C of EdDSA still needs: kernels/prime/curve.h's structs."""

from __future__ import annotations

from ... import c_text
from ...formulas.combs import window_bits, window_count
from ...stages.kernel import Kernel
from ...stages.memory import Pointer
from ...stages.operation import Operation
from ...stages.unit import Unit
from ...stages.values import Words
from ...table import EDDSA
from . import fixed_base, stages
from .edwards import Curve


def _constants(curve: Curve) -> dict[str, object]:
    p, rule, form = curve.field.size, curve.scalar, fixed_base.edwards_form(curve)
    members: dict[str, object] = {
        "field": f"&(const modulus){c_text.modulus(p)}",
        "order": c_text.modulus(curve.order),
        "private_size": curve.private_size,
        "public_size": curve.public_size,
        "rule": [rule.factor, rule.top, rule.free, rule.skipped, rule.bits],
        "reduces_peers": int(curve.standard is not None),
        "table": fixed_base.table(curve).base,
        "windows": window_count(curve),
        "window_bits": window_bits(curve.field),
        "form": "MONTGOMERY" if form.sign == 1 else "MONTGOMERY_NEGATED",
    }
    return members


def _comb(curve: Curve, k: Kernel) -> Operation:
    parameters = "void *out", "const void *scalars"
    op = Operation(f"{curve.symbol}_comb_{k.name}", k, curve.field.name, parameters)
    words = c_text.word_count(curve.field.bits)
    scalars = Words(op, op.scratch("scalars", words * k.lanes), words)
    for lane in range(k.lanes):
        op.copy(
            scalars.at.at(lane, 8 * words), Pointer("(const uint8_t *)scalars", 72 * lane), words
        )
    point, out = fixed_base.multiply_base(curve, scalars), Pointer("(uint8_t *)out")
    with op.loop(k.layout.limbs) as limb:
        for i, at in enumerate((point.y, point.x, point.z, point.t)):
            op.copy(
                out.at(limb, 32 * k.lanes).at(i, 8 * k.lanes),
                at.at(limb, 8 * point.stride),
                k.lanes,
            )
    return op


def define(unit: Unit, curve: Curve, kernels: list[Kernel]) -> None:
    if all(s.group is not curve for s in EDDSA):
        return
    unit.headers.append("prime/operations.h")
    unit.define(f"static const prime_curve {curve.symbol}", _constants(curve))
    for k in kernels:
        vectors = k.target.architecture == "x86" and k.target.lanes > 1
        routines = {
            "curve": f"&{curve.symbol}",
            "ladder": stages.ladder(curve, k),
            "comb": _comb(curve, k),
            "divide": "mod_divide_avx2" if vectors else "mod_divide",
            "limbs": k.layout.limbs,
            "radix": k.layout.radix,
            "lanes": k.lanes,
            "overrun": stages.ladder_words(curve.field, k) - 4 * k.layout.limbs * k.lanes,
        }
        unit.define(f"const prime_routines kummer_{curve.symbol}_{k.name}", routines)
