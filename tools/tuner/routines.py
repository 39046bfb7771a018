"""Finds a generated x86-64 routine by its symbol, and says what a search may vary in it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache

from generator.families import stages
from generator.ir.program import Program
from generator.stages.stage import Stage
from generator.targets.machine import Tuning
from generator.targets.tuned import Settings

Choices = Mapping[str, Sequence[int]]
SCHEDULES: Choices = {
    "window": (8, 16, 24, 32, 48, 64, 96, 128, 160, 300),
    "regroup": (False, True),
    "reserve": (-12, -6, -3, -1, 0, 1, 2, 3, 4),
    "wider": (0, 1, 2),
    "quick": (-1, 0),
    "slow": (-1, 0, 1, 2),
    "double_by_shift": (False, True),
    "seed": range(1000),
}


@dataclass(frozen=True)
class Routine:
    name: str
    trace: Callable[[Settings], Program]  # a new one each time, as assembling uses it up
    tuning: Tuning
    defaults: Settings
    choices: Choices


@cache
def _stages() -> dict[str, Stage]:
    return {stage.name: stage for stage in stages("x86")}


def find(symbol: str) -> Routine:
    stage = _stages().get(symbol)
    if not stage or not (program := stage.trace({})).target.architecture:
        raise SystemExit(f"tune: no generated x86-64 routine is called {symbol}")
    straight = {"everywhere": (True,)} if len(program.blocks) == 1 else {}
    defaults = asdict(stage.tuning) | {name: values[0] for name, values in stage.choices.items()}
    return Routine(
        symbol, stage.trace, stage.tuning, defaults, {**SCHEDULES, **straight, **stage.choices}
    )
