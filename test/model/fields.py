"""GF(p), GF(2^m) and GF(p^2)."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import count


def square_root(value: int, p: int) -> int | None:
    """Either root modulo the odd prime p, by Tonelli and Shanks; None if there is none."""
    value %= p
    if value == 0:
        return 0
    if pow(value, p // 2, p) != 1:
        return None
    twos = ((p - 1) & (1 - p)).bit_length() - 1
    odd = p >> twos
    root = pow(value, (odd + 1) // 2, p)
    error = pow(value, odd, p)  # root^2 / value
    while error != 1:
        non_square = next(n for n in count(2) if pow(n, p // 2, p) != 1)
        depth = next(i for i in count() if pow(error, 2**i, p) == 1)
        fix = pow(non_square, odd << (twos - depth - 1), p)
        root, error = root * fix % p, error * fix * fix % p
    return root


class BinaryField:
    """An element holds the coefficient of t^i in its byte i. Below degree 255 no sum of products
    overflows a byte, so an integer product, with each byte taken mod 2, is the polynomial one.
    """

    def __init__(self, exponents: tuple[int, ...]) -> None:
        self.degree = max(exponents)
        self._tail = sum(256**e for e in exponents if e < self.degree)
        self._parities = self.element(4**self.degree - 1)
        self._low = 256**self.degree - 1

    @staticmethod
    def element(bits: int) -> int:
        return int.from_bytes(bytes(map(int, f"{bits:b}")), "big")

    def bits(self, element: int) -> int:
        return int("".join(map(str, element.to_bytes(self.degree, "big"))), 2)

    def times(self, a: int, b: int) -> int:
        product = a * b & self._parities
        while high := product >> 8 * self.degree:
            product = (product & self._low) ^ (high * self._tail & self._parities)
        return product

    def square(self, a: int) -> int:
        return self.times(a, a)

    def divide(self, a: int, b: int) -> int:
        """1/b is b^2 b^4 b^8 ..., up to the exponent 2^(degree - 1)."""
        for _ in range(self.degree - 1):
            b = self.square(b)
            a = self.times(a, b)
        return a


P127 = 2**127 - 1


@dataclass(frozen=True, slots=True)
class Complex:
    """re + im i, modulo 2^127 - 1."""

    re: int
    im: int = 0

    def __add__(self, other: Complex) -> Complex:
        return Complex((self.re + other.re) % P127, (self.im + other.im) % P127)

    def __sub__(self, other: Complex) -> Complex:
        return Complex((self.re - other.re) % P127, (self.im - other.im) % P127)

    def __neg__(self) -> Complex:
        return Complex(0) - self

    def __mul__(self, other: Complex) -> Complex:
        a, b, c, d = self.re, self.im, other.re, other.im
        return Complex((a * c - b * d) % P127, (a * d + b * c) % P127)

    def __truediv__(self, other: Complex) -> Complex:
        scale = pow(other.re**2 + other.im**2, -1, P127)
        return self * Complex(other.re * scale, -other.im * scale)

    def square_root(self) -> Complex | None:
        """If (g + h i)^2 = re + im i, then g^2 + h^2 is a root of the norm, and g^2 - h^2 = re."""
        norm = square_root(self.re**2 + self.im**2, P127)
        if norm is None:
            return None
        half = (P127 + 1) // 2
        for total in norm, -norm:
            g = square_root((total + self.re) * half, P127)
            h = square_root((total - self.re) * half, P127)
            if g is not None and h is not None:
                return Complex(g, h if 2 * g * h % P127 == self.im else P127 - h)
        return None
