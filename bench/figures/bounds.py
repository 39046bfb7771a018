"""Counts the main loops' instructions in the built library, and the least time that they allow."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from generator.curves.fourq.lattice import DIGITS
from generator.rows import LadderGroup
from generator.table import GROUPS

from .results import Loop

# The vector units of AMD's cores from Zen 3 on. Zen 4 has half these rates at 512 bits.
OPERATIONS_A_CYCLE = 4
MULTIPLIES_A_CYCLE = 2
CARRY_LESS_A_CYCLE = 0.5

LADDERS = {group.name: group for group in GROUPS if isinstance(group, LadderGroup)}
PRIME_CURVES = ("KL2519", "X25519", "KL2663", "KL448", "X448", "KL5211", "M1504058")


def _main_loop(library: Path, function: str) -> list[tuple[str, str]]:
    """The mnemonics and operands under the longest backward branch, if there is one."""
    command = ["objdump", f"--disassemble={function}", "--no-show-raw-insn", str(library)]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    lines = re.findall(r"^ *(\w+):\t(\w+) *(.*)", text, re.M)
    code = [(int(address, 16), name, operands) for address, name, operands in lines]
    jumps = [(int(to.split()[0], 16), at) for at, name, to in code if name.startswith("j")]
    if not jumps:
        return []
    start, end = max(jumps, key=lambda jump: jump[1] - jump[0])
    return [(name, operands) for at, name, operands in code if start <= at <= end]


def _takes_a_unit(name: str, operands: str) -> bool:
    """Loads, stores, copies and zeroing do not."""
    zeroes = name.startswith("vpxor") and len(set(operands.split(","))) == 1
    return name.startswith("v") and not name.startswith("vmov") and not zeroes


def _kernels(build: Path, backend: str) -> dict[str, str]:
    """Which one serves a backend depends on the CPU, so the trace is asked."""
    command = [str(build / "kummer-bench"), "-t0", "-oderive", f"--backend={backend}"]
    command += [*PRIME_CURVES, "BKL251"]
    traced = {**os.environ, "KUMMER_TRACE": "1"}
    trace = subprocess.run(command, env=traced, capture_output=True, text=True, check=True).stderr
    return dict(re.findall(r"(\S+) derive kernel=(\w+)", trace))


def _loops(build: Path, backend: str) -> Iterator[tuple[str, str, str, float]]:
    """(algorithm, operation, function, rounds for each operation)"""
    kernels = _kernels(build, backend)
    for group in (LADDERS[name] for name in PRIME_CURVES):
        function = f"{group.symbol}_ladder_{kernels[group.name]}"
        yield group.name, "derive", function, group.scalar.bits
    binary_rounds = LADDERS["BKL251"].scalar.bits
    binary = kernels["BKL251"].replace("icelake", "avx512")  # whose ladder it borrows
    yield "BKL251", "derive", f"binary_ladder_{binary}", binary_rounds
    if backend == "ifma":
        # The top digit starts the sum.
        yield "FourQ", "derive", "fourq_double_and_add_ifma", DIGITS - 1
        yield "BKL251", "derive-batch", "binary_four_ladders_gfni", binary_rounds / 4
    lanes = 4 if backend == "avx2" else 8
    for group in (LADDERS[name] for name in PRIME_CURVES[:2]):
        function = f"{group.symbol}_ladder_{backend}x{lanes}"
        yield group.name, "derive-batch", function, group.scalar.bits / lanes


def count(build: Path, backend: str) -> Iterator[Loop]:
    """For x86-64. bench/arm-model does the like for aarch64."""
    for algorithm, operation, function, rounds in _loops(build, backend):
        code = _main_loop(build / "libkummer.so", f"kummer_{function}")
        if not code:  # a kernel may borrow another's routine
            print(f"No bound for {algorithm}: kummer_{function} has no loop", file=sys.stderr)
            continue
        busy = [name for name, operands in code if _takes_a_unit(name, operands)]
        carry_less = sum(name.startswith("vpclmul") for name in busy)
        multiplies = sum(name.startswith(("vpmul", "vpmadd")) for name in busy)
        cycles = max(
            len(busy) / OPERATIONS_A_CYCLE,
            multiplies / MULTIPLIES_A_CYCLE,
            carry_less / CARRY_LESS_A_CYCLE,
        )
        yield Loop(
            algorithm, operation, backend, len(busy), multiplies + carry_less, rounds * cycles
        )
