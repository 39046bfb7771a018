"""Diffie-Hellman, one key at a time. For X25519, curves/prime/curve.py has each step."""

from __future__ import annotations

from ..curves.curve import Affine, Curve, Point
from ..fields.residues import Projective
from ..stages.memory import Pointer
from .entry import entry


@entry("uint8_t *public_key, const uint8_t *private_key")
def public_key(curve: Curve[Point], out: Pointer, private_key: Pointer) -> None:
    product = curve.multiply_base(curve.scalar(private_key))
    deliver(curve, out, product.affine(), is_public_key=True)


@entry("uint8_t *secret, const uint8_t *private_key, const uint8_t *peer")
def shared_secret(curve: Curve[Point], out: Pointer, private_key: Pointer, peer: Pointer) -> None:
    point = curve.decode(peer)
    product = curve.multiply(curve.scalar(private_key), point)
    deliver(curve, out, product.affine(), is_public_key=False)


def deliver(curve: Curve[Point], out: Pointer, point: Affine, is_public_key: bool) -> None:
    encoded, is_neutral = curve.encode(point, is_public_key)
    is_neutral.refuse("NEUTRAL_RESULT")
    encoded.write(out, curve.row.public_size)


@entry("uint8_t *public_key, uint8_t *secret, const uint8_t *private_key, const uint8_t *peer")
def respond(
    curve: Curve[Point], key_out: Pointer, secret_out: Pointer, private_key: Pointer, peer: Pointer
) -> None:
    """Both of those, with one division. If a denominator is 0, so are both quotients."""
    point, scalar = curve.decode(peer), curve.scalar(private_key)
    (xs, z), (own_xs, own_z) = curve.multiply_both(scalar, point, scalar)
    both = Projective([*(x * own_z for x in xs), *(x * z for x in own_xs)], z * own_z).affine()
    secret, secret_is_neutral = curve.encode(both[: len(xs)], is_public_key=False)
    key, key_is_neutral = curve.encode(both[len(xs) :], is_public_key=True)
    (secret_is_neutral | key_is_neutral).refuse("NEUTRAL_RESULT")
    secret.write(secret_out, curve.row.public_size)
    key.write(key_out, curve.row.public_size)


@entry("const uint8_t *peer")
def check_encoding_vartime(curve: Curve[Point], peer: Pointer) -> None:
    curve.check_encoding(peer)


@entry("const uint8_t *peer")
def check_peer_vartime(curve: Curve[Point], peer: Pointer) -> None:
    curve.has_small_order(curve.decode(peer)).refuse("SMALL_ORDER")


SINGLE = public_key, shared_secret, check_encoding_vartime, check_peer_vartime
