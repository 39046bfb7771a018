"""A batch of shared secrets. Unlike other curves' peers, BEd251's need a division of their own."""

from __future__ import annotations

from ..curves.binary.curve import BinaryCurve
from ..curves.binary.kernels import gfni
from ..curves.curve import Products
from ..fields.residues import Projective, Residue
from ..stages.memory import Count, Pointer
from ..stages.values import Array
from .batches import MOST_ITEMS, PEERS, SharedDivision, run, scalars
from .entry import entry


class InBatches(BinaryCurve):
    @property
    def lanes(self) -> int:
        return 4 if gfni in (self.kernel, self.kernel.base) else 1


def _abscissas(curve: BinaryCurve) -> Array[Residue]:
    op, xs = curve.op, Array[Residue](curve.op, MOST_ITEMS)
    with op.shared("peers"):
        one = curve.field.constant(1)
        division = None if curve.curve.is_line else SharedDivision(one, MOST_ITEMS)
        with op.loop(op.count) as item, op.item(str(item)):
            key = curve.decode(PEERS.at(item, curve.row.public_size))
            if division:  # A refused key goes on, and may be a multiple of the modulus.
                division.add(item, Projective([curve.b], curve.field.at(key.at)))
            else:
                xs[item] = curve.abscissa(key)
        if division:
            with division.quotients(op.count) as (item, (quotient,)):
                xs[item] = quotient + curve.b
    return xs


@entry("const kummer_batch *batch")
def shared_secret_batch(curve: InBatches, _: Pointer) -> None:
    op, xs, bits = curve.op, _abscissas(curve), curve.row.scalar.bits

    def one(first: Count) -> Products:
        x, z, *_ = curve.ladder(scalars(curve, first)[0], xs[first], bits)
        return lambda _: curve.key(x, curve.b * z)

    def four(first: Count) -> Products:
        """They take as long as one and a half single ladders."""
        ks, last = scalars(curve, first), f"{op.count} - 1"
        out = Array[Residue](op, 16)
        with op.when(f"{first} == {last}"):
            out[0], out[4] = curve.ladder(ks[0], xs[first], bits)[:2]
        with op.when(f"{first} != {last}"):
            curve.four_ladders(out, ks, lambda lane: xs[f"least({first} + {lane}, {last})"])
        return lambda lane: curve.key(out[lane], curve.b * out[f"4 + {lane}"])

    run(curve, one if curve.lanes == 1 else four, is_public_key=False)
