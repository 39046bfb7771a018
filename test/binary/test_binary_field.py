"""GF(2^251) as the portable C computes it, with the products of kernels/carryless.h, which the
prover takes on trust. An element may use all 256 bits, which no key does.
"""

import ctypes
from functools import cache
from itertools import product

from generator.table import GF251
from model import number, octets
from model.fields import BinaryField
from support.build import BUILD

FIELD = BinaryField(GF251.exponents)
MODULUS = sum(2**e for e in GF251.exponents)
ONES = 2**256 - 1
ZEROS = [0, MODULUS, MODULUS << 4, MODULUS << 4 ^ MODULUS << 1]
# Every fourth bit set is what fills the columns of the portable multiplier.
PATTERNS = [ONES // 15 * nibble for nibble in (1, 2, 4, 5, 8, 10, 15)]
WORDS = [(2**64 - 1) << shift for shift in (0, 64, 128, 192)]
BITS = [2**i for i in (0, 1, 63, 64, 127, 128, 191, 192, 250, 251, 255)]
EDGES = [*ZEROS, MODULUS ^ 1, 2**251 - 1, *PATTERNS, *WORDS, *BITS]


@cache
def probe():
    return ctypes.CDLL(str(BUILD.program("binary", "probe.so")))


def call(name, a, b=0):
    out = ctypes.create_string_buffer(32)
    getattr(probe(), f"probe_{name}")(out, octets(a, 32), octets(b, 32))
    return number(out.raw)


def times(a, b):
    a, b = (FIELD.times(FIELD.element(value), 1) for value in (a, b))
    return FIELD.bits(FIELD.times(a, b))


def values(rng, count):
    return EDGES + [rng.getrandbits(256) for _ in range(count)]


def test_products(rng):
    for a, b in product(values(rng, 5), repeat=2):
        assert call("multiply", a, b) == times(a, b), (hex(a), hex(b))


def test_squares(rng):
    for a in values(rng, 100):
        assert call("square", a, 1) == times(a, a), hex(a)
        assert call("square", a, GF251.bits) == times(a, 1), hex(a)
