"""A row that the generator cannot serve stops the build, with the cause."""

from dataclasses import replace

import pytest

from generator import limits
from generator.rows import Prime, ScalarRule
from generator.table import GROUP, GROUPS, SIGNATURES
from support.build import ROOT

LINE, QDSA = GROUP["KL2519"], SIGNATURES[0]


def test_the_table_is_within_the_limits():
    assert limits.faults(GROUPS, SIGNATURES) == []
    header = (ROOT / "kernels/include/kummer.h").read_text()
    assert f"#define KUMMER_MAX_KEY_SIZE {limits.MAX_KEY_SIZE}\n" in header


def over(bits, offset):
    return replace(LINE, field=Prime("new", bits, offset))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (over(251, 11), "2^251 - 11 is not prime"),
        (over(529, 1), "a key has 67 bytes"),
        (replace(LINE, trace=LINE.trace + 8), "no prime order"),
        (replace(LINE, trace=LINE.trace - 1), "no prime order"),
        (replace(LINE, rule=ScalarRule(12, top=252, free=252)), "a scalar has 257 bits"),
        (replace(LINE, rule=ScalarRule(8, top=240, free=241)), "reach its top bit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_planted_group_is_refused(row, cause):
    assert any(cause in fault and fault.startswith(row.name) for fault in limits.faults([row], []))


@pytest.mark.parametrize(
    ("group", "cause"),
    [
        (GROUP["M4698"], "needs a Kummer line"),
        (GROUP["BKL251"], "needs a Kummer line"),
        (GROUP["KL448"], "only 64 secret bits"),
        (GROUP["KL5211"], "only 0 secret bits"),
        (replace(LINE, rule=ScalarRule(8, top=240, free=240)), "the comb takes 244"),
        (over(258, 87), "the order's words hold 256"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_planted_signature_is_refused(group, cause):
    (fault,) = limits.faults([], [replace(QDSA, group=group)])
    assert fault.startswith(QDSA.name) and cause in fault
