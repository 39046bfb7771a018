"""How many limbs, of how many bits, each multiplier takes for a prime."""

from __future__ import annotations

from ...rows import Prime
from ...stages.kernel import LimbLayout

# (limbs, radix) for multipliers of 64, 32 and 52 bits.
LAYOUTS = {
    "p2519": ((5, 51), (9, 28), (5, 51)),
    "p25519": ((5, 51), (9, 29), (5, 51)),
    "p2663": ((5, 54), (10, 27), (6, 45)),
    "p44417": ((8, 56), (16, 28), (9, 50)),
    "p448": ((8, 56), (16, 28), (9, 50)),
    "p4523": ((8, 57), (16, 29), (9, 51)),
    "p50645": ((9, 57), (18, 29), (10, 51)),
    "p51075": ((9, 57), (18, 29), (10, 51)),
    "p5211": ((9, 58), (18, 29), (11, 48)),
}


def layout(prime: Prime, factor_bits: int) -> LimbLayout:
    return LimbLayout(*LAYOUTS[prime.name][(64, 32, 52).index(factor_bits)])


def halved_layout(prime: Prime) -> LimbLayout | None:
    """For fields/halves.py. The other large primes' wraps are too wide for it."""
    return {"p448": LimbLayout(10, 45), "p5211": LimbLayout(12, 44)}.get(prime.name)
