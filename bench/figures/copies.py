"""The binaries that a timed process runs: fresh copies of a build's, and of another commit's."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def _output(*command: object, stdin: bytes = b"") -> bytes:
    done = subprocess.run(list(map(str, command)), input=stdin, capture_output=True)
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def _copy_provider(build: Path, copy: Path) -> None:
    """With configurations that name the copy."""
    (copy / "conf").mkdir(parents=True)
    shutil.copy(build / "kummer.so", copy)
    quoted = re.sub(r"([\\$#\"'`])", r"\\\1", str(copy / "kummer.so"))
    for file in build.glob("conf/*.cnf"):
        text = re.sub(
            r"^module =.*", lambda _: f'module = "{quoted}"', file.read_text(), flags=re.M
        )
        (copy / "conf" / file.name).write_text(text)


@contextmanager
def fresh(build: Path, baseline: Path | None = None) -> Iterator[Path]:
    """A folder laid out like the build, with OpenSSL's libraries in it and `baseline` under it.

    Now and then a file lands on physical pages that slow one kernel, in every process that maps
    it. Each copy has pages of its own, so the median of several processes leaves that out.
    """
    with tempfile.TemporaryDirectory(dir=build, prefix="copy-") as name:
        copy = Path(name)
        _copy_provider(build, copy)
        (copy / "peers").mkdir()
        linked = _output("ldd", build / "kummer-bench").decode()
        openssl = re.findall(r"lib(?:crypto|ssl)\.so\S* => (.*) \(", linked)
        for file in build / "kummer-bench", *openssl:
            shutil.copy(file, copy)
        for file in build.glob("peers/*.so"):
            shutil.copy(file, copy / "peers")
        if baseline:
            _copy_provider(baseline, copy / "baseline")
            shutil.copy(baseline / "libkummer.so", copy / "baseline")
        yield copy


def _build_like(source: Path, built: Path, model: Path) -> None:
    """Once, and for the same OpenSSL as `model`."""
    if (built / "done").exists():
        return
    print(f"Building {built}", file=sys.stderr)
    openssl = re.findall(r"^OPENSSL_ROOT_DIR:.*", (model / "CMakeCache.txt").read_text(), re.M)
    settings = *openssl, f"KUMMER_GENERATED_DIR={source / 'build' / 'generated'}"
    _output("cmake", "-S", source, "-B", built, *(f"-D{line}" for line in settings))
    targets = "kummer_provider", "kummer_library"
    _output("cmake", "--build", built, "-j", len(os.sched_getaffinity(0)), "--target", *targets)
    (built / "done").touch()


def of_commit(commit: str, build: Path, later: Path | None) -> tuple[str, Path]:
    """A commit's short name, and a build of it that has a counterpart of `later` inside."""
    revision = "--verify", "--short=7", "--end-of-options", f"{commit}^{{commit}}"
    try:
        name = _output("git", "-C", ROOT, "rev-parse", *revision).decode().strip()
    except RuntimeError:
        raise ValueError(f"the baseline {commit} is neither a folder nor a commit") from None
    source = build / "baselines" / name
    built = source / "build"
    if not built.exists():
        source.mkdir(parents=True, exist_ok=True)
        _output("tar", "-x", "-C", source, stdin=_output("git", "-C", ROOT, "archive", name))
    _build_like(source, built, build)
    if later:
        _build_like(source, built / later.name, later)
    return name, built
