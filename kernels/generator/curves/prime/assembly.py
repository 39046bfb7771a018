"""Writes a prime's assembly: `python -m generator.curves.prime.assembly DIRECTORY PRIME ARCHITECTURE`."""

from __future__ import annotations

import sys

from ...targets import architectures
from . import wide_combs
from .kernels import exchange_kernels
from .routines import PRIMES, programs

if __name__ == "__main__":
    directory, name, architecture = sys.argv[1:]
    routines = (
        (program, kernel.tuning)
        for kernel in exchange_kernels(PRIMES[name])
        if kernel.architecture == architecture
        for program in programs(PRIMES[name], kernel)
    )
    wide = wide_combs.routines(PRIMES[name], architecture)
    architectures.write(directory, name, architecture, [*routines, *wide])
