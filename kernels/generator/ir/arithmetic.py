"""Operations within each lane, and what each does to its operands' bounds."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from operator import add, mul, sub

from .bounds import expand, fold_range, is_mask, polynomial_range
from .recorder import Recorder
from .values import IFMA_BITS, WORD, BoundError, Value


class Arithmetic(Recorder):
    # ---- Exact arithmetic ----

    def add(self, a: Value, b: Value) -> Value:
        if a.top == 0 or b.top == 0:
            return a if b.top == 0 else b
        return self.record("add", (a, b), map(add, a.low, b.low), map(add, a.high, b.high))

    def sum(self, terms: Iterable[Value]) -> Value:
        total = self.zero
        for term in terms:
            total = self.add(total, term)
        return total

    def sub(self, a: Value, b: Value) -> Value:
        return self.record("sub", (a, b), map(sub, a.low, b.high), map(sub, a.high, b.low))

    def shift_left(self, a: Value, bits: int) -> Value:
        if bits == 0 or a.top == 0:
            return a
        if a.op == "shift_left":
            return self.shift_left(a.args[0], a.detail + bits)
        if bits == 1:
            return self.add(a, a)
        low, high = (x << bits for x in a.low), (x << bits for x in a.high)
        return self.record("shift_left", (a,), low, high, bits)

    def shift_right(self, a: Value, bits: int) -> Value:
        if bits == 0 or a.top >> bits == 0:
            return self.zero if bits else a
        low, high = (x >> bits for x in a.low), (x >> bits for x in a.high)
        return self.record("shift_right", (a,), low, high, bits)

    def low_bits(self, a: Value, bits: int) -> Value:
        mask = 2**bits - 1
        if a.top <= mask:
            return a
        return self.record("and", (a, self.constant(mask)), 0, (min(x, mask) for x in a.high))

    def fold(self, a: Value, bits: int) -> Value:
        """a's bits from `bits` up, added to those below: the same number modulo 2^bits - 1."""
        if a.top >> bits == 0:
            return a
        ranges = [fold_range(low, high, bits, 1) for low, high in zip(a.low, a.high)]
        return self.narrow(
            self.add(self.low_bits(a, bits), self.shift_right(a, bits)), *zip(*ranges)
        )

    def _check_factors(self, *factors: Value) -> None:
        for factor in factors:
            if factor.top >> self.target.factor_bits:
                raise BoundError(f"{self.name}: the multiplier drops bits of {factor.top:#x}")

    def mul(self, a: Value, b: Value) -> Value:
        """The whole product, on a target without IFMA."""
        assert self.target.factor_bits != IFMA_BITS
        self._check_factors(a, b)
        if a.top == 0 or b.top == 0:
            return self.zero
        return self.record("mul", (a, b), map(mul, a.low, b.low), map(mul, a.high, b.high))

    def mul_low_half(self, a: Value, b: Value) -> Value:
        """(a mod 2^32) b: the truncation comes free with the 32-bit multiplier."""
        assert self.target.factor_bits == 32
        self._check_factors(b)
        high = (min(x, 2**32 - 1) * y for x, y in zip(a.high, b.high))
        return self.record("mul_low_half", (a, b), 0, high) if a.top >> 32 else self.mul(a, b)

    def mul_words(self, a: Value, b: Value) -> Value:
        """A product that fits a word, of factors of any width."""
        low, high = map(mul, a.low, b.low), map(mul, a.high, b.high)
        return self.record("mul_words", (a, b), low, high) if a.top else a

    def _madd(self, op: str, total: Value, a: Value, b: Value, half: Callable[[int], int]) -> Value:
        assert self.target.factor_bits == IFMA_BITS
        self._check_factors(a, b)
        most = [half(x * y) for x, y in zip(a.high, b.high)]
        if max(most) == 0:
            return total
        return self.record(op, (total, a, b), total.low, map(add, total.high, most))

    def madd_low(self, total: Value, a: Value, b: Value) -> Value:
        """total + (a b mod 2^52)"""
        return self._madd("madd_low", total, a, b, lambda x: min(x, 2**IFMA_BITS - 1))

    def madd_high(self, total: Value, a: Value, b: Value) -> Value:
        """total + floor(a b / 2^52)"""
        return self._madd("madd_high", total, a, b, lambda x: x >> IFMA_BITS)

    # ---- Arithmetic modulo 2^64 ----

    def wrapping(self, op: str, a: Value, b: Value) -> Value:
        """`op` is add, sub or mul_words. The result may be any word, unless exact() bounds it."""
        assert op in ("add", "sub", "mul_words") and self.capacity == WORD
        return self.record(op, (a, b), 0, WORD)

    def shift_left_word(self, a: Value, bits: int) -> Value:
        """Drops the bits that leave the word."""
        return self.record("shift_left_word", (a,), 0, WORD, bits)

    def shift_right_signed(self, a: Value, bits: int) -> Value:
        """Of a scalar in two's complement. By 63 bits, it gives a mask."""
        assert self.capacity == WORD and 0 < bits < 64
        return self.record("shift_right_signed", (a,), 0, WORD, bits)

    def exact(self, a: Value, atoms: Collection[Value]) -> Value:
        """Bounds a sum of products whose parts may have wrapped, by multiplying it out in `atoms`.

        a is congruent to that polynomial. So if the polynomial stays within a word, a equals it.
        """
        low, high = polynomial_range(expand(a, atoms), self.tracked)
        if min(low) < 0 or max(high) > WORD:
            raise BoundError(f"{self.name}: a sum may give {min(low):#x}..{max(high):#x}")
        return self.narrow(a, low, high)

    # ---- Logic ----

    def logic(self, op: str, a: Value, b: Value) -> Value:
        """`op` is and, or, xor."""
        if op == "and":
            return self.record(op, (a, b), 0, map(min, a.high, b.high))
        assert op in ("or", "xor")
        if a.top == 0 or b.top == 0:
            return a if b.top == 0 else b
        return self.record(
            op, (a, b), 0, (2 ** max(x).bit_length() - 1 for x in zip(a.high, b.high))
        )

    def xor(self, *terms: Value) -> Value:
        total = self.zero
        for term in terms:
            total = self.logic("xor", total, term)
        return total

    def bit_field(self, words: Sequence[Value], start: int, width: int) -> Value:
        """Bits [start, start + width) of little-endian words."""
        index, shift = divmod(start, 64)
        bits = self.shift_right(words[index], shift)
        if shift + width > 64 and index + 1 < len(words):
            bits = self.logic("or", bits, self.shift_left_word(words[index + 1], 64 - shift))
        return self.low_bits(bits, width)

    def select(self, mask: Value, if_set: Value, if_clear: Value) -> Value:
        if not is_mask(mask):
            raise BoundError(f"{self.name}: selects by a {mask.op} that may not be a mask")
        low, high = map(min, if_set.low, if_clear.low), map(max, if_set.high, if_clear.high)
        return self.record("select", (if_clear, mask, if_set), low, high)

    def choose(self, bits: Sequence[Value], option: Callable[[int], Value]) -> Value:
        """option(i) for the index i whose bits these masks are, by a tree of selections."""
        if not bits:
            return option(0)
        *low, top = bits
        without = self.choose(low, option)
        return self.select(top, self.choose(low, lambda i: option(i + 2 ** len(low))), without)

    def carryless(self, a: Value, i: int, b: Value, j: int) -> Value:
        """In each pair of lanes: word i of a times word j of b, as polynomials over GF(2)."""
        if a.top == 0 or b.top == 0:
            return self.zero
        return self.record("carryless", (a, b), 0, WORD, (i, j))
