"""Replaces a call to a stage by its contract."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from model import Group

from ..contract import Buffer, Contract, Elements, Exact, Input, Masks, Output
from ..machines.base import Footprint
from ..refusal import Refusal
from ..terms import Public
from . import integers, lanes, logic
from .arguments import Arguments
from .formulas import COMPLETED, EXTENDED, NIELS, PAIR, PORNIN
from .lanes import Lane
from .machine import SECRET, Machine

# How to read a contract over a field, by the first pattern that the stage's name has.
MEANINGS: dict[str, Callable[[Lane], Elements]] = {
    r"_ladders?_": lanes.ladder,
    r"_both_": lanes.ladder_and_comb,
    r"binary_look_up_": partial(lanes.points, PAIR),
    r"binary_(sum|join)_": partial(lanes.points, PORNIN),
    r"fourq_(to_niels|select_|table_)": partial(lanes.points, NIELS),
    r"fourq_(add|finish|p[sh]i|double|steps|sum|comb)_": partial(lanes.points, COMPLETED),
    r"_(extend|comb|two_combs|shares|join|sum)_": partial(lanes.points, EXTENDED),
    r"": lanes.formula,
}

_results: dict[Hashable, tuple[logic.Bit, list[Any]]] = logic.table()  # and on which paths


@dataclass
class Stage:
    """A routine that has been proved to keep its contract."""

    name: str
    contract: Contract | Exact
    footprint: Footprint
    memory: dict[Hashable, Any] = field(default_factory=dict)  # of its formulas and its tables

    def run(self, group: Group, machine: Machine) -> None:
        if missing := self.footprint.features - set(machine.features):
            raise Refusal(f"the CPU may lack {', '.join(sorted(missing))}")
        machine.check_timing()
        contract, arguments = self.contract, Arguments(machine, self.contract)
        if isinstance(contract, Exact):
            _run_exact(contract, arguments)
        else:
            self._run_in_field(contract, arguments, group)
        machine.return_with(SECRET, self.footprint.stack)

    def _run_in_field(self, contract: Contract, arguments: Arguments, group: Group) -> None:
        """A compiler may copy a call into both cases of a branch. As only one of them runs, they
        can share their unknowns, and then the cases merge again.
        """
        machine, key = arguments.machine, (self.name, arguments.key())
        path, words = _results.get(key, (logic.TRUE, []))
        if words and logic.both(path, machine.path) == logic.FALSE:
            for at, word in zip(arguments.written(), words, strict=True):
                machine.store(at, word)
            _results[key] = logic.either(path, machine.path), words
            return
        meaning = next(f for pattern, f in MEANINGS.items() if re.search(pattern, self.name))
        cases = [Lane(contract, arguments, group, self.memory, i) for i in range(contract.lanes)]
        results = [x for case in cases for x in zip(contract.result(case.lane), meaning(case))]
        arguments.clear_outputs()
        for place, element in results:
            arguments.put_element(place, element)
        _results[key] = machine.path, [machine.load(at, 8) for at in arguments.written()]


def _run_exact(contract: Exact, arguments: Arguments) -> None:
    inputs = [
        arguments.number(a) if isinstance(a, Buffer) else arguments.count
        for a in contract.arguments
        if isinstance(a, Input | Masks | Public)
    ]
    if not logic.implies(arguments.machine.path, integers.truth(contract.assumes(*inputs))):
        raise Refusal("what its contract assumes may not hold")
    result = contract.result(*inputs)
    outputs = [a for a in contract.arguments if isinstance(a, Output)]
    for output, value in zip(
        outputs, result if isinstance(result, tuple) else [result], strict=True
    ):
        arguments.put_digits(output, value)
