"""Tables of Niels points, and the scan that reads every entry to find a signed digit's.

In memory an element is four words, and an entry is (Y + X, Y - X, 2dT, 2Z), or if it is affine the
first three over the last. A digit is some bits of a scalar, as Words.spread() gives their masks.
It is positive if its top bit is set, and its index has a one for each other bit that equals that.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...fields.field import Element
from ...fields.limbs import LimbField
from ...fields.quadratic import Quadratic
from ...ir.program import WORD, Program, Value
from .affine import P
from .tables import PASSES, TEETH

ELEMENT_WORDS, ELEMENT_BYTES = 4, 32


@dataclass(frozen=True)
class Table:
    """A kind of table, and how a loop goes through its digits."""

    bits: int  # of an index
    elements: int  # in an entry
    spacing: int  # in the scalar, from one bit of a digit to the next
    step: int  # in the scalar, from one digit to the next

    @property
    def entry_bytes(self) -> int:
        return self.elements * ELEMENT_BYTES

    @property
    def size(self) -> int:
        return self.entry_bytes << self.bits


# The eight sums of a point with its images. A digit has a bit of each part of the scalar.
IMAGES = Table(bits=3, elements=4, spacing=64, step=-1)
BLOCK = Table(bits=TEETH - 1, elements=3, spacing=PASSES, step=TEETH * PASSES)  # of the comb


class Digit:
    def __init__(self, ir: Program, table: Table, per_lane: bool) -> None:
        apart = table.spacing * (ir.target.lanes if per_lane else 1)
        *low, top = (ir.load_mask("masks", apart * i, per_lane) for i in range(table.bits + 1))
        self.ir, self.positive, self.clear_bits = ir, top, [ir.xor(bit, top) for bit in low]

    def pick(self, entry: Callable[[int], Value]) -> Value:
        return self.ir.choose(self.clear_bits, lambda i: entry(2 ** len(self.clear_bits) - 1 - i))


def look_up(ir: Program, table: Table) -> list[list[Value]]:
    """The signed entry, each element in as few pieces as the target can load."""
    ir.phase("look up the entry")
    digit, lanes = Digit(ir, table, per_lane=False), ir.target.lanes
    ones = ir.constant(P if lanes == 1 else (WORD, P >> 64) * (lanes // 2))

    def load(offset: int) -> Value:
        return ir.load_double("table", offset, P) if lanes == 1 else ir.load("table", offset)

    def piece(offset: int) -> Value:
        return digit.pick(lambda index: load(table.entry_bytes * index + offset))

    starts = range(0, ELEMENT_BYTES, max(8 * lanes, 16))
    plus, minus, product, *z = (
        [piece(ELEMENT_BYTES * i + start) for start in starts] for i in range(table.elements)
    )

    def if_positive(if_set: Sequence[Value], if_clear: Sequence[Value]) -> list[Value]:
        return [ir.select(digit.positive, x, y) for x, y in zip(if_set, if_clear)]

    negated = [ir.xor(x, ones) for x in product]  # flipping 127 bits gives p - a
    return [if_positive(plus, minus), if_positive(minus, plus), if_positive(product, negated), *z]


def from_words(f: Quadratic, words: Sequence[Value]) -> Element:
    assert isinstance(f.base, LimbField)
    return f.base.from_words(words[:2]) + f.base.from_words(words[2:])


def packed(f: Quadratic, elements: Sequence[Value]) -> Element:
    """Transposes an entry, from a vector for each element to a lane for each."""
    ir, (plus, minus, product, z) = f.ir, elements
    pairs = [(ir.pair_up(plus, i, minus, i), ir.pair_up(z, i, product, i)) for i in (0, 1)]
    return from_words(f, [ir.pick_pairs(*pair, (half, half)) for half in (0, 1) for pair in pairs])
