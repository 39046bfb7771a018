"""How each operation on whole words is spelt in the integer registers, with BMI2's MULX."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...ir.program import Program, Value
from .nasm import Nasm

CALLEE_SAVED = ("rbx", "r12", "r13", "r14", "r15")
# rdx is MULX's other factor, and rbp holds the frame. The allocator starts from the end.
REGISTERS = (*reversed(CALLEE_SAVED), "r11", "r10", "r9", "r8", "rdi", "rsi", "rcx", "rax")
# Without a carry coming in, and with one.
ARITHMETIC = {
    **{op: (op,) for op in ("add", "sub", "and", "or", "xor")},
    **dict.fromkeys(("mul", "mul_words"), ("imul",)),
    "add_words": ("add", "adc"),
    "sub_words": ("sub", "sbb"),
}
SHIFTS = {"shift_left": "shl", "shift_left_word": "shl", "shift_right": "shr"}
SHIFTS |= {"shift_right_signed": "sar"}
MOVES_IF = {0: "cmovnc", 1: "cmovc"}


def _is_immediate(value: Value) -> bool:
    """Instructions hold 32 bits, and extend their sign."""
    return value.op == "constant" and (value.top + 2**31) % 2**64 < 2**32


class Scalars(Nasm):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        free = [name for name in REGISTERS if name not in self.arguments.values()]
        if any(value.op == "mul_add_signed" for block in program.blocks for value in block.code):
            free.remove("rax")  # a signed product goes to rdx:rax
        self.prologue = []
        for name, register in self.arguments.items():
            if register == "rdx":
                self.arguments[name] = free.pop()
                self.prologue.append(f"mov {self.arguments[name]}, rdx")
        counts = [block.count for block in program.blocks[1::2]]
        if len(counts) == 1 and isinstance(counts[0], str):
            self.counter = self.arguments[counts[0]]
        elif counts:
            self.counter = free.pop()
        self.registers = free
        self.begin_block()

    def begin_block(self) -> None:
        self.in_rdx: Value | None = None
        self.tested: Value | None = None

    def is_destructive(self, value: Value) -> bool:
        return value.op not in ("mul_wide", "mul_add_signed", "store")

    def in_memory(self, value: Value, args: Sequence[Value]) -> Sequence[int]:
        if value.op in ("mul_wide", "mul_add_signed"):
            return range(len(args))
        return [len(args) - 1] if value.op in (*ARITHMETIC, "select", "move_if") else ()

    def writes_flag(self, value: Value) -> bool:
        return value.op not in ("mul_wide", "copy", "move_if")

    def copy(self, to: str, register: str) -> list[str]:
        return [f"mov {to}, {register}"]

    def reload(self, to: str, address: str) -> list[str]:
        return self.copy(to, address)

    def save(self, address: str, register: str) -> list[str]:
        return self.copy(address, register)

    def fetch(self, to: str, value: Value) -> list[str]:
        if value.op == "constant":
            return [f"mov {to}, {value.top:#x}"]
        if value.op.startswith("load_mask"):
            return [f"movsx {to}, byte {self.address(value)}"]
        return self.copy(to, self.address(value))

    def _product(self, factor: Value, outs: Sequence[str], sources: Sequence[str]) -> list[str]:
        """A high word that nothing needs goes to rdx."""
        lines = [] if factor is self.in_rdx else [f"mov rdx, {sources[0]}"]
        low, high = [*outs, "rdx"][:2]
        self.in_rdx = None if high == "rdx" else factor
        return [*lines, f"mulx {high}, {low}, {sources[1]}"]

    def _signed_product(self, outs: Sequence[str], sources: Sequence[str]) -> list[str]:
        self.in_rdx, (low, high, a, b) = None, sources
        lines = [f"mov rax, {a}", f"imul qword {b}", f"add rax, {low}", f"adc rdx, {high}"]
        return lines + [f"mov {out}, {word}" for out, word in zip(outs, ("rax", "rdx"))]

    def spell(
        self, value: Value, args: Sequence[Value], outs: Sequence[str], sources: Sequence[str]
    ) -> list[str]:
        op, out = value.op, outs[0]
        if op == "mul_wide":
            return self._product(args[0], outs, sources)
        if op == "copy":
            return []
        if op == "move_if":
            return [f"{MOVES_IF[value.detail]} {out}, {sources[1]}"]
        tested, self.tested = self.tested, args[1] if op == "select" else None
        if op == "select":
            test = [] if tested is args[1] else [f"test {sources[1]}, {sources[1]}"]
            return [*test, f"cmovnz {out}, {sources[2]}"]
        if op == "mul_add_signed":
            return self._signed_product(outs, sources)
        if op in SHIFTS:
            return [f"{SHIFTS[op]} {out}, {value.detail}"]
        if op == "funnel":
            return [f"shrd {out}, {sources[1]}, {value.detail}"]
        if op == "take_top_bit":
            return [f"{'bts' if value.detail else 'btr'} {out}, 63"]
        signed = (args[1].top + 2**63) % 2**64 - 2**63
        source = signed if _is_immediate(args[1]) else sources[1]
        return [f"{ARITHMETIC[op][len(value.args) - 2]} {out}, {source}"]

    def routine(self, body: list[str], slots: int) -> list[str]:
        lines, frame = [*self.prologue, *body], slots * self.width
        used = set(re.findall(r"\w+", " ".join(lines)))
        return self.function(lines, frame, [name for name in CALLEE_SAVED if name in used])
