"""The recipes that need other people's programs, run as docs/recipes.md has them."""

from __future__ import annotations

import os
import re
from pathlib import Path

import pytest

import needs
from figures import servers
from support.build import BUILD, ROOT
from support.commands import OpenSSL, run
from support.tls import s_server
from test_docs import run_examples

pytestmark = needs.provider_built

PAGE = (ROOT / "docs" / "recipes.md").read_text()
PYTHON = "/usr/bin/python3"


def follow(title: str, folder: Path) -> str:
    """Runs one section's commands, and returns all that they printed."""
    section = PAGE.split(f"\n## {title}\n")[1].split("\n## ")[0]
    run_examples(re.sub(r"<!-- test: skip .*\n", "", section), folder)
    return (folder / "log").read_text()


def require_module(name: str) -> None:
    if run(needs.program(PYTHON), "-c", f"import {name}", check=False).status != 0:
        pytest.skip(f"the system's Python has no {name}")


@pytest.fixture
def traced(monkeypatch: pytest.MonkeyPatch) -> None:
    needs.system_build()
    monkeypatch.setenv("KUMMER_TRACE", "1")


def test_jwt(traced, tmp_path):
    require_module("jwt")
    log = follow("JWT", tmp_path)
    assert "kummer: Ed25519 sign" in log and "kummer: Ed25519 verify" in log
    assert "{'sub': 'alice'}" in log


def test_dnssec(traced, tmp_path):
    for name in "dnssec-signzone", "ldns-signzone":
        needs.program(name)
    commands = follow("DNSSEC", tmp_path).split("+ kummer run")[1:]
    for log, operation in zip(commands, ["sign", "verify"] * 2, strict=True):
        assert f"kummer: Ed25519 {operation}" in log


def test_mutual_tls(traced, tmp_path, monkeypatch):
    needs.program("curl")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{Path(needs.program('nginx')).parent}")
    for name, value in servers.libraries().items():
        monkeypatch.setenv(name, value)
    log = follow("Mutual TLS", tmp_path)
    for operation in "X25519 derive", "Ed25519 sign", "Ed25519 verify":
        assert log.count(f"kummer: {operation} ") == 2  # nginx's and curl's


def as_packets(debug: str) -> bytes:
    """From the dump of `s_client -debug`, to the one that text2pcap reads."""
    packets = []
    for verb, dump in re.findall(r"^(write|read) .*\n((?:[0-9a-f]{4} - .*\n)+)", debug, re.M):
        digits = " ".join(line[7:54].replace("-", " ") for line in dump.splitlines())
        packets.append(f"{'I' if verb == 'write' else 'O'} 000000 {' '.join(digits.split())}\n")
    return "".join(packets).encode()


@pytest.mark.full
def test_a_key_log_decrypts_a_new_groups_traffic(openssl, certificate, tmp_path):
    needs.plain_build()
    tshark, capture = needs.program("tshark"), tmp_path / "capture.pcap"
    group, request = ("-groups", "KL2519", "-tls1_3"), b"GET /hidden HTTP/1.0\r\n\r\n"
    with s_server(
        openssl, "-cert", certificate[0], "-key", certificate[1], *group, "-www"
    ) as server:
        options = *group, "-debug", "-ign_eof", "-keylogfile", "keys.log"
        debug = server.connect(openssl, *options, stdin=request).text
    run(needs.program("text2pcap"), "-D", "-T", "50000,443", "-", capture, stdin=as_packets(debug))
    assert "/hidden" not in run(tshark, "-r", capture).text
    assert "GET /hidden" in follow("Decrypting a capture", tmp_path)


BINDINGS = {
    "ruby": (
        "-ropenssl",
        "-e",
        "a, b = %w[a.key b.pub].map { |f| OpenSSL::PKey.read(File.read(f)) }; print a.derive(b)",
    ),
    "php": ("-r", 'echo openssl_pkey_derive("file://b.pub", "file://a.key");'),
    "node": (
        "-e",
        "const publicKey = crypto.createPublicKey(fs.readFileSync('b.pub'));"
        "const privateKey = crypto.createPrivateKey(fs.readFileSync('a.key'));"
        "crypto.diffieHellman({publicKey, privateKey})",
    ),
    PYTHON: (
        "-c",
        "from cryptography.hazmat.primitives.serialization import load_pem_private_key as load\n"
        "load(open('a.key', 'rb').read(), None)",
    ),
}
REFUSALS = {"node": "ERR_CRYPTO_INCOMPATIBLE_KEY", PYTHON: "UnsupportedAlgorithm"}


@pytest.mark.parametrize("language", BINDINGS)
def test_which_languages_take_a_new_group(language, openssl: OpenSSL):
    needs.system_build()
    if language == PYTHON:
        require_module("cryptography")
    command = needs.program(language), *BINDINGS[language]
    for name in "a", "b":
        openssl("genpkey", "-algorithm", "KL2519", "-out", f"{name}.key")
    openssl("pkey", "-in", "b.key", "-pubout", "-out", "b.pub")
    result = run(*command, conf=BUILD.conf, cwd=openssl.cwd, check=language not in REFUSALS)
    if language in REFUSALS:
        assert REFUSALS[language] in result.stderr and f"`{REFUSALS[language]}`" in PAGE
    else:
        secret = openssl("pkeyutl", "-derive", "-inkey", "a.key", "-peerkey", "b.pub").stdout
        assert result.stdout == secret
