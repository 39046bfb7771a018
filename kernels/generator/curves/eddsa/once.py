"""Verifying with no square root and no table. docs/eddsa.md has the argument, in these names.

With h = w / t, the equation is S = [t]R + [w]K, for S = [t s]B. Ladders give u of both terms on the
Montgomery curve, from y alone. If the equation holds, those fix the x of R and of K. So it holds
just if the two candidates for x are on the curve, with the signs that the bytes say.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...fields.residues import Residue
from ...stages.memory import Pointer
from ...stages.values import Array, Mask, Words
from ..prime.stages import ladder, ladder_words
from . import stages
from .scheme import Eddsa, Fraction


class Multiples(NamedTuple):
    """The u of [k]U and of [k + 1]U."""

    product: Fraction
    following: Fraction


def u_of(scheme: Eddsa, y: Residue) -> Fraction:
    """(1 + y) / (1 - y), or for Ed448 y^2 / x^2."""
    if not scheme.curve.isogenous:
        return Fraction(1 + y, 1 - y)
    yy = y * y
    xx = scheme.square_of_x(yy)
    return Fraction(yy * xx.denominator, xx.numerator)


# ---- Multiplying ----


def two_ladders(
    scheme: Eddsa, points: Sequence[Pointer], scalars: Sequence[Words], bits: str
) -> list[Pointer]:
    """The limbs of R's and K's multiples, for scalars of at most so many bits."""
    op, layout = scheme.op, scheme.op.kernel.layout
    out = op.scratch("products", 8 * layout.limbs)
    with op.shared("ladders"):
        both, us = Array[Words](op, 2), op.scratch("us", 4 * layout.limbs)
        both[0], both[1] = scalars
        masks = Words(op, both[0].at, 2 * both[0].count).spread(2 * scheme.curve.bits)
        with op.shared("us"):
            parts = (part for point in points for part in u_of(scheme, scheme.read(point).y))
            for i, part in enumerate(parts):
                scheme.field.to_limbs(us.at(i, 8 * layout.limbs), part.canonical(), layout)
        op.call(stages.two_ladders(scheme.row, op.kernel), out, masks.at(bits, 1) + -1, us, bits)
    return [out.at(half, 32 * layout.limbs) for half in range(2)]


def one_ladder(scheme: Eddsa, key: Pointer, h: Words) -> Pointer:
    """The same for K alone, by X25519's or X448's own ladder, which takes an affine u."""
    op, group, bits = scheme.op, scheme.row.group, scheme.row.group.order.bit_length()
    u = op.scratch("u", op.kernel.layout.limbs)
    with op.shared("u"):
        x, z = u_of(scheme, scheme.read(key).y)
        scheme.field.to_limbs(u, (x / z).canonical(), op.kernel.layout)
    out = op.scratch("products", ladder_words(group.field, op.kernel))
    op.call(ladder(group, op.kernel), out, h.spread(bits) + (bits - 1), u, bits)
    return out


def read_multiples(scheme: Eddsa, limbs: Pointer) -> Multiples:
    layout = scheme.op.kernel.layout
    x, z, *following = (scheme.field.from_limbs(limbs.at(i, 8), layout, 4) for i in range(4))
    return Multiples(Fraction(x, z), Fraction(*following))


# ---- Solving for x ----


def relation(scheme: Eddsa, a: Fraction, b: Fraction, c: Fraction) -> tuple[Residue, Residue]:
    """N(a, b, c) = (ab + 1)(a + b) + 2Aab - (a - b)^2 c, times az^2 bz^2 cz; and (a - b) az bz.

    If c is the u of the other two's sum, N is 2B times the product of their v.
    """
    (ax, az), (bx, bz), (cx, cz) = a, b, c
    # Neighbouring products do not wait for each other.
    a_sum, b_sum = ax + az, bx + bz
    left, right, both = ax * bz, bx * az, a_sum * b_sum
    total, gap = left + right, left - right
    ab, squared_gap, first = left * right, gap * gap, (both - total) * total
    second, third = 2 * scheme.row.group.a * ab, squared_gap * cx
    return (first + second) * cz - third, gap


def _to_ed448(scheme: Eddsa, twisted_x: Fraction, y: Residue) -> Fraction:
    """By X = c x y / (2 - x^2 - y^2), where x^2 is known from y."""
    yy = y * y
    xx = scheme.square_of_x(yy)
    return Fraction(
        twisted_x.numerator * ((2 - yy) * xx.denominator - xx.numerator),
        twisted_x.denominator * (scheme.curve.c * y * xx.denominator),
    )


def _is_on_curve(scheme: Eddsa, x: Residue, y: Residue) -> Mask:
    xx = scheme.square_of_x(y * y)
    return (x * x * xx.denominator).equals(xx.numerator)


def _ratios(
    scheme: Eddsa, u_s: Fraction, ys: Sequence[Residue], multiples: Sequence[Multiples | None]
) -> Iterator[tuple[Fraction, Residue]]:
    """u(R) N(u(S), u(P), u(Q)) / N(u(R), u(P), u(P + R)), times the square of u(S)'s denominator;
    and a gap that is 0 if u(S) is u(P). Then the same for K.
    """
    us = [u_of(scheme, y) for y in ys]
    # If t is 1, P is R; and N(u, u, c) does not depend on c.
    found = [own or Multiples(u, u) for own, u in zip(multiples, us)]
    for y, u, (product, following), (other, _) in zip(ys, us, found, reversed(found)):
        lower = relation(scheme, u, product, following)[0]
        upper, gap = relation(scheme, u_s, product, other)
        ratio = Fraction(
            u.numerator * u.denominator * following.denominator * upper, other.denominator * lower
        )
        yield _to_ed448(scheme, ratio, y) if scheme.curve.isogenous else ratio, gap


def is_sum(
    scheme: Eddsa,
    s: Sequence[Residue],
    encodings: Sequence[Pointer],
    multiples: Sequence[Multiples | None],
    key_is_negated: Mask,
) -> Mask:
    """Whether S = (X, Y, Z) is P + Q. If t is 1, R has no multiples.

    It refuses with SMALL_ORDER where the argument does not apply. Each quantity that must not be 0
    is a factor of a gap, of a candidate, or of the divisor, which then makes the candidates 0.
    """
    (x, y, z), (r, key) = s, map(scheme.read, encodings)
    with scheme.op.shared("ratios"):  # whose frame is gone before the division's comes
        u_s = Fraction(z + y, z - y)
        ((r_x, r_z), r_gap), ((k_x, k_z), k_gap) = _ratios(scheme, u_s, (r.y, key.y), multiples)
        r_x, k_x, gaps = r_x * k_z, k_x * r_z, r_gap * k_gap
        # Dividing each by v(S) (Z - Y)^2 = Z (Z + Y) (Z - Y) / X gives -x.
        divisor = z * u_s.numerator * u_s.denominator * (r_z * k_z)
    factor = x / divisor
    r_x, k_x = (r_x * factor).canonical(), (k_x * factor).canonical()
    (r_x.is_zero() | k_x.is_zero() | gaps.is_zero()).refuse("SMALL_ORDER")

    # As x is not 0, it is odd just if -x is even.
    r_sign = r_x.bit(0) ^ scheme.is_odd(r)
    key_sign = k_x.bit(0) ^ scheme.is_odd(key) ^ key_is_negated
    return r_sign & key_sign & _is_on_curve(scheme, r_x, r.y) & _is_on_curve(scheme, k_x, key.y)
