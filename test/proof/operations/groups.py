"""The groups in which points are added up. Each numbers its points, and the neutral one is 0."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from typing import Any

from model import Group, binary, edwards
from model.fields import P127
from model.fourq import FourQ
from model.ladders import BinaryEdwards, BinaryKummer

from ..contracts.forms import form_of
from ..fields import Element, Field, Polynomial, binary_field, prime_field, quadratic_field
from ..refusal import Refusal
from .formulas import COMPLETED, EXTENDED, NIELS, PAIR

Point = int
NEUTRAL = 0


def field_of(group: Any) -> Field:
    if isinstance(group, FourQ):
        return quadratic_field(P127)
    if hasattr(group.row.field, "exponents"):
        return binary_field(group.row.field.exponents)
    return prime_field(group.p)


def constant(field: Field, value: Any) -> Element:
    return Polynomial.of(field, value).terms.get((), field.constant(0))


def written_as(kind: str, x: Any, y: Any, d: Any, scale: Any, other: Any) -> list[Any]:
    """An affine point's coordinates, with these factors. On the binary curve it is (X, S)."""
    if kind == EXTENDED:
        return [scale * x, scale * y, scale, scale * x * y]
    if kind == COMPLETED:
        return [scale * x, scale, other * y, other]
    if kind == NIELS:
        half = (d**0 + d**0) ** -1
        return [scale * (y + x) * half, scale * (y - x) * half, scale * x * y * d, scale]
    return [scale * x, scale, scale * scale * y, scale * scale * x]


# Where each kind has its factors. A shorter form of it has 1 for them.
FACTORS_AT = {EXTENDED: (2, 2), COMPLETED: (1, 3), NIELS: (3, 3)}


def completed_with_ones(kind: str, coordinates: Sequence[Any], one: Any) -> list[Any]:
    if kind == PAIR:
        return [coordinates[0], one, coordinates[1], coordinates[0]]
    return [*coordinates, one][:4] if kind == NIELS else list(coordinates)


class Additive(ABC):
    def __init__(self, field: Field, parameter: Any) -> None:
        self.field, self.parameter = field, constant(field, parameter)

    @abstractmethod
    def add(self, p: Point, q: Point) -> Point: ...

    @abstractmethod
    def multiply(self, times: int, p: Point) -> Point: ...

    def check_order(self, p: Point) -> None:  # noqa: B027
        """That the formulas will meet no exception with this point."""


class Logarithms(Additive):
    """Multiples of an unknown point, modulo a multiple of its order."""

    def __init__(self, field: Field, parameter: Any, modulus: int) -> None:
        super().__init__(field, parameter)
        self.modulus = modulus

    def add(self, p: Point, q: Point) -> Point:
        return (p + q) % self.modulus

    def multiply(self, times: int, p: Point) -> Point:
        return times * p % self.modulus


class Curve(Additive):
    """Known points, such as a table's. A comb may use only those of the prime order l."""

    def __init__(self, group: Any, parameter: Any, neutral: tuple[Any, Any]) -> None:
        super().__init__(field_of(group), parameter)
        self.group, self.one = group, self.field.constant(1)
        self.points: list[tuple[Element, Element]] = []
        self._numbers: dict[tuple[Element, Element], Point] = {}
        self._sums: dict[tuple[Point, Point], Point] = {}
        self._of_odd_order = {
            self._number((constant(self.field, neutral[0]), constant(self.field, neutral[1])))
        }

    @abstractmethod
    def _affine(self, kind: str, coordinates: Sequence[Element]) -> tuple[Element, Element]: ...

    @abstractmethod
    def _holds(self, x: Element, y: Element) -> bool: ...

    @abstractmethod
    def _add(self, p: Any, q: Any) -> tuple[Element, Element]: ...

    @abstractmethod
    def _negate(self, x: Element, y: Element) -> tuple[Element, Element]: ...

    @abstractmethod
    def is_base(self, p: Point) -> bool:
        """Whether its even multiples are those of the group's base."""

    def _number(self, point: tuple[Element, Element]) -> Point:
        if point not in self._numbers:
            self._numbers[point] = len(self.points)
            self.points.append(point)
        return self._numbers[point]

    def point(self, kind: str, coordinates: Sequence[Element]) -> Point:
        found = completed_with_ones(kind, coordinates, self.one)
        factors = [found[i] for i in FACTORS_AT.get(kind, (1, 1))]
        if not any(each.is_zero() for each in factors):
            x, y = self._affine(kind, found)
            written = written_as(kind, x, y, self.parameter, *factors)
            if self._holds(x, y) and found == written[: len(found)]:
                return self._number((x, y))
        raise Refusal("an entry of its table is not a point of the curve")

    def add(self, p: Point, q: Point) -> Point:
        if (p, q) not in self._sums:
            self._sums[p, q] = self._number(self._add(self.points[p], self.points[q]))
        return self._sums[p, q]

    def multiply(self, times: int, p: Point) -> Point:
        if times in (1, 2):
            return self.add(p, p) if times == 2 else p
        point, total = (
            self.points[p] if times > 0 else self._negate(*self.points[p]),
            self.points[0],
        )
        for bit in f"{abs(times):b}":
            total = self._add(total, total)
            total = self._add(total, point) if bit == "1" else total
        return self._number(total)

    def check_order(self, p: Point) -> None:
        if p not in self._of_odd_order and self.multiply(self.group.order, p) != NEUTRAL:
            raise Refusal("an entry of its table does not have the base's order")
        self._of_odd_order.add(p)


def _inverse(element: Element) -> Element:
    if element.is_zero():
        raise Refusal("an entry of its table does not have the base's order")
    return element**-1


class Edwards(Curve):
    """FourQ, or a prime curve's `form`."""

    def __init__(self, group: Any, form: edwards.EdwardsForm | None) -> None:
        super().__init__(group, (form or group).d, (0, 1))
        self.form = form

    def _affine(self, kind: str, coordinates: Sequence[Element]) -> tuple[Element, Element]:
        a, b, c, d = *coordinates[:3], coordinates[-1]
        if kind == COMPLETED:
            return a / b, c / d
        return (a / c, b / c) if kind == EXTENDED else ((a - b) / d, (a + b) / d)

    def _holds(self, x: Element, y: Element) -> bool:
        return bool(equation(x, y, self.parameter).is_zero())

    def _add(self, p: Any, q: Any) -> tuple[Element, Element]:
        xx, yy = p[0] * q[0], p[1] * q[1]
        t = self.parameter * xx * yy
        inverse = _inverse(1 - t * t)
        return (p[0] * q[1] + p[1] * q[0]) * (1 - t) * inverse, (yy + xx) * (1 + t) * inverse

    def _negate(self, x: Element, y: Element) -> tuple[Element, Element]:
        return -x, y

    def is_base(self, p: Point) -> bool:
        if not self.form:
            return self.points[p] == tuple(constant(self.field, each) for each in self.group.base)
        x, z = self.form.to_line(int(self.points[self.add(p, p)][1]))
        base_x, base_z = self.group.double((self.group.base, 1))
        return z % self.group.p != 0 and (x * base_z - z * base_x) % self.group.p == 0


def equation(x: Any, y: Any, d: Any) -> Any:
    return x * x * (y * y * d + 1) - y * y + 1


class Binary(Curve):
    def __init__(self, group: BinaryKummer | BinaryEdwards) -> None:
        b = group.field.bits(group.b if isinstance(group, BinaryKummer) else group.d)
        super().__init__(group, b, (0, b))

    def _affine(self, kind: str, coordinates: Sequence[Element]) -> tuple[Element, Element]:
        inverse = _inverse(coordinates[1])
        return coordinates[0] * inverse, coordinates[2] * inverse**2

    def _holds(self, x: Element, y: Element) -> bool:
        return bool(y * (y + x) == (self.parameter * (x * x + self.one)) ** 2)

    def _add(self, p: Any, q: Any) -> tuple[Element, Element]:
        p, q = (completed_with_ones(PAIR, each, self.one) for each in (p, q))
        return self._affine(PAIR, binary.add_points(p, q, self.parameter))

    def _negate(self, x: Element, y: Element) -> tuple[Element, Element]:
        return x, y + x

    def key(self, x: Any, z: Any) -> tuple[Any, Any]:
        """As a fraction, for the point whose abscissa is x / z: see model/binary.py."""
        bz = z * self.parameter
        return (x, bz) if isinstance(self.group, BinaryKummer) else (bz, x + bz)

    def is_base(self, p: Point) -> bool:
        """Adding (0, b^2) takes x to b^2 / x, so the point (X, S) has the abscissa b / X."""
        twice = self.field.constant(self.group.affine(self.group.ladder(2, self.group.base)))
        numerator, denominator = self.key(self.parameter, self.points[self.add(p, p)][0])
        return bool(numerator == twice * denominator)


@cache
def curve_of(group: Group) -> Curve:
    if isinstance(group, BinaryKummer | BinaryEdwards):
        return Binary(group)
    return Edwards(group, None if isinstance(group, FourQ) else form_of(group))
