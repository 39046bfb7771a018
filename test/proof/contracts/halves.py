"""A routine that does another's work twice at once, in the two halves of its vectors."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..contract import Buffer, Case, Contract, Elements, Loop, Place
from ..terms import Public


@dataclass
class _Half:
    """The arguments as one half sees them."""

    whole: Case
    apart: Mapping[str, int]
    lane = 0

    def bit(self, buffer: str, offset: Public | int) -> bool:
        return self.whole.bit(buffer, offset + self.whole.lane * self.apart[buffer])

    def element(self, place: Place) -> Any:
        return self.whole.element(_moved(place, self.apart, self.whole.lane))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.whole, name)


def _moved(place: Place, apart: Mapping[str, int], half: int) -> Place:
    return [(buffer, offset + half * apart[buffer], weight) for buffer, offset, weight in place]


def twice(one: Contract, apart: Mapping[str, int]) -> Contract:
    """In each buffer, the second half's data lie `apart` bytes after the first's."""

    def seen(case: Case) -> Any:
        return _Half(case, apart)

    def in_each_half(loop: Loop) -> Loop:
        def step(case: Case, result: Elements) -> Elements:
            return loop.step(seen(case), result)

        return Loop(loop.rounds, step)

    return replace(
        one,
        arguments=[
            replace(a, end=a.end + apart[a.name]) if isinstance(a, Buffer) else a
            for a in one.arguments
        ],
        result=lambda half: [_moved(place, apart, half) for place in one.result(0)],
        start=lambda case: one.start(seen(case)),
        loops=list(map(in_each_half, one.loops)),
        lanes=2,
    )
