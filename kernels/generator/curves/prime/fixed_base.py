"""Multiples of the base on a curve's Edwards form, by the comb that suits the kernel.

Across lanes, each lane sums every fourth or eighth window, from a table with those side by side. In
halves, the packed comb runs twice at once, on each half of the usual table. See docs/kernels.md.
"""

from __future__ import annotations

from functools import cache

from ...c_text import word_count
from ...formulas import lane_combs
from ...formulas.combs import window_bits, window_count
from ...stages.kernel import Kernel
from ...stages.memory import Constant, Pointer
from ...stages.values import Words
from ..comb_across import PointInLimbs, comb_across
from . import stages
from .edwards import Curve, EdwardsForm
from .kernels import is_small

edwards_form = cache(EdwardsForm)


def comb_bits(curve: Curve) -> int:
    """How many of a scalar's bits the usual table serves."""
    return window_count(curve) * window_bits(curve.field)


def table(curve: Curve) -> Pointer:
    return Pointer(Constant(f"kummer_{curve.symbol}_table", edwards_form(curve).table))


def _goes_across(curve: Curve, kernel: Kernel) -> bool:
    """With more limbs, a point in each lane takes twice the stack that OpenSSL's own X448 does."""
    return is_small(curve.field) and kernel.packed


def _goes_in_halves(curve: Curve, kernel: Kernel) -> bool:
    """Halves gain nothing where 512 bits take twice as long as 256."""
    is_clamped = curve.rule is None  # so its windows are as many as the prime's stage expects
    return kernel.needs == "WIDE_IFMA" and is_clamped and window_count(curve) % 2 == 0


def _twice_d(curve: Curve, scalar: Words) -> Words:
    form, words = edwards_form(curve), word_count(curve.field.bits)
    return Words.constant(scalar.op, f"{curve.symbol}_twice_d", 2 * form.d % form.p, words)


def _across(curve: Curve, scalar: Words) -> PointInLimbs:
    form, kernel = edwards_form(curve), scalar.op.kernel.base or scalar.op.kernel
    lanes, limbs = 8 if kernel.name == "ifma" else 4, kernel.layout.limbs
    rows = -(-curve.scalar.bits // (lanes * lane_combs.WINDOW_BITS))
    name = f"kummer_{curve.symbol}_table_across{lanes}"
    entries = Constant(name, lambda: lane_combs.table(form, form.half, rows, lanes))
    routines = stages.shares_and_join(curve.field, kernel)
    return comb_across(scalar, rows, lanes, limbs, routines, entries, _twice_d(curve, scalar))


def _in_halves(curve: Curve, scalar: Words) -> PointInLimbs:
    """The lower windows start from the table's first point, and the upper from the neutral one."""
    op, form, windows = scalar.op, edwards_form(curve), window_count(curve) // 2
    starts = Constant(f"kummer_{curve.symbol}_starts", lambda: form.starts([form.start(), (0, 1)]))
    two_combs, add = stages.two_combs_and_sum(curve.field, windows)
    point_words = 4 * op.kernel.layout.limbs
    halves, out = op.scratch("halves", 2 * point_words), op.scratch("sum", point_words)
    masks = scalar.spread(comb_bits(curve))
    op.call(two_combs, halves, masks, table(curve), Pointer(starts), windows)
    op.call(add, out, halves, _twice_d(curve, scalar).at)
    return PointInLimbs.in_order(out)


def multiply_base(curve: Curve, scalars: Words, spares_stack: bool = False) -> PointInLimbs:
    """For a scalar in each of the kernel's lanes, of at most the scalar rule's length.

    A Kummer line's base has order 2l: an odd scalar k acts as the even one, k + l.
    Across AVX2's lanes, the comb takes 3 KB more stack than a packed one.
    """
    op, kernel = scalars.op, scalars.op.kernel
    if _goes_across(curve, kernel) and not (spares_stack and kernel.name == "avx2"):
        return _across(curve, scalars)
    if _goes_in_halves(curve, kernel):
        return _in_halves(curve, scalars)
    masks = scalars.spread(comb_bits(curve), kernel.lanes)
    out = op.scratch("sums", 4 * kernel.layout.limbs * kernel.lanes)
    comb = stages.comb(curve.field, kernel.base or kernel)
    op.call(comb, out, masks, table(curve), window_count(curve))
    return PointInLimbs.in_order(out, kernel.lanes)
