"""Threads, processes, loading and unloading."""

import pytest

from support.build import BUILD
from support.commands import run

from .programs import catches, failure, passes, planted


@pytest.mark.parametrize("case", ["shared-keys", "many-contexts", "reload"])
def test_threadsanitizer_finds_no_race(case, instrumented):
    assert run(instrumented / "threads", instrumented / "raced.so", case).stderr == ""


def test_a_missing_lock_is_caught(instrumented):
    command = instrumented / "threads", instrumented / "raced.so", "shared-keys"
    assert "ThreadSanitizer: data race" in failure("no-lock", *command)


def test_a_thread_may_outlive_the_provider():
    assert passes("lifetimes", "outlive") == ""


def test_a_generator_for_each_thread_is_caught():
    assert "crash" in catches("thread-generator", "lifetimes", "outlive")


def test_keys_differ_after_fork():
    assert passes("lifetimes", "fork") == ""
    assert run(*planted("lifetimes", "fork"), env={"PLANT": "no-madvise"}).stderr == ""


def test_a_pool_that_survives_fork_is_caught():
    assert "memcmp(keys" in catches("blind-to-fork", "lifetimes", "fork")


def test_loading_by_hand_before_the_configuration_file_does():
    assert passes("lifetimes", "load-twice", conf=BUILD.conf, timeout=60) == ""
