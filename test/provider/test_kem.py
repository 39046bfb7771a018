"""DHKEM."""

from shlex import split

import pytest

from generator import table
from model import GROUPS, dhkem
from support.build import BUILD
from support.vectors import cases

from . import der
from .configurations import OPENSSL_LEAKS
from .evp import OURS, Crypto, refused
from .rows import NEW_GROUPS, each


@each(table.GROUPS)
def test_vectors(row, evp):
    for case in cases(row.name, "kem"):
        public = evp.public(row.name, case.public)
        assert public.encapsulate(ikme=case.ikme) == (case.enc, case.secret)
        assert public.encapsulate(ikme=case.ikme, operation="dhkem") == (case.enc, case.secret)
        assert evp.private(row.name, case.private).decapsulate(case.enc) == case.secret


@each(table.GROUPS)
def test_each_encapsulation_is_fresh(row, evp):
    key = evp.generate(row.name)
    context = key.kem("encapsulate")
    (enc, secret), other = (evp.outputs("EVP_PKEY_encapsulate", context, count=2) for _ in "12")
    assert enc != other[0] and key.decapsulate(enc) == secret
    assert len(secret) == (32 if row.field.bits <= 266 else 64)


@each(table.GROUPS)
def test_sender_authentication(row, evp, rng):
    BUILD.require_openssl(3, 2, "an authenticated KEM")
    key, sender, stranger = (evp.generate(row.name) for _ in range(3))
    ikme = rng.randbytes(row.private_size)
    enc, secret = evp.public(row.name, key.public).encapsulate(sender, ikme=ikme)
    assert (enc, secret) == dhkem.encapsulate(GROUPS[row.name], key.public, ikme, sender.private)
    assert key.decapsulate(enc, evp.public(row.name, sender.public)) == secret
    assert secret not in (key.decapsulate(enc, stranger), key.decapsulate(enc))


def test_bad_senders(evp):
    BUILD.require_openssl(3, 2, "an authenticated KEM")
    key = evp.generate("KL2519")
    with refused("no private key"):
        key.encapsulate(evp.public("KL2519", key.public))
    with refused("small order"):
        key.decapsulate(key.public, evp.public("KL2519", bytes(32)))


def test_a_sender_of_another_group():
    BUILD.require_openssl(3, 2, "an authenticated KEM")
    # Before 3.5 our keys have ids, by which libcrypto refuses first.
    reason = "initialization error|different key types"
    with Crypto(BUILD.conf, OURS, OPENSSL_LEAKS) as evp, refused(reason):
        evp.generate("KL2519").encapsulate(evp.generate("M4698"))


@each(table.GROUPS)
def test_short_keying_material_is_refused(row, evp):
    with refused(f"(wrong|invalid input) length.*at least {row.private_size} bytes"):
        evp.generate(row.name).encapsulate(ikme=bytes(row.private_size - 1))


def test_another_operation_is_refused(evp):
    with refused("operation can only be DHKEM"):
        evp.generate("KL2519").encapsulate(operation="RSASVE")


def test_a_copied_context_keeps_its_keying_material(evp):
    case = cases("KL2663", "kem")[0]
    context = evp.public("KL2663", case.public).kem("encapsulate", ikme=case.ikme)
    copy = evp.new("EVP_PKEY_CTX_dup", context, free="EVP_PKEY_CTX_free")
    assert evp.outputs("EVP_PKEY_encapsulate", copy, count=2) == (case.enc, case.secret)


@each(NEW_GROUPS)
def test_pkeyutl(row, openssl, tmp_path):
    BUILD.require_openssl(3, 4, "pkeyutl -encap")
    case = cases(row.name, "kem")[0]
    (tmp_path / "key").write_bytes(der.pkcs8(row.oid, case.private))
    (tmp_path / "public").write_bytes(der.spki(row.oid, case.public))
    ikme = "-pkeyopt", f"hexikme:{case.ikme.hex()}"
    openssl(*split("pkeyutl -encap -pubin -inkey public -out enc -secret sent"), *ikme)
    openssl(*split("pkeyutl -decap -inkey key -in enc -secret received"))
    files = [(tmp_path / name).read_bytes() for name in ("enc", "sent", "received")]
    assert files == [case.enc, case.secret, case.secret]


@pytest.mark.parametrize("enc", [bytes(32), bytes(31)], ids=["small order", "wrong length"])
def test_pkeyutl_writes_no_secret_for_a_bad_ciphertext(enc, openssl, tmp_path, request):
    BUILD.require_openssl(3, 4, "pkeyutl -decap")
    openssl("genpkey", "-algorithm", "KL2519", "-out", "key")
    result = openssl.refuses(*split("pkeyutl -decap -inkey key -secret secret"), stdin=enc)
    assert request.node.callspec.id in result.stderr
    assert (tmp_path / "secret").read_bytes() == b""
