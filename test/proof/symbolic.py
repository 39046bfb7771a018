"""Terms with Python's operators, so that a formula that was written for integers runs on them."""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn

from . import terms
from .terms import Value

Method = Callable[["Integer", "Integer | int"], "Integer"]


def value_of(a: Integer | int) -> Value:
    return a.value if isinstance(a, Integer) else int(a)


def _operator(operation: Callable[[Value, Value], Value]) -> tuple[Method, Method]:
    """The method, and the one for the operands the other way round."""
    return (
        lambda a, b: Integer(operation(value_of(a), value_of(b))),
        lambda a, b: Integer(operation(value_of(b), value_of(a))),
    )


def _remainder(a: Value, modulus: Value) -> Value:
    assert isinstance(modulus, int) and modulus > 0
    if modulus.bit_count() == 1:
        return terms.low(a, modulus.bit_length() - 1)
    return terms.apply("mod", a, modulus)


class Integer:
    """A comparison gives 0 or 1. Shifts and moduli must be constants."""

    def __init__(self, value: Value) -> None:
        self.value = value

    __add__, __radd__ = _operator(terms.add)
    __sub__, __rsub__ = _operator(terms.sub)
    __mul__, __rmul__ = _operator(terms.mul)
    __and__, __rand__ = _operator(terms.and_)
    __or__, __ror__ = _operator(terms.or_)
    __xor__, __rxor__ = _operator(terms.xor)
    __lt__, __gt__ = _operator(terms.less)
    __ge__, __le__ = _operator(lambda a, b: terms.sub(1, terms.less(a, b)))
    __eq__ = _operator(terms.equal)[0]  # type: ignore[assignment]
    __ne__ = _operator(lambda a, b: terms.sub(1, terms.equal(a, b)))[0]  # type: ignore[assignment]
    __mod__ = _operator(_remainder)[0]
    __lshift__ = _operator(terms.shl)[0]
    __rshift__ = _operator(terms.shr)[0]

    def __neg__(self) -> Integer:
        return 0 - self

    def __bool__(self) -> NoReturn:
        raise TypeError("a formula cannot branch on an unknown: use where(), & and |")
