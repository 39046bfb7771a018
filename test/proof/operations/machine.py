"""Runs compiled C on known pointers and counts. It may move a secret, and do nothing else with it.

A mask is a choice between two known values. To compute with one is to reveal its bit: the machine
notes that, runs both cases, and merges them where they meet again.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from ..library import BASE, Library
from ..refusal import Refusal
from . import cpus, logic
from .logic import FALSE, TRUE, Bit

STACK_TOP, STACK_BYTES = 0x7FFF_0000_0000, 128 * 1024  # what kummer.h allows a batch
CALLER = 0x6000_0000_0000  # the address to which the exported function returns
CANARY = 0x5CA1_AB1E_C0DE_CA00
MOST_STEPS = 3_000_000

# A byte is an int; a tuple of eight Bits; a string, which names something unknown but public;
# SECRET, of which nothing is known; or a Choice. A register holds an int, a tuple of bytes, SECRET
# or a Choice.
Byte: TypeAlias = Any
Value: TypeAlias = Any
SECRET = None
BITS = [tuple(byte >> i & 1 for i in range(8)) for byte in range(256)]


@dataclass(eq=False, slots=True)
class Choice:
    condition: Bit
    if_set: Value
    if_clear: Value


def choice(condition: Bit, if_set: Value, if_clear: Value) -> Value:
    if condition in (FALSE, TRUE) or if_set == if_clear:
        return if_set if condition else if_clear
    return Choice(condition, if_set, if_clear)


def split(value: Value, size: int) -> Sequence[Byte]:
    """Its lowest bytes."""
    if isinstance(value, int):
        return (value % 256**size).to_bytes(size, "little")
    if isinstance(value, Choice):
        pairs = zip(split(value.if_set, size), split(value.if_clear, size))
        return [choice(value.condition, *pair) for pair in pairs]
    return [SECRET] * size if value is SECRET else (*value, *bytes(size))[:size]


def join(data: Sequence[Byte]) -> Value:
    try:
        return int.from_bytes(bytes(data), "little")
    except TypeError:
        return tuple(data)


@cache
def public(name: str, size: int = 8) -> tuple[Byte, ...]:
    return tuple(f"{name}[{i}]" for i in range(size))


class Cells(dict[Hashable, Value]):
    """Registers by name and bytes by address: those written since `earlier`."""

    earlier: Cells | None = None

    def __missing__(self, cell: Hashable) -> Value:
        return "unset" if self.earlier is None else self.earlier[cell]


class Instruction(NamedTuple):
    """Running it is meaning(machine, *operands), which must read all it needs before it writes."""

    text: str
    size: int
    meaning: Callable[..., None]
    operands: Sequence[Any]
    is_call: bool = False


Meaning = Callable[["Machine"], None]


class _Lookups(dict[int, Any]):
    def __init__(self, find: Callable[[int], Meaning | None]) -> None:
        self.find = find

    def __missing__(self, address: int) -> Meaning | None:
        return self.setdefault(address, self.find(address))


class _Undecided(Exception):
    """A condition that the path does not fix."""


class Machine(ABC):
    stack_pointer: str
    result_register: str
    argument_registers: Sequence[str]
    preserved: Sequence[str]  # which a function must leave as it found them
    red_zone = 0  # the bytes below the stack pointer that may be used

    def __init__(
        self,
        library: Library,
        features: cpus.Features,
        outside: Callable[[int], Meaning | None],
        decoded: dict[int, Instruction],
    ) -> None:
        """outside(address) stands for the function there, if that is known by a contract."""
        self.library, self.features, self.decoded = library, features, decoded
        self.outside = _Lookups(outside)
        self.on_indirect_call: Meaning = lambda machine: None
        self.cells, self.pc, self.steps, self.path = Cells(), CALLER, 0, TRUE
        self.callers: tuple[int, ...] = ()  # where each function that is running is to return
        self.buffers: list[tuple[range, bool]] = []  # the caller's, and whether each is writable
        self.revealed: dict[Bit, int] = {}  # and by the instruction at which address
        self.clobbered = dict.fromkeys(self.scratch_registers(), SECRET)
        self.stack_top = self.cells[self.stack_pointer] = STACK_TOP

    @abstractmethod
    def scratch_registers(self) -> Sequence[str]:
        """All that a call may change, on a CPU with these features."""

    @abstractmethod
    def decode(self, address: int) -> Instruction: ...

    @abstractmethod
    def save_return_address(self) -> None: ...

    @abstractmethod
    def take_return_address(self) -> int: ...

    @abstractmethod
    def check_entry(self) -> None:
        """What a function may assume of its caller."""

    def check_timing(self) -> None:  # noqa: B027
        """What the CPU needs, to take the same time for any secret."""

    # ---- Values ----

    def resolved(self, value: Value) -> Value:
        while isinstance(value, Choice):
            if (is_set := logic.decided(self.path, value.condition)) is None:
                break
            value = value.if_set if is_set else value.if_clear
        return value

    def known(self, value: Value) -> int:
        if isinstance(value := self.resolved(value), int):
            return value
        if isinstance(value, tuple):
            data = [self.resolved(byte) for byte in value]
            value = next((byte for byte in data if not isinstance(byte, int)), join(data))
        if isinstance(value, Choice):
            raise _Undecided(value.condition)
        if isinstance(value, int):
            return value
        what = f"what the caller left in {value}" if isinstance(value, str) else "a secret"
        raise Refusal(f"it computes with {what}, outside any stage that has a contract")

    def bits(self, byte: Byte) -> Sequence[Bit]:
        if isinstance(byte := self.resolved(byte), Choice):
            if (byte.if_set, byte.if_clear) == (0xFF, 0):
                return [byte.condition] * 8
            pairs = zip(self.bits(byte.if_set), self.bits(byte.if_clear))
            return [logic.choose(byte.condition, *pair) for pair in pairs]
        if isinstance(byte, int):
            return BITS[byte]
        return byte if isinstance(byte, tuple) else logic.unknowns(8)

    def argument(self, index: int) -> int:
        return self.known(self.cells[self.argument_registers[index]])

    # ---- Memory ----

    @property
    def sp(self) -> int:
        return self.known(self.cells[self.stack_pointer])

    def check(self, address: int, size: int, writing: bool, below_sp: int = 0) -> None:
        """That the bytes are on the stack, or in one of the caller's buffers."""
        end = address + size
        if max(self.sp - below_sp, STACK_TOP - STACK_BYTES) <= address and end <= self.stack_top:
            return
        if not any(r.start <= address and end <= r.stop and w >= writing for r, w in self.buffers):
            raise Refusal(f"memory: it {'writes' if writing else 'reads'} out of bounds")

    def load(self, address: int, size: int) -> Sequence[Byte]:
        if self.library.imports.get(address) == "__stack_chk_guard" and size == 8:
            return split(CANARY, 8)
        if self.library.holds(address):
            return self.library.loaded(address, size, cpus.as_number(self.features))
        self.check(address, size, False, self.red_zone)
        return list(map(self.cells.__getitem__, range(address, address + size)))

    def store(self, address: int, data: Sequence[Byte]) -> None:
        self.check(address, len(data), True, self.red_zone)
        self.cells.update(zip(range(address, address + len(data)), data))

    def return_with(self, result: Value, stack_bytes: int) -> None:
        """Ends a function that may leave secrets in its frame and in the scratch registers."""
        self.check_entry()
        self.check(self.sp - stack_bytes, stack_bytes, True, stack_bytes)
        self.cells.update(dict.fromkeys(range(self.sp - stack_bytes, self.sp), SECRET))
        self.cells.update(self.clobbered)
        self.cells[self.result_register] = result
        self.leave()

    # ---- Running ----

    def call(self, target: int) -> None:
        self.save_return_address()
        self.pc, self.callers = target, (*self.callers, self.pc)

    def leave(self) -> None:
        if self.take_return_address() != self.callers[-1]:
            raise Refusal("it does not return to its caller")
        self.pc, self.callers = self.callers[-1], self.callers[:-1]

    def instruction(self) -> Instruction:
        if self.pc not in self.decoded:
            self.decoded[self.pc] = self.decode(self.pc)
        return self.decoded[self.pc]

    def where(self, address: int) -> str:
        decoded = self.decoded.get(address)
        text = f", `{decoded.text}`" if decoded else ""
        return f"in {self.library.name_at(address)} at {address - BASE:#x}{text}"

    def step(self) -> None:
        address, self.steps = self.pc, self.steps + 1
        try:
            if self.steps > MOST_STEPS:
                raise Refusal("it does not end")
            if meaning := self.outside[address]:
                meaning(self)
            else:
                instruction = self.instruction()
                self.pc += instruction.size
                instruction.meaning(self, *instruction.operands)
                if instruction.is_call and not isinstance(instruction.operands[0], int):
                    self.on_indirect_call(self)
        except _Undecided as undecided:
            self.pc = address
            self._run_both_cases(undecided.args[0])
        except Refusal as refusal:
            raise Refusal(refusal.claim, refusal.instruction or self.where(address)) from None

    def _run_both_cases(self, condition: Bit) -> None:
        """Each goes on to the first of these meetings at which both arrive. At the last, both have
        returned from the present function.
        """
        self.revealed.setdefault(condition, self.pc)

        def at_call(case: Machine) -> bool:
            return case.outside[case.pc] is not None or case.instruction().is_call

        meetings: list[Callable[[Machine], bool]] = [
            lambda case: case.pc == self.pc or at_call(case),
            at_call,
            lambda case: case.outside[case.pc] is not None,
            lambda case: case.pc == self.pc,
            lambda case: False,
        ]
        a, b = cases = self.under(condition), self.under(logic.negate(condition))
        for case in cases:
            case.step()
        for meets in meetings:
            for case in cases:
                while len(case.callers) >= len(self.callers) and not meets(case):
                    case.step()
            if (a.pc, a.callers) == (b.pc, b.callers):
                break
        for cell in a.cells.keys() | b.cells.keys():
            self.cells[cell] = choice(condition, a.cells[cell], b.cells[cell])
        self.pc, self.callers, self.steps = a.pc, a.callers, a.steps + b.steps - self.steps

    def under(self, condition: Bit) -> Machine:
        """A copy, for the inputs that meet a condition."""
        case = copy(self)
        case.cells, case.path = Cells(), logic.both(self.path, condition)
        case.cells.earlier = self.cells
        return case

    def enter(self, function: int, arguments: Sequence[Value]) -> None:
        self.cells.update({name: public(name, 64) for name in self.clobbered})
        self.cells.update({name: public(name) for name in self.preserved})
        self.cells.update(zip(self.argument_registers, arguments))
        self.cells[self.stack_pointer], self.pc = self.stack_top, CALLER
        self.call(function)

    def finish(self) -> None:
        while self.callers:
            self.step()
        kept = (tuple(split(self.cells[name], 8)) == public(name) for name in self.preserved)
        if self.cells[self.stack_pointer] != self.stack_top or not all(kept):
            raise Refusal("it does not restore its caller's registers")
