"""The figures as Markdown, one section for each marker in docs/performance.md."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from generator.rows import Group, KummerLine, MontgomeryCurve
from generator.table import GROUPS, SIGNATURES

from .papers import PUBLISHED
from .results import Loop, Results, Row
from .targets import TARGETS

LEVELS = {128: range(200, 300), 224: range(400, 500), 256: range(500, 600)}  # by a field's bits


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    rule = ["---" if i < text_columns else "--:" for i in range(len(heads))]
    body = list(rows)
    if not body:
        return "Not measured."
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [heads, rule, *body])


def _count(value: float) -> str:
    """To three digits: the rest is noise."""
    return f"{float(f'{value:.3g}'):,.0f}"


def _u(value: float) -> str:
    return f"{value:.3f}" if value < 1 else f"{value:.2f}"


def _machine(results: Results) -> str:
    unit = results.others("derive")[0]
    ghz = unit.cycles / unit.microseconds / 1000
    return (
        f"{results.cpu} at an estimated {ghz:.1f} GHz, OpenSSL {results.openssl}."
        f"\nU is {unit.microseconds:.1f} µs, or {_count(unit.cycles)} cycles."
    )


def _headline(results: Results) -> str:
    line, ours = results.ours("KL2519", "derive"), results.ours("X25519", "derive")
    rivals = [row for row in results.others("derive") if row.algorithm == "X25519"]
    best = min(rivals, key=lambda row: row.u)
    return (
        f"A KL2519 derivation runs at {1 / line.u:.2f} times the speed of OpenSSL's X25519,"
        f" {best.u / line.u:.2f} times that of the\nfastest other X25519 measured ({best.code}),"
        f" and {ours.u / line.u:.2f} times that of our own X25519."
    )


def _ours(results: Results, names: Iterable[str], *operations: str) -> str:
    """U on each backend beside the targets, and cycles beside the papers'."""
    counted = [b for b in results.backends if b in ("avx2", results.backend)]

    def cells(name: str, operation: str) -> list[str]:
        target = TARGETS.get((name, operation))
        row = [name if len(operations) == 1 else f"{name} {operation}"]
        for backend in results.backends:
            u = results.ours(name, operation, backend).u
            row += [_u(u) + "†" * (u > ((target and target.on(backend)) or u))]
        row += [f"{target.without_ifma:.2f} / {target.with_ifma:.2f}" if target else ""]
        row += [_count(results.ours(name, operation).per_second)]
        row += [_count(results.ours(name, operation, backend).cycles) for backend in counted]
        return [*row, PUBLISHED.get((name, operation), "")]

    heads = ["", *results.backends, "Target", "Per second", *(f"Cycles, {b}" for b in counted)]
    return _table([*heads, "Paper"], (cells(n, op) for n in names for op in operations))


def _others(results: Results) -> str:
    rows = sorted(results.select("evp", backend=""), key=lambda r: (r.algorithm, r.operation, r.u))
    return _table(
        ["Algorithm", "Operation", "Code", "U", "Cycles"],
        ([r.algorithm, r.operation, r.code, _u(r.u), _count(r.cycles)] for r in rows),
        text_columns=3,
    )


def _face_off(results: Results) -> str:
    """The fastest of each kind, among the curves of one level and then over each shared prime."""

    def contest(title: str, groups: list[Group]) -> list[str]:
        cells = [title]
        for backend in results.backends:
            kummer, montgomery = (
                min(
                    (results.ours(g.name, "derive", backend) for g in groups if type(g) is kind),
                    key=lambda row: row.u,
                )
                for kind in (KummerLine, MontgomeryCurve)
            )
            winner, loser = sorted([kummer, montgomery], key=lambda row: row.u)
            cells += [f"{winner.algorithm} by {1 - winner.u / loser.u:.0%}"]
        return cells

    rows = []
    for level, bits in LEVELS.items():
        groups = [group for group in GROUPS if group.field.bits in bits]
        rows += [contest(f"**{level}-bit level**", groups)]
        for field in (g.field for g in groups if isinstance(g, MontgomeryCurve)):
            rows += [contest(f"{field.bits}-bit prime", [g for g in groups if g.field == field])]
    return _table(["", *results.backends], rows, text_columns=5)


def _bitsliced(results: Results) -> str:
    rows = [r for r in results.select("kernels", algorithm="BKL251") if "batch" in r.operation]
    return _table(
        ["Operation", "Kernel", "Backend", "U", "Cycles"],
        ([r.operation, r.code, r.backend, _u(r.u), _count(r.cycles)] for r in rows),
        text_columns=3,
    )


def _bounds(results: Results) -> str:
    def cells(loop: Loop) -> list[str]:
        measured = results.ours(loop.algorithm, loop.operation, loop.backend).cycles
        names = [loop.algorithm + " in a batch" * ("batch" in loop.operation), loop.backend]
        counts = [str(loop.operations), str(loop.multiplies), _count(loop.least_cycles)]
        return [*names, *counts, _count(measured), f"{measured / loop.least_cycles:.2f}"]

    heads = ["", "Backend", "Operations", "Multiplies", "Bound", "Measured", "Ratio"]
    loops = sorted(results.loops, key=lambda loop: (loop.operation, loop.algorithm))
    return _table(heads, map(cells, loops), text_columns=2)


def _against_stock(results: Results, row: Row) -> str:
    """A new group is compared with OpenSSL's X25519 or, above 266 bits, its X448."""
    large = any(g.name == row.algorithm and g.field.bits > 266 for g in GROUPS)
    for name in (row.algorithm, "X448" if large else "X25519"):
        for stock in results.select(row.part, algorithm=name, operation=row.operation):
            if stock.code == "openssl":
                return "" if stock is row else f" ({row.per_second / stock.per_second - 1:+.0%})"
    return ""


def _configurations(results: Results, part: str, columns: dict[str, str]) -> str:
    def cells(first: Row) -> list[str]:
        rows = results.select(part, algorithm=first.algorithm, code=first.code)
        rates = {r.operation: _count(r.per_second) + _against_stock(results, r) for r in rows}
        return [first.algorithm, first.code, *(rates[operation] for operation in columns)]

    firsts = results.select(part, operation=next(iter(columns)))
    return _table(["", "Configuration", *columns.values()], map(cells, firsts), text_columns=2)


def _threads(results: Results) -> str:
    def cells(one: Row) -> list[str]:
        rows = results.select(
            "threads", algorithm=one.algorithm, operation=one.operation, code=one.code
        )
        gains = [f"{row.per_second / one.per_second:.2f}" for row in rows[1:]]
        return [one.algorithm, one.operation, one.code, *gains]

    counts = sorted({row.threads for row in results.select("threads")})[1:]
    heads = ["", "Operation", "Code", *(f"{count} threads" for count in counts)]
    return _table(heads, map(cells, results.select("threads", threads=1)), text_columns=3)


def sections(results: Results) -> dict[str, str]:
    groups = [group.name for group in GROUPS]
    sides = {"tls-client": "Client", "tls-server": "Server", "tls-both": "Both"}
    files = {"load-cert": "Certificates", "load-key": "Private keys"}
    return {
        "machine": _machine(results),
        "headline": _headline(results),
        "derive": _ours(results, groups, "derive"),
        "keygen": _ours(results, groups, "keygen"),
        "signatures": _ours(results, [s.name for s in SIGNATURES], "keygen", "sign", "verify"),
        "batches": _ours(results, groups, "derive-batch"),
        "keygen-batches": _ours(results, groups, "keygen-batch"),
        "bitsliced": _bitsliced(results),
        "bounds": _bounds(results),
        "others": _others(results),
        "face-off": _face_off(results),
        "handshakes": _configurations(results, "tls", sides),
        "loading": _configurations(results, "tls", files),
        "nginx": _configurations(results, "nginx", {"connection": "Connections"}),
        "threads": _threads(results),
    }


def fill(page: str, texts: dict[str, str]) -> str:
    """Replaces what stands between <!-- faceoff: NAME --> and <!-- end -->."""

    def replacement(match: re.Match[str]) -> str:
        if match[2] not in texts:
            raise ValueError(f"the page asks for {match[2]}, which is none of {', '.join(texts)}")
        return f"{match[1]}\n\n{texts[match[2]]}\n\n<!-- end -->"

    return re.sub(r"(<!-- faceoff: (\S+) -->).*?<!-- end -->", replacement, page, flags=re.S)
