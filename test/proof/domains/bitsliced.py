"""Words as 64 elements of GF(2) side by side: xor adds, and `and` multiplies.

An identity of polynomials over GF(2) then holds in every bit. The only constant is 0.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

from ..refusal import Refusal
from ..terms import WORD
from .base import Atom, Defined, Domain, Form, Product


@dataclass(frozen=True)
class Sum:
    atoms: frozenset[Atom] = frozenset()
    high: int = WORD


class Bitsliced(Domain[Sum]):
    def __init__(self) -> None:
        super().__init__()
        self.factors: dict[Sum, Defined] = {}

    def constant(self, value: int) -> Sum:
        if value:
            raise Refusal("a constant is not a slice", self.instruction)
        return Sum()

    def unknown(self, limit: int) -> Sum:
        return Sum(frozenset([Atom(0, limit)]))

    def choice(self, bit: Hashable, if_set: Sum, if_clear: Sum) -> Sum:
        raise Refusal("a mask is not a slice", self.instruction)

    def form(self, number: Sum) -> Form:
        return dict.fromkeys(number.atoms, 1)

    def operation(self, op: str, a: Sum, b: Sum) -> Sum | None:
        if op != "and":
            return Sum(a.atoms ^ b.atoms) if op == "xor" else None
        left, right = (self.factors.setdefault(x, Defined(0, WORD, self.form(x))) for x in (a, b))
        return Sum(frozenset([Product(0, WORD, left, right)]))
