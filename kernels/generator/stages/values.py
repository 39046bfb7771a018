"""An operation's values: integers in words, masks, and arrays of any of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Generic, TypeVar

from ..c_text import split, word_count
from ..ir.numbers import Numbers
from ..ir.program import WORD, Program, Value
from .memory import Constant, Count, Pointer
from .operation import Operation

T = TypeVar("T")
W = TypeVar("W", bound="Words")
EVERY_BYTE = WORD // 0xFF


def load_words(ir: Program, pointer: str, count: int, bits: int | None = None) -> list[Value]:
    """A number, which the caller promises to have at most `bits` bits."""
    ceilings = split(2 ** (bits or 64 * count) - 1, 64, count)
    return [ir.load(pointer, 8 * i, high) for i, high in enumerate(ceilings)]


def store_words(ir: Program, pointer: str, words: Sequence[Value]) -> None:
    for i, word in enumerate(words):
        ir.store(pointer, 8 * i, word)


@dataclass(frozen=True)
class Words:
    """An integer of `count` words, lowest first."""

    op: Operation
    at: Pointer
    count: int

    @staticmethod
    def new(op: Operation, name: str, count: int) -> Words:
        return Words(op, op.scratch(name, count), count)

    @staticmethod
    def read(op: Operation, source: Pointer, size: int, count: int = 0) -> Words:
        """From `size` bytes, into as many words as they need or into `count`."""
        words = Words.new(op, "words", count or word_count(8 * size))
        op.read(words.at, words.count, source, size)
        return words

    @staticmethod
    def constant(op: Operation, stem: str, value: int, count: int) -> Words:
        words = Constant(f"kummer_{stem}", lambda: split(value, 64, count))
        return Words(op, Pointer(words), count)

    def write(self, to: Pointer, size: int) -> None:
        assert size <= 8 * self.count
        self.op.write(to, size, self.at)

    def assign(self, value: Words) -> None:
        """Overwrites this one, as a loop does to its state."""
        assert value.count == self.count
        self.op.copy(self.at, value.at, self.count)

    def widened(self, count: int) -> Words:
        if count == self.count:
            return self
        wide = Words.new(self.op, "wide", count)
        self.op.clear(wide.at, count)
        self.op.copy(wide.at, self.at, self.count)
        return wide

    def either(self: W, other: W, at: Pointer) -> W:
        """What lies `at`, if that may be a copy of this or of the other."""
        return replace(self, at=at)

    def map(
        self,
        stem: str,
        meaning: str,
        formula: Callable[..., Sequence[Value]],
        count: int,
        *others: Words,
    ) -> Words:
        """The `count` words r = formula(ir, a, b, ...), for a = this and the `others`."""
        operands = dict(zip("abcde", (self, *others)))

        def body(ir: Program) -> None:
            words = formula(ir, *(load_words(ir, name, x.count) for name, x in operands.items()))
            assert len(words) <= count, f"{ir.name} would write past its result"
            store_words(ir, "r", [*words, *[ir.zero] * (count - len(words))])

        r = Words.new(self.op, stem, count)
        self.op.compute(stem, meaning, body, r=r.at, **{name: x.at for name, x in operands.items()})
        return r

    def test(self, stem: str, meaning: str, formula: Callable[..., Value], *others: Words) -> Mask:
        """The same for a formula that gives a mask."""
        meaning = f"r is a mask: whether {meaning}."
        return Mask(self.op, self.map(stem, meaning, lambda *a: [formula(*a)], 1, *others).at, 1)

    def is_one_of(self, stem: str, *values: int) -> Mask:
        def formula(ir: Program, a: list[Value]) -> Value:
            masks = [Numbers(ir).equals(a, value) for value in values]
            return reduce(lambda x, y: ir.logic("or", x, y), masks)

        return self.test(stem, f"a is {' or '.join(map(hex, values))}", formula)

    def is_zero(self) -> Mask:
        return self.is_one_of(f"{self.op.scope}_is_zero{self.count}", 0)

    def is_below(self, stem: str, bound: int) -> Mask:
        return self.test(stem, f"a < {bound:#x}", lambda ir, a: Numbers(ir).is_below(a, bound))

    def low_bits(self, bits: int) -> Words:
        def formula(ir: Program, a: list[Value]) -> list[Value]:
            return [ir.bit_field(a, start, min(bits - start, 64)) for start in range(0, bits, 64)]

        stem = f"{self.op.scope}_low{bits}_of{self.count}"
        return self.map(stem, f"r = a mod 2^{bits}", formula, word_count(bits))

    def bit(self, index: int) -> Mask:
        def formula(ir: Program, a: list[Value]) -> Value:
            return ir.mask_of(ir.sub_words(ir.zero, ir.bit_field(a, index % 64, 1))[1])

        word = Words(self.op, self.at.at(index // 64, 8), 1)
        return word.test(f"{self.op.scope}_bit{index % 64}", f"bit {index % 64} is set", formula)

    def spread(self, bits: Count, lanes: int = 1) -> Pointer:
        """As ladders and combs read scalars: [bit][lane] of bytes that are 0 or 0xFF.

        The other lanes' numbers follow this one. There are rows for `bits` bits, and one above.
        """
        op, rounds = self.op, word_count(bits) if isinstance(bits, int) else f"({bits} + 63) / 64"
        most = rounds if isinstance(rounds, int) else self.count
        assert most <= self.count

        def body(ir: Program) -> None:
            def one_word(_: list[Value]) -> list[Value]:
                words = [ir.load("a", 8 * self.count * lane) for lane in range(lanes)]
                for i, masks in enumerate(_spread(ir, words)):
                    ir.store_bytes("masks", 8 * i, masks)
                return []

            ir.loop("count", [], one_word, {"a": 8, "masks": 64 * lanes})
            ir.store("masks", 0, ir.zero)

        masks = op.scratch("masks", 8 * lanes * most + 1)
        stem = f"{op.scope}_spread{self.count}x{lanes}" if lanes > 1 else f"{op.scope}_spread"
        meaning = "masks[bit][lane] = 0 or 0xFF, for `count` words of a[lane]; then a word of 0."
        op.compute(stem, meaning, body, masks=masks, a=self.at, count=rounds)
        return masks


def _spread(ir: Program, words: Sequence[Value]) -> Iterator[Value]:
    """Words whose bytes are the masks of bit 0 of each lane's word, then of bit 1, and so on."""

    def masks(bits: Value) -> Value:
        return ir.mul_words(ir.logic("and", bits, ir.constant(EVERY_BYTE)), ir.constant(0xFF))

    for start in range(0, 64, 8):
        octets = [ir.bit_field(words[i : i + 1], start, 8) for i in range(len(words))]
        if len(words) == 1:  # byte j of eight copies keeps bit j, and adding 0x7F moves it up
            copies = ir.mul_words(octets[0], ir.constant(EVERY_BYTE))
            own = ir.logic("and", copies, ir.constant(0x8040201008040201))
            yield masks(ir.shift_right(ir.add(own, ir.constant(0x7F * EVERY_BYTE)), 7))
            continue
        column = ir.xor(*(ir.shift_left(octet, 8 * i) for i, octet in enumerate(octets)))
        if len(words) == 4:  # a word holds two rows, so its upper half is one bit ahead
            column = ir.xor(column, ir.shift_left(ir.shift_right(column, 1), 32))
        yield from (masks(ir.shift_right(column, bit)) for bit in range(0, 8, 8 // len(words)))


class Mask(Words):
    """A word that is all ones for yes, and zero for no."""

    def _logic(self, name: str, other: Mask) -> Mask:
        stem = f"{self.op.scope}_{name}"
        return self.test(stem, f"a {name} b", lambda ir, a, b: ir.logic(name, *a, *b), other)

    def __and__(self, other: Mask) -> Mask:
        return self._logic("and", other)

    def __or__(self, other: Mask) -> Mask:
        return self._logic("or", other)

    def __xor__(self, other: Mask) -> Mask:
        return self._logic("xor", other)

    def select(self, if_set: W, if_clear: W) -> W:
        count = if_set.count
        assert if_clear.count == count

        def body(ir: Program) -> None:
            mask = ir.load_mask("mask", 0, False)
            pairs = zip(load_words(ir, "a", count), load_words(ir, "b", count))
            store_words(ir, "r", [ir.select(mask, x, y) for x, y in pairs])

        r, stem = self.op.scratch("r", count), f"{self.op.scope}_select{count}"
        arguments = {"r": r, "mask": self.at, "a": if_set.at, "b": if_clear.at}
        self.op.compute(stem, "r = a if the mask is set, and otherwise b", body, **arguments)
        return if_set.either(if_clear, r)

    def refuse(self, status: str) -> None:
        """Reveals the mask: if it is set, so is this status of kummer.h."""
        self.op.fail_if("reveal({})", f"KUMMER_{status}", self.at)

    def require(self, otherwise: str) -> None:
        self.op.fail_if("!reveal({})", f"KUMMER_{otherwise}", self.at)


class Array(Generic[T]):
    """Of Words, or of tuples of them. Each part of the tuples has a run of memory to itself."""

    def __init__(self, op: Operation, length: int) -> None:
        self.op, self.length, self._depth = op, length, op.depth
        self._first: Any = None

    def __setitem__(self, index: Count, value: T) -> None:
        def allocate(part: Words) -> Words:
            return replace(part, at=self.op.scratch("array", part.count * self.length, self._depth))

        if self._first is None:
            self._first = _map_parts(allocate, value)
        _map_parts(lambda to, part: to.assign(part), self[index], value)

    def __getitem__(self, index: Count) -> T:
        def move(part: Words) -> Words:
            return replace(part, at=part.at.at(index, 8 * part.count))

        found: T = _map_parts(move, self._first)
        return found


def _map_parts(function: Callable[..., Any], *values: Any) -> Any:
    if isinstance(values[0], Words):
        return function(*values)
    parts = [_map_parts(function, *each) for each in zip(*values, strict=True)]
    return getattr(values[0], "_make", tuple)(parts)
