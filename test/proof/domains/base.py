"""A domain turns each term into a bound and a linear form: a sum of multiples of atoms."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from itertools import count
from typing import Generic, Protocol, TypeVar

from .. import terms
from ..refusal import Refusal
from ..terms import Term, Value

Form = dict["Atom", int]
_serials = count()


class Atom:
    """A number from `low` to `high`. A plain atom is an input, or a word of a loop's state."""

    def __init__(self, low: int, high: int) -> None:
        self.low, self.high = low, high
        self.serial = next(_serials)  # higher than that of any atom that it is made of


ONE = Atom(1, 1)


class Quotient(Atom):
    """What lies above some bit of a number. It must cancel out of every result."""

    instruction: object


class Defined(Atom):
    """A name for a form."""

    def __init__(self, low: int, high: int, form: Form) -> None:
        super().__init__(low, high)
        self.form = form


class Chosen(Atom):
    def __init__(self, low: int, high: int, bit: Hashable, if_set: Form, if_clear: Form) -> None:
        super().__init__(low, high)
        self.bit, self.if_set, self.if_clear = bit, if_set, if_clear


class Product(Atom):
    def __init__(self, low: int, high: int, left: Defined, right: Defined) -> None:
        super().__init__(low, high)
        self.left, self.right = left, right


class Bounded(Protocol):
    @property
    def high(self) -> int: ...


N = TypeVar("N", bound=Bounded)


class Domain(ABC, Generic[N]):
    def __init__(self) -> None:
        self.known: dict[Term, N] = {}
        self.state_limits: dict[Value, int] = {}
        self.instruction: object = None  # of the term at hand
        self.suspects: dict[Atom, object] = {}  # for messages: overflows that nothing takes up

    @abstractmethod
    def constant(self, value: int) -> N: ...

    @abstractmethod
    def unknown(self, limit: int) -> N: ...

    @abstractmethod
    def choice(self, bit: Hashable, if_set: N, if_clear: N) -> N: ...

    @abstractmethod
    def operation(self, op: str, a: N, b: N) -> N | None:
        """One of terms.MEANINGS; None if the domain cannot express it."""

    @abstractmethod
    def form(self, number: N) -> Form: ...

    def assume(self, limits: dict[Value, int]) -> None:
        """Sets the limits of a loop's state, and forgets all that may rest on the old ones."""
        self.state_limits.update(limits)
        oldest = min((state.serial for state in limits if isinstance(state, Term)), default=0)
        self.known = {term: n for term, n in self.known.items() if term.serial < oldest}

    def evaluate(self, values: Iterable[Value]) -> list[N]:
        values = list(values)
        for term in terms.cone(values, self.known):
            self.instruction = term.instruction
            self.known[term] = self._evaluate(term)
        return [self._number(value) for value in values]

    def _number(self, value: Value) -> N:
        if isinstance(value, Term):
            return self.known[value]
        if isinstance(value, int):
            return self.constant(value)
        raise Refusal("the result depends on an address or a counter", self.instruction)

    def _evaluate(self, term: Term) -> N:
        op, args = term.op, term.args
        if op == "junk":
            cell = terms.origin(term)
            raise Refusal(f"the result depends on {cell}, which was not set", self.instruction)
        if op in ("input", "state"):
            return self.unknown(args[0] if op == "input" else self.state_limits[term])
        a, b = self._number(args[0]), self._number(args[1])
        result = self.choice(term.name, a, b) if op == "choice" else self.operation(op, a, b)
        if result is None:
            raise Refusal(f"this `{op}` is not arithmetic in the field", self.instruction)
        return result
