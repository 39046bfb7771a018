"""The integers on which contracts and the specification are run. A known one is a plain int.

Shifts and logic work on the bits themselves. Any other result is a row of unknown bits, which is
remembered with its bounds and with how it was computed. That gives its residue in a field.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import flint

from model.fields import P127

from ..contract import where
from ..fields import Field, Polynomial, prime_field, quadratic_field
from ..refusal import Refusal
from . import elements, logic
from .logic import FALSE, TRUE, Bit

Bits = tuple[Bit, ...]  # in two's complement, lowest first; the last repeats for ever
T = TypeVar("T")
Number = Any  # an Integer or an int


@dataclass(frozen=True)
class Origin:
    low: int
    high: int
    residue: Callable[[Field], Polynomial | None] = lambda field: None
    canonical_in: Field | None = None  # where no other number of its range has its residue
    field: Field | None = None  # in which it was computed
    cases: tuple[Bit, Number, Number] | None = None  # if it was selected


_origins: dict[Bits, Origin] = logic.table()
_computed: dict[Hashable, Any] = logic.table()
_holders: dict[Bit, Integer] = logic.table()  # the canonical number that has an unknown bit


def _once(key: Hashable, make: Callable[[], T]) -> T:
    if key not in _computed:
        _computed[key] = make()
    found: T = _computed[key]
    return found


def _signed(bits: Sequence[Bit]) -> Number:
    end = len(bits)
    while end > 1 and bits[end - 2] == bits[-1]:
        end -= 1
    bits = tuple(bits[:end])
    if FALSE <= bits[0] <= TRUE and min(bits) >= FALSE and max(bits) <= TRUE:
        return int("".join(map(str, reversed(bits))), 2) - (bits[-1] << end)
    return Integer(bits)


def from_bits(bits: Sequence[Bit]) -> Number:
    return _signed((*bits, FALSE))


def bits_of(a: Number, count: int = 0) -> Bits:
    """All of them, or the lowest `count`."""
    if isinstance(a, Integer):
        return a.bits[: count or None] + a.bits[-1:] * (count - len(a.bits))
    count = count or a.bit_length() + 1
    return tuple(map(int, reversed(f"{a % 2**count:0{count}b}")))


def truth(a: Number) -> Bit:
    return logic.any_of(bits_of(a))


def origin(a: Number) -> Origin:
    if not isinstance(a, Integer):
        return Origin(a, a)
    if a.bits not in _origins:
        low, high = (
            _signed([x if x in (FALSE, TRUE) else y for x in a.bits[:-1]] + [s])
            for y, s in ((FALSE, int(a.bits[-1] != FALSE)), (TRUE, int(a.bits[-1] == TRUE)))
        )
        _origins[a.bits] = Origin(low, high)
    return _origins[a.bits]


def unknown(known: Origin, lowest: Bit | None = None) -> Number:
    bits = logic.unknowns(max(known.high, ~known.low).bit_length() + 1)
    sign = bits[-1] if known.low < 0 else FALSE
    a = _signed((bits[0] if lowest is None else lowest, *bits[1:-1], sign))
    if isinstance(a, Integer):
        _origins.setdefault(a.bits, known)
        _holders.update(dict.fromkeys(bits if known.canonical_in else (), a))
    return a


def representing(element: Polynomial, high: int, is_canonical: bool = False) -> Number:
    """Some number up to `high` with that residue."""

    def residue(field: Field) -> Polynomial | None:
        return element if field is element.field else None

    return unknown(Origin(0, high, residue, element.field if is_canonical else None, element.field))


def degree(field: Field) -> int:
    return len(field.constant(1).to_list())


def residue(a: Number, field: Field) -> Polynomial:
    if not isinstance(a, Integer):
        return Polynomial.of(field, int(a))

    def make() -> Polynomial:
        if cases := origin(a).cases:
            return elements.select(cases[0], residue(cases[1], field), residue(cases[2], field))
        if (found := origin(a).residue(field)) is not None:
            return elements.named(found)
        is_zero = logic.unknown()
        if field.is_binary:  # below its degree, only the number 0 is zero
            is_zero = logic.choose(truth(a < 2 ** degree(field)), truth(a == 0), is_zero)
        return elements.unknown(field, is_zero, is_real=True)

    return _once((a.bits, id(field)), make)


# ---- GF(p^2), whose elements are numbers with a part in each 128 bits ----


def _halves(a: Number) -> tuple[Number, Number]:
    return a % 2**128, a >> 128


def representing_complex(element: Polynomial, high: int) -> Number:
    """Each part is at most `high`."""

    def part(unit: Any) -> Number:
        def in_field(field: Field) -> Polynomial | None:
            turned = element * unit
            return (
                (turned + elements.conjugate(turned)) * field.constant(2) ** -1
                if field is element.field
                else None
            )

        return unknown(Origin(0, high, in_field))

    a = part(1) | part(-element.field.i) << 128
    _computed["complex", a.bits] = elements.named(element)
    return a


def complex_residue(a: Number, field: Field) -> Polynomial:
    def make() -> Polynomial:
        if cases := origin(a).cases:
            return elements.select(cases[0], *(complex_residue(each, field) for each in cases[1:]))
        real, imaginary = (residue(half, field) for half in _halves(a))
        return elements.named(real + imaginary * field.i)

    return _once(("complex", bits_of(a)), make)


def canonical_pair(a: Number) -> Field | None:
    real, imaginary = (origin(half).canonical_in for half in _halves(a))
    return real if real and real is imaginary and real.i is not None else None


def canonical_sources(a: Number) -> list[Integer]:
    """The canonical numbers from which it has bits."""
    found = (_holders.get(x) for bit in bits_of(a) for x in logic.support(bit))
    return list({each.bits: each for each in found if each is not None}.values())


@cache
def _field_of(modulus: int) -> Field | None:
    if modulus == P127:
        return quadratic_field(P127)
    return prime_field(modulus) if flint.fmpz(modulus).is_probable_prime() else None


def _bitwise(operation: Callable[[Bit, Bit], Bit]) -> Callable[[Number, Number], Number]:
    def method(a: Number, b: Number) -> Number:
        count = max(len(bits_of(a)), len(bits_of(b)))
        return _signed(list(map(operation, bits_of(b, count), bits_of(a, count))))

    return method


def _arithmetic(operation: Callable[[Any, Any], Any], a: Number, b: Number) -> Number:
    """A sum, difference or product. Its lowest bit is kept exact."""

    def in_field(field: Field) -> Polynomial | None:
        return None if field.is_binary else operation(residue(a, field), residue(b, field))

    def make() -> Number:
        x, y = origin(a), origin(b)
        corners = [operation(s, t) for s in (x.low, x.high) for t in (y.low, y.high)]
        parity = logic.differ if operation(0, 1) else logic.both
        lowest = parity(*bits_of(a, 1), *bits_of(b, 1))
        return unknown(Origin(min(corners), max(corners), in_field), lowest)

    return _once((operation, bits_of(a), bits_of(b)), make)


def _and(a: Integer, b: Number) -> Number:
    is_low_mask = isinstance(b, int) and b > 0 and b & b + 1 == 0
    return a % (b + 1) if is_low_mask else _bitwise(logic.both)(a, b)


def _add(a: Number, b: Number) -> Number:
    count = max(len(bits_of(a)), len(bits_of(b)))
    if not any(x and y for x, y in zip(bits_of(a, count), bits_of(b, count))):
        return a | b
    return _arithmetic(operator.add, a, b)


def _multiply(a: Integer, b: Number) -> Number:
    if isinstance(b, int) and b & b - 1 == 0:
        return b and a << b.bit_length() - 1
    return _arithmetic(operator.mul, a, b)


def _is_below(a: Number, b: Number) -> Number:
    if origin(a).high < origin(b).low or origin(a).low >= origin(b).high:
        return origin(a).high < origin(b).low
    return _once(("<", bits_of(a), bits_of(b)), lambda: from_bits([logic.unknown()]))


def _equals(a: Number, b: Number) -> Number:
    known = origin(a)
    if known.cases:
        condition, if_set, if_clear = known.cases
        return from_bits([logic.choose(condition, truth(if_set == b), truth(if_clear == b))])
    if (field := known.canonical_in) and isinstance(b, int) and 0 <= b <= known.high:
        return from_bits([elements.is_zero(residue(a, field) - b)])
    if (field := canonical_pair(a)) and isinstance(b, int) and 0 <= b < P127:
        return from_bits([elements.is_zero(complex_residue(a, field) - b)])
    if len(bits_of(a)) <= 8:
        return from_bits([logic.negate(truth(a ^ b))])
    is_equal = _once(("=", bits_of(a), bits_of(b)), logic.unknown)
    if known.field and isinstance(b, int) and b >= 0:
        is_equal = logic.both(is_equal, elements.is_zero(residue(a, known.field) - b))
    return from_bits([is_equal])


class Integer:
    def __init__(self, bits: Bits) -> None:
        self.bits = bits

    def __bool__(self) -> bool:
        raise Refusal("a contract branches on an unknown number")

    def __lshift__(self, count: int) -> Number:
        return _signed((FALSE,) * count + self.bits)

    def __rshift__(self, count: int) -> Number:
        return _signed(self.bits[count:] or self.bits[-1:])

    def __mod__(self, modulus: int) -> Number:
        if modulus & modulus - 1 == 0:
            return from_bits(bits_of(self, modulus.bit_length())[:-1])
        if field := _field_of(modulus):
            return _once(
                ("%", self.bits, modulus),
                lambda: representing(residue(self, field), modulus - 1, is_canonical=True),
            )
        return unknown(Origin(0, modulus - 1))

    def __sub__(self, other: Number) -> Number:
        return _arithmetic(operator.sub, self, other)

    def __rsub__(self, other: int) -> Number:
        return _arithmetic(operator.sub, other, self)

    def __le__(self, other: Number) -> Number:
        return self < other + 1

    def __ge__(self, other: Number) -> Number:
        return (self < other) ^ 1

    def __ne__(self, other: Number) -> Number:
        return (self == other) ^ 1

    __and__ = __rand__ = _and
    __or__ = __ror__ = _bitwise(logic.either)
    __xor__ = __rxor__ = _bitwise(logic.differ)
    __add__ = __radd__ = _add
    __mul__ = __rmul__ = _multiply
    __lt__, __eq__ = _is_below, _equals


@where.register
def _select(bit: Integer, if_set: Number, if_clear: Number) -> Number:
    condition, _ = bit.bits
    count, x, y = (
        max(len(bits_of(if_set)), len(bits_of(if_clear))),
        origin(if_set),
        origin(if_clear),
    )
    pairs = zip(bits_of(if_set, count), bits_of(if_clear, count))
    a = _signed([logic.choose(condition, s, t) for s, t in pairs])
    if isinstance(a, Integer):
        cases = condition, if_set, if_clear
        _origins.setdefault(a.bits, Origin(min(x.low, y.low), max(x.high, y.high), cases=cases))
    return a
