"""The room that an operation leaves for a ladder is what the prover lets it write."""

import pytest

from generator.curves.prime import stages
from generator.curves.prime.edwards import curves_over
from generator.curves.prime.kernels import kernels
from generator.families.prime import PRIMES
from proof.contracts import contract_of

pytestmark = pytest.mark.any_openssl


@pytest.mark.parametrize("prime", PRIMES.values(), ids=PRIMES)
def test_a_ladder_writes_its_result_and_its_overrun(prime):
    for kernel in kernels(prime):
        for curve in curves_over(prime):
            out = contract_of(stages.ladder(curve, kernel).name).arguments[0]
            assert out.end == 8 * stages.ladder_words(prime, kernel)
