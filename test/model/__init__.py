"""Every algorithm in plain big integers: slow, leaky and easy to check by eye.

It takes the curves' constants from the table, and from the file of curves that $KUMMER_CURVES
names, if any. It takes no formula or rule from the kernels.
"""

from __future__ import annotations

import os

from generator import curve_file, rows, table

from .eddsa import EdDSA, shake256
from .fourq import FourQ
from .ladders import BinaryEdwards, BinaryKummer, Kummer, Montgomery, Standard
from .protocol import Group, Refused, Scheme, Status, number, octets
from .signatures import QDSA, SchnorrQ, sha512

__all__ = ["EDDSA", "GROUPS", "SCHEMES", "Group", "Refused", "Scheme", "Status", "number", "octets"]


def _group(row: rows.Group) -> Group:
    match row:
        case rows.KummerLine():
            return Kummer(row)
        case rows.MontgomeryCurve():
            return Standard(row) if row.standard else Montgomery(row)
        case rows.BinaryKummerLine():
            return BinaryKummer(row)
        case rows.BinaryEdwardsCurve():
            return BinaryEdwards(row)
        case rows.FourQCurve():
            return FourQ(row)
    raise TypeError(f"no model of {row.name}")


def _scheme(group: Group) -> Scheme:
    if isinstance(group, Kummer):
        return QDSA(group)
    assert isinstance(group, FourQ)
    return SchnorrQ(group)


FILE_ROWS = curve_file.read(os.environ.get("KUMMER_CURVES"))
GROUPS = {row.name: _group(row) for row in (*table.GROUPS, *FILE_ROWS)}
SCHEMES = {row.name: _scheme(GROUPS[row.group.name]) for row in table.SIGNATURES}
EDDSA = {
    row.name: EdDSA(GROUPS[row.group.name], row, sha512 if row.digest == "SHA512" else shake256)
    for row in table.EDDSA
}
