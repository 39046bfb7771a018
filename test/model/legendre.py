"""Chord-and-tangent arithmetic on the curve Y^2 = X(X - 1)(X - mu) of a Kummer line."""

from __future__ import annotations

from .fields import square_root
from .ladders import Kummer
from .protocol import Refused, Status, number, octets, refuse_if

Point = tuple[int, int] | None  # None is the point at infinity


class Legendre:
    def __init__(self, line: Kummer) -> None:
        self.line, self.p = line, line.p
        self.mu = self._divide(line.a2**2, line.a2**2 - line.b2**2)

    def _divide(self, a: int, b: int) -> int:
        return a * pow(b, -1, self.p) % self.p

    def cubic(self, x: int) -> int:
        return x * (x - 1) * (x - self.mu) % self.p

    def add(self, p: Point, q: Point) -> Point:
        if p is None or q is None:
            return p or q
        (x1, y1), (x2, y2) = p, q
        if x1 != x2:
            slope = self._divide(y2 - y1, x2 - x1)
        elif (y1 + y2) % self.p:
            slope = self._divide(3 * x1 * x1 - 2 * (self.mu + 1) * x1 + self.mu, 2 * y1)
        else:
            return None
        x3 = (slope * slope + self.mu + 1 - x1 - x2) % self.p
        return x3, (slope * (x1 - x3) - y1) % self.p

    def times(self, scalar: int, point: Point) -> Point:
        total = None
        for bit in f"{scalar:b}":
            total = self.add(total, total)
            if bit == "1":
                total = self.add(total, point)
        return total

    def encode(self, point: Point) -> bytes:
        if point is None:
            raise Refused(Status.NEUTRAL_RESULT)
        return b"".join(octets(value, self.line.public_size) for value in point)

    def decode(self, data: bytes) -> tuple[int, int]:
        size = self.line.public_size
        x, y = self.line.decode(data[:size]), self.line.decode(data[size:])
        refuse_if(y * y % self.p != self.cubic(x), Status.NOT_ON_CURVE)
        refuse_if(self.times(self.line.factor, (x, y)) is None, Status.SMALL_ORDER)
        return x, y

    def multiply(self, scalar: bytes, point: bytes) -> bytes:
        return self.encode(self.times(number(scalar), self.decode(point)))

    # Karati and Sarkar, section 2.7: psi takes [x : z] to X = a2 x / (a2 x - b2 z), and agrees
    # with scalar multiplication once the point (mu, 0) is added.

    def to_line(self, point: bytes) -> bytes:
        moved = self.add(self.decode(point), (self.mu, 0))
        assert moved is not None
        coordinate = self._divide(self.line.b2 * moved[0], self.line.a2 * (moved[0] - 1))
        return octets(coordinate, self.line.public_size)

    def from_line(self, coordinate: bytes, odd: int) -> bytes:
        self.line.check_peer(coordinate)
        scaled = self.line.a2 * number(coordinate)
        x = self._divide(scaled, scaled - self.line.b2)
        y = square_root(self.cubic(x), self.p)
        if y is None:
            raise Refused(Status.NOT_ON_CURVE)
        moved = self.add((x, y), (self.mu, 0))
        assert moved is not None
        x, y = moved
        return self.encode((x, y if y % 2 == odd else self.p - y))
