"""One module serves every 3.x, and makes up for faults in each release's openssl command."""

import os
import re
import subprocess
import threading
from dataclasses import replace

import pytest

from support.build import BUILD, ROOT
from support.commands import STOCK, run
from support.releases import prefix_of
from support.tls import s_server

from .configurations import OPENSSL_LEAKS, TRACE, edited, traced
from .evp import Crypto
from .pki import make_root
from .rows import STANDARD_GROUPS
from .test_dropin_hpke import AUTH, Hpke

SCHEME = "qDSA-KL2519"
CUT_SHORT = "has not read all of its input"


def full(*releases):
    return [pytest.param(release, marks=pytest.mark.full) for release in releases]


@pytest.fixture
def on(openssl, tmp_path):
    """The openssl command of a release, or of the build, with the build's module."""

    def release(name):
        if name == "built":
            return openssl
        other = replace(openssl, program=prefix_of(name) / "bin" / "openssl")
        if not name.startswith("3.0."):
            return other
        # conda-forge built these without modules.
        preload, source = tmp_path / "builtin.so", ROOT / "test" / "provider" / "builtin.c"
        library = prefix_of(name) / "lib" / "libcrypto.so.3"
        run("cc", "-shared", "-fPIC", f'-DMODULE="{BUILD.module}"', source, library, "-o", preload)
        conf = edited(tmp_path / "builtin.cnf", BUILD.conf, ("module =", "# module ="))
        return replace(other, conf=conf, env={"LD_PRELOAD": str(preload)})

    return release


@pytest.mark.any_openssl
def test_no_feature_is_chosen_by_the_headers():
    for file in (ROOT / "provider").rglob("*.[ch]"):
        found = re.findall(r"(?m)^#\s*if.*(?:OSSL_|PROV_R_|PREREQ|MINOR).*", file.read_text())
        assert bool(found) == (file.name == "releases.h"), file


@pytest.mark.parametrize("release", ["3.5", *full("3.6")])
def test_hybrids_and_new_signatures_in_tls(release, on):
    openssl = on(release)
    make_root(openssl, "root", SCHEME)
    options = "-groups", "KL2519MLKEM768"
    with s_server(openssl, "-cert", "root.crt", "-key", "root.key", *options) as server:
        output = server.connect(openssl, "-CAfile", "root.crt", *options).text
    assert "KL2519MLKEM768" in output and "qdsa_kl2519" in output and "Verification: OK" in output


@pytest.mark.parametrize("release", ["3.5", *full("3.2", "3.6")])
def test_authenticated_hpke(release):
    env, results = {"LD_LIBRARY_PATH": str(prefix_of(release) / "lib"), **TRACE}, []
    for conf in STOCK, BUILD.dropin_conf:
        with Crypto(conf, env=env) as c:
            if not c.string(c.call("OpenSSL_version", 6)).startswith(release):
                pytest.skip("this build's programs are bound to its own OpenSSL")
            hpke = Hpke(c, STANDARD_GROUPS[0])
            key, sender = hpke.key(b"k" * 32), hpke.key(b"s" * 32)
            sent = hpke.seal(AUTH, key.public, sender, b"e" * 32, b"message")
            results.append((sent, hpke.open(AUTH, key, sender.public, *sent)))
            assert ("X25519 encapsulate" in traced(c.log)) == (conf != STOCK)
    assert results[0] == results[1] and results[0][1] == b"message"


# ---- All of the input, or an error ----


@pytest.mark.parametrize("release", ["built", *full("3.0.0", "3.0.8")])
def test_pkeyutl_encrypts_everything(release, on, rng):
    openssl, message = on(release), rng.randbytes(100_000)
    openssl("genpkey", "-algorithm", "KL2519", "-out", "key")
    sealed = openssl("pkeyutl", "-encrypt", "-inkey", "key", stdin=message).stdout
    assert len(sealed) == len(message) + 48
    assert openssl("pkeyutl", "-decrypt", "-inkey", "key", stdin=sealed).stdout == message


@pytest.mark.parametrize("release", ["built", *full("3.0.0", "3.5.4", "3.6")])
@pytest.mark.parametrize("size", [5, 2**24 + 1])
def test_dgst_signs_everything_or_nothing(release, size, on, tmp_path):
    openssl = on(release)
    openssl("genpkey", "-algorithm", SCHEME, "-out", "key")
    (tmp_path / "file").write_bytes(bytes(size))
    openssl("pkeyutl", "-sign", "-rawin", "-inkey", "key", "-in", "file", "-out", "right")
    signed = openssl("dgst", "-sign", "key", "file", check=size < 2**24)
    assert signed.stdout == ((tmp_path / "right").read_bytes() if signed.status == 0 else b"")
    assert (CUT_SHORT in signed.stderr) == (release == "3.5.4" and size > 2**24)

    (tmp_path / "start").write_bytes(bytes(min(size - 1, 2**24)))
    openssl("pkeyutl", "-sign", "-rawin", "-inkey", "key", "-in", "start", "-out", "wrong")
    openssl.refuses("dgst", "-prverify", "key", "-signature", "wrong", "file")


@pytest.mark.parametrize("source", ["/dev/stdin", "/proc/version", "fifo"])
def test_pkeyutl_signs_a_file_with_no_size_whole_or_not_at_all(source, openssl, evp, tmp_path):
    openssl = replace(openssl, env=OPENSSL_LEAKS)  # as 3.5 gives up
    openssl("genpkey", "-algorithm", SCHEME, "-out", "key")
    message = b"hello"
    if source == "/proc/version":
        message = subprocess.check_output(["cat", source])
    if source == "fifo":
        os.mkfifo(tmp_path / source)
        writer = "sh", "-c", "printf hello >fifo"
        threading.Thread(target=subprocess.run, args=[writer], kwargs={"cwd": tmp_path}).start()
    sign = "pkeyutl", "-sign", "-rawin", "-inkey", "key", "-in"
    signed = openssl(*sign, source, stdin=message, check=False)
    (tmp_path / "file").write_bytes(message)
    assert signed.stdout == (openssl(*sign, "file").stdout if signed.status == 0 else b"")
    assert (signed.status == 0) == (BUILD.openssl_version < (3, 5))

    # A signature on nothing must not pass for one on the pipe.
    key = evp.decode((tmp_path / "key").read_bytes())
    (tmp_path / "empty.sig").write_bytes(
        evp.outputs("EVP_DigestSign", key.digest_context("Sign"), b"", 0)
    )
    verify = "pkeyutl", "-verify", "-rawin", "-inkey", "key", "-sigfile", "empty.sig", "-in"
    openssl.refuses(*verify, "/dev/stdin", stdin=message)
    if BUILD.openssl_version[:2] != (3, 5):  # which cannot allocate 0 bytes
        (tmp_path / "empty").touch()
        openssl(*verify, "empty")
