"""What only FourQ has: batches that fill their lanes or else go singly, and verifying SchnorrQ."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..curves.curve import Products
from ..curves.fourq import encoding
from ..curves.fourq.affine import ROW
from ..curves.fourq.curve import FourQInLanes
from ..curves.fourq.schnorrq import SchnorrQ
from ..curves.fourq.subgroup import has_prime_order
from ..curves.fourq.verifier import PackedVerifier, Verifier
from ..fields.residues import Projective
from ..stages.memory import Count, Pointer
from ..stages.values import Array, Words
from .batches import PEERS, PRIVATE_KEYS, each_lane, run, scalars
from .entry import entry
from .signing import HASH, PUBLIC_KEY, challenge_parts, digest

# ---- Batches on IFMA ----

FEWEST_KEYS, FEWEST_SECRETS = 6, 3  # that are faster side by side than one after another


def _in_lanes_or_singly(
    curve: FourQInLanes,
    fewest: int,
    in_lanes: Callable[[Count], Products],
    singly: Callable[[Words, str], Projective],
) -> Callable[[Count], Products]:
    op = curve.op

    def multiply(first: Count) -> Products:
        products, left = Array[Projective](op, curve.lanes), f"{op.count} - {first}"
        with op.when(f"{left} >= {fewest}"):
            product = in_lanes(first)
            with op.loop(curve.lanes) as lane:
                products[lane] = product(lane)
        with op.when(f"{left} < {fewest}"), op.loop(left) as lane, op.item(f"{first} + {lane}"):
            item = f"{first} + {lane}"
            products[lane] = singly(curve.scalar(PRIVATE_KEYS.at(item, ROW.private_size)), item)
        return products.__getitem__

    return multiply


@entry("const kummer_batch *batch")
def public_key_batch(curve: FourQInLanes, _: Pointer) -> None:
    def in_lanes(first: Count) -> Products:
        return curve.multiply_base_lanes(scalars(curve, first))

    def singly(scalar: Words, _: str) -> Projective:
        return curve.multiply_base(scalar)

    run(curve, _in_lanes_or_singly(curve, FEWEST_KEYS, in_lanes, singly), is_public_key=True)


@entry("const kummer_batch *batch")
def shared_secret_batch(curve: FourQInLanes, _: Pointer) -> None:
    def in_lanes(first: Count) -> Products:
        @contextmanager
        def each_peer() -> Iterator[tuple[Count, Pointer]]:
            with each_lane(curve, first) as (lane, item):
                yield lane, PEERS.at(item, curve.row.public_size)

        points = curve.decode_lanes(each_peer)
        return curve.multiply_lanes(scalars(curve, first), points)

    def singly(scalar: Words, item: str) -> Projective:
        return curve.multiply(scalar, curve.decode(PEERS.at(item, curve.row.public_size)))

    run(curve, _in_lanes_or_singly(curve, FEWEST_SECRETS, in_lanes, singly), is_public_key=False)


BATCHES_IN_LANES = public_key_batch, shared_secret_batch

# ---- Verifying: R is the encoding of [s]G + [h]A, and A has order N ----

TABLES = Pointer("(const uint8_t *)key->opaque")


def _verifier(scheme: SchnorrQ) -> Verifier:
    return (PackedVerifier if scheme.op.kernel.packed else Verifier)(scheme.curve)


@entry("kummer_verifying_key *key, const uint8_t *public_key")
def verifying_key_init_vartime(scheme: SchnorrQ, _: Pointer, public_key: Pointer) -> None:
    op, curve, point = scheme.op, scheme.curve, scheme.curve.decode_signed(public_key)
    with op.shared("order"):
        has_prime_order(curve.field, *point).require("SMALL_ORDER")
    tables = _verifier(scheme).prepare(curve.cleared(point))
    op.statement("KEEP_VERIFYING_KEY(key, {}, {}, {});", public_key, tables.at, 8 * tables.count)


@entry("const kummer_verifying_key *key, const uint8_t *signature, kummer_span message", HASH)
def verify_vartime(
    scheme: SchnorrQ, _: Pointer, signature: Pointer, message: Pointer, __: Pointer
) -> None:
    op, size = scheme.op, scheme.row.public_size
    s = Words.read(op, signature + size, scheme.scalar_size)
    scheme.scalars.is_reduced(s).require("BAD_SIGNATURE")
    parts = challenge_parts(scheme, signature, PUBLIC_KEY, message)
    commitment = _verifier(scheme).commitment(
        s, scheme.curve.scalar(digest(scheme, *parts)), TABLES
    )
    with op.shared("compare"):
        encoded = op.scratch("encoded", size // 8)
        encoding.encode(*commitment.affine()).write(encoded, size)
        op.fail_if("memcmp({}, {}, {}) != 0", "KUMMER_BAD_SIGNATURE", encoded, signature, size)
