"""Unknown points, and which multiple of a known point or of a peer's key each one is.

tests/test_group_laws.py proves the model's formulas to be the group law. This file does the sums.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from model.ladders import Ladder

from ..fields import Polynomial, prime_field
from ..refusal import Refusal
from . import elements, groups, integers, logic
from .formulas import NIELS, PAIR
from .groups import NEUTRAL, Additive, Curve, Point
from .logic import FALSE, TRUE, Bit

# ---- Ladders ----


class Product(NamedTuple):
    """[x : z], where the ladder of the contracts ends if it is given `start`."""

    start: Polynomial
    x: Polynomial
    z: Polynomial


_products: dict[Hashable, dict[Hashable, Product]] = logic.table()


def ladder(curve: Ladder, bits: Sequence[Bit], start: Polynomial) -> Product:
    """For a scalar with these bits, lowest first."""
    new = Product(start, elements.unknown(start.field), elements.unknown(start.field))
    return _products.setdefault((curve, *bits), {}).setdefault(elements.key_of(start), new)


def ladders_on(curve: Ladder, bits: Sequence[Bit]) -> list[Product]:
    return list(_products.get((curve, *bits), {}).values())


# ---- Sums ----


@dataclass(frozen=True, eq=False)
class Peer:
    """A point of FourQ that is not known, if it is one at all."""

    x: Polynomial
    y: Polynomial
    is_on_curve: Bit


@dataclass(frozen=True)
class Sum:
    """`offset`, plus each tooth whose bit is set."""

    group: Additive
    offset: Point = NEUTRAL
    bits: tuple[Bit, ...] = ()
    teeth: tuple[Point, ...] = ()
    peer: Peer | None = None  # whose multiples the points are, if they are logarithms

    def __add__(self, other: Sum) -> Sum:
        if self.offset == NEUTRAL and not self.bits:
            return other
        if other.offset == NEUTRAL and not other.bits:
            return self
        if (self.group, self.peer) != (other.group, other.peer):
            raise Refusal("it adds points that are not multiples of the same one")
        offset = self.group.add(self.offset, other.offset)
        return Sum(self.group, offset, self.bits + other.bits, self.teeth + other.teeth, self.peer)

    def times(self, factor: int, group: Additive | None = None) -> Sum:
        """In another group of logarithms, if one is given."""
        if factor == 1 and not group:
            return self
        group = group or self.group
        offset, *teeth = (group.multiply(factor, each) for each in (self.offset, *self.teeth))
        return Sum(group, offset, self.bits, tuple(teeth), self.peer)


def chosen(bits: Sequence[Bit], cases: Sequence[Sum]) -> Sum:
    """The case whose index has these bits. The cases must be the sums of some teeth."""
    first = cases[0]
    if any(case.bits or (case.group, case.peer) != (first.group, first.peer) for case in cases):
        raise Refusal("its table is not one of fixed multiples")
    teeth = _teeth(first.group, tuple(case.offset for case in cases))
    return replace(first, bits=tuple(bits), teeth=teeth)


@cache
def _teeth(group: Additive, points: tuple[Point, ...]) -> tuple[Point, ...]:
    group.check_order(points[0])
    opposite = group.multiply(-1, points[0])
    teeth = [group.add(points[1 << i], opposite) for i in range(len(points).bit_length() - 1)]
    for index, point in enumerate(points[1:], 1):
        top = index.bit_length() - 1
        if point != group.add(points[index ^ 1 << top], teeth[top]):
            raise Refusal("an entry of its table is not the sum that its bits stand for")
    return tuple(teeth)


class Unknown(NamedTuple):
    """A sum's affine coordinates."""

    total: Sum
    x: Polynomial
    y: Polynomial


_unknowns: dict[Sum, Unknown] = logic.table()
_by_y: dict[int, Unknown] = logic.table()
_doublings: dict[Hashable, None] = logic.table()  # coordinates just as edwards.double() gives them


def coordinates(total: Sum, kind: str, size: int, is_doubling: bool = False) -> list[Polynomial]:
    """With unknown factors. None is zero, as the formulas have no exceptions among these points."""
    field = total.group.field
    if total not in _unknowns:
        # On an Edwards form, y is 0 only for points of order 4.
        is_zero = FALSE if not field.is_binary and not total.peer else None
        found = Unknown(total, elements.unknown(field), elements.unknown(field, is_zero))
        _unknowns[total] = _by_y[max(elements.unknowns_in(found.y))] = found
    _, x, y = _unknowns[total]
    is_on_curve = total.peer.is_on_curve if total.peer else TRUE
    factors = [
        elements.unknown(field, logic.choose(is_on_curve, FALSE, logic.unknown())) for _ in range(2)
    ]
    if kind == PAIR:
        return [x, y]
    if (kind, size) == (NIELS, 3):
        factors[0] = Polynomial.of(field, 1)
    written = groups.written_as(kind, x, y, total.group.parameter, *factors)[:size]
    if is_doubling:
        _doublings[tuple(map(elements.key_of, written))] = None
    return written


def is_doubling(values: Sequence[Polynomial]) -> bool:
    return tuple(map(elements.key_of, values)) in _doublings


def recognised(kind: str, values: Sequence[Polynomial]) -> Sum | None:
    """The sum that has these coordinates."""
    found = [*map(elements.expanded, groups.completed_with_ones(kind, values, values[0] ** 0))]
    numbers = set().union(*map(elements.unknowns_in, found)) & _by_y.keys()
    factors = [found[i] for i in groups.FACTORS_AT.get(kind, (1, 1))]
    for total, x, y in map(_by_y.__getitem__, numbers):
        written = groups.written_as(kind, x, y, total.group.parameter, *factors)
        is_on_curve = total.peer.is_on_curve if total.peer else TRUE
        may_be_zero = logic.both(is_on_curve, logic.any_of(map(elements.is_zero, factors)))
        if may_be_zero == FALSE and not any((a - b).terms for a, b in zip(found, written)):
            return total
    return None


def affine(total: Sum) -> Unknown:
    return _unknowns[total]


def every_sum() -> list[Sum]:
    return list(_unknowns)


# ---- Multiples of the base ----

_of_base: dict[tuple[Point, Hashable], Sum] = logic.table()
_examined: dict[Sum, None] = logic.table()


def base_multiple(curve: Curve, scalar: Callable[[Point], Polynomial]) -> Unknown:
    """The sum that is [scalar(G)]G, for a G that is the base. The scalar is an element of GF(l)."""
    field = prime_field(curve.group.order)
    for total in _unknowns.keys() - _examined.keys():
        _examined[total] = None
        if total.group is not curve or len(total.bits) < curve.group.order.bit_length():
            continue
        if found := _exponents(curve, *_with_regular_top(total)):
            generator, exponents, offset = found
            bits = dict(zip(exponents, total.bits))
            k = integers.from_bits([bits.get(i, FALSE) for i in range(max(bits) + 1)])
            _of_base[generator, elements.key_of(integers.residue(k, field) + offset)] = total
    for generator in {generator for generator, _ in _of_base}:
        if known := _of_base.get((generator, elements.key_of(scalar(generator)))):
            return _unknowns[known]
    raise Refusal("it does not multiply the base by the specification's scalar")


def _with_regular_top(total: Sum) -> tuple[Point, tuple[Point, ...]]:
    """A bit that is always set may have any tooth, as the offset can make up for it."""
    group, teeth = total.group, list(total.teeth)
    doubles = {group.add(tooth, tooth) for tooth, bit in zip(teeth, total.bits) if bit != TRUE}
    if total.bits.count(TRUE) != 1 or teeth[top := total.bits.index(TRUE)] in doubles:
        return total.offset, total.teeth
    stray, teeth[top] = teeth[top], max(doubles - set(teeth), default=NEUTRAL)
    return group.add(group.add(total.offset, stray), group.multiply(-1, teeth[top])), tuple(teeth)


@cache
def _exponents(curve: Curve, offset: Point, teeth: tuple[Point, ...]) -> Any:
    """G, i for each tooth [2^i]G, and the offset's logarithm. None, if the teeth are not all those
    from G or from 2G on, or if the offset is neither 0 nor that of signed digits.
    """
    order, powers = curve.group.order, list(set(teeth) - {curve.add(x, x) for x in teeth})
    if len(powers) != 1:
        return None
    if not curve.is_base(powers[0]):
        powers.insert(0, curve.multiply((order + 1) // 2, powers[0]))
    skipped = len(powers) - 1
    while len(powers) < skipped + len(teeth):
        powers.append(curve.add(powers[-1], powers[-1]))
    if sorted(powers[skipped:]) != sorted(teeth) or not curve.is_base(powers[0]):
        return None
    curve.check_order(powers[0])
    exponents = [powers.index(tooth) for tooth in teeth]
    for logarithm in 0, -sum(2**i for i in exponents) * pow(2, -1, order) % order:
        if curve.multiply(logarithm, powers[0]) == offset:
            return powers[0], exponents, logarithm
    return None
