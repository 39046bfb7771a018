"""kummer-key's conversions, against the vectors and the openssl command."""

import itertools
import os
import re
import stat
import subprocess

import pytest

from generator.table import GROUPS, SIGNATURES
from needs import KEY_TOOL, provider_built
from support.commands import environment, run
from support.vectors import cases

pytestmark = provider_built

CASE = cases("KL2519", "dh")[3]
FORMATS = "raw", "hex", "pem", "der"


def convert(*arguments, stdin=b""):
    return run(KEY_TOOL, *arguments, stdin=stdin).stdout


def refusal(*arguments, stdin=b""):
    result = run(KEY_TOOL, *arguments, stdin=stdin, check=False)
    assert (result.status, result.stdout) == (1, b"")
    return result.stderr


def bare(form, kind="private", name="KL2519"):
    return "--from", form, "--algorithm", name, "--kind", kind


@pytest.fixture(scope="module")
def pem():
    return convert(*bare("raw"), stdin=CASE.private)


@pytest.fixture(scope="module")
def public_pem():
    return convert(*bare("raw", "public"), stdin=CASE.public)


@pytest.mark.parametrize("row", GROUPS + SIGNATURES, ids=lambda row: row.name)
def test_every_algorithm_gives_its_vector_and_the_files_of_openssl(row, openssl):
    case = (cases(row.name, "dh") or cases(row.name, "sign"))[0]
    private = convert(*bare("raw", name=row.name), stdin=case.private)
    public = convert(*bare("raw", "public", row.name), stdin=case.public)
    assert openssl("pkey", "-pubout", stdin=private).stdout == public
    assert convert("--to", "raw", stdin=private) == case.private
    assert convert("--to", "raw", "--public", stdin=private) == case.public
    assert convert("--to", "raw", stdin=public) == case.public


@pytest.mark.parametrize("kind", ["private", "public"])
def test_every_pair_of_formats(kind, pem, openssl):
    raw, half = getattr(CASE, kind), ["-pubout"] * (kind == "public")
    forms = {"raw": raw, "hex": raw.hex().encode() + b"\n"}
    forms |= {f: openssl("pkey", "-outform", f, *half, stdin=pem).stdout for f in ("pem", "der")}
    for source, target in itertools.product(FORMATS, FORMATS):
        assert convert(*bare(source, kind), "--to", target, stdin=forms[source]) == forms[target]
    assert convert(stdin=forms["der"]) == forms["pem"]


@pytest.mark.parametrize(
    "text",
    [
        CASE.private.hex().upper(),
        CASE.private.hex(":"),
        CASE.private.hex(" ", 4) + "\r\n\r\n",
        "\ufeff\t" + CASE.private.hex("\n", 15),
    ],
)
def test_hex_as_people_write_it(text):
    assert convert(*bare("hex"), "--to", "raw", stdin=text.encode()) == CASE.private


@pytest.mark.parametrize("kind", ["private", "public"])
def test_hex_as_pkey_prints_it(kind, pem, openssl):
    text = openssl("pkey", "-text", "-noout", stdin=pem).stdout
    assert convert(*bare("hex", kind), "--to", "raw", stdin=text) == getattr(CASE, kind)


def test_pem_as_people_save_it(pem, public_pem, certificate):
    chain = certificate[0].read_bytes()
    for saved in [
        pem.replace(b"\n", b"\r\n"),
        b"\xef\xbb\xbf" + pem,
        b"Bag Attributes\n    friendlyName: x\n\n" + pem + b"\nthe end",
        b"00001 is this key's number\n" + pem,
        pem.rstrip(),
        chain + pem,
        pem + chain,
        public_pem + pem,
    ]:
        assert convert(stdin=saved) == pem
    assert convert("--kind", "public", stdin=pem + public_pem) == public_pem


def test_encrypted_input(pem, openssl, tmp_path):
    password = tmp_path / "password"
    for form in "pem", "der":
        locked = openssl("pkcs8", "-topk8", "-outform", form, "-passout", "pass:a b", stdin=pem)
        password.write_bytes(b"a b\r\n")
        assert convert("--password-file", password, stdin=locked.stdout) == pem
        password.write_bytes(b"other\n")
        assert "password is wrong" in refusal("--password-file", password, stdin=locked.stdout)


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (bare("raw"), bytes(31), "has 32 bytes, but standard input has 31"),
        (bare("raw"), bytes(32) + b"\n", "has 33, and ends in a newline"),
        (bare("raw", "public", "KL2663"), bytes(33), "public key has 34 bytes"),
        (bare("hex"), b"ab" * 32 + b"c", "64 hex digits, but standard input has 65"),
        (bare("hex"), b"ab" * 5000, "has 10000 digits"),
        (bare("hex"), b"0x" + b"ab" * 32, "byte 2 of standard input is 0x78"),
        (bare("hex"), b"pub:\n" + b"ab" * 32, "labels no private key"),
        (bare("raw", "public"), b"\xff" * 32, "not a valid KL2519 public key: .*reduced"),
        (("--from", "raw"), bytes(32), "give --algorithm NAME and --kind"),
        (("--from", "hex", "-a", "KL2519"), b"00", "--kind private or public"),
        (bare("raw", name="KL1"), bytes(32), 'unknown algorithm "KL1"'),
        (("--to", "jwk"), b"x", "expected raw, hex, pem or der"),
        ((), b"", "standard input is empty"),
        ((), bytes(32), "a raw or hex key needs --from"),
        (("/nonexistent/key",), b"", "cannot read /nonexistent/key: No such file"),
        (("/",), b"", "Is a directory"),
        (("a", "b"), b"", "give one input file"),
        (("/dev/zero",), b"", "over 1 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(arguments, stdin, message):
    assert re.search(message, refusal(*arguments, stdin=stdin))


def test_files_that_hold_something_else(pem, certificate):
    der = convert("--to", "der", stdin=pem)
    assert "holds 2 private keys" in refusal(stdin=pem + pem)
    assert "holds no key" in refusal(certificate[0])
    assert "type EC" in refusal(certificate[1])
    assert "damaged PEM" in refusal(stdin=pem[:-30])
    assert "holds no PKCS#8" in refusal(stdin=der[:-1])
    assert "more bytes follow" in refusal(stdin=der + der)
    assert "KL2519 key, not KL448" in refusal("--algorithm", "KL448", stdin=pem)
    assert "private key, not a public" in refusal("--kind", "public", stdin=pem)


def test_the_limit_is_one_mebibyte(pem):
    assert convert(stdin=pem.rjust(1 << 20, b"\n")) == pem
    assert "over 1 MiB" in refusal(stdin=pem.rjust((1 << 20) + 1, b"\n"))


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_private_output_has_mode_0600(pem, public_pem, tmp_path):
    old, link, public = tmp_path / "old", tmp_path / "link", tmp_path / "public"
    old.write_text("old")
    old.chmod(0o666)
    link.symlink_to(old)
    convert("--output", link, stdin=pem)
    assert (old.read_bytes(), mode(old), link.is_symlink()) == (pem, 0o600, True)

    script = 'umask 022; "$0" old > redirected && "$0" --public --output public old'
    run("sh", "-c", script, KEY_TOOL, cwd=tmp_path)
    assert mode(tmp_path / "redirected") == 0o600
    assert (public.read_bytes(), mode(public)) == (public_pem, 0o644)


def test_a_failed_run_leaves_the_old_file_whole(pem, tmp_path):
    old = tmp_path / "old"
    old.write_text("old")
    refusal("--output", old, stdin=b"not a key")
    script = 'ulimit -f 0; exec "$0" --output old'
    result = run("sh", "-c", script, KEY_TOOL, stdin=pem, cwd=tmp_path, check=False)
    assert result.status == 1 and "cannot write old: File too large" in result.stderr
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "old")
    assert "No space left" in refusal("--output", "/dev/full", stdin=pem)


def test_a_file_converts_in_place(pem, tmp_path):
    key = tmp_path / "key"
    key.write_bytes(pem)
    convert("--to", "raw", "--output", key, key)
    assert key.read_bytes() == CASE.private


def test_binary_does_not_go_to_a_terminal(pem):
    screen, terminal = os.openpty()
    done = subprocess.run(
        [KEY_TOOL, "--to", "raw"],
        input=pem,
        stdout=terminal,
        stderr=subprocess.PIPE,
        env=environment(),
    )
    os.close(screen)
    os.close(terminal)
    assert done.returncode == 1 and b"use --output" in done.stderr


def test_help_and_version():
    assert all(row.name in convert("--help").decode().split() for row in GROUPS + SIGNATURES)
    assert re.match(rb"kummer-key \d+\.\d+\.\d+ \(OpenSSL ", convert("--version"))
