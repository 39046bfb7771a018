"""GF(2^m), for m up to 256, on carry-less products of words.

An element is any polynomial in t of degree under 256: four words, in two values (low, high). Each
pair of lanes, a *slot*, holds an element of its own. Sums are xors, and nothing needs a carry.

A product is seven *columns* c0 to c6, where ck is two words wide and has weight t^(64k). So
neighbours overlap, and word k of the product is ck's low word plus c(k-1)'s high word:

    word     0    1    2    3    4    5    6    7
            [   c0   ][   c2   ][   c4   ][   c6   ]
                 [   c1   ][   c3   ][   c5   ]
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..ir.program import WORD, Program, Value
from ..rows import BinaryField
from .field import Element, Field

LOW, HIGH = 0, 1  # the words of a pair
ELEMENT_WORDS, ELEMENT_BYTES, ELEMENT_BITS = 4, 32, 256


def wrap_of(row: BinaryField) -> int:
    """The remainder of t^256, which is t^(256 - m) t^m. t^m is the rest of the modulus."""
    return sum(1 << e for e in row.exponents if e < row.bits) << ELEMENT_BITS - row.bits


class Rows(NamedTuple):
    """x in an even slot and t^128 x in the next, reduced. Products by them have five columns."""

    low: Value
    high: Value
    word_sums: Value


class Binary(Field):
    n = 2

    def __init__(self, program: Program, row: BinaryField) -> None:
        super().__init__(program)
        self.width = program.target.lanes // 2  # elements side by side
        self.value_bytes = 16 * self.width
        self.wrap = program.constant((wrap_of(row), 0) * self.width)

    def ceilings(self) -> list[int]:
        return [WORD, WORD]

    def constant(self, value: int) -> Element:
        return [self.ir.constant((value, 0) * self.width), self.ir.zero]

    def add(self, a: Element, b: Element) -> Element:
        return list(map(self.ir.xor, a, b))

    def sub(self, a: Element, b: Element) -> Element:
        return self.add(a, b)

    def _reduce(self, c0: Value, c1: Value, c2: Value, c3: Value, *above: Value) -> Element:
        """Word k + 4 times the wrap, t^256 mod the modulus, is one more term of column k.

        Word 7 goes first, as column 3 reaches into word 4. The others' terms stay below t^256.
        """
        ir = self.ir
        c4, c5, c6 = above or (ir.zero,) * 3

        def wrapped(pair: Value, word: int) -> Value:
            return ir.carryless(pair, word, self.wrap, LOW)

        c3 = ir.xor(c3, wrapped(c6, HIGH))
        crossed = ir.pair_up(c5, HIGH, c5, LOW)  # its words now lie beside c6's low and c4's high
        c2 = ir.xor(c2, wrapped(ir.xor(c6, crossed), LOW))
        c1 = ir.xor(c1, wrapped(ir.xor(c4, crossed), HIGH))
        if above:
            c0 = ir.xor(c0, wrapped(ir.xor(c4, ir.pair_up(c3, HIGH, ir.zero, LOW)), LOW))
        else:
            c0 = ir.xor(c0, wrapped(c3, HIGH))
        return [
            ir.xor(c0, ir.pair_up(ir.zero, HIGH, c1, LOW)),
            ir.xor(c2, ir.pair_up(c1, HIGH, c3, LOW)),
        ]

    def _word_sums(self, x: Value, y: Value) -> Value:
        """The sum of x's two words, and that of y's."""
        ir = self.ir
        return ir.xor(ir.pair_up(x, LOW, y, LOW), ir.pair_up(x, HIGH, y, HIGH))

    def _nine_products(self, a: Element, b: Element) -> list[Value]:
        """Karatsuba twice over: three products for each of high, low and their sum, top first."""
        ir = self.ir

        def three(x: Value, y: Value, sums: Value | None = None) -> list[Value]:
            top, bottom = ir.carryless(x, HIGH, y, HIGH), ir.carryless(x, LOW, y, LOW)
            sums = sums or self._word_sums(x, y)
            return [top, ir.carryless(sums, LOW, sums, HIGH), bottom]

        halves = three(a[1], b[1]) + three(a[0], b[0])
        return halves + three(ir.xor(*a), ir.xor(*b), ir.xor(*map(self._word_sums, a, b)))

    def sum_of_products(self, pairs: Sequence[tuple[Element, Element]]) -> Element:
        """With one reduction. (u0 + s u1)(v0 + s v1) has for its middle term
        (u0 + u1)(v0 + v1) + u0 v0 + u1 v1: first with s = t^64, and then with s = t^128.
        """
        xor = self.ir.xor
        terms = [self.ir.zero] * 9
        for a, b in pairs:
            terms = list(map(xor, terms, self._nine_products(a, b)))
        h2, h1, h0, l2, l1, l0, m2, m1, m0 = terms
        h1, l1, shared = xor(h1, h0, h2), xor(l1, l0, l2), xor(l2, h0)
        middle = xor(shared, l0, m0), xor(m1, m0, m2, l1, h1), xor(shared, h2, m2)
        return self._reduce(l0, l1, *middle, h1, h2)

    def mul(self, a: Element, b: Element) -> Element:
        return self.sum_of_products([(a, b)])

    def _word_squares(self, x: Value) -> list[Value]:
        """Of the high word, and of the low."""
        return [self.ir.carryless(x, i, x, i) for i in (HIGH, LOW)]

    def square(self, a: Element) -> Element:
        """Cross terms come twice and cancel, which leaves the even columns."""
        zero = self.ir.zero
        c6, c4, c2, c0 = self._word_squares(a[1]) + self._word_squares(a[0])
        return self._reduce(c0, zero, c2, zero, c4, zero, c6)

    def times_word(self, a: Element, word: Value) -> Element:
        """a times the polynomial in the low word of each pair."""
        c3, c2, c1, c0 = (self.ir.carryless(x, i, word, LOW) for x in a[::-1] for i in (HIGH, LOW))
        return self._reduce(c0, c1, c2, c3)

    # ---- One product across two slots, which take the low and the high half of its factor ----

    def halves(self, a: Element, slot: int) -> Value:
        assert self.width == 2
        return self.ir.pick_pairs(a[0], a[1], (slot, slot))

    def times_word_across(self, a: Element, slot: int, word: Value) -> Element:
        """Slot 0 gets times_word() of a's `slot`."""
        ir, halves = self.ir, self.halves(a, slot)
        even, odd = (ir.carryless(halves, i, word, LOW) for i in (LOW, HIGH))
        return self._reduce(even, odd, *(ir.pick_pairs(c, c, (1, 1)) for c in (even, odd)))

    def rows(self, x: Element) -> Rows:
        """For an x that is in both slots."""
        zero, odd = self.ir.zero, range(1, self.width, 2)
        low, high = self.blend(x, self._reduce(zero, zero, x[0], zero, x[1], zero, zero), *odd)
        return Rows(low, high, self._word_sums(low, high))

    def times_rows(self, halves: Value, rows: Rows) -> Element:
        """The two slots add up to the product. Each takes Karatsuba's three, twice."""
        ir = self.ir
        sums = ir.xor(halves, ir.pair_up(halves, HIGH, halves, LOW))

        def three(row: Value, its_sum: int) -> tuple[Value, Value, Value]:
            bottom, top = (ir.carryless(halves, i, row, i) for i in (LOW, HIGH))
            middle = ir.xor(ir.carryless(sums, LOW, rows.word_sums, its_sum), bottom, top)
            return bottom, middle, top

        (c2, c3, c4), (c0, c1, more) = three(rows.high, HIGH), three(rows.low, LOW)
        return self._reduce(c0, c1, ir.xor(c2, more), c3, c4, ir.zero, ir.zero)

    def sum_of_lanes(self, words: Sequence[Value]) -> Element:
        """In every slot, the element whose word k is the sum of all the lanes of words[k]."""
        total = [self._word_sums(*words[:2]), self._word_sums(*words[2:])]
        for distance in (1, 2)[: self.width // 2]:
            total = self.add(total, self.gather(total, [k ^ distance for k in range(self.width)]))
        return total

    # ---- Moves between the elements that lie side by side ----

    def gather(self, a: Element, order: Sequence[int], b: Element | None = None) -> Element:
        """Slot k gets element order[k] of a; or of b, in the upper half of the slots."""
        return [self.ir.pick_pairs(x, y, tuple(order)) for x, y in zip(a, b or a)]

    def gather_if(
        self, a: Element, mask: Value, if_set: Sequence[int], if_clear: Sequence[int]
    ) -> Element:
        return [self.ir.permute_if(x, mask, _lanes(if_set), _lanes(if_clear)) for x in a]

    def blend(self, a: Element, b: Element, *slots: int) -> Element:
        """a, but for these slots, which come from b."""
        return [self.ir.blend(x, y, _lanes(slots)) for x, y in zip(a, b)]

    # ---- In memory, elements lie back to back, so their halves alternate. ----

    def load(self, pointer: str, index: int = 0) -> Element:
        first, second = super().load(pointer, index)
        if self.width == 1:
            return [first, second]
        orders = (tuple(2 * k % self.width + half for k in range(self.width)) for half in (0, 1))
        return [self.ir.pick_pairs(first, second, order) for order in orders]

    def store(self, pointer: str, *elements: Element) -> None:
        super().store(pointer, *map(self._interleaved, elements))

    def _interleaved(self, a: Element) -> Element:
        if self.width == 1:
            return a
        if self.width == 2:
            return [self.ir.pick_pairs(a[0], a[1], (k, k)) for k in (0, 1)]
        halves = [self.ir.pick_pairs(a[0], a[1], (k, k + 1) * 2) for k in (0, 2)]
        return self.gather(halves, (0, 2, 1, 3))

    def load_one(self, pointer: str, offset: int) -> Element:
        """One element, in every slot."""
        words = [self.ir.load_all(pointer, offset + 8 * i) for i in range(4)]
        return [self.ir.pair_up(words[i], LOW, words[i + 1], LOW) for i in (0, 2)]


class BinaryWithTable(Binary):
    """For cores that start a carry-less product only every other cycle, while shuffles idle."""

    def _word_squares(self, x: Value) -> list[Value]:
        """A square moves bit i to bit 2i. So four bits become a byte, which a table gives."""
        ir, squares = self.ir, [int(f"{nibble:b}", 4) for nibble in range(16)]
        low, high = (ir.look_up_nibbles(squares, ir.shift_right(x, bits)) for bits in (0, 4))
        return [ir.interleave_bytes(low, high, word) for word in (HIGH, LOW)]


class BinaryWithGfni(Binary):
    """Squaring is linear, and so is reduction. GFNI applies any linear map to every byte."""

    def _square_bytes(self, x: Value, factor: int, count: int) -> list[Value]:
        """So many bytes of the square of each byte of x, times the factor."""
        squares = [factor << 2 * bit for bit in range(8)]
        return [self.ir.map_bytes(x, [s >> 8 * i & 0xFF for s in squares]) for i in range(count)]

    def square(self, a: Element) -> Element:
        """Byte i of the low half gives bytes 2i and 2i + 1. Byte i of the high half takes the wrap,
        and gives two more. Only the last byte's two more pass t^256, and take the wrap again.
        """
        ir, wrap = self.ir, self.wrap.detail[LOW]
        first, second, *more = self._square_bytes(a[1], wrap, 4)
        excess = ir.bytes_down(ir.interleave_bytes(more[0], more[1], HIGH), 14)
        parts = zip(self._square_bytes(a[0], 1, 2), (first, second), more)
        even, odd = (ir.xor(x, y, ir.bytes_up(z, 1)) for x, y, z in parts)
        low, high = (ir.interleave_bytes(even, odd, word) for word in (LOW, HIGH))
        terms = (bit for bit in range(wrap.bit_length()) if wrap >> bit & 1)
        return [ir.xor(low, *(ir.shift_left(excess, bit) for bit in terms)), high]


def _lanes(slots: Sequence[int]) -> tuple[int, ...]:
    return tuple(2 * slot + word for slot in slots for word in (LOW, HIGH))
