"""This family's routines, for the prover and tools/tune."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import chain

from ...ir.program import Program
from ...stages.stage import Stage
from ...stages.unit import Unit
from ...targets.tuned import Settings
from . import stages as routines


def unit(architecture: str) -> Unit:
    found, lists = Unit("fourq", architecture), {"x86": routines.x86, "aarch64": routines.aarch64}

    def every() -> list[routines.Routine]:
        return list(chain(routines.portable(), lists[architecture]() if architecture else ()))

    def trace(name: str, _: Settings) -> Program:
        return next(program for program, _ in every() if program.name == name)

    found.include([Stage(p.name, partial(trace, p.name), tuning) for p, tuning in every()])
    return found


def units(architecture: str) -> dict[str, Callable[[], Unit]]:
    return {"fourq": partial(unit, architecture)}
