"""No output of kummer-key costs a file its private key, its encryption or its other contents."""

import json

import pytest

from key_tool import bare, convert
from needs import KEY_TOOL, provider_built
from support.commands import STOCK, OpenSSL, run

pytestmark = provider_built

FORMATS = "pem", "der", "jwk", "openssh", "raw", "hex", "base64", "base64url"
ED25519 = "-a Ed25519 -k private"


@pytest.fixture(scope="module")
def samples(certificate):
    """key.FORMAT is one Ed25519 key, and so is all that is not named after another."""
    seed = bytes(range(200, 232))
    files = {
        f"key.{f}": convert(*bare("raw", name="Ed25519"), "-t", f, stdin=seed) for f in FORMATS
    }
    pem, der, rival = files["key.pem"], files["key.der"], certificate[1].read_bytes()
    public, line = convert("-p", stdin=pem), convert("-pt", "openssh", stdin=pem)

    def openssl(command, key=pem):
        return OpenSSL(STOCK)(*command.split(), stdin=key).stdout

    friendly_name = bytes.fromhex("a013301106092a864886f70d01091431041e020041")
    return files | {
        "password": b"secret\n",
        "other.pem": convert(*bare("raw"), stdin=seed),
        "public.pem": public,
        "locked.pem": openssl("pkcs8 -topk8 -passout pass:secret"),
        "locked.der": openssl("pkcs8 -topk8 -passout pass:secret -outform der"),
        "key.p12": openssl("pkcs12 -export -nocerts -passout pass:secret"),
        "p256.pem": rival,
        "p256.der": openssl("pkey -outform der", rival),
        "text": openssl("pkey -text -noout"),
        "noted.text": b"for the staging server\n" + openssl("pkey -text -noout"),
        "pair": pem + public,
        "bundle": certificate[0].read_bytes() + pem,
        "titled.pem": b"for the staging server\n" + pem,
        "signed.pem": public + b"made by the installer\n",
        "windows.pem": b"\xef\xbb\xbf" + pem.replace(b"\n", b"\r\n") + b"\r\n",
        "upper.hex": files["key.hex"].upper().replace(b"\n", b"\r\n"),
        "named.der": b"\x30" + bytes([der[1] + len(friendly_name)]) + der[2:] + friendly_name,
        "named.jwk": json.dumps(json.loads(files["key.jwk"]) | {"kid": "1"}).encode(),
        "spaced.jwk": json.dumps(json.loads(files["key.jwk"]), indent=2).encode(),
        "key.pub": line,
        "named.pub": line.replace(b"\n", b" me@example\n"),
    }


@pytest.fixture
def shell(samples, tmp_path):
    """Runs a script among the samples, with $K for the tool. Returns the files that changed too."""
    for name, contents in samples.items():
        (tmp_path / name).write_bytes(contents)
    (tmp_path / "link").symlink_to("key.pem")

    def call(script):
        result = run("sh", "-c", script, env={"K": str(KEY_TOOL)}, cwd=tmp_path, check=False)
        now = {path.name: path.read_bytes() for path in tmp_path.iterdir() if not path.is_symlink()}
        return result, {name: new for name, new in now.items() if new != samples.get(name)}

    return call


OVERWRITES, HOLDS = "would overwrite the private key", "holds a private key"


@pytest.mark.parametrize(
    ("script", "message"),
    [
        *((f"cat key.{f} | $K -f {f} {ED25519} -p -o key.{f}", OVERWRITES) for f in FORMATS),
        *((f"$K -f {f} {ED25519} key.{f} | $K -p -o key.{f}", OVERWRITES) for f in FORMATS),
        ("$K -p key.pem -o key.pem", OVERWRITES),
        ("$K -p key.pem -o link", OVERWRITES),
        ("$K -p -o ./key.pem < key.pem", OVERWRITES),
        ("$K -p key.pem -o upper.hex", OVERWRITES),
        ("$K -p key.pem -o windows.pem", OVERWRITES),
        *((f"$K -p key.{f} | $K -o key.{f}", HOLDS) for f in FORMATS[:4]),
        *((f"$K other.pem -o key.{f}", HOLDS) for f in FORMATS[:4]),
        *(
            (f"$K key.pem -o {name}", HOLDS)
            for name in ("locked.pem", "locked.der", "key.p12", "p256.pem", "p256.der", "bundle")
        ),
        ("$K public.pem -o text", HOLDS),
        ("$K -P password locked.pem | $K -o locked.pem", HOLDS),
        ("$K -P password -o locked.pem locked.pem", "would lose its encryption"),
        ("cat locked.der | $K -P password -t jwk -o locked.der", "would lose its encryption"),
        ("$K -k public pair -o pair", "would lose the rest"),
        ("cat bundle | $K -o bundle", "would lose the rest"),
        ("$K -f hex -a Ed25519 -k public text -o text", "would lose its private key"),
        (f"$K -f hex {ED25519} noted.text -o noted.text", "would lose the text"),
        ("$K titled.pem -o titled.pem", "would lose the text"),
        ("$K signed.pem -o signed.pem", "would lose the text"),
        ("$K named.der -o named.der", "would lose its PKCS#8 attributes"),
        ("$K named.jwk -o named.jwk", "would lose its members"),
        ("$K named.pub -o named.pub", "would lose its comment"),
        ("$K -P password locked.pem -o password", "is the password's file"),
        ("cat password | $K -P - locked.pem -o password", "is the password's file"),
    ],
)
def test_a_loss_is_refused(shell, script, message):
    result, changed = shell(script)
    assert (result.status, changed) == (1, {}) and message in result.stderr


@pytest.mark.parametrize(
    ("script", "changed", "becomes"),
    [
        *((f"$K -f {f} {ED25519} key.{f} -o key.{f}", f"key.{f}", "key.pem") for f in FORMATS[1:]),
        *((f"$K key.pem -o key.{f}", f"key.{f}", "key.pem") for f in FORMATS[1:]),
        ("cat key.pem | $K -t jwk -o key.pem", "key.pem", "key.jwk"),
        ("$K windows.pem -o windows.pem", "windows.pem", "key.pem"),
        ("$K spaced.jwk -o spaced.jwk", "spaced.jwk", "key.pem"),
        (f"$K -f hex {ED25519} text -o text", "text", "key.pem"),
        ("$K key.pub -o key.pub", "key.pub", "public.pem"),
        ("$K other.pem -o public.pem", "public.pem", "other.pem"),
        ("$K -P password locked.pem -o new", "new", "key.pem"),
        (": > new; $K -P /dev/null -p key.pem -o new", "new", "public.pem"),
        ("$K -p -t der other.pem -o new; $K -p key.pem -o new", "new", "public.pem"),
    ],
)
def test_what_loses_nothing_is_written(shell, samples, script, changed, becomes):
    result, changes = shell(script)
    assert (result.status, changes) == (0, {changed: samples[becomes]}), result.stderr
