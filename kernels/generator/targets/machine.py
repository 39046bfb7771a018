"""What the scheduler and the allocator ask of an instruction set. A new one answers this much."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ..ir.program import Block, Program, Target, Value

Cost = tuple[int, str | None]  # cycles of latency, and the kind of unit if not any will do


@dataclass(frozen=True)
class Timing:
    width: int  # operations that start in a cycle
    units: Mapping[str, int]  # how many there are of each kind
    cost: Callable[[Value], Cost]


@dataclass(frozen=True)
class Tuning:
    """How to order one routine. By default, operations stay as they were recorded."""

    window: int = 0  # how far an operation of a loop may move up
    regroup: bool = False  # whether to rebalance sums first, which takes more registers
    everywhere: bool = False  # whether those two apply outside loops as well
    early_stores: bool = False  # store each result at once; the outputs must not overlap the inputs
    # The rest is for tools/tune to vary.
    reserve: int = 2  # registers that the scheduler leaves for reloads and constants
    wider: int = 0  # it plans for this many more operations a cycle than the machine's Timing
    quick: int = 0  # for latencies this much longer where they are at most 2
    slow: int = 0  # and this much longer elsewhere
    double_by_shift: bool = False  # as Zen's shifts, unlike its sums, never hold up a multiplier
    seed: int = 0  # unless 0, shakes the operations' priorities


@dataclass(frozen=True, eq=False, kw_only=True)
class Machine(Target):
    registers: int  # at most; a routine's pointers may take some
    spare_registers: int  # of those, how many are never the home of a loop's state
    timing: Timing
    speller: Callable[[Program], Speller]
    three_way_xor: bool = False


class Speller(ABC):
    """Writes one routine's instructions. Registers are indices into `registers`."""

    comment: str
    registers: Sequence[str]
    width: int  # of a stack slot, in bytes

    def __init__(self, program: Program) -> None:
        self.program = program

    # ---- What an operation allows ----

    def bank(self, value: Value) -> range:
        """The registers that can hold it. A loop's state has homes only in the first bank."""
        return range(len(self.registers))

    def is_destructive(self, value: Value) -> bool:
        """Whether it writes over its first argument."""
        return False

    def reads_late(self, value: Value) -> bool:
        """Whether it reads an argument after writing, so that it needs a register apart."""
        return False

    def in_memory(self, value: Value, args: Sequence[Value]) -> Sequence[int]:
        """Which arguments need not be in registers."""
        return ()

    def writes_flag(self, value: Value) -> bool:
        return False

    # ---- Places ----

    @abstractmethod
    def slot_address(self, slot: int) -> str: ...

    @abstractmethod
    def address(self, value: Value) -> str:
        """Of a constant, or of what a load or a store touches."""

    # ---- Instructions. Only spell() may change the carry flag. ----

    @abstractmethod
    def copy(self, to: str, register: str) -> list[str]: ...

    @abstractmethod
    def fetch(self, to: str, value: Value) -> list[str]:
        """A constant or a load."""

    @abstractmethod
    def reload(self, to: str, address: str) -> list[str]: ...

    @abstractmethod
    def save(self, address: str, register: str) -> list[str]: ...

    @abstractmethod
    def spell(
        self, value: Value, args: Sequence[Value], outs: Sequence[str], sources: Sequence[str]
    ) -> list[str]:
        """`args` are in the order chosen, without a carry, and `sources` say where each is.

        `outs` has the result's register, and then that of a product's high word if it is used.
        """

    def begin_block(self) -> None:  # noqa: B027
        """Forgets whatever spell() knew of the machine's state."""

    def reordered(self, body: list[str], homes: int) -> list[str]:
        """A loop whose state is in so many registers, in the order that tools/tune has found."""
        return body

    @abstractmethod
    def loop(self, block: Block, label: str, body: list[str]) -> list[str]: ...

    @abstractmethod
    def routine(self, body: list[str], slots: int) -> list[str]:
        """The frame around a body, and the constants. The wipe after an operation clears it."""
