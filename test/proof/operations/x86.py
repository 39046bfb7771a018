"""The x86-64 instructions that gcc and clang use between stages, and those of the wipe."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import iced_x86 as iced

from ..machines.x86.cpu import KINDS, MNEMONICS, REGISTERS
from ..refusal import Refusal
from .machine import CANARY, SECRET, Instruction, Machine, Value, join, split

FLAGS = "zf", "sf", "cf", "of"
MEANINGS: dict[str, Callable[..., None]] = {}


class Register(NamedTuple):
    name: str  # of the whole register
    size: int


class Memory(NamedTuple):
    terms: Sequence[tuple[str, int]]  # registers, and their scales
    displacement: int
    size: int


Place = Register | Memory
Operand = Place | int


class X86(Machine):
    stack_pointer, result_register, red_zone = "rsp", "rax", 128
    argument_registers = "rdi", "rsi", "rdx", "rcx", "r8", "r9"
    preserved = "rbx", "rbp", "r12", "r13", "r14", "r15"

    @property
    def vector_bytes(self) -> int:
        return 64 if "AVX512" in self.features else 32 if "AVX2" in self.features else 16

    def scratch_registers(self) -> Sequence[str]:
        vectors = [f"zmm{i}" for i in range(32 if "AVX512" in self.features else 16)]
        masks = [f"k{i}" for i in range(8 if "AVX512" in self.features else 0)]
        return "rax", *self.argument_registers, "r10", "r11", *FLAGS, *vectors, *masks

    def decode(self, address: int) -> Instruction:
        raw = iced.Decoder(64, self.library.code(address, 15), ip=address).decode()
        name = "rep " * raw.has_rep_prefix + MNEMONICS[raw.mnemonic]
        is_odd = raw.has_lock_prefix or raw.has_op_mask or raw.is_broadcast
        is_odd |= raw.has_repne_prefix and name != "jmp"  # some linkers write `bnd jmp`
        if name not in MEANINGS or is_odd or raw.is_call_far_indirect or raw.is_jmp_far_indirect:
            raise Refusal(f"the instruction `{raw}` is unknown to the prover")
        count = 0 if name == "nop" or raw.has_rep_prefix else raw.op_count
        meaning, operands = MEANINGS[name], [_operand(raw, i) for i in range(count)]
        if raw.stack_pointer_increment not in (-8, 0, 8) or raw.code == iced.Code.LEAVEW:
            raise Refusal(f"the instruction `{raw}` moves the stack by less than a word")
        if raw.encoding != iced.EncodingKind.LEGACY:
            is_wide = raw.encoding == iced.EncodingKind.EVEX or name[0] == "k"
            meaning = partial(_needing, "AVX512" if is_wide else "AVX2", meaning)
        if raw.has_rep_prefix and (raw.has_segment_prefix or KINDS[raw.op0_kind] != "memory_esrdi"):
            raise Refusal(f"the instruction `{raw}` is unknown to the prover")
        return Instruction(str(raw), raw.len, meaning, operands, name == "call")

    def save_return_address(self) -> None:
        _push(self, self.pc)

    def take_return_address(self) -> int:
        address = self.known(join(self.load(self.sp, 8)))
        self.cells["rsp"] = self.sp + 8
        return address

    def check_entry(self) -> None:
        if self.sp % 16 != 8:
            raise Refusal("memory: the stack is not aligned at a call")

    def address(self, operand: Memory) -> int:
        total = sum(self.known(self.cells[name]) * scale for name, scale in operand.terms)
        return (total + operand.displacement) % 2**64

    def get(self, operand: Operand) -> Value:
        if isinstance(operand, Memory):
            return join(self.load(self.address(operand), operand.size))
        if isinstance(operand, int):
            return operand
        value = self.cells[operand.name]
        if isinstance(value, int):
            return value % 256**operand.size
        return join(split(self.resolved(value), operand.size))

    def number(self, operand: Operand) -> int:
        return self.known(self.get(operand))

    def put(self, operand: Place, value: Value, keeps_rest: bool = False) -> None:
        """A write of four bytes or more clears the rest of a register, unless it is SSE's."""
        data = split(value, operand.size)
        if isinstance(operand, Memory):
            self.store(self.address(operand), data)
            return
        if keeps_rest or operand.size < 4:
            whole = self.vector_bytes if keeps_rest else 8
            data = *data, *split(self.cells[operand.name], whole)[operand.size :]
        self.cells[operand.name] = join(data)

    def flag(self, name: str) -> int:
        return self.known(self.cells[name])


def _operand(raw: iced.Instruction, i: int) -> Operand:
    kind = KINDS[raw.op_kind(i)]
    if kind == "register":
        info = iced.RegisterInfo(raw.op_register(i))
        whole = REGISTERS[info.full_register]
        if whole[0] in "rzk" and REGISTERS[raw.op_register(i)] not in ("ah", "bh", "ch", "dh"):
            return Register(whole, info.size)
    elif kind == "memory":
        pairs = (raw.memory_base, 1), (raw.memory_index, raw.memory_index_scale)
        terms = [(REGISTERS[r], scale) for r, scale in pairs if REGISTERS[r] not in ("none", "rip")]
        size = iced.MemorySizeInfo(raw.memory_size).size
        if REGISTERS[raw.memory_segment] not in ("fs", "gs"):
            if all(
                name in (*X86.preserved, *X86.argument_registers, "rax", "rsp", "r10", "r11")
                for name, _ in terms
            ):
                return Memory(terms, raw.memory_displacement, size)
        elif (REGISTERS[raw.memory_segment], terms, raw.memory_displacement, i) == (
            "fs",
            [],
            40,
            1,
        ):
            return CANARY
    elif kind.startswith("immediate") or kind == "near_branch64":
        return raw.near_branch_target if kind == "near_branch64" else raw.immediate(i)
    raise Refusal(f"an operand of `{raw}` is unknown to the prover")


def _needing(feature: str, meaning: Callable[..., None], cpu: X86, *operands: Operand) -> None:
    if feature not in cpu.features:
        raise Refusal(f"the CPU may lack {feature}")
    meaning(cpu, *operands)


def means(*names: str) -> Callable[[Any], Any]:
    def register(meaning: Any) -> Any:
        MEANINGS.update(dict.fromkeys(names, meaning))
        return meaning

    return register


def _signed(value: int, size: int) -> int:
    return (value + 256**size // 2) % 256**size - 256**size // 2


# ---- Moves, which alone may handle secrets ----

means("nop", "endbr64")(lambda cpu: None)
means("mov", "movzx", "vmovdqu")(lambda cpu, to, source: cpu.put(to, cpu.get(source)))
means("lea")(lambda cpu, to, source: cpu.put(to, cpu.address(source)))


@means("push")
def _push(cpu: X86, source: Operand) -> None:
    cpu.store(cpu.sp - 8, split(cpu.get(source), 8))
    cpu.cells["rsp"] = cpu.sp - 8


@means("pop")
def _pop(cpu: X86, to: Register) -> None:
    value, cpu.cells["rsp"] = join(cpu.load(cpu.sp, 8)), cpu.sp + 8
    cpu.cells[to.name] = value


@means("leave")
def _leave(cpu: X86) -> None:
    cpu.cells["rsp"] = cpu.known(cpu.cells["rbp"])
    _pop(cpu, Register("rbp", 8))


def _string(is_copy: bool, size: int, cpu: X86) -> None:
    to, count = cpu.known(cpu.cells["rdi"]), cpu.known(cpu.cells["rcx"])
    cpu.check(to, count * size, True, cpu.red_zone)
    if is_copy:
        if abs((source := cpu.known(cpu.cells["rsi"])) - to) < count * size:
            raise Refusal("memory: a copy overlaps its source")
        cpu.store(to, cpu.load(source, count * size))
        cpu.cells["rsi"] = source + count * size
    else:
        cpu.store(to, [*split(cpu.cells["rax"], size)] * count)
    cpu.cells.update({"rdi": to + count * size, "rcx": 0})


for letter, width in ("b", 1), ("d", 4), ("q", 8):
    MEANINGS[f"rep movs{letter}"] = partial(_string, True, width)
    MEANINGS[f"rep stos{letter}"] = partial(_string, False, width)


def _aligned(cpu: X86, *operands: Operand) -> None:
    if any(isinstance(x, Memory) and cpu.address(x) % x.size for x in operands):
        raise Refusal("memory: the address is not aligned")


@means("movups", "movdqu")
def _move_vector(cpu: X86, to: Place, source: Place) -> None:
    cpu.put(to, cpu.get(source), keeps_rest=to.size == 16 and isinstance(to, Register))


@means("movaps", "movdqa")
def _move_aligned(cpu: X86, to: Place, source: Place) -> None:
    _aligned(cpu, to, source)
    _move_vector(cpu, to, source)


@means("vmovdqa")
def _move_aligned_and_clear(cpu: X86, to: Place, source: Place) -> None:
    _aligned(cpu, to, source)
    cpu.put(to, cpu.get(source))


def _move_low(size: int, cpu: X86, to: Place, source: Place) -> None:
    cpu.put(to, join(split(cpu.get(source), size)), keeps_rest=to.size == 16)


MEANINGS.update(movd=partial(_move_low, 4), movq=partial(_move_low, 8))


@means("movhps", "movlhps", "punpcklqdq")
def _move_high(cpu: X86, to: Place, source: Place) -> None:
    if isinstance(to, Memory):
        cpu.put(to, join(split(cpu.get(source), 16)[8:]))
        return
    _aligned(cpu, *[source] * (source.size == 16))
    cpu.put(to, join((*split(cpu.get(to), 8), *split(cpu.get(source), 8))), keeps_rest=True)


@means("pshufd")
def _shuffle(cpu: X86, to: Register, source: Place, order: int) -> None:
    _aligned(cpu, source)
    data = split(cpu.get(source), 16)
    picked = [data[4 * (order >> i // 4 * 2 & 3) + i % 4] for i in range(16)]
    cpu.put(to, join(picked), keeps_rest=True)


@means("pxor", "xorps", "vpxord", "kxorw")
def _clear(cpu: X86, to: Register, *sources: Place) -> None:
    if any(source != to for source in sources):
        raise Refusal("the instruction is known only as a way to clear a register")
    cpu.put(to, 0, keeps_rest=len(sources) == 1)


means("vzeroall")(lambda cpu: cpu.cells.update({f"zmm{i}": 0 for i in range(16)}))


# ---- Arithmetic on what is known ----


def _set_flags(cpu: X86, result: int, size: int, carry: Value, overflow: Value) -> None:
    flags = result % 256**size == 0, _signed(result, size) < 0, carry, overflow
    cpu.cells.update(zip(FLAGS, flags))


def _add(sign: int, carries: bool, writes: bool, cpu: X86, to: Place, source: Operand) -> None:
    size, carry = to.size, carries and cpu.flag("cf")
    is_idiom = sign < 0 and to == source  # the result does not depend on the register
    a, b = (0, 0) if is_idiom else (cpu.number(to), cpu.number(source) % 256**size)
    result, exact = a + sign * (b + carry), _signed(a, size) + sign * (_signed(b, size) + carry)
    if writes:
        cpu.put(to, result)
    _set_flags(cpu, result, size, not 0 <= result < 256**size, exact != _signed(exact, size))


def _logic(operation: Any, writes: bool, cpu: X86, to: Place, source: Operand) -> None:
    if operation is operator.or_ and source == 0:  # a probe of the stack
        cpu.put(to, cpu.get(to))
        cpu.cells.update(dict.fromkeys(FLAGS, SECRET))
        return
    is_idiom = operation is operator.xor and to == source
    result = 0 if is_idiom else operation(cpu.number(to), cpu.number(source))
    if writes:
        cpu.put(to, result)
    _set_flags(cpu, result, to.size, 0, 0)


def _shift(operation: Any, is_signed: bool, cpu: X86, to: Place, by: Operand) -> None:
    value, count = cpu.number(to), cpu.number(by) % (64 if to.size == 8 else 32)
    result = operation(_signed(value, to.size) if is_signed else value, count)
    cpu.put(to, result)
    if count:
        _set_flags(cpu, result, to.size, SECRET, SECRET)


def _count(step: int, cpu: X86, to: Place) -> None:
    carry = cpu.cells["cf"]
    _add(step, False, True, cpu, to, 1)
    cpu.cells["cf"] = carry


MEANINGS |= {
    "add": partial(_add, 1, False, True),
    "adc": partial(_add, 1, True, True),
    "sub": partial(_add, -1, False, True),
    "sbb": partial(_add, -1, True, True),
    "cmp": partial(_add, -1, False, False),
    "inc": partial(_count, 1),
    "dec": partial(_count, -1),
    "and": partial(_logic, operator.and_, True),
    "test": partial(_logic, operator.and_, False),
    "or": partial(_logic, operator.or_, True),
    "xor": partial(_logic, operator.xor, True),
    "shl": partial(_shift, operator.lshift, False),
    "shr": partial(_shift, operator.rshift, False),
    "sar": partial(_shift, operator.rshift, True),
}
means("not")(lambda cpu, to: cpu.put(to, ~cpu.number(to)))
means("movsx", "movsxd")(lambda cpu, to, x: cpu.put(to, _signed(cpu.number(x), x.size)))
means("cdqe")(lambda cpu: MEANINGS["movsx"](cpu, Register("rax", 8), Register("rax", 4)))


@means("neg")
def _negate(cpu: X86, to: Place) -> None:
    value = cpu.number(to)
    cpu.put(to, -value)
    _set_flags(cpu, -value, to.size, value != 0, 2 * value == 256**to.size)


@means("imul")
def _multiply(cpu: X86, to: Register, *factors: Operand) -> None:
    if not factors:
        raise Refusal("this form of the instruction is unknown to the prover")
    a, b = map(cpu.number, (to, *factors)[-2:])
    cpu.put(to, a * b)
    cpu.cells.update(dict.fromkeys(FLAGS, SECRET))


@means("mul")
def _multiply_wide(cpu: X86, factor: Place) -> None:
    if factor.size != 8:
        raise Refusal("this form of the instruction is unknown to the prover")
    high, low = divmod(cpu.known(cpu.cells["rax"]) * cpu.number(factor), 2**64)
    cpu.cells.update({"rdx": high, "rax": low, **dict.fromkeys(FLAGS, SECRET)})


@means("paddq")
def _add_pair(cpu: X86, to: Register, source: Place) -> None:
    _aligned(cpu, source)
    a, b = cpu.number(to), cpu.number(source)
    cpu.put(to, (a + b) % 2**64 | (a >> 64) + (b >> 64) << 64, keeps_rest=True)


# ---- Control ----

means("call")(lambda cpu, target: cpu.call(cpu.number(target)))
means("ret")(X86.leave)


def _jump(holds: Callable[[X86], bool], cpu: X86, target: Operand) -> None:
    if holds(cpu):
        cpu.pc = cpu.number(target)


def _move_if(holds: Callable[[X86], bool], cpu: X86, to: Register, source: Place) -> None:
    values = cpu.get(to), cpu.get(source)
    cpu.put(to, values[holds(cpu)])


def _condition(name: str, holds: Callable[[X86], bool]) -> None:
    MEANINGS[f"j{name}"], MEANINGS[f"cmov{name}"] = partial(_jump, holds), partial(_move_if, holds)
    MEANINGS[f"set{name}"] = lambda cpu, to: cpu.put(to, int(holds(cpu)))


def _conditions(name: str, opposite: str, holds: Callable[[Callable[[str], int]], Any]) -> None:
    _condition(name, lambda cpu: bool(holds(cpu.flag)))
    _condition(opposite, lambda cpu: not holds(cpu.flag))


MEANINGS["jmp"] = partial(_jump, lambda cpu: True)
_conditions("e", "ne", lambda flag: flag("zf"))
_conditions("s", "ns", lambda flag: flag("sf"))
_conditions("b", "ae", lambda flag: flag("cf"))
_conditions("be", "a", lambda flag: flag("cf") or flag("zf"))
_conditions("l", "ge", lambda flag: flag("sf") != flag("of"))
_conditions("le", "g", lambda flag: flag("zf") or flag("sf") != flag("of"))
