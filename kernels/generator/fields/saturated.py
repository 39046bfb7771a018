"""Arithmetic modulo p = 2^m - c on whole words, for a carry flag and a 64 x 64 multiplier.

An element is n words, and need not be below p. With W = 2^64, W^n is a small number modulo p: the
*wrap*. A product has 2n words, and is reduced by adding the upper n, times the wrap, to the lower.

A product comes out *tight*: barely above 2^m. Where the top word has bits to spare, the sum of two
tight elements is a factor as it stands. Otherwise it has one more word, until carry() folds that.
"""

from __future__ import annotations

from collections.abc import Sequence

from ..c_text import split, word_count
from ..ir.bounds import fold_range
from ..ir.numbers import Number, Numbers
from ..ir.program import WORD, Program, Value
from ..rows import Prime
from .field import Element, Field
from .limbs import LimbField

HEADROOM_BITS = 8  # of a factor above 2^m, at most: more would make a product's upper half longer


class Saturated(Field):
    radix, value_bytes = 64, 8

    def __init__(self, program: Program, prime: Prime) -> None:
        super().__init__(program)
        self.prime, self.numbers, self.n = prime, Numbers(program), word_count(prime.bits)
        self.m, self.c = prime.bits, 2**prime.bits - prime.size
        self.wrap = self.c << 64 * self.n - self.m
        self.limit = 2 ** min(64 * self.n, self.m + HEADROOM_BITS) - 1

    # ---- Elements as numbers ----

    def _element(self, a: Number) -> Element:
        return self.numbers.padded(a, self.n)

    def ceilings(self) -> list[int]:
        return split(self.limit, 64, self.n)

    def reduced_ceilings(self) -> list[int]:
        """Those of a number below 2^m."""
        return split(2**self.m - 1, 64, self.n)

    def _first_guess(self) -> list[int]:
        """Tight, with a thousandth to spare."""
        *below, top = self.reduced_ceilings()
        return [*below, min(top + (top >> 10), WORD)]

    def constant(self, value: int) -> Element:
        return self._element(self.numbers.constant(value % self.prime.size))

    def from_words(self, words: Sequence[Value]) -> Element:
        """For a number below 2^m."""
        return [*words[:-1], self.ir.low_bits(words[-1], (self.m - 1) % 64 + 1)]

    def select(self, mask: Value, if_set: Element, if_clear: Element) -> Element:
        return super().select(mask, self.carry(if_set), self.carry(if_clear))

    def swap_if(self, mask: Value, a: Element, b: Element) -> tuple[Element, Element]:
        return super().swap_if(mask, self.carry(a), self.carry(b))

    # ---- Reduction ----

    def _fold(self, a: Number) -> Number:
        """One step towards the limit. A lone carry out of the top word needs no shift."""
        numbers, bits = self.numbers, 64 * self.n
        if self.c > WORD:
            return self._fold_golden(a)
        if a.high >> bits == 1 and fold_range(a.low, a.high, bits, self.wrap)[1] <= self.limit:
            return numbers.fold(a, bits, self.wrap)
        return numbers.fold(a, self.m, self.c)

    def _fold_golden(self, a: Number) -> Number:
        """For p = t^2 - t - 1 and h = h0 + t h1: h t^2 = h + (h1 + t h0) + t h1.

        Those are h, h rotated by half its length, and h without its lower half.
        """
        numbers, ir, (middle, shift) = self.numbers, self.ir, divmod(self.m // 2, 64)
        assert self.c == 2 ** (self.m // 2) + 1 and self.m == 64 * self.n and shift
        if a.high >> self.m < 2**shift:
            return numbers.fold(a, self.m, self.c)
        low, high = numbers.split(a, self.m)
        h = numbers.padded(high, self.n)
        turned = h[middle:] + h[: middle + 1]
        rotated = [ir.funnel(word, above, shift) for word, above in zip(turned, turned[1:])]
        upper = [ir.logic("and", h[middle], ir.constant(2**64 - 2**shift)), *h[middle + 1 :]]
        total = numbers.add(numbers.add(low, high), numbers.of(rotated))
        return numbers.add(total, numbers.of(upper), middle)

    def _carried(self, a: Element) -> Number:
        def folded() -> Number:
            number = self.numbers.of(a)
            while number.high > self.limit:
                number = self._fold(number)
            return number

        return self.ir.remember(tuple(a), folded)

    def carry(self, a: Element) -> Element:
        return self._element(self._carried(a))

    def _plus_multiple(self, total: Number, a: Number, factor: int) -> Element:
        """total + a factor, tight, in two carry chains. Each word of a gives (low, high):

            total +    low0   low1   low2   low3   high3      and q is what lies above bit m
                  +    c q    high0  high1  high2

        The first sum is cut at bit m. The second row has room for c q, and is small beside 2^m.
        """
        numbers, ir = self.numbers, self.ir
        lows, highs = zip(*(ir.mul_wide(ir.constant(factor), word) for word in a.words))
        first = numbers.add(total, numbers.of([*lows, highs[-1]]))
        rest, q = numbers.split(first, self.m)
        (multiple,) = numbers.scale(q, ir.constant(self.c)).words
        return self._element(numbers.add(rest, numbers.of([multiple, *highs[:-1]])))

    def _reduce(self, wide: Number) -> Element:
        """Shifts do it without the multiplier if c is 1, or is long. They also serve a wrap that
        is too wide for _plus_multiple(), whose c q is about as large and must fit a word.
        """
        if self.c > WORD:  # a few bits are left above the top word: see _term()
            return self._element(self._fold(wide))
        if self.c == 1 or 2 * self.wrap > WORD:
            return self.carry(self._element(self._fold(self._fold(wide))))
        return self._plus_multiple(*self.numbers.split(wide, 64 * self.n), self.wrap)

    # ---- Operations ----

    def _term(self, a: Element) -> Number:
        """Where c is long, folding a sum costs the same whether or not its terms were folded."""
        return self.numbers.of(a) if self.c > WORD else self._carried(a)

    def add(self, a: Element, b: Element) -> Element:
        return self._element(self.numbers.add(self._term(a), self._term(b)))

    def sub(self, a: Element, b: Element) -> Element:
        """Adds a multiple of p first or, if that has no room, takes off the wrap for a borrow."""
        numbers, p, bits = self.numbers, self.prime.size, 64 * self.n
        x, y = self._term(a), self._term(b)
        most = y.high | 2 ** (bits - 64) - 1  # as its top word alone shows, to a prover too
        bias = -(-most // p) * p
        borrows_once = 2**bits < 2 * y.high < 3 * p and y.high + self.wrap <= 2**bits
        if (x.high + bias) >> bits and self.wrap <= WORD and borrows_once:
            return self._element(numbers.fold(numbers.sub(x, y), bits, self.wrap))
        return self._element(numbers.sub(numbers.add(x, numbers.constant(bias)), y))

    def _diagonal(self, a: Element, b: Element, d: int) -> Number:
        """The products a[i] b[i + d] lie side by side. This is their sum, divided by W^d."""
        row = self.numbers.product(a[0], b[d])
        for i in range(1, self.n - d):
            row = self.numbers.join(row, self.numbers.product(a[i], b[i + d]), 2 * i)
        return row

    def mul(self, a: Element, b: Element) -> Element:
        """The shortest diagonals go first, so that no chain runs on past its own products."""
        numbers, a, b = self.numbers, self.carry(a), self.carry(b)
        total = numbers.constant(0)
        for d in reversed(range(self.n)):
            total = numbers.add(self._diagonal(a, b, d), total, 1)
            total = numbers.add(total, self._diagonal(b, a, d)) if d else total
        return self._reduce(total)

    def square(self, a: Element) -> Element:
        numbers, a = self.numbers, self.carry(a)
        cross = numbers.constant(0)
        for d in reversed(range(1, self.n)):
            cross = numbers.add(self._diagonal(a, a, d), cross, 1)
        twice = numbers.add(cross, cross)
        return self._reduce(numbers.add(self._diagonal(a, a, 0), twice, 1))

    def scale(self, a: Element, factor: int) -> Element:
        if self.c > WORD:
            return self._element(self.numbers.scale(self._carried(a), self.ir.constant(factor)))
        return self._plus_multiple(self.numbers.constant(0), self._carried(a), factor)


PrimeField = LimbField | Saturated
