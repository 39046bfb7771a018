"""Proves that a stage's outputs are the integers that an Exact contract gives.

Its loop, if it has one, is unrolled for each count. The claims then go to the solver; but one about
products of unknowns is an identity of polynomials.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from . import solver, terms
from .algebra import Algebra
from .contract import Buffer, Exact, Input, MaskOutput, Masks, Output
from .domains.integers import Integers
from .fields import prime_field
from .machines.base import BRANCH, Cells, Instruction, Machine
from .refusal import Refusal
from .remainders import is_remainder
from .symbolic import Integer, value_of
from .terms import Public, Term, Value

MOST_ROUNDS = 1000
LARGE_PRIME = 2**1279 - 1  # integers that are congruent modulo this, and closer than it, are equal


def prove(contract: Exact, machine: Machine, code: list[Instruction], count: int) -> None:
    """For a machine that has the contract's arguments at that count."""
    _unroll(machine, code)
    arguments = contract.arguments_at(count)
    inputs = list(_inputs(arguments, Cells(machine.buffers)))
    outputs = [argument for argument in arguments if isinstance(argument, Output)]
    results, given = contract.result(*inputs), value_of(contract.assumes(*inputs))
    for output, result in zip(outputs, results if len(outputs) > 1 else [results], strict=True):
        cells = [Public(output.name, offset) for offset in output.offsets]
        for cell, found, wanted in _claims(output, cells, machine.cells, result):
            if not _is_equal(found, wanted, given):
                raise Refusal(f"the result at {cell} is not the specification's")
        for i, cell in enumerate(cells):
            word, limit = machine.cells[cell], output.limits[i % len(output.limits)]
            is_short = 2 ** terms.width(word) <= limit + 1
            if not is_short and not solver.always(terms.less(word, limit + 1), given):
                raise Refusal(f"{cell} may pass its limit", machine.writers.get(cell))


def _unroll(machine: Machine, code: list[Instruction]) -> None:
    index = {instruction.address: i for i, instruction in enumerate(code)}
    start = rounds = 0
    while branch := next((each for each in code[start:] if each.target is not None), None):
        machine.run(code[start : index[branch.address] + 1])
        tested, head = machine.cells[BRANCH], index.get(branch.target or 0, len(code))
        if not isinstance(tested, int):
            raise Refusal("constant time: the branch may depend on a secret", branch)
        if head > index[branch.address] or (rounds := rounds + 1) > MOST_ROUNDS:
            raise Refusal("the branch does not close a short loop", branch)
        start = head if tested else index[branch.address] + 1
    machine.run(code[start:])
    machine.check_return(code[-1])


def _inputs(arguments: Sequence[Buffer | int], cells: Cells) -> Iterator[Integer | int]:
    for argument in arguments:
        if isinstance(argument, int):
            yield argument
        elif isinstance(argument, Masks):
            masks = (Public(argument.name, offset) for offset in argument.offsets)
            yield Integer(terms.join((terms.choice(mask, 1, 0) for mask in masks), 1))
        elif isinstance(argument, Input):
            words = (cells[Public(argument.name, offset)] for offset in argument.offsets)
            yield Integer(terms.join(words, 64))


def _claims(
    output: Output, places: list[Public], cells: Cells, result: Any
) -> Iterator[tuple[Public, Value, Value]]:
    """Where it is, what is there, and what should be."""
    words = [cells[place] for place in places]
    if isinstance(output, MaskOutput):
        each, size = 8 // output.copies, 8 * output.copies
        if not isinstance(result, list):
            yield places[0], 0, value_of(result >> each * len(words))
            result = [result >> i & 1 for i in range(each * len(words))]
        bits = [value_of(bit) for bit in result]
        assert len(bits) == each * len(words)
        yield from ((places[0], 0, terms.shr(bit, 1)) for bit in bits)
        for i, place in enumerate(places):
            masks = (terms.mul(bit, 2**size - 1) for bit in bits[each * i : each * (i + 1)])
            yield place, words[i], terms.join(masks, size)
    elif isinstance(result, list):
        yield from zip(places, words, map(value_of, result), strict=True)
    else:
        yield places[0], terms.join(words, 64), value_of(result)


def _is_equal(found: Value, wanted: Value, given: Value) -> bool:
    if found == wanted:
        return True
    if isinstance(wanted, Term) and wanted.op == "mod" and wanted.args[0].width < terms.SIGNED:
        return is_remainder(found, wanted.args[0], wanted.args[1], given)
    if any(map(terms.is_product_of_unknowns, terms.cone([wanted]))):
        return _is_identity(found, wanted)
    return solver.always(terms.equal(found, wanted), given)


def _is_identity(a: Value, b: Value) -> bool:
    def no_masks(bit: object) -> bool:
        raise Refusal("a product depends on a mask")

    field = prime_field(LARGE_PRIME)
    (difference,) = Integers().evaluate([terms.sub(a, b)])
    vector = {atom: field.constant(c) for atom, c in difference.form.items()}
    is_close = difference.low > -LARGE_PRIME and difference.high < LARGE_PRIME
    return is_close and not Algebra(field, no_masks).polynomial(vector).terms
