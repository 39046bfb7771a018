"""Boolean functions, as reduced ordered decision diagrams: equal functions are equal numbers.

0 and 1 are the constants, a larger number is a variable, and a negative one is an inner node.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import Any

from ..refusal import Refusal

Bit = int
FALSE, TRUE = 0, 1
MOST_NODES = 3_000_000  # faulty code can make them grow exponentially

_tables: list[dict[Any, Any]] = []


def table() -> dict[Any, Any]:
    """A dictionary that lasts for one proof."""
    _tables.append({})
    return _tables[-1]


def forget() -> None:
    for each in _tables:
        each.clear()


_nodes: dict[Bit, tuple[Bit, Bit, Bit]] = table()  # a variable, and the cases of it set and clear
_numbers: dict[tuple[Bit, Bit, Bit], Bit] = table()
_results: dict[tuple[Bit, Bit, Bit], Bit] = table()
_unused = 2


def unknowns(count: int) -> tuple[Bit, ...]:
    global _unused
    _unused += count
    return tuple(range(_unused - count, _unused))


def unknown() -> Bit:
    return unknowns(1)[0]


def _node(bit: Bit) -> tuple[Bit, Bit, Bit]:
    return _nodes[bit] if bit < 0 else (bit, TRUE, FALSE)


def choose(condition: Bit, if_set: Bit, if_clear: Bit) -> Bit:
    if condition == TRUE or if_set == if_clear:
        return if_set
    if condition == FALSE:
        return if_clear
    if if_set == TRUE and if_clear == FALSE:
        return condition
    key = condition, if_set, if_clear
    if key not in _results:
        c, s, t = _node(condition), _node(if_set), _node(if_clear)
        top = max(c[0], s[0], t[0])
        _, c1, c0 = c if c[0] == top else (top, condition, condition)
        _, s1, s0 = s if s[0] == top else (top, if_set, if_set)
        _, t1, t0 = t if t[0] == top else (top, if_clear, if_clear)
        high, low = choose(c1, s1, t1), choose(c0, s0, t0)
        if high == low or (high, low) == (TRUE, FALSE):
            _results[key] = high if high == low else top
        else:
            _results[key] = _numbers.setdefault((top, high, low), -1 - len(_numbers))
            _nodes[_results[key]] = top, high, low
            if len(_nodes) > MOST_NODES:
                raise Refusal("its conditions are too many to follow")
    return _results[key]


def negate(a: Bit) -> Bit:
    return choose(a, FALSE, TRUE)


def both(a: Bit, b: Bit) -> Bit:
    return choose(a, b, FALSE)


def either(a: Bit, b: Bit) -> Bit:
    return choose(a, TRUE, b)


def differ(a: Bit, b: Bit) -> Bit:
    return choose(a, negate(b), b) if b else a


def any_of(bits: Iterable[Bit]) -> Bit:
    return reduce(either, bits, FALSE)


def implies(a: Bit, b: Bit) -> bool:
    return choose(a, b, TRUE) == TRUE


def decided(path: Bit, bit: Bit) -> bool | None:
    """The bit's value, if it has only one wherever `path` holds."""
    if path == TRUE:
        return {TRUE: True, FALSE: False}.get(bit)
    return True if implies(path, bit) else False if both(path, bit) == FALSE else None


def support(bit: Bit) -> set[Bit]:
    """The variables on which it depends."""
    found, pending = set(), [bit]
    while pending:
        if (bit := pending.pop()) not in found:
            found.add(bit)
            pending += _nodes[bit] if bit < 0 else ()
    return {bit for bit in found if bit > TRUE}
