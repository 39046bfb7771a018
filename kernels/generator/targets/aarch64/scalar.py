"""How each operation on whole words is spelt in the general registers.

After a subtraction the carry flag is the opposite of a borrow, which is how sbc wants it.
"""

from __future__ import annotations

from collections.abc import Sequence

from ...ir.program import WORD, Program, Value
from .gas import Gas

LOGIC = {"and": "and", "or": "orr", "xor": "eor"}
SHIFTS = {"shift_left": "lsl", "shift_left_word": "lsl", "shift_right": "lsr"}
SHIFTS |= {"shift_right_signed": "asr"}
# Without a carry coming in, and with one.
ARITHMETIC = {
    **dict.fromkeys(("add", "add_words"), ("add", "adc")),
    **dict.fromkeys(("sub", "sub_words"), ("sub", "sbc")),
}
PRODUCTS = "mul", "mul_words"
IMMEDIATE = 2**12  # a sum's is below this
FREE_SHIFT = 4  # an addition shifts its operand left this far at no cost
# Neoverse V2 runs out of multipliers first, and V1 out of adders. It suits both if, of so many
# long products by a constant, one gets its low word by shifts.
SHIFTED_SHARE = 3


def _is_run_of_ones(x: int) -> bool:
    """The simplest of the patterns that a logical instruction can hold."""
    return 0 < x < WORD and (x + (x & -x)) & x == 0


def _shifted_sums() -> dict[int, list[str]]:
    """The constants that one or two cheap instructions multiply by, as {0} = k {1}."""
    ways = {2**k: [f"lsl {{0}}, {{1}}, #{k}"] for k in range(64)}
    free = range(1, FREE_SHIFT + 1)
    sums = {2**k + 1: f"add {{0}}, {{1}}, {{1}}, lsl #{k}" for k in free}
    for factor, first in sums.items():
        ways |= {factor << k: [first, f"lsl {{0}}, {{0}}, #{k}"] for k in range(1, 60)}
        ways |= {(factor << k) + 1: [first, f"add {{0}}, {{1}}, {{0}}, lsl #{k}"] for k in free}
    return ways | {factor: [first] for factor, first in sums.items()}


SHIFTED_SUMS = _shifted_sums()


def _by_shifts(factor: Value) -> list[str]:
    return SHIFTED_SUMS.get(factor.top, []) if factor.op == "constant" else []


def _product(shifts: list[str], *registers: str) -> list[str]:
    return [line.format(*registers) for line in shifts or ["mul {0}, {1}, {2}"]]


class Scalars(Gas):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.registers = self.general
        code = [value for block in program.blocks for value in block.code]
        self.carrying = {value.args[0] for value in code if value.op == "carry"}
        self.begin_block()

    def begin_block(self) -> None:
        self.tested: Value | None = None
        self.shiftable = 0

    def reads_late(self, value: Value) -> bool:
        return value.op in ("mul_wide", "mul_add_signed", "funnel", *PRODUCTS)

    def _is_implied(self, value: Value, index: int, arg: Value) -> bool:
        """Whether the instruction holds this argument itself. Adding -k is subtracting k."""
        if arg.op != "constant" or value.op in ("copy", "store"):
            return False
        if value.op in ARITHMETIC and index == 0:  # beside an immediate, register 31 is sp
            return arg.top == 0 and (len(value.args) == 3 or value.args[1].op != "constant")
        if arg.top == 0 or index != 1:
            return arg.top == 0
        if value.op in ARITHMETIC and value.args[0].op != "constant":
            adds = value.op.startswith("add")
            if len(value.args) == 3:
                return adds and arg.top == WORD
            return arg.top < IMMEDIATE or (adds and 2**64 - arg.top < IMMEDIATE)
        if value.op in PRODUCTS:
            return bool(_by_shifts(arg))
        return value.op in LOGIC and _is_run_of_ones(arg.top)

    def in_memory(self, value: Value, args: Sequence[Value]) -> Sequence[int]:
        if list(args) != list(value.args[: len(args)]):
            return [i for i, arg in enumerate(args) if i and arg.op == "constant" and arg.top == 0]
        return [i for i, arg in enumerate(args) if self._is_implied(value, i, arg)]

    def address(self, value: Value) -> str:
        if value.op == "constant":
            return f"#{value.top:#x}" if value.top else "xzr"
        return super().address(value)

    def writes_flag(self, value: Value) -> bool:
        return value in self.carrying or value.op in ("select", "mul_add_signed")

    def copy(self, to: str, register: str) -> list[str]:
        return [f"mov {to}, {register}"]

    def reload(self, to: str, address: str) -> list[str]:
        return [f"ldr {to}, {address}"]

    def save(self, address: str, register: str) -> list[str]:
        return [f"str {register}, {address}"]

    def fetch(self, to: str, value: Value) -> list[str]:
        """Constants are loaded, however small: the load units have time to spare."""
        if value.op != "constant":
            return [f"{'ldrsb' if 'mask' in value.op else 'ldr'} {to}, {self.address(value)}"]
        if value.top == 0:
            return self.copy(to, "xzr")
        return self.reload(to, self.literal((value.top,)))

    def _arithmetic(self, value: Value, out: str, left: str, right: str) -> str:
        with_carry, op = len(value.args) == 3, value.op
        if right.startswith("#") and int(right[1:], 16) >= IMMEDIATE:
            op, right = "sub", "xzr" if with_carry else f"#{2**64 - int(right[1:], 16)}"
        flags = "s" * (value in self.carrying)
        return f"{ARITHMETIC[op][with_carry]}{flags} {out}, {left}, {right}"

    def spell(
        self, value: Value, args: Sequence[Value], outs: Sequence[str], sources: Sequence[str]
    ) -> list[str]:
        op, out, operands = value.op, outs[0], ", ".join(sources)
        if op == "select":
            test = [] if self.tested is args[1] else [f"cmp {sources[1]}, #0"]
            self.tested = args[1]
            return [*test, f"csel {out}, {sources[2]}, {sources[0]}, ne"]
        if self.writes_flag(value):
            self.tested = None
        if op in ARITHMETIC:
            return [self._arithmetic(value, out, *sources)]
        if op == "mul_wide":
            shifts = _by_shifts(args[0])
            self.shiftable += bool(shifts)
            low = _product(shifts * (self.shiftable % SHIFTED_SHARE == 0), out, *sources[::-1])
            return low + [f"umulh {high}, {operands}" for high in outs[1:]]
        if op == "mul_add_signed":
            factors = ", ".join(sources[2:])
            lines = [f"mul {out}, {factors}", f"adds {out}, {out}, {sources[0]}"]
            for high in outs[1:]:
                lines += [f"smulh {high}, {factors}", f"adc {high}, {high}, {sources[1]}"]
            return lines
        if op in PRODUCTS:
            return _product(_by_shifts(args[1]), out, *sources)
        if op in SHIFTS:
            return [f"{SHIFTS[op]} {out}, {operands}, #{value.detail}"]
        if op == "funnel":  # extr is two operations as well, and one takes a multiplier's turn
            above = f"{sources[1]}, lsl #{64 - value.detail}"
            if sources[0] == "xzr":
                return [f"orr {out}, xzr, {above}"]
            return [f"lsr {out}, {sources[0]}, #{value.detail}", f"orr {out}, {out}, {above}"]
        if op == "if_flag":
            return [f"csel {out}, {operands}, xzr, {value.detail}"]
        return [f"{'mov' if op == 'copy' else LOGIC[op]} {out}, {operands}"]
