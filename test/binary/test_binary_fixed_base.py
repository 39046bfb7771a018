"""Key generation on the binary curves is right for every clamped scalar."""

from functools import cache

from generator.formulas.binary import WINDOW_BITS
from model import GROUPS, Status, octets
from support.kernels import Algorithm, each_kernel, outcome

CURVES = "BKL251", "BEd251"
each_generator = each_kernel(CURVES, "public_key", "public_key_batch")


def check(kernel, scalars, expected):
    keys = [octets(scalar, 32) for scalar in scalars]
    publics = [expected(kernel.name, key) for key in keys]
    assert kernel.batch(keys) == publics
    if kernel.has("public_key"):
        assert [outcome(kernel.public, key) for key in keys] == publics


@cache
def by_model(name, key):
    return outcome(GROUPS[name].public, key)


@cache
def by_ladder(name, key):
    return Algorithm(name).shared(key, octets(GROUPS[name].base, 32))


@each_generator
def test_low_bits_may_be_clear(kernel):
    """Karati's right-to-left ladder needs bit 2 set."""
    check(kernel, [0, 4, 8, 12, 2**249, 2**250 - 8, 2**250 - 4], by_model)


@each_generator
def test_every_digit_in_every_window(kernel):
    """Windows start at bit 1."""
    ones = 2**250 // (2**WINDOW_BITS - 1)
    check(kernel, [digit * ones << 1 for digit in range(2**WINDOW_BITS)], by_ladder)


@each_kernel(["BKL251"], "public_key", "public_key_batch")
def test_sums_that_cancel(kernel):
    """Four times the order is a clamped scalar. Chords and tangents would fail around it."""
    multiple = 4 * GROUPS["BKL251"].order
    assert by_model("BKL251", octets(multiple, 32)) == Status.NEUTRAL_RESULT
    check(kernel, range(multiple - 8, multiple + 12, 4), by_model)
