"""From any 256-bit scalar to the masks of its signed digits, which entries.py describes."""

from __future__ import annotations

from ...fields.scalars import Scalars
from ...ir.program import WORD, Program, Value
from ...stages.operation import Operation
from ...stages.values import Words
from . import lattice, tables
from .affine import N

TOP_DIGIT = lattice.DIGITS - 1


def scalars_of(op: Operation) -> Scalars:
    return Scalars(op, "fourq", N, digest_size=64)


def _parts(ir: Program, *words: list[Value]) -> list[Value]:
    """scalar UNIT + OFFSET, less each vector of the basis so many times, modulo 2^64."""
    (scalar,), *weights = words
    rows = [
        (scalar, lattice.UNIT),
        *((w, [-z for z in b]) for (w,), b in zip(weights, lattice.BASIS)),
    ]
    parts = [ir.constant(offset & WORD) for offset in lattice.OFFSET]
    for factor, row in rows:
        products = [ir.mul_wide(factor, ir.constant(z & WORD))[0] for z in row]
        parts = [ir.wrapping("add", product, part) for product, part in zip(products, parts)]
    return [*parts[1:], parts[0]]


def decompose(scalar: Words) -> Words:
    """Parts t1, t2, t3 and t0, whose digits over the table of a point Q add up to [7 scalar]Q.

    This is Babai's rounding [Bab86]: a vector's weight is floor(scalar slope + intercept). As
    lattice.py proves that the parts fit in a word, they need only the weights' low words.
    """
    op, weights = scalar.op, []
    with op.shared("decompose"):
        for j, slope in enumerate(lattice.ROUNDED_SLOPES):
            line = scalars_of(op).product_plus(
                scalar,
                Words.constant(op, f"fourq_slope{j}", slope, 4),
                Words.constant(op, f"fourq_intercept{j}", lattice.ROUNDED_INTERCEPTS[j] << 192, 4),
            )
            weights.append(Words(op, line.at.at(4, 8), 1))
        meaning = "r = the parts of a scalar whose low word is a, for the weights b to e"
        return Words(op, scalar.at, 1).map("fourq_parts", meaning, _parts, 4, *weights)


def for_comb(scalar: Words) -> Words:
    """The number whose bits are the signed comb's digits."""
    scalars = scalars_of(scalar.op)
    one, offset = scalars.constant("one", 1), scalars.constant("comb_offset", tables.COMB_OFFSET)
    return scalars.multiply_add(scalar, one, offset)
