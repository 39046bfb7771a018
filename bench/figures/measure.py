"""Runs kummer-bench as often as the face-off needs."""

from __future__ import annotations

import json
import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

from generator.table import GROUPS, HYBRIDS, SIGNATURES

from . import bounds, copies, estimates, handshakes, programs, trust
from .contests import CONTESTS
from .results import Results, Row

TLS_GROUPS = "X25519 P-256 KL2519 FourQ BKL251 X448 KL448 KL5211"
HYBRID_GROUPS = " ".join(["X25519MLKEM768", *(row.name for row in HYBRIDS)])
COLD_GROUPS = "X25519 KL2519 FourQ BKL251 X448 KL448"
PROCESSES = 5
RETRY_SECONDS = 0.8  # for each further process
OURS_AND_OPENSSLS = {row.name for row in (*GROUPS, *SIGNATURES, *HYBRIDS)}
OURS_AND_OPENSSLS |= {"P-256", "P-521", "Ed25519", "Ed448", "X25519MLKEM768"}


@dataclass(frozen=True)
class Builds:
    ours: Path
    later: Path | None = None  # the same code, for a later OpenSSL
    baseline: Path | None = None

    @property
    def later_baseline(self) -> Path | None:
        """A baseline holds it as our build holds `later`."""
        folder = self.baseline / self.later.name if self.baseline and self.later else None
        return folder if folder and (folder / "kummer.so").exists() else None


@dataclass(frozen=True)
class Run:
    title: str
    part: str
    weight: float  # its share of the time
    options: str
    names: str = ""  # none stands for the usual ones
    program: Callable[[float], list[Row]] | None = None  # in place of kummer-bench


def _bench(build: Path, seconds: float, arguments: str, baseline: Path | None = None) -> Any:
    with copies.fresh(build, baseline) as copy:
        command = [str(copy / "kummer-bench"), "--json", f"--seconds={seconds}", *arguments.split()]
        command += [f"--baseline={copy / 'baseline'}"] * bool(baseline)
        environment = {**os.environ, "LD_LIBRARY_PATH": str(copy)}
        done = subprocess.run(command, env=environment, stdout=subprocess.PIPE)
    if done.returncode != 0:
        raise RuntimeError(f"kummer-bench {arguments} failed")
    return json.loads(done.stdout)


def _programs(results: Results, builds: Builds) -> Iterator[Run]:
    """Those that are installed, and on an OpenSSL for which there is a build."""
    releases = (results.later_openssl, builds.later), (results.openssl, builds.ours)
    by_release = {release.rpartition(".")[0]: build for release, build in releases}
    for use in programs.USES:
        own, openssl = use.program.releases(builds.ours) or ("", "none")
        if build := by_release.get(openssl):
            name, prefix = (
                f"{use.program.name} {own}, OpenSSL {openssl}",
                use.program.prefix(builds.ours),
            )
            program = partial(programs.measure, use, name, build, prefix)
            yield Run(use.title, "programs", use.weight, "", program=program)
        else:
            print(f"Not installed, or not on a build's OpenSSL: {use.title}", file=sys.stderr)


def _measure(results: Results, builds: Builds, run: Run, seconds: float) -> list[Row]:
    """In one process."""
    if run.program:
        return run.program(seconds)
    build, baseline = builds.ours, builds.baseline
    if builds.later and run.part.startswith("later"):
        build, baseline = builds.later, builds.later_baseline
    if not run.part.endswith(("evp", "tls")):
        baseline = None
    answer = _bench(build, seconds, f"{run.options} {run.names}", baseline)
    results.clock_rates.append(answer["estimated_ghz"] * 1e9)
    unit, *others = answer["results"]

    def row(part: str, line: Any) -> Row:
        if line["code"] == "baseline" and part.endswith("evp"):
            part = f"baseline-{part}"
        what = {
            key: line[key]
            for key in ("algorithm", "operation", "code", "backend", "threads", "items")
        }
        return Row(part, **what, run=run.title, timings=((line["cycles"], unit["cycles"]),))

    # Every process adds to the one row for U.
    first = [] if run.part.startswith("later") else [row("evp", unit)]
    return first + [row(run.part, line) for line in others]


def _cpu() -> str:
    fields = dict(re.findall(r"^(\w[\w ]*?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.M))
    if "model name" not in fields:
        return platform.machine()
    return (
        f"{fields['model name']} (family {fields.get('cpu family')}, model {fields.get('model')})"
    )


def _plan(results: Results, builds: Builds) -> list[Run]:
    """Batches and contests get runs of their own, as a crowd leaves each job few turns."""
    runs = []
    for backend in results.backends:
        options = f"--backend={backend}" + " --peers" * (backend == results.backend)
        runs += [
            Run(
                backend, "evp", 5, f"{options} -o keygen,derive,sign,verify,verify-once,encap,decap"
            ),
            Run(
                f"{backend}, batches",
                "evp",
                3,
                f"{options} -o keygen-batch,derive-batch,verify-batch",
            ),
        ]
    ed25519 = "--tls -c Ed25519 -o tls-client,tls-server,tls-both"
    release = results.later_openssl or results.openssl
    later = "later-" * bool(results.later_openssl)
    if tuple(map(int, release.split(".")[:2])) >= (3, 5):
        groups = f"X25519 KL2519 X448 {HYBRID_GROUPS}" if later else HYBRID_GROUPS
        runs += [
            Run(
                f"KEMs on {release}", f"{later}evp", 1, "-o encap,decap", f"KL2519 {HYBRID_GROUPS}"
            ),
            Run(f"handshakes on {release}", f"{later}tls", 12, "--tls", groups),
        ]
    if later:
        runs += [
            Run(f"Ed25519 certificates on {release}", "later-ed25519-tls", 2, ed25519, "X25519")
        ]
    threads = f"--threads={len(os.sched_getaffinity(0))}"
    entrants = [entrant for contest in CONTESTS for entrant in (contest.first, contest.second)]
    curves = " ".join(dict.fromkeys(name for name, _ in entrants))
    kernels = ",".join(dict.fromkeys(kernel for _, kernel in entrants))
    return [
        *runs,
        Run("cold caches", "cold", 4, "--cold -o keygen,derive", COLD_GROUPS),
        Run("the papers' contests", "kernels", 6, f"--kernel={kernels} -o keygen,derive", curves),
        Run("BKL251's batches", "kernels", 3, "--kernels -o keygen-batch,derive-batch", "BKL251"),
        Run("each kernel", "kernels", 2, "--kernels -o keygen,derive,sign,verify"),
        Run("handshakes and loading", "tls", 16, "--tls", TLS_GROUPS),
        Run("Ed25519 certificates", "ed25519-tls", 2, ed25519, "X25519"),
        Run("threads", "threads", 2, threads, "X25519 KL2519"),
        Run("handshakes on threads", "threads", 2, f"{threads} --tls -o tls-both", "X25519 KL2519"),
        *_programs(results, builds),
    ]


def _narrowed(run: Run, doubtful: list[Row]) -> Run:
    """To these rows and few others, which gives each more turns."""
    names = {row.algorithm for row in doubtful} & OURS_AND_OPENSSLS
    if run.part.endswith("tls"):
        names |= {handshakes.standard_for(name) for name in names}
    return replace(run, names=" ".join(sorted(names)) or "X25519")


def retry(results: Results, builds: Builds, seconds: float) -> None:
    """Adds processes for the figures in doubt, until none is or the time is up."""
    deadline = time.monotonic() + seconds
    for run in cycle(_plan(results, builds) if trust.doubtful(results.rows) else ()):
        in_doubt = trust.doubtful(results.rows)
        if not in_doubt or time.monotonic() >= deadline:
            return
        if rows := [row for row in in_doubt if row.run == run.title]:
            print(f"Again, for {len(rows)} figures: {run.title}", file=sys.stderr)
            known = {row.identity for row in results.rows}
            again = _measure(results, builds, _narrowed(run, rows), RETRY_SECONDS)
            estimates.pool(results, (row for row in again if row.identity in known))
            estimates.estimate(results)


def everything(builds: Builds, seconds: float) -> Results:
    build = builds.ours
    first = _bench(build, 0.3, "-o derive KL2519", builds.baseline)
    results = Results(_cpu(), first["openssl"], first["backend"], kummer=first["kummer"])
    if builds.later:
        results.later_openssl = _bench(builds.later, 0, "-o derive KL2519")["openssl"]
    for backend in results.backends[1:] if results.backend != "neon" else ():
        results.loops += bounds.count(build, backend)
    runs = _plan(results, builds)
    share = seconds / sum(run.weight for run in runs)
    # A neighbour may stay for minutes, so a figure's processes are spread over the whole time.
    for number in range(1, PROCESSES + 1):
        for run in runs:
            print(f"[{number}/{PROCESSES}] {run.title}", file=sys.stderr)
            estimates.pool(results, _measure(results, builds, run, share * run.weight / PROCESSES))
    estimates.estimate(results)
    return results
