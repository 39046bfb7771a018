"""The comment that opens a generated routine: its meaning, what it touches, and its bounds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import ceil, log2

from ..ir.program import Block, Program, Value


def _bound(values: Sequence[Value]) -> str:
    return f"below 2^{ceil(log2(max(value.top for value in values) + 1) * 100) / 100:g}"


def _size(access: Value, lanes: int) -> int:
    sizes = {"load_mask": 1, "load_masks": lanes, "load_all": 8}
    return sizes.get(access.op, 16 if "double" in access.op else 8 * lanes)


def _accesses(program: Program, block: Block) -> Iterator[str]:
    for verb, kind in ("reads", "load"), ("writes", "store"):
        for pointer in program.arguments:
            ops = [v for v in block.code if v.op.startswith(kind) and v.detail[0] == pointer]
            if not ops:
                continue
            start = min(value.detail[1] for value in ops)
            end = max(value.detail[1] + _size(value, program.target.lanes) for value in ops)
            numbers = [value.args[0] if value.args else value for value in ops]
            holds = "masks" if "mask" in ops[0].op else f"numbers {_bound(numbers)}"
            yield f"  {verb} bytes [{start}, {end}) of {pointer}: {holds}"


def describe(program: Program) -> list[str]:
    lines = [f"void {program.name}({', '.join(program.arguments)})", ""]
    lines += [*program.meaning.splitlines(), ""]
    for block in program.blocks:
        accesses = list(_accesses(program, block))
        if block.count is not None:
            state = f"{len(block.state)} values {_bound(block.state)}" if block.state else "nothing"
            moves = [f"  moves {pointer} by {step}" for pointer, step in block.strides.items()]
            lines += [f"Each of {block.count} rounds keeps {state}, and", *accesses, *moves]
        elif accesses:
            lines += ["Once, it", *accesses]
    return lines
