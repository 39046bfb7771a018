"""The figures as Markdown, in sections that pages.py puts in place."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable

from generator.rows import Group, KummerLine, MontgomeryCurve
from generator.table import EDDSA, GROUPS, SIGNATURES

from . import handshakes, programs, trust
from .contests import contests
from .markdown import count, in_u, table
from .papers import PUBLISHED
from .results import Loop, Results, Row
from .targets import FLOORS, TARGETS, check, share_target

SIGNING = "keygen", "sign", "verify", "verify-once", "verify-batch"
CHIEF = [
    ("derive", "X25519 KL2519 BKL251 FourQ X448 KL448 KL5211"),
    ("keygen", "X25519 KL2519 X448"),
    ("sign", "Ed25519 Ed448 qDSA-KL2519 SchnorrQ"),
    ("verify", "Ed25519 Ed448 qDSA-KL2519 SchnorrQ"),
    ("verify-once", "Ed25519 Ed448"),
    ("derive-batch", "X25519 KL2519 BKL251"),
]
LEVELS = {128: range(200, 300), 224: range(400, 500), 256: range(500, 600)}  # by a field's bits


def _machine(results: Results) -> str:
    unit = results.others("derive")[0]
    ghz = unit.cycles / unit.microseconds / 1000
    text = (
        f"kummer {results.kummer} on {results.cpu} at an estimated {ghz:.1f} GHz, with the"
        f" `{results.backend}` backend. OpenSSL is {results.openssl}"
        + f", and the later one {results.later_openssl}" * bool(results.later_openssl)
        + f". U is {unit.microseconds:.1f} µs, or {count(unit.cycles)} cycles."
    )
    if unsteady := trust.doubtful(results.rows):
        text += f" The runs behind {len(unsteady)} of {count(len(results.rows))} figures disagreed."
    return textwrap.fill(text, 100, break_on_hyphens=False)


def _headline(results: Results) -> str:
    line, ours = results.ours("KL2519", "derive"), results.ours("X25519", "derive")
    rivals = [row for row in results.others("derive") if row.algorithm == "X25519"]
    best = min(rivals, key=lambda row: row.u)
    uses_ifma = ", on IFMA too" * (best.code == "verified-garbage" and results.backend == "ifma")
    text = (
        f"With the `{results.backend}` backend, a KL2519 derivation runs at"
        f" {1 / line.u:.2f} times the speed of OpenSSL's X25519, {best.u / line.u:.2f} times that"
        f" of the fastest other X25519 measured ({best.code}{uses_ifma}), and"
        f" {ours.u / line.u:.2f} times that of our own X25519."
    )
    return textwrap.fill(text, 100, break_on_hyphens=False)


def _ours(results: Results, names: Iterable[str], *operations: str) -> str:
    """U on each backend beside the floors, and cycles beside the papers'."""
    counted = [b for b in results.backends if b in ("avx2", results.backend)]

    def cells(name: str, operation: str) -> list[str]:
        floor = FLOORS.get((name, operation))
        row = [name if len(operations) == 1 else f"{name} {operation}"]
        for backend in results.backends:
            u = results.ours(name, operation, backend).u
            row += [in_u(u) + "†" * (u > ((floor and floor.on(backend)) or u))]
        aims = (floor.without_ifma, floor.with_ifma) if floor else ()
        row += [" / ".join(f"{aim:.2f}" if aim else "none" for aim in aims)]
        row += [count(results.ours(name, operation).per_second)]
        row += [count(results.ours(name, operation, backend).cycles) for backend in counted]
        return [*row, PUBLISHED.get((name, operation), "")]

    heads = ["", *results.backends, "Floor", "Per second", *(f"Cycles, {b}" for b in counted)]
    return table([*heads, "Paper"], (cells(n, op) for n in names for op in operations))


def _others(results: Results) -> str:
    rows = sorted(results.select("evp", backend=""), key=lambda r: (r.algorithm, r.operation, r.u))
    return table(
        ["Algorithm", "Operation", "Code", "U", "Cycles"],
        ([r.algorithm, r.operation, r.code, in_u(r.u), count(r.cycles)] for r in rows),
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
    return table(["", *results.backends], rows, text_columns=5)


def _bitsliced(results: Results) -> str:
    rows = [r for r in results.select("kernels", algorithm="BKL251") if "batch" in r.operation]
    return table(
        ["Operation", "Kernel", "Backend", "Items", "U", "Cycles"],
        ([r.operation, r.code, r.backend, str(r.items), in_u(r.u), count(r.cycles)] for r in rows),
        text_columns=3,
    )


def _bounds(results: Results) -> str:
    def cells(loop: Loop) -> list[str]:
        measured = results.ours(loop.algorithm, loop.operation, loop.backend).cycles
        names = [loop.algorithm + " in a batch" * ("batch" in loop.operation), loop.backend]
        counts = [str(loop.operations), str(loop.multiplies), count(loop.least_cycles)]
        return [*names, *counts, count(measured), f"{measured / loop.least_cycles:.2f}"]

    heads = ["", "Backend", "Operations", "Multiplies", "Bound", "Measured", "Ratio"]
    loops = sorted(results.loops, key=lambda loop: (loop.operation, loop.algorithm))
    return table(heads, map(cells, loops), text_columns=2)


def _cold(results: Results) -> str:
    def cells(cold: Row) -> list[str]:
        same = {"algorithm": cold.algorithm, "operation": cold.operation, "code": cold.code}
        warm = results.select("evp", backend=cold.backend, **same)[0]
        return [*same.values(), in_u(warm.u), in_u(cold.u), f"{cold.u / warm.u:.1f}"]

    rows = sorted(results.select("cold"), key=lambda row: (row.operation, row.algorithm, row.code))
    heads = ["", "Operation", "Code", "Warm", "Cold", "Ratio"]
    return table(heads, map(cells, rows), text_columns=3)


def _kems(results: Results) -> str:
    rows = results.select("later-evp")
    return table(
        ["", "Operation", "Code", "U"],
        ([r.algorithm, r.operation, r.code, in_u(r.u)] for r in rows),
        text_columns=3,
    )


def _shares(results: Results) -> str:
    def cell(row: Row) -> str:
        aim = share_target(results, row)
        return f"{row.share:.2f}" + (f"{'†' * (row.share > aim)} ({aim:.2f})" if aim else "")

    lines = []
    for name, operation in TARGETS:
        rows = results.select("evp", algorithm=name, operation=operation)
        if cells := {row.backend: cell(row) for row in rows if row.share}:
            lines += [[f"{name} {operation}", *(cells.get(b, "") for b in results.backends)]]
    return table([f"Against {results.baseline}", *results.backends], lines)


def _missed(results: Results) -> str:
    return "\n".join(f"- {each}" for each in check(results) if not each.met) or "None."


def _operations(results: Results) -> str:
    """The few figures that most readers want, each beside OpenSSL's and the best other code's."""

    def cells(name: str, operation: str) -> list[str]:
        rivals = [row for row in results.others(operation) if row.algorithm == name]
        stock = [in_u(row.u) for row in rivals if row.code == "openssl"]
        peers = sorted((row for row in rivals if row.code != "openssl"), key=lambda row: row.u)
        return [
            f"{name} {operation}",
            *(in_u(results.ours(name, operation, backend).u) for backend in backends),
            "".join(stock),
            "".join(f"{in_u(row.u)}, {row.code}" for row in peers[:1]),
        ]

    backends = [backend for backend in results.backends if backend in ("avx2", results.backend)]
    lines = [cells(name, operation) for operation, names in CHIEF for name in names.split()]
    return table(["", *backends, "OpenSSL", "Best other code"], lines)


def _threads(results: Results) -> str:
    def cells(one: Row) -> list[str]:
        rows = results.select(
            "threads", algorithm=one.algorithm, operation=one.operation, code=one.code
        )
        gains = [f"{row.per_second / one.per_second:.2f}" for row in rows[1:]]
        return [one.algorithm, one.operation, one.code, *gains]

    counts = sorted({row.threads for row in results.select("threads")})[1:]
    heads = ["", "Operation", "Code", *(f"{number} threads" for number in counts)]
    return table(heads, map(cells, results.select("threads", threads=1)), text_columns=3)


def sections(results: Results) -> dict[str, str]:
    groups = [group.name for group in GROUPS]
    return {
        "machine": _machine(results),
        "headline": _headline(results),
        "programs": programs.headline(results),
        "programs-in-full": programs.in_full(results),
        "gains": handshakes.gains(results),
        "costs": handshakes.costs(results),
        "operations": _operations(results),
        "missed": _missed(results),
        "handshake-shares": handshakes.against_baseline(results),
        "derive": _ours(results, groups, "derive"),
        "keygen": _ours(results, groups, "keygen"),
        "signatures": _ours(results, [s.name for s in (*EDDSA, *SIGNATURES)], *SIGNING),
        "batches": _ours(results, groups, "derive-batch"),
        "keygen-batches": _ours(results, groups, "keygen-batch"),
        "bitsliced": _bitsliced(results),
        "bounds": _bounds(results),
        "others": _others(results),
        "face-off": _face_off(results),
        "contests": contests(results),
        "cold": _cold(results),
        "kems": _kems(results),
        "shares": _shares(results),
        **{
            part.replace("tls", "handshakes"): handshakes.by_configuration(
                results, part, handshakes.SIDES
            )
            for part in ("tls", "ed25519-tls", "later-tls", "later-ed25519-tls")
        },
        "loading": handshakes.by_configuration(results, "tls", handshakes.FILES),
        "threads": _threads(results),
    }
