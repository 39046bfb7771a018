"""kummer-key's OpenSSH keys, against ssh-keygen."""

import base64

import pytest

from key_tool import bare, convert, refusal
from needs import plain_build, program, provider_built
from support.commands import run

pytestmark = [provider_built, pytest.mark.any_openssl]

SEED = bytes(range(32))


@pytest.fixture
def keygen(tmp_path):
    plain_build()
    return lambda *words, **options: run(program("ssh-keygen"), *words, cwd=tmp_path, **options)


@pytest.fixture(scope="module")
def private():
    return convert(*bare("raw", name="Ed25519"), "--to", "openssh", stdin=SEED)


@pytest.fixture(scope="module")
def line(private):
    return convert("--public", "--to", "openssh", stdin=private).rstrip()


@pytest.mark.parametrize("comment", ["", "a", "m\xe9 at example"])
def test_ssh_keygens_keys_are_read(keygen, comment, tmp_path, stock):
    keygen("-t", "ed25519", "-N", "", "-C", comment, "-f", "id")
    key, public = tmp_path / "id", tmp_path / "id.pub"
    assert stock("pkey", "-pubout", stdin=convert(key)).stdout == convert(public)
    assert (
        convert("-f", "openssh", "-pt", "openssh", key).split() == public.read_bytes().split()[:2]
    )
    if comment:
        assert "would lose its comment" in refusal("--output", key, key)


def test_ssh_keygen_signs_with_ours(keygen, line, tmp_path):
    convert(*bare("raw", name="Ed25519"), "-t", "openssh", "-o", tmp_path / "id", stdin=SEED)
    assert keygen("-y", "-f", "id").stdout.rstrip() == line
    (tmp_path / "signers").write_bytes(b"me " + line + b"\n")
    signature = keygen("-Y", "sign", "-n", "file", "-f", "id", stdin=b"hello").stdout
    (tmp_path / "signature").write_bytes(signature)
    verify = "-Y", "verify", "-n", "file", "-f", "signers", "-I", "me", "-s", "signature"
    assert "Good" in keygen(*verify, stdin=b"hello").text


def test_encrypted_keys_and_other_types_are_refused(keygen, tmp_path):
    keygen("-t", "ed25519", "-N", "a secret", "-a", "1", "-f", "locked")
    keygen("-t", "ecdsa", "-N", "", "-f", "other")
    keygen("-s", "other", "-I", "me", "locked.pub")
    assert "is an encrypted OpenSSH key" in refusal(
        "-P", "-", tmp_path / "locked", stdin=b"a secret"
    )
    assert "type ecdsa-sha2-nistp256" in refusal(tmp_path / "other")
    assert "type ecdsa-sha2-nistp256" in refusal(tmp_path / "other.pub")
    assert "type ssh-ed25519-cert" in refusal(tmp_path / "locked-cert.pub")
    assert "OpenSSH has only Ed25519" in refusal(*bare("raw"), "--to", "openssh", stdin=SEED)


def test_as_people_save_them(private, line):
    for saved in private.replace(b"\n", b"\r\n"), b"my key\n" + private + line, private.rstrip():
        assert convert("--to", "raw", stdin=saved) == SEED
    for saved in [
        b"\xef\xbb\xbf" + line + b" me@example\r\n",
        b"# " + line + b"\n\n" + line.replace(b" ", b"\t") + b" AAAA #1",
        b'restrict,command="echo a b" ' + line,
        b"example.org,192.0.2.1 " + line + b"\n",
    ]:
        assert convert("--to", "openssh", stdin=saved) == line + b"\n"


def test_lines_that_are_not_one_key_are_refused(line):
    assert "holds 2 public keys" in refusal(stdin=line + b"\n" + line)
    for damaged in line[:-4], line[:60] + b"\n" + line[60:], line[:-1] + b"=", line[:-1] + b"!":
        assert "damaged OpenSSH key" in refusal(stdin=damaged)
    assert "holds no OpenSSH key" in refusal("--from", "openssh", stdin=convert(stdin=line))


def contents(private):
    return base64.b64decode(b"".join(private.splitlines()[1:-1]))


def armoured(private, inside):
    first, *_, last = private.splitlines(keepends=True)
    return first + base64.encodebytes(inside) + last


def test_the_private_key_and_each_copy_of_the_public_one_must_match(private):
    whole, public = contents(private), convert("-pt", "raw", stdin=private)
    places = [i for i in range(len(whole)) if whole.startswith((SEED, public), i)]
    assert len(places) == 4
    for i in places:
        changed = whole[:i] + bytes([whole[i] ^ 1]) + whole[i + 1 :]
        assert "not that of its private key" in refusal(stdin=armoured(private, changed))


@pytest.mark.parametrize("step", [11, pytest.param(1, marks=pytest.mark.full)])
def test_no_byte_can_be_changed_or_cut_off(private, step):
    whole = contents(private)
    assert convert(stdin=armoured(private, whole)) == convert(stdin=private)
    for i in range(1, len(whole), step):
        for damaged in whole[:i], whole[:i] + bytes([whole[i] ^ 0x80]) + whole[i + 1 :]:
            assert "standard input" in refusal(stdin=armoured(private, damaged))
