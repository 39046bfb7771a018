"""Runs kummer-bench as often as the face-off needs."""

from __future__ import annotations

import json
import os
import platform
import re
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from generator.table import GROUPS, HYBRIDS, SIGNATURES

from . import bounds, copies, handshakes, programs, trust
from .contests import CONTESTS
from .results import Results, Row

TLS_GROUPS = "X25519 P-256 KL2519 FourQ BKL251 X448 KL448 KL5211"
HYBRID_GROUPS = " ".join(["X25519MLKEM768", *(row.name for row in HYBRIDS)])
COLD_GROUPS = "X25519 KL2519 FourQ BKL251 X448 KL448"
PROCESSES = 5
RETRY_SECONDS = 4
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
    use: programs.Use | None = None  # in place of kummer-bench


def _bench(build: Path, seconds: float, arguments: str, baseline: Path | None = None) -> Any:
    with copies.fresh(build, baseline) as copy:
        command = [str(copy / "kummer-bench"), "--json", f"--seconds={seconds}", *arguments.split()]
        command += [f"--baseline={copy / 'baseline'}"] * bool(baseline)
        environment = {**os.environ, "LD_LIBRARY_PATH": str(copy)}
        done = subprocess.run(command, env=environment, stdout=subprocess.PIPE)
    if done.returncode != 0:
        raise RuntimeError(f"kummer-bench {arguments} failed")
    return json.loads(done.stdout)


def _build_for(results: Results, builds: Builds, use: programs.Use) -> tuple[str, Path] | None:
    """The program's full name, and the build for its OpenSSL, if both are here."""
    if releases := use.program.releases(builds.ours):
        own, openssl = releases
        for release, build in (results.openssl, builds.ours), (results.later_openssl, builds.later):
            if build and release.startswith(f"{openssl}."):
                return f"{use.program.name} {own}, OpenSSL {openssl}", build
    return None


def medians(part: str, answers: list[Any]) -> list[Row]:
    """Each row's median over several processes: one alone can be unlucky throughout."""
    unit = statistics.median(answer["results"][0]["per_second"] for answer in answers)
    rows = []
    for same in zip(*(answer["results"] for answer in answers), strict=True):
        middle = sorted(same, key=lambda row: row["u"])[len(same) // 2]
        figures = {
            "per_second": unit / middle["u"],  # each process had a clock rate of its own
            "share": statistics.median(row["share"] for row in same),
            "spread": trust.spread([row["u"] for row in same]),
        }
        if part.endswith("tls"):
            processes = zip(same, (answer["results"] for answer in answers), strict=True)
            figures["speedup"] = statistics.median(handshakes.speedup(*each) for each in processes)
        rows.append(Row(part=part, **middle | figures))
    return trust.with_sums_checked(rows)


def _measure(results: Results, builds: Builds, run: Run, seconds: float) -> list[Row]:
    """Others' figures are kept from the runs of our best backend, to compare like with like."""
    if run.use and (found := _build_for(results, builds, run.use)):
        where = *found, run.use.program.prefix(builds.ours)
        answers = [programs.measure(run.use, *where, seconds / PROCESSES) for _ in range(PROCESSES)]
        return [replace(row, run=run.title) for row in medians(run.part, answers)]
    build, baseline = builds.ours, builds.baseline
    if builds.later and run.part.startswith("later"):
        build, baseline = builds.later, builds.later_baseline
    if not run.part.endswith(("evp", "tls")):
        baseline = None
    arguments = f"{run.options} {run.names}"
    answers = [_bench(build, seconds / PROCESSES, arguments, baseline) for _ in range(PROCESSES)]
    rows = medians(run.part, answers)[0 if run.part == "evp" else 1 :]  # U is listed once
    is_best = answers[0]["backend"] == results.backend
    kept = [row for row in rows if row.backend or is_best]
    if run.part.endswith("evp"):  # where a share says all
        kept = [row for row in kept if row.code != "baseline"]
    return [replace(row, run=run.title) for row in kept]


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
        *(
            Run(use.title, "programs", use.weight, "", use=use)
            for use in programs.USES
            if _build_for(results, builds, use)
        ),
    ]


def _settle(results: Results, builds: Builds, run: Run, doubtful: list[Row]) -> None:
    """Times these rows again, with few others, which gives each more turns."""
    names = {row.algorithm for row in doubtful} & OURS_AND_OPENSSLS
    if run.part.endswith("tls"):
        names |= {handshakes.standard_for(name) for name in names}
    narrower = replace(run, names=" ".join(sorted(names)) or "X25519")
    for new in _measure(results, builds, narrower, RETRY_SECONDS):
        for old in doubtful:
            if new.identity == old.identity and trust.improves_on(new, old):
                rate = old.per_second * old.u / new.u  # at the clock rate of the rows around it
                results.rows[results.rows.index(old)] = replace(new, per_second=rate)


def retry(results: Results, builds: Builds, seconds: float) -> None:
    """Measures again what its processes disagreed on, until they agree or the time is up."""
    deadline = time.monotonic() + seconds
    runs = [run for run in _plan(results, builds) if run.title in {row.run for row in results.rows}]
    while runs and trust.doubtful(results.rows) and time.monotonic() < deadline:
        for run in runs:
            doubtful = [row for row in trust.doubtful(results.rows) if row.run == run.title]
            if doubtful and time.monotonic() < deadline:
                print(f"Again, for {len(doubtful)} figures: {run.title}", file=sys.stderr)
                _settle(results, builds, run, doubtful)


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
    for number, run in enumerate(runs, 1):
        print(f"[{number}/{len(runs)}] {run.title}", file=sys.stderr)
        known = {row.identity for row in results.rows}
        rows = _measure(results, builds, run, share * run.weight)
        results.rows += [row for row in rows if row.identity not in known]
    for use in programs.USES:
        if not any(run.use is use for run in runs):
            print(f"Not installed, or not on a build's OpenSSL: {use.title}", file=sys.stderr)
    return results
