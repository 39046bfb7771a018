"""Prints the portable routines' IR as JSON, for the prover.

python -m generator.listing             the names
python -m generator.listing NAME...     those programs
"""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterator
from functools import partial

from .curves.binary import routines as binary
from .curves.eddsa import routines as eddsa
from .curves.fourq import routines as fourq
from .curves.prime import routines as prime
from .curves.prime.edwards import curves_over
from .curves.prime.kernels import kernels
from .ir.program import Program, Value


def _programs() -> Iterator[tuple[str, Callable[[], Program]]]:
    for field in prime.PRIMES.values():
        kernel = kernels(field)[0]
        yield prime.comb_name(field, kernel), partial(prime.comb, field, kernel)
        for curve in curves_over(field):
            yield prime.ladder_name(curve, kernel), partial(prime.ladder, curve, kernel)
    for row in eddsa.SCHEMES.values():
        yield from eddsa.portable(row).items()
    for program, _ in [*fourq.portable(), *binary.portable()]:
        yield program.name, partial(lambda made: made, program)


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


if __name__ == "__main__":
    known, names = dict(_programs()), sys.argv[1:]
    json.dump([listing(known[name]()) for name in names] if names else list(known), sys.stdout)
