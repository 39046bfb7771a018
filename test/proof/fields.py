"""The fields in which results are compared, on FLINT's arithmetic, and polynomials over them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import flint

from model.fields import Complex

from .refusal import Refusal

Element = Any  # FLINT's fmpz_mod or fq_default
CONSTANTS_KEPT = 4096  # the same few are converted again and again


@dataclass(frozen=True)
class Field:
    constant: Callable[[int], Element]  # in a binary field, bit i is the coefficient of t^i
    is_binary: bool = False
    i: Element = None  # the root of -1 in GF(p^2)
    is_bitsliced: bool = False  # each bit of a word is an element of its own, in GF(2)


@cache
def prime_field(p: int) -> Field:
    return Field(lru_cache(CONSTANTS_KEPT)(flint.fmpz_mod_ctx(p)))


@cache
def quadratic_field(p: int) -> Field:
    context = flint.fq_default_ctx(modulus=flint.fmpz_mod_poly_ctx(p)([1, 0, 1]))
    return Field(lru_cache(CONSTANTS_KEPT)(context), i=context.gen())


@cache
def binary_field(exponents: tuple[int, ...]) -> Field:
    modulus = [int(e in exponents) for e in range(max(exponents) + 1)]
    context = flint.fq_default_ctx(modulus=flint.fmpz_mod_poly_ctx(2)(modulus))
    return Field(cache(lambda bits: context([int(b) for b in reversed(f"{bits:b}")])), True)


class Polynomial:
    """`terms` maps each monomial, a sorted tuple of variables' numbers, to its coefficient."""

    def __init__(self, field: Field, terms: dict[tuple[int, ...], Element]) -> None:
        self.field = field
        self.terms = {monomial: c for monomial, c in terms.items() if not c.is_zero()}

    @staticmethod
    def of(field: Field, value: Polynomial | Element | int) -> Polynomial:
        if isinstance(value, Polynomial):
            return value
        if isinstance(value, Complex):
            value = field.constant(value.re) + field.i * field.constant(value.im)
        return Polynomial(field, {(): field.constant(value) if isinstance(value, int) else value})

    def leading_term(self) -> tuple[tuple[int, ...], Element]:
        return max(self.terms.items(), key=lambda term: (len(term[0]), term[0]))

    def __add__(self, other: Polynomial | Element | int) -> Polynomial:
        terms = dict(self.terms)
        for monomial, c in Polynomial.of(self.field, other).terms.items():
            terms[monomial] = terms[monomial] + c if monomial in terms else c
        return Polynomial(self.field, terms)

    def __mul__(self, other: Polynomial | Element | int) -> Polynomial:
        terms: dict[tuple[int, ...], Element] = {}
        for right, b in Polynomial.of(self.field, other).terms.items():
            for left, a in self.terms.items():
                monomial = tuple(sorted(left + right))
                terms[monomial] = terms[monomial] + a * b if monomial in terms else a * b
        return Polynomial(self.field, terms)

    def __neg__(self) -> Polynomial:
        return Polynomial(self.field, {monomial: -c for monomial, c in self.terms.items()})

    def __sub__(self, other: Polynomial | Element | int) -> Polynomial:
        return self + -Polynomial.of(self.field, other)

    def __rsub__(self, other: Element | int) -> Polynomial:
        return -self + other

    def __pow__(self, exponent: int) -> Polynomial:
        return self * self ** (exponent - 1) if exponent else Polynomial.of(self.field, 1)

    def __truediv__(self, divisor: Polynomial) -> Polynomial:
        quotient, rest = Polynomial(self.field, {}), self
        lead, c = divisor.leading_term()
        while rest.terms:
            monomial, d = rest.leading_term()
            if not Counter(lead) <= Counter(monomial):
                raise Refusal("the result is not a multiple of the factor that it should have")
            others = tuple((Counter(monomial) - Counter(lead)).elements())
            term = Polynomial(self.field, {others: d / c})
            quotient, rest = quotient + term, rest - term * divisor
        return quotient

    def __mod__(self, p: int) -> Polynomial:
        """The model reduces as it goes, which changes nothing in the field."""
        assert self.field.constant(p).is_zero()
        return self

    def __xor__(self, other: Polynomial | int) -> Polynomial:
        assert self.field.is_binary
        return self + other

    __radd__, __rmul__, __rxor__ = __add__, __mul__, __xor__
