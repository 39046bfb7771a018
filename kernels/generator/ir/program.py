"""Straight-line code and counted loops over values that know their worst case in every lane.

Each operation works out its result's interval from its operands', and raises BoundError if a lane
could overflow or a multiplier could drop a bit. There is no way to branch on a value or to use one
as an address, so what a program describes takes constant time.
"""

from __future__ import annotations

from .mixed import Mixed
from .moves import Moves
from .values import IFMA_BITS, WORD, Block, BoundError, Lanes, Target, Value
from .words import Words

__all__ = ["IFMA_BITS", "WORD", "Block", "BoundError", "Lanes", "Program", "Target", "Value"]


class Program(Mixed, Moves, Words):
    """Every operation: those of recorder.py, arithmetic.py, mixed.py, moves.py and words.py."""
