"""Whether the processes behind a figure agree well enough for it to be published."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from .results import Row

LIMIT = 0.05
SUM_LIMIT = 0.10
# These depend on the memory and the second core, which the machine's other users share.
LOOSER_LIMITS = {"cold": 0.30, "threads": 0.30, "programs": 0.20}


def shortfall(timings: Sequence[tuple[float, float]], best_unit: float) -> float:
    """By how much two processes fail to reach both a figure's best time and U's.

    A neighbour that stays makes processes agree on a time that is too long, but it shows in U.
    """
    best = min(time for time, _ in timings)
    excesses = sorted(max(time / best, unit / best_unit) - 1 for time, unit in timings)
    return round(excesses[1], 4) if excesses[1:] else 1


def spread(ratios: Sequence[float]) -> float:
    """The range of the middle half, as a fraction of the median."""
    ordered, quarter = sorted(ratios), len(ratios) // 4
    return round((ordered[-1 - quarter] - ordered[quarter]) / ordered[len(ordered) // 2], 4)


def with_sums_checked(rows: Sequence[Row]) -> list[Row]:
    """A handshake takes as long as its two sides. A wide gap casts doubt on all three."""
    times = {(row.part, row.algorithm, row.code, row.operation): row.u for row in rows}

    def gap(row: Row) -> float:
        sides = "tls-client", "tls-server", "tls-both"
        client, server, both = (
            times.get((row.part, row.algorithm, row.code, side)) for side in sides
        )
        missing = abs(client + server - both) / both if client and server and both else 0
        return missing if missing > SUM_LIMIT and row.operation in sides else 0

    return [replace(row, spread=max(row.spread, round(gap(row), 4))) for row in rows]


def _is_published(row: Row) -> bool:
    """Of the single kernels, the manual shows only BKL251's batches."""
    return row.part != "kernels" or (row.algorithm == "BKL251" and "batch" in row.operation)


def doubtful(rows: Iterable[Row]) -> list[Row]:
    return [r for r in rows if _is_published(r) and r.spread > LOOSER_LIMITS.get(r.part, LIMIT)]


def describe(row: Row) -> str:
    what = f"{row.algorithm} {row.operation} ({row.part}, {row.code} {row.backend}".rstrip()
    return f"{what}): its runs disagree by {row.spread:.0%}"
