"""Operations on whole words that have a second result: a carry, or a product's high word.

A carry lives in the machine's one flag, so it must be used before another is made. These
operations are therefore never shared, and a chain of them stays in the order of recording.
"""

from __future__ import annotations

from .arithmetic import Arithmetic
from .values import WORD, Value


class Words(Arithmetic):
    def _both(
        self, op: str, args: tuple[Value, ...], low: int, high: int, second: str = "carry"
    ) -> tuple[Value, Value]:
        """The word and the excess of a result that lies in [low, high]. A borrow counts as 1."""
        floor, ceiling = low >> 64, high >> 64
        within = (low & WORD, high & WORD) if floor == ceiling else (0, WORD)
        word = self.record(op, args, *within, shared=False)
        if floor == ceiling == 0:
            return word, self.zero
        return word, self.record(second, (word,), 0, max(ceiling, -floor))

    def _with_flag(self, a: Value, b: Value, flag: Value | None) -> tuple[Value, ...]:
        assert flag is None or flag is self.zero or flag.op == "carry"
        return (a, b) if flag is None or flag is self.zero else (a, b, flag)

    def add_words(self, a: Value, b: Value, carry: Value | None = None) -> tuple[Value, Value]:
        """a + b + carry, as a word and a carry."""
        args = self._with_flag(a, b, carry)
        if len(args) == 2 and self.zero in args:
            return self.add(a, b), self.zero
        return self._both("add_words", args, sum(x.low[0] for x in args), sum(x.top for x in args))

    def sub_words(self, a: Value, b: Value, borrow: Value | None = None) -> tuple[Value, Value]:
        """a - b - borrow, as a word and a borrow."""
        args = self._with_flag(a, b, borrow)
        if args[1:] == (self.zero,):
            return a, self.zero
        most, least = sum(x.top for x in args[1:]), sum(x.low[0] for x in args[1:])
        return self._both("sub_words", args, a.low[0] - most, a.top - least)

    def mask_of(self, borrow: Value) -> Value:
        """All ones if there is a borrow, and otherwise zero."""
        return self.sub_words(self.zero, self.zero, borrow)[0]

    def mul_wide(self, a: Value, b: Value) -> tuple[Value, Value]:
        """a b, as its low and high words. A run of products should share `a`."""
        if self.zero in (a, b):
            return self.zero, self.zero
        return self._both("mul_wide", (a, b), a.low[0] * b.low[0], a.top * b.top, "high_word")

    def mul_add_signed(self, low: Value, high: Value, a: Value, b: Value) -> tuple[Value, Value]:
        """The two words plus a b, all in two's complement, modulo 2^128."""
        return self._both("mul_add_signed", (low, high, a, b), 0, 2**128 - 1, "high_word")

    def take_top_bit(self, a: Value, leaving: int = 0) -> tuple[Value, Value]:
        """a with `leaving` for its bit 63, and the old bit as a carry."""
        assert self.target.bit_to_flag
        low, high = leaving << 63, leaving << 63 | min(a.top, WORD >> 1)
        rest = self.record("take_top_bit", (a,), low, high, leaving, shared=False)
        return rest, self.record("carry", (rest,), 0, 1)

    def shift_into_carry(self, a: Value, bits: int) -> tuple[Value, Value]:
        """shift_right_signed(), and as a carry the last bit that it drops."""
        assert self.target.bit_to_flag and 0 < bits < 64
        word = self.record("shift_right_signed", (a,), 0, WORD, bits, shared=False)
        return word, self.record("carry", (word,), 0, 1)

    def move_if(self, carry: Value, bit: int, new: Value, old: Value) -> Value:
        """`new` if the carry equals `bit`, and otherwise `old`. The carry can be used again."""
        assert self.target.bit_to_flag and carry.op == "carry"
        low, high = min(new.low[0], old.low[0]), max(new.top, old.top)
        return self.record("move_if", (old, new, carry), low, high, bit, shared=False)

    def funnel(self, low: Value, high: Value, bits: int) -> Value:
        """The word that starts at bit `bits` of the two."""
        if high is self.zero:
            return self.shift_right(low, bits)
        most = min((high.top << 64 | low.top) >> bits, WORD)
        if low is self.zero:
            return self.record("shift_left_word", (high,), 0, most, 64 - bits)
        return self.record("funnel", (low, high), 0, most, bits)
