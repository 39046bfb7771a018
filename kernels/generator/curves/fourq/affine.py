"""FourQ on big integers: what the constants and the combs' tables are computed with."""

from __future__ import annotations

from dataclasses import dataclass

from ...rows import FourQCurve, QuadraticField
from ...table import GROUP

ROW = GROUP["FourQ"]
assert isinstance(ROW, FourQCurve)
FIELD = ROW.field
assert isinstance(FIELD, QuadraticField)
P = FIELD.prime.size
N = ROW.order
COFACTOR = ROW.cofactor
TRACE = ROW.trace


@dataclass(frozen=True)
class Element:
    """re + im i in GF(p^2), where i^2 = -1."""

    re: int
    im: int = 0

    @property
    def in_words(self) -> int:
        """Its four words, as one number."""
        return self.re | self.im << 128

    def __add__(self, other: Element) -> Element:
        return Element((self.re + other.re) % P, (self.im + other.im) % P)

    def __neg__(self) -> Element:
        return Element(-self.re % P, -self.im % P)

    def __sub__(self, other: Element) -> Element:
        return self + -other

    def __mul__(self, other: Element) -> Element:
        return Element(
            (self.re * other.re - self.im * other.im) % P,
            (self.re * other.im + self.im * other.re) % P,
        )

    def __truediv__(self, other: Element) -> Element:
        scale = pow(other.re**2 + other.im**2, -1, P)
        return self * Element(other.re * scale, -other.im * scale)


ONE = Element(1)
TWO = Element(2)
D = Element(*ROW.d)


@dataclass(frozen=True)
class Point:
    """On -x^2 + y^2 = 1 + d x^2 y^2. The sum has no exceptions, as d is not a square."""

    x: Element
    y: Element

    def __add__(self, other: Point) -> Point:
        xx, yy = self.x * other.x, self.y * other.y
        t = D * xx * yy
        return Point((self.x * other.y + self.y * other.x) / (ONE + t), (yy + xx) / (ONE - t))

    def __neg__(self) -> Point:
        return Point(-self.x, self.y)

    def __rmul__(self, scalar: int) -> Point:
        result = NEUTRAL
        for bit in f"{scalar:b}":
            result += result
            if bit == "1":
                result += self
        return result


NEUTRAL = Point(Element(0), ONE)
BASE = Point(Element(*ROW.base[0]), Element(*ROW.base[1]))
