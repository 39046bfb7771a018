"""The provider in an aarch64 `openssl`, under qemu, with this build's as its peer."""

import fcntl

import pytest

from checking import as_shipped, require
from support.aarch64 import COMPILER, EMULATOR, require_tools
from support.build import BUILD, ROOT, Build
from support.commands import run
from support.tls import LOOPBACK, s_server

pytestmark = [as_shipped, pytest.mark.any_openssl, pytest.mark.full]

DIRECTORY = BUILD.directory / "aarch64"  # which is kept for the next run
SYSTEM = DIRECTORY / "system"


def unpack_debians_openssl():
    """With all that it needs, by an apt whose lists are its own: the machine does not change."""
    apt = DIRECTORY / "apt"
    for folder in "lists", "archives":
        (apt / folder / "partial").mkdir(parents=True, exist_ok=True)
    (apt / "status").touch()
    settings = {
        "APT::Architecture": "arm64",
        "APT::Architectures": "arm64",
        "Dir::State": apt,
        "Dir::State::status": apt / "status",
        "Dir::Cache": apt,
    }
    command = "apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())
    run(*command, "update", check=False)  # one broken source fails it, though others may do
    packages = "openssl", "libssl-dev", "libjansson-dev"
    run(*command, "install", "--download-only", "--no-install-recommends", *packages)
    for package in (apt / "archives").glob("*.deb"):
        run("dpkg-deb", "--extract", package, SYSTEM)


@pytest.fixture(scope="module")
def build():
    require_tools()
    require("apt-get", "make")
    libraries = SYSTEM / "usr/lib/aarch64-linux-gnu"
    options = {
        "CMAKE_C_COMPILER": COMPILER,
        "CMAKE_SYSTEM_NAME": "Linux",
        "CMAKE_SYSTEM_PROCESSOR": "aarch64",
        "CMAKE_C_FLAGS": f"-isystem {SYSTEM}/usr/include/aarch64-linux-gnu",
        "OPENSSL_INCLUDE_DIR": SYSTEM / "usr/include",
        "OPENSSL_CRYPTO_LIBRARY": libraries / "libcrypto.so",
        "OPENSSL_SSL_LIBRARY": libraries / "libssl.so",
        "JANSSON_INCLUDE_DIR": SYSTEM / "usr/include",
        "JANSSON_LIBRARY": libraries / "libjansson.so",
        "KUMMER_GENERATED_DIR": BUILD.cache["KUMMER_GENERATED_DIR"],
    }
    DIRECTORY.mkdir(exist_ok=True)
    with (DIRECTORY / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (SYSTEM / "usr/include/jansson.h").exists():
            unpack_debians_openssl()
        settings = (f"-D{name}={value}" for name, value in options.items())
        run("cmake", "-G", "Unix Makefiles", "-S", ROOT, "-B", DIRECTORY, *settings)
        run("cmake", "--build", DIRECTORY, "--target", "kummer_provider", timeout=1200)
    return Build(DIRECTORY)


@pytest.fixture(params=["neoverse-n1", "max,pauth-impdef=on"])
def emulated(request, build, tmp_path):
    def call(*arguments, conf=build.conf):
        command = EMULATOR, "-L", SYSTEM, "-cpu", request.param, build.openssl, *arguments
        return run(*command, conf=conf, cwd=tmp_path, env={"KUMMER_BACKEND": ""})

    assert "backend=neon" in call("list", "-providers", "-verbose").text
    return call


@pytest.mark.parametrize("name", ["KL2519", "KL448", "BKL251", "FourQ"])
def test_a_key_exchange(name, emulated, openssl):
    for side, file in (emulated, "arm"), (openssl, "peer"):
        side("genpkey", "-algorithm", name, "-out", f"{file}.key")
        side("pkey", "-in", f"{file}.key", "-pubout", "-out", f"{file}.pub")
    secret = emulated("pkeyutl", "-derive", "-inkey", "arm.key", "-peerkey", "peer.pub").stdout
    assert (
        secret == openssl("pkeyutl", "-derive", "-inkey", "peer.key", "-peerkey", "arm.pub").stdout
    )
    assert any(secret)


@pytest.mark.parametrize("name", ["qDSA-KL2519", "SchnorrQ"])
def test_a_signature(name, emulated, openssl, tmp_path):
    (tmp_path / "message").write_text("from one architecture to the other")
    common = "-rawin", "-in", "message", "-inkey"
    for signer, verifier in (emulated, openssl), (openssl, emulated):
        signer("genpkey", "-algorithm", name, "-out", "key")
        signer("pkey", "-in", "key", "-pubout", "-out", "public")
        signer("pkeyutl", "-sign", *common, "key", "-out", "signature")
        verifier("pkeyutl", "-verify", "-pubin", *common, "public", "-sigfile", "signature")


@pytest.mark.parametrize("group", ["KL2519", "X25519"])
def test_a_tls_handshake(group, emulated, build, openssl, certificate):
    options = "-cert", certificate[0], "-key", certificate[1], "-groups", group, "-www"
    with s_server(openssl.under(BUILD.tls_conf), *options) as server:
        target = "-connect", f"{LOOPBACK}:{server.port}", "-groups", group, "-tls1_3", "-brief"
        checks = "-CAfile", certificate[0], "-verify_return_error"
        assert "ESTABLISHED" in emulated("s_client", *target, *checks, conf=build.tls_conf).stderr
