"""Where a walk's addends come from: a stream of them, or a table of which every entry is read.

In memory an element is four words, and an addend is (sum, difference, product[, scale]). A digit is
a mask for each bit of its index, and then one that is set if the digit is positive.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...fields.field import Element
from ...fields.limbs import LimbField
from ...fields.quadratic import Quadratic
from ...ir.program import WORD, Program, Value
from .tables import TEETH
from .affine import P

ELEMENT_BYTES = 32


@dataclass(frozen=True)
class Table:
    bits: int  # of an index
    elements: int  # in an entry

    @property
    def entry_bytes(self) -> int:
        return self.elements * ELEMENT_BYTES


MULTIPLES = Table(bits=3, elements=4)  # the eight sums of P and its images
BLOCK = Table(bits=TEETH - 1, elements=3)  # of the comb


class Digit:
    def __init__(self, ir: Program, table: Table, per_lane: bool) -> None:
        self.ir, width = ir, ir.target.lanes if per_lane else 1
        masks = [ir.load_mask("masks", width * i, per_lane) for i in range(table.bits + 1)]
        *self.index, self.positive = masks

    def pick(self, load: Callable[[int], Value], stride: int) -> Value:
        return self.ir.choose(self.index, lambda entry: load(stride * entry))


def look_up(ir: Program, table: Table) -> list[list[Value]]:
    """The signed entry, each element in as few pieces as the target can load."""
    ir.phase("look up the entry")
    digit, lanes = Digit(ir, table, per_lane=False), ir.target.lanes
    ones = ir.constant(P if lanes == 1 else (WORD, P >> 64) * (lanes // 2))

    def piece(offset: int) -> Value:
        def load(start: int) -> Value:
            if lanes == 1:
                return ir.load_double("table", start + offset, P)
            return ir.load("table", start + offset)

        return digit.pick(load, table.entry_bytes)

    starts = range(0, ELEMENT_BYTES, max(8 * lanes, 16))
    plus, minus, product, *scale = (
        [piece(ELEMENT_BYTES * i + start) for start in starts] for i in range(table.elements)
    )

    def if_positive(if_set: Sequence[Value], if_clear: Sequence[Value]) -> list[Value]:
        return [ir.select(digit.positive, x, y) for x, y in zip(if_set, if_clear)]

    # Flipping 127 bits gives p - a.
    negated = [ir.xor(x, ones) for x in product]
    return [
        if_positive(plus, minus),
        if_positive(minus, plus),
        if_positive(product, negated),
        *scale,
    ]


def from_words(f: Quadratic, words: Sequence[Value]) -> Element:
    assert isinstance(f.base, LimbField)
    return f.base.from_words(words[:2]) + f.base.from_words(words[2:])


def packed(f: Quadratic, elements: Sequence[Value]) -> Element:
    """Transposes an addend, from a vector for each element to a lane for each."""
    ir = f.ir
    plus, minus, product, scale = [*elements, ir.constant((1, 0, 0, 0))][:4]
    pairs = [(ir.pair_up(plus, i, minus, i), ir.pair_up(scale, i, product, i)) for i in (0, 1)]
    return from_words(f, [ir.pick_pairs(*pair, (half, half)) for half in (0, 1) for pair in pairs])
