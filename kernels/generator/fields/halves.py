"""Four elements on eight lanes: their lower limbs in the lower four, and the rest in the upper.

With h values and t = R^h, value i holds limbs i and h + i: it stands for (low + t high) R^i. The
prime must give t^2 = c + d t, for c and d so small that a limb times t^2 still fits the multiplier.
Then a R^j mod p needs no carry, and a product is a sum of such rows, as in prefolded.py:

    a b = the sum of b_j (a R^j), for each of b's 2h limbs, copied to both halves

The row for j is a's values moved up by j. Those that pass the top come round times t or t^2.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from ..ir.program import IFMA_BITS, BoundError, Lanes, Value
from .field import Element
from .limbs import LimbField

OTHER_HALF = (4, 5, 6, 7, 0, 1, 2, 3)
NEIGHBOURS = (1, 0, 3, 2, 5, 4, 7, 6)
Term = tuple[int, Value, Value]  # a column, and two factors


def in_both(lanes: Lanes) -> Lanes:
    """These of four lanes, and the same of the upper four."""
    return (*lanes, *(4 + lane for lane in lanes))


class Halves:
    def __init__(self, whole: LimbField) -> None:
        """`whole` is the same field with an element in each lane."""
        self.whole, self.ir, self.h, self.radix = whole, whole.ir, whole.n // 2, whole.radix
        wraps = dict(whole.wraps)
        self.c, self.d = wraps.pop(0), wraps.pop(self.h, 0)
        if wraps or whole.n % 2:
            raise BoundError(f"{self.ir.name}: t^2 is not c + d t")

    def split(self, a: Element) -> Element:
        """From an element of `whole` that is the same in both halves."""
        return [self.ir.blend(low, high, (4, 5, 6, 7)) for low, high in zip(a, a[self.h :])]

    def join(self, a: Element) -> Element:
        """The way back."""
        return [self.ir.pick_pairs(x, x, pairs * 2) for pairs in ((0, 1), (2, 3)) for x in a]

    def _by_half(self, low: int, high: int) -> Value:
        return self.ir.constant((low,) * 4 + (high,) * 4)

    def _factors_of_t(self, a: Value, multiple: int = 1) -> list[tuple[Value, Value]]:
        """t (low + t high) = c high + t (low + d high), as a sum of products."""
        return [
            (a, self._by_half(0, self.d * multiple)),
            (self.ir.permute(a, OTHER_HALF), self._by_half(self.c * multiple, multiple)),
        ]

    def _add_times_t(self, total: Value, a: Value) -> Value:
        for x, factor in self._factors_of_t(a):
            if self.ir.madd_high(total, x, factor) is not total:
                raise BoundError(f"{self.ir.name}: a limb times t is too wide")
            total = self.ir.madd_low(total, x, factor)
        return total

    def carry(self, a: Element) -> Element:
        ir = self.ir
        rests = [ir.low_bits(value, self.radix) for value in a]
        *carries, last = (ir.shift_right(value, self.radix) for value in a)
        return [self._add_times_t(rests[0], last), *map(ir.add, rests[1:], carries)]

    def negate(self, a: Element, lanes: Lanes) -> Iterable[Value]:
        floor = [max(x.high[half + i] for i in lanes) for half in (0, 4) for x in a]
        bias = self.whole.bias(floor)
        for value, low, high in zip(a, bias, bias[self.h :]):
            yield self.ir.subtract_from((low,) * 4 + (high,) * 4, value, in_both(lanes))

    def hadamard(self, a: Element) -> Element:
        """As lanes.hadamard()."""
        swapped = [self.ir.permute(value, NEIGHBOURS) for value in a]
        return list(map(self.ir.add, swapped, self.negate(a, (1, 3))))

    def _rows(self, a: Element) -> Callable[[int], Value]:
        """Value k of a R^j, for the argument k - j."""
        f, zero, h = self.whole, self.ir.zero, self.h

        @cache
        def row(i: int) -> Value:
            if i >= -h:
                return a[i] if i >= 0 else self._add_times_t(zero, a[i + h])
            total = f.add_multiple(zero, a[i + 2 * h], self.c)
            return f.add_multiple(total, row(i + h), self.d) if self.d else total

        return row

    def _sum(self, terms: Iterable[Term]) -> Element:
        """A column's high halves belong to the next, and the last one's to t times the first."""
        ir, gap = self.ir, IFMA_BITS - self.radix
        lows, highs = [ir.zero] * self.h, [ir.zero] * self.h
        for k, x, y in terms:
            highs[k], lows[k] = ir.madd_high(highs[k], x, y), ir.madd_low(lows[k], x, y)
        for x, factor in self._factors_of_t(highs[-1], 2**gap):
            highs[0], lows[0] = ir.madd_high(highs[0], x, factor), ir.madd_low(lows[0], x, factor)
        return [lows[0], *(ir.add(x, ir.shift_left(y, gap)) for x, y in zip(lows[1:], highs))]

    def _limbs_in_turn(self) -> list[int]:
        """Value 0 comes last, as its carry has to change halves."""
        return sorted(range(2 * self.h), key=lambda j: j % self.h == 0)

    def _columns(self) -> range:
        return range(self.h - 1, -1, -1)

    def mul(self, a: Element, b: Element, lanes: Callable[[Value, int], Value]) -> Element:
        """Of carried factors. lanes(value, half) puts b's four lanes from that half in both."""
        row, h = self._rows(a), self.h
        limbs = ((j, lanes(b[j % h], j // h)) for j in self._limbs_in_turn())
        return self._sum((k, row(k - j), limb) for j, limb in limbs for k in self._columns())

    def own_lanes(self, value: Value, half: int) -> Value:
        return self.ir.permute(value, tuple(range(4 * half, 4 * half + 4)) * 2)

    def square(self, a: Element) -> Element:
        """The product of values i and j comes twice, so it is done once with a doubled factor."""
        row, h = self._rows(a), self.h

        def terms() -> Iterable[Term]:
            for j in self._limbs_in_turn():
                limb = self.own_lanes(a[j % h], j // h)
                for k in self._columns():
                    if (k - j) % h == j % h:
                        yield k, row(k - j), limb
                    elif (k - j - 1) % h < (j - 1) % h:
                        yield k, row(k - j), self.ir.add(limb, limb)

        return self._sum(terms())

    def last_lane_factor(self, x: Element) -> Callable[[Element, Lanes], Element]:
        """What multiplies a carried element's last lane by x, and the others by small constants.

        The four lanes share the work: each takes a quarter of that lane's limbs, and x's rows for
        them. Then they are added up.
        """
        ir, h, row = self.ir, self.h, self._rows(x)
        groups = range(0, h, 2)

        def shared_out(k: int, i: int) -> Value:
            """Of the rows for limbs i, i + 1, h + i and h + i + 1."""
            low, high = (
                ir.blend(row(k - j), row(k - j - 1) if i + 1 < h else ir.zero, in_both((1, 3)))
                for j in (i, h + i)
            )
            return ir.blend(low, high, in_both((2, 3)))

        rows = {(k, i): shared_out(k, i) for i in groups for k in range(h)}

        def multiply(a: Element, others: Lanes) -> Element:
            pairs = {i: ir.pair_up(a[i], 1, a[min(i + 1, h - 1)], 1) for i in reversed(groups)}
            limbs = ((i, ir.permute(pair, (2, 3, 6, 7) * 2)) for i, pair in pairs.items())
            shares = self._sum((k, rows[k, i], x) for i, x in limbs for k in self._columns())
            result, last = [], in_both((3,))
            for value, share in zip(a, shares):
                total = ir.mul_words(value, ir.constant((*others, 0) * 2))
                two = ir.add(share, ir.permute(share, NEIGHBOURS))
                total = ir.add_in(total, two, last)
                result.append(ir.add_in(total, ir.permute(two, in_both((2, 3, 0, 1))), last))
            return result

        return multiply


def regrouped(f: LimbField, limbs: Sequence[Value], radix: int) -> Element:
    """The same number as limbs of this other radix, as an element of f."""
    ir, result = f.ir, [f.ir.zero] * f.n
    for i, rest in enumerate(limbs):
        k, shift = divmod(i * radix, f.radix)
        while rest.top:
            kept = f.radix - shift if k + 1 < f.n else 64
            result[k] = ir.add(result[k], ir.shift_left(ir.low_bits(rest, kept), shift))
            rest, k, shift = ir.shift_right(rest, kept), k + 1, 0
    return result
