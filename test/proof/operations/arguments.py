"""The arguments of one call to a stage, as its contract sees them."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cache
from itertools import combinations
from typing import Any

from ..contract import MAX_COUNT, Buffer, Contract, Exact, Input, Masks, Output, Place
from ..fields import Field, Polynomial
from ..refusal import Refusal
from ..terms import WORD, Public
from . import elements, integers, logic
from .integers import Number
from .logic import Bit
from .machine import Byte, Machine, choice

_in_limbs: dict[Hashable, Polynomial] = logic.table()  # by the limbs, and their weights
_words: dict[tuple[Byte, ...], Number] = logic.table()  # by their bytes


def as_bytes(a: Number, size: int) -> Sequence[Byte]:
    bits = integers.bits_of(a, 8 * size)
    octets = (bits[i : i + 8] for i in range(0, 8 * size, 8))
    return [x if x[0] > 1 or max(x) > 1 or min(x) < 0 else integers.from_bits(x) for x in octets]


def number_at(machine: Machine, address: int, size: int) -> Number:
    return integers.from_bits(
        [x for byte in machine.load(address, size) for x in machine.bits(byte)]
    )


class Arguments:
    """Making one checks all that a contract assumes of its buffers."""

    def __init__(self, machine: Machine, contract: Contract | Exact) -> None:
        self.machine, self.count, self.addresses = machine, 1, {}
        for i, argument in enumerate(contract.arguments):
            if isinstance(argument, Buffer):
                self.addresses[argument.name] = machine.argument(i)
            else:
                self.count = machine.argument(i)
        if self.count not in (
            contract.counts if isinstance(contract, Exact) else range(1, MAX_COUNT)
        ):
            raise Refusal(f"its contract does not cover a count of {self.count}")
        self.buffers = {a.name: a for a in contract.arguments if isinstance(a, Buffer)}
        self._words: dict[int, Number] = {}
        self.masks: dict[int, Bit] = {}
        self.points: dict[Hashable, Any] = {}  # those that have been recognised
        for buffer in self.buffers.values():
            self._check(buffer)
        for a, b in combinations(self.buffers.values(), 2):
            x, y = self.span(a), self.span(b)
            may_be = x.start == y.start and (a.name in b.may_be or b.name in a.may_be)
            is_written = isinstance(a, Output) or isinstance(b, Output)
            if is_written and x.start < y.stop and y.start < x.stop and not may_be:
                raise Refusal(f"memory: `{a.name}` overlaps `{b.name}`")

    def address(self, buffer: str, offset: Public | int, round_: int = 0) -> int:
        at = offset if isinstance(offset, int) else offset.at(round_, self.count)
        return self.addresses[buffer] + at

    def span(self, buffer: Buffer) -> range:
        """The address of each word, or of each mask."""
        step = getattr(buffer, "copies", 8 * buffer.stride)
        start, end = (self.address(buffer.name, x) for x in (buffer.start, buffer.end))
        return range(start, end, step)

    def limit(self, buffer: Buffer, address: int) -> int:
        return buffer.limits[(address - self.addresses[buffer.name]) // 8 % len(buffer.limits)]

    def _check(self, buffer: Buffer) -> None:
        span, library = self.span(buffer), self.machine.library
        if (
            isinstance(buffer, Input)
            and not isinstance(buffer, Output)
            and library.holds(span.start)
        ):
            is_within = _is_within(
                library.loaded(span.start, span.stop - span.start), *buffer.limits
            )
        else:
            self.machine.check(span.start, span.stop - span.start, isinstance(buffer, Output))
            limits = ((at, self.limit(buffer, at)) for at in span if isinstance(buffer, Input))
            is_within = all(
                x == WORD or integers.origin(self.word(at)).high <= x for at, x in limits
            )
        if not is_within:
            raise Refusal(f"a word of `{buffer.name}` may pass its limit")
        if isinstance(buffer, Masks):
            self.masks |= {at: self._mask(at, span.step) for at in span}

    def _mask(self, address: int, copies: int) -> Bit:
        data = set(self.machine.load(address, copies))
        bits = {bit for byte in data for bit in self.machine.bits(byte)}
        if len(bits) != 1:
            raise Refusal("a mask may be neither all ones nor zero")
        return bits.pop()

    def key(self) -> Hashable:
        """All that the stage may read."""
        read = [self.span(x) for x in self.buffers.values() if isinstance(x, Input)]
        constants = [span for span in read if self.machine.library.holds(span.start)]
        words = (self.word(at) for span in read if span not in constants for at in span)
        return self.count, *constants, *self.masks.values(), *map(integers.bits_of, words)

    def written(self) -> list[int]:
        """The address of each word that it may write."""
        return [at for x in self.buffers.values() if isinstance(x, Output) for at in self.span(x)]

    def word(self, address: int) -> Number:
        if address not in self._words:
            data = tuple(self.machine.load(address, 8))
            if (word := _words.get(data)) is None:
                word = number_at(self.machine, address, 8)
                if all(isinstance(byte, int | tuple) for byte in data):
                    _words[data] = word
            self._words[address] = word
        return self._words[address]

    def number(self, buffer: Buffer) -> Number:
        """As an Exact contract takes it."""
        if isinstance(buffer, Masks):
            return integers.from_bits([self.masks[at] for at in self.span(buffer)])
        return _joined([self.word(at) for at in self.span(buffer)], 64)

    def element(self, field: Field, place: Place, round_: int) -> Polynomial:
        words = [self.word(self.address(name, offset, round_)) for name, offset, _ in place]
        return _element(field, words, tuple(weight for _, _, weight in place))

    # ---- Results ----

    def clear_outputs(self) -> None:
        """To unknown words within their limits."""
        for buffer in self.buffers.values():
            for at in self.span(buffer) if isinstance(buffer, Output) else ():
                word = integers.unknown(integers.Origin(0, self.limit(buffer, at)))
                self.machine.store(at, as_bytes(word, 8))

    def put_digits(self, buffer: Buffer, result: Any) -> None:
        """As an Exact contract gives them: a number, or the list of its words or bits."""
        span, copies = self.span(buffer), getattr(buffer, "copies", 0)
        width = 1 if copies else 64
        if not isinstance(result, list):
            bits = integers.bits_of(result, width * len(span))
            result = [integers.from_bits(bits[i : i + width]) for i in range(0, len(bits), width)]
        for at, digit in zip(span, result, strict=True):
            mask = [choice(integers.bits_of(digit, 1)[0], 0xFF, 0)] * copies
            self.machine.store(at, mask or as_bytes(digit, 8))

    def put_element(self, place: Place, element: Polynomial) -> None:
        addresses = [self.address(name, offset) for name, offset, _ in place]
        limits = [self.limit(self.buffers[name], at) for (name, _, _), at in zip(place, addresses)]
        field, weights = element.field, tuple(weight for _, _, weight in place)
        radix, sign = _layout(field, weights)
        if (radix, sign) == (64, 1) and limits[:2] == limits[2:]:
            whole = integers.representing_complex(element, _joined(limits[:2], 64))
        elif (radix, sign) == (64, 0) and set(limits[:-1]) <= {WORD}:
            high = _joined(limits, 64)
            is_canonical = field.is_binary and high >> integers.degree(field) == 0
            whole = integers.representing(element, high, is_canonical)
        else:
            words = [integers.unknown(integers.Origin(0, limit)) for limit in limits]
            key = id(field), weights, *map(integers.bits_of, words)
            _in_limbs[key] = element
            whole = _joined(words, 64)
        data = as_bytes(whole, 8 * len(place))
        for i, at in enumerate(addresses):
            self.machine.store(at, data[8 * i : 8 * i + 8])


@cache
def _is_within(data: bytes, *limits: int) -> bool:
    return all(x <= limits[i % len(limits)] for i, x in enumerate(memoryview(data).cast("Q")))


def _joined(digits: Sequence[Number], radix: int) -> Number:
    return integers.from_bits([bit for digit in digits for bit in integers.bits_of(digit, radix)])


@cache
def _layout(field: Field, weights: tuple[Any, ...]) -> tuple[int, int]:
    """r, if weight j is 2^(r j), and then 0; or the sign of i, if an imaginary part follows."""
    for sign in (0, 1, -1) if field.i is not None else (0,):
        count = len(weights) // 2 if sign else len(weights)
        for radix in range(64, 0, -1):
            real = [field.constant(1 << radix * j) for j in range(count)]
            if list(weights) == real + [sign * field.i * w for w in real if sign]:
                return radix, sign
    return 0, 0


def _element(field: Field, words: Sequence[Number], weights: tuple[Any, ...]) -> Polynomial:
    if not any(isinstance(word, integers.Integer) for word in words):
        return Polynomial.of(field, sum(field.constant(x) * w for x, w in zip(words, weights)))
    (radix, sign), half = _layout(field, weights), len(words) // 2
    if sign < 0:
        return elements.conjugate(
            _element(field, words, (*weights[:half], *(-w for w in weights[half:])))
        )
    if known := _in_limbs.get((id(field), weights, *map(integers.bits_of, words))):
        return known
    if not radix or any(integers.origin(word).high >> radix for word in words):
        return elements.unknown(field)
    if not sign:
        return integers.residue(_joined(words, radix), field)
    parts = _joined(words[:half], radix), _joined(words[half:], radix)
    if any(integers.origin(part).high >> 128 for part in parts):
        return elements.unknown(field)
    return integers.complex_residue(_joined(parts, 128), field)
