"""The second promise of docs/promises.md, against what record.py kept of each format version."""

import json

import pytest

from record import BINDING, CERTIFIED, HERE, MESSAGE, PASSWORD, openssl_for
from support.build import BUILD
from support.commands import run

pytestmark = pytest.mark.skipif(
    not BUILD.has_provider or BUILD.sanitized, reason="the promises are tested on a plain product"
)

STORED = {path.stem: json.loads(path.read_text()) for path in sorted(HERE.glob("stored/*.json"))}
KEY_TOOL = BUILD.directory / "kummer-key"


def open_everything(openssl, stored):
    def text(command):
        return openssl(*command.split()).text

    def digits(command):
        return openssl(*command.split()).stdout.hex()

    (openssl.cwd / "message").write_bytes(MESSAGE)
    for kind, value in stored.items():
        binary = kind in ("signature", "pkcs12", "ciphertext")
        (openssl.cwd / kind).write_bytes(bytes.fromhex(value) if binary else value.encode())

    assert text("pkey -in private") == stored["private"]
    assert text("pkey -in private -pubout") == stored["public"]
    assert run(KEY_TOOL, "-t", "hex", openssl.cwd / "private").text == stored["raw"]
    if "secret" in stored:
        assert digits("pkeyutl -derive -inkey private -peerkey public") == stored["secret"]
    else:
        text("pkeyutl -verify -rawin -pubin -inkey public -in message -sigfile signature")
        assert digits("pkeyutl -sign -rawin -inkey private -in message") == stored["signature"]
    if "ciphertext" in stored:
        assert text(f"pkeyutl -decrypt -inkey private -in ciphertext {BINDING}") == MESSAGE.decode()
    if "certificate" in stored:
        text("verify -no_check_time -check_ss_sig -CAfile issuer certificate")
        assert text("x509 -in certificate -noout -pubkey") == stored["public"]
        assert text(f"pkey -in encrypted -passin {PASSWORD}") == stored["private"]
        bundle = text(f"pkcs12 -in pkcs12 -noenc -passin {PASSWORD}")
        assert stored["private"] in bundle and stored["certificate"] in bundle


def test_every_version_is_there():
    assert {version: len(keys) for version, keys in STORED.items()} == {"1": 25, "2": 27}
    assert sum("ciphertext" in stored for stored in STORED["2"].values()) == 19


@pytest.mark.parametrize(("version", "name"), [(v, name) for v in STORED for name in STORED[v]])
def test_what_was_stored_still_opens(version, name, tmp_path):
    open_everything(openssl_for(name, tmp_path), STORED[version][name])


@pytest.mark.parametrize("name", CERTIFIED)
def test_cms_still_opens(name, openssl):
    BUILD.require_openssl(4, 0, "RFC 9629")
    stored = STORED["2"][name]
    (openssl.cwd / "private").write_text(stored["private"])
    decrypt = "cms", "-decrypt", "-inform", "PEM", "-inkey", "private"
    assert openssl(*decrypt, stdin=stored["cms"].encode()).stdout == MESSAGE


@pytest.mark.any_openssl
@pytest.mark.parametrize(
    ("name", "other", "kind"),
    [
        *(("SchnorrQ", "qDSA-KL2519", kind) for kind in ("public", "signature", "issuer")),
        ("KL2519", "M4698", "ciphertext"),
    ],
)
def test_a_changed_fixture_is_noticed(openssl, name, other, kind):
    with pytest.raises(AssertionError):
        open_everything(openssl, {**STORED["2"][name], kind: STORED["2"][other][kind]})
