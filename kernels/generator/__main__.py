"""Writes the table of algorithms, and every kernel, as C and assembly."""

from __future__ import annotations

import argparse
import gc
from pathlib import Path

from . import curve_file, families, from_file, registry
from .targets.architectures import ARCHITECTURES

parser = argparse.ArgumentParser(prog="python -m generator", description=__doc__)
parser.add_argument("--architecture", choices=["", *ARCHITECTURES], default="")
source = parser.add_mutually_exclusive_group()
source.add_argument("--family", action="append", metavar="MODULE", help="default: the library's")
source.add_argument("--curves", metavar="FILE", help="the curves of this file instead")
parser.add_argument("--list", action="store_true", help="only name the units")
parser.add_argument("directory", type=Path)
parser.add_argument("units", nargs="*", metavar="UNIT", help="or `table`; default: all")
options = parser.parse_args()
gc.disable()  # looking for garbage would take a quarter of the time

curves = curve_file.read(options.curves) if options.curves is not None else None
if curves is None:
    known = families.units(options.architecture, options.family or families.FAMILIES)
else:
    known = from_file.units(options.architecture, curves)

if options.list:
    print(*known)
for name in () if options.list else options.units or ["table", *known]:
    if name != "table":
        known[name]().write(options.directory)
    elif curves is None:
        registry.write(options.directory)
    else:
        from_file.configure(options.directory, curves)
