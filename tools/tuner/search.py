"""Breeds one routine's settings: each generation varies the fastest so far, and all then race."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from random import Random

from generator.ir.program import BoundError
from generator.targets import assemble, tuned
from generator.targets.allocate import Frame

from . import model
from .routines import Routine
from .stopwatch import Stopwatch, race

GENERATION, PARENTS = 16, 4
TURNS, FINAL_TURNS = 300, 1500


class Candidate:
    """The routine's longest loop under some settings; or the routine, if it has no loop."""

    def __init__(self, routine: Routine, settings: tuned.Settings) -> None:
        self.settings = {name: x for name, x in settings.items() if x != routine.defaults[name]}
        tuning = tuned.adjust(routine.tuning, settings)
        _, written = assemble.write_blocks(routine.trace(settings), tuning, Frame())
        lines = max(written[1::2] or written, key=len)
        self.watch = Stopwatch([line for line in lines if line[0] != ";"], len(written) > 1)

    @cached_property
    def modelled(self) -> dict[str, float]:
        return model.on_each_core(self.watch.code)

    def excess(self, ceilings: Mapping[str, float]) -> float:
        """By what share it is over on the worst of the modelled cores, or 0."""
        return max(0, *(self.modelled[core] / most - 1 for core, most in ceilings.items()))


def _children(routine: Routine, parents: list[Candidate], share: float) -> list[Candidate]:
    """Each has a new seed, and new values for about this share of the other settings."""
    random, children = Random(), []
    for _ in range(GENERATION):
        changes = {
            name: random.choice(values)
            for name, values in routine.choices.items()
            if name == "seed" or len(values) == 1 or random.random() < share
        }
        with suppress(BoundError):  # not every layout's carries settle
            children.append(Candidate(routine, random.choice(parents).settings | changes))
    return children


def _fastest(
    candidates: list[Candidate], ceilings: Mapping[str, float], turns: int
) -> list[tuple[Candidate, float]]:
    """The best few, with their ticks. Those within the ceilings come first, or else the nearest."""
    best: list[tuple[Candidate, float]] = []
    times = race([candidate.watch for candidate in candidates], turns)
    for entry in sorted(zip(candidates, times), key=lambda entry: entry[1]):
        if sum(candidate.excess(ceilings) == 0 for candidate, _ in best) < PARENTS:
            best.append(entry)
    return sorted(best, key=lambda entry: entry[0].excess(ceilings))[:PARENTS]


def search(routine: Routine, ceilings: Mapping[str, float] | None, tries: int) -> tuned.Settings:
    """Without `ceilings`, the modelled cores must do no worse than under the default settings."""
    untuned, present = Candidate(routine, {}), Candidate(routine, tuned.settings_of(routine.name))
    ceilings = ceilings or untuned.modelled
    parents = [present]
    for done in range(0, tries, GENERATION):
        children = _children(routine, parents, 0.25 if done else 0.6)
        parents = [candidate for candidate, _ in _fastest(parents + children, ceilings, TURNS)]
    winner, _ = _fastest([present, untuned, *parents], ceilings, FINAL_TURNS)[0]
    before, after = race([untuned.watch, winner.watch], FINAL_TURNS)
    cores = [f"{core} {winner.modelled[core] / most:.3f}" for core, most in ceilings.items()]
    print(f"{routine.name}: {after:.1f} ticks, from {before:.1f}; {', '.join(cores)}", flush=True)
    return winner.settings
