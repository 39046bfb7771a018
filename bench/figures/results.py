"""The face-off's figures, as results.json holds them."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

BACKENDS = ("portable", "avx2", "avx512", "ifma")


@dataclass(frozen=True)
class Row:
    """One line of kummer-bench.

    `part` is "evp", "cold", "kernels", "tls", "ed25519-tls", "threads" or "programs". With
    "later-" before it, it ran on the later OpenSSL release. "baseline-" marks the other build's
    figures through EVP, which serve only for shares.
    """

    part: str
    algorithm: str
    operation: str
    code: str
    per_second: float = 0
    backend: str = ""
    threads: int = 1
    items: int = 1  # operations in one call
    cycles: float = 0
    u: float = 0
    share: float = 0  # of the baseline's time, if that was measured
    speedup: float = 0  # in TLS, a ratio to the speed of OpenSSL alone
    run: str = ""  # the title of the first run that measured it
    spread: float = 0  # how far its processes are from confirming it, as a fraction
    # Each process's cycles for it, and for U. A real program's seconds, and those without kummer.
    timings: tuple[tuple[float, float], ...] = ()

    @property
    def identity(self) -> tuple[object, ...]:
        use = self.run if self.part == "programs" else ""
        what = self.part, use, self.algorithm, self.operation
        return *what, self.code, self.backend, self.threads

    @property
    def microseconds(self) -> float:
        return 1e6 / self.per_second


@dataclass(frozen=True)
class Loop:
    """One round's vector operations, and the fewest cycles that all rounds can take."""

    algorithm: str
    operation: str
    backend: str
    operations: int
    multiplies: int
    least_cycles: float


@dataclass
class Results:
    cpu: str
    openssl: str
    backend: str
    rows: list[Row] = field(default_factory=list)
    loops: list[Loop] = field(default_factory=list)
    later_openssl: str = ""
    baseline: str = ""  # a commit, or a build's folder
    kummer: str = ""  # its version
    clock_rates: list[float] = field(default_factory=list)  # each process's, in hertz

    @property
    def backends(self) -> tuple[str, ...]:
        if self.backend == "neon":
            return "portable", "neon"
        return BACKENDS[: BACKENDS.index(self.backend) + 1]

    def select(self, part: str, **wanted: object) -> list[Row]:
        return [
            row
            for row in self.rows
            if row.part == part and all(getattr(row, k) == v for k, v in wanted.items())
        ]

    def ours(self, algorithm: str, operation: str, backend: str = "") -> Row:
        """Through EVP, by default on the best backend."""
        backend = backend or self.backend
        rows = self.select("evp", algorithm=algorithm, operation=operation, backend=backend)
        if not rows:
            raise ValueError(f"the results lack {algorithm} {operation} on {backend}")
        return rows[0]

    def others(self, operation: str) -> list[Row]:
        """OpenSSL's and the peers'."""
        return self.select("evp", operation=operation, backend="")

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> Results:
        try:
            saved = json.loads(path.read_text(encoding="utf-8-sig"))
            saved["rows"] = [
                Row(**row | {"timings": tuple(map(tuple, row.get("timings", ())))})
                for row in saved["rows"]
            ]
            saved["loops"] = [Loop(**loop) for loop in saved["loops"]]
            return Results(**saved)
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{path} is not a results.json of bench/faceoff: {error}") from None
