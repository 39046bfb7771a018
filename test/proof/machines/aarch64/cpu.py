"""aarch64 under the AAPCS64: registers, operands and decoding, which is Capstone's."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import capstone

from ... import terms
from ...refusal import Refusal
from ...terms import Public, Value
from ..base import LIBRARY, Instruction, Machine

# meaning(cpu, *operands), by mnemonic. It has ".v" after it if any operand is a vector register.
MEANINGS: dict[str, Callable[..., None]] = {}
BITS = {"b": 8, "h": 16, "s": 32, "d": 64, "q": 128}


@dataclass(frozen=True)
class Register:
    """A general register or its low half. As a source, it may be shifted: left if `shift` > 0."""

    name: str
    bits: int
    shift: int = 0


@dataclass(frozen=True)
class Vector:
    """`count` lanes of `bits` bits each; or, if there is an `index`, that one lane."""

    name: str
    bits: int
    count: int = 1
    index: int | None = None

    @property
    def cells(self) -> tuple[str, str]:
        return f"{self.name}[0]", f"{self.name}[1]"


@dataclass(frozen=True)
class Memory:
    base: str
    offset: int


Operand = Register | Vector | Memory | int | str  # a string is a condition


class Aarch64(Machine):
    stack_pointer = "sp"
    argument_cells = tuple(f"x{i}" for i in range(8))
    preserved_cells = (*(f"x{i}" for i in range(18, 31)), *(f"v{i}[0]" for i in range(8, 16)))

    @staticmethod
    def decode(code: bytes, address: int) -> list[Instruction]:
        reader = capstone.Cs(capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM)
        decoded = [
            _decode(at, name, text) for at, _, name, text in reader.disasm_lite(code, address)
        ]
        if 4 * len(decoded) != len(code):
            raise Refusal(f"the bytes at {address + 4 * len(decoded):#x} are no instruction")
        for instruction in decoded:
            if (instruction.meaning is MEANINGS["ret"]) != (instruction is decoded[-1]):
                raise Refusal("a routine must end with its only return", instruction)
        return decoded

    @staticmethod
    def features(instruction: Instruction) -> set[str]:
        has_vectors = any(isinstance(operand, Vector) for operand in instruction.operands)
        needs = {"NEON": has_vectors, "PMULL": str(instruction.text).startswith("pmull")}
        return {feature for feature in needs if needs[feature]}

    def address(self, operand: Memory | int) -> Value:
        """A number is the place of a constant, which the instruction gives relative to itself."""
        if isinstance(operand, int):
            return Public(LIBRARY, operand)
        base = self.cells[operand.base]
        if operand.base == "sp" and isinstance(base, Public) and base.offset % 16:
            raise Refusal("memory: the stack pointer is not aligned")
        return terms.wrap(terms.add(base, operand.offset))

    def get(self, operand: Register | int, bits: int = 64) -> Value:
        """`bits` is the width of an immediate."""
        if isinstance(operand, int):
            return operand % 2**bits
        value = 0 if operand.name == "xzr" else terms.low(self.cells[operand.name], operand.bits)
        if operand.shift > 0:
            return terms.shl(terms.low(value, operand.bits - operand.shift), operand.shift)
        return terms.shr(value, -operand.shift) if operand.shift else value

    def set(self, operand: Register, value: Value) -> None:
        if operand.name != "xzr":
            self.cells[operand.name] = value

    def lanes(self, operand: Vector) -> list[Value]:
        bits, words = operand.bits, [self.cells[cell] for cell in operand.cells]
        indices = range(operand.count) if operand.index is None else [operand.index]
        return [terms.field(words[i * bits // 64], i * bits % 64, bits) for i in indices]

    def words(self, operand: Vector) -> list[Value]:
        if operand.index is not None or operand.bits * operand.count < 64:
            raise Refusal("this part of a register is not modelled")
        return [self.cells[cell] for cell in operand.cells[: operand.bits * operand.count // 64]]

    def set_words(self, operand: Vector, words: Sequence[Value]) -> None:
        """A result of one word clears the other."""
        if len(words) != len(self.words(operand)):
            raise Refusal("this arrangement is not modelled")
        self.cells.update(zip(operand.cells, (*words, 0)))

    def set_lanes(self, operand: Vector, lanes: Sequence[Value]) -> None:
        each = 64 // operand.bits
        starts = range(0, len(lanes), each)
        self.set_words(operand, [terms.join(lanes[i : i + each], operand.bits) for i in starts])


@cache
def _operand(text: str) -> Operand:
    if match := re.fullmatch(r"([xw])(\d+|zr)(?:, ls([lr]) #(\w+))?", text):
        shift = int(match[4] or "0", 0) * (-1 if match[3] == "r" else 1)
        return Register(f"x{match[2]}", 64 if match[1] == "x" else 32, shift)
    if match := re.fullmatch(r"#(-?\w+)(?:, lsl #(12))?", text):
        return (int(match[1], 0) if match[1].strip("0") else 0) << int(match[2] or 0)
    if match := re.fullmatch(r"\[(x\d+|sp)(?:, #(-?\w+))?\]", text):
        return Memory(match[1], int(match[2] or "0", 0))
    if match := re.fullmatch(r"([dq])(\d+)", text):
        return Vector(f"v{match[2]}", 64, BITS[match[1]] // 64)
    if match := re.fullmatch(r"(v\d+)\.(\d*)([bhsdq])(?:\[(\d+)\])?", text):
        index = int(match[4]) if match[4] else None
        return Vector(match[1], BITS[match[3]], int(match[2] or 1), index)
    if text in ("sp", "eq", "ne", "hs", "lo"):
        return Register(text, 64) if text == "sp" else text
    raise Refusal("this kind of operand is not modelled")


def _decode(address: int, mnemonic: str, text: str) -> Instruction:
    shown = f"{mnemonic} {text}"
    try:
        # A comma parts operands, but not within brackets or before a shift.
        parts = re.split(r", (?!ls[lr] )(?![^[]*\])", text) if text and mnemonic != "bti" else []
        operands = [_operand(part) for part in parts]
        key = mnemonic + ".v" * any(isinstance(operand, Vector) for operand in operands)
        if key not in MEANINGS:
            raise Refusal("the instruction is unknown to the prover")
        if any(isinstance(operand, Memory) for operand in operands[:-1]):
            raise Refusal("an address that moves its register is not modelled")
    except Refusal as refusal:
        raise Refusal(refusal.claim, Instruction(address, shown, print)) from None
    target = operands[1] if mnemonic == "cbnz" and isinstance(operands[1], int) else None
    return Instruction(address, shown, MEANINGS[key], operands, target)


def means(*mnemonics: str) -> Callable[[Any], Any]:
    def register(meaning: Any) -> Any:
        MEANINGS.update(dict.fromkeys(mnemonics, meaning))
        return meaning

    return register
