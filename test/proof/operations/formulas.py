"""Reads a contract's formula as a composition of the model's formulas for the group law.

It is run on expressions, in which the model's are then found letter for letter. What it computes
comes out as a sum of multiples of the points that it read.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from model import binary, edwards, endomorphisms


class Expression:
    """Equal ones are the same object. `sign` is an operator, or else it names a leaf."""

    def __init__(self, sign: str, *operands: Any) -> None:
        self.sign, self.operands = sign, operands

    @staticmethod
    def _infix(sign: str) -> tuple[Any, Any]:
        return lambda a, b: expression(sign, a, b), lambda b, a: expression(sign, a, b)

    __add__, __radd__ = _infix("+")
    __sub__, __rsub__ = _infix("-")
    __mul__, __rmul__ = _infix("*")
    __pow__, _ = _infix("^")

    def __neg__(self) -> Expression:
        return expression("-", 0, self)

    def __mod__(self, p: int) -> Expression:
        return self


expression = cache(Expression)
OPERATORS = "+-*^"

# How a point may be written. model/edwards.py and model/binary.py define these.
EXTENDED, COMPLETED, NIELS, PORNIN, PAIR = "extended", "completed", "Niels", "Pornin", "pair"
PARAMETER = "parameter"  # not a point: the curve's d or b
MAPS = "finish_tau", "finish_tau_dual", "psi", "phi"  # from a completed point to another


class Source(NamedTuple):
    """A point that a formula was given; or its image, if `kind` is one of MAPS."""

    kind: str
    coordinates: tuple[Any, ...]


Combination = dict[Source, int]


class _Rule:
    """formula(a, b, ...) is the sum of its operands, each so many times."""

    def __init__(self, formula: Callable[..., Any], *operands: tuple[str, int, int]) -> None:
        """An operand has a kind, a number of coordinates and a factor."""
        self.operands, ends = operands, list(accumulate(size for _, size, _ in operands))
        self.variables = [
            [expression("variable", i) for i in range(end - size, end)]
            for end, (_, size, _) in zip(ends, operands)
        ]
        self.pattern = formula(*(each if len(each) > 1 else each[0] for each in self.variables))

    def read(self, coordinates: Sequence[Any]) -> Combination | None:
        values: dict[Expression, Any] = {}
        if not all(_matches(*pair, values) for pair in zip(self.pattern, coordinates)):
            return None
        total = Counter[Source]()
        for (kind, _, factor), variables in zip(self.operands, self.variables):
            operand = read(kind, tuple(values[x] for x in variables if x in values))
            if operand is None:
                return None
            total.update({source: factor * times for source, times in operand.items()})
        return dict(total)


def _matches(pattern: Any, found: Any, values: dict[Expression, Any]) -> bool:
    if not isinstance(pattern, Expression):
        return not isinstance(found, Expression) and bool(pattern == found)
    if pattern.sign == "variable":
        return values.setdefault(pattern, found) is found
    if not isinstance(found, Expression) or found.sign != pattern.sign:
        return False
    return all(_matches(*pair, values) for pair in zip(pattern.operands, found.operands))


RULES = {
    EXTENDED: [_Rule(edwards.extend, (COMPLETED, 4, 1))],
    COMPLETED: [
        _Rule(edwards.double, (EXTENDED, 3, 2)),
        *(_Rule(edwards.add, (EXTENDED, 4, 1), (NIELS, size, 1)) for size in (3, 4)),
        *(_Rule(getattr(endomorphisms, name), (name, 4, 1)) for name in MAPS),
    ],
    NIELS: [
        _Rule(edwards.negate_entry, (NIELS, 4, -1)),
        _Rule(edwards.to_addend, (EXTENDED, 4, 1), (PARAMETER, 1, 0)),
    ],
    PORNIN: [_Rule(binary.add_points, (PORNIN, 4, 1), (PORNIN, 4, 1), (PARAMETER, 1, 0))],
    PAIR: [_Rule(lambda p: (p[0], p[1] + p[0]), (PAIR, 2, -1))],
}


def is_leaf(value: Any) -> bool:
    return not isinstance(value, Expression) or value.sign not in OPERATORS


@cache
def read(kind: str, coordinates: tuple[Any, ...]) -> Combination | None:
    if kind == PARAMETER or all(map(is_leaf, coordinates)):
        return {Source(kind, coordinates): 1}
    readings = (rule.read(coordinates) for rule in RULES.get(kind, ()))
    return next((each for each in readings if each is not None), None)


def is_doubling(coordinates: Sequence[Any]) -> bool:
    """Whether edwards.double() is the last thing that was done."""
    return len(coordinates) == 4 and RULES[COMPLETED][0].read(coordinates) is not None
