"""Writes the numbers that fourq/constants.h declares, the comb's table among them."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from pathlib import Path

from ... import c_text
from . import across, lattice
from .affine import BASE, COFACTOR, TWO, D, Element, N, Point

# A signed comb [Ham12]. Bit (TEETH block + tooth) PASSES + pass of the scalar stands for
# +1 or -1, so an entry and its negative cover all patterns of a block's teeth.
TEETH, PASSES, BLOCKS = 5, 2, 25
COMB_BITS = TEETH * PASSES * BLOCKS
HALF = pow(2, -1, N)
assert N < 2**COMB_BITS


def comb() -> list[list[Point]]:
    """Sums of signed multiples of G/2: those of a block's entries whose top tooth is positive."""
    blocks = []
    tooth = HALF * BASE
    for _ in range(BLOCKS):
        teeth = []
        for _ in range(TEETH):
            teeth.append(tooth)
            tooth = 2**PASSES * tooth
        entries = [teeth.pop()]
        for point in teeth:
            entries = [entry + signed for signed in (-point, point) for entry in entries]
        blocks.append(entries)
    return blocks


def braces(items: Iterable[str], separator: str = ", ") -> str:
    return "{" + separator.join(items) + "}"


def element(value: Element | list[Element]) -> str:
    if isinstance(value, list):
        return braces(map(element, value))
    return braces(f"FP({part >> 64:#x}, {part % 2**64:#x})" for part in (value.re, value.im))


def affine_addend(point: Point) -> str:
    x, y = point.x, point.y
    return element([(y + x) / TWO, (y - x) / TWO, D * x * y])


def header() -> str:
    comb_shape = f"COMB_TEETH = {TEETH}, COMB_PASSES = {PASSES}, COMB_BLOCKS = {BLOCKS}"
    return (
        f"enum {{ {comb_shape}, ROWS_ACROSS = {across.ROWS}, SPLIT_DIGITS = {lattice.DIGITS} }};\n"
    )


def source() -> str:
    def signed(vector: Iterable[int]) -> str:
        return braces(f"{entry:#x}" for entry in vector)

    slopes = (c_text.array(c_text.split(value, 64, 4)) for value in lattice.ROUNDED_SLOPES)
    definitions = {
        "fp2 kummer_fourq_d": element(D),
        "fourq_lattice kummer_fourq_lattice": braces(
            [
                braces(map(signed, lattice.BASIS)),
                *map(signed, (lattice.UNIT, lattice.OFFSET)),
                braces(slopes),
                c_text.array(lattice.ROUNDED_INTERCEPTS),
            ]
        ),
        "modulus kummer_fourq_order": c_text.modulus(N),
        "residue kummer_fourq_over_784": c_text.residue(HALF * pow(COFACTOR, -1, N) * 2**256 % N),
        "residue kummer_fourq_comb_offset": c_text.residue((2**COMB_BITS - 1) * HALF % N),
        "affine_addend kummer_fourq_comb[COMB_BLOCKS][COMB_ENTRIES]": braces(
            (braces(map(affine_addend, block), ",\n") for block in comb()), ",\n"
        ),
    }
    lines = [f"const {name} = {value};\n" for name, value in definitions.items()]
    only_on_x86 = {"table_across": across.table(), "twice_d": across.words_of(TWO * D)[0]}
    arrays = [
        f"_Alignas(64) const uint64_t kummer_fourq_{name}[] = {c_text.array(words)};\n"
        for name, words in only_on_x86.items()
    ]
    return "".join(['#include "constants.h"\n', *lines, "#ifdef KUMMER_X86\n", *arrays, "#endif\n"])


if __name__ == "__main__":
    Path(sys.argv[1], "fourq_shapes.h").write_text(header())
    Path(sys.argv[1], "fourq_constants.c").write_text(source())
