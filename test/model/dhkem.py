"""DHKEM, from RFC 9180, section 4.1. `sender` turns on authentication."""

from __future__ import annotations

import hashlib
import hmac

from .protocol import Group


def _derive(group: Group, labels: tuple[bytes, bytes], key: bytes, info: bytes, size: int) -> bytes:
    """LabeledExtract, then LabeledExpand."""
    digest = group.row.kem_digest
    prefix = b"HPKE-v1KEM" + group.row.kem_id.to_bytes(2, "big")
    extracted = hmac.digest(b"", prefix + labels[0] + key, digest)
    labeled = size.to_bytes(2, "big") + prefix + labels[1] + info
    blocks = [b""]
    while sum(map(len, blocks)) < size:
        blocks.append(hmac.digest(extracted, blocks[-1] + labeled + bytes([len(blocks)]), digest))
    return b"".join(blocks)[:size]


def _secret(group: Group, shared: bytes, context: bytes) -> bytes:
    size = hashlib.new(group.row.kem_digest).digest_size
    return _derive(group, (b"eae_prk", b"shared_secret"), shared, context, size)


def derive_private(group: Group, ikm: bytes) -> bytes:
    return _derive(group, (b"dkp_prk", b"sk"), ikm, b"", group.private_size)


def encapsulate(
    group: Group, public: bytes, ikme: bytes, sender: bytes | None = None
) -> tuple[bytes, bytes]:
    """The encapsulated key and the secret. `sender` is a private key."""
    ephemeral = derive_private(group, ikme)
    enc = group.public(ephemeral)
    shared, context = group.shared(ephemeral, public), enc + public
    if sender:
        shared, context = shared + group.shared(sender, public), context + group.public(sender)
    return enc, _secret(group, shared, context)


def decapsulate(group: Group, private: bytes, enc: bytes, sender: bytes | None = None) -> bytes:
    """`sender` is a public key."""
    shared, context = group.shared(private, enc), enc + group.public(private)
    if sender:
        shared, context = shared + group.shared(private, sender), context + sender
    return _secret(group, shared, context)
