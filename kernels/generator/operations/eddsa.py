"""The arithmetic of a verification: what kernels/eddsa/verify.h lists, and preparing a key."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext

from ..curves.comb_across import PointInLimbs
from ..curves.eddsa import once, stages, tables
from ..curves.eddsa.scheme import Eddsa
from ..fields.residues import Projective, Residue
from ..ir.program import Program, Value
from ..stages.memory import Count, Pointer
from ..stages.values import Mask, Words
from .batches import SharedDivision
from .entry import entry
from .signing import HASH, PUBLIC_KEY, challenge_parts, digest

SCALARS = "const eddsa_scalars *scalars"


def _member(scheme: Eddsa, name: str) -> Words:
    """A scalar in one of verify.h's structs."""
    return Words(scheme.op, _bytes(Pointer(name)), scheme.scalars.words)


def _bytes(pointer: Pointer) -> Pointer:
    return Pointer(f"(const uint8_t *){pointer}")


@entry(
    "eddsa_scalars *scalars, const uint8_t *public_key, const uint8_t *signature",
    "kummer_span message",
    HASH,
)
def read_scalars(
    scheme: Eddsa, _: Pointer, key: Pointer, signature: Pointer, message: Pointer, __: Pointer
) -> None:
    s = Words.read(scheme.op, signature + scheme.row.public_size, scheme.scalar_size)
    scheme.scalars.is_reduced(s).require("BAD_SIGNATURE")
    h = scheme.challenge(digest(scheme, *challenge_parts(scheme, signature, key, message)))
    scheme.op.copy(Pointer("scalars->h"), h.at, h.count)
    scheme.op.copy(Pointer("scalars->s"), s.at, h.count)


# ---- Under a prepared key ----


@entry("kummer_verifying_key *key, const uint8_t *public_key")
def verifying_key_init_vartime(scheme: Eddsa, _: Pointer, public_key: Pointer) -> None:
    with scheme.op.shared("decode"):
        point = scheme.decode_negated(public_key)
    scheme.op.statement("memmove({}, {}, {});", PUBLIC_KEY, public_key, scheme.row.public_size)
    tables.write_tables(scheme, Pointer("(uint8_t *)key->opaque"), point)


@entry("void *niels, const uint8_t *public_key")
def decode(scheme: Eddsa, niels: Pointer, public_key: Pointer) -> None:
    """-K alone."""
    with scheme.op.shared("decode"):
        point = scheme.decode_negated(public_key)
    tables.write_niels(scheme, niels, point)


@entry("void *niels, const void *point")
def to_niels(scheme: Eddsa, niels: Pointer, point: Pointer) -> None:
    tables.write_niels(scheme, niels, tables.from_limbs(scheme, _bytes(point)))


@entry("uint8_t *h_signs, uint8_t *s_signs", SCALARS)
def recode(scheme: Eddsa, h_signs: Pointer, s_signs: Pointer, _: Pointer) -> None:
    """The n bits b_i of (k + 2^n - 1) / 2, so that k is the sum of (2 b_i - 1) 2^i.

    That is taken mod l, and for Ed448 k is a quarter of the scalar. But Ed25519's k is h or h + 1,
    whichever is odd.
    """
    scalars, n = scheme.scalars, scheme.curve.bits
    half = pow(2, -1, scalars.order)
    factor = scalars.constant("recoding_factor", scheme.quarter * half)
    offset = scalars.constant("recoding_offset", (2**n - 1) * half)

    def exactly(ir: Program, k: list[Value]) -> list[Value]:
        return [ir.funnel(low, high, 1) for low, high in zip(k, [*k[1:], ir.constant(1)])]

    s, h = _member(scheme, "scalars->s"), _member(scheme, "scalars->h")
    scalars.multiply_add(s, factor, offset).write(s_signs, n // 8)
    if scheme.curve.isogenous:
        signs = scalars.multiply_add(h, factor, offset)
    else:
        signs = h.map(f"{scheme.row.symbol}_recode", f"r = (a + 2^{n}) >> 1", exactly, h.count)
    signs.write(h_signs, n // 8)


def _is_commitment(scheme: Eddsa, encoded: Pointer, x: Residue, y: Residue) -> Mask:
    """R is never decoded. Ed25519's must be the point's own encoding.

    Ed448's equation has the cofactor, so R may differ from the point by any of order up to 4.
    Adding one takes (x, y) to (y, -x). But R's x may not be 0.
    """
    r = scheme.read(encoded)

    def is_encoded(x: Residue, y: Residue) -> Mask:
        is_equal = y.equals(r.y)
        return is_equal ^ (is_equal & (x.canonical().bit(0) ^ scheme.is_odd(r)))

    holds = is_encoded(x, y)
    if scheme.curve.isogenous:
        for _ in range(3):
            x, y = y, -x
            holds |= is_encoded(x, y)
        holds ^= holds & (r.y * r.y).equals(1)
    return holds & scheme.is_canonical(r)


@entry(
    "kummer_status *statuses, const void *points, const kummer_signed_message *items, size_t count"
)
def compare(scheme: Eddsa, _: Pointer, points: Pointer, *__: Pointer) -> None:
    """Whether the point in each lane stands for its item's R."""
    op, lanes = scheme.op, scheme.op.kernel.lanes

    def point(lane: Count) -> Projective:
        xyz = scheme.coordinates(PointInLimbs.in_order(_bytes(points).at(lane, 8), lanes))
        with op.shared("from_twisted") if scheme.curve.isogenous else nullcontext():
            return scheme.from_twisted(*xyz)

    def judge(item: Count, affine: Sequence[Residue]) -> None:
        r = Pointer(f"items[{item}].signature.bytes")
        _is_commitment(scheme, r, *affine).require("BAD_SIGNATURE")

    if lanes == 1:
        only = point(0)
        with op.shared("finish"), op.item("0"):
            judge(0, only.affine())
        return
    division = SharedDivision(scheme.field.constant(1), lanes)
    with op.loop("count") as lane:
        division.add(lane, point(lane))
    with op.shared("finish"), division.quotients("count") as (item, affine), op.item(str(item)):
        judge(item, affine)


# ---- Under a key seen once ----


@entry("const uint8_t *public_key, const uint8_t *signature", SCALARS, "const eddsa_fraction *h")
def check_by_ladders(scheme: Eddsa, key: Pointer, r: Pointer, *_: Pointer) -> None:
    """Each step has a frame of its own, which keeps the stack shallow."""
    op, is_ed448 = scheme.op, scheme.curve.isogenous
    s, t, w = (_member(scheme, name) for name in ("scalars->s", "h->t", "h->w"))
    has_two_ladders = stages.has_two_ladders(scheme.row, op.kernel)
    with op.shared("encodings"):  # OpenSSL takes the y of an Ed25519 key mod p
        for encoded in [r, key] if is_ed448 else [r]:
            scheme.is_canonical(scheme.read(encoded)).require("BAD_SIGNATURE")
    products: Sequence[Pointer | None]
    if has_two_ladders:
        products = once.two_ladders(scheme, (r, key), (t, w), "h->bits")
    else:
        products = None, once.one_ladder(scheme, key, w)
    with op.shared("comb"):
        scalar = scheme.times(s, t) if has_two_ladders else s
        x, y, z = scheme.multiply_base(scalar, spares_stack=True)
    with op.shared("verdict"):
        multiples = [once.read_multiples(scheme, at) if at else None for at in products]
        # Ed448's equation ignores a part of order 4, which is (0, -1) on the twisted curve.
        with op.loop(2 if is_ed448 else 1):
            with op.shared("is_sum"):
                is_negative = Mask(op, _bytes(Pointer("&h->is_negative")), 1)
                holds = once.is_sum(scheme, (x, y, z), (r, key), multiples, is_negative)
            op.statement("if (reveal({})) return KUMMER_OK;", holds.at)
            for coordinate in (x, y) * is_ed448:
                coordinate.assign(-coordinate)
        op.statement("return KUMMER_BAD_SIGNATURE;")


FOR_ANY_LANES = read_scalars, recode, compare
FOR_ONE_LANE = to_niels, decode, check_by_ladders
