"""Where an operation's values lie: in its arguments, in constants, or in its scratch memory."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

Count = int | str  # a number, or a C expression in public numbers
CACHE_LINE = 64


@dataclass(eq=False, frozen=True)
class Buffer:
    """Scratch memory. It keeps its contents through any loop nested deeper than `depth`."""

    name: str
    size: int
    depth: int


@dataclass(frozen=True)
class Constant:
    """Read-only words, which are worked out only if they are written to a file."""

    name: str
    words: Callable[[], Sequence[int]] = field(compare=False)


@dataclass(frozen=True)
class Pointer:
    base: Buffer | Constant | str  # or an argument
    offset: int = 0
    indices: tuple[str, ...] = ()

    def __add__(self, offset: int) -> Pointer:
        return replace(self, offset=self.offset + offset)

    def at(self, index: Count, stride: int) -> Pointer:
        if isinstance(index, int):
            return self + index * stride
        return replace(self, indices=(*self.indices, f"{stride} * ({index})"))

    def __str__(self) -> str:
        base = self.base if isinstance(self.base, str) else self.base.name
        cast = "(const uint8_t *)" * isinstance(self.base, Constant)
        return " + ".join([cast + base, *self.indices, *[str(self.offset)] * (self.offset != 0)])


def place(lifetimes: Mapping[Buffer, range]) -> dict[Buffer, int]:
    """An offset for each buffer, so that those whose lifetimes meet do not. Large ones go first.

    A buffer is aligned as its size is, up to a cache line.
    """
    offsets: dict[Buffer, int] = {}
    for buffer, life in sorted(lifetimes.items(), key=lambda item: -item[0].size):
        alignment, offset = min(buffer.size & -buffer.size, CACHE_LINE), 0
        for other, start in sorted(offsets.items(), key=lambda item: item[1]):
            meets = lifetimes[other].start < life.stop and life.start < lifetimes[other].stop
            if meets and start < offset + buffer.size and offset < start + other.size:
                offset = -(-(start + other.size) // alignment) * alignment
        offsets[buffer] = offset
    return offsets
