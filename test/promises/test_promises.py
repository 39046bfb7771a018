"""The two promises of docs/promises.md, against what record.py kept of release 0.1.0."""

import json
import re
from pathlib import Path

import pytest

from record import MESSAGE, PASSWORD, PREFIX, install, run_old_program
from support.build import BUILD, ROOT
from support.commands import OpenSSL, run

pytestmark = pytest.mark.skipif(
    not BUILD.has_provider or BUILD.sanitized, reason="the promises are tested on a plain product"
)

OLD = Path(__file__).parent / "release"
STORED = json.loads((OLD.parent / "stored" / "1.json").read_text())
KEY_TOOL = BUILD.directory / "kummer-key"


def missing(lines, file):
    return [line for line in (OLD / file).read_text().splitlines() if line not in lines]


@pytest.mark.any_openssl
@pytest.mark.parametrize(
    "include", [OLD, ROOT / "kernels" / "include"], ids=["as built", "rebuilt"]
)
def test_an_old_program_gets_the_same_answers(include, tmp_path):
    output = run_old_program(include, tmp_path).text.splitlines()
    assert missing(output, "output.txt") == []
    assert missing(output[1:], "output.txt") == output[:1]


@pytest.mark.any_openssl
def test_the_old_program_calls_all_of_its_header():
    functions = re.findall(r"^KUMMER_API [^(]*?(\w+\()", (OLD / "kummer.h").read_text(), re.M)
    program = (OLD.parent / "old_program.c").read_text()
    assert len(functions) == 22 and [name for name in functions if name not in program] == []


@pytest.mark.any_openssl
def test_the_library_keeps_its_soname():
    assert "[libkummer.so.0]" in run("readelf", "--dynamic", BUILD.library).text


@pytest.mark.any_openssl
def test_the_key_tool_keeps_its_flags():
    def flags(text):
        return set(re.findall(r"-\w, --[\w-]+", text))

    assert flags(run(KEY_TOOL, "--help").text) >= flags((OLD / "help.txt").read_text()) != set()


def test_installed_paths_and_old_configurations_keep_working(tmp_path):
    prefix, paths = install(tmp_path)
    if BUILD.cache["CMAKE_INSTALL_LIBDIR"] != "lib" or BUILD.cache["CMAKE_BUILD_TYPE"] != "Release":
        pytest.skip("the paths were recorded from a release build with lib/")
    # Programs name the library by its SONAME, which is a link to this file.
    assert missing(paths, "installed.txt") == ["lib/libkummer.so.0.1.0"]
    for file, algorithm in ("kummer.cnf", "KL2519"), ("kummer-dropin.cnf", "X25519"):
        (tmp_path / file).write_text((OLD / file).read_text().replace(PREFIX, str(prefix)))
        openssl = OpenSSL(tmp_path / file, env={"KUMMER_TRACE": "1"})
        assert f"kummer: {algorithm} keygen" in openssl("genpkey", "-algorithm", algorithm).stderr


def open_everything(openssl, stored):
    def text(command):
        return openssl(*command.split()).text

    def digits(command):
        return openssl(*command.split()).stdout.hex()

    (openssl.cwd / "message").write_bytes(MESSAGE)
    for kind, value in stored.items():
        binary = kind in ("signature", "pkcs12")
        (openssl.cwd / kind).write_bytes(bytes.fromhex(value) if binary else value.encode())

    assert text("pkey -in private") == stored["private"]
    assert text("pkey -in private -pubout") == stored["public"]
    assert run(KEY_TOOL, "-t", "hex", openssl.cwd / "private").text == stored["raw"]
    if "secret" in stored:
        assert digits("pkeyutl -derive -inkey private -peerkey public") == stored["secret"]
    else:
        text("pkeyutl -verify -rawin -pubin -inkey public -in message -sigfile signature")
        assert digits("pkeyutl -sign -rawin -inkey private -in message") == stored["signature"]
    if "certificate" in stored:
        text("verify -no_check_time -check_ss_sig -CAfile issuer certificate")
        assert text("x509 -in certificate -noout -pubkey") == stored["public"]
        assert text(f"pkey -in encrypted -passin {PASSWORD}") == stored["private"]
        bundle = text(f"pkcs12 -in pkcs12 -noenc -passin {PASSWORD}")
        assert stored["private"] in bundle and stored["certificate"] in bundle


@pytest.mark.parametrize("name", STORED)
def test_what_was_stored_still_opens(openssl, name):
    open_everything(openssl, STORED[name])


@pytest.mark.any_openssl
@pytest.mark.parametrize("kind", ["public", "signature", "issuer"])
def test_a_changed_fixture_is_noticed(openssl, kind):
    with pytest.raises(AssertionError):
        open_everything(openssl, {**STORED["SchnorrQ"], kind: STORED["qDSA-KL2519"][kind]})
