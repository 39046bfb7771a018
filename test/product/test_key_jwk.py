"""kummer-key's JSON Web Keys, against RFC 8037's examples and against Node."""

import hashlib
import json
import re

import pytest

from key_tool import bare, base64url, convert, refusal
from needs import KEY_TOOL, plain_build, program, provider_built
from support.commands import run

pytestmark = [provider_built, pytest.mark.any_openssl]

# RFC 8037, appendix A.
SEED = bytes.fromhex("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60")
PUBLIC = {"kty": "OKP", "crv": "Ed25519", "x": "11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo"}
PRIVATE = PUBLIC | {"d": "nWGxne_9WmC6hEr0kuwsxERJxWl7MmkZcDusAxyuf2A"}
THUMBPRINT = b"kPrK_qmxVWaYVA9wwBF6Iuo3vVzz7TxHCTwXBygrS4k"
BOB = "3p7bfXt9wbTTW2HC7OQ1Nz-DQ8hbeGdNrfx-FG-IK08"
DAVE = "PreoKbDNIPW8_AtZm2_sz22kYnEHvbDU80W0MCfYuXL8PjT7QjKhPKcG3LV67D2uB73BxnvzNgk"


def saved(jwk, **options):
    return json.dumps(jwk, **options).encode()


def test_the_rfcs_key_and_its_thumbprint():
    assert json.loads(convert(*bare("raw", name="Ed25519"), "-t", "jwk", stdin=SEED)) == PRIVATE
    assert convert("--to", "raw", stdin=saved(PRIVATE)) == SEED
    line = convert("--public", "--to", "jwk", stdin=saved(PRIVATE))
    assert line == convert("--from", "jwk", "--to", "jwk", stdin=saved(PUBLIC))
    assert base64url(hashlib.sha256(line.rstrip()).digest()) == THUMBPRINT


@pytest.mark.parametrize(
    ("curve", "x", "start", "end"),
    [("X25519", BOB, "de9edb7d", "6f882b4f"), ("X448", DAVE, "3eb7a829", "7bf33609")],
)
def test_the_rfcs_exchange_keys(curve, x, start, end):
    digits = convert("--to", "hex", stdin=saved({"kty": "OKP", "crv": curve, "kid": "a", "x": x}))
    assert re.fullmatch(f"{start}.*{end}\n", digits.decode())


NODE = """
const pairs = ["x25519", "x448", "ed25519", "ed448"].map(t => crypto.generateKeyPairSync(t));
const forms = (key, type) => [key.export({format: "jwk"}), key.export({format: "pem", type})];
console.log(JSON.stringify(
    pairs.flatMap(pair => [forms(pair.privateKey, "pkcs8"), forms(pair.publicKey, "spki")])));
"""


def test_node_gives_the_same_keys():
    plain_build()
    keys = json.loads(run(program("node"), "-e", f"(crypto => {{{NODE}}})(require('crypto'))").text)
    assert len(keys) == 8
    for jwk, pem in keys:
        assert convert(stdin=saved(jwk)).decode() == pem
        assert json.loads(convert("--to", "jwk", stdin=pem.encode())) == jwk


@pytest.mark.parametrize(
    "text",
    [
        b"\xef\xbb\xbf" + saved(PRIVATE, indent="\t").replace(b"\n", b"\r\n"),
        b"\n " + saved(PRIVATE | {"kid": "cl\xe9", "key_ops": ["sign"]}, ensure_ascii=False),
        saved({"keys": [PRIVATE]}),
        saved(PRIVATE | {"d": PRIVATE["d"] + "="}),
        saved(PRIVATE).replace(b"_", b"\\u005f"),
    ],
    ids=["Windows", "more members", "a set", "padded", "escaped"],
)
def test_as_people_save_it(text):
    assert convert("--to", "raw", stdin=text) == SEED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (saved(PRIVATE | {"x": BOB}), "is not that of its private key"),
        (saved(PRIVATE | {"crv": "X25519"}), "is not that of its private key"),
        (
            saved(PRIVATE | {"crv": "Ed448"}),
            '76 base64url digits, but "x" in standard input has 43',
        ),
        (saved(PRIVATE | {"d": PRIVATE["d"].replace("_", "/")}), 'byte 7 of "d" in'),
        (saved(PRIVATE | {"d": None}), 'needs a string "d"'),
        (saved({"kty": "OKP", "crv": "Ed25519", "d": PRIVATE["d"]}), 'needs a string "x"'),
        (saved({"ciphertext": "AA"}), 'needs a string "kty"'),
        (saved(PUBLIC | {"kty": "EC"}), 'type "EC"'),
        (b"// my key\n" + saved(PRIVATE), "not one JSON value"),
        (saved(PUBLIC | {"crv": "KL2519\x1b[2J"}), 'the curve "KL2519?[2J"'),
        (saved({"keys": [PRIVATE, PUBLIC]}), "a set of 2 keys"),
        (saved(PRIVATE) * 2, "end of file expected"),
        (saved(PRIVATE)[:-1] + b', "d": "AA"}', "duplicate object key"),
        (saved(PRIVATE)[:-32], "not one JSON value: premature end of input, at line 1"),
        (b'{"a":' * 100_000, "depth"),
        (json.dumps(PRIVATE).encode("utf-16-le"), "UTF-16"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause_and_not_the_key(text, message):
    said = refusal(stdin=text)
    assert message in said and PRIVATE["d"][:6] not in said


def test_what_the_user_says_is_checked():
    assert "Ed25519 key, not X25519" in refusal("-a", "X25519", stdin=saved(PRIVATE))
    assert "public key, not a private" in refusal("-k", "private", stdin=saved(PUBLIC))
    assert "RFC 8037 has names only" in refusal(*bare("raw"), "--to", "jwk", stdin=SEED)


WATCH_FREE = b"""
#define _GNU_SOURCE
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
void __libc_free(void *);
void free(void *block)
{
    const char *sought = getenv("SOUGHT");
    if (block && memmem(block, malloc_usable_size(block), sought, strlen(sought)))
        _exit(3);
    __libc_free(block);
}
"""


def test_no_freed_memory_holds_the_private_key(tmp_path):
    plain_build()
    run("cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "watch.so", stdin=WATCH_FREE)

    def status(sought):
        variables = {"LD_PRELOAD": str(tmp_path / "watch.so"), "SOUGHT": sought}
        return run(KEY_TOOL, "-t", "jwk", stdin=saved(PRIVATE), env=variables, check=False).status

    assert status(PRIVATE["d"][:12]) == status(PRIVATE["d"][-12:]) == 0
    assert status('"d" in standard input') == 3  # a message's words, which are not wiped
