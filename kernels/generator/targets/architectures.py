"""Writes a file of assembly for an architecture, as cmake/Kernels.cmake names it."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from ..ir.program import Program
from . import assemble
from .aarch64 import gas, machines
from .allocate import Frame
from .machine import Tuning
from .x86 import nasm

ARCHITECTURES = {
    "x86": (assemble.routine, nasm.source, "asm"),
    "aarch64": (machines.routine, gas.source, "S"),
}


def routine(program: Program, tuning: Tuning) -> tuple[str, int]:
    """Its text, and the bytes of its frame."""
    frame = Frame()
    return ARCHITECTURES[program.target.architecture][0](program, tuning, frame), frame.bytes


def write_file(stem: Path, architecture: str, routines: Iterable[str]) -> None:
    _, source, suffix = ARCHITECTURES[architecture]
    stem.with_suffix(f".{suffix}").write_text(source(routines))
