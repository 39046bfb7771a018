"""What each configuration gains or costs in TLS, as Markdown."""

from __future__ import annotations

from generator.table import GROUPS

from .comparison import DROPIN
from .markdown import count, percent, table
from .results import Results, Row

SIDES = {"tls-client": "Client", "tls-server": "Server", "tls-both": "Both"}
FILES = {"load-cert": "Certificates", "load-key": "Private keys"}
_CERTIFICATES = {"tls": "P-256", "ed25519-tls": "Ed25519"}
_CHOICES = [
    (DROPIN, "X25519MLKEM768", "tls"),
    (DROPIN, "X25519", "tls"),
    (DROPIN, "X25519", "ed25519-tls"),
    (DROPIN, "X448", "tls"),
    ("kummer-tls.cnf", "KL2519MLKEM768", "tls"),
    ("kummer-tls.cnf", "KL2519", "tls"),
    ("kummer.cnf", "KL2519", "tls"),
]
_LOADS = {
    ("P-256", "load-cert"): "P-256 certificate",
    ("P-256", "load-key"): "P-256 key",
    ("X25519", "load-key"): "X25519 key",
}


def standard_for(name: str) -> str:
    if "MLKEM" in name:
        return "X25519MLKEM768"
    return "X448" if any(g.name == name and g.field.bits > 266 for g in GROUPS) else "X25519"


def _gain(row: Row) -> str:
    return percent(row.speedup) if row.speedup and row.code != "openssl" else ""


def by_configuration(results: Results, part: str, columns: dict[str, str]) -> str:
    def rate(row: Row) -> str:
        gain = _gain(row)
        return f"{count(row.per_second)} ({gain})" if gain else count(row.per_second)

    def cells(first: Row) -> list[str]:
        rows = results.select(part, algorithm=first.algorithm, code=first.code)
        rates = {row.operation: rate(row) for row in rows}
        return [first.algorithm, first.code, *(rates.get(operation, "") for operation in columns)]

    firsts = results.select(part, operation=[*columns][-1])
    firsts = [row for row in firsts if row.code != "baseline"]
    return table(["", "Configuration", *columns.values()], map(cells, firsts), text_columns=2)


def _releases(results: Results) -> list[tuple[str, str]]:
    """Each with what its parts' names begin with."""
    return [(results.openssl, ""), (results.later_openssl, "later-")]


def gains(results: Results) -> str:
    """The choices that a user has, on each release."""
    lines = []
    for release, prefix in _releases(results):
        for conf, group, part in _CHOICES:
            same = {"code": conf, "algorithm": group}
            rows = [
                row
                for side in ("tls-client", "tls-server")
                for row in results.select(prefix + part, operation=side, **same)
            ]
            if rows:
                names = [release, f"`{conf}`", group, _CERTIFICATES[part]]
                lines.append([*names, *(_gain(row) for row in rows)])
    heads = "OpenSSL", "Configuration", "Group", "Certificate", "Client", "Server"
    return table(heads, lines, text_columns=4)


def costs(results: Results) -> str:
    """The change in PEM files loaded a second, under each configuration."""
    lines = []
    for release, prefix in _releases(results):
        for conf in dict.fromkeys(conf for conf, *_ in _CHOICES):
            rows = [
                row
                for name, operation in _LOADS
                for row in results.select(
                    f"{prefix}tls", code=conf, algorithm=name, operation=operation
                )
            ]
            if rows:
                lines.append([release, f"`{conf}`", *(_gain(row) for row in rows)])
    return table(["OpenSSL", "Configuration", *_LOADS.values()], lines, text_columns=2)


def against_baseline(results: Results) -> str:
    """What the drop-in gains on OpenSSL alone, at the baseline and now."""
    works = [
        (part, group, side, f"{group}, {_CERTIFICATES[part]} certificate: {SIDES[side].lower()}")
        for conf, group, part in _CHOICES
        for side in ("tls-client", "tls-server")
        if conf == DROPIN
    ]
    works += [("tls", *load, f"Loading: {title}") for load, title in _LOADS.items()]
    lines = []
    for release, prefix in _releases(results):
        for part, name, operation, title in works:
            rows = results.select(prefix + part, algorithm=name, operation=operation)
            by_code = {row.code: row for row in rows}
            if "baseline" in by_code:
                old, new = by_code["baseline"], by_code[DROPIN]
                figures = _gain(old), _gain(new), f"{new.share:.2f}"
                lines.append([release, title, *figures])
    heads = "OpenSSL", "", f"Gain of {results.baseline}", "Gain now", "Share of its time"
    return table(heads, lines, text_columns=2)
