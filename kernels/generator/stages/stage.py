"""A stage: one compiled program, which operations call."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from ..ir.program import Program
from ..targets.machine import Tuning
from ..targets.tuned import Settings
from .kernel import Kernel


@dataclass(frozen=True)
class Stage:
    """A routine that operations share by its name. It is traced only if one of them calls it."""

    name: str
    trace: Callable[[Settings], Program] = field(compare=False)  # under what tools/tune has found
    tuning: Tuning = Tuning()
    meaning: str = ""  # if given, it tells two stages apart that have one name by mistake
    # What tools/tune may vary beside the schedule: each setting's values, with the default first.
    choices: Mapping[str, Sequence[int]] = field(default_factory=dict, compare=False)


def word_stage(
    kernel: Kernel,
    stem: str,
    arguments: Sequence[str],
    meaning: str,
    body: Callable[[Program], None],
) -> Stage:
    """kummer_STEM_mulx, _a64 or _portable, which all of an architecture's kernels share."""
    name = f"kummer_{stem}_{kernel.word_suffix}"

    def trace(_: Settings) -> Program:
        program = Program(name, kernel.word_target, arguments, True, meaning)
        body(program)
        return program

    return Stage(name, trace, meaning=meaning)
