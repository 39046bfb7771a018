"""The x86-64 targets."""

from __future__ import annotations

from dataclasses import replace

from ...ir.program import IFMA_BITS, Value
from ..machine import Cost, Machine, Timing
from .mixed import Mixed
from .scalar import REGISTERS, Scalars
from .vector import FIRST_LANE, FIRST_PAIR, MULTIPLIES, SHIFTS, SWAP_NEIGHBOURS, Vectors, order_of

COSTS: dict[str, Cost] = {
    **dict.fromkeys(MULTIPLIES, (4, "multiply")),
    **dict.fromkeys([*SHIFTS, "pair_up", "look_up_bytes"], (2, "shuffle")),
    **dict.fromkeys(("permute", "permute_by", "permute_into", "pick_pairs"), (4, "shuffle")),
    "map_bytes": (3, "multiply"),
    "carryless": (5, "carryless"),
}


def _cost(value: Value) -> Cost:
    order = order_of(value) or ()
    if order[:4] == SWAP_NEIGHBOURS or order in (FIRST_LANE, FIRST_PAIR):
        return 2, "shuffle"
    return COSTS.get(value.op, (2, None))


# The worst of recent cores: Intel's three operations a cycle, of which two multiply and two shift
# or shuffle, and Zen 5's two cycles for even the simplest.
TIMING = Timing(3, {"multiply": 2, "shuffle": 2, "carryless": 1}, _cost)

AVX2 = Machine(
    architecture="x86", lanes=4, registers=16, spare_registers=4, timing=TIMING, speller=Vectors
)
AVX512_YMM = replace(AVX2, registers=32, write_masks=True, three_way_xor=True)
AVX512_ZMM = replace(AVX512_YMM, lanes=8)
IFMA_YMM = replace(AVX512_YMM, factor_bits=IFMA_BITS)
IFMA_ZMM = replace(AVX512_ZMM, factor_bits=IFMA_BITS)
AVX2_XMM = replace(AVX2, lanes=2)
# Without VPCLMULQDQ, carry-less products cannot reach the upper 16 registers.
AVX512_XMM = replace(AVX512_YMM, lanes=2, registers=16)

MULX = Machine(
    architecture="x86",
    lanes=1,
    factor_bits=64,
    bit_to_flag=True,
    registers=len(REGISTERS),
    spare_registers=7,  # which leaves a chain of squarings its two words
    timing=TIMING,
    speller=Scalars,
)
MULX_WITH_AVX2 = replace(MULX, lanes=4, is_mixed=True, registers=16, speller=Mixed)
