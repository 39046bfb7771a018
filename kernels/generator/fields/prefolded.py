"""IFMA products with no upper half, for a prime whose wrap R^n mod p is one small number w.

a b is the sum of b[j] row_j, where row_j = a R^j mod p. A row is a's limbs moved up by j, with
those that pass the top coming round times w. For five limbs:

    row_0     a0    a1    a2    a3    a4
    row_1   w a4    a0    a1    a2    a3
    row_2   w a3  w a4    a0    a1    a2     and so on

So the fold comes before the product, where it can fill a wait for b, and columns stay narrow.
"""

from __future__ import annotations

from ..ir.program import IFMA_BITS
from .field import Element
from .limbs import LimbField, Pair


def carry(f: LimbField, a: Element) -> Element:
    """One round of carries that cuts the top limb at 2^m, so that its products are small."""
    ir, top_bits = f.ir, f.prime.bits - f.radix * (f.n - 1)
    widths = [f.radix] * (f.n - 1) + [top_bits]
    rests = [ir.low_bits(limb, bits) for limb, bits in zip(a, widths)]
    *carries, last = (ir.shift_right(limb, bits) for limb, bits in zip(a, widths))
    lowest = f.add_multiple(rests[0], last, 2**f.prime.bits - f.prime.size)
    return [lowest, *map(ir.add, rests[1:], carries)]


def _rows(f: LimbField, a: Element) -> list[Element]:
    """If w a[i] is too wide for the multiplier, what it has above R joins the row's next limb."""
    ir, ((_, wrap),) = f.ir, f.wraps
    wrapped = [ir.mul_words(limb, ir.constant(wrap)) for limb in a]
    if not any(limb.top >> IFMA_BITS for limb in wrapped):
        return [wrapped[f.n - j :] + a[: f.n - j] for j in range(f.n)]
    rests = [ir.low_bits(limb, f.radix) for limb in wrapped]
    carried = f.add([*rests[1:], a[0]], [ir.shift_right(limb, f.radix) for limb in wrapped])
    return [a] + [[rests[-j], *carried[-j:], *a[1 : f.n - j]] for j in range(1, f.n)]


def product(f: LimbField, a: Element, b: Element) -> Element:
    """Of carried factors. Only the high halves of the top column's products are left to fold."""
    ir, rows = f.ir, _rows(f, a)
    tops = [ir.zero]  # their sums, each narrow enough to be a factor
    for row, limb in zip(rows, b):
        if tops[-1].top + (row[-1].top * limb.top >> IFMA_BITS) >> IFMA_BITS:
            tops.append(ir.zero)
        tops[-1] = ir.madd_high(tops[-1], row[-1], limb)
    weight = ir.constant(f.wraps[0][1] << IFMA_BITS - f.radix)

    def pairs(k: int) -> list[Pair]:
        own = [(row[k], limb) for row, limb in zip(rows, b)] if k >= 0 else []
        return own + [(top, weight) for top in tops if k == 0]

    return list(map(f.columns(pairs), range(f.n)))
