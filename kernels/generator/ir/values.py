"""What a program is made of: values with bounds, in blocks, for a target."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

WORD = 2**64 - 1
IFMA_BITS = 52
Lanes = tuple[int, ...]


class BoundError(ArithmeticError):
    """Some input could make the program compute the wrong number."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Target:
    """All that a field may know of a machine. targets/ adds its registers, spelling and timing."""

    lanes: int
    architecture: str = ""  # x86 or aarch64; or nothing for C, whose byte order is unknown
    factor_bits: int = 32  # the width of the multiplier's inputs
    value_bits: int = 64  # the width of a lane; C has 128
    write_masks: bool = False  # an operation can leave some lanes of its destination alone
    bit_to_flag: bool = False  # one operation can move a bit of a word into the carry flag
    is_mixed: bool = False  # it has scalars beside its vectors: see mixed.py


@dataclass(eq=False, slots=True)
class Value:
    """One operation's result. Lane i lies in [low[i], high[i]]; see interpreter.py for `op`."""

    op: str
    args: tuple[Value, ...] = field(repr=False)  # which would print every path to each input
    detail: Any
    low: Lanes
    high: Lanes
    phase: str = ""

    @property
    def top(self) -> int:
        return max(self.high)


@dataclass(frozen=True)
class Product:
    """A field's product of two elements: a hint, for a target that runs two side by side."""

    kind: str  # M, or S for a square, or K for `left` times a small constant
    left: Sequence[Value]
    right: Sequence[Value]
    result: Sequence[Value]


@dataclass(eq=False)
class Block:
    """Operations in order. Straight blocks and loops alternate, with a straight one at each end.

    A loop runs `count` times, a number or an argument's name. Its `state` starts as `initial`.
    After each round the state becomes `following`, and pointers move on by their `strides`.
    """

    code: list[Value] = field(default_factory=list)
    count: int | str | None = None
    state: Sequence[Value] = ()
    initial: Sequence[Value] = ()
    following: Sequence[Value] = ()
    strides: dict[str, int] = field(default_factory=dict)
    products: list[Product] = field(default_factory=list)
