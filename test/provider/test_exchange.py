"""Diffie-Hellman, through EVP and through pkeyutl."""

import re

import pytest

from generator import table
from model import GROUPS, Refused, Status
from support.build import BUILD
from support.commands import run
from support.vectors import cases

from . import der
from .bridge import Refusal, blank, word
from .configurations import with_planted_module
from .evp import OURS, Crypto, refused
from .rows import NEW_GROUPS, STORE_KEEPS_CAUSES, each, key_pair, saying

REASONS = {
    Status.NOT_CANONICAL: "not fully reduced, or has unused bits set",
    Status.NOT_ON_CURVE: "not on the curve",
    Status.SMALL_ORDER: "small order",
    Status.NEUTRAL_RESULT: "small order",
}


def reason_for(row, case):
    if len(case.peer) != row.public_size:
        return saying(row, "wrong length", "key setup failed|too small buffer")
    if row.standard:  # OpenSSL imports any key
        return "failed during derivation"
    try:
        GROUPS[row.name].check_peer(case.peer)
    except Refused as refusal:
        return REASONS[refusal.status]
    return "private key has a neutral public key"


def check_vectors(evp, row):
    for case in cases(row.name, "dh"):
        key = evp.private(row.name, case.private)
        assert key.public == case.public
        assert key.derive(evp.public(row.name, case.peer)) == case.shared


@each(table.GROUPS)
def test_vectors(row, evp):
    check_vectors(evp, row)


def test_vectors_under_each_ceiling(backend):
    with Crypto(BUILD.conf, OURS, {"KUMMER_BACKEND": backend}) as evp:
        for row in table.GROUPS:
            case = key_pair(row)
            peer = evp.public(row.name, case.peer)
            assert evp.private(row.name, case.private).derive(peer) == case.shared


@each(table.GROUPS)
def test_refusals_name_the_cause_and_write_nothing(row, evp):
    for case in cases(row.name, "dh_refused"):
        for validate in True, False:
            with refused(reason_for(row, case)):
                evp.private(row.name, case.private).derive(
                    evp.public(row.name, case.peer), validate
                )
        with refused(reason_for(row, case) + "|invalid key" * bool(row.standard)):
            evp.private(row.name, case.private).decapsulate(case.peer)
        if not row.standard and "neutral" not in reason_for(row, case):
            with refused(reason_for(row, case)):
                evp.public(row.name, case.peer).encapsulate()


def write_keys(directory, row, case):
    (directory / "key").write_bytes(der.pem("PRIVATE KEY", der.pkcs8(row.oid, case.private)))
    (directory / "peer").write_bytes(der.pem("PUBLIC KEY", der.spki(row.oid, case.peer)))
    return "pkeyutl", "-derive", "-inkey", "key", "-peerkey", "peer"


@each(NEW_GROUPS)
def test_pkeyutl(row, openssl, tmp_path):
    case = key_pair(row)
    assert openssl(*write_keys(tmp_path, row, case)).stdout == case.shared


@each([table.GROUP[name] for name in ("KL2519", "FourQ")])
def test_pkeyutl_shows_each_kind_of_refusal(row, openssl, tmp_path):
    kinds = {reason_for(row, case): case for case in cases(row.name, "dh_refused")}
    for reason, case in kinds.items():
        result = openssl.refuses(*write_keys(tmp_path, row, case))
        assert result.stdout == b""
        if STORE_KEEPS_CAUSES or "Could not find" not in result.stderr:
            assert reason in result.stderr


def test_a_context_serves_many_peers_and_outlives_its_original(evp):
    key, *peers = (evp.generate("KL2519") for _ in range(3))
    original = evp.call("EVP_PKEY_CTX_dup", key.exchange(peers[0]))
    context = evp.new("EVP_PKEY_CTX_dup", original, free="EVP_PKEY_CTX_free")
    evp.call("EVP_PKEY_CTX_free", original)
    assert evp.outputs("EVP_PKEY_derive", context) == peers[0].derive(key)
    evp.do("EVP_PKEY_derive_set_peer", context, peers[1].address)
    assert evp.outputs("EVP_PKEY_derive", context) == peers[1].derive(key)


def allocations_in_a_derivation(evp, name):
    context = evp.generate(name).exchange(evp.generate(name))
    before = evp.call("allocations")
    evp.do("EVP_PKEY_derive", context, blank(66), word(66))
    return evp.call("allocations") - before


@each(table.GROUPS)
def test_a_derivation_allocates_nothing(row, evp):
    assert allocations_in_a_derivation(evp, row.name) == 0


@pytest.mark.any_openssl
def test_the_module_has_no_allocator_but_openssls():
    imports = run("nm", "--dynamic", "--undefined-only", BUILD.module).text
    assert "CRYPTO_zalloc" in imports
    assert not re.search(r" (malloc|calloc|realloc|strn?dup|\w*memalign|aligned_alloc)\b", imports)


def test_planted_faults_are_caught(tmp_path):
    conf, row = with_planted_module(tmp_path, BUILD.conf), table.GROUP["KL2519"]
    with Crypto(conf, OURS, {"PLANT": "allocating-derivation"}) as evp:
        assert allocations_in_a_derivation(evp, row.name) == 1
    with (
        Crypto(conf, OURS, {"PLANT": "unsteady-public-key"}) as evp,
        pytest.raises((AssertionError, Refusal)),
    ):
        check_vectors(evp, row)
