"""Writes Karati's own ladders and their tables, which only the tests and the benchmark link:

python -m papers.contest DIRECTORY
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path

from generator.c_text import array, split
from generator.curves.binary.__main__ import CURVES
from generator.curves.binary.weierstrass import Curve
from generator.curves.binary.routines import Kernel, Routine
from generator.rows import BinaryKummerLine
from generator.targets import assemble
from generator.targets.x86 import nasm
from generator.targets.x86.machines import AVX2_XMM

from . import karati

PCLMUL = Kernel("paper", AVX2_XMM)  # the instructions that the paper used


def routines(curve: Curve) -> Iterator[Routine]:
    is_line = isinstance(curve.row, BinaryKummerLine)

    def contestant(job: str, meaning: str) -> karati.Contestant:
        f = PCLMUL.field(f"{curve.row.symbol}_{job}", "out masks in count", meaning)
        return (karati.KummerLine if is_line else karati.EdwardsCurve)(f, curve.b)

    bases = {"l2r": None, "l2r_base": curve.row.base} if is_line else {"l2r": None}
    for job, base in bases.items():
        karati.left_to_right(ladder := contestant(job, karati.LEFT_TO_RIGHT), base)
        yield ladder.f.ir, PCLMUL.tuning
    karati.right_to_left(ladder := contestant("r2l", karati.RIGHT_TO_LEFT))
    yield ladder.f.ir, PCLMUL.tuning


def table(curve: Curve) -> str:
    """The keys of base - S, and of the base's doublings, for right_to_left()."""
    f, b, is_line = curve.field, curve.b, isinstance(curve.row, BinaryKummerLine)
    base = curve.lift(curve.base_x)
    start = curve.lift(b) if is_line else (0, f.square(b))  # S, whose sign does not matter
    points = [curve.add(base, start), base]
    for _ in range(curve.row.scalar.top):
        points.append(curve.double(points[-1], 1))
    keys = (f.divide(x, b) if is_line else f.divide(b, x ^ b) for x, _ in points)
    entries = ",\n".join("{" + array(split(key, 64, 4)) + "}" for key in keys)
    return f"const gf251 kummer_{curve.row.symbol}_doublings[] = {{{entries}}};\n"


if __name__ == "__main__":
    code = nasm.source(assemble.routine(*each) for curve in CURVES for each in routines(curve))
    Path(sys.argv[1], "contest.asm").write_text(code)
    tables = ['#include "binary/field.h"', *map(table, CURVES)]
    Path(sys.argv[1], "contest_tables.c").write_text("\n".join(tables))
