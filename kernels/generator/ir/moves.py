"""Operations that treat lanes differently, or move them. A program with these is not uniform."""

from __future__ import annotations

from collections.abc import Sequence
from operator import add, sub
from typing import Any

from .arithmetic import Arithmetic
from .values import WORD, Lanes, Value


class Moves(Arithmetic):
    def _indices(self, order: Lanes) -> Value:
        """Of each lane's two halves."""
        return self.constant(2 * i | (2 * i + 1) << 32 for i in order)

    def permute(self, a: Value, order: Lanes) -> Value:
        """Lane i takes a's lane order[i]."""
        if order == tuple(range(self.tracked)):
            return a
        low, high = (a.low[i] for i in order), (a.high[i] for i in order)
        if order[4:] and order[4:] != tuple(4 + i for i in order[:4]):  # too much for an immediate
            return self.record("permute_by", (self._indices(order), a), low, high)
        return self.record("permute", (a,), low, high, order)

    def permute_if(self, a: Value, mask: Value, if_set: Lanes, if_clear: Lanes) -> Value:
        """One of two permutations, by a mask that all lanes share."""
        indices = self.select(mask, self._indices(if_set), self._indices(if_clear))
        low = (min(a.low[i], a.low[j]) for i, j in zip(if_set, if_clear))
        high = (max(a.high[i], a.high[j]) for i, j in zip(if_set, if_clear))
        return self.record("permute_by", (indices, a), low, high)

    def _merge(
        self, op: str, args: tuple[Value, ...], new: Value, lanes: Lanes, *more: Any
    ) -> Value:
        low = ((new if i in lanes else args[0]).low[i] for i in range(self.tracked))
        high = ((new if i in lanes else args[0]).high[i] for i in range(self.tracked))
        return self.record(op, args, low, high, (lanes, *more))

    def blend(self, a: Value, b: Value, lanes: Lanes) -> Value:
        """a, but for `lanes`, which come from b."""
        return self._merge("blend", (a, b), b, lanes)

    def insert(self, a: Value, lane: int, b: Value, source: int) -> Value:
        """a, but for `lane`, which is b's lane `source`."""
        # Some cores move a lane much faster within its pair, or a low pair upwards.
        order = (1, 0, 3, 2) if source ^ lane == 1 else (source,) * 4
        order = (0, 1, 0, 1) if lane == source + 2 == 3 else order
        moved = b if source == lane else self.permute(b, order)
        if self.target.write_masks and source != lane:
            return self._merge("permute_into", (a, b), moved, (lane,), order)
        return self.blend(a, moved, (lane,))

    def add_in(self, a: Value, b: Value, lanes: Lanes) -> Value:
        """a, but for `lanes`, which are a + b."""
        if not self.target.write_masks:
            return self.add(a, self.blend(self.zero, b, lanes))
        total = Value("", (), None, tuple(map(add, a.low, b.low)), tuple(map(add, a.high, b.high)))
        return self._merge("add_into", (a, a, b), total, lanes)

    def subtract_from(self, bias: int | Lanes, a: Value, lanes: Lanes) -> Value:
        """a, but for `lanes`, which are bias - a. Only with write masks may the bias vary."""
        low, high = (tuple(map(sub, self.lanes(bias), bound)) for bound in (a.high, a.low))
        result = Value("", (), None, low, high)
        if self.target.write_masks:
            return self._merge("sub_into", (a, self.constant(bias), a), result, lanes)
        assert isinstance(bias, int)
        # Flipping every bit gives -a - 1, modulo 2^64. If the bias is all ones, that may be all.
        is_all_ones = bias & (bias + 1) == 0 and min(low[i] for i in lanes) >= 0
        ones = bias if is_all_ones else WORD
        low = tuple((result if i in lanes else a).low[i] for i in range(self.tracked))
        high = tuple((result if i in lanes else a).high[i] for i in range(self.tracked))
        flipped = self.xor(a, self.constant(ones * (i in lanes) for i in range(self.tracked)))
        if is_all_ones:
            return self.narrow(flipped, low, high)
        offset = self.constant((bias + 1) * (i in lanes) for i in range(self.tracked))
        return self.record("add", (flipped, offset), low, high)

    def _neighbours_bytes(self, lanes: Lanes) -> Value:
        own = [0x0706050403020100, 0x0F0E0D0C0B0A0908]  # a pair's bytes; 0xFF stands for a zero
        return self.constant(own[1 - i % 2] if i in lanes else WORD for i in range(self.tracked))

    def from_neighbours(self, a: Value, lanes: Lanes) -> Value:
        """`lanes` take the other lane of their pair, and the rest are 0."""
        every = range(self.tracked)
        low, high = ([x[i ^ 1] * (i in lanes) for i in every] for x in (a.low, a.high))
        return self.record("look_up_bytes", (a, self._neighbours_bytes(lanes)), low, high)

    def from_neighbours_if(self, a: Value, mask: Value, if_set: Lanes, if_clear: Lanes) -> Value:
        """The same for one of two sets of lanes, by a mask that all lanes share."""
        indices = self.select(mask, *map(self._neighbours_bytes, (if_set, if_clear)))
        high = (a.high[i ^ 1] * (i in if_set + if_clear) for i in range(self.tracked))
        return self.record("look_up_bytes", (a, indices), 0, high)

    def add_neighbours(self, a: Value, b: Value, lanes: Lanes) -> Value:
        """a, but for `lanes`, which gain the other lane of b's pair."""
        if self.target.write_masks:
            return self.add_in(a, self.permute(b, tuple(i ^ 1 for i in range(self.tracked))), lanes)
        return self.add(a, self.from_neighbours(b, lanes))

    # ---- Pairs of lanes, which is how carry-less products come ----

    def _gather(self, op: str, a: Value, b: Value, detail: Lanes, sources: Sequence[int]) -> Value:
        """`sources` count a's lanes, and then b's."""
        low, high = a.low + b.low, a.high + b.high
        if not any(high[i] for i in sources):
            return self.zero
        return self.record(
            op, (a, b), (low[i] for i in sources), (high[i] for i in sources), detail
        )

    def pair_up(self, a: Value, i: int, b: Value, j: int) -> Value:
        """Each pair becomes (word i of a's, word j of b's)."""
        n = self.tracked
        sources = [source for k in range(0, n, 2) for source in (k + i, n + k + j)]
        return self._gather("pair_up", a, b, (i, j), sources)

    def pick_pairs(self, a: Value, b: Value, order: Lanes) -> Value:
        """Pair k becomes pair order[k]: of a in the lower half, and of b in the upper."""
        n = self.tracked
        starts = [2 * pair + n * (2 * k >= len(order)) for k, pair in enumerate(order)]
        return self._gather("pick_pairs", a, b, order, [s + i for s in starts for i in (0, 1)])

    # ---- Bytes, within each pair of lanes. Only x86-64 spells these. ----

    def look_up_nibbles(self, table: Sequence[int], a: Value) -> Value:
        """Each byte becomes the entry, of 16, that its low four bits name. No memory is read."""
        words = [int.from_bytes(bytes(table[i : i + 8]), "little") for i in (0, 8)]
        indices = self.logic("and", a, self.constant(WORD // 0xFF * 0x0F))
        entries = self.constant(words * (self.tracked // 2))
        return self.record("look_up_bytes", (entries, indices), 0, WORD)

    def interleave_bytes(self, a: Value, b: Value, i: int) -> Value:
        """Each pair takes the bytes of a's word i and of b's in turn."""
        return self.record("interleave_bytes", (a, b), 0, WORD, i)

    def bytes_up(self, a: Value, count: int) -> Value:
        """Each pair is shifted left, as one number."""
        return self.record("bytes_up", (a,), 0, WORD, count)

    def bytes_down(self, a: Value, count: int) -> Value:
        high = divmod(2**128 - 1 >> 8 * count, 2**64)[::-1] * (self.tracked // 2)
        return self.record("bytes_down", (a,), 0, high, count)

    def map_bytes(self, a: Value, images: Sequence[int]) -> Value:
        """Each byte becomes the xor of the images of its bits that are set. This needs GFNI."""
        rows = (sum((image >> i & 1) << j for j, image in enumerate(images)) for i in range(8))
        return self.record(
            "map_bytes", (a, self.constant(int.from_bytes(bytes(rows), "big"))), 0, WORD
        )
