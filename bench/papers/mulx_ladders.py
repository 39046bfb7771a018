"""Writes the ladders on MULX that no CPU would pick, for the tests and the benchmark:

python -m papers.mulx_ladders DIRECTORY
"""

from __future__ import annotations

import sys
from pathlib import Path

from generator.curves.prime.edwards import curves_over
from generator.curves.prime.kernels import kernels, mulx
from generator.curves.prime.routines import PRIMES, ladder
from generator.targets import architectures

if __name__ == "__main__":
    losers = [prime for prime in PRIMES.values() if mulx(prime) not in kernels(prime)]
    curves = [curve for prime in losers for curve in curves_over(prime)]
    routines = ((ladder(c, mulx(c.field)), mulx(c.field).tuning) for c in curves)
    architectures.write(sys.argv[1], "prime_rivals", "x86", routines)
    listed = " ".join(f"X({curve.symbol})" for curve in curves)
    Path(sys.argv[1], "prime_rivals.h").write_text(f"#define MULX_CURVES(X) {listed}\n")
