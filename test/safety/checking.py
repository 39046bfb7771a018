"""Runs the programs in checkers/, from the build under test or from one with another compiler."""

from __future__ import annotations

import fcntl
import platform
import re
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

from generator import rows, table
from support.aarch64 import COMPILER as AARCH64
from support.build import BUILD, ROOT, Build
from support.commands import run

ALGORITHMS = [row.name for row in table.GROUPS + table.SIGNATURES + table.EDDSA]
PRIME_GROUPS = [group.name for group in table.GROUPS if isinstance(group.field, rows.Prime)]
LOADER = "/lib64/ld-linux-x86-64.so.2"

as_shipped = pytest.mark.skipif(
    BUILD.sanitized or BUILD.emulated, reason="this build's machine code is not what ships"
)
on_x86 = pytest.mark.skipif(
    platform.machine() != "x86_64" or not BUILD.option("KUMMER_ASSEMBLY"),
    reason="this check reads x86-64 machine code",
)


def require(*commands: str) -> None:
    for command in commands:
        if shutil.which(command) is None:
            pytest.skip(f"{command} is not installed")


@cache
def other_build(compiler: str, level: str) -> Build:
    """The checkers under other options, kept inside the build under test for the next run."""
    require(compiler, "make")
    directory = BUILD.directory / "compilers" / f"{compiler}{level}"
    directory.mkdir(parents=True, exist_ok=True)
    options = {
        "CMAKE_C_COMPILER": compiler,
        "CMAKE_BUILD_TYPE": "None",
        "CMAKE_C_FLAGS": f"{level} -DNDEBUG",
        "KUMMER_KERNELS_ONLY": "ON",
        "KUMMER_TESTS": "ON",
        "KUMMER_GENERATED_DIR": BUILD.cache["KUMMER_GENERATED_DIR"],
    }
    if compiler.endswith("-linux-gnu-gcc"):
        options |= {"CMAKE_SYSTEM_NAME": "Linux", "CMAKE_SYSTEM_PROCESSOR": compiler.split("-")[0]}
        options["CMAKE_EXE_LINKER_FLAGS"] = "-static"
    with (directory / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        # Ninja would write the generated sources again, under the other builds' feet.
        settings = (f"-D{name}={value}" for name, value in options.items())
        run("cmake", "-G", "Unix Makefiles", "-S", ROOT, "-B", directory, *settings)
        run("cmake", "--build", directory, "--target", "safety", "kummer_library", timeout=1200)
    return Build(directory)


@dataclass(frozen=True)
class Report:
    """What a checker says of each ALGORITHM/BACKEND/KERNEL/OPERATION."""

    lines: dict[str, str]
    log: str

    def expect_clean(self) -> Report:
        faults = [f"{name} {text}" for name, text in self.lines.items() if text[:3] != "ok "]
        assert not faults, "\n".join([*faults, self.log[:6000]])
        return self

    def expect_fault(self, words: str) -> None:
        (text,) = self.lines.values()
        assert text.startswith("FAIL") and words in text, text

    @property
    def algorithms(self) -> set[str]:
        return {name.split("/")[0] for name in self.lines}

    def figures(self, label: str) -> dict[str, int]:
        """The number after `label`, on each line that has one."""
        found = {name: re.search(rf"{label} (\d+)", text) for name, text in self.lines.items()}
        return {name: int(match[1]) for name, match in found.items() if match}


def _launcher(program: Path, build: Build) -> list[str]:
    if program.name.endswith("taint"):
        require("valgrind")
        return ["valgrind", "--quiet", "--error-limit=no"]
    if build is not BUILD and build.cache["CMAKE_C_COMPILER"].endswith(AARCH64):
        return ["qemu-aarch64"]
    return [LOADER] if program.name.endswith("trace") else []


def check(
    checker: str,
    *patterns: str,
    build: Build = BUILD,
    backend: str = "",
    items: int = 9,
    repeats: int = 3,
    cpu: str = "max",  # where qemu runs it
) -> Report:
    program = build.directory / "test" / "safety" / checker
    command = *_launcher(program, build), program, "-n", items, "-r", repeats, *patterns
    env = {"KUMMER_BACKEND": backend, "QEMU_CPU": cpu}
    result = run(*command, env=env, check=False, timeout=1200)
    assert result.status in (0, 1), result.text[-2000:] + result.stderr
    lines = dict(line.split(" ", 1) for line in result.text.splitlines())
    return Report(lines, result.stderr)


def planted(checker: str, fault: str, backend: str = "") -> Report:
    return check(checker, f"planted/*/{fault}/*", backend=backend, repeats=8)


def expect_stack_limits(report: Report) -> None:
    used = report.figures("used")
    assert used
    for name, size in used.items():
        assert size < (128 if name.endswith("_batch") else 16) * 1024, name
