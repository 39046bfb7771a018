"""Signing, in every scheme. The hash is the caller's, and its digests go to scratch memory."""

from __future__ import annotations

from ..c_text import word_count
from ..curves.scheme import Scheme
from ..stages.memory import Pointer
from ..stages.values import Words
from .entry import entry

# A kummer_signing_key holds the private key's digest, and the public key.
KEY_DIGEST, PUBLIC_KEY = Pointer("(const uint8_t *)key->opaque"), Pointer("key->public_key")
HASH = "const kummer_hash *hash"
Part = Pointer | tuple[Pointer, int]  # a kummer_span, or some bytes and their number


def digest(scheme: Scheme, *parts: Part, into: Pointer | None = None) -> Pointer:
    op = scheme.op
    out = into or op.scratch("digest", word_count(8 * scheme.row.hash_size))
    spans = ", ".join("{}" if isinstance(part, Pointer) else "{{{}, {}}}" for part in parts)
    arguments = [x for part in parts for x in (part if isinstance(part, tuple) else [part])]
    call = f"hash->digest(hash->context, {{}}, (kummer_span[]){{{{{spans}}}}}, {len(parts)})"
    op.fail_if(f"!{call}", "KUMMER_HASH_FAILED", out, *arguments)
    return out


def _domain(scheme: Scheme) -> list[Part]:
    if scheme.domain is None:
        return []
    text = "".join(f"\\{octet:03o}" for octet in scheme.domain)
    return [(Pointer(f'(const uint8_t *)"{text}"'), len(scheme.domain))]


def challenge_parts(
    scheme: Scheme, commitment: Pointer, key: Pointer, message: Pointer
) -> list[Part]:
    size = scheme.row.public_size
    return [*_domain(scheme), (commitment, size), (key, size), message]


def _base_multiple(scheme: Scheme, scalar: Words) -> Pointer:
    """Its bytes. The comb's large frame is never on the stack with the hash's."""
    op, size = scheme.op, scheme.row.public_size
    out = op.scratch("point", word_count(8 * size))
    with op.shared("base_multiple"):
        scheme.encode_base_multiple(scalar).write(out, size)
    return out


@entry("kummer_signing_key *key, const uint8_t *private_key", HASH)
def signing_key_init(scheme: Scheme, _: Pointer, private_key: Pointer, __: Pointer) -> None:
    op, row = scheme.op, scheme.row
    expanded = digest(scheme, (private_key, row.private_size))
    public_key = _base_multiple(scheme, scheme.private_scalar(expanded))
    scheme.check_public_key(public_key)
    kept = expanded, row.hash_size, public_key, row.public_size
    op.statement("keep_signing_key(key, {}, {}, {}, {});", *kept)


@entry("const kummer_signing_key *key, uint8_t *signature, kummer_span message", HASH)
def sign(scheme: Scheme, _: Pointer, signature: Pointer, message: Pointer, __: Pointer) -> None:
    size, scalar_size = scheme.row.public_size, scheme.scalar_size
    seed = KEY_DIGEST + scalar_size, scheme.row.hash_size - scalar_size
    nonce = scheme.nonce(digest(scheme, *_domain(scheme), seed, message))
    commitment = _base_multiple(scheme, nonce)
    if scheme.checks_commitment:
        scheme.check_public_key(commitment)
    challenge = scheme.challenge(
        digest(scheme, *challenge_parts(scheme, commitment, PUBLIC_KEY, message))
    )
    response = scheme.response(nonce, challenge, scheme.private_scalar(KEY_DIGEST))
    scheme.op.statement("memcpy({}, {}, {});", signature, commitment, size)
    response.write(signature + size, scalar_size)


SIGNING = signing_key_init, sign
