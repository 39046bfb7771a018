"""The core of a program: recording operations, memory and loops."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

from .values import WORD, Block, BoundError, Lanes, Target, Value

T = TypeVar("T")
WIDENINGS = 8  # of a loop's bounds, before they count as growing for ever


class Recorder:
    """A function of pointers and counts. If it is `uniform`, all lanes share one interval.

    `meaning` opens the generated routine, for whoever reads it.
    """

    def __init__(
        self, name: str, target: Target, arguments: Sequence[str], uniform: bool, meaning: str = ""
    ) -> None:
        self.name, self.target, self.arguments, self.meaning = name, target, arguments, meaning
        self.tracked = 1 if uniform else target.lanes
        self.capacity = 2**target.value_bits - 1
        self.blocks = [Block()]
        self._phase = ""
        self._constants: dict[Lanes, Value] = {}
        self._seen: dict[Hashable, Any] = {}
        self.zero = self.constant(0)

    def lanes(self, value: int | Iterable[int]) -> Lanes:
        return (value,) * self.tracked if isinstance(value, int) else tuple(value)

    def phase(self, label: str) -> None:
        """Names the operations from here on, in the generated code."""
        self._phase = label

    def remember(self, key: Hashable, make: Callable[[], T]) -> T:
        """make(), once for each key in this block."""
        if key not in self._seen:
            self._seen[key] = make()
        return self._seen[key]

    def record(
        self,
        op: str,
        args: tuple[Value, ...],
        low: int | Iterable[int],
        high: int | Iterable[int],
        detail: Any = None,
        shared: bool = True,
    ) -> Value:
        """Appends an operation or, if it may be `shared`, finds the same one in this block."""
        value = Value(op, args, detail, self.lanes(low), self.lanes(high), self._phase)
        if min(value.low) < 0 or value.top > self.capacity:
            raise BoundError(f"{self.name}: {op} may give {min(value.low):#x}..{value.top:#x}")
        earlier: Value = self._seen.setdefault((op, args, detail), value) if shared else value
        if earlier is value:
            self.blocks[-1].code.append(value)
            return value
        return self.narrow(earlier, value.low, value.high)

    def narrow(self, a: Value, low: Iterable[int], high: Iterable[int]) -> Value:
        """Keeps the better of a's bounds and some that ir/ has derived in another way."""
        a.low, a.high = tuple(map(max, a.low, low)), tuple(map(min, a.high, high))
        return a

    # ---- Memory. Offsets are in bytes. No load may follow a store to the same place. ----

    def constant(self, value: int | Iterable[int]) -> Value:
        lanes = self.lanes(value)
        return self._constants.setdefault(lanes, Value("constant", (), lanes, lanes, lanes))

    def load(self, pointer: str, offset: int, high: int | Lanes = WORD) -> Value:
        """A word for each lane, which the caller promises to be at most `high`."""
        return self.record("load", (), 0, high, (pointer, offset))

    def load_all(self, pointer: str, offset: int, high: int = WORD) -> Value:
        """One word, in every lane."""
        return self.record("load_all", (), 0, high, (pointer, offset))

    def load_mask(self, pointer: str, offset: int, per_lane: bool) -> Value:
        """Bytes that are 0 or 0xFF, widened: one for each lane, or one for them all."""
        op = "load_masks" if per_lane else "load_mask"
        return self.record(op, (), 0, WORD, (pointer, offset))

    def load_double(self, pointer: str, offset: int, high: int) -> Value:
        """Two words as one number, where a lane holds as much."""
        return self.record("load_double", (), 0, high, (pointer, offset))

    def store(self, pointer: str, offset: int, a: Value, high: int = WORD) -> None:
        """A word from each lane; or two, if `high` promises no less."""
        if a.top > high:
            raise BoundError(f"{self.name}: stores up to {a.top:#x}, but promised {high:#x}")
        self.record("store_double" if high > WORD else "store", (a,), 0, 0, (pointer, offset))

    def store_bytes(self, pointer: str, offset: int, a: Value) -> None:
        """A word, lowest byte first."""
        op = "store" if self.target.architecture else "store_bytes"
        self.record(op, (a,), 0, 0, (pointer, offset))

    # ---- Control ----

    def _begin(self, block: Block) -> None:
        self.blocks.append(block)
        self._seen = {}
        self._phase = ""

    def loop(
        self,
        count: int | str,
        initial: Sequence[Value],
        body: Callable[[list[Value]], Sequence[Value]],
        strides: dict[str, int],
        guess: Sequence[int] = (),
    ) -> list[Value]:
        """Runs state = body(state) `count` times, at least once, moving each pointer on.

        The body is traced with wider and wider intervals until it maps them into themselves: by
        induction they then hold after any number of rounds. The first try is `guess`, or else the
        widest initial value's. Loops do not nest, and what a round loads does not outlive it.
        """
        tops = [value.top for value in initial]
        high = [
            self.lanes(top) for top in map(max, tops, guess or [max(tops, default=0)] * len(tops))
        ]
        for _ in range(WIDENINGS):
            state = [Value("state", (), None, self.lanes(0), bound) for bound in high]
            block = Block([], count, state, initial, (), strides)
            self._begin(block)
            block.following = body(state)
            if self.blocks[-1] is not block:
                raise ValueError(f"{self.name}: loops do not nest")
            reached = [value.high for value in block.following]
            pairs = [list(zip(new, old)) for new, old in zip(reached, high, strict=True)]
            if all(new <= old for lanes in pairs for new, old in lanes):
                self._begin(Block())
                return state
            self.blocks.pop()
            high = [tuple(self._widened(*lane) for lane in lanes) for lanes in pairs]
        raise BoundError(f"{self.name}: the loop's state keeps growing")

    def shuffled(self, *parts: Callable[[], Sequence[Value]]) -> list[Value]:
        """The parts' results. Their operations take turns, each part's spread over the whole."""
        code, progress, results = self.blocks[-1].code, dict[Value, float](), list[Value]()
        for part in parts:
            self._seen, start = {}, len(code)  # no part may count on another's coming first
            results += part()
            progress |= {value: i / (len(code) - start) for i, value in enumerate(code[start:])}
        code.sort(key=lambda value: progress.get(value, -1))
        return results

    def _widened(self, reached: int, assumed: int) -> int:
        """A thousandth to spare ends the search sooner than creeping up on the exact bound."""
        return assumed if reached <= assumed else min(reached + (reached >> 10), self.capacity)

    def prune(self) -> None:
        """Drops what no store needs."""
        needed: set[Value] = set()
        for block in reversed(self.blocks):
            needed.update(block.following, block.initial)
            for value in reversed(block.code):
                if value.op.startswith("store") or value in needed:
                    needed.add(value)
                    needed.update(value.args)
            block.code = [value for value in block.code if value in needed]
