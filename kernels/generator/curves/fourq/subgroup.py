"""Whether a point has the prime order N, by Tate pairings [Kos22].

The group is Z/56N x Z/7, and 56 divides p^2 - 1. So A is a multiple of G just if it pairs to 1 with
a point of order 8, and with two that span those of order 7. For T of order n that says: f(A) / f(G)
is an n-th power, where the function f has the divisor n (T) - n (O).
"""

from __future__ import annotations

from functools import cache, reduce
from operator import add, and_
from typing import Any

from ...fields.mersenne_rings import QuadraticRing, stage
from ...fields.quadratic import Quadratic
from ...fields.residues import Residue
from ...stages.values import Mask, Words
from .affine import BASE, NEUTRAL, ONE, Element, Point

# Any pair that generates the 392 points of small order would do.
ORDER_56 = Point(
    Element(0x159DB63C49E4415B3D7B93050FC4369B, 0x376985FDC464B3D4A2BA2B9C59D770F8),
    Element(0x015D122F9E13C4AAE45A99EF95700688, 0x374C3F6B6C3EE4D068A528D86B78E627),
)
ORDER_7 = Point(
    Element(0x0BDA5DD35B06CD16EB2F61D809BBC075, 0x3245EB20498FCC25BF5E100CE72FB792),
    Element(0x044F5C04F9E1817E4927E0FCF03148A9, 0x4492F0881FF0EDA5F9BA9D7D66A2E929),
)
ZERO = Element(0)
Triple = tuple[Element, ...]  # a point (U : V : Z) of the Montgomery form, or a line's coefficients


def _on_montgomery_form(x: Any, y: Any, one: Any) -> tuple[Any, Any, Any]:
    """u = (1 + y)/(1 - y) and v = u/x. At the point of order 2, all three are 0."""
    return (one + y) * x, one + y, (one - y) * x


def _line(*points: Point) -> Triple:
    """Through two points: their cross product, scaled so that its first coefficient is 1."""
    a, b = (
        (ZERO, ZERO, ONE) if p.y == -ONE else _on_montgomery_form(p.x, p.y, ONE) for p in points
    )
    line = [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)]
    return tuple(c / next(c for c in line if c != ZERO) for c in line)


def _miller(l1: Any, l2: Any, l3: Any, l4: Any, z: Any) -> tuple[Any, Any]:
    """f = L1^4 L3 / (L2^2 L4 Z^2), as a fraction, from the values of _lines()."""
    l1, l2 = l1 * l1, l2 * z
    return l1 * l1 * l3, l2 * l2 * l4


@cache
def _lines(t: Point) -> tuple[list[Triple], Element]:
    """The tangents at T, -2T and 4T; the vertical at -8T, or at infinity if that is O; and 1/f(G).

    The tangent at P has the zeros 2 (P) + (-2P), so L1^4 L3 / L2^2 has 8 (T) + (-8T).
    """
    points = t, -(2 * t), 4 * t, -(8 * t)
    lines = list(map(_line, points, points[1:]))
    lines.append((ZERO, ZERO, ONE) if points[3] == NEUTRAL else _line(points[3], NEUTRAL))
    base = _on_montgomery_form(BASE.x, BASE.y, ONE)
    values = [reduce(add, map(Element.__mul__, line, base)) for line in lines]
    numerator, denominator = _miller(*values, base[2])  # type: ignore[call-arg]
    return lines, denominator / numerator


def _pairing(t: Point, point: tuple[Residue, ...]) -> tuple[Residue, Residue]:
    """f(A) / f(G), as a fraction. A part is 0 only if A has small order."""

    def value(line: Triple) -> Residue:
        terms = (w if c == ONE else w * c.in_words for c, w in zip(line, point) if c != ZERO)
        return reduce(add, terms)

    lines, scale = _lines(t)
    numerator, denominator = _miller(*map(value, lines), point[2])  # type: ignore[call-arg]
    return numerator * scale.in_words, denominator


def _squarings(f: Quadratic) -> None:
    def step(state: list[Any]) -> list[Any]:
        reals = [limb for part in f.parts(state[1]) for limb in f.base.square(part)]
        return [f.square(state[0]), reals]

    f.store("r", *f.loop("count", [f.load("r", 0), f.load("r", 1)], step, {}))


def has_prime_order(field: QuadraticRing, x: Residue, y: Residue) -> Mask:
    """An element is an 8th power if 124 squarings make it real, and a 7th if its norm's power
    (p - 1)/7 is 1. That exponent is 42 times 001 and then 0 in binary: 124 squarings too.
    """
    op, point = field.op, _on_montgomery_form(x, y, field.constant(1))
    meaning = "`count` times: squares r's first element, and each part of its second."
    squarings = stage(field.kernel, "squarings", "r count", meaning, _squarings)
    powers = Words.new(op, "powers", 2 * field.words)
    octic, septics = field.at(powers.at), field.parts(field.at(powers.at.at(field.words, 8)))

    # To divide is to multiply by the conjugate, up to an 8th power; or by a 6th power, up to a 7th.
    numerator, denominator = _pairing(7 * ORDER_56, point)
    octic.assign(numerator * field.conjugate(denominator))
    for septic, t in zip(septics, (8 * ORDER_56, ORDER_7)):
        numerator, denominator = map(field.norm, _pairing(t, point))
        septic.assign(numerator * (denominator * denominator * denominator).squared())

    # runs[n] has each norm to the power whose bits are n times 001. A step joins two such runs.
    runs, length = {1: [septic.variable() for septic in septics]}, 1
    for more in 1, 2, 1, 5, 10, 1, 21:
        op.call(squarings, powers.at, 3 * more)
        runs[length := length + more] = list(map(Residue.__mul__, septics, runs[more]))
        for septic, product in zip(septics, runs[length]):
            septic.assign(product)
    op.call(squarings, powers.at, 1)
    is_imaginary, is_real = (part.is_zero() for part in field.parts(octic))
    is_real_and_not_zero = is_real & (is_imaginary ^ is_real)
    return reduce(and_, map(field.base.is_one, septics), is_real_and_not_zero)
