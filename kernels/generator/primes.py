"""Primality and square roots, for the generator's own public numbers."""

from __future__ import annotations

from itertools import count
from random import Random

WITNESSES = 24  # a composite gets past each with a chance of at most 1/4


def odd_part(n: int) -> tuple[int, int]:
    """q and s, for n = q 2^s with q odd."""
    twos = (n & -n).bit_length() - 1
    return n >> twos, twos


def is_prime(n: int) -> bool:
    """Miller and Rabin's test. The witnesses are drawn from n, so that a build is repeatable."""
    if n < 5 or n % 2 == 0:
        return n in (2, 3)
    (odd, twos), rng = odd_part(n - 1), Random(n)
    powers = (pow(rng.randrange(2, n - 1), odd, n) for _ in range(WITNESSES))
    return all(x == 1 or any(pow(x, 2**i, n) == n - 1 for i in range(twos)) for x in powers)


def is_square(a: int, p: int) -> bool:
    return pow(a, p // 2, p) != p - 1


def root_of_unity(p: int) -> int:
    """One whose order is the greatest power of 2."""
    return pow(next(n for n in count(2) if not is_square(n, p)), odd_part(p - 1)[0], p)


def square_root(a: int, p: int) -> int | None:
    """a^((q + 1)/2) is a root but for a root of unity, of which a prime 2^m - c has few."""
    if not is_square(a, p):
        return None
    root, unit = pow(a, (odd_part(p - 1)[0] + 1) // 2, p), root_of_unity(p)
    while (root * root - a) % p:
        root = root * unit % p
    return root
