"""The drop-in must fit a thread's stack wherever OpenSSL's own code for its four key types does."""

import signal

import pytest

from checking import as_shipped
from support.build import BUILD
from support.commands import STOCK, run

pytestmark = [
    as_shipped,
    pytest.mark.skipif(not BUILD.has_provider, reason="this build has only the kernels"),
]

SLACK = 512  # for other compilers than ours, and than OpenSSL's


def steps(conf, *arguments, backend=""):
    program = BUILD.program("safety", "evp_stack")
    return run(program, *arguments, conf=conf, env={"KUMMER_BACKEND": backend})


def depths(conf, backend=""):
    result = steps(conf, backend=backend)
    return {step: int(size) for step, size in map(str.split, result.text.splitlines())}


def too_deep(ours, stock):
    """Verifying is the deepest that OpenSSL goes, and sets the limit for every step."""
    deepest = max(stock.values())
    limits = {step: stock[step] if "verify" in step else deepest for step in stock}
    return {step: (ours[step], most) for step, most in limits.items() if ours[step] > most + SLACK}


def test_no_step_is_deeper_than_openssl_s_deepest(backend):
    ours, stock = depths(BUILD.dropin_conf, backend), depths(STOCK)
    assert ours != stock, "the drop-in did not serve"
    assert too_deep(ours, stock) == {}
    assert len(too_deep({step: size + 8192 for step, size in ours.items()}, stock)) == len(stock)


def test_the_least_stack_is_enough_beside_a_caller_s_own_frames(backend):
    assert "ED448/verify_often" in steps(BUILD.dropin_conf, "least", 4096, backend=backend).text


def test_an_overrun_is_noticed():
    with pytest.raises(AssertionError, match=f"status {-signal.SIGSEGV}"):
        steps(STOCK, "least", 9000)
