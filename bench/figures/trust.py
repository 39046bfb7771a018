"""Whether the processes behind a figure agree well enough for it to be published."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from .results import Row

LIMIT = 0.10
# These depend on the memory and the second core, which the machine's other users share.
LOOSER_LIMITS = {"cold": 0.30, "threads": 0.30, "programs": 0.20}


def spread(times: Sequence[float]) -> float:
    """The range of the times without the best and the worst, as a fraction of their median."""
    ordered = sorted(times)
    return round((ordered[-2] - ordered[1]) / ordered[len(ordered) // 2], 4)


def with_sums_checked(rows: Sequence[Row]) -> list[Row]:
    """A handshake takes as long as its two sides. A gap counts as disagreement, in all three."""
    times = {(row.algorithm, row.code, row.operation): row.u for row in rows}

    def gap(row: Row) -> float:
        sides = "tls-client", "tls-server", "tls-both"
        client, server, both = (times.get((row.algorithm, row.code, side)) for side in sides)
        return abs(client + server - both) / both if client and server and both else 0

    return [replace(row, spread=max(row.spread, round(gap(row), 4))) for row in rows]


def _is_published(row: Row) -> bool:
    """Of the single kernels, the manual shows only BKL251's batches."""
    return row.part != "kernels" or (row.algorithm == "BKL251" and "batch" in row.operation)


def doubtful(rows: Iterable[Row]) -> list[Row]:
    return [r for r in rows if _is_published(r) and r.spread > LOOSER_LIMITS.get(r.part, LIMIT)]


def improves_on(again: Row, first: Row) -> bool:
    """A neighbour that stays throughout makes processes agree on a time that is too long."""
    return again.spread < first.spread and again.cycles <= first.cycles * (1 + LIMIT)


def describe(row: Row) -> str:
    what = f"{row.algorithm} {row.operation} ({row.part}, {row.code} {row.backend}".rstrip()
    return f"{what}): its runs disagree by {row.spread:.0%}"
