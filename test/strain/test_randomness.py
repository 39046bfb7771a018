"""Randomness belongs to the program: with its libcrypto, and with another copy in the module."""

import pytest

from provider.configurations import with_another_libcrypto
from support.build import BUILD
from support.commands import run

from .programs import catches, passes


def test_a_rand_method_serves_every_secret_and_may_fail():
    assert passes("randomness", "method") == ""


def test_an_unchecked_generator_is_caught():
    assert "no random bytes" in catches("unchecked-randomness", "randomness", "method")


@pytest.mark.parametrize("case", ["fork", "same-id"])
def test_keys_differ_after_fork(case):
    assert passes("randomness", case) == ""
    assert "memcmp(keys" in catches("pool", "randomness", case)


def test_no_child_hangs_on_another_threads_lock():
    BUILD.require_openssl(3, 5, "a generator that takes no lock")
    assert passes("randomness", "busy-fork") == ""


@pytest.mark.full
def test_a_lock_that_a_child_inherits_is_caught():
    assert "status == 0" in catches("lock", "randomness", "busy-fork")


@pytest.mark.parametrize(
    ("program", "case"),
    [
        *(("randomness", case) for case in ("fork", "same-id", "known-bytes", "sandbox")),
        ("lifetimes", "outlive"),
    ],
)
def test_with_another_copy_of_libcrypto(program, case, tmp_path):
    module, env = with_another_libcrypto(tmp_path)
    assert run(BUILD.program("strain", program), module, case, env=env).stderr == ""
