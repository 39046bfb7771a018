"""A binary field on big integers, for constants and tables. Bit i is the coefficient of t^i."""

from __future__ import annotations

from ..rows import BinaryField


class Polynomials:
    def __init__(self, row: BinaryField) -> None:
        self.bits = row.bits
        self.modulus = sum(1 << e for e in row.exponents)
        self._exponents = row.exponents

    def reduce(self, a: int) -> int:
        while high := a >> self.bits:
            for e in self._exponents:
                a ^= high << e
        return a

    def multiply(self, a: int, b: int) -> int:
        product = 0
        for bit in f"{b:b}":
            product = product << 1 ^ a if bit == "1" else product << 1
        return self.reduce(product)

    def square(self, a: int, times: int = 1) -> int:
        for _ in range(times):
            a = self.reduce(int(f"{a:b}", 4))
        return a

    def divide(self, a: int, b: int) -> int:
        """By Euclid: u / b and w / v both stay equal to the quotient."""
        assert b
        v, u, w = self.modulus, a, 0
        while b != 1:
            shift = b.bit_length() - v.bit_length()
            if shift < 0:
                b, v, u, w, shift = v, b, w, u, -shift
            b ^= v << shift
            u ^= w << shift
        return self.reduce(u)

    def solve_quadratic(self, c: int) -> int:
        """A root of z^2 + z = c: the half-trace, as the degree is odd."""
        z = c
        for _ in range(self.bits // 2):
            z = self.square(z, 2) ^ c
        assert self.square(z) ^ z == c, "no root: the point is on the twist"
        return z

    def frobenius(self, times: int, count: int) -> list[int]:
        """The images of 1, t, ..., t^(count - 1) under `times` squarings."""
        image_of_t = self.square(2, times)
        images = [1]
        while len(images) < count:
            images.append(self.multiply(images[-1], image_of_t))
        return images
