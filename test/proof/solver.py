"""Decides claims about terms with z3, as linear integer arithmetic or else on bit vectors.

Both translations are exact. Unknowns are numbered as they appear, so a claim that recurs with other
words is decided only once.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import lru_cache

import z3

from . import terms
from .refusal import Refusal
from .terms import Term, Value

EFFORT = 30_000_000  # in z3's own units, which unlike seconds do not depend on the computer


def always(claim: Value, given: Value = 1, limits: Mapping[Value, int] = {}) -> bool:
    """Whether `claim` is 1 wherever `given` is. False may also mean that z3 gave up.

    Of a term in `limits` nothing is known but that it is from 0 to its limit.
    """
    if isinstance(claim, int):
        return claim == 1
    cone = terms.cone([claim, given], limits)
    try:
        has_carries = any(term.op in ("carry", "mod") for term in cone)
        script = (_Linear if has_carries else _BitVectors)(cone, limits)
    except _NotLinear:
        script = _BitVectors(cone, limits)
    return _is_impossible(script.counterexample(claim, given), script.logic)


def is_linear_and_true(claim: Value, limits: Mapping[Value, int]) -> bool:
    """The same for a question that is worth little time."""
    try:
        script = _Linear(terms.cone([claim], limits), limits)
    except _NotLinear:
        return False
    return _is_impossible(script.counterexample(claim, 1), script.logic, EFFORT // 30)


@lru_cache(4096)
def _is_impossible(text: str, logic: str, effort: int = EFFORT) -> bool:
    solver = z3.SolverFor(logic)
    solver.set(rlimit=effort)
    solver.from_string(text)
    return solver.check() == z3.unsat


class _Script(ABC):
    """SMT-LIB text that defines each term of a cone."""

    logic: str

    def __init__(self, cone: list[Term], limits: Mapping[Value, int]) -> None:
        self.lines: list[str] = []
        self.names: dict[Value, str] = {}
        self.bits: dict[object, str] = {}
        self.ranges: dict[Value, tuple[int, int]] = {}
        limits = {**limits, **{term: term.args[0] for term in cone if term.op == "input"}}
        for term in (*(word for word in limits if word not in cone), *cone):
            assert isinstance(term, Term)
            self.names[term] = f"t{len(self.names)}"
            if term in limits:
                self.ranges[term] = 0, limits[term]
                self.declare(term, limits[term])
            elif term.op in ("junk", "state"):
                raise Refusal(f"the result depends on {terms.origin(term)}, which was not set")
            else:
                self.ranges[term] = self._bounds(term)
                self.define(term)

    def range(self, a: Value) -> tuple[int, int]:
        if not isinstance(a, int | Term):
            raise Refusal("the result depends on an address or a counter")
        return (a, a) if isinstance(a, int) else self.ranges[a]

    def _bounds(self, term: Term) -> tuple[int, int]:
        op, a, b = term.op, *map(self.range, term.args)
        if op in ("add", "sub", "mul", "shl", "shr", "carry"):  # extreme at the corners
            corners = [terms.MEANINGS[op](x, y) for x in a for y in b]
            return min(corners), max(corners)
        if op == "choice":
            return min(*a, *b), max(*a, *b)
        if op in ("and", "or", "xor") and min(*a, *b) < 0:
            size = 2 ** max(x.bit_length() for x in (*a, *b))
            return -size, size - 1
        if op in ("and", "or", "xor"):
            return 0, min(a[1], b[1]) if op == "and" else 2 ** max(a[1], b[1]).bit_length() - 1
        if op == "clmul":
            raise Refusal("the solver does not know carry-less products", term.instruction)
        if op in ("equal", "less"):
            return 0, 1
        modulus = b[0] if op == "mod" else 2 ** b[0]
        return (0, modulus - 1) if a[0] < 0 or a[1] >= modulus else a

    def bit(self, name: object) -> str:
        if name not in self.bits:
            self.bits[name] = f"b{len(self.bits)}"
            self.lines.append(f"(declare-const {self.bits[name]} Bool)")
        return self.bits[name]

    def counterexample(self, claim: Value, given: Value) -> str:
        return "\n".join(
            [*self.lines, f"(assert (and {self.is_one(given)} (not {self.is_one(claim)})))"]
        )

    @abstractmethod
    def declare(self, unknown: Term, limit: int) -> None: ...

    @abstractmethod
    def define(self, term: Term) -> None: ...

    @abstractmethod
    def is_one(self, a: Value) -> str: ...


class _BitVectors(_Script):
    """A term is in two's complement, with enough bits for its range and a sign."""

    logic = "QF_BV"
    OPERATORS = {op: f"bv{op}" for op in ("add", "sub", "mul", "and", "or", "xor", "shl")}
    OPERATORS |= {"shr": "bvashr", "carry": "bvashr", "mod": "bvsmod"}

    def size(self, a: Value) -> int:
        return max(x.bit_length() for x in self.range(a)) + 1

    def text(self, a: Value, size: int) -> str:
        if isinstance(a, int):
            return f"(_ bv{a % 2**size} {size})"
        extension = "sign_extend" if self.range(a)[0] < 0 else "zero_extend"
        return f"((_ {extension} {size - self.size(a)}) {self.names[a]})"

    def is_one(self, a: Value) -> str:
        return f"(= {self.text(a, self.size(a) + 1)} {self.text(1, self.size(a) + 1)})"

    def declare(self, unknown: Term, limit: int) -> None:
        name, size = self.names[unknown], self.size(unknown)
        self.lines.append(f"(declare-const {name} (_ BitVec {size}))")
        self.lines.append(f"(assert (bvule {name} {self.text(limit, size)}))")

    def define(self, term: Term) -> None:
        op, name, own = term.op, self.names[term], self.size(term)
        size = max(own, *map(self.size, term.args))
        a, b = (self.text(arg, size) for arg in term.args)
        if op in ("low", "wrap"):
            result = f"(bvand {a} {self.text(2 ** term.args[1] - 1, size)})"
        elif op in ("equal", "less"):
            holds = f"({'=' if op == 'equal' else 'bvslt'} {a} {b})"
            result = f"(ite {holds} {self.text(1, size)} {self.text(0, size)})"
        elif op == "choice":
            result = f"(ite {self.bit(term.name)} {a} {b})"
        else:
            result = f"({self.OPERATORS[op]} {a} {b})"
        self.lines.append(
            f"(define-fun {name} () (_ BitVec {own}) ((_ extract {own - 1} 0) {result}))"
        )


class _NotLinear(Exception):
    pass


class _Linear(_Script):
    logic = "QF_LIA"

    def text(self, a: Value) -> str:
        return self.names[a] if not isinstance(a, int) else str(a) if a >= 0 else f"(- {-a})"

    def is_one(self, a: Value) -> str:
        return f"(= {self.text(a)} 1)"

    def declare(self, unknown: Term, limit: int) -> None:
        name = self.names[unknown]
        self.lines += [f"(declare-const {name} Int)", f"(assert (<= 0 {name} {limit}))"]

    def define(self, term: Term) -> None:
        self.lines.append(f"(define-fun {self.names[term]} () Int {self._expression(term)})")

    def _quotient(self, a: Value, divisor: int) -> str:
        """An unknown of its own, which the remainder shares."""
        low, high = (x // divisor for x in self.range(a))
        if low == high:
            return self.text(low)
        name = f"{self.text(a)}/{divisor}"
        if (declaration := f"(declare-const {name} Int)") not in self.lines:
            rest = f"(- {self.text(a)} (* {divisor} {name}))"
            bounds = f"(<= 0 {rest} {divisor - 1}) (<= {self.text(low)} {name} {self.text(high)})"
            self.lines += [declaration, f"(assert (and {bounds}))"]
        return name

    def _remainder(self, a: Value, divisor: int) -> str:
        return f"(- {self.text(a)} (* {divisor} {self._quotient(a, divisor)}))"

    def _expression(self, term: Term) -> str:
        op, (x, y) = term.op, term.args
        a, b = self.text(x), self.text(y)
        if op in ("add", "sub"):
            return f"({'+' if op == 'add' else '-'} {a} {b})"
        if op in ("equal", "less"):
            return f"(ite ({'=' if op == 'equal' else '<'} {a} {b}) 1 0)"
        if op == "choice":
            return f"(ite {self.bit(term.name)} {a} {b})"
        if op in ("shr", "carry"):
            return self._quotient(x, 2**y)
        if op in ("low", "wrap", "mod"):
            return self._remainder(x, y if op == "mod" else 2**y)
        if op == "shl" or (op == "mul" and isinstance(y, int)):
            return f"(* {2**y if op == 'shl' else b} {a})"
        if op == "and" and isinstance(y, int) and y > 0 and (y + (y & -y)).bit_count() == 1:
            return f"(- {self._remainder(x, y + (y & -y))} {self._remainder(x, y & -y)})"
        for one, other in (x, y), (y, x):
            low, high = self.range(one)
            if op == "mul" and low >= 0 and high <= 1:
                return f"(ite {self.is_one(one)} {self.text(other)} 0)"
            if op in ("or", "xor") and low >= 0 and high >> _trailing_zeros(other) == 0:
                return f"(+ {a} {b})"
        raise _NotLinear


def _trailing_zeros(a: Value) -> int:
    """At least so many."""
    if isinstance(a, Term) and a.op == "shl":
        return a.args[1] + _trailing_zeros(a.args[0])
    if isinstance(a, Term) and a.op in ("low", "wrap"):
        return _trailing_zeros(a.args[0])
    return max((a & -a).bit_length() - 1, 0) if isinstance(a, int) else 0
