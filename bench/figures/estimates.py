"""From what each process measured to the figures.

A neighbour on the core can only lengthen a time, and lengthens OpenSSL's more than ours. So every
figure is the best of all its processes, and every ratio is of two such figures. They are compared
in cycles, as the clock rate drifts between processes.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from statistics import median

from . import trust
from .comparison import DROPIN, paired
from .handshakes import standard_for
from .results import Results, Row


def pool(results: Results, rows: Iterable[Row]) -> None:
    """Adds one process's timings to those of the same work."""
    known = {row.identity: row for row in results.rows}
    for row in rows:
        old = known.get(row.identity)
        known[row.identity] = replace(old, timings=old.timings + row.timings) if old else row
    results.rows = list(known.values())


def _best(rows: list[Row], hertz: float) -> Iterator[Row]:
    """For the rows of one OpenSSL release, which has its own U."""
    best_unit = min((unit for row in rows for _, unit in row.timings), default=0)
    for row in rows:
        cycles = min(time for time, _ in row.timings)
        spread = trust.shortfall(row.timings, best_unit)
        yield replace(
            row, cycles=cycles, u=cycles / best_unit, per_second=hertz / cycles, spread=spread
        )


def _typical(row: Row) -> Row:
    """A real program's time, from its ratios to OpenSSL alone."""
    seconds = paired([(alone, time) for time, alone in row.timings])[1]
    spread = trust.spread([time / alone for time, alone in row.timings])
    return replace(row, per_second=1 / seconds, spread=spread)


def _compared(row: Row, best: dict[tuple[object, ...], Row]) -> Row:
    """Against the baseline, and against OpenSSL alone with the same group or the standard one."""
    if row.code in ("kummer", DROPIN):
        part = row.part if row.part.endswith("tls") else f"baseline-{row.part}"
        if old := best.get(replace(row, part=part, code="baseline").identity):
            row = replace(row, share=row.cycles / old.cycles)
    for name in (row.algorithm, standard_for(row.algorithm)) if row.part.endswith("tls") else ():
        if alone := best.get(replace(row, algorithm=name, code="openssl").identity):
            return replace(row, speedup=alone.cycles / row.cycles)
    return row


def estimate(results: Results) -> None:
    """Works out every figure afresh, as a better U or counterpart changes the others."""
    if not all(row.timings for row in results.rows):
        raise ValueError("those results lack their processes' timings, so they cannot be added to")
    best: dict[tuple[object, ...], Row] = {}
    for later in False, True:
        rows = [r for r in results.rows if r.part != "programs" and ("later" in r.part) == later]
        best |= {row.identity: row for row in _best(rows, median(results.clock_rates))}
    results.rows = trust.with_sums_checked(
        [
            _typical(row) if row.part == "programs" else _compared(best[row.identity], best)
            for row in results.rows
        ]
    )
