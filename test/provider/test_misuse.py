"""Output buffers that are too short, and calls in the wrong order."""

import pytest

from generator import table
from support.build import BUILD

from .bridge import blank, value_of, word
from .configurations import with_planted_module
from .evp import OURS, Crypto, refused
from .rows import each

SPARE = 8


def check_room(call, size):
    """call(buffer, room) needs `size` bytes, refuses fewer, and stays within what it reports."""
    for room in 0, 1, size - 1:
        buffer = blank(size + SPARE)
        with refused("too small|bad length"):
            call(buffer, word(room))
        assert buffer == blank(size + SPARE)
    for room in word(size), word(size + SPARE):
        buffer = blank(size + SPARE)
        call(buffer, room)
        assert value_of(room) == size and buffer[size:] == blank(SPARE)


def check_derivation(evp, row):
    context = evp.generate(row.name).exchange(evp.generate(row.name))
    check_room(lambda *out: evp.do("EVP_PKEY_derive", context, *out), row.public_size)


@each(table.GROUPS)
def test_a_short_buffer_for_a_shared_secret(row, evp):
    check_derivation(evp, row)


def test_a_write_past_the_end_is_caught(tmp_path):
    conf = with_planted_module(tmp_path, BUILD.conf)
    with Crypto(conf, OURS, {"PLANT": "overflow"}) as evp, pytest.raises(AssertionError):
        check_derivation(evp, table.GROUPS[0])


@each([*table.GROUPS, *table.HYBRIDS])
def test_short_buffers_for_the_kem(row, evp):
    if row in table.HYBRIDS:
        BUILD.require_openssl(3, 5, "ML-KEM")
    key = evp.generate(row.name)
    enc, secret = key.encapsulate()
    send = "EVP_PKEY_encapsulate", key.kem("encapsulate")
    receive = "EVP_PKEY_decapsulate", key.kem("decapsulate")
    check_room(lambda *out: evp.do(*send, *out, blank(2000), word(2000)), len(enc))
    check_room(lambda *out: evp.do(*send, blank(2000), word(2000), *out), len(secret))
    check_room(lambda *out: evp.do(*receive, *out, enc, len(enc)), len(secret))


@each(table.SIGNATURES)
def test_a_short_buffer_for_a_signature(row, evp):
    key, size = evp.generate(row.name), row.signature_size
    check_room(lambda *out: evp.do("EVP_PKEY_sign", key.context("sign_init"), *out, b"m", 1), size)
    check_room(lambda *out: evp.do("EVP_DigestSignFinal", key.digest_context("Sign"), *out), size)


def test_a_derivation_needs_a_peer_and_a_private_key(evp):
    key = evp.generate("KL2519")
    with refused("wrong order.*no peer has been set"):
        evp.outputs("EVP_PKEY_derive", key.context("derive_init"))
    context = key.exchange(key)
    evp.do("EVP_PKEY_derive_init", context)
    with refused("no peer has been set"):
        evp.outputs("EVP_PKEY_derive", context)
    with refused("no private key"):
        evp.public("KL2519", key.public).derive(key)
    with refused("no public key"):
        key.derive(evp.parameters("KL2519"), validate=False)


@pytest.mark.parametrize("other", ["M4698", "KL5211", "X25519", "qDSA-KL2519"])
def test_a_peer_of_another_type(other, evp):
    with refused("EVP_PKEY_derive_set_peer"):
        evp.generate("KL2519").derive(evp.generate(other))


def test_a_key_serves_only_its_own_operations(evp):
    for name, init in [
        ("KL2519", "sign_init"),
        ("KL2519", "verify_init"),
        ("qDSA-KL2519", "derive_init"),
        ("qDSA-KL2519", "encapsulate_init"),
    ]:
        with refused("not supported for this keytype"):
            evp.generate(name).context(init)


def test_an_operation_needs_its_own_initialisation(evp):
    key, signer = evp.generate("KL2519"), evp.generate("SchnorrQ")
    for function, context in [
        ("derive", key.context()),
        ("derive", key.kem("decapsulate")),
        ("decapsulate", key.kem("encapsulate")),
        ("sign", signer.context("verify_init")),
    ]:
        with refused("operation not initialized"):
            evp.do(f"EVP_PKEY_{function}", context, blank(64), word(64), key.public, 32)


def test_a_key_that_loses_its_private_half_in_mid_use(evp):
    key = evp.generate("KL2519")
    exchange, kem, enc = key.exchange(key), key.kem("decapsulate"), key.public
    key.set_share(enc)
    with refused("no private key"):
        evp.outputs("EVP_PKEY_derive", exchange)
    with refused("no private key"):
        evp.outputs("EVP_PKEY_decapsulate", kem, enc, len(enc))


def test_one_call_cannot_end_a_stream(evp):
    context = evp.generate("SchnorrQ").digest_context("Sign")
    evp.do("EVP_DigestSignUpdate", context, b"first", 5)
    with refused("a streamed message needs the final call"):
        evp.outputs("EVP_DigestSign", context, b"second", 6)


def test_a_streamed_verification_needs_a_signature(evp):
    BUILD.require_openssl(3, 4, "the message API")
    scheme = evp.new("EVP_SIGNATURE_fetch", None, "SchnorrQ", free="EVP_SIGNATURE_free")
    context = evp.generate("SchnorrQ").context("verify_message_init", scheme)
    with refused("no signature has been set"):
        evp.do("EVP_PKEY_verify_message_final", context)
