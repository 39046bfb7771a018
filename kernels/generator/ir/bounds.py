"""Bounds that one operation's intervals cannot see, because its operands depend on each other."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from math import prod

from .values import WORD, Lanes, Value

Monomial = tuple[Value, ...]


def expand(value: Value, atoms: Collection[Value]) -> Counter[Monomial]:
    """A polynomial in `atoms` that is congruent to the value modulo 2^64."""
    polynomial: Counter[Monomial] = Counter()

    def terms(part: Value) -> list[tuple[Value, int]]:
        if part in atoms or part.op not in ("add", "sub"):
            return [(part, 1)]
        sign = 1 if part.op == "add" else -1
        return terms(part.args[0]) + [(term, sign * c) for term, c in terms(part.args[1])]

    for term, coefficient in terms(value):
        if term in atoms or term.op != "mul":
            polynomial[term,] += coefficient
            continue
        for x, c in terms(term.args[0]):
            for y, d in terms(term.args[1]):
                polynomial[(x, y) if id(x) < id(y) else (y, x)] += coefficient * c * d
    return polynomial


def polynomial_range(polynomial: Counter[Monomial], lanes: int) -> tuple[Lanes, Lanes]:
    """No variable is negative, so each monomial is least at the lows and greatest at the highs."""
    low, high = [0] * lanes, [0] * lanes
    for monomial, coefficient in polynomial.items():
        for i in range(lanes if coefficient else 0):
            least = coefficient * prod(x.low[i] for x in monomial)
            most = coefficient * prod(x.high[i] for x in monomial)
            low[i], high[i] = low[i] + min(least, most), high[i] + max(least, most)
    return tuple(low), tuple(high)


def fold_range(low: int, high: int, bits: int, factor: int) -> tuple[int, int]:
    """The extremes of (x mod 2^bits) + factor floor(x / 2^bits), for x from `low` to `high`.

    That is a saw: it climbs with x, and drops at each multiple of 2^bits. Each tooth lies above
    the one before, so only the ends, the first drop and the last drop can be extremes.
    """
    first_drop, last_drop = (low >> bits) + 1 << bits, high >> bits << bits
    corners = [x for x in (low, first_drop, last_drop - 1, high) if low <= x <= high]
    folded = [x % 2**bits + factor * (x >> bits) for x in corners]
    return min(folded), max(folded)


def is_mask(value: Value) -> bool:
    """Whether each lane must be all ones or zero."""
    if value.op == "constant":
        return set(value.detail) <= {0, WORD}
    if value.op in ("and", "or", "xor", "select", "blend", "permute"):
        return all(map(is_mask, value.args))
    if value.op == "sub_words":
        return value.args[0].top == value.args[1].top == 0
    if value.op == "shift_right_signed":
        return bool(value.detail == 63)
    return value.op in ("load_mask", "load_masks")
