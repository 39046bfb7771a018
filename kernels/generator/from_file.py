"""Writes what the curves of a file add to the library: their rows of the table, and a unit each.

Those files lie beside the built-in ones, which they leave as they are.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from . import families as built_in
from . import registry
from .families.prime import add_group
from .soundness import Curve
from .stages.unit import Unit
from .table import EDDSA


def units(architecture: str, curves: Sequence[Curve]) -> built_in.Units:
    """A unit shares the stages of the library's for its prime, and of the curves before it."""

    @cache
    def unit(index: int) -> Unit:
        curve, library = curves[index], built_in.units(architecture)
        names = [curve.field.name, *(s.symbol for s in EDDSA if s.group.field == curve.field)]
        beside = [library[name]() for name in names if name in library]
        beside += [unit(i) for i in range(index) if curves[i].field == curve.field]
        found = Unit(curve.symbol, architecture, beside)
        add_group(found, curve)
        return found

    return {curve.symbol: partial(unit, i) for i, curve in enumerate(curves)}


def _update(path: Path, text: str) -> None:
    """Leaves a file that is right untouched, so that nothing is rebuilt from it."""
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def configure(directory: Path, curves: Sequence[Curve]) -> None:
    """The rows, and for each unit a file that changes when its arithmetic does."""
    listed = [f'{curve.symbol}, "{curve.name}", "{curve.oid}"' for curve in curves]
    _update(directory / "file_table.h", registry.list_macro("KUMMER_FILE_GROUPS", listed))
    _update(directory / "file_table.c", registry.source(curves))
    bare = [replace(curve, tls_id=0, file_oid="") for curve in curves]
    for i, curve in enumerate(curves):
        shared = [f"{earlier}\n" for earlier in bare[: i + 1] if earlier.field == curve.field]
        _update(directory / f"{curve.symbol}.parameters", "".join(shared))
        print(curve.symbol, curve.name, curve.oid)
