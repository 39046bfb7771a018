"""Puts a finished AVX-512 loop's instructions in another order, and renames its registers to suit.

The last few cycles depend on which pipe a core hands each instruction to, which no model here
predicts. So tools/tune finds orders by timing them, and orders.json keeps them.
"""

from __future__ import annotations

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

FILE = Path(__file__).with_name("orders.json")
REGISTERS = 32
REGISTER = re.compile(r"(?<=[xyz]mm)\d+")
# These add to their first operand, so a run of them on one total may come in any order.
ACCUMULATING = ("vpmadd52luq", "vpmadd52huq")
UPDATING = (*ACCUMULATING, "vpternlogq")


@dataclass(frozen=True)
class Instruction:
    """A variable is what one register holds from when it is overwritten to its last use."""

    template: str  # with %d for each register's number
    variables: tuple[int, ...]

    def spell(self, registers: Sequence[int]) -> str:
        return self.template % tuple(registers[variable] for variable in self.variables)


class Loop:
    """The state is in the first `homes` registers, and enters as the first variables.

    A zero or a constant is not in `steps`: it is `fetched` just before the step that first uses it.
    """

    def __init__(self, lines: Sequence[str], homes: int) -> None:
        self.lines = [line for line in lines if not line.startswith(";")]
        self.steps: list[Instruction] = []
        self.fetched: dict[int, Instruction] = {}
        self.after: list[set[int]] = []  # for each step, those that must come first
        self.homes = self.variables = homes
        self._held = {register: register for register in range(homes)}
        self._uses: dict[int | str, list[tuple[int, str]]] = defaultdict(list)
        for line in self.lines:
            self._add(line)
        self.leaving = [self._held[home] for home in range(homes)]
        for variable in sorted(self.fetched.keys() - self._uses):  # only the next round uses it
            self._append(self.fetched.pop(variable), [])

    def _add(self, line: str) -> None:
        mnemonic, first = line.split()[:2]
        numbers, template = list(map(int, REGISTER.findall(line))), REGISTER.sub("%d", line)
        is_zero = mnemonic.startswith("vpxor") and len(set(numbers)) == 1 and "[" not in line
        is_merged = "{" in first and mnemonic != "vpblendmq"  # whose mask chooses between sources
        is_store, is_update = "[" in first, mnemonic in UPDATING or is_merged
        variables = [self._held[n] for n in numbers[1:] if not is_zero]
        if not is_store and not is_update:
            self._held[numbers[0]], self.variables = self.variables, self.variables + 1
        variables.insert(0, self._held[numbers[0]])
        if is_zero:  # only this spelling reaches every register
            self.fetched[variables[0]] = Instruction(
                "vpxorq xmm%d, xmm%d, xmm%d", (*variables,) * 3
            )
        elif mnemonic == "vmovdqu64" and "[.c" in line:
            self.fetched[variables[0]] = Instruction(template, (*variables,))
        else:
            kind = "read" if is_store else "add" if mnemonic in ACCUMULATING else "write"
            uses: list[tuple[int | str, str]] = [(variables[0], kind)]
            uses += [(variable, "read") for variable in variables[1:]]
            uses += [(at, "write" if is_store else "read") for at in re.findall(r"\[.*]", line)]
            self._append(Instruction(template, (*variables,)), uses)

    def _append(self, step: Instruction, uses: list[tuple[int | str, str]]) -> None:
        """Two uses of a variable or an address keep their order, unless both read or both add."""
        pairs = ((kind, *earlier) for place, kind in uses for earlier in self._uses[place])
        self.after.append({i for kind, i, other in pairs if kind != other or kind == "write"})
        for place, kind in uses:
            self._uses[place].append((len(self.steps), kind))
        self.steps.append(step)

    @property
    def fingerprint(self) -> int:
        return zlib.crc32("\n".join(self.lines).encode())

    def _registers(self, steps: Sequence[Instruction]) -> list[int]:
        """Each variable takes the lowest register that is free for as long as it needs one.

        tools/tuner/anneal.c has the same rule.
        """
        first, last = dict[int, int](), dict.fromkeys(range(self.homes), -1)
        for time, step in enumerate(steps):
            for variable in step.variables:
                first.setdefault(variable, time)
                last[variable] = time
        spare = REGISTERS - self.homes
        # A step may write the register that it is the last to read, but a fetch comes earlier.
        start = {v: -1 if v < self.homes else 2 * first[v] - (v in self.fetched) for v in last}
        free_from = [2 * last[home] for home in range(self.homes)] + [-1] * spare
        free_until = [start[v] for v in self.leaving] + [2 * len(steps)] * spare
        registers = list(range(self.variables))
        for variable in sorted(range(self.homes, self.variables), key=start.__getitem__):
            end = 2 * last[variable]
            fitting = [r for r in range(REGISTERS) if end <= free_until[r]]
            if variable in self.leaving:
                fitting = [self.leaving.index(variable)]
            register = next((r for r in fitting if free_from[r] <= start[variable]), None)
            if register is None:
                raise ValueError("the order needs too many registers")
            registers[variable], free_from[register] = register, end
        return registers

    def in_order(self, order: Sequence[int]) -> list[str]:
        place = {step: i for i, step in enumerate(order)}
        if sorted(order) != list(range(len(self.steps))) or any(
            place[earlier] > place[step] for step in order for earlier in self.after[step]
        ):
            raise ValueError("the order changes the loop's meaning")
        steps, waiting, lines = [self.steps[i] for i in order], dict(self.fetched), []
        registers = self._registers(steps)
        for step in steps:
            fetches = [waiting.pop(v) for v in step.variables if v in waiting]
            lines += [instruction.spell(registers) for instruction in (*fetches, step)]
        return lines


def _read() -> dict[str, list[int]]:
    """For each routine, its loop's fingerprint and then the order."""
    return json.loads(FILE.read_text())


def kept_order(routine: str, loop: Loop) -> list[int] | None:
    """None if there is none, or if the loop has changed since it was found."""
    fingerprint, *order = _read().get(routine, [-1])
    return order if fingerprint == loop.fingerprint else None


def reordered(routine: str, lines: list[str], homes: int) -> list[str]:
    if routine not in _read():
        return lines
    loop = Loop(lines, homes)
    return loop.in_order(order) if (order := kept_order(routine, loop)) else lines


def keep(routine: str, loop: Loop, order: Sequence[int]) -> None:
    found = sorted((_read() | {routine: [loop.fingerprint, *order]}).items())
    lines = [f'  "{name}": {json.dumps(own, separators=(",", ":"))}' for name, own in found]
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
