"""kummer-key's conversions, against the vectors and the openssl command."""

import base64
import itertools
import os
import re
import stat
import subprocess

import pytest

from generator.table import GROUPS, SIGNATURES
from key_tool import bare, base64url, convert, refusal
from needs import KEY_TOOL, provider_built
from support.build import BUILD
from support.commands import environment, run
from support.vectors import cases

pytestmark = provider_built

CASE = cases("KL2519", "dh")[3]
FORMATS = "raw", "hex", "base64", "base64url", "pem", "der"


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
    forms = {"raw": raw, "hex": raw.hex().encode() + b"\n", "base64": base64.b64encode(raw) + b"\n"}
    forms["base64url"] = base64url(raw) + b"\n"
    forms |= {f: openssl("pkey", "-outform", f, *half, stdin=pem).stdout for f in ("pem", "der")}
    for source, target in itertools.product(FORMATS, FORMATS):
        assert convert(*bare(source, kind), "--to", target, stdin=forms[source]) == forms[target]
    assert convert(stdin=forms["der"]) == forms["pem"]


@pytest.mark.parametrize(
    "text",
    [
        CASE.private.hex().upper(),
        CASE.private.hex(":"),
        "0x" + CASE.private.hex(),
        "\n 0X" + CASE.private.hex(),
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


def test_text_of_another_algorithm_or_of_two_keys_is_refused(pem, public_pem, openssl, certificate):
    text = openssl("pkey", "-text", "-noout", stdin=pem).stdout
    public = openssl("pkey", "-pubin", "-text", "-noout", stdin=public_pem).stdout
    assert "a KL2519 key, not FourQ" in refusal(*bare("hex", name="FourQ"), stdin=text)
    assert "not KL25519" in refusal(*bare("hex", "public", "KL25519"), stdin=public)
    p256 = openssl("pkey", "-text", "-noout", "-in", certificate[1]).stdout
    assert "another type than KL2519" in refusal(*bare("hex"), stdin=p256)
    for two in text + text, text + public, public + text:
        assert "more than one key" in refusal(*bare("hex"), stdin=two)


@pytest.mark.parametrize("name", ["KL2519", "KL2663", "KL448", "KL5211"])
@pytest.mark.parametrize("kind", ["private", "public"])
def test_base64_of_each_length_as_people_save_it(name, kind):
    raw = getattr(cases(name, "dh")[3], kind)
    line = base64.b64encode(raw)
    assert convert(*bare("raw", kind, name), "--to", "base64", stdin=raw) == line + b"\n"
    for saved in line.rstrip(b"="), b"\xef\xbb\xbf" + line + b"\r\n", base64.encodebytes(raw):
        assert convert(*bare("base64", kind, name), "--to", "raw", stdin=saved) == raw


def test_base64url_has_its_own_digits_and_no_padding():
    raw, line = b"\xfb\xff\xbf" * 10 + b"\xff\xf0", b"-_-_" * 10 + b"__A"
    assert convert(*bare("raw"), "--to", "base64url", stdin=raw) == line + b"\n"
    for saved in line, line + b"=\r\n":
        assert convert(*bare("base64url"), "--to", "raw", stdin=saved) == raw
    assert "0x2B ('+'), but base64url" in refusal(*bare("base64url"), stdin=base64.b64encode(raw))


def test_a_wireguard_key_gives_its_public_key():
    case = cases("X25519", "dh")[3]
    options = *bare("base64", name="X25519"), "--public", "--to", "base64"
    assert base64.b64decode(convert(*options, stdin=base64.b64encode(case.private))) == case.public


def test_pem_as_people_save_it(pem, public_pem, certificate):
    chain = certificate[0].read_bytes()
    for saved in [
        pem.replace(b"\n", b"\r\n"),
        pem.replace(b"\n", b"\r"),
        b"\xef\xbb\xbf" + pem,
        b"Bag Attributes\n    friendlyName: x\n\n" + pem + b"\nthe end",
        b"00001 is this key's number\n" + pem,
        "000 é key\n".encode() + pem,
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


@pytest.mark.parametrize("saved", [b"a b", b"\xef\xbb\xbfa b\r\n", b"a b\nmore", b"", b"\n"])
def test_password_files_as_people_save_them(saved, pem, openssl, tmp_path):
    """Whether the key was locked with the typed password, or by openssl with this same file."""
    password, key = tmp_path / "password", tmp_path / "key"
    password.write_bytes(saved)
    for source in ["pass:a b", "file:password"] if saved.strip() else ["pass:"]:
        openssl("pkcs8", "-topk8", "-passout", source, "-out", key, stdin=pem)
        assert convert("-P", password, key) == pem
        assert convert("-P", "-", key, stdin=saved) == pem
    assert convert("-P", password, stdin=pem) == pem
    assert "ends in a space" in refusal("-P", "-", key, stdin=b"a b \n")
    assert "save it as UTF-8" in refusal("-P", "-", key, stdin="other".encode("utf-16"))


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (bare("raw"), bytes(31), "has 32 bytes, but standard input has 31"),
        (bare("raw"), bytes(32) + b"\n", "has 33, and ends in a newline"),
        (bare("raw", "public", "KL2663"), bytes(33), "public key has 34 bytes"),
        (bare("hex"), b"ab" * 32 + b"c", "64 hex digits, but standard input has 65"),
        (bare("hex"), b"ab" * 5000, "has 10000 digits"),
        (bare("hex"), b"ab0x" + b"ab" * 31, "byte 4 of standard input is 0x78"),
        (bare("hex"), ("ab" * 32).encode("utf-16"), "binary or UTF-16"),
        (bare("base64"), b"A" * 42 + b"==", "43 base64 digits, but standard input has 42"),
        (bare("base64"), b"A" * 5000, "has 5000 digits"),
        (bare("base64"), b"A" * 42 + b"B=", "bits past the key's end"),
        (bare("base64"), b"A" * 42 + b"_=", "byte 43 of standard input is 0x5F"),
        (bare("base64"), (b"A" * 43 + b"=\n") * 2, "byte 44 of standard input is 0x3D"),
        (("-P", "-"), b"x", "cannot both come from standard input"),
        (bare("hex"), b"pub:\n" + b"ab" * 32, "labels no private key"),
        (bare("raw", "public"), b"\xff" * 32, "not a valid KL2519 public key: .*reduced"),
        (("--from", "raw"), bytes(32), "give --algorithm NAME and --kind"),
        (("--from", "hex", "-a", "KL2519"), b"00", "--kind private or public"),
        (bare("raw", name="KL1"), bytes(32), 'unknown algorithm "KL1"'),
        (("--to", "xml"), b"x", 'expected pem, der, .* not "xml"'),
        ((), b"", "standard input is empty"),
        ((), bytes(32), "a raw, hex or base64 key needs --from"),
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


def test_a_loop_of_links_is_refused(pem, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    assert "Too many levels of symbolic links" in refusal("-o", tmp_path / "loop", stdin=pem)


def test_a_replaced_file_keeps_its_owner_and_a_public_one_its_mode(public_pem, tmp_path):
    key = tmp_path / "key"
    key.write_bytes(public_pem)
    key.chmod(0o640)
    owner = (12345, 54321) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(key, *owner)
    convert("--to", "raw", "--output", key, key)
    assert (key.stat().st_uid, key.stat().st_gid, mode(key)) == (*owner, 0o640)


@pytest.mark.parametrize("output", ["/dev/stderr 2>>", "/dev/fd/7 7>>", "/dev/stdout >>"])
def test_an_open_descriptor_is_appended_to(output, public_pem, tmp_path):
    (tmp_path / "log").write_bytes(b"earlier\n")
    run("sh", "-c", f'"$0" -o {output} log', KEY_TOOL, stdin=public_pem, cwd=tmp_path)
    assert (tmp_path / "log").read_bytes() == b"earlier\n" + public_pem


def test_a_dangling_link_is_written_through(pem, tmp_path):
    (tmp_path / "keys").mkdir()
    (tmp_path / "link").symlink_to("keys/new")
    convert("--output", tmp_path / "link", stdin=pem)
    assert (tmp_path / "link").is_symlink() and (tmp_path / "keys" / "new").read_bytes() == pem


@pytest.mark.parametrize("command", ["--help", "--version", "doctor"])
def test_output_that_cannot_be_written_is_a_failure(command):
    script = f'"$0" {command} > /dev/full'
    result = run("sh", "-c", script, KEY_TOOL, conf=BUILD.conf, check=False)
    assert result.status == 1 and "cannot write standard output: No space" in result.stderr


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
