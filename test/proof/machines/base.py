"""Registers and memory that hold terms. Every access is checked against the contract."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Any, TypeVar

from .. import terms
from ..contract import MAX_COUNT, Buffer, Input, Masks, Output, Unclaimed
from ..refusal import Refusal
from ..terms import Public, Term, Value

# Bases of addresses, beside the buffers' names. STACK is the stack pointer on entry, and FRAME is
# what aligning it gave.
STACK, FRAME, LIBRARY = "stack", "frame", "library"
BRANCH = "branch"  # a loop's last instruction puts here a value that is 0 when the loop ends
PAGE = 4096  # the least that a guard page covers
DEEPEST_STACK = 16 * PAGE

M = TypeVar("M", bound="Machine")


@dataclass(eq=False, slots=True)
class Instruction:
    """Running it is meaning(machine, *operands). Only a loop's last instruction has a target."""

    address: int
    text: object
    meaning: Callable[..., None]
    operands: Sequence[Any] = ()
    target: int | None = None

    def __str__(self) -> str:
        return f"at {self.address:#x}, `{self.text}`"


@dataclass
class Footprint:
    """A routine may leave secrets in its `stack`, and in any register that it need not keep."""

    features: set[str] = field(default_factory=set)  # that it needs, as kernels/cpu.h names them
    stack: int = 0  # how far below the stack pointer on entry it may write, in bytes


class Cells(dict[Hashable, Value]):
    """A word for each register, lane and flag, and for each aligned Public address."""

    def __init__(self, buffers: dict[str, Buffer], contents: Any = ()) -> None:
        super().__init__(contents)
        self.buffers = buffers

    def __missing__(self, cell: Hashable) -> Value:
        """What it held on entry."""
        if isinstance(cell, Public) and cell.base in (STACK, FRAME):
            return self.setdefault(cell, terms.leaf("junk", cell))  # until it is released
        buffer = self.buffers.get(cell.base) if isinstance(cell, Public) else None
        if isinstance(buffer, Unclaimed):
            return terms.fresh(cell)
        if isinstance(cell, Public) and isinstance(buffer, Input):
            period = 8 * len(buffer.limits)
            if cell.offset % 8 or cell.per_round % period or cell.per_count % period:
                raise Refusal(f"the limit of the word at {cell} changes as the pointer moves")
            limit = buffer.limits[cell.offset % period // 8]
            return terms.leaf("input", cell, limit.bit_length(), limit)
        return terms.leaf("junk", cell)


class Machine(ABC):
    stack_pointer: Hashable  # its cell
    argument_cells: Sequence[Hashable]
    preserved_cells: Sequence[Hashable]  # which a routine must leave as it found them
    pushed_by_call = 0  # bytes
    widest = 64  # the most bits that a cell can hold

    def __init__(
        self,
        arguments: Sequence[Buffer | Public | int],
        constants: Callable[[int, int], bytes],
        footprint: Footprint | None = None,
    ) -> None:
        self.buffers = {a.name: a for a in arguments if isinstance(a, Buffer)}
        self.constants = constants  # reads the library's read-only bytes
        self.cells = Cells(self.buffers, {self.stack_pointer: Public(STACK)})
        for i, argument in enumerate(arguments):
            value = Public(argument.name) if isinstance(argument, Buffer) else argument
            self.cells[self.argument_cells[i]] = value
        self.last_round = Public()  # ROUND is anything from 0 to this
        self.aligned_at: int | None = None  # FRAME is less than 64 bytes below STACK + this
        self.writers: dict[Public, object] = {}  # for messages
        self.footprint = footprint or Footprint()  # which forks share
        self.touched = 0  # the depth of the deepest store to the stack

    @staticmethod
    @abstractmethod
    def decode(code: Any, address: int) -> list[Instruction]:
        """All of a routine. It must refuse any change of flow but a loop and the last return."""

    @staticmethod
    def features(instruction: Instruction) -> set[str]:
        """What it needs beyond the architecture's first CPUs."""
        return set()

    def fork(self: M) -> M:
        other = copy(self)
        other.cells, other.writers = Cells(self.buffers, self.cells), dict(self.writers)
        return other

    def run(self, instructions: Iterable[Instruction]) -> None:
        for instruction in instructions:
            Term.running[0] = instruction
            pointer = self.cells[self.stack_pointer]
            try:
                instruction.meaning(self, *instruction.operands)
                if self.cells[self.stack_pointer] is not pointer:
                    self.follow_stack_pointer()
            except Refusal as refusal:
                raise Refusal(refusal.claim, instruction) from None

    # ---- The stack ----

    def _reach(self, address: Public) -> int:
        """Its depth, without what aligning added. It must not have stepped over a guard page."""
        depth = -address.offset - ((self.aligned_at or 0) if address.base == FRAME else 0)
        if depth > min(self.touched + PAGE, DEEPEST_STACK):
            raise Refusal("memory: the stack is too deep, or steps over a page")
        return depth

    def _touch(self, address: Public) -> None:
        """The ABI aligns the stack to 16 bytes at a call, which bounds what aligning adds."""
        gap = 48 + ((self.aligned_at or 0) - self.pushed_by_call) % 16
        depth = self._reach(address)
        self.touched = max(self.touched, depth)
        self.footprint.stack = max(self.footprint.stack, depth + gap * (address.base == FRAME))

    def follow_stack_pointer(self) -> None:
        """A signal's handler may run at any time, and overwrite what lies below it."""
        pointer = self.cells[self.stack_pointer]
        is_on_stack = isinstance(pointer, Public) and pointer.base in (STACK, FRAME)
        if not isinstance(pointer, Public) or not is_on_stack or pointer.offset > 0:
            raise Refusal("memory: the stack pointer leaves the routine's own stack")
        if pointer.per_round or pointer.per_count:
            raise Refusal("memory: the stack pointer must not move from round to round")
        self._reach(pointer)
        floors = {base: Public.of(self._extent(base)[0]).offset for base in (STACK, FRAME)}
        for cell in self.cells:
            if isinstance(cell, Public) and cell.offset < floors.get(cell.base, cell.offset):
                self.cells[cell] = terms.fresh(cell)

    def align_stack(self) -> None:
        """Rounds the stack pointer down to a multiple of 64."""
        pointer = self.cells[self.stack_pointer]
        if self.aligned_at is not None:
            raise Refusal("the stack is aligned twice")
        self.aligned_at = self._check(pointer, 0, writing=True).offset
        if self.touched < -self.aligned_at:  # or else FRAME is in a page that has been touched
            self.touched -= 64
        self.cells[self.stack_pointer] = Public(FRAME)

    # ---- Memory ----

    def _extent(self, base: str) -> tuple[Public | int, Public | int]:
        if base in self.buffers:
            return self.buffers[base].start, self.buffers[base].end
        pointer = self.cells[self.stack_pointer]
        if isinstance(pointer, Public) and pointer.base == base and base in (STACK, FRAME):
            return pointer - Public(base), 0
        if isinstance(pointer, Public) and (base, pointer.base) == (STACK, FRAME):
            return self.aligned_at or 0, 0
        return 0, 0

    def _check(self, address: Value, size: int, writing: bool) -> Public:
        if isinstance(address, Term):
            raise Refusal("constant time: the address may depend on a secret")
        address = Public.of(address)
        is_fixed = not (address.per_round or address.per_count)
        if address.base == LIBRARY and is_fixed and not writing:
            return address
        buffer = self.buffers.get(address.base)
        is_writable = address.base in (STACK, FRAME) or isinstance(buffer, Output)
        if writing and not is_writable:
            raise Refusal(f"memory: {address} may not be written")
        if is_writable and not is_fixed and not isinstance(buffer, Unclaimed):
            raise Refusal(f"memory: {address} is writable, so the pointer must not move")
        # The room on each side is linear in the round and the count, so it is least at a corner.
        start, end = self._extent(address.base)
        offset = address - Public(address.base)
        for room in offset - start, Public.of(end) - offset - size:
            for count in 1, MAX_COUNT:
                if min(room.at(0, count), room.at(self.last_round.at(0, count), count)) < 0:
                    raise Refusal(f"memory: {size} bytes at {address} may be out of bounds")
        apart = 8 * buffer.stride if buffer else 8
        if apart > 8 and (not is_fixed or address.offset % apart + size > 8):
            raise Refusal(f"memory: {size} bytes at {address} lie between the buffer's words")
        return address

    def _check_not_overwritten(self, address: Public, size: int) -> None:
        for output in self.buffers.values():
            if address.base in output.may_be or output.name in self.buffers[address.base].may_be:
                if isinstance(output, Unclaimed):
                    raise Refusal(f"memory: {address} may be among the unclaimed words")
                is_fixed = not (address.per_round or address.per_count)
                for cell in self.writers:
                    overlaps = address.offset - 8 < cell.offset < address.offset + size
                    if cell.base == output.name and (overlaps or not is_fixed):
                        raise Refusal(f"memory: {address} is read after {cell} is written")

    def load(self, address: Value, size: int) -> list[Value]:
        """`size` bytes, as words. The last may be short."""
        at = self._check(address, size, writing=False)
        if at.base == LIBRARY:
            data = self.constants(at.offset, size)
            return [int.from_bytes(data[i : i + 8], "little") for i in range(0, size, 8)]
        if at.base in self.buffers:
            self._check_not_overwritten(at, size)
        if isinstance(buffer := self.buffers.get(at.base), Unclaimed):
            return [terms.fresh(at, min(8 * size, 64)) for _ in range(0, size, 8)]
        if isinstance(buffer, Masks):
            if at.per_round % buffer.copies or at.per_count % buffer.copies:
                raise Refusal(f"{at} does not move by whole masks")
            firsts = (at + i - (at.offset + i) % buffer.copies for i in range(size))
            masks = [terms.choice(bit, 0xFF, 0) for bit in firsts]
            return [terms.join(masks[i : i + 8], 8) for i in range(0, size, 8)]
        if at.offset % 8 == size % 8 == 0:
            return [self.cells[at + i] for i in range(0, size, 8)]
        start = self._start_in_word(at, size)
        return [terms.field(self.cells[at - start], 8 * start, 8 * size)]

    def store(self, address: Value, size: int, words: Sequence[Value]) -> None:
        at = self._check(address, size, writing=True)
        if isinstance(self.buffers.get(at.base), Unclaimed):
            return
        if at.base in (STACK, FRAME):
            self._touch(at)
        if at.offset % 8 or size % 8:
            start = self._start_in_word(at, size)
            at -= start
            words = [terms.insert(self.cells[at], words[0], 8 * start, 8 * size)]
        for i, word in enumerate(words):
            cell = at + 8 * i
            self.cells[cell] = word
            if at.base in self.buffers:
                self.writers[cell] = Term.running[0]

    @staticmethod
    def _start_in_word(address: Public, size: int) -> int:
        if address.offset % 8 + size > 8:
            raise Refusal(f"memory: {size} bytes at {address} straddle two words")
        return address.offset % 8

    # ---- The return ----

    def check_return(self, last: Instruction) -> None:
        if self.cells[self.stack_pointer] != Public(STACK):
            raise Refusal("the stack pointer is not restored", last)
        for cell in self.preserved_cells:
            if self.cells[cell] is not terms.leaf("junk", cell):
                raise Refusal(f"{cell} is not restored", last)
