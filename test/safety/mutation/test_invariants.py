"""Faults planted in the hand-written C, each of which an assertion of the checking build stops."""

from dataclasses import replace

import pytest
from edits import Part, Rule, mutants
from rebuild import Outcome, try_mutant

from support.build import BUILD

pytestmark = [
    pytest.mark.any_openssl,
    pytest.mark.skipif(BUILD.sanitized or BUILD.emulated, reason="not the code that ships"),
]

VECTORS = "kernels/test_exchange_vectors.py"


def fault(file, old, new, choice="shared_secrets and KL2519", compiled=""):
    return Part(file, (Rule(old, new),), VECTORS, choice, compiled or file, checking=True)


FOURQ = "shared_secrets and FourQ"
FAULTS = {
    "too few divsteps": fault("divide.c", r"/ RUN_STEPS \+ 1", "/ RUN_STEPS"),
    "a misread matrix": fault("divide.c", r"\(rows\.g \+ half\)", "(rows.g)"),
    "an unreduced residue": fault(
        "modular.c", r"ct_select\(too_small", "ct_select(UINT64_MAX", "public_keys and KL2519"
    ),
    "a lost limb": fault("prime/multiply.c", r"position / 64 > word", "position / 64 > word + 1"),
    "an element above p": fault(
        "fourq/field.h", r"fp_fold\(a \+ b\)", "a + b", FOURQ, compiled="fourq/encoding.c"
    ),
    "no rounding": fault("fourq/scalar.c", r"FP\(product\[5\], product\[4\]\)", "0", FOURQ),
    "a part too long": fault("fourq/scalar.c", r"part \+= ", "part -= ", FOURQ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_an_assertion_stops_it(name, tmp_path):
    (mutant,) = mutants(FAULTS[name])
    assert try_mutant(mutant, tmp_path / "mutant") == Outcome.ASSERTED


def test_the_results_alone_would_not_show_too_few_divsteps(tmp_path):
    (mutant,) = mutants(replace(FAULTS["too few divsteps"], checking=False))
    assert try_mutant(mutant, tmp_path / "mutant") == Outcome.PASSES
