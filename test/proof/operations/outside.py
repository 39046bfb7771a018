"""The functions that are not the library's, by their contracts: libc's, and the caller's hash."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ..refusal import Refusal
from . import integers, logic
from .arguments import as_bytes, number_at
from .integers import Number
from .machine import SECRET, Byte, Machine, choice, public, split
from .specification import MESSAGE, Part

HASH_STACK_BYTES = 3840  # what kummer.h promises to wipe
MESSAGE_SPAN = public("message.bytes"), public("message.size")  # so it may be any
CONTEXT = public("hash.context")


def _move(machine: Machine) -> None:
    to, source, size = map(machine.argument, range(3))
    machine.check(to, size, True)
    machine.store(to, machine.load(source, size))
    machine.return_with(to, 0)


def _copy(machine: Machine) -> None:
    if 0 < abs(machine.argument(0) - machine.argument(1)) < machine.argument(2):
        raise Refusal("memory: memcpy's buffers overlap")
    _move(machine)


def _fill(machine: Machine) -> None:
    to, size = machine.argument(0), machine.argument(2)
    machine.check(to, size, True)
    machine.store(to, [*split(machine.cells[machine.argument_registers[1]], 1)] * size)
    machine.return_with(to, 0)


def text_at(machine: Machine, address: int) -> str:
    text = ""
    while byte := machine.known(machine.load(address + len(text), 1)[0]):
        text += chr(byte)
    return text


def _measure_text(machine: Machine) -> None:
    machine.return_with(len(text_at(machine, machine.argument(0))), 0)


def _compare_names(machine: Machine) -> None:
    a, b = (text_at(machine, machine.argument(i)).lower() for i in range(2))
    machine.return_with(((a > b) - (a < b)) % 2**32, 0)


LIBC: dict[str, Callable[[Machine], None]] = {
    "memmove": _move,
    "memcpy": _copy,
    "memset": _fill,
    "strcasecmp": _compare_names,
    "strlen": _measure_text,
}


def _flat(parts: Sequence[Part]) -> tuple[object, ...]:
    pieces = (
        [part] if isinstance(part, str) else as_bytes(*part) if part[1] else [] for part in parts
    )
    return tuple(byte for piece in pieces for byte in piece)


@dataclass
class Hash:
    """Some function of the bytes that it is given, which may fail."""

    size: int
    message: tuple[Sequence[Byte], ...] = MESSAGE_SPAN
    digests: dict[tuple[object, ...], Number] = field(default_factory=dict)

    def __call__(self, machine: Machine) -> None:
        machine.check_timing()
        context = machine.cells[machine.argument_registers[0]]
        if tuple(split(machine.resolved(context), 8)) != CONTEXT:
            raise Refusal("the hash is not given its context")
        out, spans, count = map(machine.argument, (1, 2, 3))
        parts = [part for i in range(count) for part in self._parts(machine, spans + 16 * i)]
        digest = self.digests.setdefault(
            _flat(parts), integers.from_bits(logic.unknowns(8 * self.size))
        )
        works = logic.unknown()
        machine.check(out, self.size, True)
        machine.store(out, [choice(works, byte, SECRET) for byte in as_bytes(digest, self.size)])
        machine.return_with((choice(works, 1, 0), 0, 0, 0, *[SECRET] * 4), HASH_STACK_BYTES)

    def _parts(self, machine: Machine, span: int) -> list[Part]:
        words = tuple(tuple(map(machine.resolved, machine.load(span + i, 8))) for i in (0, 8))
        if words == self.message:
            return [MESSAGE]
        address, size = map(machine.known, words)
        if size and not machine.library.holds(address):
            machine.check(address, size, False)
        data = (
            enumerate(map(machine.resolved, machine.load(address, size)), address) if size else ()
        )
        return [x if isinstance(x, str) else (number_at(machine, at, 1), 1) for at, x in data]

    def digest(self, parts: Sequence[Part]) -> Number:
        if (key := _flat(parts)) not in self.digests:
            raise Refusal("it does not hash what the specification does")
        return self.digests[key]
