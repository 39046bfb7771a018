"""What a routine promises, and what it may assume."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import singledispatch
from typing import Any, Protocol

from .fields import Element, Field
from .terms import WORD, Public

MAX_COUNT = 2**32  # a count argument is at least 1, and at most this


@dataclass(frozen=True)
class Buffer:
    """A pointer argument, which gives access to the bytes from `start` up to `end`.

    Word i is at most limits[i mod len(limits)]: that is assumed of an input, and proved of every
    word of an output. A buffer that is written overlaps no other, except that one named in
    `may_be` may be the very same. With a `stride`, the words between its own are not part of it.
    """

    name: str
    end: Public | int
    start: Public | int = 0
    limits: Sequence[int] = (WORD,)
    may_be: Collection[str] = ()
    stride: int = 1

    @property
    def offsets(self) -> range:
        """Of its words, if its size is fixed."""
        assert isinstance(self.start, int) and isinstance(self.end, int)
        return range(self.start, self.end, 8 * self.stride)


class Input(Buffer):
    """Secret words."""


@dataclass(frozen=True)
class Masks(Buffer):
    """Secret bits, each as `copies` equal bytes that are 0 or 0xFF."""

    copies: int = 1

    @property
    def offsets(self) -> range:
        return range(super().offsets.start, super().offsets.stop, self.copies)


class Output(Buffer):
    """Words that hold junk at first."""


@dataclass(frozen=True)
class MaskOutput(Output):
    """It gets bits, in the form of Masks."""

    copies: int = 1


class InPlace(Input, Output):
    pass


class Unclaimed(InPlace):
    """Any words, of which nothing is claimed. Its pointer may move, unlike another output's."""


# An element in memory, as a sum of words: (buffer, offset in bytes, weight in the field).
Place = list[tuple[str, Public | int, Element]]
# Polynomials take + - * ** with each other and with constants. Each formula of the model runs on
# them, though it was written for integers.
Elements = Sequence[Any]


def limbs(
    field: Field, buffer: str, offset: Public | int, count: int, radix: int, stride: int = 8
) -> Place:
    return [(buffer, offset + stride * i, field.constant(2 ** (radix * i))) for i in range(count)]


class Case(Protocol):
    """The arguments as the routine got them. A claim is proved for each case of the bits read."""

    lane: int

    def bit(self, buffer: str, offset: Public | int) -> bool: ...

    def element(self, place: Place) -> Any: ...

    def abbreviated(self, elements: Elements) -> Elements:
        """The same elements. Used between the stages of a long formula, it keeps that small."""

    def assume(self, element: Any, value: Any) -> None:
        """That an element of the result before a round has this value, which may be in terms of
        the others. The start and the step must say the same of theirs, or nothing is proved.
        """


@dataclass(frozen=True)
class Loop:
    """`step` maps the result after ROUND rounds to the result after one more."""

    rounds: Public | int
    step: Callable[[Case, Elements], Elements]


@dataclass(frozen=True)
class Contract:
    """In each lane, the elements at result(lane) are `start`, put through each loop's steps.

    `start` gives None for a case that the caller must exclude. If `point_size` is not 0, each run
    of that many elements is a projective point, and may differ by a constant factor other than 0.
    Where points differ in size, it lists the sizes.
    """

    serves: Collection[str]  # the names of the groups that can run the routine
    field: Field
    arguments: Sequence[Buffer | Public]  # the only Public is COUNT
    result: Callable[[int], Sequence[Place]]
    start: Callable[[Case], Elements | None]
    loops: Sequence[Loop] = ()
    lanes: int = 1
    point_size: int | Sequence[int] = 0


@dataclass(frozen=True)
class Exact:
    """The outputs are result(*inputs), wherever assumes(*inputs) is true.

    Both are plain formulas on integers, in which a truth is 0 or 1. They get the arguments that are
    read, in order: an Input as one number, Masks as the number that has those bits, and COUNT. The
    result is such a number too, or the list of its words or bits; or a tuple, for several outputs.
    """

    serves: Collection[str]
    arguments: Sequence[Buffer | Public]
    result: Callable[..., Any]
    assumes: Callable[..., Any] = lambda *inputs: True
    counts: Collection[int] = (1,)  # all that COUNT may be

    def arguments_at(self, count: int) -> list[Buffer | int]:
        assert count in self.counts

        def fixed(size: Public | int) -> int:
            return Public.of(size).at(0, count)

        return [
            replace(a, start=fixed(a.start), end=fixed(a.end)) if isinstance(a, Buffer) else count
            for a in self.arguments
        ]


@singledispatch
def where(bit: Any, if_set: Any, if_clear: Any) -> Any:
    return if_clear + bit * (if_set - if_clear)
