"""The programs of this folder, and the modules that they load."""

import fcntl

import pytest

from support.build import BUILD
from support.commands import run

from .programs import INSTRUMENTED


@pytest.fixture(autouse=True)
def plain_build():
    if BUILD.sanitized or not BUILD.has_provider:
        pytest.skip("the provider is strained in a plain build: these programs watch it themselves")


@pytest.fixture(scope="session")
def instrumented():
    """Builds the fuzzers and the ThreadSanitizer programs, for one pytest worker at a time."""
    if BUILD.sanitized or not BUILD.has_provider:
        pytest.skip("the fuzzers and ThreadSanitizer have a build of their own")
    with open(f"{INSTRUMENTED}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        run("cmake", "--build", BUILD.directory, "--target", "instrumented", timeout=900)
    return INSTRUMENTED
