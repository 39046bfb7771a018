"""Proves a built library's routines and exported functions, and this checkout's portable stages."""

from __future__ import annotations

import argparse
import gc
import os
import re
import sys
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from elftools.common.exceptions import ELFError

from model import EDDSA, GROUPS, SCHEMES

from . import theorem
from .contracts import TABLES, contract_of
from .exceptions import reason_for
from .library import Library
from .machines import portable
from .machines.base import Footprint
from .operations.theorem import COUNTS, Prover, Verdict, operations_of
from .refusal import Refusal
from .terms import Term

ROOT = Path(__file__).resolve().parents[2]
# The group whose routines each algorithm runs.
GROUP_OF = {name: name for name in GROUPS} | {n: s.group.row.name for n, s in SCHEMES.items()}
GROUP_OF |= {name: name for name in EDDSA}
Outcome = Footprint | str | None  # a string is a refusal, and only machine code has a footprint


def claims(library: Library, groups: Collection[str]) -> Iterator[str]:
    """The symbols to prove. Any group might run a routine that has no contract."""
    for name in *library.assembly, *portable.names():
        contract = contract_of(name)
        if set(contract.serves) & set(groups) if contract else not reason_for(name):
            yield name
    for symbol, table in TABLES.items():
        if set(table.serves) & set(groups) and table.needs in ("", *library.assembly):
            yield symbol


def prove_code(library: Library, name: str) -> Footprint:
    """The instructions at a symbol, against the contract that its name suggests."""
    if not (contract := contract_of(name)):
        raise Refusal("the routine has no contract")
    if not library.architecture:
        raise Refusal("the prover does not know this architecture")
    code = library.architecture.decode(library.contents(name), library.symbols[name][0])
    return theorem.prove(contract, library.architecture, code, library.read)


def prove(library: Library, name: str) -> Footprint | None:
    if name in TABLES:
        TABLES[name].check(library.contents(name))
    elif (
        name.endswith("_portable") and name in portable.names() and (contract := contract_of(name))
    ):
        code = portable.Portable.decode(portable.programs([name])[name], 0)
        theorem.prove(contract, portable.Portable, code, library.read)
    else:
        return prove_code(library, name)
    return None


def _outcome(proof: Callable[[], Footprint | None]) -> Outcome:
    gc.disable()  # a proof frees little until it ends, so looking for garbage only slows it
    try:
        return proof()
    except Refusal as refusal:
        return str(refusal)
    finally:
        Term.made.clear()
        gc.enable()


def verdict(library: Library, name: str) -> str | None:
    """Why the proof failed, if it did."""
    outcome = _outcome(partial(prove, library, name))
    return outcome if isinstance(outcome, str) else None


def prover(library: Library, outcomes: dict[str, Outcome]) -> Prover:
    """It proves each stage that it meets, unless `outcomes` already has it."""

    def prove_stage(name: str) -> Footprint:
        if outcomes.get(name) is None:
            outcomes[name] = _outcome(partial(prove_code, library, name))
        if not isinstance(outcome := outcomes[name], Footprint):
            raise Refusal(f"{name} is refused: {outcome}")
        return outcome

    return Prover(library, prove_stage)


def verdicts(
    prover: Prover, name: str, operation: str, counts: Sequence[int] = COUNTS
) -> Iterator[Verdict]:
    """An error of the prover's own is a refusal too, and the rest still get their turn."""
    try:
        yield from prover.prove(name, operation, counts)
    except Exception as error:
        yield Verdict("any kernel", f"the prover failed on it: {error!r}")


# ---- In worker processes ----

_library: Library
_prover: Prover


def _start_worker(library: Library, outcomes: dict[str, Outcome]) -> None:
    global _library, _prover
    _library, _prover = library, prover(library, outcomes)


def _prove_routine(name: str) -> Outcome:
    try:
        return _outcome(partial(prove, _library, name))
    except Exception as error:
        return f"the prover failed on it: {error!r}"


def _prove_algorithm(name: str) -> list[str]:
    lines, symbols = [], _prover.library.symbols
    for operation in operations_of(name):
        is_unlinked = operation.endswith("batch") and f"kummer_{operation}" not in symbols
        if is_unlinked and "OSSL_provider_init" in symbols:  # the module has no use for batches
            continue
        for kernel, why in verdicts(_prover, name, operation):
            subject = f"{name} {operation} on {kernel}"
            lines.append(
                f"REFUSED {subject}: {why}"
                if why
                else f"proved {subject}: {_scope(name, operation)}"
            )
    return lines


def _scope(name: str, operation: str) -> str:
    counts = f"; for up to {COUNTS[-1]} items" * operation.endswith("batch")
    contexts = "; for contexts of 0, 1 and 255 bytes" * (name in EDDSA and "domain" in operation)
    return f"result, constant time, memory, no residue{counts}{contexts}"


# ---- The command ----


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/prove", description=__doc__)
    default = Path(os.environ.get("KUMMER_BUILD", ROOT / "build"), "libkummer.so")
    text = "libkummer.so or kummer.so, not stripped (default: this build's)"
    parser.add_argument("--library", type=Path, default=default, metavar="FILE", help=text)
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), metavar="N", help="processes")
    parser.add_argument("--curves", metavar="FILE", help="that the library was built with")
    parser.add_argument("names", nargs="*", metavar="NAME", help="algorithms (default: all)")
    options = parser.parse_args(arguments)
    known = {name.lower(): name for name in GROUP_OF}
    # A hybrid's other half is OpenSSL's.
    names = [re.sub(r"mlkem\d+$", "", name.lower()) for name in options.names]
    for given, name in zip(options.names, names):
        if name not in known:
            parser.error(f"{given} is not one of {', '.join(GROUP_OF)}")
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    options.names = list(dict.fromkeys(known[name] for name in names or known))
    options.groups = [GROUP_OF[name] for name in options.names]
    options.groups += [EDDSA[name].row.group.name for name in options.groups if name in EDDSA]
    try:
        options.library = Library.open(options.library)
    except (OSError, ELFError, Refusal) as error:
        parser.error(f"cannot use {options.library}: {getattr(error, 'strerror', error)}")
    if not options.library.assembly:
        parser.error("the library has no assembly routines of kummer's")
    return options


def _lines(library: Library, options: argparse.Namespace) -> Iterator[str]:
    """Routines come first: those that the operations call, those that verify, and the portable."""
    names = list(claims(library, options.groups))
    portable.programs(set(names) & set(portable.names()))
    with ProcessPoolExecutor(options.jobs, None, _start_worker, (library, {})) as pool:
        outcomes = dict(zip(names, pool.map(_prove_routine, names)))
    yield from (f"REFUSED {name}: {why}" for name, why in outcomes.items() if isinstance(why, str))
    proved = {name for name, outcome in outcomes.items() if not isinstance(outcome, str)}
    yield f"proved {len(proved & set(library.assembly))} assembly routines against their contracts"
    yield f"proved {len(proved & set(portable.names()))} portable ones, before they become C"
    yield f"checked {len(proved & set(TABLES))} tables"
    with ProcessPoolExecutor(options.jobs, None, _start_worker, (library, outcomes)) as pool:
        for lines in pool.map(_prove_algorithm, options.names):
            yield from lines


def main(arguments: Sequence[str]) -> int:
    options, started, refused = _parse(arguments), time.monotonic(), []
    for line in _lines(options.library, options):
        print(line, flush=True)
        refused += [line] * line.startswith("REFUSED")
    print(f"{len(refused) or 'none'} refused, in {time.monotonic() - started:.0f} s", flush=True)
    for line in refused:
        print(line, file=sys.stderr)
    return int(bool(refused))
