"""The portable kernels, as the programs from which the generator writes their C.

generator/listing.py gives those as plain data. Each operation here means what its line of C
does, in a variable of the listed width. Writing that C, and compiling it, are trusted.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from functools import cache, reduce
from typing import Any

from generator import from_file
from generator.families import stages
from generator.listing import listing
from generator.stages.stage import Stage
from generator.targets.tuned import settings_of
from model import FILE_ROWS

from .. import terms
from ..refusal import Refusal
from ..terms import Term, Value, add, carry, join, low, shr, signed, sub, wrap
from .base import BRANCH, Instruction, Machine

Entry = dict[str, Any]  # an operation's id, op, args, detail and bits
_programs: dict[str, Any] = {}


@cache
def _stages() -> dict[str, Stage]:
    added = (stage for unit in from_file.units("", FILE_ROWS).values() for stage in unit().stages)
    return {stage.name: stage for stage in (*stages(""), *added)}


def names() -> Collection[str]:
    return _stages().keys()


def programs(wanted: Iterable[str]) -> dict[str, Any]:
    """By name: these, and all that were wanted before."""
    for name in set(wanted) - _programs.keys():
        _programs[name] = listing(_stages()[name].trace(settings_of(name)))
    return _programs


class Portable(Machine):
    """Lane i of the value n is the cell (n, i)."""

    stack_pointer = "stack"
    argument_cells = range(8)
    preserved_cells = ()
    widest = 128

    @staticmethod
    def decode(code: Any, address: int) -> list[Instruction]:
        lanes, argument = range(code["lanes"]), code["arguments"].index
        listed: list[Instruction] = []

        def emit(text: object, meaning: Callable[..., None], *operands: Any) -> None:
            listed.append(Instruction(len(listed), text, meaning, operands))

        def operations(entries: list[Entry]) -> None:
            for entry in entries:
                emit(
                    "{id} = {op} {args}".format(**entry),
                    Portable._operation,
                    entry,
                    lanes,
                    argument,
                )

        operations(code["constants"])
        for block in code["blocks"]:
            if block["count"] is None:
                operations(block["code"])
                continue
            count = block["count"]
            emit("the count", Portable._count, count, argument)
            emit("the first state", Portable._assign, block["state"], block["initial"], lanes)
            head = len(listed)
            operations(block["code"])
            emit("the next state", Portable._assign, block["state"], block["following"], lanes)
            strides = {argument(name): stride for name, stride in block["strides"].items()}
            emit("the end of a round", Portable._advance, strides)
            listed[-1].target = head
        return listed

    def _count(self, count: int | str, argument: Callable[[str], int]) -> None:
        self.cells[BRANCH] = count if isinstance(count, int) else self.cells[argument(count)]

    def _assign(self, state: list[Entry], sources: list[int], lanes: range) -> None:
        self.cells.update(
            {
                (word["id"], i): wrap(self.cells[source, i], word["bits"])
                for word, source in zip(state, sources, strict=True)
                for i in lanes
            }
        )

    def _advance(self, strides: dict[int, int]) -> None:
        for cell, stride in (*strides.items(), (BRANCH, -1)):
            self.cells[cell] = wrap(add(self.cells[cell], stride))

    def _operation(self, entry: Entry, lanes: range, argument: Callable[[str], int]) -> None:
        op, detail = entry["op"], entry["detail"]
        if op in (*WIDE, "carry", "high_word"):
            if len(lanes) > 1 or entry["bits"] > 64:
                _unknown()
            self._wide(entry)
            return
        args = [[self.cells[arg, i] for i in lanes] for arg in entry["args"]]
        for i in lanes:
            if op.startswith(("load", "store")):
                address = add(self.cells[argument(detail[0])], detail[1])
                result = self._access(op, address, i, *(arg[i] for arg in args))
            elif op == "select":
                result = _select(entry["bits"], *(arg[i] for arg in args))
            else:
                result = _result(op, detail, args, i)
            self.cells[entry["id"], i] = (wrap if op in ARITHMETIC else low)(result, entry["bits"])

    def _wide(self, entry: Entry) -> None:
        """The operations on words that have a second result, which C works out in 128 bits."""
        op, args = entry["op"], [self.cells[arg, 0] for arg in entry["args"]]
        if op in WIDE:
            whole = self.cells[entry["id"], "wide"] = WIDE[op](*args)
            result = wrap(whole)
        else:
            whole = self.cells[entry["args"][0], "wide"]
            is_borrow = isinstance(whole, Term) and whole.op == "sub"
            above = sub(0, carry(whole)) if is_borrow and op == "carry" else carry(whole)
            result = low(above, 1 if op == "carry" else 64)
        self.cells[entry["id"], 0] = result

    def _access(self, op: str, address: Value, lane: int, stored: Value = 0) -> Value:
        size, stride = ACCESSES.get(op) or _unknown()
        address = add(address, stride * lane)
        if op.startswith("store"):
            self.store(address, size, [terms.field(stored, 8 * i, 64) for i in range(0, size, 8)])
            return 0
        loaded = join(self.load(address, size), 64)
        return terms.mul(low(loaded, 1), terms.WORD) if size == 1 else loaded


# The bytes that each lane reads or writes, and how far apart lanes are.
ACCESSES = {
    "load": (8, 8),
    "load_all": (8, 0),
    "load_double": (16, 0),
    "load_mask": (1, 0),
    "load_masks": (1, 1),
    "store": (8, 8),
    "store_bytes": (8, 8),
    "store_double": (16, 8),
}
ARITHMETIC = {"add": add, "sub": sub, "mul": terms.mul, "mul_words": terms.mul}
WIDE: dict[str, Callable[..., Value]] = {
    "add_words": lambda *words: reduce(add, words),
    "sub_words": lambda *words: reduce(sub, words),
    "mul_wide": terms.mul,
    "mul_add_signed": lambda x, y, a, b: add(join([x, y], 64), terms.mul(signed(a), signed(b))),
}


def _result(op: str, detail: Any, args: list[list[Value]], lane: int) -> Value:
    if op == "constant":
        return detail[lane % len(detail)]
    if op == "pair_up":
        return args[lane][detail[lane]]
    if op == "carryless":
        return shr(terms.clmul(args[0][detail[0]], args[1][detail[1]]), 64 * lane)
    a, *others = (arg[lane] for arg in args)
    if op in ARITHMETIC:
        return ARITHMETIC[op](a, *others)
    if op in ("and", "or", "xor"):
        return terms.apply(op, a, *others)
    if op == "shift_right_signed":
        return wrap(shr(signed(low(a, 64)), detail))
    if op == "funnel":
        return terms.or_(shr(a, detail), terms.shl(low(others[0], detail), 64 - detail))
    if op in ("shift_left", "shift_left_word"):
        return terms.shl(a, detail)
    return shr(a, detail) if op == "shift_right" else _unknown()


def _select(bits: int, if_clear: Value, mask: Value, if_set: Value) -> Value:
    """C selects bit by bit. A mask that was given as one, or is 0 minus a bit, takes them all."""
    if terms.is_table(mask) or bits > 64:
        options = {terms.WORD: if_set, 0: if_clear}
        return terms.pick(mask, lambda m: options[m] if m in options else _unknown())
    match mask:
        case Term(op="wrap", args=(Term(op="sub", args=(0, bit)), 64)) if terms.width(bit) == 1:
            return terms.select(bit, if_set, if_clear)
    return terms.bitwise_select(mask, if_set, if_clear)


def _unknown() -> Any:
    raise Refusal("the operation is unknown to the prover")
