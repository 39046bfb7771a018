"""Writes the table of algorithms, and every kernel, as C and assembly."""

from __future__ import annotations

import argparse
from pathlib import Path

from . import registry
from .families import FAMILIES, units
from .targets.architectures import ARCHITECTURES

parser = argparse.ArgumentParser(prog="python -m generator", description=__doc__)
parser.add_argument("--architecture", choices=["", *ARCHITECTURES], default="")
parser.add_argument("--family", action="append", metavar="MODULE", help="default: the library's")
parser.add_argument("--list", action="store_true", help="only name the units")
parser.add_argument("directory", type=Path)
parser.add_argument("units", nargs="*", metavar="UNIT", help="or `table`; default: all")
options = parser.parse_args()

known = (
    {} if options.units == ["table"] else units(options.architecture, options.family or FAMILIES)
)
if options.list:
    print(*known)
else:
    for name in options.units or ["table", *known]:
        if name == "table":
            registry.write(options.directory)
        else:
            known[name]().write(options.directory)
