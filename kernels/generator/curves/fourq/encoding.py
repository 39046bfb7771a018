"""A point as 32 bytes: y's real part, its imaginary part, and the sign of x in the top bit."""

from __future__ import annotations

from functools import partial, reduce
from typing import NamedTuple

from ...fields.mersenne_rings import QuadraticRing
from ...fields.residues import Residue
from ...ir.numbers import Numbers
from ...ir.program import WORD, Program, Value
from ...stages.values import Mask, Words
from .affine import D, Element, P

SIGN_BIT = 255


def is_canonical(key: Words) -> Mask:
    """Both parts of y are below p; and at y = 1 and y = -1, x is zero and has no sign."""

    def formula(ir: Program, a: list[Value]) -> Value:
        numbers, yes = Numbers(ir), ir.constant(WORD)
        masks = [numbers.is_below(part, P) for part in (a[:2], [a[2], ir.low_bits(a[3], 63)])]
        masks += [ir.xor(numbers.equals(a, y | 1 << SIGN_BIT), yes) for y in (1, P - 1)]
        return reduce(partial(ir.logic, "and"), masks)

    return key.test("fourq_is_canonical_key", "an encoder could have written a", formula)


def encode(x: Residue, y: Residue) -> Words:
    """The sign is bit 126 of x's real part, or of the imaginary part if the real one is zero."""

    def formula(ir: Program, y: list[Value], x: list[Value]) -> list[Value]:
        high = ir.select(Numbers(ir).equals(x[:2], 0), x[3], x[1])
        return [*y[:3], ir.logic("or", y[3], ir.shift_left(ir.bit_field([high], 62, 1), 63))]

    meaning = "r = a, with the sign of b at bit 255"
    return y.canonical().map("fourq_encode", meaning, formula, 4, x.canonical())


class Equation(NamedTuple):
    """x^2 v = u, for u = y^2 - 1 and v = d y^2 + 1, which is never zero.

    Write u/v as (a + bi)/m with m real, and let t = a +- sqrt(a^2 + b^2). Then (t + bi) / sqrt(2tm)
    is x or ix. So it takes two powers in GF(p), which a batch does side by side, and no division.
    """

    u: Residue
    v: Residue
    numerator: Residue  # a + bi, and later t + bi

    @staticmethod
    def of(field: QuadraticRing, y: Residue) -> tuple[Equation, Residue]:
        """With a^2 + b^2."""
        yy = y * y
        u, v = yy - 1, yy * D.in_words + 1
        numerator = u * field.conjugate(v)
        return Equation(u, v, numerator), field.norm(numerator)

    def radicand(self, field: QuadraticRing, root: Residue) -> Residue:
        """From that root to 2tm. t is zero only if u is, and then so is x."""
        a, _ = field.parts(self.numerator)
        total = a + root
        t = total.is_zero().select(a - root, total)
        a.assign(t)
        return (t + t) * field.norm(self.v)

    def solve(self, field: QuadraticRing, w: Residue, power: Residue) -> tuple[Residue, Mask]:
        """From w = 2tm and 1 / sqrt(+-w) to x or -x. Only the equation says if there is one."""
        x = field.scaled(self.numerator, power)
        x = field.base.is_one(w * power * power).select(x, x * Element(0, 1).in_words)
        return x, (x * x * self.v).equals(self.u)


def lift(field: QuadraticRing, y: Residue) -> tuple[Residue, Mask]:
    """An x of either sign; and whether (x, y) is on the curve."""
    base = field.base
    with field.op.shared("lift"):
        equation, norm = Equation.of(field, y)
        w = equation.radicand(field, base.at(base.powers.root(norm, base.constant(1)).at))
        return equation.solve(field, w, base.at(base.powers.inverse_root(w).at))


def with_sign(x: Residue, y: Residue, key: Words) -> Residue:
    """x or -x, as the key says."""
    return (encode(x, y).bit(SIGN_BIT) ^ key.bit(SIGN_BIT)).select(-x, x)
