"""How many limbs, of how many bits, each multiplier takes for a prime."""

from __future__ import annotations

from ...c_text import split
from ...ir.program import IFMA_BITS
from ...rows import Prime
from ...stages.kernel import LimbLayout

# For a multiplier of each width. A factor needs room to be a sum, and a column of up to 18 whole
# products must fit twice that width. IFMA's columns hold halves of products, and have room enough.
WIDEST_RADIX = {64: 58, 32: 29, IFMA_BITS: 51}


def _evenly(prime: Prime, limbs: int) -> LimbLayout:
    """The least radix gives the least wrap, R^n mod p, and the most room for carries."""
    return LimbLayout(limbs, -(-prime.bits // limbs))


def layout(prime: Prime, factor_bits: int) -> LimbLayout:
    """The fewest limbs, as a product's cost goes with the square of their number."""
    return _evenly(prime, -(-prime.bits // WIDEST_RADIX[factor_bits]))


def halved_layout(prime: Prime) -> LimbLayout | None:
    """For fields/halves.py, if a limb times the wrap's halves, c + d t, fits the multiplier.

    With more than two limbs above the fewest, halves would save nothing.
    """
    limbs = _evenly(prime, layout(prime, IFMA_BITS).limbs // 2 * 2 + 2)
    bits = limbs.limbs * limbs.radix
    wrap = sum(split(2**bits % prime.size, bits // 2, 2))
    return limbs if limbs.radix + wrap.bit_length() <= IFMA_BITS else None
