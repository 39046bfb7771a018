"""What vector and scalar routines share: NASM's syntax, and the System V ABI through abi.inc."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from ...ir.program import Block, Lanes, Program, Value
from ..machine import Speller

ARGUMENT_REGISTERS = ("rdi", "rsi", "rdx", "rcx", "r8", "r9")
LONG_LOOP = 200  # instructions


class Nasm(Speller):
    comment = ";"

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.width = 8 * program.target.lanes
        self.arguments = dict(zip(program.arguments, ARGUMENT_REGISTERS))
        self.counter = "r10"
        self.constants: dict[Lanes, str] = {}

    def slot_address(self, slot: int) -> str:
        return f"[rsp + {self.width * slot}]"

    def address(self, value: Value) -> str:
        if value.op == "constant":
            return f"[{self.constants.setdefault(value.detail, f'.c{len(self.constants)}')}]"
        pointer, offset = value.detail
        return f"[{self.arguments[pointer]} + {offset}]"

    def loop(self, block: Block, label: str, body: list[str]) -> list[str]:
        count = self.arguments[block.count] if isinstance(block.count, str) else block.count
        start = [f"mov {self.counter}, {count}"] if count != self.counter else []
        strides = [f"add {self.arguments[name]}, {step}" for name, step in block.strides.items()]
        again = [f"dec {self.counter}", f"jnz .{label}"]
        # Measured on Zen 5: entered by a jump, a long loop's first round is as fast as the others.
        start += [f"jmp .{label}"] * (len(body) > LONG_LOOP)
        return [*start, "align 32", f".{label}:", *body, *strides, *again]

    def function(self, body: list[str], frame: int, saved: Sequence[str] = ()) -> list[str]:
        lines = [", ".join([f"FUNCTION {self.program.name}", str(frame), *saved]), *body]
        lines.append("END_FUNCTION")
        if not frame and not saved:
            lines = [f"LEAF {self.program.name}", *body, "END_LEAF"]
        used = set(re.findall(r"\.c\d+", " ".join(body)))
        for lanes, label in self.constants.items():
            words = ", ".join(
                f"{word:#x}" for word in lanes * (self.program.target.lanes // len(lanes))
            )
            lines += [f"{label}: dq {words}"] * (label in used)
        return lines


def source(routines: Iterable[str]) -> str:
    """The routines' constants go to one pool. The widest come first, and so all are aligned."""
    pool: dict[str, str] = {}

    def pooled(definition: re.Match[str]) -> str:
        return f"{definition[1]} equ {pool.setdefault(definition[2], f'constant{len(pool)}')}"

    code = re.sub(r"(?m)^(\.c\d+): dq (.*)$", pooled, "\n".join(routines))
    data = [f"{pool[words]}: dq {words}" for words in sorted(pool, key=lambda x: -x.count(","))]
    return "\n".join(['%include "abi.inc"', "section .rodata align=64", *data, "", code])
