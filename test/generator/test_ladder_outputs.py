"""The room that kernels/prime/multiply.c leaves for a ladder is what the prover lets it write."""

import pytest

from generator.curves.prime.edwards import curves_over
from generator.curves.prime.kernels import exchange_kernels
from generator.curves.prime.routines import PRIMES, ladder_name
from proof.contracts import contract_of

pytestmark = pytest.mark.any_openssl


@pytest.mark.parametrize("prime", PRIMES.values(), ids=PRIMES)
def test_a_ladder_writes_its_result_and_its_overrun(prime):
    for kernel in exchange_kernels(prime):
        words = 4 * kernel.layout.limbs * kernel.ladders + kernel.overrun
        for curve in curves_over(prime):
            assert contract_of(ladder_name(curve, kernel)).arguments[0].end == 8 * words
