"""Writes the algorithm table as C."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

from . import c_text, limits
from .rows import EdDSA, Group, LadderGroup, Signature
from .table import EDDSA, GROUPS, HYBRIDS, SIGNATURES


def list_macro(name: str, rows: Sequence[str]) -> str:
    return f"#define {name}(X)" + "".join(f" \\\n    X({row})" for row in rows) + "\n"


def header() -> str:
    def listed(rows: Sequence[Group | Signature | EdDSA]) -> list[str]:
        return [f'{row.symbol}, "{row.name}", "{row.oid}"' for row in rows]

    capitals = [f'{row.symbol}, "{row.name.upper()}", "{row.oid}"' for row in EDDSA]
    hybrids = [
        f'{h.symbol}, "{h.name}", {h.tls_id:#x}, "{h.kem}", {h.group.symbol}, {h.security_bits}'
        for h in HYBRIDS
    ]
    return "\n".join(
        [
            "#pragma once",
            list_macro("KUMMER_BUILT_IN_GROUPS", listed([g for g in GROUPS if not g.standard])),
            list_macro("KUMMER_STANDARD_GROUPS", listed([g for g in GROUPS if g.standard])),
            list_macro("KUMMER_SIGNATURES", listed(SIGNATURES)),
            list_macro("KUMMER_STANDARD_SIGNATURES", listed(EDDSA)),
            list_macro("KUMMER_STANDARD_SIGNATURES_IN_CAPITALS", capitals),
            list_macro("KUMMER_HYBRIDS", hybrids),
        ]
    )


def _definition(row: Group | Signature | EdDSA) -> str:
    group = row if isinstance(row, Group) else row.group
    members: dict[str, object] = {
        "name": row.name,
        "oid": row.oid,
        "tls_id": row.tls_id,
        "private_size": row.private_size,
        "public_size": row.public_size,
        "bits": group.bits,
        "security_bits": group.security_bits,
    }
    if isinstance(row, Group):
        members |= {"kem_id": row.kem_id, "digest": row.kem_digest, "standard": bool(row.standard)}
    else:
        members |= {"tls_name": row.symbol, "digest": row.digest}
        members |= {"signature_size": row.signature_size, "hash_size": row.hash_size}
    if isinstance(row, EdDSA):
        members |= {"standard": True, "domain_label": row.domain_label}
        members |= {"bits": 8 * row.public_size}
    if isinstance(row, LadderGroup) and row.standard:
        members |= {"clamp_low_bits": row.scalar.skipped, "clamp_top_bit": row.scalar.bits - 1}
    members = {name: json.dumps(value) for name, value in members.items()}
    members["kernels"] = f"KERNELS_OF({row.symbol})"
    return f"const kummer_algorithm kummer_{row.symbol} = {c_text.initializer(members)};\n"


def source(rows: Sequence[Group | Signature | EdDSA]) -> str:
    return "\n".join(['#include "algorithm.h"', *map(_definition, rows)])


def write(directory: Path) -> None:
    limits.enforce(GROUPS, SIGNATURES)
    (directory / "table.h").write_text(header())
    (directory / "table.c").write_text(source(GROUPS + SIGNATURES + EDDSA))
