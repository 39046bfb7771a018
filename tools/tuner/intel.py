"""Finds the settings and the order of a routine for Intel's cores in llvm-mca, on any CPU."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from random import Random
from typing import TypeVar

from generator.ir.program import BoundError
from generator.targets import tuned
from generator.targets.x86 import reorder

from .anneal import loop_of, mover
from .routines import Routine

# Two models, so that a search cannot lean on the quirks of one.
CORES = "icelake-server", "sapphirerapids"
ROUNDS, GENERATION = 5, 24
T = TypeVar("T")


def _cycles(loops: Sequence[list[str]], core: str) -> list[float]:
    regions = ("\n".join(["# LLVM-MCA-BEGIN", *lines, "# LLVM-MCA-END"]) for lines in loops)
    text = re.sub(r"\[\.c\d+]", "[rdi]", "\n".join([".intel_syntax noprefix", *regions, ""]))
    command = ["llvm-mca-19", "-mtriple=x86_64", f"-mcpu={core}", f"-iterations={ROUNDS}"]
    command += ["-all-views=false", "-summary-view"]
    report = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    return [int(total) / ROUNDS for total in re.findall(r"Total Cycles: +(\d+)", report)]


def _climb(best: T, vary: Callable[[T], T], spell: Callable[[T], list[str]], tries: int) -> T:
    """Each generation varies the fastest so far."""
    for _ in range(0, tries, GENERATION):
        candidates, loops = [], []
        for candidate in *(vary(best) for _ in range(GENERATION)), best:
            with suppress(BoundError, ValueError):  # its carries or its registers do not suffice
                loops.append(spell(candidate))
                candidates.append(candidate)
        if not candidates:
            raise SystemExit("tune: the loop has no register to spare for another order")
        totals = list(map(sum, zip(*(_cycles(loops, core) for core in CORES))))
        best = candidates[totals.index(min(totals))]
    return best


def improve(routine: Routine, tries: int) -> None:
    """An order is quicker to try than settings are, so it gets four times the tries."""
    random = Random()

    def vary(settings: tuned.Settings) -> tuned.Settings:
        changed = (name for name in routine.choices if random.random() < 0.3)
        return settings | {name: random.choice(routine.choices[name]) for name in changed}

    def spell(settings: tuned.Settings) -> list[str]:
        loop = loop_of(routine, settings)
        return loop.in_order(reorder.kept_order(routine.name, loop) or range(len(loop.steps)))

    settings = _climb(tuned.settings_of(routine.name), vary, spell, tries)
    loop = loop_of(routine, settings)
    first = reorder.kept_order(routine.name, loop) or list(range(len(loop.steps)))
    move = mover(loop)
    order = _climb(first, lambda each: move(each, random.randint(1, 12)), loop.in_order, 4 * tries)
    tuned.keep(routine.name, {k: x for k, x in settings.items() if x != routine.defaults[k]})
    reorder.keep(routine.name, loop, order)
    cores = (f"{core} {_cycles([loop.in_order(order)], core)[0]:.1f}" for core in CORES)
    print(f"{routine.name}: {', '.join(cores)}", flush=True)
