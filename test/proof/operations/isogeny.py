"""The map from a comb's Edwards form to RFC 8032's curve. For Ed25519 they are the same curve.

tests/test_group_laws.py proves that Ed448's keeps sums, and that on points of odd order neither
denominator is zero.
"""

from __future__ import annotations

from typing import Any

from model.eddsa import EdDSA

from ..refusal import Refusal

Fraction = tuple[Any, Any]


def to_ed448(x: Any, y: Any, c: Any, d: Any) -> list[Fraction]:
    """The form has this d, and c^2 is -(A + 2) for X448's A."""
    e = (y * y * d + 1) * c
    n, m = -(x * e), y + y
    return [((n + n) * m, n * n + m * m), (n * n - m * m, m * m + e * (y * y + 1) * c)]


def constants(scheme: EdDSA) -> tuple[int, int]:
    a, p = scheme.row.group.a, scheme.p
    return pow(-a - 2, (p + 1) // 4, p), (2 - a) * pow(2 + a, -1, p) % p


def image(scheme: EdDSA, x: Any, y: Any) -> list[Fraction]:
    return to_ed448(x, y, *constants(scheme)) if scheme.strict else [(x, 1), (y, 1)]


def factor(scheme: EdDSA, generator: tuple[int, ...]) -> int:
    """The multiple of the generator that maps to the scheme's base."""
    point = tuple(a * pow(b, -1, scheme.p) % scheme.p for a, b in image(scheme, *generator))
    times = 4 if scheme.strict else 1
    if point != scheme.multiply(times, scheme.row.base):
        raise Refusal("its table is not that of the scheme's base")
    return pow(times, -1, scheme.group.order)
