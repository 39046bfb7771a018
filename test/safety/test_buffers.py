"""Buffers may be unaligned, may end at a page's edge, and may overlap."""

import pytest

from checking import ALGORITHMS, as_shipped, check, on_x86, planted

pytestmark = [as_shipped, pytest.mark.any_openssl]


def test_results_do_not_depend_on_where_the_buffers_lie():
    assert check("buffers", "*").expect_clean().algorithms == set(ALGORITHMS)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("early_write", "another result"),
        ("wide_read", "memory fault"),
        pytest.param("aligned_load", "memory fault", marks=on_x86),
    ],
)
def test_a_planted_fault_is_caught(fault, words):
    planted("buffers", fault).expect_fault(words)
