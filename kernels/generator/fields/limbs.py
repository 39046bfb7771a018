"""Arithmetic modulo p = 2^m - c on unsaturated limbs: what all multipliers share.

An element is n limbs, and stands for the sum of a[i] R^i, where R = 2^radix. A product has 2n
*columns* of the same weights. R^n is a small multiple of 2^m, so modulo p it is a small number:
the *wrap*. Folding adds each high column, times the wrap, to the column n places below:

    columns    0   1  ...  n-1 | n  n+1 ... 2n-1
               ^   ^        ^    |   |       |
               +---|--------|----+   |       |      each times R^n mod p
                   +--------|--------+       |
                            +----------------+

Sums and products are left uncarried, and a multiplication carries its operands if their bounds say
that it must. So a sum of two products costs one carry, not three. The thresholds here only choose
among ways to compute: the IR checks the bounds of whichever is chosen.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cache

from ..c_text import split
from ..ir.program import BoundError, Lanes, Program, Value
from ..rows import Prime
from ..stages.kernel import LimbLayout
from .field import Element, Field

Columns = Callable[[int], Value]
Pair = tuple[Value, Value]


class LimbField(Field):
    headroom: float  # a factor's limbs are at most this multiple of 2^radix

    def __init__(self, program: Program, prime: Prime, layout: LimbLayout) -> None:
        super().__init__(program)
        self.prime, self.layout = prime, layout
        self.n, self.radix, self.value_bytes = layout.limbs, layout.radix, 8 * program.target.lanes
        self.limit = min(int(self.headroom * 2**self.radix), 2**program.target.factor_bits - 1)
        self.limits = [self.limit] * (self.n - 1) + [2**31 - 1 if layout.wide_top else self.limit]
        # The wrap's limbs that are not zero: one, or two for 2^448 - 2^224 - 1.
        excess = split(2 ** (self.radix * self.n) % prime.size, self.radix, self.n)
        self.wraps = [(limb, factor) for limb, factor in enumerate(excess) if factor]

    # ---- What depends on the multiplier ----

    @abstractmethod
    def columns(self, pairs: Callable[[int], Sequence[Pair]]) -> Columns:
        """The product whose k-th coefficient is the sum of x y over pairs(k)."""

    @abstractmethod
    def product(self, a: Element, b: Element) -> Columns:
        """The same for two factors, which are one object in a square."""

    @abstractmethod
    def add_multiple(self, total: Value, a: Value, factor: int) -> Value:
        """total + a factor"""

    def pieces(self, column: Value, factor: int, onto: Value) -> tuple[Value, Value]:
        """column * factor, as a share for the limb `onto` and one for the limb above."""
        ir = self.ir
        if self.fits(column, factor, onto):
            return self.add_multiple(ir.zero, column, factor), ir.zero
        if factor.bit_count() == 1:
            kept = self.radix - factor.bit_length() + 1
            return self.shifted_sum(ir.low_bits(column, kept), factor), ir.shift_right(column, kept)
        low, high = ir.low_bits(column, self.radix), ir.shift_right(column, self.radix)
        return self.add_multiple(ir.zero, low, factor), self.add_multiple(ir.zero, high, factor)

    def fits(self, column: Value, factor: int, onto: Value) -> bool:
        """Whether the folded limb would leave room to add or subtract two such limbs.

        It also gets the upper piece of the column below, and a subtraction's bias exceeds what is
        subtracted by less than R. A loop widens its bounds a little, so a 64th is kept back.
        """
        from_below = (self.ir.capacity >> self.radix) * factor
        room = self.ir.capacity - self.ir.capacity // 64
        return 2 * (column.top * factor + onto.top + from_below) + 2**self.radix <= room

    def shifted_sum(self, a: Value, factor: int) -> Value:
        """a factor, as a sum of shifts."""
        if self.layout.word_products and factor.bit_count() > 1:
            return self.ir.mul_words(a, self.ir.constant(factor))
        bits = (bit for bit in range(factor.bit_length()) if factor >> bit & 1)
        return self.ir.sum(self.ir.shift_left(a, bit) for bit in bits)

    # ---- Reduction ----

    def fold(self, column: Columns) -> Element:
        """Brings 2n columns down to n.

        Column k >= n goes to column k - n + limb for each limb of the wrap, in two pieces if it is
        too wide: the second lands one column higher. Where that is n or more, it folds again. So
        total(k) is column k with all that lands on it, and shares(k) is what total(k) passes down.
        """
        ir, n = self.ir, self.n

        @cache
        def shares(k: int, limb: int, factor: int) -> tuple[Value, Value]:
            if not n <= k < 2 * n or total(k).top == 0:
                return ir.zero, ir.zero
            return self.pieces(total(k), factor, column(k - n + limb))

        @cache
        def total(k: int) -> Value:
            parts = []
            for limb, factor in self.wraps:
                parts += [shares(k + n - limb - above, limb, factor)[above] for above in (1, 0)]
            return ir.add(ir.sum(parts), column(k))

        return [total(k) for k in range(n)]

    def add_at(self, a: Element, k: int, value: Value, multiple: int = 1) -> None:
        """Adds multiple value 2^(radix k) to a, for k up to n."""
        for limb, factor in self.wraps if k == self.n else [(k, 1)]:
            a[limb] = self.add_multiple(a[limb], value, factor * multiple)

    def carry_limbs(self, a: Element, limbs: Sequence[int]) -> None:
        """Moves what these limbs hold above R to the limbs after them, all at once."""
        carries = {}
        for i in limbs:
            kept = self.radix
            if self.layout.wide_top and i == self.n - 1:
                kept = min(max(kept, a[i].top.bit_length() - 32), 31)
            carries[i] = self.ir.shift_right(a[i], kept), 2 ** (kept - self.radix)
            a[i] = self.ir.low_bits(a[i], kept)
            if i - 1 in carries:
                self.add_at(a, i, *carries.pop(i - 1))
        for i, carry in carries.items():
            self.add_at(a, i + 1, *carry)

    def _too_wide(self, a: Element) -> list[int]:
        return [i for i, (limb, limit) in enumerate(zip(a, self.limits)) if limb.top > limit]

    def carry(self, a: Element) -> Element:
        """If every carry fits in the headroom, one round does them all, side by side. Otherwise
        a carry must pass on what it receives, so a few chains run upwards. Stragglers come last.
        """
        if not self._too_wide(a):
            return a
        a, top = list(a), max(limb.top for limb in a)
        chains = self.n if 2**self.radix + (top >> self.radix) <= self.limit else self.layout.chains
        starts = [self.n * i // chains for i in range(chains + 1)]
        for step in range(-(-self.n // chains)):
            self.carry_limbs(a, [s + step for s, end in zip(starts, starts[1:]) if s + step < end])
        for _ in range(self.n):
            wide = self._too_wide(a)
            if not wide:
                return a
            self.carry_limbs(a, wide)
        raise BoundError(f"{self.ir.name}: the carries do not settle")

    # ---- Operations ----

    def constant(self, value: int | Lanes) -> Element:
        lanes = [split(x % self.prime.size, self.radix, self.n) for x in self.ir.lanes(value)]
        return [self.ir.constant(limb) for limb in zip(*lanes)]

    def from_words(self, words: Sequence[Value]) -> Element:
        """For a number below 2^m."""
        starts = range(0, self.n * self.radix, self.radix)
        return [self.ir.bit_field(words, s, min(self.radix, self.prime.bits - s)) for s in starts]

    def bias(self, floor: Sequence[int]) -> list[int]:
        """`floor`, and the limbs of what it lacks to be a multiple of p."""
        short = -sum(limb << self.radix * i for i, limb in enumerate(floor)) % self.prime.size
        return [limb + more for limb, more in zip(floor, split(short, self.radix, self.n))]

    def bias_of_ones(self, floor: Sequence[int]) -> list[int] | None:
        """A bias whose odd limbs are all ones, so that an xor subtracts from them.

        The even limbs then make up for two. None unless that is small beside `floor`, and fits.
        """
        ones = [2 ** x.bit_length() - 1 if i % 2 else x for i, x in enumerate(floor)]
        short = -sum(limb << self.radix * i for i, limb in enumerate(ones)) % self.prime.size
        bias = [
            x if i % 2 else x + (short >> self.radix * i) % 4**self.radix
            for i, x in enumerate(ones)
        ]
        fits = all(x + most < self.ir.capacity - 4**self.radix for x, most in zip(bias, floor))
        return bias if fits and max(floor) >= 4**self.radix else None

    def add(self, a: Element, b: Element) -> Element:
        return [self.ir.add(x, y) for x, y in zip(a, b)]

    def sub(self, a: Element, b: Element) -> Element:
        ir, bias = self.ir, self.bias([limb.top for limb in b])
        return [ir.sub(ir.add(x, ir.constant(c)), y) for x, y, c in zip(a, b, bias)]

    def ceilings(self) -> list[int]:
        return self.limits

    def _between_rounds(self, a: Element) -> Element:
        """A round's first sums come before its carry, which then serves both."""
        return a

    def _first_guess(self) -> list[int]:
        return []

    def mul(self, a: Element, b: Element) -> Element:
        return self.fold(self.product(self.carry(a), self.carry(b)))

    def square(self, a: Element) -> Element:
        a = self.carry(a)
        return self.fold(self.product(a, a))

    def scale(self, a: Element, factor: int | Lanes) -> Element:
        """a times a small constant, which may differ between lanes."""
        a, constant = self.carry(a), self.ir.constant(factor)
        return self.fold(self.columns(lambda k: [(a[k], constant)] if 0 <= k < self.n else []))


def antidiagonal(a: Element, b: Element, k: int) -> list[Pair]:
    """The pairs whose products make coefficient k of a b."""
    return [(x, b[k - i]) for i, x in enumerate(a) if 0 <= k - i < len(b)]
