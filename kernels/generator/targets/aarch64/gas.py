"""What all aarch64 routines share: the assembler's syntax, the frame, loops and constants.

Every routine is a leaf, and leaves x29 and x30 alone. So its return address never reaches memory,
and needs no signature.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from ...ir.program import Block, Lanes, Program, Value
from ..machine import Speller

# x18 belongs to the platform. The allocator starts from the end, where registers need no saving.
GENERAL = tuple(f"x{i}" for i in (*range(28, 18, -1), *range(17, -1, -1)))
VECTOR = tuple(f"v{i}" for i in (*range(8, 32), *range(7, -1, -1)))
# With their numbers in DWARF. Of a vector, the caller keeps only the lower half.
CALLEE_SAVED = {f"x{i}": i for i in range(19, 29)} | {f"d{i}": 64 + i for i in range(8, 16)}
PAGE = 4096


def add_constant(to: str, source: str, amount: int) -> list[str]:
    """An instruction holds twelve bits, as they are or shifted by twelve."""
    op, (pages, rest) = "sub" if amount < 0 else "add", divmod(abs(amount), PAGE)
    lines = [f"{op} {to}, {source}, #{pages}, lsl #12"] if pages else []
    return lines + [f"{op} {to}, {to if pages else source}, #{rest}"] * (rest > 0 or not pages)


class Gas(Speller):
    comment = "//"

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.width = 8 * program.target.lanes
        self.arguments = {name: f"x{i}" for i, name in enumerate(program.arguments)}
        self.general = [name for name in GENERAL if name not in self.arguments.values()]
        counts = [block.count for block in program.blocks[1::2]]
        if len(counts) == 1 and isinstance(counts[0], str):
            self.counter = self.arguments[counts[0]]
        elif counts:
            self.counter = self.general.pop()
        self.constants: dict[Lanes, str] = {}

    def slot_address(self, slot: int) -> str:
        return f"[sp, #{self.width * slot}]"

    def address(self, value: Value) -> str:
        pointer, offset = value.detail
        return f"[{self.arguments[pointer]}, #{offset}]"

    def literal(self, words: Lanes) -> str:
        return self.constants.setdefault(words, f".L{self.program.name}_c{len(self.constants)}")

    def loop(self, block: Block, label: str, body: list[str]) -> list[str]:
        label, counter = f".L{self.program.name}_{label}", self.counter
        count = self.arguments[block.count] if isinstance(block.count, str) else f"#{block.count}"
        lines = [f"mov {counter}, {count}"] if count != counter else []
        lines += [".p2align 4", f"{label}:", *body]
        for name, stride in block.strides.items():
            lines += add_constant(self.arguments[name], self.arguments[name], stride)
        return [*lines, f"sub {counter}, {counter}, #1", f"cbnz {counter}, {label}"]

    def _with_slots(self, body: list[str], above: int, size: int) -> list[str]:
        """Each page is touched on the way down."""
        lines = []
        for done in range(0, size, PAGE):
            step = min(PAGE, size - done)
            lines += [
                *add_constant("sp", "sp", -step),
                f".cfi_def_cfa_offset {above + done + step}",
            ]
            lines += ["str xzr, [sp]"] * (step == PAGE)
        lines += body
        for step in filter(None, (size % PAGE, size - size % PAGE)):  # an instruction for each
            size -= step
            lines += [*add_constant("sp", "sp", step), f".cfi_def_cfa_offset {above + size}"]
        return lines

    def routine(self, body: list[str], slots: int) -> list[str]:
        code = " ".join(line for line in body if not line.startswith(self.comment))
        used = set(re.findall(r"\b[xd]\d+", re.sub(r"\b[vq](?=\d)", "d", code)))
        names = list(CALLEE_SAVED)
        pairs = [pair for pair in zip(names[::2], names[1::2]) if used & set(pair)]
        size = 16 * len(pairs)
        save, restore = [], []
        for i, pair in enumerate(pairs):
            save += [f"stp {pair[0]}, {pair[1]}, [sp, #{16 * i}]"]
            restore += [f"ldp {pair[0]}, {pair[1]}, [sp, #{16 * i}]"]
            for j, register in enumerate(pair):
                save += [f".cfi_offset {CALLEE_SAVED[register]}, {16 * i + 8 * j - size}"]
                restore += [f".cfi_restore {CALLEE_SAVED[register]}"]
        if pairs:
            save = [f"sub sp, sp, #{size}", f".cfi_def_cfa_offset {size}", *save]
            restore += [f"add sp, sp, #{size}", ".cfi_def_cfa_offset 0"]
        framed = self._with_slots(body, size, -(-slots * self.width // 16) * 16)
        name = self.program.name
        lines = [f"FUNCTION {name}", *save, *framed, *restore, f"END_FUNCTION {name}", ".p2align 4"]
        for words, label in sorted(self.constants.items(), key=lambda item: -len(item[0])):
            lines.append(f"{label}: .quad " + ", ".join(f"{word:#x}" for word in words))
        return lines


def source(routines: Iterable[str]) -> str:
    return "\n".join(['#include "aarch64/abi.inc"\n', *routines])
