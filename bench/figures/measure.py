"""Runs kummer-bench as often as the face-off needs."""

from __future__ import annotations

import json
import os
import platform
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from generator.table import HYBRIDS

from . import bounds, nginx
from .results import Results, Row

TLS_GROUPS = ("X25519", "P-256", "KL2519", "FourQ", "BKL251", "X448", "KL448", "KL5211")
NGINX_WEIGHT = 4
PROCESSES = 5


@dataclass(frozen=True)
class Run:
    title: str
    part: str
    weight: float  # its share of the time
    arguments: str


def _bench(build: Path, seconds: float, arguments: str) -> Any:
    command = [str(build / "kummer-bench"), "--json", f"--seconds={seconds}", *arguments.split()]
    done = subprocess.run(command, stdout=subprocess.PIPE)
    if done.returncode != 0:
        raise RuntimeError(f"kummer-bench {arguments} failed")
    return json.loads(done.stdout)


def _median(build: Path, seconds: float, arguments: str) -> Any:
    """Each row's median over several processes: one alone can be unlucky throughout."""
    answers = [_bench(build, seconds / PROCESSES, arguments) for _ in range(PROCESSES)]
    rows = zip(*(answer["results"] for answer in answers), strict=True)
    middles = [sorted(same, key=lambda row: row["u"])[PROCESSES // 2] for same in rows]
    for row in middles:  # each process had a clock rate of its own
        row["per_second"] = middles[0]["per_second"] / row["u"]
    return {**answers[0], "results": middles}


def _cpu() -> str:
    fields = dict(re.findall(r"^(\w[\w ]*?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.M))
    if "model name" not in fields:
        return platform.machine()
    return (
        f"{fields['model name']} (family {fields.get('cpu family')}, model {fields.get('model')})"
    )


def _plan(results: Results) -> list[Run]:
    """Batches get runs of their own: their long rounds would leave the rest few turns."""
    runs = []
    for backend in results.backends:
        options = f"--backend={backend}" + " --peers" * (backend == results.backend)
        runs += [
            Run(backend, "evp", 5, f"{options} -o keygen,derive,sign,verify,encap,decap"),
            Run(f"{backend}, batches", "evp", 3, f"{options} -o keygen-batch,derive-batch"),
        ]
    if tuple(map(int, results.openssl.split(".")[:2])) >= (3, 5):
        runs += [Run("hybrids", "evp", 1, "-o all " + " ".join(row.name for row in HYBRIDS))]
    threads = f"--threads={len(os.sched_getaffinity(0))} X25519 KL2519"
    return [
        *runs,
        Run("each kernel", "kernels", 8, "--kernels"),
        Run("handshakes and loading", "tls", 8, "--tls " + " ".join(TLS_GROUPS)),
        Run("threads", "threads", 2, threads),
        Run("handshakes on threads", "threads", 2, f"{threads} --tls -o tls-both"),
    ]


def _keep(results: Results, run: Run, answer: Any) -> None:
    """Others' figures are kept from the runs of our best backend, to compare like with like."""
    for number, fields in enumerate(answer["results"]):
        row = Row(part=run.part, **fields)
        if not row.backend and answer["backend"] != results.backend:
            continue
        if number > 0 or (run.part == "evp" and not results.others("derive")):
            results.rows.append(row)


def everything(build: Path, seconds: float) -> Results:
    first = _bench(build, 0.3, "-o derive KL2519")
    results = Results(_cpu(), first["openssl"], first["backend"])
    for backend in results.backends[1:]:
        results.loops += bounds.count(build / "libkummer.so", backend)
    runs = _plan(results)
    share = seconds / (sum(run.weight for run in runs) + NGINX_WEIGHT)
    for number, run in enumerate(runs, 1):
        print(f"[{number}/{len(runs) + 1}] {run.title}", file=sys.stderr)
        _keep(results, run, _median(build, share * run.weight, run.arguments))
    obstacle = nginx.obstacle(results.openssl)
    print(f"[{len(runs) + 1}/{len(runs) + 1}] nginx", obstacle, file=sys.stderr)
    if not obstacle:
        results.rows += nginx.measure(build, share * NGINX_WEIGHT)
    return results
