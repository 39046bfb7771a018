"""The portable stages of BKL251's bitsliced batch. A slice is two words, with an item in each bit,
and a polynomial over GF(2) has a slice for each coefficient.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..contract import Buffer, Case, Contract, Elements, Exact, InPlace, Input, Place
from ..fields import binary_field
from . import routines

GF2 = replace(binary_field((1, 0)), is_bitsliced=True)
SERVES, SLICE, BLOCK = ["BKL251"], 16, 16


def _contract(formula: Callable[..., Elements], *arguments: Buffer) -> Contract:
    """The formula gets each argument's coefficients, and gives those of all that change."""

    def places(buffer: Buffer, lane: int) -> list[Place]:
        assert isinstance(buffer.end, int)
        return [[(buffer.name, at, GF2.constant(1))] for at in range(8 * lane, buffer.end, SLICE)]

    def start(case: Case) -> Elements:
        return formula(*([*map(case.element, places(x, case.lane))] for x in arguments))

    def result(lane: int) -> list[Place]:
        return [place for x in arguments if isinstance(x, InPlace) for place in places(x, lane)]

    return Contract(SERVES, GF2, arguments, result, start, lanes=SLICE // 8)


def _plus_product(c: Elements, a: Elements, b: Elements) -> Elements:
    total = list(c)
    for i, x in enumerate(a):
        for j, y in enumerate(b):
            total[i + j] += x * y
    return total


@routines(r"kummer_slices_add_product_portable")
def add_product() -> Contract:
    factors = (Input(name, SLICE * BLOCK) for name in "ab")
    return _contract(_plus_product, InPlace("c", SLICE * (2 * BLOCK - 1)), *factors)


@routines(r"kummer_slices_add_0x(\w+)_portable")
def add_multiple(digits: str) -> Contract:
    factor = [int(bit) for bit in reversed(f"{int(digits, 16):b}")]
    total = InPlace("c", SLICE * (BLOCK + len(factor) - 1))
    return _contract(lambda c, a: _plus_product(c, a, factor), total, Input("a", SLICE * BLOCK))


@routines(r"kummer_slices_(running_sums|differences)_portable")
def add_neighbours(job: str) -> Contract:
    """Each of the blocks c1 to c3 gains all that came before it, or only the one before it."""

    def sums(*c: Elements) -> Elements:
        terms = (c[0 if job == "running_sums" else k - 1 : k + 1] for k in (1, 2, 3))
        return [sum(column) for blocks in terms for column in zip(*blocks)]

    changed = (InPlace(f"c{k}", SLICE * BLOCK) for k in (1, 2, 3))
    return _contract(sums, Input("c0", SLICE * BLOCK), *changed)


@routines(r"kummer_slices_swap_portable")
def swap() -> Contract:
    """a and b change places where the two slices of `bits` differ."""

    def swapped(a: Elements, b: Elements, bits: Elements) -> Elements:
        differs = bits[0] + bits[1]
        return [differs * y + (1 - differs) * x for x, y in zip([*a, *b], [*b, *a])]

    pair = (InPlace(name, SLICE * BLOCK) for name in "ab")
    return _contract(swapped, *pair, Input("bits", 2 * SLICE))


@routines(r"kummer_slices_butterfly(\d+)_portable")
def butterfly(digits: str) -> Exact:
    """A step of a transposition: bit i + distance of a and bit i of b change places, for each i
    that lacks the distance's bit.
    """
    distance = int(digits)
    lower = sum(1 << i for i in range(8 * SLICE) if not i & distance)
    upper = lower << distance

    def result(a: Any, b: Any) -> tuple[Any, Any]:
        return a & lower | (b & lower) << distance, b & upper | (a & upper) >> distance

    return Exact(SERVES, [InPlace("a", SLICE), InPlace("b", SLICE)], result)
