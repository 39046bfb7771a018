"""Elements of a field, as polynomials in unknowns; and the bits that say whether they are zero.

Every sum gets a name, so that a product stays one monomial. It is zero just if a factor is.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from functools import reduce
from operator import and_, mul

from ..fields import Field, Polynomial
from . import logic
from .logic import FALSE, TRUE, Bit, both, negate

# An unknown is numbered as a bit is. Unless `_zeros` has another, that bit is whether it is zero.
_zeros: dict[int, Bit] = logic.table()
_sums: dict[int, Polynomial] = logic.table()  # what a name stands for, in which no name occurs
_names: dict[Hashable, int] = logic.table()
_selections: dict[int, tuple[Bit, Polynomial, Polynomial]] = logic.table()
_conjugates: dict[int, Polynomial] = logic.table()  # of the unknowns that are not real
_equations: dict[int, list[int]] = logic.table()  # the names of sums, by their newest unknown


def _monomial(field: Field, *unknowns: int) -> Polynomial:
    return Polynomial(field, {tuple(sorted(unknowns)): field.constant(1)})


def unknown(field: Field, is_zero: Bit | None = None, is_real: bool = False) -> Polynomial:
    """In GF(p^2) its conjugate is another unknown, unless it is real."""
    partner, number = logic.unknowns(2)
    _zeros[number] = _zeros[partner] = number if is_zero is None else is_zero
    if field.i is not None and not is_real:
        _conjugates.update({number: _monomial(field, partner), partner: _monomial(field, number)})
    return _monomial(field, number)


def conjugate(element: Polynomial) -> Polynomial:
    total = Polynomial(element.field, {})
    for monomial, c in element.terms.items():
        factors = (_conjugate(element.field, number) for number in monomial)
        total += reduce(mul, factors, Polynomial.of(element.field, c.frobenius()))
    return total


def _conjugate(field: Field, number: int) -> Polynomial:
    if number not in _conjugates and number in _sums:
        _conjugates[number] = named(conjugate(_sums[number]))
    elif number not in _conjugates and number in _selections:
        condition, *cases = _selections[number]
        images = [conjugate(case) for case in cases]
        if any((image - case).terms for image, case in zip(images, cases)):
            _conjugates[number] = select(condition, *images)
            _conjugates[max(unknowns_in(_conjugates[number]))] = _monomial(field, number)
    return _conjugates.get(number) or _monomial(field, number)


def select(condition: Bit, if_set: Polynomial, if_clear: Polynomial) -> Polynomial:
    number = logic.unknown()
    _selections[number] = condition, if_set, if_clear
    _zeros[number] = logic.choose(condition, is_zero(if_set), is_zero(if_clear))
    return _monomial(if_set.field, number)


def unknowns_in(element: Polynomial) -> set[int]:
    return {number for monomial in element.terms for number in monomial}


def key_of(element: Polynomial) -> Hashable:
    """The same for equal elements."""
    return _key(named(element))


def _key(element: Polynomial) -> Hashable:
    return id(element.field), frozenset(element.terms.items())


def _powers(element: Polynomial, number: int) -> list[Polynomial]:
    """Its coefficients, as a polynomial in one unknown."""
    degree = max((monomial.count(number) for monomial in element.terms), default=0)
    found: list[dict[tuple[int, ...], object]] = [{} for _ in range(degree + 1)]
    for monomial, c in element.terms.items():
        found[monomial.count(number)][tuple(x for x in monomial if x != number)] = c
    return [Polynomial(element.field, terms) for terms in found]


def _evaluate(
    coefficients: list[Polynomial], numerator: Polynomial, denominator: Polynomial | int = 1
) -> Polynomial:
    """The result is multiplied by the power of the denominator that clears it."""
    total, *lower = reversed(coefficients)
    for i, coefficient in enumerate(lower, 1):
        total = total * numerator + coefficient * denominator**i
    return total


def _substitute(element: Polynomial, number: int, value: Polynomial) -> Polynomial:
    return _evaluate(_powers(element, number), value)


def expanded(element: Polynomial) -> Polynomial:
    for name in unknowns_in(element) & _sums.keys():
        element = _substitute(element, name, _sums[name])
    return element


def named(element: Polynomial) -> Polynomial:
    """The same element, with at most one term."""
    if len(element.terms) <= 1 or len((element := expanded(element)).terms) <= 1:
        return element
    common = _monomial(element.field, *reduce(and_, map(Counter, element.terms)).elements())
    common *= element.leading_term()[1]
    rest = _cancel(element, common)
    if (key := _key(rest)) not in _names:
        _names[key] = name = logic.unknown()
        _sums[name] = rest
        _equations.setdefault(max(unknowns_in(rest)), []).append(name)
    return common * _monomial(element.field, _names[key])


def _cancel(element: Polynomial, common: Polynomial) -> Polynomial:
    factors, scale = common.leading_term()
    inverse, shared = scale**-1, Counter(factors)
    terms = {tuple((Counter(m) - shared).elements()): c * inverse for m, c in element.terms.items()}
    return Polynomial(element.field, terms)


def is_zero(element: Polynomial) -> Bit:
    element = named(element)
    if not element.terms:
        return TRUE
    return logic.any_of(_zeros.get(number, number) for number in sorted(unknowns_in(element)))


def vanishes(element: Polynomial, path: Bit) -> bool:
    """Whether it can be shown to be zero wherever `path` holds.

    Unknowns are eliminated from the newest down: a selection by its two cases, and any other by an
    equation that the path has checked, such as that a quotient times the divisor is the dividend.
    """
    element = named(element)
    if (path := both(path, negate(is_zero(element)))) == FALSE:
        return True
    return any(_eliminate(_sums[name], path) for name in unknowns_in(element) & _sums.keys())


def _eliminate(element: Polynomial, path: Bit) -> bool:
    for number in sorted(unknowns_in(element), reverse=True):
        if number in _selections:
            condition, if_set, if_clear = _selections[number]
            cases = (condition, if_set), (negate(condition), if_clear)
            return all(vanishes(_substitute(element, number, x), both(path, c)) for c, x in cases)
        for name in _equations.get(number, ()):
            constant, *between, factor = _powers(_sums[name], number)
            degree, powers = len(between) + 1, _powers(element, number)
            others = *between, *(c for i, c in enumerate(powers) if i % degree)
            is_solvable = both(name, negate(both(is_zero(factor), is_zero(constant))))
            if not any(c.terms for c in others) and logic.implies(path, is_solvable):
                return vanishes(_evaluate(powers[::degree], -constant, factor), path)
    return False
