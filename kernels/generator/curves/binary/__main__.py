"""Writes the binary curves' constants, tables and portable routines, or else their assembly:

python -m generator.curves.binary DIRECTORY [ARCHITECTURE]
"""

from __future__ import annotations

import sys
from collections.abc import Iterable
from pathlib import Path

from ...c_text import array, split
from ...rows import BinaryEdwardsCurve, BinaryKummerLine
from ...table import GF251, GROUPS
from ...targets import architectures, c
from . import routines
from .weierstrass import WINDOW_BITS, Curve, window_count
from ...fields.polynomials import Field

WORDS = 4
FIELD = Field(GF251)
CURVES = [Curve(row) for row in GROUPS if isinstance(row, BinaryKummerLine | BinaryEdwardsCurve)]


def _braces(items: Iterable[str]) -> str:
    return "{" + ",\n".join(items) + "}"


def _element(value: int) -> str:
    return "{" + array(split(value, 64, WORDS)) + "}"


def constants() -> str:
    (rule,) = {curve.row.scalar for curve in CURVES}
    assert rule.bits == FIELD.bits and rule.factor == 2**rule.skipped
    values = {
        "GF251_BITS": FIELD.bits,
        "GF251_TAIL": FIELD.tail,
        "COFACTOR_BITS": rule.skipped,
        "WINDOW_BITS": WINDOW_BITS,
        "WINDOWS": window_count(rule),
    }
    return "".join(f"#define {name} {value}\n" for name, value in values.items())


def matrix(squarings: int) -> str:
    images = [split(image, 64, WORDS) for image in FIELD.frobenius(squarings, 64 * WORDS)]
    body = _braces(
        _braces(
            "{" + array(image[word] for image in images[bit::64]) + "}" for word in range(WORDS)
        )
        for bit in range(64)
    )
    return f"const gf251_matrix kummer_gf251_square_{squarings} = {{{body}}};\n"


def definition(curve: Curve) -> str:
    assert curve.b < 2**64
    windows = _braces(_braces(_braces(map(_element, p)) for p in w) for w in curve.windows())
    return (
        f"const binary_curve kummer_{curve.row.symbol}_curve = {{.b = {_element(curve.b)},\n"
        f".base = {_element(curve.row.base)},\n"
        f".edwards = {int(isinstance(curve.row, BinaryEdwardsCurve))},\n"
        f".multiples = {windows}}};\n"
    )


def write_c(directory: str) -> None:
    tables = ['#include "routines.h"', matrix(25), matrix(125), *map(definition, CURVES)]
    functions = [c.function(program) for program, _ in routines.portable()]
    includes = '#include "carryless.h"\n#include "routines.h"\n'
    files = {
        "binary_constants.h": constants(),
        "binary_tables.c": "\n".join(tables),
        "binary_portable.c": "\n".join([includes, *functions]),
    }
    for name, text in files.items():
        Path(directory, name).write_text(text)


if __name__ == "__main__":
    if len(sys.argv) > 2:
        tuned = {"x86": routines.x86, "aarch64": routines.aarch64}[sys.argv[2]]
        architectures.write(sys.argv[1], "binary", sys.argv[2], tuned())
    else:
        write_c(sys.argv[1])
