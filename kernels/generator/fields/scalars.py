"""Integers modulo a group's order l, for signatures. l has no special form."""

from __future__ import annotations

from ..c_text import split, word_count
from ..ir.numbers import Numbers
from ..ir.program import Program, Value
from ..stages.memory import Pointer
from ..stages.operation import Operation
from ..stages.values import Mask, Words


class Scalars:
    """`digest_size` is the bytes of the longest number that is reduced."""

    def __init__(self, op: Operation, symbol: str, order: int, digest_size: int) -> None:
        self.op, self.stem, self.order = op, f"{symbol}_scalar", order
        self.words = word_count(order.bit_length())
        self._wide = max(2 * self.words, word_count(8 * digest_size))

    def _reduce(self, wide: Words) -> Words:
        def formula(ir: Program, a: list[Value]) -> list[Value]:
            numbers = Numbers(ir)
            return numbers.reduce(numbers.of(a), self.order)

        return wide.map(f"{self.stem}_reduce", "r = a mod l", formula, self.words)

    def from_bytes(self, source: Pointer, size: int) -> Words:
        return self._reduce(Words.read(self.op, source, size, self._wide))

    def constant(self, name: str, value: int) -> Words:
        return Words.constant(self.op, f"{self.stem}_{name}", value % self.order, self.words)

    def multiply_add(self, a: Words, b: Words, c: Words) -> Words:
        """a b + c mod l, for any numbers of `words` words."""
        return self._reduce(self.product_plus(a, b, c))

    def product_plus(self, a: Words, b: Words, c: Words) -> Words:
        """The same, not reduced."""

        def formula(ir: Program, *abc: list[Value]) -> list[Value]:
            numbers = Numbers(ir)
            total = numbers.of(abc[2])
            for i, word in enumerate(abc[1]):
                total = numbers.add(total, numbers.scale(numbers.of(abc[0]), word), i)
            return list(total.words)

        assert a.count == b.count == c.count == self.words
        return a.map(f"{self.stem}_multiply_add", "r = a b + c", formula, self._wide, b, c)

    def complement(self, a: Words) -> Words:
        """l - a, for an a that is at most l."""

        def formula(ir: Program, a: list[Value]) -> list[Value]:
            difference, borrow = [], ir.zero
            for part, word in zip(split(self.order, 64, self.words), a):
                word, borrow = ir.sub_words(ir.constant(part), word, borrow)
                difference.append(word)
            return difference

        return a.map(f"{self.stem}_complement", "r = l - a", formula, self.words)

    def is_reduced(self, a: Words) -> Mask:
        return a.is_below(f"{self.stem}_is_reduced{a.count}", self.order)
