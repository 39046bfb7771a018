"""Integers of several words, whose carry chains are as long as their bounds need and no longer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce

from .bounds import fold_range
from .program import WORD, BoundError, Program, Value


@dataclass(frozen=True)
class Number:
    """Words, lowest first, of an integer in [low, high]: in two's complement if low < 0."""

    words: tuple[Value, ...]
    low: int
    high: int


def _length(low: int, high: int) -> int:
    bits = max(high, ~low).bit_length() + (low < 0)
    return max(-(-bits // 64), 1)


class Numbers:
    def __init__(self, program: Program) -> None:
        self.ir = program
        self._known: dict[tuple[Value, ...], Number] = {}

    def _trimmed(self, words: Sequence[Value]) -> tuple[Value, ...]:
        while len(words) > 1 and words[-1] is self.ir.zero:
            words = words[:-1]
        return tuple(words)

    def _number(self, words: Sequence[Value], low: int, high: int) -> Number:
        """Drops the words that the bounds leave empty, and tells the top one its share of them."""
        words = words[: _length(low, high)]
        if low < 0:
            return Number(tuple(words), low, high)
        if words[-1].op not in ("constant", "state"):
            self.ir.narrow(words[-1], [0], [high >> 64 * (len(words) - 1)])
        number = Number(self._trimmed(words), low, high)
        self._known[number.words] = number
        return number

    def of(self, words: Sequence[Value]) -> Number:
        """These words as a number, with the best bounds known of them together."""
        low = sum(word.low[0] << 64 * i for i, word in enumerate(words))
        high = sum(word.top << 64 * i for i, word in enumerate(words))
        return self._known.get(self._trimmed(words), Number(self._trimmed(words), low, high))

    def constant(self, value: int) -> Number:
        return self.of([self.ir.constant(value >> 64 * i & WORD) for i in range(_length(0, value))])

    def padded(self, a: Number, length: int) -> list[Value]:
        if a.low < 0:
            raise BoundError(f"{self.ir.name}: a number may be negative, and must be folded first")
        return [*a.words, *[self.ir.zero] * (length - len(a.words))]

    def product(self, x: Value, y: Value) -> Number:
        """Of two words."""
        is_short = x.op == "constant" and 0 < x.top * y.top <= WORD
        words = [self.ir.mul_words(y, x)] if is_short else self.ir.mul_wide(x, y)
        return self._number(words, x.low[0] * y.low[0], x.top * y.top)

    def join(self, a: Number, b: Number, shift: int) -> Number:
        """a + 2^(64 shift) b, where they do not overlap."""
        assert len(a.words) <= shift
        words = self.padded(a, shift) + self.padded(b, 1)
        return self._number(words, a.low + (b.low << 64 * shift), a.high + (b.high << 64 * shift))

    def _chain(self, a: Number, b: Number, shift: int, flag: Value, low: int, high: int) -> Number:
        """a + 2^(64 shift) b + flag, which the caller has shown to lie in [low, high]."""
        length = _length(low, high)
        words = self.padded(a, length)
        for i, term in zip(range(shift, length), self.padded(b, length)):
            words[i], flag = self.ir.add_words(words[i], term, flag)
        return self._number(words, low, high)

    def add(self, a: Number, b: Number, shift: int = 0) -> Number:
        """a + 2^(64 shift) b"""
        low, high = a.low + (b.low << 64 * shift), a.high + (b.high << 64 * shift)
        return self._chain(a, b, shift, self.ir.zero, low, high)

    def _subtract(self, a: Number, b: Number, flag: Value, low: int, high: int) -> Number:
        length, words = _length(low, high), []
        for x, y in list(zip(self.padded(a, length), self.padded(b, length)))[:length]:
            word, flag = self.ir.sub_words(x, y, flag)
            words.append(word)
        return self._number(words, low, high)

    def sub(self, a: Number, b: Number) -> Number:
        return self._subtract(a, b, self.ir.zero, a.low - b.high, a.high - b.low)

    def _minus(self, words: Sequence[Value], constant: int) -> tuple[list[Value], Value]:
        """The difference's words, and a mask: whether it is negative."""
        difference, borrow = [], self.ir.zero
        for word, part in zip(words, self.padded(self.constant(constant), len(words)), strict=True):
            word, borrow = self.ir.sub_words(word, part, borrow)
            difference.append(word)
        return difference, self.ir.mask_of(borrow)

    def is_below(self, words: Sequence[Value], bound: int) -> Value:
        """A mask."""
        return self._minus(words, bound)[1]

    def equals(self, words: Sequence[Value], constant: int) -> Value:
        """A mask."""
        differences = map(self.ir.xor, words, self.padded(self.constant(constant), len(words)))
        return self.is_below([reduce(partial(self.ir.logic, "or"), differences)], 1)

    def reduce_once(self, a: Number, modulus: int) -> list[Value]:
        """a mod `modulus`, in as many words as that has, for an a below twice as much."""
        if a.high >= 2 * modulus:
            raise BoundError(f"{self.ir.name}: one subtraction cannot reduce {a.high:#x}")
        length = _length(0, modulus)
        words = self.padded(a, length)
        difference, is_reduced = self._minus(words, modulus)
        return [self.ir.select(is_reduced, *pair) for pair in zip(words[:length], difference)]

    def reduce(self, a: Number, modulus: int) -> list[Value]:
        """a mod `modulus`, by long division in which a product estimates each word of the quotient.

        Let t = floor(a / 2^s) be a's top 64 bits, and 2^k the modulus's top bit. The estimate is
        t floor(2^(k + 64) / modulus) / 2^64, rounded down: short of t 2^k / modulus by less than 2.
        """
        ir, k = self.ir, modulus.bit_length() - 1
        reciprocal = ir.constant(2 ** (k + 64) // modulus)
        while a.high >= 2 * modulus:
            s = max(a.high.bit_length() - 64, 0)
            _, estimate = ir.mul_wide(reciprocal, ir.bit_field(a.words, s, 64))
            if s >= k:
                (index, shift), left = divmod(s - k, 64), 2**s + (2 * modulus << s - k)
            else:
                index, shift, left = 0, 0, 2**s + modulus + (modulus >> k - s) + 1
                estimate = ir.shift_right(estimate, k - s)
            multiple = self.scale(self.constant(modulus << shift), estimate)
            a = self._subtract(a, self.shift_left(multiple, 64 * index), ir.zero, 0, left)
        return self.reduce_once(a, modulus)

    def complement(self, a: Number, bits: int) -> Number:
        """2^bits - 1 - a, by flipping bits."""
        if a.high >> bits:
            raise BoundError(f"{self.ir.name}: {a.high:#x} has more than {bits} bits")
        ones = self.constant(2**bits - 1)
        words = list(map(self.ir.xor, self.padded(a, len(ones.words)), ones.words))
        return self._number(words, ones.low - a.high, ones.high - a.low)

    def scale(self, a: Number, factor: Value) -> Number:
        """a times one word. The even words' products lie side by side, and so do the odd ones'."""
        products = [self.product(factor, word) for word in self.padded(a, 1)]
        rows = [self.constant(0)] * 2
        for i, product in enumerate(products):
            rows[i % 2] = self.join(rows[i % 2], product, i) if i else product
        low, high = a.low * factor.low[0], a.high * factor.top
        return self._chain(rows[0], rows[1], 0, self.ir.zero, low, high)

    def shift_left(self, a: Number, bits: int) -> Number:
        ir, (index, shift), words = self.ir, divmod(bits, 64), self.padded(a, 1)
        if shift:
            pairs = zip([ir.zero, *words], [*words, ir.zero])
            words = [ir.funnel(below, word, 64 - shift) for below, word in pairs]
        return self._number([ir.zero] * index + words, a.low << bits, a.high << bits)

    def _times(self, a: Number, factor: int) -> Number:
        """For a constant that is one word, or else a sum of few powers of two."""
        if 1 < factor <= WORD:
            return self.scale(a, self.ir.constant(factor))
        bits = (bit for bit in range(factor.bit_length()) if factor >> bit & 1)
        return reduce(self.add, (self.shift_left(a, bit) if bit else a for bit in bits))

    def split(self, a: Number, bits: int) -> tuple[Number, Number]:
        """a mod 2^bits, and floor(a / 2^bits)."""
        ir, (index, shift) = self.ir, divmod(bits, 64)
        if a.low >= 0 and a.high >> bits == 0:
            return a, self.constant(0)
        words, low, high = self.padded(a, index + 2), a.low >> bits, a.high >> bits
        if shift == 63 and ir.target.bit_to_flag:
            words[index], flag = ir.take_top_bit(words[index])
            above = self.of(words[index + 1 :])
            quotient = self._chain(above, above, 0, flag, low, high)
        else:
            pairs = list(zip(words[index:], [*words[index + 1 :], ir.zero]))[: _length(low, high)]
            quotient = self._number(
                [ir.funnel(x, y, shift) if shift else x for x, y in pairs], low, high
            )
            words[index] = ir.low_bits(words[index], shift) if shift else ir.zero
        return self.of(words[: index + 1]), quotient

    def fold(self, a: Number, bits: int, factor: int = 1, onto: Number | None = None) -> Number:
        """(a mod 2^bits) + factor floor(a / 2^bits) + onto: the same modulo 2^bits - factor."""
        ir, nothing = self.ir, self.constant(0)
        low, high = fold_range(a.low, a.high, bits, factor)
        if low < 0:
            raise BoundError(f"{ir.name}: a fold may leave {low:#x}")
        if a.low < 0:
            folded = self._fold_sign(a, bits, factor, low, high)
        elif factor == 1 and a.high >> bits == 1 and bits % 64 == 63 and ir.target.bit_to_flag:
            *words, top = a.words
            top, flag = ir.take_top_bit(top)
            rest, onto = self.of([*words, top]), onto or nothing
            return self._chain(rest, onto, 0, flag, low + onto.low, high + onto.high)
        else:
            rest, quotient = self.split(a, bits)
            folded = self._chain(rest, self._times(quotient, factor), 0, ir.zero, low, high)
        return self.add(folded, onto) if onto else folded

    def _fold_sign(self, a: Number, bits: int, factor: int, low: int, high: int) -> Number:
        """For a in [-2^bits, 2^bits): the quotient is 0 or -1, and bit `bits` says which."""
        ir, (index, shift) = self.ir, divmod(bits, 64)
        if a.low >> bits < -1 or a.high >> bits or len(a.words) <= index:
            raise BoundError(f"{ir.name}: bit {bits} is not the sign of {a.low:#x}..{a.high:#x}")
        *words, top = a.words
        if factor == 1 and shift == 63 and ir.target.bit_to_flag:
            top, flag = ir.take_top_bit(top)
            return self._subtract(self.of([*words, top]), self.constant(0), flag, low, high)
        if shift:
            multiple = self._times(self.of([ir.shift_right(top, 63)]), factor)
            rest = self.of([*words, ir.low_bits(top, shift)])
        else:  # the top word is all sign
            multiple, rest = self.of([ir.logic("and", top, ir.constant(factor))]), self.of(words)
        return self._subtract(rest, multiple, ir.zero, low, high)
