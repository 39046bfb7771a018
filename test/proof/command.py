"""Proves a built library's assembly routines and tables, and this checkout's portable routines."""

from __future__ import annotations

import argparse
import gc
import os
import re
import sys
import time
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from elftools.common.exceptions import ELFError

from model import EDDSA, GROUPS, SCHEMES

from . import theorem
from .contracts import TABLES, contract_of
from .exceptions import reason_for
from .library import Library
from .machines import portable
from .refusal import Refusal
from .terms import Term

ROOT = Path(__file__).resolve().parents[2]
# The group whose routines each algorithm runs.
GROUP_OF = {name: name for name in GROUPS} | {n: s.group.row.name for n, s in SCHEMES.items()}
GROUP_OF |= {name: name for name in EDDSA}


def claims(library: Library, groups: Collection[str]) -> Iterator[str]:
    """The symbols to prove. Any group might run a routine that has no contract."""
    for name in *library.assembly, *portable.names():
        contract = contract_of(name)
        if set(contract.serves) & set(groups) if contract else not reason_for(name):
            yield name
    for symbol, table in TABLES.items():
        if set(table.serves) & set(groups) and table.needs in ("", *library.assembly):
            yield symbol


def prove(library: Library, name: str) -> None:
    if name in TABLES:
        TABLES[name].check(library.contents(name))
    elif not (contract := contract_of(name)):
        raise Refusal("the routine has no contract")
    elif name in portable.names():
        code = portable.Portable.decode(portable.programs([name])[name], 0)
        theorem.prove(contract, portable.Portable, code, library.read)
    elif not library.architecture:
        raise Refusal("the prover does not know this architecture")
    else:
        code = library.architecture.decode(library.contents(name), library.symbols[name][0])
        theorem.prove(contract, library.architecture, code, library.read)


def verdict(library: Library, name: str) -> str | None:
    """Why the proof failed, if it did."""
    gc.disable()  # a proof frees little until it ends, so looking for garbage only slows it
    try:
        prove(library, name)
    except Refusal as refusal:
        return str(refusal)
    finally:
        Term.made.clear()
        gc.enable()
    return None


_library: Library  # a worker's


def _start_worker(library: Library) -> None:
    global _library
    _library = library


def _work(name: str) -> str | None:
    try:
        return verdict(_library, name)
    except Exception as error:  # still a refusal, and the other routines still get their turn
        return f"the prover failed on it: {error!r}"


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/prove", description=__doc__)
    default = Path(os.environ.get("KUMMER_BUILD", ROOT / "build"), "libkummer.so")
    text = "libkummer.so or kummer.so, not stripped (default: this build's)"
    parser.add_argument("--library", type=Path, default=default, metavar="FILE", help=text)
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), metavar="N", help="processes")
    parser.add_argument("names", nargs="*", metavar="NAME", help="algorithms (default: all)")
    options = parser.parse_args(arguments)
    known = {name.lower(): group for name, group in GROUP_OF.items()}
    # A hybrid's other half is OpenSSL's.
    names = [re.sub(r"mlkem\d+$", "", name.lower()) for name in options.names]
    for given, name in zip(options.names, names):
        if name not in known:
            parser.error(f"{given} is not one of {', '.join(GROUP_OF)}")
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    options.groups = [known[name] for name in names or known]
    options.groups += [EDDSA[name].row.group.name for name in options.groups if name in EDDSA]
    try:
        options.library = Library.open(options.library)
    except (OSError, ELFError, Refusal) as error:
        parser.error(f"cannot use {options.library}: {getattr(error, 'strerror', error)}")
    if not options.library.assembly:
        parser.error("the library has no assembly routines of kummer's")
    return options


def _caveat(name: str) -> str:
    if name in portable.names():
        return " (before it is written as C)"
    return f" (but not its result: {reason})" if (reason := reason_for(name)) else ""


def main(arguments: Sequence[str]) -> int:
    options, started = _parse(arguments), time.monotonic()
    library: Library = options.library
    names, refused = list(claims(library, options.groups)), []
    portable.programs(set(names) & set(portable.names()))
    with ProcessPoolExecutor(options.jobs, None, _start_worker, (library,)) as pool:
        for done, (name, why) in enumerate(zip(names, pool.map(_work, names)), 1):
            line = f"REFUSED {name}: {why}" if why else f"proved {name}{_caveat(name)}"
            print(f"[{done}/{len(names)}] {line}", flush=True)
            refused += [line] if why else []
    for name in library.assembly:
        if not contract_of(name) and (reason := reason_for(name)):
            print(f"not proved: {name}: {reason}")
    seconds = time.monotonic() - started
    print(f"{len(names) - len(refused)} of {len(names)} proved in {seconds:.0f} s", flush=True)
    for line in refused:
        print(line, file=sys.stderr)
    return int(bool(refused))
