"""The figures as PNG charts."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from generator.table import GROUPS, SIGNATURES

from .results import Results, Row

OURS, OTHERS = "#1f6fb2", "#a8adb3"
AVX2_MARK: dict[str, Any] = {"marker": "D", "color": "#e08214", "markersize": 4, "linestyle": ""}


def _panel(axes: Any, title: str, rows: Sequence[Row], results: Results) -> bool:
    """One bar a row, the fastest on top. Returns whether it marked any time on AVX2."""
    rows = sorted(rows, key=lambda row: row.microseconds)
    ends, marked = [], False
    for place, row in enumerate(rows):
        end = row.microseconds
        axes.barh(place, end, color=OURS if "kummer" in row.code else OTHERS, height=0.7)
        if row.part == "evp" and row.backend in ("avx512", "ifma"):
            on_avx2 = results.ours(row.algorithm, row.operation, "avx2").microseconds
            axes.plot(on_avx2, place, **AVX2_MARK)
            end, marked = max(end, on_avx2), True
        # Beside a mark, a number would seem to be the mark's.
        inside = end != row.microseconds
        style = {"ha": "right", "color": "white"} if inside else {}
        axes.annotate(
            f"{row.microseconds:.1f}",
            (row.microseconds, place),
            (-2 if inside else 4, -0.5),
            textcoords="offset points",
            va="center",
            size=8,
            **style,
        )
        ends.append(end)
    names = [r.algorithm if r.code == "kummer" else f"{r.algorithm} ({r.code})" for r in rows]
    axes.set_yticks(range(len(rows)), names, size=9)
    axes.set(xlim=(0, 1.15 * max(ends)), ylim=(len(rows) - 0.4, -0.6))
    axes.set_xlabel("microseconds; shorter is faster", size=9)
    axes.set_title(title, loc="left", size=11, weight="bold")
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right"]].set_visible(False)
    return marked


def _bars(results: Results, path: Path, panels: dict[str, list[Row]]) -> None:
    height = 1.6 + 0.24 * max(map(len, panels.values()))
    figure = Figure(figsize=(5.2 * len(panels), height), layout="constrained")
    marked = [
        _panel(axes, title, rows, results)
        for axes, (title, rows) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True)
    ]
    keys: list[Any] = [Patch(color=OURS, label=f"kummer, {results.backend} backend")]
    keys += [Line2D([], [], label="kummer, limited to AVX2", **AVX2_MARK)] * any(marked)
    keys += [Patch(color=OTHERS, label="other code")]
    figure.axes[-1].legend(handles=keys, loc="upper right", frameon=False, fontsize=9)
    figure.suptitle(f"{results.cpu}, OpenSSL {results.openssl}", size=9, color="#555555")
    figure.savefig(path, dpi=130)


def _scaling(results: Results, path: Path) -> None:
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    for one in results.select("threads", threads=1):
        same = {"algorithm": one.algorithm, "operation": one.operation, "code": one.code}
        rows = results.select("threads", **same)
        counts = [row.threads for row in rows]
        gains = [row.per_second / one.per_second for row in rows]
        axes.plot(counts, gains, marker="o", label=" ".join(same.values()))
        axes.set_xticks(counts)
    axes.set(xlabel="threads", ylabel="throughput, relative to one thread", title=results.cpu)
    axes.legend(fontsize=8, frameon=False)
    figure.savefig(path, dpi=130)


def draw(results: Results, folder: Path) -> None:
    def panels(names: Sequence[str], titles: dict[str, str]) -> dict[str, list[Row]]:
        return {
            title: [
                row
                for row in results.select("evp", operation=operation)
                if row.algorithm in names and row.backend in ("", results.backend)
            ]
            for operation, title in titles.items()
        }

    small = [group.name for group in GROUPS if group.field.bits <= 266] + ["P-256", "GLS254"]
    large = [group.name for group in GROUPS if group.field.bits > 266] + ["P-521"]
    schemes = [scheme.name for scheme in SIGNATURES] + ["Ed25519"]
    exchange = {"derive": "Shared secret", "keygen": "Key generation"}
    signing = {"sign": "Sign", "verify": "Verify", "verify-once": "Verify, under a new key"}
    batches = {f"{op}-batch": f"{title}, each in a batch" for op, title in exchange.items()}
    sides = {
        side: [r for r in results.select("tls", operation=f"tls-{side}") if r.code != "baseline"]
        for side in ("client", "server")
    }

    _bars(results, folder / "faceoff.png", panels(small, exchange))
    _bars(results, folder / "large-groups.png", panels(large, exchange))
    _bars(results, folder / "batches.png", panels(small, batches))
    _bars(results, folder / "signatures.png", panels(schemes, signing))
    _bars(results, folder / "handshakes.png", {f"TLS 1.3 {k}": v for k, v in sides.items()})
    _scaling(results, folder / "threads.png")
