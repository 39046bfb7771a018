"""Spells a routine that has both scalars and AVX2's vectors, as ir/mixed.py tells them apart."""

from __future__ import annotations

from collections.abc import Sequence

from ...ir.program import Program, Value
from .scalar import Scalars
from .vector import Vectors

# {0} is the result, and the arguments follow. {x0} is the lower half of {0}.
SPELLINGS = {
    "broadcast": ["vmovq {x0}, {1}", "vpbroadcastq {0}, {x0}"],
    "lane": ["vpextrq {0}, {x1}, {detail}"],
    "mul_signed_halves": ["vpmuldq {0}, {1}, {2}"],
}


class Mixed(Scalars):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.vectors, self.general = Vectors(program), len(self.registers)
        self.registers = [*self.registers, *self.vectors.registers]
        self.in_lanes: set[Value] = set()
        for block in program.blocks:
            self.in_lanes.update(s for s, x in zip(block.state, block.initial) if self.is_vector(x))
            self.in_lanes.update(filter(self.is_vector, block.code))

    def is_vector(self, value: Value) -> bool:
        if value.op in ("load", "broadcast", "lane"):
            return value.op != "lane"
        return not self.in_lanes.isdisjoint((value, *value.args))

    def _is_scalar_operation(self, value: Value) -> bool:
        return value.op != "lane" and not self.is_vector(value)

    def bank(self, value: Value) -> range:
        every = range(len(self.registers))
        return every[self.general :] if self.is_vector(value) else every[: self.general]

    def is_destructive(self, value: Value) -> bool:
        return self._is_scalar_operation(value) and super().is_destructive(value)

    def in_memory(self, value: Value, args: Sequence[Value]) -> Sequence[int]:
        if self._is_scalar_operation(value):
            return super().in_memory(value, args)
        return () if value.op in ("broadcast", "lane") else self.vectors.in_memory(value, args)

    def writes_flag(self, value: Value) -> bool:
        return self._is_scalar_operation(value) and super().writes_flag(value)

    def copy(self, to: str, register: str) -> list[str]:
        if "ymm" in to + register:
            return self.vectors.copy(to, register)
        return super().copy(to, register)

    def spell(
        self, value: Value, args: Sequence[Value], outs: Sequence[str], sources: Sequence[str]
    ) -> list[str]:
        if self._is_scalar_operation(value):
            return super().spell(value, args, outs, sources)
        if any(self.is_vector(arg) == (value.op == "broadcast") for arg in args):
            raise ValueError(f"{self.program.name}: {value.op} mixes scalars and vectors")
        if value.op not in SPELLINGS:
            return self.vectors.spell(value, args, outs, sources)
        operands = *outs, *sources
        halves = {f"x{i}": name.replace("ymm", "xmm") for i, name in enumerate(operands)}
        return [x.format(*operands, **halves, detail=value.detail) for x in SPELLINGS[value.op]]

    def routine(self, body: list[str], slots: int) -> list[str]:
        mxcsr = self.slot_address(slots)
        body = [f"FIX_MULTIPLIER_TIMING {mxcsr}", *body, f"RESTORE_MXCSR {mxcsr}", "vzeroupper"]
        return super().routine(body, slots + 1)
