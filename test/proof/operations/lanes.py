"""What a contract over a field gives in one lane: a formula's value, a ladder's, or a sum."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from model import binary
from model.fourq import FourQ

from ..contract import Contract, Elements, Place
from ..fields import Field, Polynomial
from ..refusal import Refusal
from ..terms import Public
from . import elements, formulas, fourq, groups, logic, multiples
from .arguments import Arguments
from .formulas import COMPLETED, MAPS, NIELS, PAIR, PARAMETER, Combination, Source, expression
from .multiples import Sum

MOST_ROUNDS = 2  # a longer loop, such as that of a power, gives an unknown element
OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
Mask = tuple[str, Public | int]  # a buffer, and an offset


@dataclass
class Lane:
    """The Case in which a contract's formulas are run on what the arguments hold."""

    contract: Contract
    arguments: Arguments
    group: Any
    memory: dict[Hashable, Any]  # the stage's own, which outlasts the call
    lane: int
    round: int = 0

    def mask(self, buffer: str, offset: Public | int) -> logic.Bit:
        return self.arguments.masks[self.arguments.address(buffer, offset, self.round)]

    def bit(self, buffer: str, offset: Public | int) -> bool:
        if (bit := self.mask(buffer, offset)) not in (logic.FALSE, logic.TRUE):
            raise Refusal(f"the mask at {offset} of `{buffer}` may have either value")
        return bool(bit)

    def element(self, place: Place) -> Any:
        return self.arguments.element(self.contract.field, place, self.round)

    def abbreviated(self, elements: Elements) -> Elements:
        return elements

    def assume(self, element: Any, value: Any) -> None:
        pass

    def rounds(self) -> list[tuple[int, Lane]]:
        """The index of each round's loop, and its Case."""
        counts = (
            Public.of(loop.rounds).at(0, self.arguments.count) for loop in self.contract.loops
        )
        return [(loop, replace(self, round=i)) for loop, n in enumerate(counts) for i in range(n)]

    def start(self) -> list[Polynomial]:
        if (found := self.contract.start(self)) is None:
            raise Refusal("its contract excludes these arguments")
        return [Polynomial.of(self.contract.field, each) for each in found]

    def value(self, found: Any) -> Polynomial:
        """Of an expression that a _Reader gave."""
        if not isinstance(found, formulas.Expression):
            return Polynomial.of(self.contract.field, found)
        if found.sign.startswith("read"):
            return self.element(found.operands)  # type: ignore[arg-type]
        return OPERATIONS[found.sign](*map(self.value, found.operands))

    def remembered(self, key: Hashable, make: Callable[[], Any]) -> Any:
        if (key, self.lane) not in self.memory:
            self.memory[key, self.lane] = make()
        return self.memory[key, self.lane]

    def readings(self, loop: int, buffer: str) -> tuple[list[Mask], list[_Reader]]:
        """The masks of one buffer that a loop's step reads, and its formula for each of their
        values. Loop -1 is the start.
        """

        def run(given: dict[Mask, bool]) -> _Reader:
            reader = _Reader(self.contract.field, self.lane, given)
            size = len(self.contract.result(self.lane))
            if loop < 0:
                reader.result = self.contract.start(reader) or ()
            else:
                reader.result = self.contract.loops[loop].step(reader, _state(size))
            return reader

        masks = [mask for mask in run({}).asked if mask[0] == buffer]
        values = range(2 ** len(masks))
        readers = [run({x: bool(value >> i & 1) for i, x in enumerate(masks)}) for value in values]
        assert all(reader.asked == readers[0].asked for reader in readers)
        return masks, readers


def _state(size: int) -> list[formulas.Expression]:
    return [expression("state", i) for i in range(size)]


@dataclass
class _Reader:
    """A Case that gives a formula as an expression, for any round. A mask not given is clear."""

    of: Field
    lane: int
    given: dict[Mask, bool]
    asked: list[Mask] = field(default_factory=list)
    read: list[formulas.Expression] = field(default_factory=list)
    result: Elements = ()

    def bit(self, buffer: str, offset: Public | int) -> bool:
        self.asked.append((buffer, offset))
        return self.given.get(self.asked[-1], False)

    def element(self, place: Place) -> Any:
        self.read.append(expression(f"read in {id(self.of)}", *place))
        return self.read[-1]

    def abbreviated(self, elements: Elements) -> Elements:
        return elements

    def assume(self, element: Any, value: Any) -> None:
        pass


# ---- Each gives the first elements of the contract's result. Any others are unknown. ----


def formula(lane: Lane) -> Elements:
    if len(lane.rounds()) > MOST_ROUNDS or lane.contract.point_size:
        return []
    values: Elements = lane.start()
    for loop, each in lane.rounds():
        values = lane.contract.loops[loop].step(each, values)
    return values


def ladder(lane: Lane) -> Elements:
    """[k]P, where each step takes the next lower bit of k. A twin may follow each coordinate."""
    curve, field_, apart = lane.group, lane.contract.field, 1 + (lane.contract.point_size == 4)
    x = lane.remembered("x", lambda: lane.readings(-1, "")[1][0].result[2 * apart])

    def step(points: Elements, bit: bool, reader: _Reader) -> Elements:
        low, high = tuple(points[:2]), tuple(points[2:])
        if not field_.is_binary:
            return sum(curve.step(low, high, x, bit), ())
        b, middle = reader.read[-1], binary.add(low, high, x)
        return (*middle, *binary.double(high, b)) if bit else (*binary.double(low, b), *middle)

    def read(loop: int) -> tuple[list[Mask], Any]:
        masks, readers = lane.readings(loop, "masks")
        for reader in readers:
            points: Elements = _state(4 * apart)[::apart]
            for mask in masks:
                points = step(points, reader.given[mask], reader)
            if list(points) != list(reader.result[: 4 * apart : apart]):
                raise Refusal("it is another curve's ladder")
        return masks, readers[0].read[-1]

    start = lane.start()[: 4 * apart : apart]
    neutral, bits = (1, 0) if field_.is_binary else curve.neutral, []
    if any((a - b).terms for a, b in zip(start, (*neutral, lane.value(x), 1))):
        raise Refusal("it does not start from the neutral point")
    for loop, each in lane.rounds():
        masks, b = lane.remembered(("ladder", curve, loop), lambda: read(loop))  # noqa: B023
        bits += [each.mask(*mask) for mask in masks]
    if field_.is_binary:
        _check_parameter(lane.value(b), groups.curve_of(curve))
    _, x_out, z_out = multiples.ladder(curve, bits[::-1], lane.value(x))
    factor = elements.unknown(field_, logic.FALSE)
    return [factor * x_out, *[elements.unknown(field_)] * (apart - 1), factor * z_out]


def _check_parameter(value: Polynomial, group: groups.Additive) -> None:
    if (value - group.parameter).terms:
        raise Refusal("it is given another curve's constant")


class _Point(NamedTuple):
    """One point of a step's result: what is common to all values of the masks, and the rest."""

    common: Combination
    cases: list[Combination]


def points(kind: str, lane: Lane, buffer: str = "masks", first: int = 0) -> Elements:
    """The result, from its element `first` on, is points of one kind."""
    count = len(lane.contract.result(lane.lane)) - first
    size, sizes = min(count, 4), lane.contract.point_size
    point_size = sizes if isinstance(sizes, int) else sizes[-1]
    is_exact = kind == PAIR or (kind, size) == (NIELS, 3) or lane.contract.field.is_binary
    if point_size not in ((0,) if is_exact else (0, 2, 4) if kind == COMPLETED else (0, 4)):
        return []
    states = [Source(kind, tuple(_state(i + size)[i:])) for i in range(first, first + count, size)]

    def read(loop: int) -> tuple[list[Mask], list[_Point], bool]:
        masks, readers = lane.readings(loop, buffer)
        found = []
        for i in range(first, first + count, size):
            cases = [formulas.read(kind, tuple(x.result[i : i + size])) or {} for x in readers]
            if not all(cases):
                raise Refusal("its formula is not the group law")
            common = {x: n for x, n in cases[0].items() if all(case.get(x) == n for case in cases)}
            found.append(
                _Point(common, [{x: n for x, n in c.items() if x not in common} for c in cases])
            )
        return masks, found, point_size != 2 and formulas.is_doubling(readers[0].result)

    totals: dict[Source, Sum] = {}
    for loop, each in (-1, lane), *lane.rounds():
        masks, found, is_doubling = lane.remembered(loop, lambda: read(loop))  # noqa: B023
        bits = [each.mask(*mask) for mask in masks]
        totals = dict(zip(states, [_evaluate(each, point, bits, totals) for point in found]))
    is_doubling &= not masks
    return [x for s in totals.values() for x in multiples.coordinates(s, kind, size, is_doubling)]


def _evaluate(
    lane: Lane, point: _Point, bits: Sequence[logic.Bit], state: dict[Source, Sum]
) -> Sum:
    def total_of(combination: Combination) -> Sum:
        total = Sum(groups.curve_of(lane.group))
        for source, times in combination.items():
            if source.kind != PARAMETER:
                total += (state.get(source) or _point(lane, source)).times(times)
        return total

    total = total_of(point.common)
    if not total.bits:
        total.group.check_order(total.offset)
    if bits:
        total += multiples.chosen(bits, list(map(total_of, point.cases)))
    for source in (x for case in (point.common, *point.cases) for x in case if x.kind == PARAMETER):
        _check_parameter(lane.value(*source.coordinates), total.group)
    return total


def _point(lane: Lane, source: Source) -> Sum:
    """One that the stage reads. A table's are remembered."""
    arguments, curve = lane.arguments, groups.curve_of(lane.group)
    places = [x.operands for x in source.coordinates if isinstance(x, formulas.Expression)]
    addresses = tuple(arguments.address(x[0][0], x[0][1], lane.round) for x in places)
    is_constant = all(map(arguments.machine.library.holds, addresses))
    memory, key = lane.memory if is_constant else arguments.points, (curve, source.kind, addresses)
    if key not in memory:
        values = list(map(lane.value, source.coordinates))
        if source.kind in MAPS:
            memory[key] = fourq.image(source.kind, values)
        elif not any(map(elements.unknowns_in, values)):
            known = [groups.constant(curve.field, value) for value in values]
            memory[key] = Sum(curve, curve.point(source.kind, known))
        elif found := multiples.recognised(source.kind, values):
            memory[key] = found
        elif isinstance(lane.group, FourQ) and source.kind == COMPLETED:
            memory[key] = fourq.peer(values)
        else:
            raise Refusal("it is given what may not be a point")
    return memory[key]


def ladder_and_comb(lane: Lane) -> Elements:
    unknown = elements.unknown(lane.contract.field)
    return [*ladder(lane), unknown, unknown, *points(formulas.EXTENDED, lane, "comb_masks", 4)]
