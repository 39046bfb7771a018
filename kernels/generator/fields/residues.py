"""Fields as operations see them: each sum or product is a call to a stage that all of them share.

So a formula here costs a few bytes a step, where one in a program is written out in full.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from ..ir.program import Program
from ..stages.memory import Count, Pointer
from ..stages.operation import Operation
from ..stages.values import Mask, Words
from .field import Element, Field


@dataclass(frozen=True)
class Residue(Words):
    """An element, in words that the field's load() takes. Only one form of it is canonical."""

    ring: Ring
    is_canonical: bool = False

    def _binary(self, job: str, sign: str, other: Residue | int) -> Residue:
        b = self.ring.constant(other) if isinstance(other, int) else other
        return self.ring.apply(job, f"a {sign} b", lambda f, *ab: getattr(f, job)(*ab), self, b)

    def __add__(self, other: Residue | int) -> Residue:
        return self._binary("add", "+", other)

    def __sub__(self, other: Residue | int) -> Residue:
        return self._binary("sub", "-", other)

    def __mul__(self, other: Residue | int) -> Residue:
        return self._binary("mul", "*", other)

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: int) -> Residue:
        return self.ring.constant(other) - self

    def __neg__(self) -> Residue:
        return 0 - self

    def __truediv__(self, other: Residue) -> Residue:
        """Anything divided by 0 is 0."""
        return self.ring.divide(self, other)

    def __pow__(self, exponent: int) -> Residue:
        """For a public exponent, by its runs of ones: those of roots and inverses have few."""

        @cache
        def ones(n: int) -> Residue:
            """self^(2^n - 1)"""
            if n % 2:
                return self if n == 1 else ones(n - 1).squared() * self
            return ones(n // 2).squared(n // 2) * ones(n // 2)

        first, *runs = re.findall("0*1+|0+$", f"{exponent:b}")
        power = ones(len(first))
        for run in runs:
            power = power.squared(len(run))
            power = power * ones(run.count("1")) if "1" in run else power
        return power

    def squared(self, times: int = 1) -> Residue:
        if times == 1:
            return self * self
        if not self.ring.has_squaring_stage:
            return self.ring.function("squarings", _square_by_products, self, times)

        def body(ir: Program) -> None:
            f = self.ring.field(ir)
            f.store("r", *f.loop("count", [f.load("a")], lambda a: [f.square(a[0])], {}))

        r = self.ring.new()
        self.ring.compute("square", "r = a^(2^count)", body, r=r.at, a=self.at, count=times)
        return r

    def canonical(self) -> Residue:
        return self if self.is_canonical else replace(self.ring.reduce(self), is_canonical=True)

    def is_zero(self) -> Mask:
        return Words.is_zero(self.canonical())

    def equals(self, other: Residue | int) -> Mask:
        return (self - other).is_zero()

    def either(self, other: Residue, at: Pointer) -> Residue:
        return replace(self, at=at, is_canonical=self.is_canonical and other.is_canonical)

    def assign(self, value: Words) -> None:
        assert isinstance(value, Residue) and value.is_canonical >= self.is_canonical
        super().assign(value)

    def variable(self) -> Residue:
        """A copy that a loop may assign to."""
        variable = self.ring.new("variable")
        variable.assign(self)
        return variable


def _square_by_products(a: Residue, times: Count) -> Residue:
    power = a.variable()
    with a.op.loop(times):
        power.assign(power * power)
    return power


class Ring(ABC):
    """The elements of one field, `words` words each. Its stages' names start with its `name`."""

    has_squaring_stage = True  # for runs of squarings; it is faster, and takes up to 10 KB

    def __init__(self, op: Operation, name: str, words: int) -> None:
        self.op, self.name, self.words = op, name, words

    @abstractmethod
    def field(self, program: Program) -> Field:
        """The arithmetic inside its stages."""

    @abstractmethod
    def reduce(self, a: Residue) -> Residue:
        """The canonical form."""

    @abstractmethod
    def divide(self, a: Residue, b: Residue) -> Residue: ...

    def compute(
        self,
        job: str,
        meaning: str,
        body: Callable[[Program], None],
        **arguments: Pointer | int | str,
    ) -> None:
        self.op.compute(f"{self.name}_{job}", meaning, body, **arguments)

    def function(
        self, job: str, formula: Callable[..., Residue], *operands: Residue | int
    ) -> Residue:
        """formula(a, b, ...), as one C function for all its callers. An int is a count."""
        named = dict(zip("abcde", operands))
        kinds = ("size_t " if isinstance(x, int) else "const uint8_t *" for x in operands)
        name, inner = f"{self.name}_{job}_{self.op.kernel.name}", copy(self)
        parameters = map(str.__add__, kinds, named)
        inner.op = Operation(name, self.op.kernel, self.op.scope, ["uint8_t *r", *parameters])
        result = formula(
            *(n if isinstance(x, int) else inner.at(Pointer(n)) for n, x in named.items())
        )
        inner.op.relocate(result.at, Pointer("r"))
        r = self.at(self.op.scratch(job, self.words), result.is_canonical)
        arguments = (x if isinstance(x, int) else x.at for x in operands)
        self.op.call(inner.op.function, r.at, *arguments)
        return r

    def at(self, pointer: Pointer, is_canonical: bool = False) -> Residue:
        return Residue(self.op, pointer, self.words, self, is_canonical)

    def new(self, name: str = "r") -> Residue:
        return self.at(self.op.scratch(name, self.words))

    def constant(self, value: int) -> Residue:
        """`value` is the canonical form's words, as one number."""
        return self.at(
            Words.constant(self.op, f"{self.name}_{value:#x}", value, self.words).at, True
        )

    def apply(
        self, job: str, result: str, formula: Callable[..., Element], *elements: Residue
    ) -> Residue:
        """formula(field, a, b, ...), as one stage."""
        operands = dict(zip("abcde", (element.at for element in elements)))

        def body(ir: Program) -> None:
            f = self.field(ir)
            f.store("r", formula(f, *map(f.load, operands)))

        r = self.new(job)
        self.compute(job, f"r = {result}", body, r=r.at, **operands)
        return r


class Projective(NamedTuple):
    """Coordinates that are still to be divided. A denominator of 0 makes them all 0."""

    numerators: Sequence[Residue]
    denominator: Residue

    def affine(self) -> list[Residue]:
        if len(self.numerators) == 1:
            return [self.numerators[0] / self.denominator]
        inverse = self.denominator.ring.constant(1) / self.denominator
        return [x * inverse for x in self.numerators]
