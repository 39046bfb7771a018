"""Operations of a target that works in its general and its vector registers at once.

A scalar counts as having the same word in every lane. Constants and load_all() are scalars, and
load() gives a vector. An operation takes and gives only one kind, but for broadcast() and lane().
"""

from __future__ import annotations

from .recorder import Recorder
from .values import WORD, Value


class Mixed(Recorder):
    def broadcast(self, scalar: Value) -> Value:
        assert self.target.is_mixed
        return self.record("broadcast", (scalar,), scalar.low, scalar.high)

    def lane(self, vector: Value, index: int) -> Value:
        """Lane 0 or 1, as a scalar."""
        assert self.target.is_mixed and index in (0, 1)
        return self.record("lane", (vector,), vector.low[index], vector.high[index], index)

    def mul_signed_halves(self, a: Value, b: Value) -> Value:
        """Of vectors: the product of each lane's low 32 bits, all in two's complement."""
        assert self.target.is_mixed
        return self.record("mul_signed_halves", (a, b), 0, WORD)
