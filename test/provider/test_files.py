"""Encoders and decoders."""

import re

import pytest

from generator import table

from . import der
from .der import algorithm, item, pem, pkcs8, private_key_info, spki
from .evp import KEYPAIR, PARAMETERS, PUBLIC, outcome, refused
from .rows import KEY_TYPES, STORE_KEEPS_CAUSES, WITH_FILES, each, key_pair

ROW = table.GROUP["KL2663"]
OID, PRIVATE_KEY, PUBLIC_KEY = ROW.oid, key_pair(ROW).private, key_pair(ROW).public
KEY_PEM = pem("PRIVATE KEY", pkcs8(OID, PRIVATE_KEY))
PUBLIC_PEM = pem("PUBLIC KEY", spki(OID, PUBLIC_KEY))


def forms(row):
    case = key_pair(row)
    yield KEYPAIR, "PrivateKeyInfo", "PRIVATE KEY", pkcs8(row.oid, case.private)
    yield PUBLIC, "SubjectPublicKeyInfo", "PUBLIC KEY", spki(row.oid, case.public)


@each(KEY_TYPES)
def test_encoders_write_rfc_8410s_bytes(row, evp):
    case = key_pair(row)
    key = evp.private(row.name, case.private)
    for selection, structure, label, expected in forms(row):
        for named in structure, None:
            assert key.encode(selection, "DER", named) == expected
            assert key.encode(selection, "PEM", named) == pem(label, expected)
    assert (key.encode(KEYPAIR, "raw"), key.encode(PUBLIC, "raw")) == (case.private, case.public)


@each(WITH_FILES)
def test_decoders_read_them(row, evp):
    for selection, _, label, data in forms(row):
        for key in evp.decode(data), evp.decode(pem(label, data), row.name, "PEM", selection):
            assert key.provider == "kummer" and key.encode(selection, "DER") == data
    case = key_pair(row)
    assert evp.decode(pkcs8(row.oid, case.private, case.public)).private == case.private


@each(WITH_FILES)
def test_text(row, evp):
    case = key_pair(row)
    key = evp.private(row.name, case.private)
    private, public = (
        re.sub(r"[:\s]", "", key.encode(s, "TEXT").decode()) for s in (KEYPAIR, PUBLIC)
    )
    assert private == f"{row.name}Private-Keypriv{case.private.hex()}pub{case.public.hex()}"
    assert public == f"{row.name}Public-Keypub{case.public.hex()}"


@each(WITH_FILES)
def test_encryption(row, evp):
    key = evp.generate(row.name)
    for form, structure in ("DER", "PrivateKeyInfo"), ("PEM", "EncryptedPrivateKeyInfo"):
        data = key.encode(KEYPAIR, form, structure, "AES-256-CBC", b"secret")
        assert key.private not in data and b"BEGIN PRIVATE" not in data
        assert evp.decode(data, row.name, passphrase=b"secret").private == key.private
    assert outcome(evp.decode, data, row.name, passphrase=b"wrong") is None


@pytest.mark.parametrize(
    ("form", "structure", "cipher", "passphrase"),
    [
        ("PEM", "PrivateKeyInfo", "NO-SUCH-CIPHER", b"secret"),
        ("DER", "PrivateKeyInfo", "AES-256-CBC", None),
        ("DER", "EncryptedPrivateKeyInfo", None, b"secret"),
        ("raw", None, "AES-256-CBC", b"secret"),
    ],
)
def test_a_key_that_cannot_be_encrypted_is_not_written(form, structure, cipher, passphrase, evp):
    with refused("cannot encrypt the key"):
        evp.generate("KL2519").encode(KEYPAIR, form, structure, cipher, passphrase)


def test_a_missing_half_is_not_written(evp):
    public = evp.public(ROW.name, PUBLIC_KEY)
    for form, structure in ("raw", None), ("DER", "PrivateKeyInfo"), ("PEM", "PrivateKeyInfo"):
        with refused("no private key"):
            public.encode(KEYPAIR, form, structure)
    assert outcome(public.encode, PARAMETERS, "PEM") is None


def test_a_public_selection_never_writes_the_private_key(evp):
    key = evp.private(ROW.name, PRIVATE_KEY)
    assert outcome(key.encode, PUBLIC, "DER", "PrivateKeyInfo") is None


def test_there_is_no_raw_decoder(evp):
    assert outcome(evp.decode, bytes(range(32))) is None
    assert outcome(evp.decode, bytes(range(32)), "KL2519", "raw") is None


WRAPPED = item(0x04, PRIVATE_KEY)
MALFORMED = {
    "takes no parameters": private_key_info(0, algorithm(OID, item(0x05)), WRAPPED),
    "wrong PKCS#8 version": private_key_info(2, algorithm(OID), WRAPPED),
    "not one OCTET STRING": private_key_info(0, algorithm(OID), WRAPPED + b"\0"),
    "private key is not one": private_key_info(0, algorithm(OID), PRIVATE_KEY),
    "not a whole number of bytes": spki(OID, PUBLIC_KEY, unused_bits=1),
    "private key: expected 33 bytes, got 32": pkcs8(OID, PRIVATE_KEY[1:]),
    "private key: expected 33 bytes, got 0": pkcs8(OID, b""),
    "public key: expected 34 bytes, got 35": spki(OID, PUBLIC_KEY + b"\0"),
    "not fully reduced": spki(OID, b"\xff" * 34),
    "does not match the private key": pkcs8(OID, PRIVATE_KEY, bytes(34)),
}


@pytest.mark.parametrize("reason", MALFORMED)
def test_a_malformed_file_is_refused_with_its_cause(reason, evp):
    with refused(reason):
        evp.decode(MALFORMED[reason])


def test_a_truncated_file_is_refused(evp):
    for *_, data in forms(ROW):
        for size in range(1, len(data), 7):
            assert outcome(evp.decode, data[:size], ROW.name) is None


def test_attributes_are_passed_over(evp):
    attribute = item(0x30, der.object_id("2.5.29.15"), item(0x31, item(0x03, b"\0\x08")))
    data = private_key_info(0, algorithm(OID), WRAPPED, item(0xA0, attribute))
    assert evp.decode(data).private == PRIVATE_KEY


# ---- The command ----


@each(WITH_FILES)
def test_genpkey_and_pkey(row, openssl):
    (*_, private), (*_, public) = forms(row)
    given = f"hexpriv:{key_pair(row).private.hex()}"
    key = openssl("genpkey", "-algorithm", row.name, "-pkeyopt", given).stdout
    assert key == pem("PRIVATE KEY", private)
    assert openssl("pkey", "-pubout", "-outform", "DER", stdin=key).stdout == public


def test_pkey_converts_prints_and_checks(openssl):
    binary = openssl("pkey", "-outform", "DER", stdin=KEY_PEM).stdout
    assert binary == pkcs8(OID, PRIVATE_KEY)
    assert openssl("pkey", "-inform", "DER", stdin=binary).stdout == KEY_PEM
    text = openssl("pkey", "-check", "-text", "-noout", stdin=KEY_PEM).text
    assert "Key is valid" in text and "KL2663 Private-Key:" in text
    assert "Key is valid" in openssl("pkey", "-pubin", "-pubcheck", stdin=PUBLIC_PEM).text
    small = pem("PUBLIC KEY", spki(OID, bytes(34)))
    assert "small order" in openssl.refuses("pkey", "-pubin", "-pubcheck", stdin=small).stderr


@pytest.mark.parametrize(
    "command",
    [
        f"genpkey -algorithm KL2663 -pkeyopt hexpriv:{PRIVATE_KEY.hex()} -aes256 -pass pass:word",
        "pkey -aes128 -passout pass:word",
        "pkey -des3 -passout pass:word",
        "pkcs8 -topk8 -passout pass:word",
        "pkcs8 -topk8 -scrypt -passout pass:word",
    ],
    ids=["genpkey", "aes128", "des3", "pkcs8", "scrypt"],
)
def test_the_command_encrypts(command, openssl):
    first, second = (openssl(*command.split(), stdin=KEY_PEM).stdout for _ in "12")
    assert first.startswith(b"-----BEGIN ENCRYPTED PRIVATE KEY-----") and first != second
    assert openssl("pkey", "-passin", "pass:word", stdin=first).stdout == KEY_PEM
    assert openssl.refuses("pkey", "-passin", "pass:wrong", stdin=first).stdout == b""


SAVED = {
    "CRLF": lambda key, _: key.replace(b"\n", b"\r\n"),
    "text above": lambda key, _: b"Bag Attributes\n    friendlyName: mine\n\n" + key,
    "text below": lambda key, _: key + b"\nKL2663 Private-Key:\n",
    "byte order mark": lambda key, _: b"\xef\xbb\xbf" + key,
    "no last newline": lambda key, _: key.rstrip(),
    "trailing spaces": lambda key, _: key.replace(b"\n", b"  \n"),
    "after a certificate": lambda key, certificate: certificate + key,
    "before a certificate": lambda key, certificate: key + certificate,
}


@pytest.mark.parametrize("habit", SAVED)
def test_files_as_users_save_them(habit, openssl, certificate, tmp_path):
    for data, options in (KEY_PEM, []), (PUBLIC_PEM, ["-pubin"]):
        (tmp_path / "saved").write_bytes(SAVED[habit](data, certificate[0].read_bytes()))
        assert openssl("pkey", *options, "-in", "saved").stdout == data


def test_a_private_key_after_its_public_key(openssl, tmp_path):
    (tmp_path / "both").write_bytes(PUBLIC_PEM + KEY_PEM)
    assert openssl("pkey", "-in", "both").stdout == KEY_PEM


@pytest.mark.parametrize("reason", MALFORMED)
def test_the_command_names_what_is_wrong_with_a_file(reason, openssl, tmp_path):
    data = MALFORMED[reason]
    is_public = data[2] == 0x30
    (tmp_path / "bad").write_bytes(pem("PUBLIC KEY" if is_public else "PRIVATE KEY", data))
    result = openssl.refuses("pkey", *["-pubin"][:is_public], "-in", "bad")
    assert result.stdout == b""
    assert (reason if STORE_KEEPS_CAUSES else "unsupported") in result.stderr
    if not is_public:
        (tmp_path / "bad").write_bytes(data)
        assert reason in openssl.refuses("pkey", "-in", "bad").stderr


@pytest.mark.parametrize("kind", ["RSA", "EC -pkeyopt group:P-256", "ED25519", "X25519", "X448"])
def test_other_algorithms_files_are_as_before(kind, openssl, dropin, stock):
    small = ["-pkeyopt", "bits:1024"] if kind == "RSA" else []
    key = openssl("genpkey", "-algorithm", *kind.split(), *small).stdout
    for options in ["-text"], ["-pubout", "-outform", "DER"]:
        results = {each("pkey", *options, stdin=key) for each in (openssl, dropin, stock)}
        assert len(results) == 1


def test_the_default_providers_x25519_has_a_raw_form_too(evp):
    for row in table.GROUP["X25519"], table.GROUP["X448"]:
        case = key_pair(row)
        arguments = None, row.name, "provider=default", case.private, len(case.private)
        key = evp.new_key("EVP_PKEY_new_raw_private_key_ex", *arguments)
        assert key.provider == "default"
        assert (
            key.encode(KEYPAIR, "raw") == case.private and key.encode(PUBLIC, "raw") == case.public
        )


def test_the_older_calls_read_and_write_our_keys(evp):
    data = pkcs8(OID, PRIVATE_KEY)
    key = evp.new_key("d2i_AutoPrivateKey", None, evp.pointer_to(data), len(data))
    public = spki(OID, PUBLIC_KEY)
    assert evp.new_key("d2i_PUBKEY", None, evp.pointer_to(public), len(public)).matches(key)
    sink = evp.sink()
    evp.do("i2d_PrivateKey_bio", sink, key.address)
    evp.do("PEM_write_bio_PrivateKey", sink, key.address)
    evp.do("PEM_write_bio_PUBKEY", sink, key.address)
    assert evp.drain(sink) == data + KEY_PEM + PUBLIC_PEM
