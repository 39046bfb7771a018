"""Encrypting to a key."""

import os
import re
from shlex import split

import pytest

from generator import table
from model import GROUPS, hpke
from support.build import BUILD, ROOT
from support.commands import environment, run
from support.vectors import cases

from . import der
from .bridge import blank, value_of, word
from .configurations import with_planted_module
from .evp import OURS, TAG_SIZE, Crypto, refused
from .pki import make_root
from .rows import NEW_GROUPS, STANDARD_GROUPS, each, key_pair
from .test_dropin_hpke import AES_256_GCM, BASE, Hpke
from .test_misuse import check_room

LIMIT = 2**30
each_hash = each([table.GROUP["KL2519"], table.GROUP["KL5211"]])


@each(NEW_GROUPS)
def test_vectors(row, evp, stock_evp):
    assert len(cases(row.name, "encryption")) == 3
    for case in cases(row.name, "encryption"):
        bound, key = {"info": case.info, "aad": case.aad}, evp.private(row.name, case.private)
        assert key.decrypt(case.ciphertext, **bound) == case.message
    made = hpke.encrypt(stock_evp, GROUPS[row.name], key.public, case.ikme, case.message, **bound)
    assert made == case.ciphertext


@each(NEW_GROUPS)
def test_the_model_decrypts(row, evp, stock_evp, rng):
    pair, message = key_pair(row), rng.randbytes(100)
    bound, public = {"info": rng.randbytes(5000), "aad": b"aad"}, evp.public(row.name, pair.public)
    ciphertext = public.encrypt(message, **bound)
    assert hpke.decrypt(stock_evp, GROUPS[row.name], pair.private, ciphertext, **bound) == message
    assert public.encrypt(message, **bound)[: row.public_size] != ciphertext[: row.public_size]


@each(STANDARD_GROUPS)
def test_the_same_code_on_a_standard_group_is_openssls_hpke(row, stock_evp, tmp_path, rng):
    BUILD.require_openssl(3, 2, "HPKE")
    theirs = Hpke(stock_evp, row, hpke.KDF_IDS[row.kem_digest], AES_256_GCM)
    key, ikme = theirs.key(rng.randbytes(64)), rng.randbytes(64)
    message, bound, cut = rng.randbytes(99), {"info": b"info", "aad": b"aad"}, row.public_size
    sealed = b"".join(theirs.seal(BASE, key.public, None, ikme, message, **bound))
    assert sealed == hpke.encrypt(stock_evp, GROUPS[row.name], key.public, ikme, message, **bound)
    conf = with_planted_module(tmp_path, BUILD.conf)
    with Crypto(conf, OURS, {"PLANT": "standard-ciphers"}) as evp:
        ours = evp.private(row.name, key.private)
        assert ours.decrypt(sealed, **bound) == message
        sealed = ours.encrypt(message, **bound)
    assert theirs.open(BASE, key, None, sealed[:cut], sealed[cut:], **bound) == message


@pytest.mark.parametrize("name", ["X25519", "X448", "qDSA-KL2519"])
def test_other_keys_do_not_encrypt(name, evp):
    with refused("encrypt_init.*(not supported|unsupported)"):
        evp.generate(name).encrypt(b"message")


@pytest.mark.parametrize("size", [0, 1, 15, 16, 17, 4095, 4096, 4097, 20_000])
def test_any_length(size, evp, rng):
    key, message = evp.generate("KL2663"), rng.randbytes(size)
    ciphertext = key.encrypt(message)
    assert len(ciphertext) == 34 + size + TAG_SIZE and key.decrypt(ciphertext) == message


# ---- Refusals. Crypto.outputs() checks that each leaves the buffer as it was. ----


@each_hash
def test_every_changed_byte_and_every_shorter_input_is_refused(row, evp):
    key = evp.generate(row.name)
    good = key.encrypt(b"message")
    for i in range(len(good)):
        with refused("cannot decrypt" if i >= row.public_size else "cannot decrypt|not fully"):
            key.decrypt(good[:i] + bytes([good[i] ^ 1]) + good[i + 1 :])
        with refused("wrong length" if i < row.public_size + TAG_SIZE else "cannot decrypt"):
            key.decrypt(good[:i])


def test_the_key_info_and_aad_must_all_be_right(evp):
    key, bound = evp.generate("KL2519"), {"info": b"one", "aad": b"two"}
    ciphertext = key.encrypt(b"message", **bound)
    for wrong in {}, {"info": b"one"}, {"aad": b"two"}, {"info": b"two", "aad": b"one"}:
        with refused("cannot decrypt: wrong key, info or aad"):
            key.decrypt(ciphertext, **wrong)
    with refused("cannot decrypt"):
        evp.generate("KL2519").decrypt(ciphertext, **bound)
    with refused("no private key"):
        evp.public("KL2519", key.public).decrypt(ciphertext, **bound)
    with refused("info must be an octet string"):
        key.decrypt(ciphertext, info="text")


def test_points_of_small_order_are_refused(evp):
    with refused("small order"):
        evp.public("KL2519", bytes(32)).encrypt(b"message")
    with refused("small order"):
        evp.generate("KL2519").decrypt(bytes(60))


def test_short_buffers(evp):
    key = evp.generate("KL2519")
    sending, receiving = key.context("encrypt_init"), key.context("decrypt_init")
    check_room(lambda *out: evp.do("EVP_PKEY_encrypt", sending, *out, b"message", 7), 55)
    ciphertext = key.encrypt(b"message")
    check_room(lambda *out: evp.do("EVP_PKEY_decrypt", receiving, *out, ciphertext, 55), 7)


def test_one_buffer_may_be_input_and_output(evp, rng):
    key, message = evp.generate("KL2519"), rng.randbytes(9000)
    buffer = evp.keep(message + bytes(48))
    evp.do("EVP_PKEY_encrypt", key.context("encrypt_init"), buffer, word(9048), buffer, 9000)
    assert key.decrypt(evp.read(buffer, 9048)) == message
    evp.do("EVP_PKEY_decrypt", key.context("decrypt_init"), buffer, word(9048), buffer, 9048)
    assert evp.read(buffer, 9000) == message


def test_a_copied_context_keeps_info_and_aad(evp):
    key, bound = evp.generate("FourQ"), {"info": b"one", "aad": b"two"}
    original = evp.call("EVP_PKEY_CTX_dup", key.context("encrypt_init_ex", evp.params(bound)))
    copy = evp.new("EVP_PKEY_CTX_dup", original, free="EVP_PKEY_CTX_free")
    evp.call("EVP_PKEY_CTX_free", original)
    assert key.decrypt(evp.outputs("EVP_PKEY_encrypt", copy, b"m", 1), **bound) == b"m"


# ---- Long messages ----


def test_past_the_limit_nothing_is_read(evp):
    key, size = evp.generate("KL2519"), word()
    for operation, most in ("encrypt", LIMIT), ("decrypt", LIMIT + 48):
        function, context = f"EVP_PKEY_{operation}", key.context(f"{operation}_init")
        evp.do(function, context, None, size, b"m", most)
        assert value_of(size) + most == 2 * LIMIT + 48
        for too_long in most + 1, 2**64 - 1:
            with refused("input too long.*at most 1 GiB"):
                evp.do(function, context, blank(1), word(2**64 - 1), b"m", too_long)


@pytest.mark.parametrize(
    "size", [10**7, 10**8, pytest.param(LIMIT, marks=pytest.mark.full)], ids=lambda n: f"{n:.0e}"
)
def test_a_long_message_needs_no_memory_but_the_callers(size):
    if BUILD.sanitized:
        pytest.skip("ASan has memory of its own")

    def peak():
        with open(f"/proc/{evp.process.pid}/status") as status:
            return 1024 * int(re.search(r"VmHWM:\s*(\d+)", status.read())[1])

    with Crypto(BUILD.conf, OURS) as evp:
        key = evp.generate("KL2519")
        key.decrypt(key.encrypt(b"warm"))
        buffer = evp.new("malloc", size + 48, free="free")
        evp.call("memset", buffer, 7, size + 48)
        before, room = peak(), word(size + 48)
        evp.do("EVP_PKEY_encrypt", key.context("encrypt_init"), buffer, room, buffer, size)
        assert evp.read(buffer + size, 16) != b"\7" * 16
        evp.do("EVP_PKEY_decrypt", key.context("decrypt_init"), buffer, room, buffer, size + 48)
        assert value_of(room) == size and evp.read(buffer, 1) == b"\7"
        assert evp.status("memcmp", buffer, buffer + 1, size - 1) == 0
        assert peak() - before < 2**20


# ---- The openssl command ----

OPTIONS = split("-pkeyopt hexinfo:6f6e65 -pkeyopt hexaad:74776f")


@pytest.mark.parametrize("size", [0, 100_000])
@each_hash
def test_pkeyutl(row, size, openssl, stock_evp, tmp_path, rng):
    pair, message = key_pair(row), rng.randbytes(size)
    (tmp_path / "key").write_bytes(der.pem("PRIVATE KEY", der.pkcs8(row.oid, pair.private)))
    (tmp_path / "pub").write_bytes(der.pem("PUBLIC KEY", der.spki(row.oid, pair.public)))
    sealed = openssl(*split("pkeyutl -encrypt -pubin -inkey pub"), *OPTIONS, stdin=message).stdout
    assert (
        hpke.decrypt(stock_evp, GROUPS[row.name], pair.private, sealed, b"one", b"two") == message
    )
    decrypt = *split("pkeyutl -decrypt -inkey key"), *OPTIONS
    assert openssl(*decrypt, stdin=sealed).stdout == message
    result = openssl.refuses(*decrypt, stdin=sealed[:-1] + bytes([sealed[-1] ^ 1]))
    assert "cannot decrypt" in result.stderr and result.stdout == b""


def test_the_model_decrypts_the_manuals_example(evp, stock_evp, tmp_path):
    section = (ROOT / "docs" / "choosing.md").read_text().split("## Encrypting a file")[1]
    commands = re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1]
    path = {"PATH": f"{BUILD.openssl.parent}{os.pathsep}{environment()['PATH']}"}
    run("bash", "-ec", commands, conf=BUILD.conf, env=path, cwd=tmp_path)
    key, ciphertext, message = (
        (tmp_path / name).read_bytes() for name in ("bob.key", "letter.enc", "letter")
    )
    private = evp.decode(key).private
    assert hpke.decrypt(stock_evp, GROUPS["KL2519"], private, ciphertext, b"letters") == message


@pytest.mark.parametrize(
    ("name", "kdf"), [("KL2519", "SHA256"), ("KL5211", "SHA512"), ("FourQ", "SHA256")]
)
def test_cms_has_a_kem_recipient(name, kdf, openssl):
    BUILD.require_openssl(3, 6, "RFC 9629")
    make_root(openssl, "root", "ECDSA")
    for holder in "bob", "eve":
        openssl("genpkey", "-algorithm", name, "-out", f"{holder}.key")
    issue = (
        "x509 -new -subj /CN=bob -force_pubkey bob.key -CA root.crt -CAkey root.key -out bob.crt"
    )
    openssl(*split(issue))
    for cipher in "-aes-128-cbc", "-aes-256-gcm":
        sealed = openssl("cms", "-encrypt", "-binary", cipher, "bob.crt", stdin=b"message").stdout
        text = openssl("cms", "-cmsout", "-print", stdin=sealed).text
        assert "id-smime-ori-kem" in text and f"HKDF-{kdf}" in text
        assert table.GROUP[name].oid in text
        for recipient in [], ["-recip", "bob.crt"]:
            opened = openssl("cms", "-decrypt", "-inkey", "bob.key", *recipient, stdin=sealed)
            assert opened.stdout == b"message"
    assert (
        openssl.refuses("cms", "-decrypt", "-inkey", "eve.key", stdin=sealed).stdout != b"message"
    )
