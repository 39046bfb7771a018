"""Processes that call EVP: one for each configuration, cleared after each test."""

import pytest

from support.build import BUILD
from support.commands import STOCK

from .evp import OURS, Crypto, outcome


@pytest.fixture(scope="module")
def processes():
    """Ending one with each module lets LeakSanitizer say which module leaked."""
    running = {}
    yield running
    for process in running.values():
        process.__exit__()


def borrow(processes, conf, query=None):
    if conf not in processes or processes[conf].process.poll() is not None:
        processes[conf] = Crypto(conf, query)
    yield processes[conf]
    processes[conf].release()


@pytest.fixture
def evp(processes):
    """Under conf/kummer.cnf, asking for provider=kummer."""
    yield from borrow(processes, BUILD.conf, OURS)


@pytest.fixture
def dropin_evp(processes):
    yield from borrow(processes, BUILD.dropin_conf)


@pytest.fixture
def stock_evp(processes):
    yield from borrow(processes, STOCK)


@pytest.fixture
def alike(dropin_evp, stock_evp):
    """Runs a function on both, and returns the one result; None stands for a refusal."""

    def run(function):
        ours, theirs = outcome(function, dropin_evp), outcome(function, stock_evp)
        assert ours == theirs
        return ours

    return run
