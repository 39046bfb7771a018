"""What the measurements of real programs share: OpenSSL alone against one of our files."""

from __future__ import annotations

import os
import resource
import subprocess
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from . import servers

STOCK = Path(os.devnull)
DROPIN = "kummer-dropin.cnf"

# For each kind of work, the seconds that it takes without kummer and with it.
Times = dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Setting:
    build: Path
    confs: Path  # those of a fresh copy of the build
    prefix: Path  # where the programs and their OpenSSL are installed
    folder: Path  # for the measurement's own files
    seconds: float

    def program(self, name: str) -> str:
        path = servers.find_under(self.prefix, name)
        if path is None:
            raise RuntimeError(f"{name} is not installed under {self.prefix}")
        return path


@dataclass(frozen=True)
class Outcome:
    output: str
    trace: str
    cpu_seconds: float


def paired(turns: list[tuple[float, float]]) -> tuple[float, float]:
    """Two contenders' typical times, from turns that both took.

    A turn is too long to be undisturbed, so the best one is luck. Neighbours in time are
    disturbed alike.
    """
    first = median(turn[0] for turn in turns)
    return first, first * median(turn[1] / turn[0] for turn in turns)


def environment(conf: Path) -> dict[str, str]:
    return {**os.environ, **servers.libraries(), "OPENSSL_CONF": str(conf)}


def _childrens_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def execute(setting: Setting, conf: Path, name: str, *arguments: object) -> Outcome:
    command = [setting.program(name), *map(str, arguments)]
    traced = {**environment(conf), "KUMMER_TRACE": "1"}
    before = _childrens_cpu_seconds()
    done = subprocess.run(command, cwd=setting.folder, env=traced, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"{name} failed: {done.stderr.strip()}")
    return Outcome(done.stdout, done.stderr, _childrens_cpu_seconds() - before)


def require_served(name: str, conf: Path, trace: str, *operations: str) -> None:
    """OpenSSL passes over a module that does not load, and we would compare it with itself."""
    for operation in operations:
        if (f"kummer: {operation} " in trace) != (conf != STOCK):
            raise RuntimeError(f"under {conf}, the wrong provider served {name}'s {operation}")
