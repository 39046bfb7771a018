"""Fixed-base multiplication on the Edwards form: one mixed addition for each window of bits."""

from __future__ import annotations

from collections.abc import Callable

from ..c_text import word_count
from ..fields import lanes
from ..fields.field import Element
from ..fields.limbs import LimbField
from ..fields.saturated import PrimeField
from ..ir.program import Value
from ..rows import Prime
from . import edwards
from .ladders import Curve, store_lanewise

MEANING = """The sum of one entry, or its negative, from each of `count` windows of a table.
`in` is the table of prime/edwards.py, and every entry of it is read.
`masks` points at the scalar's bit 0 in an array [bit][point] of 0 and 0xFF.
`out` gets [limb][Y, X, Z, T][point], uncarried."""

HALF_ARGUMENTS = "out", "masks", "table", "starts", "count"
HALF_MEANING = """The same comb twice at once, each from its own triple in `starts`.
`out` gets [limb][Y, X, Z, T], carried."""

SUM_ARGUMENTS = "out", "points", "twice_d"
SUM_MEANING = """The sum of two points, each [limb][Y, X, Z, T], carried. `out` gets it uncarried.
`twice_d` is the words of the curve's 2d."""


def window_bits(prime: Prime) -> int:
    """The widest that keeps a table under 64 KiB up to 266 bits, and under 160 KiB above."""
    return 4 if word_count(prime.bits) <= 7 else 3


def window_count(curve: Curve) -> int:
    return -(-curve.scalar.bits // window_bits(curve.field))


class Window:
    """One round's bits and entries. The digit is positive if its top bit is set."""

    def __init__(
        self, f: PrimeField, per_lane: bool, masks: str = "masks", table: str = "in"
    ) -> None:
        self.ir, self.table, width = f.ir, table, f.ir.target.lanes if per_lane else 1
        bits = range(window_bits(f.prime))
        *low, self.positive = (f.ir.load_mask(masks, width * i, per_lane) for i in bits)
        self.clear_bits = [f.ir.xor(bit, self.positive) for bit in low]
        self.entry_size = _entry_size(f)

    def pick(self, load: Callable[[str, int], Value], offset: int) -> Value:
        """The word at `offset` in the entry for the digit's magnitude."""
        entries = 2 ** len(self.clear_bits)  # and the table's start lies before the first
        return self.ir.choose(
            self.clear_bits, lambda i: load(self.table, self.entry_size * (entries - i) + offset)
        )


def _entry_size(f: PrimeField) -> int:
    return 24 * word_count(f.prime.bits)


def _strides(f: PrimeField, width: int, masks: str = "masks", table: str = "in") -> dict[str, int]:
    bits = window_bits(f.prime)
    return {masks: width * bits, table: _entry_size(f) << bits - 1}


class Packed:
    """The parts of a packed comb. `masks` and `table` name the pointers that it reads."""

    def __init__(self, f: LimbField, masks: str, table: str) -> None:
        self.f, self.pointers, self.offsets = f, (masks, table), range(0, _entry_size(f), 24)
        self.strides = _strides(f, 1, masks, table)
        first = [f.ir.permute(f.ir.load(table, offset), (0, 1, 2, 2)) for offset in self.offsets]
        self.start = self._with_z(first)

    def _with_z(self, words: list[Value]) -> Element:
        ir = self.f.ir
        return self.f.from_words(
            [ir.blend(w, ir.constant(i == 0), (2,)) for i, w in enumerate(words)]
        )

    def step(self, point: Element) -> Element:
        f, window = self.f, Window(self.f, False, *self.pointers)
        f.ir.phase("look up the entry")
        words = [window.pick(f.ir.load, offset) for offset in self.offsets]
        entry = self._with_z(
            lanes.permute_if(f, words, window.positive, (0, 1, 2, 2), (1, 0, 2, 2))
        )
        return edwards.extend_packed(f, edwards.add_packed(f, point, entry), window.positive)

    def store(self, point: Element, offset: int = 0) -> None:
        for i, limb in enumerate(point):
            self.f.ir.store("out", offset + 32 * i, limb)


def packed(f: LimbField) -> None:
    comb = Packed(f, "masks", "in")
    comb.store(f.ir.loop("count", comb.start, comb.step, comb.strides))


def half(f: LimbField) -> None:
    comb, start = Packed(f, "masks", "table"), Packed(f, "masks", "starts").start
    f.store("out", f.ir.loop("count", start, comb.step, comb.strides))


def sum_of_halves(f: LimbField) -> None:
    ir = f.ir
    words = [ir.load_all("twice_d", 8 * i) for i in range(word_count(f.prime.bits))]
    weights = lanes.blend(f, f.constant((1, 1, 2, 0)), f.from_words(words), (3,))
    niels = f.mul(lanes.hadamard(f, f.load("points", 1), first_pair_only=True), weights)
    total = edwards.extend_packed(f, edwards.add_packed(f, f.load("points"), niels))
    for i, limb in enumerate(total):
        ir.store("out", 32 * i, limb)


def lanewise(f: PrimeField) -> None:
    ir = f.ir

    def element(index: int, load: Callable[[int], Value]) -> Element:
        return f.from_words([load(offset) for offset in range(8 * index, _entry_size(f), 24)])

    def step(point: list[Element]) -> edwards.Extended:
        window = Window(f, per_lane=True)

        def picked(index: int) -> Element:
            return element(index, lambda offset: window.pick(ir.load_all, offset))

        total = edwards.add(f, edwards.Extended(*point), picked, False, window.positive)
        return edwards.extend(f, total)

    y, x, t = (element(index, lambda offset: ir.load_all("in", offset)) for index in range(3))
    state = f.loop("count", [y, x, f.constant(1), t], step, _strides(f, ir.target.lanes))
    store_lanewise(f, state)
