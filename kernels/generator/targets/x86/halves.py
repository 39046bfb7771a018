"""Runs a routine of four lanes twice at once: in the lower and the upper half of 512-bit registers.

The program is that of one run. Behind each pointer, the upper half's data lie a fixed number of
bytes after the lower half's, in the same layout. The two share only their counts.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial

from ...ir.program import Lanes, Program, Value
from ..machine import Machine
from .machines import IFMA_YMM
from .vector import SWAP_NEIGHBOURS, WIDENING, Vectors

SCRATCH = "ymm31"  # for the upper half of a broadcast
UPPER_INDICES = 8 | 8 << 32  # vpermd counts 32-bit words from the bottom of the whole register


def _in_both_halves(indices: Value) -> Value:
    """The constants among which a permutation's indices are chosen, for all eight lanes."""
    if indices.op == "constant":
        both = (*indices.detail, *(index + UPPER_INDICES for index in indices.detail))
        return replace(indices, detail=both)
    if indices.op == "select":
        if_clear, mask, if_set = indices.args
        indices.args = _in_both_halves(if_clear), mask, _in_both_halves(if_set)
    return indices


def _as_merge(value: Value) -> None:
    """vshufi64x2 cannot take a pair from each of two registers in each half. So one pair stays."""
    (a, b), (first, second) = value.args, value.detail
    assert first == second, "only the lower pairs, or only the upper"
    value.op = "permute_into"
    value.args, value.detail = (
        ((b, a), ((0, 1), (2, 3) * 2)) if first else ((a, b), ((2, 3), (0, 1) * 2))
    )


class Halves(Vectors):
    def __init__(self, apart: Mapping[str, int], program: Program) -> None:
        wide = copy(program)
        wide.target = replace(program.target, lanes=8)
        super().__init__(wide)
        self.apart, self.upper = apart, dict[str, str]()
        code = [value for block in program.blocks for value in block.code]
        for value in code:
            if value.op == "pick_pairs":
                _as_merge(value)
        permutations = [value for value in code if value.op == "permute_by"]
        widened = {old: _in_both_halves(old) for old in {v.args[0] for v in permutations}}
        for value in permutations:
            value.args = widened[value.args[0]], value.args[1]

    def address(self, value: Value) -> str:
        lower = super().address(value)
        if value.op != "constant":
            self.upper[lower] = f"{lower[:-1]} + {self.apart[value.detail[0]]}]"
        return lower

    def in_memory(self, value: Value, args: Sequence[Value]) -> Sequence[int]:
        return [i for i in super().in_memory(value, args) if args[i].op != "load"]

    def fetch(self, to: str, value: Value) -> list[str]:
        if value.op == "constant":
            return super().fetch(to, value)
        lower, load = self.address(value), WIDENING.get(value.op, self.move)
        first, upper = f"{load} y{to[1:]}, {lower}", self.upper[lower]
        if value.op == "load" and self.apart[value.detail[0]] == 0:
            return [f"vbroadcasti64x4 {to}, {lower}"]
        if value.op == "load":
            return [first, f"vinserti64x4 {to}, {to}, {upper}, 1"]
        return [first, f"{load} {SCRATCH}, {upper}", f"vinserti64x4 {to}, {to}, {SCRATCH}, 1"]

    def save(self, address: str, register: str) -> list[str]:
        if address not in self.upper:  # a slot of the frame
            return super().save(address, register)
        return [
            f"{self.move} {address}, y{register[1:]}",
            f"vextracti64x4 {self.upper[address]}, {register}, 1",
        ]

    def _mask(self, lanes: Lanes) -> str:
        return super()._mask((*lanes, *(4 + lane for lane in lanes)))

    def _permute(self, order: Lanes, out: str, source: str) -> str:
        """With an immediate, each of these treats both halves alike."""
        if order == SWAP_NEIGHBOURS:
            return f"vpermilpd {out}, {source}, 0x55"
        return f"vpermq {out}, {source}, {sum(lane << 2 * i for i, lane in enumerate(order)):#x}"


def ifma_halves(apart: Mapping[str, int]) -> Machine:
    """`apart` gives, for each pointer, the bytes from the lower half's data to the upper's."""
    return replace(IFMA_YMM, registers=IFMA_YMM.registers - 1, speller=partial(Halves, apart))
