"""Diffie-Hellman for many keys: the lanes multiply together, and all share one division."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..curves.curve import Affine, Curve, Point, Products
from ..fields.residues import Projective, Residue
from ..stages.kernel import Kernel
from ..stages.memory import Count, Pointer
from ..stages.values import Array, Words
from .entry import entry
from .exchange import deliver

MOST_ITEMS = 16  # of one call, so few that each count is proved: batch.c cuts longer batches
PRIVATE_KEYS, PEERS, OUTPUTS = (
    Pointer(f"batch->{x}") for x in ("private_keys", "peers", "outputs")
)


def sizes(kernel: Kernel, most: int = MOST_ITEMS) -> dict[str, object]:
    """Members of kernel.h. Lanes pay from about three quarters full."""
    return {"batch_minimum": 3 * kernel.lanes // 4, "batch_maximum": most}


class SharedDivision:
    """Montgomery's trick. Item i keeps x_i z_0 ... z_(i-1), and later gets 1 / (z_0 ... z_i).

    The items are added in order, and come back in the reverse.
    """

    def __init__(self, one: Residue, most: int) -> None:
        self.op, self.one, self.product = one.op, one, one.variable()
        self.items = Array[Projective](one.op, most)

    def add(self, item: Count, point: Projective) -> None:
        """x / 0 becomes 0 / 1, so that it spoils no other."""
        with self.op.shared("add_item"):
            is_infinite = point.denominator.is_zero()
            earlier = is_infinite.select(self.one.ring.constant(0), self.product)
            z = is_infinite.select(self.one, point.denominator)
            self.items[item] = Projective([x * earlier for x in point.numerators], z)
            self.product.assign(self.product * z)

    @contextmanager
    def quotients(self, count: Count) -> Iterator[tuple[Count, Affine]]:
        inverse = (self.one / self.product).variable()
        with self.op.loop(count, backwards=True) as item:
            xs, z = self.items[item]
            yield item, [x * inverse for x in xs]
            inverse.assign(inverse * z)


@contextmanager
def each_lane(curve: Curve[Point], first: Count) -> Iterator[tuple[Count, str]]:
    """Each lane, and its item. Lanes past the batch's end repeat the last item."""
    with curve.op.loop(curve.lanes) as lane:
        item = f"least({first} + {lane}, {curve.op.count} - 1)" if curve.lanes > 1 else str(first)
        with curve.op.item(item):
            yield lane, item


def scalars(curve: Curve[Point], first: Count) -> Array[Words]:
    found = Array[Words](curve.op, curve.lanes)
    with curve.op.shared("scalars"), each_lane(curve, first) as (lane, item):
        found[lane] = curve.scalar(PRIVATE_KEYS.at(item, curve.row.private_size))
    return found


def run(curve: Curve[Point], multiply: Callable[[Count], Products], is_public_key: bool) -> None:
    """multiply(first) takes the items from `first` on, as many as there are lanes."""
    op, lanes = curve.op, curve.lanes
    division = SharedDivision(curve.denominators.constant(1), MOST_ITEMS)
    with op.loop(op.count, step=lanes) as first:
        product = multiply(first)
        with op.loop(f"least({lanes}, {op.count} - {first})" if lanes > 1 else 1) as lane:
            division.add(f"{first} + {lane}", product(lane))
    with op.shared("finish"), division.quotients(op.count) as (item, point), op.item(str(item)):
        deliver(curve, OUTPUTS.at(item, curve.row.public_size), point, is_public_key)


@entry("const kummer_batch *batch")
def public_key_batch(curve: Curve[Point], _: Pointer) -> None:
    run(curve, lambda first: curve.multiply_base_lanes(scalars(curve, first)), is_public_key=True)


@entry("const kummer_batch *batch")
def shared_secret_batch(curve: Curve[Point], _: Pointer) -> None:
    def multiply(first: Count) -> Products:
        points = Array[Point](curve.op, curve.lanes)
        with curve.op.shared("peers"), each_lane(curve, first) as (lane, item):
            points[lane] = curve.decode(PEERS.at(item, curve.row.public_size))
        return curve.multiply_lanes(scalars(curve, first), points)

    run(curve, multiply, is_public_key=False)


BATCHES = public_key_batch, shared_secret_batch
