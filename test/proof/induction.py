"""Runs a routine for all counts at once.

A routine is straight-line code and counted loops. At the head of a loop each cell is unchanged, or
public and moving by a stride, or an unknown word of *state*. One run of the body confirms that.

Nothing says what the state means, so the routine's own exit does: the *view* of a machine is the
output that it would give if no more rounds were run. The last view is the real output.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from . import terms
from .machines.base import BRANCH, Instruction, Machine
from .refusal import Refusal
from .terms import ROUND, Public, Term, Value


@dataclass
class Induction:
    state: dict[Value, tuple[Value, Value]]  # each unknown's first value, and its next
    before: Machine  # the views on each side of a round
    after: Machine


@dataclass
class Trace:
    first: Machine  # the view before any round
    loops: list[Induction]
    last: Machine


def _blocks(code: list[Instruction]) -> list[list[Instruction]]:
    """Straight-line code at the even indices, and loops at the odd ones."""
    index = {instruction.address: i for i, instruction in enumerate(code)}
    blocks, done = [], 0
    for i, instruction in enumerate(code):
        if instruction.target is not None:
            head = index.get(instruction.target, -1)
            if not done <= head <= i:
                raise Refusal("constant time: the branch does not close a loop", instruction)
            blocks += [code[done:head], code[head : i + 1]]
            done = i + 1
    return [*blocks, code[done:]]


def _view(machine: Machine, straight_blocks: Sequence[list[Instruction]]) -> Machine:
    machine = machine.fork()
    for block in straight_blocks:
        machine.run(block)
    return machine


class _Head:
    """A description of the machine at the head of a loop, which holds in every round."""

    def __init__(self, entry: Machine, body: list[Instruction], rounds: Public) -> None:
        self.entry, self.body, self.rounds = entry, body, rounds
        self.strides: dict[Hashable, int] = {}
        self.unknowns: dict[Hashable, Value] = {}
        while self._weaken():
            pass

    def machine(self, rounds_done: Public, last_round: Public) -> Machine:
        machine = self.entry.fork()
        machine.last_round = last_round
        machine.cells.update(self.unknowns)
        for cell, stride in self.strides.items():
            machine.cells[cell] = terms.wrap(terms.add(machine.cells[cell], rounds_done * stride))
        return machine

    def _weaken(self) -> bool:
        """Runs a round, and gives up whatever it does not keep. Returns whether there was any."""
        self.after = self.machine(ROUND, self.rounds - 1)
        self.after.run(self.body)
        # The next round starts with this one's stores behind it.
        is_weaker = self.after.writers.keys() != self.entry.writers.keys()
        self.entry.writers = dict(self.after.writers)
        expected = self.machine(ROUND + 1, self.rounds - 1).cells
        for cell, value in self.after.cells.items():
            if cell in self.unknowns or value == expected[cell]:
                continue
            is_weaker = True
            first = self.entry.cells[cell]
            is_public = not isinstance(value, Term) and not isinstance(first, Term)
            stride = terms.wrap(terms.sub(value, first)) if is_public else None
            if isinstance(stride, int) and cell not in self.strides:
                self.strides[cell] = stride
            else:
                self.strides.pop(cell, None)
                name = self.body[0].address, cell
                self.unknowns[cell] = terms.leaf("state", name, self.entry.widest)
        return is_weaker

    def check_rounds(self) -> None:
        """The branch must test a small multiple of the number of rounds that are left."""
        tested, left = self.after.cells[BRANCH], self.rounds - ROUND - 1
        if isinstance(tested, Term):
            raise Refusal("constant time: the branch may depend on a secret", self.body[-1])
        factor = -Public.of(tested).per_round
        if not 0 < abs(factor) < 2**31 or tested != left * factor:
            raise Refusal(f"the loop does not run {self.rounds} times", self.body[-1])


def trace(machine: Machine, code: list[Instruction], counts: Sequence[Public | int]) -> Trace:
    blocks = _blocks(code)
    straight, bodies = blocks[::2], blocks[1::2]
    if len(bodies) != len(counts):
        raise Refusal(f"the routine has {len(bodies)} loops, and its contract {len(counts)}")
    machine.run(straight[0])
    first, loops = _view(machine, straight[1:]), []
    for i, (body, count) in enumerate(zip(bodies, counts), 1):
        rounds = Public.of(count)
        assert rounds.at(0, 1) >= 1 and rounds.per_count >= 0  # as a loop tests at its end
        head = _Head(machine, body, rounds)
        head.check_rounds()
        state = {
            unknown: (machine.cells[cell], head.after.cells[cell])
            for cell, unknown in head.unknowns.items()
        }
        views = (_view(m, straight[i:]) for m in (head.machine(ROUND, rounds), head.after))
        loops.append(Induction(state, *views))
        machine = head.machine(rounds, Public())
        machine.run(straight[i])
    machine.check_return(code[-1])
    return Trace(first, loops, machine)
