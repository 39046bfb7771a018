"""The groups whose keys are one coordinate."""

from __future__ import annotations

from abc import abstractmethod

from generator import rows

from .fields import BinaryField
from .protocol import Group, Status, number, octets, refuse_if

Point = tuple[int, int]  # [x : z]


class Ladder(Group):
    neutral: Point

    def __init__(self, row: rows.LadderGroup) -> None:
        super().__init__(row)
        self.base = row.base
        self.bits = row.field.bits
        self.field_size = row.field.size
        self.rule = row.rule
        self.factor = row.rule.factor if row.rule else row.cofactor

    @abstractmethod
    def double(self, p: Point) -> Point: ...

    @abstractmethod
    def add(self, p: Point, q: Point, difference: int) -> Point: ...

    @abstractmethod
    def affine(self, p: Point) -> int: ...

    @abstractmethod
    def is_neutral(self, p: Point) -> bool:
        """True of 0/0 too."""

    def element(self, coordinate: int) -> int:
        return coordinate

    def scalar(self, private: bytes) -> int:
        return self.clamp(number(private))

    def clamp(self, k: int) -> int:
        if self.rule:
            return self.factor * (2**self.rule.top + k % 2**self.rule.free)
        return (k & -self.factor) % 2**self.bits | 2 ** (self.bits - 1)

    def step(self, low: Point, high: Point, difference: int, bit: bool) -> tuple[Point, Point]:
        """From [k]P and [k + 1]P to [2k + bit]P and the next multiple."""
        middle = self.add(low, high, difference)
        return (middle, self.double(high)) if bit else (self.double(low), middle)

    def ladder(self, scalar: int, coordinate: int) -> Point:
        x = self.element(coordinate)
        low, high = self.neutral, (x, 1)
        for bit in f"{scalar:b}":
            low, high = self.step(low, high, x, bit == "1")
        return low

    def multiply(self, scalar: int, coordinate: int) -> bytes:
        product = self.ladder(scalar, coordinate)
        refuse_if(self.is_neutral(product), Status.NEUTRAL_RESULT)
        return octets(self.affine(product), self.public_size)

    def decode(self, public: bytes) -> int:
        refuse_if(number(public) >= self.field_size, Status.NOT_CANONICAL)
        return number(public)

    def public(self, private: bytes) -> bytes:
        return self.multiply(self.scalar(private), self.base)

    def shared(self, private: bytes, peer: bytes) -> bytes:
        return self.multiply(self.scalar(private), self.decode(peer))

    def check_peer(self, peer: bytes) -> None:
        refuse_if(self.is_neutral(self.ladder(self.factor, self.decode(peer))), Status.SMALL_ORDER)


class PrimeLadder(Ladder):
    def __init__(self, row: rows.LadderGroup) -> None:
        super().__init__(row)
        self.p = row.field.size

    def affine(self, p: Point) -> int:
        return p[0] * pow(p[1], -1, self.p) % self.p

    def is_neutral(self, p: Point) -> bool:
        return (p[0] * self.neutral[1] - p[1] * self.neutral[0]) % self.p == 0


class Kummer(PrimeLadder):
    def __init__(self, row: rows.KummerLine) -> None:
        super().__init__(row)
        self.a2, self.b2 = self.neutral = row.a2, row.b2

    def _combine(self, p: Point, q: Point, x_scale: int, z_scale: int) -> Point:
        s = (self.a2 - self.b2) * (p[0] + p[1]) * (q[0] + q[1]) % self.p
        t = (self.a2 + self.b2) * (p[0] - p[1]) * (q[0] - q[1]) % self.p
        return x_scale * (s + t) ** 2 % self.p, z_scale * (s - t) ** 2 % self.p

    def double(self, p: Point) -> Point:
        return self._combine(p, p, self.b2, self.a2)

    def add(self, p: Point, q: Point, difference: int) -> Point:
        return self._combine(p, q, 1, difference)


class Montgomery(PrimeLadder):
    neutral = 1, 0

    def __init__(self, row: rows.MontgomeryCurve) -> None:
        super().__init__(row)
        self.a = row.a

    def double(self, p: Point) -> Point:
        x, z = p
        xx, xz, zz = x * x % self.p, x * z % self.p, z * z % self.p
        return (xx - zz) ** 2 % self.p, 4 * xz * (xx + self.a * xz + zz) % self.p

    def add(self, p: Point, q: Point, difference: int) -> Point:
        even = (p[0] * q[0] - p[1] * q[1]) % self.p
        odd = (p[0] * q[1] - p[1] * q[0]) % self.p
        return even**2 % self.p, difference * odd**2 % self.p


class Standard(Montgomery):
    """RFC 7748 ignores unused bits, and reduces the rest."""

    def decode(self, public: bytes) -> int:
        return number(public) % (1 << self.bits) % self.p


class BinaryLadder(Ladder):
    def __init__(self, row: rows.BinaryKummerLine | rows.BinaryEdwardsCurve) -> None:
        super().__init__(row)
        self.field = BinaryField(row.field.exponents)

    def element(self, coordinate: int) -> int:
        return self.field.element(coordinate)

    def affine(self, p: Point) -> int:
        return self.field.bits(self.field.divide(*p))

    def is_neutral(self, p: Point) -> bool:
        return p[self.neutral.index(0)] == 0


class BinaryKummer(BinaryLadder):
    neutral = 1, 0

    def __init__(self, row: rows.BinaryKummerLine) -> None:
        super().__init__(row)
        self.b = self.element(row.b)

    def double(self, p: Point) -> Point:
        times, square = self.field.times, self.field.square
        x, z = p
        return times(self.b, square(square(x ^ z))), square(times(x, z))

    def add(self, p: Point, q: Point, difference: int) -> Point:
        times, square = self.field.times, self.field.square
        even = times(p[0], q[0]) ^ times(p[1], q[1])
        odd = times(p[0], q[1]) ^ times(p[1], q[0])
        return square(even), times(difference, square(odd))


class BinaryEdwards(BinaryLadder):
    neutral = 0, 1

    def __init__(self, row: rows.BinaryEdwardsCurve) -> None:
        super().__init__(row)
        self.d = self.element(row.d)

    def double(self, p: Point) -> Point:
        return self.add(p, p, 0)

    def add(self, p: Point, q: Point, difference: int) -> Point:
        times, square = self.field.times, self.field.square
        c1c2 = times(times(p[0], p[0] ^ p[1]), times(q[0], q[0] ^ q[1]))
        z = c1c2 ^ times(self.d, square(times(p[1], q[1])))
        return c1c2 ^ times(difference, z), z
