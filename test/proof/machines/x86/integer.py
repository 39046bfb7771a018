"""The meaning of instructions on general registers.

Three flags are kept: "cf", "of", and "nonzero", which holds the result that ZF is about.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ... import terms
from ...refusal import Refusal
from ...terms import Value, add, and_, carry, equal, field, low, mul, or_, shl, shr, sub, wrap, xor
from ..base import BRANCH
from .cpu import X86, Memory, Operand, Register, means

Target = Register | Memory


def set_flags(cpu: X86, **flags: Value | None) -> None:
    """None is for a flag that is undefined, or not modelled."""
    for name, value in flags.items():
        cpu.cells[name] = terms.fresh(name) if value is None else value


# ---- Flow and the stack ----


@means("nop", "endbr64")
def nothing(cpu: X86) -> None:
    pass


@means("ret")
def ret(cpu: X86) -> None:
    pass


@means("jne")
def jne(cpu: X86, target: int) -> None:
    cpu.cells[BRANCH] = cpu.cells["nonzero"]


@means("push")
def push(cpu: X86, source: Operand) -> None:
    if not isinstance(source, Register) or source.bits != 64:
        raise Refusal("only a whole register may be pushed")
    value = cpu.get(source)
    cpu.cells["rsp"] = wrap(sub(cpu.cells["rsp"], 8))
    cpu.store(cpu.cells["rsp"], 8, [value])


@means("pop")
def pop(cpu: X86, to: Target) -> None:
    (value,) = cpu.load(cpu.cells["rsp"], 8)
    cpu.cells["rsp"] = wrap(add(cpu.cells["rsp"], to.bits // 8))
    cpu.set(to, low(value, to.bits))


@means("leave")
def leave(cpu: X86) -> None:
    cpu.cells["rsp"] = cpu.cells["rbp"]
    pop(cpu, Register("rbp", 64))


# ---- Moves ----


@means("mov", "movzx")
def mov(cpu: X86, to: Target, source: Operand) -> None:
    cpu.set(to, cpu.get(source, to.bits))


@means("movsx")
def movsx(cpu: X86, to: Register, source: Target) -> None:
    cpu.set(to, sign_extended(cpu.get(source), source.bits, to.bits))


def sign_extended(value: Value, bits: int, to_bits: int) -> Value:
    return or_(value, mul(shr(value, bits - 1), 2**to_bits - 2**bits))


@means("lea")
def lea(cpu: X86, to: Register, source: Memory) -> None:
    cpu.set(to, low(cpu.address(source), to.bits))


def cmov(flag: str, when: int, cpu: X86, to: Register, source: Operand) -> None:
    options = cpu.get(source), cpu.get(to)
    is_set = cpu.cells["cf"] if flag == "cf" else equal(cpu.cells["nonzero"], 0)
    cpu.set(to, terms.select(is_set, options[1 - when], options[when]))


means("cmovb")(partial(cmov, "cf", 1))
means("cmovae")(partial(cmov, "cf", 0))
means("cmove")(partial(cmov, "zf", 1))
means("cmovne")(partial(cmov, "zf", 0))


# ---- Arithmetic ----


def addition(with_carry: bool, cpu: X86, to: Target, source: Operand) -> None:
    total = add(add(cpu.get(to), cpu.get(source, to.bits)), cpu.cells["cf"] if with_carry else 0)
    cpu.set(to, wrap(total, to.bits))
    set_flags(cpu, cf=carry(total, to.bits), of=None, nonzero=wrap(total, to.bits))


def difference(cpu: X86, a: Value, b: Value, borrow: Value, bits: int) -> Value:
    total = sub(sub(a, b), borrow)
    set_flags(cpu, cf=low(sub(0, carry(total, bits)), 1), of=None, nonzero=wrap(total, bits))
    return wrap(total, bits)


def subtraction(with_borrow: bool, cpu: X86, to: Target, source: Operand) -> None:
    borrow = cpu.cells["cf"] if with_borrow else 0
    cpu.set(to, difference(cpu, cpu.get(to), cpu.get(source, to.bits), borrow, to.bits))


means("add")(partial(addition, False))
means("adc")(partial(addition, True))
means("sub")(partial(subtraction, False))
means("sbb")(partial(subtraction, True))


@means("cmp")
def cmp(cpu: X86, a: Target, b: Operand) -> None:
    difference(cpu, cpu.get(a), cpu.get(b, a.bits), 0, a.bits)


@means("neg")
def neg(cpu: X86, to: Target) -> None:
    cpu.set(to, difference(cpu, 0, cpu.get(to), 0, to.bits))


def increment(step: int, cpu: X86, to: Target) -> None:
    result = wrap(add(cpu.get(to), step), to.bits)
    cpu.set(to, result)
    set_flags(cpu, of=None, nonzero=result)


def add_with_flag(flag: str, cpu: X86, to: Register, source: Operand) -> None:
    total = add(add(cpu.get(to), cpu.get(source)), cpu.cells[flag])
    cpu.set(to, wrap(total, to.bits))
    cpu.cells[flag] = carry(total, to.bits)


means("inc")(partial(increment, 1))
means("dec")(partial(increment, -1))
means("adcx")(partial(add_with_flag, "cf"))
means("adox")(partial(add_with_flag, "of"))


@means("mulx")
def mulx(cpu: X86, high: Register, to: Register, source: Operand) -> None:
    product = mul(low(cpu.cells["rdx"], to.bits), cpu.get(source))
    cpu.set(to, wrap(product, to.bits))
    cpu.set(high, carry(product, to.bits))


@means("imul")
def imul(cpu: X86, to: Register, *sources: Operand) -> None:
    if sources:
        a, b = (to, *sources)[-2:]
        cpu.set(to, wrap(mul(cpu.get(a), cpu.get(b, to.bits)), to.bits))
    elif to.bits == 64:
        product = mul(terms.signed(cpu.cells["rax"]), terms.signed(cpu.get(to)))
        cpu.cells.update({"rax": wrap(product), "rdx": wrap(carry(product))})
    else:
        raise Refusal("a write to part of a register is not modelled")
    set_flags(cpu, cf=None, of=None, nonzero=None)


# ---- Logic and shifts ----


def logic(operation: Callable[[Value, Value], Value], cpu: X86, a: Target, b: Operand) -> Value:
    result = operation(cpu.get(a), cpu.get(b, a.bits))
    set_flags(cpu, cf=0, of=0, nonzero=result)
    return result


@means("and")
def conjunction(cpu: X86, to: Target, source: Operand) -> None:
    if to == Register("rsp", 64) and isinstance(source, int) and cpu.get(source) == 2**64 - 64:
        cpu.align_stack()
        set_flags(cpu, cf=0, of=0, nonzero=None)
    else:
        cpu.set(to, logic(and_, cpu, to, source))


means("or")(lambda cpu, to, source: cpu.set(to, logic(or_, cpu, to, source)))
means("xor")(lambda cpu, to, source: cpu.set(to, logic(xor, cpu, to, source)))
means("test")(partial(logic, and_))
means("not")(lambda cpu, to: cpu.set(to, xor(cpu.get(to), 2**to.bits - 1)))


def _position(to: Target, count: Operand, least: int) -> int:
    if not isinstance(count, int) or not least <= count < to.bits:
        raise Refusal("a shift or a bit's position must be a constant within the word")
    return count


def shift(mnemonic: str, cpu: X86, to: Target, *operands: Operand) -> None:
    value, count = cpu.get(to), _position(to, operands[-1], 1)
    filler = cpu.get(operands[0]) if mnemonic in ("shld", "shrd") else 0
    if mnemonic == "sar":
        filler = mul(shr(value, to.bits - 1), 2**to.bits - 1)
    rest = to.bits - count
    if mnemonic.startswith("shl"):
        result, last = or_(shl(low(value, rest), count), shr(filler, rest)), rest
    else:
        result, last = or_(shr(value, count), shl(low(filler, count), rest)), count - 1
    cpu.set(to, result)
    set_flags(cpu, cf=field(value, last, 1), of=None, nonzero=result)


for name in "shl", "shr", "sar", "shld", "shrd":
    means(name)(partial(shift, name))


@means("bt")
def bt(cpu: X86, word: Target, position: Operand) -> None:
    """Intel's manual has it keep ZF, but AMD's does not."""
    bit = field(cpu.get(word), _position(word, position, 0), 1)
    set_flags(cpu, cf=bit, of=None, nonzero=None)


def bt_and_write(bit: int, cpu: X86, to: Target, position: Operand) -> None:
    bt(cpu, to, position)
    cpu.set(to, terms.insert(cpu.get(to), bit, _position(to, position, 0), 1))


means("btr")(partial(bt_and_write, 0))
means("bts")(partial(bt_and_write, 1))
