"""Requests, certificates, CRLs, PKCS#12 and CMS."""

from shlex import split

import pytest

from generator import table
from model import SCHEMES
from support.build import BUILD

from . import der
from .pki import issue, make_root, new_key
from .rows import each

each_scheme = each(table.SIGNATURES)
VERIFY = split("verify -auth_level 2 -check_ss_sig -CAfile root.crt")


@each_scheme
def test_a_certificate_is_the_models_signature_of_its_body(row, openssl, evp, tmp_path):
    make_root(openssl, "root", row.name)
    certificate = openssl("x509", "-in", "root.crt", "-outform", "DER").stdout
    private = evp.decode((tmp_path / "root.key").read_bytes()).private
    body, identifier, signature = der.children(certificate)
    assert identifier == der.algorithm(row.oid) and identifier in der.children(body)
    assert der.spki(row.oid, SCHEMES[row.name].public(private)) in der.children(body)
    assert signature == der.item(0x03, b"\0", SCHEMES[row.name].sign(private, body))

    text = openssl("x509", "-in", "root.crt", "-text", "-noout").text
    assert f"Signature Algorithm: {row.name}" in text and f"{row.name} Public-Key:" in text


@each_scheme
def test_a_request(row, openssl):
    request = openssl("req", "-new", *new_key("a", row.name), "-outform", "DER").stdout
    for data, verdict in (request, "OK"), (request.replace(b"\x0c\x01a", b"\x0c\x01b"), "failure"):
        result = openssl(*split("req -verify -noout -inform DER"), stdin=data, check=False)
        assert f"verify {verdict}" in result.text + result.stderr


@each_scheme
def test_a_chain_passes_level_2_and_not_when_altered(row, openssl, tmp_path):
    make_root(openssl, "root", row.name)
    issue(openssl, "leaf", row.name, "root")
    assert openssl(*VERIFY, "leaf.crt").text == "leaf.crt: OK\n"
    leaf = openssl("x509", "-in", "leaf.crt", "-outform", "DER").stdout
    (tmp_path / "deaf.crt").write_bytes(der.pem("CERTIFICATE", leaf.replace(b"leaf", b"deaf")))
    assert "certificate signature failure" in openssl.refuses(*VERIFY, "deaf.crt").stderr

    level_3 = openssl(*split("verify -auth_level 3 -CAfile root.crt leaf.crt"), check=False)
    assert (level_3.status == 0) == (row.group.security_bits >= 128)


@pytest.mark.parametrize(
    "chain", ["RSA qDSA-KL2519 ECDSA", "qDSA-KL2663 ECDSA SchnorrQ", "SchnorrQ qDSA-KL25519 RSA"]
)
def test_mixed_chains(chain, openssl):
    root, middle, leaf = chain.split()
    make_root(openssl, "root", root)
    issue(openssl, "middle", middle, "root", authority=True)
    issue(openssl, "leaf", leaf, "middle")
    assert openssl(*VERIFY, "-untrusted", "middle.crt", "leaf.crt").text == "leaf.crt: OK\n"


@pytest.mark.parametrize("command", ["openssl", "dropin"])
def test_the_configuration_files_are_enough_to_issue_certificates(command, request):
    openssl = request.getfixturevalue(command)
    make_root(openssl, "root", "ED25519")
    wanted = openssl("req", "-new", *new_key("leaf", "ED25519")).stdout
    openssl(*split("x509 -req -CA root.crt -CAkey root.key -out leaf.crt"), stdin=wanted)
    assert openssl(*VERIFY, "leaf.crt").text == "leaf.crt: OK\n"


def test_a_certificate_can_carry_a_groups_key(openssl):
    make_root(openssl, "root", "qDSA-KL2519")
    private = openssl("genpkey", "-algorithm", "KL2519").stdout
    openssl("pkey", "-pubout", "-out", "public", stdin=private)
    (openssl.cwd / "extensions").write_text("keyUsage = keyAgreement\n")
    command = "x509 -new -subj /CN=a -force_pubkey public -CA root.crt -CAkey root.key -out a.crt"
    openssl(*command.split(), "-extfile", "extensions")
    assert openssl(*VERIFY, "a.crt").text == "a.crt: OK\n"


AUTHORITY = "[ca]\ndefault_ca = a\n[a]\ndatabase = index\ndefault_md = default\n"


@each_scheme
def test_revocation(row, openssl, tmp_path):
    make_root(openssl, "root", row.name)
    issue(openssl, "leaf", row.name, "root")
    (tmp_path / "index").touch()
    (tmp_path / "ca.cnf").write_text(BUILD.conf.read_text() + AUTHORITY)
    ca = split("ca -config ca.cnf -cert root.crt -keyfile root.key")
    check = *VERIFY, "-crl_check", "-CRLfile", "crl", "leaf.crt"

    openssl(*ca, *split("-gencrl -crldays 1 -out crl"))
    assert openssl(*check).text == "leaf.crt: OK\n"
    openssl(*ca, "-revoke", "leaf.crt")
    openssl(*ca, *split("-gencrl -crldays 1 -out crl"))
    assert "certificate revoked" in openssl.refuses(*check).stderr


@each_scheme
def test_pkcs12(row, openssl, tmp_path):
    make_root(openssl, "root", row.name)
    openssl(*split("pkcs12 -export -in root.crt -inkey root.key -passout pass:word -out p12"))
    contents = openssl(*split("pkcs12 -in p12 -passin pass:word -noenc -out both"))
    assert contents.stderr == ""
    for name in "root.key", "root.crt":
        assert (tmp_path / name).read_text() in (tmp_path / "both").read_text()
    key = (tmp_path / "root.key").read_bytes()
    assert openssl("pkey", "-in", "both").stdout == key
    assert openssl("pkey", "-in", "p12", "-passin", "pass:word").stdout == key


CMS_SIGN = split("cms -sign -nodetach -binary -outform DER -signer root.crt -inkey root.key")


@each_scheme
def test_cms(row, openssl):
    BUILD.require_openssl(3, 5, "CMS with a scheme that takes no digest")
    make_root(openssl, "root", row.name)
    signed = openssl(*CMS_SIGN, "-md", "sha512", stdin=b"the letter").stdout
    verify = split("cms -verify -inform DER -CAfile root.crt")
    assert openssl(*verify, stdin=signed).stdout == b"the letter"
    openssl.refuses(*verify, stdin=signed.replace(b"the letter", b"the latter"))
    openssl.refuses(*verify, stdin=signed[:-9] + bytes([signed[-9] ^ 1]) + signed[-8:])


@pytest.mark.parametrize("options", ["-md sha512", "-md sha512 -noattr"])
def test_cms_goes_as_far_as_with_ed25519(options, openssl):
    verdicts = set()
    for kind in "ED25519", "qDSA-KL2519":
        make_root(openssl, "root", kind)
        verdicts.add(openssl(*CMS_SIGN, *options.split(), stdin=b"a", check=False).status == 0)
    assert verdicts == {BUILD.openssl_version >= (3, 5) and "-noattr" not in options}
