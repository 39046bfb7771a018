"""Writes a program as a C function, over the helpers of kernels/portable.h.

Each lane of a value is a variable of its own, which is 128 bits wide only if it must be.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..ir.bounds import is_mask
from ..ir.program import WORD, Block, Program, Target, Value
from .allocate import SECOND_RESULTS
from .describe import describe

PORTABLE = Target(lanes=1, factor_bits=64, value_bits=128)
PORTABLE_WORDS = Target(lanes=1, factor_bits=64)  # with carries, as ir/words.py has them
PORTABLE_PAIRS = Target(lanes=2, factor_bits=64)  # for carry-less products
PORTABLE_SLICES = Target(lanes=2)  # for logic and shifts alone: its values are C vectors

INFIX = {"add": "+", "sub": "-", "mul": "*", "and": "&", "or": "|", "xor": "^"}
INFIX |= {"mul_words": "*"}
# These have a second result. The first operator is repeated for a carry.
WIDE = {"add_words": " + ", "sub_words": " - ", "mul_wide": " * ", "mul_add_signed": ""}
STORES = {"store": "store_word", "store_double": "store_double", "store_bytes": "store_bytes"}
LOADS = {
    "load": ("load_word", 8),
    "load_all": ("load_word", 0),
    "load_mask": ("load_mask", 0),
    "load_masks": ("load_mask", 1),
    "load_double": ("load_double", 0),
}
# word_times_constant() takes no more.
SHORT_CONSTANT = 2**16 - 1


def _type(value: Value) -> str:
    return "uint128" if value.top > WORD else "uint64_t"


def _literal(number: int) -> str:
    if number > WORD:
        return f"((uint128){_literal(number >> 64)} << 64 | {_literal(number & WORD)})"
    return f"UINT64_C({number:#x})"


def _invites_a_branch(value: Value) -> bool:
    """Whether a compiler could see that it has only two values."""
    makes_mask = value.op in (*WIDE, "shift_right_signed") and is_mask(value)
    return makes_mask or (value.top == 1 and value.op != "carry")


class _Writer:
    def __init__(self, program: Program) -> None:
        self.lanes = range(program.target.lanes)
        self.numbers: dict[Value, int] = {}
        # A word may be wanted only for its second result.
        code = [value for block in program.blocks for value in block.code]
        self.used = {arg for value in code if value.op not in SECOND_RESULTS for arg in value.args}
        states = {x for block in program.blocks for x in (*block.initial, *block.following)}
        self.used |= states
        # A bit that is only ever added is like a carry: it offers a compiler nothing to choose.
        others = {arg for value in code if value.op != "add" for arg in value.args}
        self.carries = {value for value in code if value.top == 1} - others - states

    def name(self, value: Value) -> str:
        return f"v{self.numbers.setdefault(value, len(self.numbers))}"

    def lane(self, value: Value, i: int) -> str:
        if value.op == "constant":
            return _literal(value.detail[i % len(value.detail)])
        return self.name(value) + (f"[{i}]" if len(self.lanes) > 1 else "")

    def define(self, value: Value, lanes: Sequence[str], qualifier: str = "const ") -> str:
        start = f"{qualifier}{_type(value)} {self.name(value)}"
        if len(lanes) == 1:
            return f"{start} = {lanes[0]};"
        return f"{start}[] = {{{', '.join(lanes)}}};"

    def _carryless(self, value: Value) -> str:
        (a, b), (i, j) = value.args, value.detail
        if (a, i) == (b, j):
            return f"word_square({self.lane(a, i)})"
        is_short = b.op == "constant" and b.top <= SHORT_CONSTANT
        function = "word_times_constant" if is_short else "word_product"
        return f"{function}({self.lane(a, i)}, {self.lane(b, j)})"

    def _wide(self, value: Value) -> str:
        args = [self.lane(arg, 0) for arg in value.args]
        if value.op != "mul_add_signed":
            return "(uint128)" + WIDE[value.op].join(args)
        return "((uint128){1} << 64 | {0}) + (int128)(int64_t){2} * (int64_t){3}".format(*args)

    def expression(self, value: Value, i: int) -> str:
        op, kind = value.op, _type(value)
        if op in LOADS:
            (function, stride), (pointer, offset) = LOADS[op], value.detail
            return f"{function}({pointer}_at + {offset + stride * i})"
        if op == "pair_up":
            return self.lane(value.args[i], value.detail[i])
        args = [self.lane(arg, i) for arg in value.args]
        if op == "carryless":
            return f"{self.name(value)}_product >> {64 * i}"
        if op in WIDE:
            return f"{self.name(value)}_wide"
        if op in SECOND_RESULTS:
            return f"{args[0]}_wide >> 64" + " & 1" * (op == "carry")
        if op == "funnel":
            return f"{args[0]} >> {value.detail} | {args[1]} << {64 - value.detail}"
        if op == "select":
            function = "select_double" if value.top > WORD else "ct_select"
            return f"{function}({args[1]}, {args[2]}, {args[0]})"
        if op == "shift_right":
            return f"{args[0]} >> {value.detail}"
        if op == "shift_right_signed":
            return f"(int64_t){args[0]} >> {value.detail}"
        if op.startswith("shift_left"):
            return f"({kind}){args[0]} << {value.detail}"
        return f"({kind}){args[0]} {INFIX[op]} {args[1]}"

    def statements(self, block: Block) -> Iterator[str]:
        phase = ""
        for value in block.code:
            if value.phase != phase and (phase := value.phase):
                yield f"/* {phase} */"
            if value.op.startswith("store"):
                function, (pointer, offset) = STORES[value.op], value.detail
                for i in self.lanes:
                    stored = self.lane(value.args[0], i)
                    yield f"{function}({pointer}_at + {offset + 8 * i}, {stored});"
                continue
            if value.op == "carryless":
                yield f"const uint128 {self.name(value)}_product = {self._carryless(value)};"
            if value.op in WIDE:
                yield f"const uint128 {self.name(value)}_wide = {self._wide(value)};"
            is_hidden = _invites_a_branch(value) and value not in self.carries
            cast = "ct_barrier" if is_hidden else f"({_type(value)})"
            lanes = [f"{cast}({self.expression(value, i)})" for i in self.lanes]
            if value in self.used:
                yield self.define(value, lanes)

    def loop(self, block: Block) -> Iterator[str]:
        for state, value in zip(block.state, block.initial):
            yield self.define(state, [self.lane(value, i) for i in self.lanes], qualifier="")
        yield f"for (size_t left = {block.count}; left > 0; left--) {{"
        yield from self.statements(block)
        # The state changes all at once: one part's next value may be another's present one.
        changes = [(s, v, i) for s, v in zip(block.state, block.following) for i in self.lanes]
        for k, (state, value, i) in enumerate(changes):
            yield f"const {_type(state)} next{k} = {self.lane(value, i)};"
        for k, (state, _, i) in enumerate(changes):
            yield f"{self.lane(state, i)} = next{k};"
        yield from (f"{pointer}_at += {stride};" for pointer, stride in block.strides.items())
        yield "}"


class _VectorWriter(_Writer):
    """A value is one variable, a word_pair."""

    def statements(self, block: Block) -> Iterator[str]:
        for value in block.code:
            args = [self.name(x) if x.op != "constant" else self.lane(x, 0) for x in value.args]
            if value.op in ("load", "store"):
                address = "{}_at + {}".format(*value.detail)
                made = f"{value.op}_pair({', '.join([address, *args])})"
            elif value.op.startswith("shift"):
                made = f"{args[0]} {'>>' if value.op == 'shift_right' else '<<'} {value.detail}"
            else:
                made = f" {INFIX[value.op]} ".join(args)
            yield f"const word_pair {self.name(value)} = " * (value.op != "store") + made + ";"


def _pointers(program: Program) -> dict[str, str]:
    """The arguments that are not counts, each with "const " if it is only read."""
    counts = {block.count for block in program.blocks}
    code = [value for block in program.blocks for value in block.code]
    written = {value.detail[0] for value in code if value.op.startswith("store")}
    return {a: "const " * (a not in written) for a in program.arguments if a not in counts}


def prototype(program: Program) -> str:
    """For a routine on any target."""
    pointers = _pointers(program)
    types = (f"{pointers[a]}void *" if a in pointers else "size_t " for a in program.arguments)
    return f"void {program.name}({', '.join(map(str.__add__, types, program.arguments))})"


def function(program: Program) -> str:
    program.prune()
    writer = (_VectorWriter if program.target is PORTABLE_SLICES else _Writer)(program)
    lines = ["/*", *(f" * {line}".rstrip() for line in describe(program)), " */"]
    lines += [f"__attribute__((noinline)) {prototype(program)}", "{"]
    lines += [f"{c}uint8_t *{a}_at = ({c}uint8_t *){a};" for a, c in _pointers(program).items()]
    for block in program.blocks:
        lines += writer.statements(block) if block.count is None else writer.loop(block)
    return "\n".join([*lines, "}\n"])


def frame_estimate(program: Program) -> int:
    """Twice the bytes of the values that are alive at once, as a compiler may order them worse."""
    alive: set[Value] = set()
    most = 0
    for block in reversed(program.blocks):
        alive.update(block.following, block.initial)
        for value in reversed(block.code):
            alive.discard(value)
            alive.update(value.args)
            most = max(most, len(alive))
    return 2 * most * program.target.lanes * program.target.value_bits // 8
