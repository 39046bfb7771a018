"""The command line of tools/tune."""

from __future__ import annotations

import argparse
import re
import sys
from pathlib import Path

from generator.targets import tuned

from . import anneal, intel, model, routines
from .search import search

MODEL_NOISE = 0.005


def search_all(symbols: list[str], baseline: Path | None, tries: int) -> None:
    loops = model.longest_loops(baseline) if baseline else {}
    for symbol in symbols:
        ceilings = model.on_each_core(loops[symbol]) if symbol in loops else None
        tuned.keep(symbol, search(routines.find(symbol), ceilings, tries))


def compare(library: Path, baseline: Path, pattern: str) -> None:
    ours, theirs, worse = model.longest_loops(library), model.longest_loops(baseline), []
    symbols = sorted(symbol for symbol in ours.keys() & theirs if re.search(pattern, symbol))
    if not symbols:
        sys.exit(f"tune: the libraries share no loop that matches '{pattern}'")
    print(f"{'Cycles a round: now, baseline':40}", *(f"{core:>20}" for core in model.CORES))
    for symbol in symbols:
        now, before = model.on_each_core(ours[symbol]), model.on_each_core(theirs[symbol])
        cells = (f"{now[c]:7.0f} {before[c]:6.0f} {now[c] / before[c]:.3f}" for c in model.CORES)
        print(f"{symbol:40}", *cells)
        if any(now[core] > before[core] * (1 + MODEL_NOISE) for core in model.CORES):
            worse.append(symbol)
    if worse:
        sys.exit(f"tune: worse than the baseline: {' '.join(worse)}")


def _library(name: str) -> Path:
    if not Path(name).is_file():
        raise argparse.ArgumentTypeError(f"{name} is not a file")
    return Path(name)


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/tune")
    commands = parser.add_subparsers(dest="command", required=True)
    command = commands.add_parser("search", help="find settings, and keep them in tuned.json")
    command.add_argument("symbols", nargs="+", metavar="ROUTINE", help="a routine's whole symbol")
    command.add_argument("--baseline", type=_library, help="model no worse than this libkummer.so")
    command.add_argument("--tries", type=int, default=64, help="for each routine")
    command = commands.add_parser("order", help="reorder a loop, and keep that in orders.json")
    command.add_argument("symbols", nargs="+", metavar="ROUTINE", help="a routine's whole symbol")
    command.add_argument("--seconds", type=float, default=30, help="for each routine")
    command = commands.add_parser("intel", help="find settings and an order in llvm-mca alone")
    command.add_argument("symbols", nargs="+", metavar="ROUTINE", help="a routine's whole symbol")
    command.add_argument("--tries", type=int, default=120, help="of settings, for each routine")
    command = commands.add_parser("model", help="compare two builds' loops in llvm-mca")
    command.add_argument("library", type=_library)
    command.add_argument("baseline", type=_library)
    command.add_argument("pattern", nargs="?", default="", help="a regular expression for symbols")
    given = parser.parse_args()
    if given.command == "search":
        search_all(given.symbols, given.baseline, given.tries)
    elif given.command == "order":
        for symbol in given.symbols:
            anneal.improve(routines.find(symbol), given.seconds)
    elif given.command == "intel":
        for symbol in given.symbols:
            intel.improve(routines.find(symbol), given.tries)
    else:
        compare(given.library, given.baseline, given.pattern)


if __name__ == "__main__":
    main()
