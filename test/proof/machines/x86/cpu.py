"""x86-64 under the System V ABI: registers, operands and decoding, which is iced-x86's."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import iced_x86 as iced

from ... import terms
from ...refusal import Refusal
from ...terms import Public, Value
from ..base import FRAME, LIBRARY, Instruction, Machine

Words = Sequence[Value]

# Each mnemonic's meaning(cpu, *operands), from integer.py and vector.py.
MEANINGS: dict[str, Callable[..., None]] = {}
MASKABLE: set[str] = set()  # those whose write mask has a bit for each 64-bit word


def _names(module: Any) -> dict[int, str]:
    return {number: name.lower() for name, number in vars(module).items() if name.isupper()}


MNEMONICS, REGISTERS, KINDS = _names(iced.Mnemonic), _names(iced.Register), _names(iced.OpKind)
CPUID, CODES = _names(iced.CpuidFeature), _names(iced.Code)
# Every x86-64 CPU has these, or takes ENDBR64 for a NOP.
BASELINE = {"intel8086", "intel186", "intel286", "intel386", "intel486", "x64", "cmov", "sse"}
BASELINE |= {"sse2", "multibytenop", "cet_ibt"}
FEATURES = dict.fromkeys(("avx512f", "avx512vl", "avx512dq", "avx512bw"), "AVX512")
FEATURES |= {"bmi1": "BMI", "bmi2": "BMI", "avx": "AVX2", "avx512_ifma": "IFMA"}
FEATURES |= {"pclmulqdq": "PCLMUL", "vpclmulqdq": "VPCLMUL"}
# The other encodings of these keep only 16 bits of a pointer, on AMD's CPUs at least.
WHOLE_POINTERS = {"retnq", "leaveq", "jne_rel8_64", "jne_rel32_64"}


@dataclass(frozen=True)
class Register:
    """A general or mask register, or its low `bits`."""

    name: str
    bits: int


@dataclass(frozen=True)
class Vector:
    cells: tuple[str, ...]  # of the whole zmm register
    words: int
    mask: str = ""
    zeroing: bool = False


@dataclass(frozen=True)
class Memory:
    base: str
    index: str
    scale: int
    displacement: int
    bits: int
    broadcast: int = 1


Operand = Register | Vector | Memory | int


class X86(Machine):
    stack_pointer = "rsp"
    pushed_by_call = 8
    argument_cells = "rdi", "rsi", "rdx", "rcx", "r8", "r9"
    preserved_cells = "rbx", "rbp", "r12", "r13", "r14", "r15", "mxcsr"

    @staticmethod
    def decode(code: bytes, address: int) -> list[Instruction]:
        raws = list(iced.Decoder(64, code, iced.DecoderOptions.AMD, ip=address))
        decoded = [_decode(raw) for i, raw in enumerate(raws) if not _skips_padding(raws, i)]
        for instruction in decoded:
            if (instruction.meaning is MEANINGS["ret"]) != (instruction is decoded[-1]):
                raise Refusal("a routine must end with its only return", instruction)
        return decoded

    @staticmethod
    def features(instruction: Instruction) -> set[str]:
        assert isinstance(instruction.text, iced.Instruction)
        names = {CPUID[number] for number in instruction.text.cpuid_features()} - BASELINE
        return {FEATURES.get(name, name.upper()) for name in names}

    def address(self, operand: Memory) -> Value:
        total: Value = Public(LIBRARY) if operand.base == "rip" else 0
        if operand.base not in ("rip", "none"):
            total = self.cells[operand.base]
        if operand.index != "none":
            total = terms.add(total, terms.mul(self.cells[operand.index], operand.scale))
        return terms.wrap(terms.add(total, operand.displacement))

    def check_aligned(self, operand: Operand) -> None:
        if isinstance(operand, Memory):
            address = self.address(operand)
            is_known = isinstance(address, Public) and address.base in (FRAME, LIBRARY)
            if not is_known or 8 * address.offset % operand.bits:  # type: ignore[union-attr]
                raise Refusal("memory: the address may not be aligned")

    def get(self, operand: Operand, bits: int = 64) -> Value:
        """One word. `bits` is the width of an immediate."""
        if isinstance(operand, Register):
            return terms.low(self.cells[operand.name], operand.bits)
        return operand % 2**bits if isinstance(operand, int) else self.read(operand)[0]

    def set(self, operand: Register | Memory, value: Value) -> None:
        if isinstance(operand, Memory):
            self.write(operand, [value])
        elif operand.bits >= 32:
            self.cells[operand.name] = value
        else:
            raise Refusal("a write to part of a register is not modelled")

    def read(self, operand: Operand) -> list[Value]:
        if isinstance(operand, Vector):
            return [self.cells[cell] for cell in operand.cells[: operand.words]]
        if isinstance(operand, Memory):
            return self.load(self.address(operand), operand.bits // 8) * operand.broadcast
        return [self.get(operand)]

    def write(self, operand: Vector | Memory, words: Words) -> None:
        """As VEX and EVEX have it, a register is cleared above the words that are given."""
        if isinstance(operand, Memory):
            self.store(self.address(operand), operand.bits // 8, words)
            return
        if operand.mask:
            kept = [0] * operand.words if operand.zeroing else self.read(operand)
            words = self.merge(operand.mask, words, kept)
        self.cells.update(zip(operand.cells, (*words, 0, 0, 0, 0, 0, 0, 0, 0)))

    def merge(self, mask: str, if_set: Words, if_clear: Words) -> Words:
        bits = self.cells[mask]
        pairs = enumerate(zip(if_set, if_clear, strict=True))
        return [terms.select(terms.field(bits, i, 1), a, b) for i, (a, b) in pairs]


@cache
def _register(number: Any, mask: str = "", zeroing: bool = False) -> Register | Vector:
    name, info = REGISTERS[number], iced.RegisterInfo(number)
    whole = REGISTERS[info.full_register]
    if whole.startswith("zmm"):
        return Vector(tuple(f"{whole}[{i}]" for i in range(8)), info.size // 8, mask, zeroing)
    if name in ("ah", "bh", "ch", "dh") or whole[0] not in "rk":
        raise Refusal(f"{name} is not modelled")
    return Register(whole, 8 * info.size)


def _memory(raw: iced.Instruction) -> Memory:
    base, index = REGISTERS[raw.memory_base], REGISTERS[raw.memory_index]
    for name, number in (base, raw.memory_base), (index, raw.memory_index):
        if name != "none" and iced.RegisterInfo(number).size != 8:
            raise Refusal("constant time: an address must be made of 64-bit registers")
    bits, copies = 8 * iced.MemorySizeInfo(raw.memory_size).size, 1
    if raw.is_broadcast:
        if bits != 64 or MNEMONICS[raw.mnemonic] not in MASKABLE:
            raise Refusal("this broadcast is not modelled")
        copies = iced.RegisterInfo(raw.op0_register).size // 8
    return Memory(base, index, raw.memory_index_scale, raw.memory_displacement, bits, copies)


def _operand(raw: iced.Instruction, i: int) -> Operand:
    kind = KINDS[raw.op_kind(i)]
    if kind == "register" and i == 0 and raw.has_op_mask:
        return _register(raw.op0_register, REGISTERS[raw.op_mask], raw.zeroing_masking)
    if kind == "register":
        return _register(raw.op_register(i))
    if kind == "memory":
        return _memory(raw)
    if kind.startswith("immediate"):
        return raw.immediate(i)
    if kind == "near_branch64":
        return raw.near_branch_target
    raise Refusal("this kind of operand is not modelled")


def _with_public_mask(meaning: Callable[..., None], mask: str) -> Callable[..., None]:
    def checked(cpu: X86, *operands: Operand) -> None:
        if not isinstance(cpu.cells[mask], int):
            raise Refusal("constant time: a secret mask decides which memory is read")
        meaning(cpu, *operands)

    return checked


def _skips_padding(raws: list[iced.Instruction], i: int) -> bool:
    """Whether it jumps over nothing but NOPs, and so does nothing. Any other jump is refused."""
    if CODES[raws[i].code] != "jmp_rel8_64":
        return False
    for raw in raws[i + 1 :]:
        if raw.ip == raws[i].near_branch_target or MNEMONICS[raw.mnemonic] != "nop":
            return raw.ip == raws[i].near_branch_target
    return False


def _decode(raw: iced.Instruction) -> Instruction:
    mnemonic = MNEMONICS[raw.mnemonic]
    try:
        has_prefix = raw.has_lock_prefix or raw.has_rep_prefix or raw.has_repne_prefix
        if mnemonic not in MEANINGS or has_prefix or (raw.has_segment_prefix and mnemonic != "nop"):
            raise Refusal("the instruction is unknown to the prover")
        if mnemonic in ("ret", "leave", "jne") and CODES[raw.code] not in WHOLE_POINTERS:
            raise Refusal("this form of the instruction is unknown to the prover")
        meaning = MEANINGS[mnemonic]
        operands = [_operand(raw, i) for i in range(raw.op_count) if mnemonic != "nop"]
        if raw.has_op_mask:
            if mnemonic not in MASKABLE or not isinstance(operands[0], Vector):
                raise Refusal("this write mask is not modelled")
            if any(isinstance(operand, Memory) for operand in operands):
                meaning = _with_public_mask(meaning, operands[0].mask)
    except Refusal as refusal:
        raise Refusal(refusal.claim, Instruction(raw.ip, raw, print)) from None
    target = raw.near_branch_target if mnemonic == "jne" else None
    return Instruction(raw.ip, raw, meaning, operands, target)


def means(*mnemonics: str, maskable: bool = False) -> Callable[[Any], Any]:
    def register(meaning: Any) -> Any:
        MEANINGS.update(dict.fromkeys(mnemonics, meaning))
        MASKABLE.update(mnemonics if maskable else ())
        return meaning

    return register
