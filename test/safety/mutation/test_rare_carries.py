"""Peers for carries that random ones would reach once in 2^24 tries, or far more rarely.

A packed ladder first works out the rows x 2^(radix i) mod p. A carry travels up a row only through
full limbs, and leaves them empty. So each x is worked back from a row with a run of empty limbs.
"""

from itertools import product

import pytest

from generator import rows, table
from generator.prime.shapes import kernels
from model import octets
from support.kernels import Algorithm, each_kernel, outcome

pytestmark = pytest.mark.any_openssl

# The rows depend on the prime alone, so one curve stands for each.
CURVES = {g.field: g.name for g in reversed(table.GROUPS) if isinstance(g.field, rows.Prime)}


def rare_peers(prime, limbs, radix, rng):
    for row, end, start in product(range(limbs), range(1, limbs + 1), range(3)):
        below = rng.getrandbits(radix) << radix * start >> radix if start else 0
        for above in 1, rng.getrandbits(prime.bits) >> radix * end | 1:
            value = (above << radix * end) + below
            yield value * pow(2, -radix * row, prime.size) % prime.size


def compare_with_portable(kernel, rng):
    prime, portable = kernel.row.field, Algorithm(kernel.name, 0)
    (shape,) = {k.shape for k in kernels(prime) if k.packed and k.backend.lower() == kernel.backend}
    private = rng.randbytes(kernel.private_size)
    for x in rare_peers(prime, shape.limbs, shape.radix, rng):
        peer = octets(x, kernel.public_size)
        assert outcome(kernel.shared, private, peer) == outcome(portable.shared, private, peer)


@each_kernel([n for p, n in CURVES.items() if p.bits < 300], "shared_secret", skip_portable=True)
def test_rows_of_the_small_primes(kernel, rng):
    compare_with_portable(kernel, rng)


@pytest.mark.full
@each_kernel([n for p, n in CURVES.items() if p.bits > 300], "shared_secret", skip_portable=True)
def test_rows_of_the_large_primes(kernel, rng):
    compare_with_portable(kernel, rng)
