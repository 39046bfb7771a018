"""A portable stage's program as plain data, for the prover."""

from __future__ import annotations

from .ir.program import Program, Value


def listing(program: Program) -> dict[str, object]:
    """Values are numbered. `bits` is the width of the C variable that holds each of their lanes."""
    program.prune()
    numbers: dict[Value, int] = {}

    def number(value: Value) -> int:
        return numbers.setdefault(value, len(numbers))

    def entry(value: Value) -> dict[str, object]:
        args, bits = list(map(number, value.args)), 128 if value.top >> 64 else 64
        return {
            "id": number(value),
            "op": value.op,
            "args": args,
            "detail": value.detail,
            "bits": bits,
        }

    blocks = [
        {
            "count": block.count,
            "state": list(map(entry, block.state)),
            "initial": list(map(number, block.initial)),
            "code": list(map(entry, block.code)),
            "following": list(map(number, block.following)),
            "strides": block.strides,
        }
        for block in program.blocks
    ]
    return {
        "name": program.name,
        "arguments": program.arguments,
        "lanes": program.target.lanes,
        "constants": [entry(value) for value in list(numbers) if value.op == "constant"],
        "blocks": blocks,
    }
