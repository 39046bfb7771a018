"""The statistical timing test. It needs a quiet machine, so pytest runs it only if it is named:

pytest -s test/safety/measure_timing.py

KUMMER_TIMING_MS is the time for each operation of each kernel, and -k picks algorithms.
"""

import os
import re

import pytest

from checking import ALGORITHMS, as_shipped, check

pytestmark = as_shipped

MILLISECONDS = int(os.environ.get("KUMMER_TIMING_MS", "300"))


def test_a_planted_leak_shows():
    check("timing", "planted/*/branch/*", repeats=MILLISECONDS).expect_fault("|t|")
    check("evp_timing", "planted/*/branch_on_result", repeats=MILLISECONDS).expect_fault("|t|")


@pytest.mark.parametrize("checker", ["timing", "evp_timing"], ids=["kernels", "evp"])
@pytest.mark.parametrize("name", ALGORITHMS)
def test_a_fixed_secret_takes_as_long_as_random_ones(name, checker):
    report = check(checker, f"{name}/*", repeats=MILLISECONDS)
    scores = {k: re.search(r"= ([\d.]+)", text) for k, text in report.lines.items()}
    worst = max((float(score[1]), subject) for subject, score in scores.items() if score)[1]
    calls = report.figures("calls")
    print(f"\n{len(calls)} subjects, {sum(calls.values())} calls; {worst} {report.lines[worst]}")
    report.expect_clean()
