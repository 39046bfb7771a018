"""The real programs that the face-off times, where they are installed, and their tables."""

from __future__ import annotations

import re
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import copies, servers, signers
from .comparison import DROPIN, STOCK, Setting, Times, environment
from .connections import ECDSA, ED25519, RSA, Site
from .markdown import count, gain, table
from .results import Results, Row


@dataclass(frozen=True)
class Program:
    name: str
    version_command: tuple[str, ...]
    from_conda: bool = False  # as bench/peers/install leaves it; or else the system's
    helper: str = "openssl"

    def prefix(self, build: Path) -> Path:
        return build / "peers" / "programs" if self.from_conda else servers.SYSTEM

    def releases(self, build: Path) -> tuple[str, str] | None:
        """Its own and its OpenSSL's, such as ("1.22", "3.0"). None if it is not installed."""
        prefix = self.prefix(build)
        own, openssl = (
            _release(prefix, *self.version_command),
            _release(prefix, "openssl", "version"),
        )
        complete = own and openssl and servers.find_under(prefix, self.helper)
        return (own, openssl) if complete else None


def _release(prefix: Path, name: str, *arguments: str) -> str:
    if (path := servers.find_under(prefix, name)) is None:
        return ""
    command = [path, *arguments]
    done = subprocess.run(command, env=environment(STOCK), capture_output=True, text=True)
    numbers = re.findall(r"\d+\.\d+", done.stdout + done.stderr)
    return numbers[0] if numbers and done.returncode == 0 else ""


@dataclass(frozen=True)
class Use:
    program: Program
    work: str
    weight: float  # its share of the face-off's time
    measure: Callable[[Setting], Times]

    @property
    def title(self) -> str:
        return f"{self.program.name}: {self.work}"


NGINX = Program("nginx", ("nginx", "-v"), from_conda=True, helper="curl")
SYSTEM_NGINX = Program("nginx", ("nginx", "-v"), helper="curl")
NODE = Program("Node", ("node", "--version"), from_conda=True)
PYJWT = Program("PyJWT", ("python3", "-c", "import cryptography, jwt; print(jwt.__version__)"))
BIND = Program("BIND", ("dnssec-signzone", "-V"))
LDNS = Program("ldns", ("ldns-signzone", "-v"))

_X25519 = ("X25519 derive",)
_MUTUAL = Site(ED25519, (*_X25519, signers.SIGN, signers.VERIFY), mutual=True)
_NEW_GROUP = Site(ECDSA, ("KL2519 derive",), ("X25519", "KL2519"), "kummer-tls.cnf")
HEADLINE_USES = (
    Use(NODE, "Ed25519 through `crypto`", 1, signers.node),
    Use(PYJWT, "EdDSA tokens", 1, signers.pyjwt),
    Use(BIND, "An Ed25519 zone", 1.5, signers.bind),
    Use(LDNS, "The same zone", 1.5, signers.ldns),
    Use(NGINX, "Default group, Ed25519 certificates on both sides", 2, _MUTUAL),
    Use(NGINX, "Default group, ECDSA certificate", 3, Site(ECDSA, _X25519)),
    Use(NGINX, "Default group, RSA-2048 certificate", 3, Site(RSA, _X25519)),
    Use(SYSTEM_NGINX, "X25519, ECDSA certificate", 2, Site(ECDSA, _X25519, ("X25519", "X25519"))),
)
USES = (
    *HEADLINE_USES,
    Use(SYSTEM_NGINX, "X448, ECDSA certificate", 1, Site(ECDSA, ("X448 derive",), ("X448",) * 2)),
    Use(SYSTEM_NGINX, "KL2519 against X25519, ECDSA certificate", 2, _NEW_GROUP),
)


def measure(use: Use, name: str, build: Path, prefix: Path, seconds: float) -> list[Row]:
    with copies.fresh(build) as copy, tempfile.TemporaryDirectory() as folder:
        times = use.measure(Setting(build, copy / "conf", prefix, Path(folder), seconds))
    return [
        Row("programs", name, work, code, run=use.title, timings=((each, pair[0]),))
        for work, pair in times.items()
        for code, each in zip(("openssl", DROPIN), pair, strict=True)
    ]


def _pairs(results: Results, use: Use) -> list[tuple[Row, Row]]:
    rows = results.select("programs", run=use.title)
    return list(zip(rows[::2], rows[1::2], strict=True))


def headline(results: Results) -> str:
    def cell(stock: Row, ours: Row) -> str:
        return f"{stock.operation.capitalize()}: {gain(ours.per_second / stock.per_second)}"

    lines = [
        [pairs[0][0].algorithm, use.work, ". ".join(cell(*pair) for pair in pairs)]
        for use in HEADLINE_USES
        if (pairs := _pairs(results, use))
    ]
    heads = "Program", "Work", "Speed with the drop-in"
    return f"On {results.cpu}:\n\n{table(heads, lines, text_columns=3)}"


def in_full(results: Results) -> str:
    lines = [
        [stock.algorithm, f"{use.work}: {stock.operation}", count(stock.per_second)]
        + [count(ours.per_second), gain(ours.per_second / stock.per_second)]
        for use in USES
        for stock, ours in _pairs(results, use)
    ]
    return table(["Program", "Work", "A second, without", "With", "Gain"], lines, text_columns=2)
