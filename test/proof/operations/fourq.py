"""FourQ's way to [392 k]P: the isogeny tau, the endomorphisms, and the four parts of k.

tests/test_group_laws.py proves that these maps keep sums, and checks their eigenvalues. After
tau([14]P), all that is left of a part of small order is (0, -1), which tau's dual removes.
"""

from __future__ import annotations

from collections.abc import Sequence
from operator import mul
from typing import Any

from generator.curves.fourq import lattice
from model import GROUPS
from model.fields import Complex

from ..contracts.fourq_words import FUNCTIONS
from ..fields import Polynomial
from ..refusal import Refusal
from . import elements, integers, logic, multiples
from .formulas import COMPLETED
from .groups import Logarithms, equation, field_of
from .integers import Number
from .multiples import Peer, Sum

CURVE: Any = GROUPS["FourQ"]
FIELD, N, COFACTOR = field_of(CURVE), CURVE.order, CURVE.row.cofactor
OF_PEER = Logarithms(FIELD, CURVE.d, COFACTOR * N)
ISOGENOUS = Logarithms(FIELD, -Complex(1) / (CURVE.d + Complex(1)), N)  # of tau(P)
CLEARED = Logarithms(FIELD, CURVE.d, N)  # of P's part of order N

_peers: dict[Any, Peer] = logic.table()


def peer(values: Sequence[Polynomial]) -> Sum:
    """A completed point that is no known sum must be an affine one."""
    x, g, y, f = values
    if (g - 1).terms or (f - 1).terms:
        raise Refusal("it is given what may not be a point")
    new = Peer(x, y, elements.is_zero(equation(x, y, OF_PEER.parameter)))
    return Sum(OF_PEER, 1, peer=_peers.setdefault((elements.key_of(x), elements.key_of(y)), new))


def image(name: str, values: Sequence[Polynomial]) -> Sum:
    """psi and phi are given a conjugate. The others finish what a doubling began."""
    is_finish = name.startswith("finish")
    total = multiples.recognised(
        COMPLETED, values if is_finish else [*map(elements.conjugate, values)]
    )
    if total and is_finish and multiples.is_doubling(values):
        if name == "finish_tau_dual" and total.group is ISOGENOUS:
            return total.times(2, CLEARED)
        if (
            name == "finish_tau"
            and total.group is OF_PEER
            and not (total.bits or total.offset % 28)
        ):
            return total.times(pow(2, -1, N), ISOGENOUS)
    if total and not is_finish and total.group is ISOGENOUS:
        return total.times(lattice.PSI if name == "psi" else lattice.PHI)
    raise Refusal(f"it may not apply {name} to this point")


def cofactor_multiple(k: Number) -> Sum:
    """The sum that is [392 k]P for some peer P, by the parts t that lattice.py gives k.

    As integers, those are k UNIT + OFFSET less a vector of the lattice, and lattice.py shows that
    they fit their bits. So the sum is right if its teeth and offset take UNIT to 392, and OFFSET
    and the lattice to 0.
    """
    lines = zip(lattice.ROUNDED_SLOPES, lattice.ROUNDED_INTERCEPTS)
    weights = [(k * slope + (intercept << 192) >> 256) % 2**64 for slope, intercept in lines]
    *others, first = FUNCTIONS["parts"][0](k % 2**64, *weights)
    parts = [integers.bits_of(part, lattice.DIGITS) for part in (first, *others)]
    for total in multiples.every_sum():
        if total.group is CLEARED and sorted(total.bits) == sorted(sum(parts, ())):
            teeth = dict(zip(total.bits, total.teeth))
            units = [teeth[part[0]] for part in parts]
            vectors = lattice.UNIT, lattice.OFFSET, *lattice.BASIS
            values = [sum(map(mul, vector, units)) % N for vector in vectors]
            wanted = {
                bit: (unit << i) % N
                for unit, part in zip(units, parts)
                for i, bit in enumerate(part)
            }
            if (
                teeth == wanted
                and len(teeth) == len(total.bits)
                and values == [COFACTOR, -total.offset % N, 0, 0, 0, 0]
            ):
                return total
    raise Refusal("it does not multiply the peer's key by the specification's scalar")
