"""FourQ by double-and-add on affine points, without endomorphisms."""

from __future__ import annotations

from generator import rows

from .fields import P127, Complex
from .protocol import Group, Refused, Status, number, octets, refuse_if

Point = tuple[Complex, Complex]

ZERO, ONE = Complex(0), Complex(1)
NEUTRAL = ZERO, ONE


def sign_of(x: Complex) -> int:
    return (x.re or x.im) >> 126


class FourQ(Group):
    def __init__(self, row: rows.FourQCurve) -> None:
        super().__init__(row)
        self.d = Complex(*row.d)
        self.base = Complex(*row.base[0]), Complex(*row.base[1])

    def add(self, p: Point, q: Point) -> Point:
        xx, yy = p[0] * q[0], p[1] * q[1]
        t = self.d * xx * yy
        return (p[0] * q[1] + p[1] * q[0]) / (ONE + t), (yy + xx) / (ONE - t)

    def multiply(self, scalar: int, point: Point) -> Point:
        total = NEUTRAL
        for bit in f"{scalar:b}":
            total = self.add(total, total)
            if bit == "1":
                total = self.add(total, point)
        return total

    @staticmethod
    def encode(point: Point, signed: bool = True) -> bytes:
        x, y = point
        return octets(y.re | y.im << 128 | (signed & sign_of(x)) << 255, 32)

    def decode(self, data: bytes) -> Point:
        sign, im = divmod(number(data[16:]), 2**127)
        y = Complex(number(data[:16]), im)
        refuse_if(max(y.re, y.im) >= P127, Status.NOT_CANONICAL)
        x = ((y * y - ONE) / (self.d * y * y + ONE)).square_root()
        if x is None:
            raise Refused(Status.NOT_ON_CURVE)
        refuse_if(sign and x == ZERO, Status.NOT_CANONICAL)
        return (x if sign_of(x) == sign else -x), y

    def public(self, private: bytes) -> bytes:
        refuse_if(number(private) % self.order == 0, Status.NEUTRAL_RESULT)
        return self.encode(self.multiply(number(private), self.base))

    def shared(self, private: bytes, peer: bytes) -> bytes:
        product = self.multiply(number(private) * self.row.cofactor, self.decode(peer))
        refuse_if(product == NEUTRAL, Status.NEUTRAL_RESULT)
        return self.encode(product, signed=False)

    def check_peer(self, peer: bytes) -> None:
        cleared = self.multiply(self.row.cofactor, self.decode(peer))
        refuse_if(cleared == NEUTRAL, Status.SMALL_ORDER)
