"""Verifying qDSA: R is the coordinate of [s]base + [h]Q, or of [s]base - [h]Q."""

from __future__ import annotations

from ..c_text import word_count
from ..curves.prime.qdsa import Qdsa
from ..fields.residues import Residue
from ..stages.memory import Pointer
from ..stages.values import Array, Words
from .batches import each_lane
from .entry import entry
from .signing import HASH, PUBLIC_KEY, challenge_parts, digest


@entry("kummer_verifying_key *key, const uint8_t *public_key")
def verifying_key_init_vartime(scheme: Qdsa, _: Pointer, public_key: Pointer) -> None:
    scheme.curve.has_small_order(scheme.curve.decode(public_key)).refuse("SMALL_ORDER")
    scheme.op.statement("memmove({}, {}, {});", PUBLIC_KEY, public_key, scheme.row.public_size)


def _read_key(scheme: Qdsa, key: Pointer) -> Residue:
    return scheme.curve.field.truncated(Words.read(scheme.op, key, scheme.row.public_size))


@entry("const kummer_verifying_key *key, const uint8_t *signature, kummer_span message", HASH)
def verify_vartime(
    scheme: Qdsa, _: Pointer, signature: Pointer, message: Pointer, __: Pointer
) -> None:
    r, s = scheme.read_signature(signature)
    h = scheme.challenge(digest(scheme, *challenge_parts(scheme, signature, PUBLIC_KEY, message)))
    h_key, s_base = scheme.curve.multiply_both(h, _read_key(scheme, PUBLIC_KEY), s)
    scheme.is_sum_or_difference(r, s_base, h_key).require("BAD_SIGNATURE")


@entry("kummer_status *statuses, const kummer_signed_message *items, size_t count", HASH)
def verify_batch_vartime(scheme: Qdsa, *_: Pointer) -> None:
    """One item in each lane. A lane with no item, or a refused one, hashes nothing."""
    op, curve, words = scheme.op, scheme.curve, word_count(8 * scheme.row.hash_size)
    rs, keys = Array[Residue](op, curve.lanes), Array[Residue](op, curve.lanes)
    ss, hs = Array[Words](op, curve.lanes), Array[Words](op, curve.lanes)
    with each_lane(curve, 0) as (lane, item):
        members = "signature.bytes", "key->public_key", "message"
        signature, key, message = (Pointer(f"items[{item}].{member}") for member in members)
        rs[lane], ss[lane] = scheme.read_signature(signature)
        hashed = op.scratch("digest", words)
        op.clear(hashed, words)
        with op.when(f"{lane} < count && statuses[{lane}] == KUMMER_OK"):
            digest(scheme, *challenge_parts(scheme, signature, key, message), into=hashed)
        hs[lane], keys[lane] = scheme.challenge(hashed), _read_key(scheme, key)
    h_keys, s_bases = curve.multiply_lanes(hs, keys), curve.multiply_base_lanes(ss)
    with op.loop("count") as lane, op.item(str(lane)):
        scheme.is_sum_or_difference(rs[lane], s_bases(lane), h_keys(lane)).require("BAD_SIGNATURE")
