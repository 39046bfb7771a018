"""Options, fixtures and the closing summary, for every folder of tests."""

from __future__ import annotations

import os
import random
from collections import Counter
from pathlib import Path

import pytest

from support.backends import BACKENDS, available_backends, require_backend
from support.build import BUILD
from support.commands import STOCK, OpenSSL
from support.tls import self_signed

# The shipped files include the system's, and no test may depend on this machine's policy.
os.environ["KUMMER_SYSTEM_CONF"] = str(Path(__file__).parent / "support" / "system.cnf")


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--full", action="store_true", help="run the slow tests too")
    parser.addoption("--seed", default="0", help="changes every test's random values")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if not config.getoption("--full"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("full")])
        items[:] = [item for item in items if not item.get_closest_marker("full")]


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    write = terminalreporter.write_line
    reasons = Counter(report.longrepr[2] for report in terminalreporter.stats.get("skipped", []))
    for reason, count in sorted(reasons.items()):
        write(f"SKIPPED {count}: {reason.removeprefix('Skipped: ')}", yellow=True)
    if (BUILD.directory / "CMakeCache.txt").exists():
        ran = available_backends()
        write(f"backends: {', '.join(ran)}" + (" (IFMA level emulated)" if BUILD.emulated else ""))
        if missing := BACKENDS[len(ran) :]:
            write(f"BACKENDS NOT TESTED HERE: {', '.join(missing)}", red=True, bold=True)


@pytest.fixture
def openssl(tmp_path: Path) -> OpenSSL:
    """The openssl command under conf/kummer.cnf, in the test's own directory."""
    return OpenSSL(BUILD.conf, tmp_path)


@pytest.fixture
def dropin(openssl: OpenSSL) -> OpenSSL:
    return openssl.under(BUILD.dropin_conf)


@pytest.fixture
def stock(openssl: OpenSSL) -> OpenSSL:
    return openssl.under(STOCK)


@pytest.fixture(params=BACKENDS)
def backend(request: pytest.FixtureRequest) -> str:
    """Each value of KUMMER_BACKEND."""
    require_backend(request.param)
    return str(request.param)


@pytest.fixture(scope="session")
def certificate(tmp_path_factory: pytest.TempPathFactory) -> tuple[Path, Path]:
    """A P-256 certificate for localhost, and its key."""
    return self_signed(tmp_path_factory.mktemp("certificate"))


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> random.Random:
    """Seeded by the test's name and --seed."""
    return random.Random(f"{request.config.getoption('--seed')} {request.node.name}")
