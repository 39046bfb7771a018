"""The meaning of instructions on general registers.

Two flags are kept: "carry", which after a subtraction is 1 unless it borrowed, and "nonzero", which
holds the result that Z is about.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ... import terms
from ...refusal import Refusal
from ...terms import Term, Value, add, and_, carry, equal, low, mul, or_, shr, sub, wrap, xor
from ..base import BRANCH
from .cpu import Aarch64, Memory, Register, means

Source = Register | int
ZERO = Register("xzr", 64)

# ---- Flow ----


@means("nop", "bti")
def nothing(cpu: Aarch64) -> None:
    pass


@means("ret")
def ret(cpu: Aarch64, through: Register | None = None) -> None:
    if through is not None:
        raise Refusal("the return is not through x30")


@means("cbnz")
def cbnz(cpu: Aarch64, tested: Register, target: int) -> None:
    cpu.cells[BRANCH] = cpu.get(tested)


# ---- Moves ----


@means("mov")
def mov(cpu: Aarch64, to: Register, source: Source) -> None:
    cpu.set(to, cpu.get(source, to.bits))


@means("ldr", "ldur", "ldp")
def load(cpu: Aarch64, *operands: Register) -> None:
    *registers, place = operands
    assert isinstance(place, Memory | int)
    address = cpu.address(place)
    if len({to.name for to in registers}) < len(registers):
        raise Refusal("the result is unpredictable")
    for i, to in enumerate(registers):
        cpu.set(to, *cpu.load(add(address, i * to.bits // 8), to.bits // 8))


@means("str", "stur", "stp")
def store(cpu: Aarch64, *operands: Register) -> None:
    *registers, place = operands
    assert isinstance(place, Memory)
    for i, source in enumerate(registers):
        size = source.bits // 8
        cpu.store(add(cpu.address(place), i * size), size, [cpu.get(source)])


@means("ldrsb", "ldursb")
def ldrsb(cpu: Aarch64, to: Register, place: Memory) -> None:
    (byte,) = cpu.load(cpu.address(place), 1)
    cpu.set(to, or_(byte, mul(shr(byte, 7), 2**to.bits - 2**8)))


@means("csel")
def csel(cpu: Aarch64, to: Register, a: Register, b: Register, condition: str) -> None:
    flag = cpu.cells["carry"] if condition in ("hs", "lo") else equal(cpu.cells["nonzero"], 0)
    if_one, if_zero = (a, b) if condition in ("hs", "eq") else (b, a)
    cpu.set(to, terms.select(flag, cpu.get(if_one), cpu.get(if_zero)))


# ---- Arithmetic ----


def _as_multiple(cpu: Aarch64, operand: Register) -> tuple[Value, int]:
    """An operand that is shifted left, as x and k such that it is x k modulo its size.

    A product's low word that is made by shifts then meets the high word that umulh gives.
    """
    value = cpu.get(Register(operand.name, operand.bits))
    is_wrapped = isinstance(value, Term) and value.op == "wrap" and value.args[1] == operand.bits
    inner = value.args[0] if isinstance(value, Term) and is_wrapped else value
    if isinstance(inner, Term) and inner.op == "mul" and isinstance(inner.args[1], int):
        return inner.args[0], inner.args[1] << operand.shift
    return value, 1 << operand.shift


def arithmetic(
    subtracts: bool, carries: bool, flags: bool, cpu: Aarch64, to: Register, a: Register, b: Source
) -> None:
    x, y = cpu.get(a), cpu.get(b, to.bits)
    base, factor = _as_multiple(cpu, b) if isinstance(b, Register) and b.shift > 0 else (None, 0)
    if base == x and not (subtracts or flags):
        total = mul(x, factor + 1)
    elif subtracts:
        total = sub(sub(x, y), sub(1, cpu.cells["carry"]) if carries else 0)
    else:
        total = add(add(x, y), cpu.cells["carry"] if carries else 0)
    cpu.set(to, wrap(total, to.bits))
    if flags:
        out = carry(total, to.bits)
        cpu.cells["carry"] = low(add(out, 1), 1) if subtracts else out
        cpu.cells["nonzero"] = wrap(total, to.bits)


for name in "add", "adc", "sub", "sbc":
    for suffix in "", "s":
        means(name + suffix)(partial(arithmetic, name[0] == "s", name[2] == "c", suffix == "s"))


@means("cmp")
def cmp(cpu: Aarch64, a: Register, b: Source) -> None:
    arithmetic(True, False, True, cpu, Register("xzr", a.bits), a, b)


def negation(carries: bool, flags: bool, cpu: Aarch64, to: Register, b: Register) -> None:
    arithmetic(True, carries, flags, cpu, to, ZERO, b)


for name in "neg", "negs", "ngc", "ngcs":
    means(name)(partial(negation, "c" in name, "s" in name))


@means("mul", "umull", "umaddl")
def multiply(cpu: Aarch64, to: Register, a: Register, b: Register, onto: Register = ZERO) -> None:
    """The long forms name 32-bit registers as their factors."""
    cpu.set(to, wrap(add(mul(cpu.get(a), cpu.get(b)), cpu.get(onto)), to.bits))


@means("umulh")
def umulh(cpu: Aarch64, to: Register, a: Register, b: Register) -> None:
    cpu.set(to, carry(mul(cpu.get(a), cpu.get(b))))


@means("smulh")
def smulh(cpu: Aarch64, to: Register, a: Register, b: Register) -> None:
    cpu.set(to, wrap(carry(mul(terms.signed(cpu.get(a)), terms.signed(cpu.get(b))))))


# ---- Bits ----


def logic(
    operation: Callable[[Value, Value], Value], cpu: Aarch64, to: Register, a: Register, b: Source
) -> None:
    cpu.set(to, operation(cpu.get(a), cpu.get(b, to.bits)))


means("and")(partial(logic, and_))
means("orr")(partial(logic, or_))
means("eor")(partial(logic, xor))


def shift(direction: int, cpu: Aarch64, to: Register, a: Register, bits: Source) -> None:
    if not isinstance(bits, int):
        raise Refusal("a shift by a register is not modelled")
    shifted = Register(a.name, a.bits, direction * bits)
    base, factor = _as_multiple(cpu, shifted) if direction > 0 else (cpu.get(a), 0)
    cpu.set(to, cpu.get(shifted) if base == cpu.get(a) else wrap(mul(base, factor), to.bits))


@means("asr")
def asr(cpu: Aarch64, to: Register, a: Register, bits: Source) -> None:
    if not isinstance(bits, int):
        raise Refusal("a shift by a register is not modelled")
    cpu.set(to, wrap(shr(terms.signed(cpu.get(a), a.bits), bits), a.bits))


means("lsl")(partial(shift, 1))
means("lsr")(partial(shift, -1))
