"""The speeds that the project aims at, through EVP on OpenSSL 3.0.

The targets are shares of a commit's time. The floors, in U, hold with no baseline at hand.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from .results import Results, Row


@dataclass(frozen=True)
class Floor:
    without_ifma: float | None
    with_ifma: float
    limit: float | None = None  # no tuned backend may be slower; mostly the authors' own code

    def on(self, backend: str) -> float | None:
        return {"avx2": self.without_ifma, "avx512": self.without_ifma, "ifma": self.with_ifma}.get(
            backend
        )


_TO_266 = "KL2519 KL25519 KL25519-838 KL2663 KL2663-683 M4698 X25519 FourQ"
_TO_452 = "KL44417 KL448 KL4523 M4058 X448"
_TO_521 = "KL50645 KL51075 KL5211 M996558 M952902 M1504058"
_ROWS = [
    ("derive", "KL2519", Floor(0.62, 0.40, 0.75)),
    ("derive", "KL25519 KL25519-838", Floor(0.69, 0.43, 0.81)),
    ("derive", "KL2663 KL2663-683", Floor(0.80, 0.55, 0.92)),
    ("derive", "X25519", Floor(0.68, 0.46, 0.86)),
    ("derive", "M4698", Floor(0.68, 0.45, 0.80)),
    ("derive", "KL448", Floor(2.7, 1.5, 3.08)),
    ("derive", "X448", Floor(2.7, 1.5, 3.14)),
    ("derive", "KL44417", Floor(2.9, 1.5, 3.39)),
    ("derive", "KL4523", Floor(2.9, 1.5, 3.49)),
    ("derive", "M4058", Floor(2.9, 1.5, 3.13)),
    ("derive", _TO_521, Floor(4.1, 2.2, 4.68)),
    ("derive", "BKL251 BEd251", Floor(0.65, 0.45, 0.81)),
    ("derive", "FourQ", Floor(0.44, 0.32, 0.52)),
    ("keygen", _TO_266, Floor(0.33, 0.27, 0.45)),
    ("keygen", "BKL251", Floor(0.5, 0.35, 0.62)),
    ("keygen", "BEd251", Floor(0.5, 0.35, 0.75)),
    ("keygen", _TO_452, Floor(1.0, 0.7, 1.4)),
    ("keygen", _TO_521, Floor(1.5, 1.0, 2.0)),
    ("sign", "qDSA-KL2519", Floor(0.29, 0.24, 0.45)),
    ("verify", "qDSA-KL2519", Floor(0.85, 0.60, 1.1)),
    ("sign", "qDSA-KL25519 qDSA-KL2663", Floor(0.38, 0.32, 0.55)),
    ("verify", "qDSA-KL25519 qDSA-KL2663", Floor(1.15, 0.80, 1.4)),
    ("sign", "SchnorrQ", Floor(0.29, 0.24)),
    ("verify", "SchnorrQ", Floor(0.50, 0.40, 0.65)),
    ("keygen", "Ed25519", Floor(0.30, 0.25)),
    ("sign", "Ed25519", Floor(0.25, 0.20)),
    ("verify", "Ed25519", Floor(0.70, 0.50)),
    ("verify-once", "Ed25519", Floor(None, 0.62)),
    ("verify-batch", "Ed25519", Floor(0.60, 0.15)),
    ("sign", "Ed448", Floor(0.85, 0.65)),
    ("verify", "Ed448", Floor(2.6, 1.7)),
    ("derive-batch", "KL2519 X25519", Floor(0.45, 0.16)),
    ("derive-batch", "BKL251", Floor(0.55, 0.25)),
]
FLOORS = {(name, operation): aim for operation, names, aim in _ROWS for name in names.split()}


class Target(NamedTuple):
    """Shares of the baseline's time, on the same CPU and backend."""

    avx2: float
    ifma: float  # on Zen 4 and Intel's cores
    zen5: float  # which issues two 512-bit multiplications a cycle


BASELINE = "7c169c8"
NO_SLOWER = 1.03  # for every figure on every backend, allowing for noise
_TARGET_ROWS = [
    ("derive", "KL2519 KL25519", Target(NO_SLOWER, 0.95, 0.78)),
    ("derive", "X25519", Target(NO_SLOWER, 0.95, 0.80)),
    ("derive", "KL2663", Target(NO_SLOWER, 0.95, 0.83)),
    ("derive", "KL448 X448 KL5211", Target(NO_SLOWER, 0.95, 0.80)),
    ("derive", "BKL251", Target(NO_SLOWER, NO_SLOWER, 0.90)),
    ("derive-batch", "BKL251", Target(NO_SLOWER, 0.80, 0.72)),
    ("keygen", "X25519 KL2519", Target(0.92, 0.85, 0.82)),
    ("keygen", "X448 FourQ", Target(0.95, 0.85, 0.85)),
    ("sign", "Ed25519", Target(0.92, 0.82, 0.76)),
    ("verify", "Ed25519", Target(0.95, 0.82, 0.76)),
    ("verify-once", "Ed25519", Target(0.90, 0.70, 0.60)),
    ("verify-once", "Ed448 SchnorrQ", Target(0.90, 0.75, 0.70)),
]
TARGETS = {(name, op): aim for op, names, aim in _TARGET_ROWS for name in names.split()}


def _is_zen5(results: Results) -> bool:
    return "AMD" in results.cpu and "(family 26," in results.cpu


def share_target(results: Results, row: Row) -> float | None:
    if not row.share or results.baseline != BASELINE:
        return None
    if row.operation.startswith("tls") and row.algorithm != "P-256":
        return 1  # handshakes must gain more than they did
    aim = TARGETS.get((row.algorithm, row.operation)) if row.part == "evp" else None
    if aim and row.backend == "ifma":
        return aim.zen5 if _is_zen5(results) else aim.ifma
    return aim.avx2 if aim and row.backend in ("avx2", "avx512") else NO_SLOWER


@dataclass(frozen=True)
class Verdict:
    what: str
    u: float
    target: float
    limit: float | None = None
    unit: str = "U"

    @property
    def met(self) -> bool:
        return self.u <= self.target

    def __str__(self) -> str:
        beyond = f", and past the limit of {self.limit}" if self.u > (self.limit or self.u) else ""
        return f"{self.what}: {self.u:.3f} {self.unit} against a target of {self.target}{beyond}"


def _name(results: Results, row: Row) -> str:
    release = results.later_openssl if row.part.startswith("later") else results.openssl
    certificate = ", with an Ed25519 certificate" * ("ed25519" in row.part)
    where = row.backend if row.part == "evp" else f"OpenSSL {release}{certificate}"
    return f"{row.algorithm} {row.operation} on {where}"


def _ahead_of_gls254(results: Results) -> list[Verdict]:
    rivals = [row for row in results.others("derive") if row.algorithm == "GLS254"]
    return [
        Verdict("BKL251 derive", results.ours("BKL251", "derive").u / rival.u, 1, unit="of GLS254")
        for rival in rivals
        if _is_zen5(results)
    ]


def check(results: Results) -> list[Verdict]:
    shares = [
        Verdict(_name(results, row), row.share, aim, unit=f"of {BASELINE}")
        for row in results.rows
        if (aim := share_target(results, row))
    ]
    floors = [
        Verdict(f"{name} {op} on {backend}", results.ours(name, op, backend).u, aim, floor.limit)
        for (name, op), floor in FLOORS.items()
        for backend in results.backends
        if (aim := floor.on(backend))
    ]
    return shares + _ahead_of_gls254(results) + floors
