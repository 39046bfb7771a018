"""Proves that one routine keeps its contract, or raises Refusal."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate, cycle
from typing import Any

from . import exact, terms
from .algebra import Algebra, Uncancelled, Vector, add_multiple
from .contract import Case, Contract, Elements, Exact, Output, Place
from .domains.base import Domain
from .domains.bitsliced import Bitsliced
from .domains.carryless import Carryless
from .domains.integers import Integers
from .fields import Polynomial
from .induction import Induction, Trace, trace
from .machines.base import Cells, Footprint, Instruction, Machine
from .refusal import Refusal
from .terms import Public, Term, Value

ATTEMPTS = 12  # at a loop's invariant
# A limit that is 2^-ROOM above what is needed saves attempts. Seldom, that alone overflows.
ROOM, NO_ROOM = 16, 64


def prove(
    contract: Contract | Exact,
    architecture: type[Machine],
    code: list[Instruction],
    constants: Callable[[int, int], bytes],
) -> Footprint:
    Term.made.clear()
    footprint = Footprint(features=set().union(*map(architecture.features, code)))
    if isinstance(contract, Exact):
        assert contract.counts
        for count in contract.counts:
            machine = architecture(contract.arguments_at(count), constants, footprint)
            exact.prove(contract, machine, code, count)
    else:
        _prove_in_a_field(contract, architecture(contract.arguments, constants, footprint), code)
    return footprint


def _prove_in_a_field(contract: Contract, machine: Machine, code: list[Instruction]) -> None:
    run = trace(machine, code, [loop.rounds for loop in contract.loops])
    try:
        _prove_trace(contract, run, ROOM)
    except Uncancelled:
        if not run.loops:
            raise
        _prove_trace(contract, run, NO_ROOM)


def _prove_trace(contract: Contract, run: Trace, room: int) -> None:
    views = [run.last, *(view for loop in run.loops for view in (loop.before, loop.after))]
    results = [view.cells[cell] for view in views for cell in _promised_cells(contract)]
    live = _live_state(
        run.loops, results + [run.last.cells[cell] for cell in _limits(contract, run.last)]
    )
    domain: Domain[Any] = Carryless() if contract.field.is_binary else Integers(live)
    domain = Bitsliced() if contract.field.is_bitsliced else domain
    for loop in run.loops:
        _find_invariant(
            domain, {word: loop.state[word] for word in loop.state if word in live}, room
        )

    _prove_claim("the entry", contract, domain, run.first, contract.start)
    for loop, promise in zip(run.loops, contract.loops):

        def step(case: _Case, view: Machine = loop.before, step: Any = promise.step) -> Elements:
            return step(case, [case.read(view.cells, p) for p in contract.result(case.lane)])

        _prove_claim("each round", contract, domain, loop.after, step)
    _check_limits(contract, domain, run.last)


# ---- Bounds ----


def _promised_cells(contract: Contract) -> list[Public]:
    places = (place for lane in range(contract.lanes) for place in contract.result(lane))
    return [Public(buffer) + offset for place in places for buffer, offset, _ in place]


def _limits(contract: Contract, last: Machine) -> dict[Public, int]:
    """Of the outputs' words, but for those whose length alone keeps them within it."""
    outputs = (
        a for a in contract.arguments if isinstance(a, Output) and min(a.limits) < terms.WORD
    )
    return {
        Public(output.name, offset): limit
        for output in outputs
        for offset, limit in zip(output.offsets, cycle(output.limits))
        if limit < 2 ** min(terms.width(last.cells[Public(output.name, offset)]), 64) - 1
    }


def _live_state(loops: Sequence[Induction], roots: list[Value]) -> set[Term]:
    """The terms that can reach the roots, through any number of rounds."""
    sources = {word: values for loop in loops for word, values in loop.state.items()}
    live: set[Term] = set()
    while found := terms.cone(roots, live):
        live.update(found)
        roots = [value for term in found if term.op == "state" for value in sources[term]]
    return live


def _find_invariant(
    domain: Domain[Any], state: dict[Value, tuple[Value, Value]], room: int
) -> None:
    """Finds limits for the state that a round keeps to, and leaves the domain assuming them.

    They must be tight, as the code's constants may leave no room above the least that hold.
    """
    firsts = [first.high for first in domain.evaluate(first for first, _ in state.values())]
    limits = [max(first, 2**20) for first in firsts]  # any guess will do
    for attempt in range(ATTEMPTS):
        domain.assume(dict(zip(state, limits)))
        followers = domain.evaluate(following for _, following in state.values())
        needs = [max(first, following.high) for first, following in zip(firsts, followers)]
        passed = [word for word, need, limit in zip(state, needs, limits) if need > limit]
        is_tight = all(limit <= need + (need >> 12) for need, limit in zip(needs, limits))
        if not passed and (is_tight or attempt > 2):
            return
        # A little room saves attempts, but the code may count on a word's length.
        limits = [min(need + (need >> room), 2 ** need.bit_length() - 1) for need in needs]
    writer = getattr(state[passed[0]][1], "instruction", None)
    raise Refusal("the invariant: this word keeps growing", writer)


def _check_limits(contract: Contract, domain: Domain[Any], last: Machine) -> None:
    for cell, limit in _limits(contract, last).items():
        (number,) = domain.evaluate([last.cells[cell]])
        if number.high > limit:
            claim = f"the exit: {cell} may reach {number.high:#x}, but its limit is {limit:#x}"
            raise Refusal(claim, last.writers.get(cell))


# ---- Algebra ----


class _Undecided(Exception):
    """A secret bit that the case does not fix yet."""


class _Case(Case):
    def __init__(
        self,
        contract: Contract,
        domain: Domain[Any],
        inputs: Cells,
        lane: int,
        bits: dict[Any, bool],
    ) -> None:
        self.field, self.domain, self.inputs = contract.field, domain, inputs
        self.lane, self.bits = lane, bits
        self.algebra = Algebra(contract.field, self._is_set)

    def _is_set(self, bit: Hashable) -> bool:
        if bit not in self.bits:
            raise _Undecided(bit)
        return self.bits[bit]

    def bit(self, buffer: str, offset: Public | int) -> bool:
        return self._is_set(Public(buffer) + offset)

    def element(self, place: Place) -> Polynomial:
        return self.read(self.inputs, place)

    def abbreviated(self, elements: Elements) -> Elements:
        return [self.algebra.abbreviate(element) for element in elements]

    def assume(self, element: Polynomial, value: Polynomial) -> None:
        self.algebra.substitute(element, value)

    def read(self, cells: Cells, place: Place) -> Polynomial:
        numbers = self.domain.evaluate(
            cells[Public(buffer) + offset] for buffer, offset, _ in place
        )
        total: Vector = {}
        for number, (_, _, weight) in zip(numbers, place):
            form = self.domain.form(number)
            add_multiple(total, {atom: self.field.constant(c) for atom, c in form.items()}, weight)
        return self.algebra.polynomial(total)


def _prove_claim(
    claim: str,
    contract: Contract,
    domain: Domain[Any],
    view: Machine,
    expected: Callable[[_Case], Elements | None],
) -> None:
    """In every lane and every case, the view's result is as expected."""
    cases: list[tuple[int, dict[Any, bool]]] = [(lane, {}) for lane in range(contract.lanes)]
    while cases:
        lane, bits = cases.pop()
        case = _Case(contract, domain, Cells(view.buffers), lane, bits)
        try:
            if (wanted := expected(case)) is not None:
                _compare(contract, case, view, wanted)
        except _Undecided as undecided:
            cases += [(lane, bits | {undecided.args[0]: value}) for value in (False, True)]
        except Refusal as refusal:
            if isinstance(refusal, Uncancelled) and domain.suspects:
                first = next(iter(domain.suspects.values()))  # the likely cause of the rest
                raise Uncancelled(f"{claim}: this may overflow, and lose a carry", first) from None
            raise type(refusal)(f"{claim}: {refusal.claim}", refusal.instruction) from None


def _compare(contract: Contract, case: _Case, view: Machine, wanted: Elements) -> None:
    scale, sizes = None, contract.point_size
    firsts = set(accumulate([sizes] * len(wanted) if isinstance(sizes, int) else sizes))
    for i, (place, element) in enumerate(zip(contract.result(case.lane), wanted, strict=True)):
        found, right = case.read(view.cells, place), Polynomial.of(contract.field, element)
        if i in firsts:
            scale = None
        if contract.point_size and scale is None:
            shared = found.terms.keys() & right.terms.keys()
            scale = next((found.terms[m] / right.terms[m] for m in shared), None)
        if (found - (right if scale is None else right * scale)).terms:
            writer = view.writers.get(Public(place[0][0]) + place[0][1])
            raise Refusal(f"element {i} of lane {case.lane} is not the specification's", writer)
