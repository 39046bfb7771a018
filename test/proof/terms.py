"""The values that instructions work on: integers of any size, which may be negative.

A value is an int if it is known, a Public if it depends only on pointers and counts, and otherwise
a Term. Equal terms are one object. MEANINGS defines the operations; the rest of this file only
rewrites terms into equal ones.

A secret bit that arrives as a mask is a *choice* between two values. Logic and shifts go inside
choices, so any way of swapping or selecting by masks ends as a choice between the original words.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Container, Hashable, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

from .refusal import Refusal

WORD = 2**64 - 1
SIGNED = 10**6  # the width of a term that may be negative


def carryless_product(a: int, b: int) -> int:
    product = 0
    for i in range(b.bit_length()):
        product ^= a << i if b >> i & 1 else 0
    return product


# `wrap` and `carry` mean the same as `low` and `shr`. They mark the places where arithmetic may
# overflow, on which the domain of integers spends more effort.
MEANINGS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "clmul": carryless_product,
    "equal": lambda a, b: int(a == b),
    "less": lambda a, b: int(a < b),
    "mod": operator.mod,
    "wrap": lambda a, bits: a % 2**bits,
    "carry": operator.rshift,
    "low": lambda a, bits: a % 2**bits,
    "shr": operator.rshift,
    "shl": operator.lshift,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}
BITWISE = {"low", "shr", "shl", "and", "or", "xor"}


@dataclass(frozen=True, slots=True)
class Public:
    """base + offset + per_round * (rounds done so far) + per_count * (the count argument)"""

    base: str = ""
    offset: int = 0
    per_round: int = 0
    per_count: int = 0

    @staticmethod
    def of(value: Public | int) -> Public:
        return Public(offset=value) if isinstance(value, int) else value

    def __add__(self, other: Public | int) -> Public:
        b = Public.of(other)
        assert not (self.base and b.base)
        moves = self.per_round + b.per_round, self.per_count + b.per_count
        return Public(self.base or b.base, self.offset + b.offset, *moves)

    def __sub__(self, other: Public | int) -> Public:
        b = Public.of(other)
        assert b.base in ("", self.base)
        moves = self.per_round - b.per_round, self.per_count - b.per_count
        return Public("" if b.base else self.base, self.offset - b.offset, *moves)

    def __mul__(self, factor: int) -> Public:
        assert not self.base
        return Public("", self.offset * factor, self.per_round * factor, self.per_count * factor)

    def at(self, round_: int, count: int) -> int:
        return self.offset + self.per_round * round_ + self.per_count * count

    def wrapped(self) -> Public | int:
        """The same modulo 2^64, with the smallest coefficients."""
        offset, *moves = (
            (x + 2**63) % 2**64 - 2**63 for x in (self.offset, self.per_round, self.per_count)
        )
        return Public(self.base, offset, *moves) if self.base or any(moves) else offset % 2**64

    def __str__(self) -> str:
        parts = (self.offset, ""), (self.per_round, " round"), (self.per_count, " count")
        return self.base + "".join(f" {x:+}{unit}" for x, unit in parts if x)


ROUND = Public(per_round=1)
COUNT = Public(per_count=1)


class Term:
    """An operation of MEANINGS on `args`, or one of these:

    choice  args[0] if the secret bit `name` is set, else args[1]
    input   a word of a buffer, which is at most args[0]
    state   a word that a loop changes, at the start of some round
    junk    what the caller left in a register or on the stack, or an undefined flag
    """

    __slots__ = "op", "args", "name", "width", "is_table", "serial", "instruction"
    made: ClassVar[dict[Hashable, Value]] = {}
    running: ClassVar[list[object]] = [None]  # the instruction, for messages

    def __init__(self, op: str, args: tuple[Any, ...], bits: int, name: Hashable = None) -> None:
        self.op, self.args, self.name = op, args, name
        self.width = bits  # 0 <= value < 2^width, unless width >= SIGNED
        self.is_table = op == "choice" and is_table(args[0]) and is_table(args[1])
        self.serial = len(Term.made)  # never lower than an argument's
        self.instruction = Term.running[0]


Value = int | Public | Term


def is_table(a: Value) -> bool:
    """Whether it is a number for each case of the secret bits."""
    return isinstance(a, int) or (isinstance(a, Term) and a.is_table)


def is_product_of_unknowns(a: Term) -> bool:
    """Neither factor is a constant, or a single bit."""
    return a.op == "mul" and all(isinstance(x, Term) and x.width > 1 for x in a.args)


def width(a: Value) -> int:
    if isinstance(a, Term):
        return a.width
    return a.bit_length() if isinstance(a, int) and a >= 0 else SIGNED


def leaf(op: str, name: Hashable, bits: int = 64, *args: int) -> Value:
    if (op, name) not in Term.made:
        Term.made[op, name] = Term(op, args, bits, name)
    return Term.made[op, name]


def fresh(cell: Hashable, bits: int = 64) -> Value:
    """Junk that is like no other, not even what the same instruction left there before."""
    return leaf("junk", (cell, len(Term.made)), bits)


def origin(junk: Term) -> Hashable:
    """The cell that held it."""
    return junk.name[0] if isinstance(junk.name, tuple) else junk.name


def cone(roots: Iterable[Value], known: Container[Any] = ()) -> list[Term]:
    """The terms that the roots are made of, arguments first, without looking into known ones."""
    found: dict[Term, None] = {}
    waiting = [(root, False) for root in roots]
    while waiting:
        term, is_ready = waiting.pop()
        if isinstance(term, Term) and term not in found and term not in known:
            if is_ready:
                found[term] = None
            else:
                waiting.append((term, True))
                waiting += [(arg, False) for arg in term.args]
    return list(found)


# ---- Choices ----


def _given(a: Value, bit: Hashable, side: int) -> Value:
    """a, where its choices by `bit` take args[side]."""
    if not isinstance(a, Term) or a.op != "choice":
        return a
    if a.name == bit:
        return a.args[side]
    return _choice(a.name, _given(a.args[0], bit, side), _given(a.args[1], bit, side))


def _choice(bit: Hashable, if_set: Value, if_clear: Value) -> Value:
    key = "choice", bit, if_set, if_clear
    if if_set != if_clear and key not in Term.made:
        bits = max(width(if_set), width(if_clear))
        Term.made[key] = Term("choice", (if_set, if_clear), bits, bit)
    return Term.made.get(key, if_set)


def choice(bit: Hashable, if_set: Value, if_clear: Value) -> Value:
    return _choice(bit, _given(if_set, bit, 0), _given(if_clear, bit, 1))


def pick(table: Value, option: Callable[[int], Value]) -> Value:
    """option(table), for the indices of permutations and the like."""
    if isinstance(table, int):
        return option(table)
    if not isinstance(table, Term) or not table.is_table:
        raise Refusal("a selector must be made of constants and masks")
    return choice(table.name, pick(table.args[0], option), pick(table.args[1], option))


def select(condition: Value, if_one: Value, if_zero: Value) -> Value:
    if is_table(condition):
        return pick(condition, lambda c: if_one if c else if_zero)
    return wrap(add(if_zero, mul(condition, sub(if_one, if_zero))))


# ---- Rewriting ----


def apply(op: str, a: Value, b: Value) -> Value:
    if isinstance(a, int) and isinstance(b, int):
        return MEANINGS[op](a, b)
    result = Term.made.get((op, a, b))
    if result is None:
        result = Term.made[op, a, b] = _rewrite(op, a, b)
    return result


def _rewrite(op: str, a: Value, b: Value) -> Value:
    if isinstance(a, int) and op in ("add", "mul", "clmul", "and", "or", "xor"):
        return apply(op, b, a)
    if isinstance(a, Public) or isinstance(b, Public):
        simpler = _on_public(op, a, b)
    elif isinstance(a, Term) and isinstance(b, int):
        simpler = _with_constant(op, a, b)
    else:
        simpler = _on_terms(op, a, b)
    if simpler is not None:
        return simpler
    if op in BITWISE or (is_table(a) and is_table(b)):
        for x in a, b:
            if isinstance(x, Term) and x.op == "choice":
                sides = (apply(op, _given(a, x.name, i), _given(b, x.name, i)) for i in (0, 1))
                return _choice(x.name, *sides)
    return Term(op, (a, b), _width_of(op, a, b))


def _width_of(op: str, a: Value, b: Value) -> int:
    if op in ("add", "or", "xor"):
        return max(width(a), width(b)) + (op == "add")
    if op in ("mul", "clmul"):
        return width(a) + width(b)
    if op == "and":
        return min(width(a), width(b))
    if op in ("sub", "equal", "less"):
        return SIGNED if op == "sub" else 1
    assert isinstance(b, int)
    if op == "mod":
        return b.bit_length()
    if op in ("wrap", "low"):
        return min(width(a), b)
    return width(a) + b if op == "shl" or width(a) >= SIGNED else max(width(a) - b, 0)


def _on_public(op: str, a: Value, b: Value) -> Value | None:
    """Anything else makes a term, which can no longer be an address or a counter."""
    if isinstance(a, Term) or isinstance(b, Term):
        return None
    x, y = Public.of(a), Public.of(b)
    if op == "add" and not (x.base and y.base):
        return x + y
    if op == "sub" and y.base in ("", x.base):
        return x - y
    if op in ("mul", "shl") and isinstance(b, int) and not x.base:
        return x * (b if op == "mul" else 2**b)
    return x.wrapped() if op in ("wrap", "low") and b == 64 else None


def _with_constant(op: str, a: Term, k: int) -> Value | None:
    if (op == "low" or (op == "wrap" and a.op != "add")) and a.width <= k:
        return a
    if op in ("carry", "shr") and a.width <= k:
        return 0
    if op == "and" and k >= 0 and k & k + 1 == 0:
        return low(a, k.bit_length())
    if k == 0 and op not in ("equal", "less"):
        return 0 if op in ("mul", "clmul", "wrap", "low") else a
    if op not in ("low", "shr"):
        return None
    # These take apart the words that were put together from narrower lanes.
    if a.op == "or":
        return or_(apply(op, a.args[0], k), apply(op, a.args[1], k))
    if a.op == "shl":
        x, shift = a.args
        if op == "low":
            return shl(low(x, max(k - shift, 0)), shift)
        return shr(x, k - shift) if k >= shift else shl(x, shift - k)
    return None


def _on_terms(op: str, a: Value, b: Value) -> Value | None:
    if a is b and op in ("sub", "xor", "and", "or"):
        return 0 if op in ("sub", "xor") else a
    match op, b:
        case "add", Term(op="mul", args=(bit, Term(op="sub", args=(x, y)))) if y is a:
            if is_table(bit) and width(bit) == 1:  # a + bit (x - a) is a choice
                return select(bit, x, a)
    if op == "xor":
        for x, y in (a, b), (b, a):
            if isinstance(x, Term) and x.op == "xor" and y in x.args:
                return x.args[1 - x.args.index(y)]
    return None


# ---- What instructions are written with ----


def _operation(op: str) -> Callable[[Value, Value], Value]:
    return lambda a, b: apply(op, a, b)


add, sub, mul, clmul = map(_operation, ("add", "sub", "mul", "clmul"))
equal, less = map(_operation, ("equal", "less"))
low, shr, shl, and_, or_, xor = map(_operation, ("low", "shr", "shl", "and", "or", "xor"))


def wrap(a: Value, bits: int = 64) -> Value:
    """What a register keeps of a sum, a difference or a product."""
    return apply("wrap", a, bits)


def carry(a: Value, bits: int = 64) -> Value:
    """What wrap() leaves out. A borrow is -1."""
    return apply("carry", a, bits)


def field(a: Value, start: int, bits: int) -> Value:
    return low(shr(a, start), bits)


def join(parts: Iterable[Value], bits: int) -> Value:
    """Parts of `bits` bits each, the lowest first."""
    whole: Value = 0
    for i, part in enumerate(parts):
        whole = or_(whole, shl(part, bits * i))
    return whole


def signed(word: Value, bits: int = 64) -> Value:
    return sub(word, shl(shr(word, bits - 1), bits))


def insert(word: Value, part: Value, start: int, bits: int) -> Value:
    above = shl(shr(word, start + bits), start + bits)
    return or_(or_(low(word, start), shl(part, start)), above)


def bitwise_select(mask: Value, if_set: Value, if_clear: Value) -> Value:
    def by(m: Value) -> Value:
        return or_(and_(if_set, m), and_(if_clear, xor(m, WORD)))

    return pick(mask, by) if is_table(mask) else by(mask)
