"""The aarch64 instructions that gcc and clang use between stages, and those of the wipe."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import capstone

from ..refusal import Refusal
from .machine import Instruction, Machine, Value, join, split

MEANINGS: dict[str, Callable[..., None]] = {}
SIZES = {"b": 1, "h": 2, "w": 4, "s": 4, "x": 8, "d": 8, "q": 16, "v": 16}
DIT_ON = 1 << 24
READER = capstone.Cs(capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM)


class Register(NamedTuple):
    """The low `size` bytes of one. As a source, it may be shifted: left if `shift` > 0."""

    name: str
    size: int
    shift: int = 0


class Memory(NamedTuple):
    base: Register
    offset: Register | int
    moves_base: bool


Operand = Register | Memory | int | str  # a string is a condition


class Aarch64(Machine):
    """A vector register is two cells, as a function must preserve the low half of some."""

    stack_pointer, result_register = "sp", "x0"
    argument_registers = tuple(f"x{i}" for i in range(8))
    preserved = (*(f"x{i}" for i in range(19, 30)), *(f"v{i}" for i in range(8, 16)))

    def scratch_registers(self) -> Sequence[str]:
        lows = [f"v{i}" for i in range(32) if f"v{i}" not in self.preserved]
        return *(f"x{i}" for i in range(19)), *lows, *(f"v{i}.high" for i in range(32)), "nzcv"

    def decode(self, address: int) -> Instruction:
        code = self.library.code(address, 4)
        _, _, name, text = next(READER.disasm_lite(code, address, 1), (0, 0, code.hex(), ""))
        if name not in MEANINGS or address % 4:
            raise Refusal(f"the instruction `{name} {text}` is unknown to the prover")
        # A comma parts operands, but not within brackets or before a shift.
        parts = re.split(r", (?!ls[lr] |uxtw)(?![^[]*\])", text) if text and name != "bti" else []
        operands: list[Any] = list(map(_operand, parts))
        if name == "movk":
            operands.append(int(text.partition("lsl #")[2] or 0))
        if name == "add" and text.count(".2d") == 3:
            name = "add pairs"
        elif text[:1] == "v" and (name not in ("movi", "dup", "mov") or ".d[0]," in text):
            raise Refusal(f"the instruction `{name} {text}` is unknown to the prover")
        return Instruction(f"{name} {text}", 4, MEANINGS[name], operands, name in ("bl", "blr"))

    def save_return_address(self) -> None:
        self.cells["x30"] = self.pc

    def take_return_address(self) -> int:
        return self.known(self.cells["x30"])

    def check_entry(self) -> None:
        if self.sp % 16:
            raise Refusal("memory: the stack is not aligned")

    def check_timing(self) -> None:
        if "DIT" in self.features and self.cells["dit"] != DIT_ON:
            raise Refusal("constant time: a stage runs without DIT")

    def enter(self, function: int, arguments: Sequence[Value]) -> None:
        self.cells["dit"] = 0
        super().enter(function, arguments)

    def finish(self) -> None:
        super().finish()
        if self.cells["dit"] != 0:
            raise Refusal("it does not restore its caller's DIT")

    def get(self, operand: Register | int) -> Value:
        if isinstance(operand, int):
            return operand
        name, size, shift = operand
        value = 0 if name == "xzr" else self.resolved(self.cells[name])
        if size == 16:
            return join((*split(value, 8), *split(self.cells[f"{name}.high"], 8)))
        value = join(split(value, size))
        return self.known(value) << max(shift, 0) >> max(-shift, 0) if shift else value

    def number(self, operand: Register | int) -> int:
        return self.known(self.get(operand))

    def put(self, to: Register, value: Value) -> None:
        """The rest of the register is cleared."""
        data = split(value, to.size)
        if to.name != "xzr":
            self.cells[to.name] = join(data[:8])
        if to.name[0] == "v" and not to.name.endswith(".high"):
            self.cells[f"{to.name}.high"] = join(data[8:])

    def holds(self, condition: str) -> bool:
        n, z, c, v = (self.known(self.cells["nzcv"]) >> i & 1 for i in (3, 2, 1, 0))
        tests = z, c, n, c and not z, n == v, n == v and not z
        index = CONDITIONS.index(condition)
        return bool(tests[index // 2]) != index % 2


CONDITIONS = "eq", "ne", "hs", "lo", "mi", "pl", "hi", "ls", "ge", "lt", "gt", "le"


def _operand(text: str) -> Operand:
    if match := re.fullmatch(r"([xw])(\d+|zr)(?:, (lsl|lsr|uxtw)(?: #(\w+))?)?", text):
        shift = int(match[4] or "0", 0) * (-1 if match[3] == "lsr" else 1)
        return Register(f"x{match[2]}", SIZES[match[1]], shift)
    if match := re.fullmatch(r"([bhsdq])(\d+)|(v)(\d+)\.(?:2d|16b)", text):
        return Register(f"v{match[2] or match[4]}", SIZES[match[1] or match[3]])
    if match := re.fullmatch(r"(v\d+)\.d\[([01])\]", text):
        return Register(match[1] + ".high" * int(match[2]), 8)
    if match := re.fullmatch(r"#(-?(?:0x)?[0-9a-f]+)(?:, lsl #(\d+))?", text):
        return (int(match[1], 0) if match[1].strip("0") else 0) << int(match[2] or 0)
    if match := re.fullmatch(r"\[(\w+)(?:, (.*))?\](!?)", text):
        base, offset = _operand(match[1]), _operand(match[2] or "#0")
        assert isinstance(base, Register) and isinstance(offset, Register | int)
        return Memory(base, offset, bool(match[3]))
    if text in ("sp", "dit", *CONDITIONS):
        return text if text in CONDITIONS else Register(text, 8)
    raise Refusal(f"the operand `{text}` is unknown to the prover")


def means(*names: str) -> Callable[[Any], Any]:
    def register(meaning: Any) -> Any:
        MEANINGS.update(dict.fromkeys(names, meaning))
        return meaning

    return register


# ---- Moves, which alone may handle secrets ----

means("nop", "bti", "paciasp", "autiasp")(lambda cpu: None)
means("mov", "adr", "adrp")(lambda cpu, to, source: cpu.put(to, cpu.get(source)))


@means("fmov")
def _move_between_files(cpu: Aarch64, to: Register, source: Register) -> None:
    cpu.put(to, cpu.get(Register(source.name, to.size)))


@means("mrs", "msr")
def _move_dit(cpu: Aarch64, to: Register, source: Register) -> None:
    if "DIT" not in cpu.features:
        raise Refusal("the CPU may lack DIT")
    cpu.put(to, cpu.number(Register(source.name, 8)) & DIT_ON)


@means("movi")
def _clear(cpu: Aarch64, to: Register, value: int) -> None:
    if value:
        raise Refusal("the instruction is known only as a way to clear a register")
    cpu.put(to, 0)


means("dup")(lambda cpu, to, word: cpu.put(to, join([*split(cpu.get(word), word.size)] * 16)))


def _transfer(is_load: bool, size: int, cpu: Aarch64, *operands: Any) -> None:
    """Of one register or two. A number after the address is added to its base afterwards."""
    after = operands[-1] if isinstance(operands[-1], int) else 0
    *registers, memory = operands[: len(operands) - isinstance(operands[-1], int)]
    if not isinstance(memory, Memory):
        raise Refusal("this form of the instruction is unknown to the prover")
    if memory.base.name == "sp":
        cpu.check_entry()
    size, address = (
        size or registers[0].size,
        (cpu.number(memory.base) + cpu.number(memory.offset)) % 2**64,
    )
    if is_load:
        data = cpu.load(address, size * len(registers))
    else:
        data = [byte for each in registers for byte in split(cpu.get(each), size)]
    if memory.moves_base or after:
        cpu.put(memory.base, address + after)
    if not is_load:
        cpu.store(address, data)
    for i, each in enumerate(registers * is_load):
        cpu.put(each, join(data[size * i : size * (i + 1)]))


for ending, width in ("r", 0), ("ur", 0), ("p", 0), ("rb", 1), ("urb", 1), ("rh", 2), ("urh", 2):
    MEANINGS[f"ld{ending}"] = partial(_transfer, True, width)
    MEANINGS[f"st{ending}"] = partial(_transfer, False, width)


# ---- Arithmetic on what is known ----


def _compute(formula: Callable[..., int], cpu: Aarch64, to: Register, *sources: Any) -> None:
    cpu.put(to, formula(8 * to.size, *map(cpu.number, sources)))


FORMULAS: dict[str, Callable[..., int]] = {
    "add": lambda bits, a, b: a + b,
    "sub": lambda bits, a, b: a - b,
    "neg": lambda bits, a: -a,
    "mvn": lambda bits, a: ~a,
    "and": lambda bits, a, b: a & b,
    "bic": lambda bits, a, b: a & ~b,
    "orr": lambda bits, a, b: a | b,
    "eor": lambda bits, a, b: a ^ b,
    "lsl": lambda bits, a, b: a << b % bits,
    "shl": lambda bits, a, b: a << b,
    "add pairs": lambda bits, a, b: (a + b) % 2**64 | (a >> 64) + (b >> 64) << 64,
    "lsr": lambda bits, a, b: a >> b % bits,
    "ubfx": lambda bits, a, start, count: (a >> start) % 2**count,
    "ubfiz": lambda bits, a, start, count: a % 2**count << start,
    "mul": lambda bits, a, b: a * b,
    "madd": lambda bits, a, b, c: c + a * b,
    "msub": lambda bits, a, b, c: c - a * b,
    "umulh": lambda bits, a, b: a * b >> 64,
}
MEANINGS |= {name: partial(_compute, formula) for name, formula in FORMULAS.items()}


@means("movk")
def _insert(cpu: Aarch64, to: Register, value: int, shift: int) -> None:
    cpu.put(to, cpu.number(to) & ~(0xFFFF << shift) | value)


def _set_flags(cpu: Aarch64, to: Register, result: int, carry: int, overflow: int) -> None:
    cpu.put(to, result := result % 256**to.size)
    cpu.cells["nzcv"] = result >> 8 * to.size - 1 << 3 | (result == 0) << 2 | carry << 1 | overflow


def _add_with_flags(subtracts: bool, cpu: Aarch64, to: Register, *sources: Register) -> None:
    bits = 8 * to.size
    a, b = cpu.number(sources[0]), (cpu.number(sources[1]) ^ -subtracts) % 2**bits
    total = a + b + subtracts
    _set_flags(cpu, to, total, total >> bits, ((a ^ total) & (b ^ total)) >> bits - 1 & 1)


def _test(operation: Callable[[int, int], int], cpu: Aarch64, to: Register, *sources: Any) -> None:
    _set_flags(cpu, to, operation(*map(cpu.number, sources)), 0, 0)


def _discarding(name: str, cpu: Aarch64, a: Register, b: Register | int) -> None:
    MEANINGS[name](cpu, Register("xzr", a.size), a, b)


MEANINGS |= {
    "adds": partial(_add_with_flags, False),
    "subs": partial(_add_with_flags, True),
    "ands": partial(_test, operator.and_),
    "bics": partial(_test, lambda a, b: a & ~b),
    "cmn": partial(_discarding, "adds"),
    "cmp": partial(_discarding, "subs"),
    "tst": partial(_discarding, "ands"),
    "csel": lambda cpu, to, a, b, when: cpu.put(to, cpu.get(a if cpu.holds(when) else b)),
    "cset": lambda cpu, to, when: cpu.put(to, int(cpu.holds(when))),
    "cinc": lambda cpu, to, a, when: cpu.put(to, cpu.number(a) + cpu.holds(when)),
    "csinc": lambda cpu, to, a, b, when: cpu.put(
        to, cpu.get(a) if cpu.holds(when) else cpu.number(b) + 1
    ),
}


@means("ccmp")
def _compare_if(cpu: Aarch64, a: Register, b: Register | int, flags: int, when: str) -> None:
    if cpu.holds(when):
        _discarding("subs", cpu, a, b)
    else:
        cpu.cells["nzcv"] = flags


# ---- Control ----

means("bl", "blr")(lambda cpu, target: cpu.call(cpu.number(target)))
means("ret")(Aarch64.leave)


def _jump(holds: Callable[..., Any], cpu: Aarch64, *operands: Any) -> None:
    if holds(cpu, *operands[:-1]):
        cpu.pc = cpu.number(operands[-1])


JUMPS: dict[str, Callable[..., Any]] = {
    "b": lambda cpu: True,
    "br": lambda cpu: True,
    "cbz": lambda cpu, a: not cpu.number(a),
    "cbnz": lambda cpu, a: cpu.number(a),
    "tbz": lambda cpu, a, bit: not cpu.number(a) >> bit & 1,
    "tbnz": lambda cpu, a, bit: cpu.number(a) >> bit & 1,
    **{f"b.{name}": partial(Aarch64.holds, condition=name) for name in CONDITIONS},
}
MEANINGS |= {name: partial(_jump, holds) for name, holds in JUMPS.items()}
