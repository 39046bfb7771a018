"""Searches for the order of one AVX-512 loop's instructions. anneal.c moves and times them."""

from __future__ import annotations

import ctypes
import struct
import subprocess
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from iced_x86 import Decoder

from generator.targets import tuned
from generator.targets.allocate import Frame
from generator.targets.assemble import home_count, write_blocks
from generator.targets.x86 import reorder
from generator.targets.x86.reorder import REGISTERS, Instruction, Loop

from .routines import Routine
from .stopwatch import Stopwatch, assemble, race

OPERANDS, NUMBER_BITS = 3, 5
INSTRUCTIONS_A_RUN = 40_000  # about half of a ladder
MARGIN = 0.001  # by which an order must win, as a share of the time


@cache
def _library() -> ctypes.CDLL:
    with TemporaryDirectory() as directory:
        source, output = Path(__file__).with_suffix(".c"), Path(directory, "anneal.so")
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-lm", "-o", output], check=True)
        return ctypes.CDLL(str(output))


def _encoded(instructions: Sequence[Instruction | None]) -> bytes:
    """As anneal.c's `instruction`. NASM shows what each bit of each register's number flips."""
    templates = {one.template: len(one.variables) for one in instructions if one}
    lines = [
        "{evex} " + template % tuple(1 << bit if i == operand else 0 for i in range(count))
        for template, count in templates.items()
        for operand, bit in [(-1, 0), *(divmod(i, NUMBER_BITS) for i in range(count * NUMBER_BITS))]
    ]
    image = assemble("\n".join(["bits 64", *lines]))
    codes = (image[raw.ip : raw.next_ip] for raw in Decoder(64, image))
    packed = {}
    for template, count in templates.items():
        plain, flips = next(codes), []
        for _ in range(count):
            table = [0]
            for _ in range(NUMBER_BITS):
                flip = int.from_bytes(next(codes), "little") ^ int.from_bytes(plain, "little")
                table += [entry ^ flip for entry in table]
            flips += table
        flips += [0] * REGISTERS * (OPERANDS - count)
        packed[template] = struct.pack(f"16s{len(flips)}Q2q", plain, *flips, len(plain), count)
    nothing = bytes(len(packed[template]) + 8 * OPERANDS)
    return b"".join(
        packed[one.template] + struct.pack("3q", *(*one.variables, 0, 0)[:OPERANDS])
        if one
        else nothing
        for one in instructions
    )


class _Described(ctypes.Structure):
    """anneal.c's `loop`."""

    _fields_ = [
        *((name, ctypes.c_int64) for name in ("count", "variables", "homes", "rounds")),
        *((name, ctypes.c_char_p) for name in ("steps", "fetches", "leaving", "after")),
    ]


def _described(loop: Loop) -> _Described:
    steps = range(len(loop.steps))
    return _Described(
        len(steps),
        loop.variables,
        loop.homes,
        INSTRUCTIONS_A_RUN // len(loop.lines),
        _encoded(loop.steps),
        _encoded([loop.fetched.get(variable) for variable in range(loop.variables)]),
        struct.pack(f"{loop.homes}q", *loop.leaving),
        bytes(j in loop.after[i] for i in steps for j in steps),
    )


def mover(loop: Loop) -> Callable[[Sequence[int], int], list[int]]:
    """What makes so many random moves in an order."""
    described = _described(loop)

    def move(order: Sequence[int], moves: int) -> list[int]:
        varied = (ctypes.c_int * len(order))(*order)
        for _ in range(moves):
            _library().vary(ctypes.byref(described), varied)
        return list(varied)

    return move


def anneal(loop: Loop, order: Sequence[int], seconds: float, margin: float = MARGIN) -> list[int]:
    """From this order, for so much of the CPU's time."""
    lines = [f"{{evex}} {line}" for line in loop.in_order(order)]
    watches = [Stopwatch(lines, is_loop=True) for _ in range(2)]
    places = struct.pack("4q", *(at for watch in watches for at in (watch.entry, watch.body)))
    found, limits = (ctypes.c_int * len(order))(*order), map(ctypes.c_double, (seconds, margin))
    if not _library().anneal(ctypes.byref(_described(loop)), found, places, *limits) & 1:
        raise SystemExit("tune: the loop is too long")
    return list(found)


def loop_of(routine: Routine, settings: tuned.Settings) -> Loop:
    program = routine.trace(settings)
    speller, written = write_blocks(program, tuned.adjust(routine.tuning, settings), Frame())
    if len(written) != 3 or len(speller.registers) < REGISTERS - 1:
        raise SystemExit(f"tune: {routine.name} is not one loop on AVX-512's registers")
    return Loop(written[1], home_count(speller, program.blocks[1]))


def improve(routine: Routine, seconds: float) -> None:
    """Goes on from the order that is kept, and keeps a faster one."""
    loop = loop_of(routine, tuned.settings_of(routine.name))
    kept = reorder.kept_order(routine.name, loop)
    try:
        found = anneal(loop, kept or range(len(loop.steps)), seconds)
    except ValueError as error:
        raise SystemExit(f"tune: {routine.name}: {error}") from None
    versions = loop.in_order(kept) if kept else loop.lines, loop.in_order(found)
    before, after = race([Stopwatch(lines, is_loop=True) for lines in versions], 1500)
    print(f"{routine.name}: {after:.1f} ticks, from {before:.1f}", flush=True)
    if after < before:
        reorder.keep(routine.name, loop, found)
