"""What the kernels leave on the stack and in registers, and how much stack they use and wipe."""

from collections import defaultdict

import pytest

from checking import ALGORITHMS, as_shipped, check, expect_stack_limits, on_x86, planted

pytestmark = [as_shipped, pytest.mark.any_openssl]


@pytest.fixture(scope="module")
def report():
    return check("residue", "*", repeats=8)


def test_nothing_that_is_left_depends_on_a_secret(report):
    assert report.expect_clean().algorithms == set(ALGORITHMS)


def test_calls_keep_to_their_limits_with_the_wipe_included(report):
    expect_stack_limits(report)


def test_no_kernel_wipes_far_more_than_it_needs(report):
    """The slack is for other compilers, whose frames are larger. Both batches share one depth."""
    deepest, wiped = defaultdict(int), report.figures("wiped")
    for name, depth in report.figures("secrets to").items():
        both = name.replace("public_key_batch", "shared_secret_batch")
        kernel = name.rpartition("/")[0], wiped.get(both, wiped[name])
        deepest[kernel] = max(deepest[kernel], depth)
    assert not {key: depth for key, depth in deepest.items() if key[1] > 2 * depth + 6144}


@pytest.mark.full
def test_long_batches_leave_nothing():
    expect_stack_limits(check("residue", "*_batch", items=131).expect_clean())


def test_a_copy_below_the_wipe_is_caught():
    planted("residue", "deep_stack").expect_fault("residue on the stack")


@on_x86
def test_a_copy_in_a_register_is_caught():
    planted("residue", "mmx_register").expect_fault("residue in a vector register")
