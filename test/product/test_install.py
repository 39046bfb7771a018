"""The installed product, away from the checkout: by prefix, DESTDIR and clone."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import hosts
import needs
from support.build import BUILD, ROOT, Build
from support.commands import OpenSSL, run
from support.vectors import cases

pytestmark = needs.provider_built

CASE = cases("KL2519", "dh")[3]
OUTSIDE = Path(__file__).parent / "outside"
HEADER = (ROOT / "kernels" / "include" / "kummer.h").read_text()
FUNCTIONS = set(re.findall(r"^KUMMER_API [^(]*?(\w+)\(", HEADER, re.MULTILINE))


@pytest.fixture(scope="module", autouse=True)
def installable():
    needs.plain_build()


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """With characters that OpenSSL's configuration and pkg-config treat specially."""
    folder = tmp_path_factory.mktemp("install") / "any prefix #1"
    run("cmake", "--install", BUILD.directory, "--prefix", folder.name, cwd=folder.parent)
    return folder


def one(root, name):
    (path,) = (path for path in root.rglob(name) if not path.is_symlink())
    return path


def do_the_main_job(prefix, work):
    tool, conf = prefix / "bin" / "kummer-key", one(prefix, "kummer.cnf")
    for kind, key in ("private", CASE.private), ("public", CASE.peer):
        run(tool, "-f", "raw", "-a", "KL2519", "-k", kind, "-o", work / kind, stdin=key)
    for file in conf, one(prefix, "groups.cnf"):
        derive = OpenSSL(file, work)(
            "pkeyutl", "-derive", "-inkey", "private", "-peerkey", "public"
        )
        assert derive.stdout == CASE.shared
    for name in "kummer-dropin.cnf", "kummer-tls.cnf", "tls-groups.cnf":
        assert "served by kummer" in run(tool, "doctor", conf=one(prefix, name)).text
    switch_on_and_off(prefix / "bin" / "kummer", work)


def switch_on_and_off(command, work):
    host = hosts.named(work, "fedora")
    text, policy = host.read_text(), hosts.policy(host)
    assert "served by kummer" in run(command, "run", "--", command, "doctor", conf=host).text
    run(command, "enable", conf=host)
    assert hosts.runs_on_ours(host) and hosts.policy(host) == policy
    assert str(BUILD.directory) not in host.read_text()
    run(command, "disable", conf=host)
    assert host.read_text() == text


def build_with_pkg_config(prefix, work, **env):
    folder = one(prefix, "kummer.pc").parent
    query = needs.program("pkg-config"), "--cflags", "--libs", "kummer"
    flags = shlex.split(run(*query, env={"PKG_CONFIG_PATH": str(folder), **env}).text)
    run("cc", "-Wall", "-Werror", OUTSIDE / "agree.c", "-o", work / "agree", *flags)
    libraries = {"LD_LIBRARY_PATH": str(folder.parent)}
    assert run(work / "agree", stdin=CASE.private + CASE.peer, env=libraries).stdout == CASE.shared


def test_a_prefix(prefix, tmp_path):
    do_the_main_job(prefix, tmp_path)
    build_with_pkg_config(prefix, tmp_path)


def test_find_package(prefix, tmp_path):
    run("cmake", "-S", OUTSIDE, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path)
    assert run(tmp_path / "agree", stdin=CASE.private + CASE.peer).stdout == CASE.shared


def test_nothing_installed_names_the_checkout_or_the_build(prefix):
    for path in (path for path in prefix.rglob("*") if path.is_file()):
        contents = path.read_bytes()
        assert bytes(BUILD.directory) not in contents, path
        if not contents.startswith(b"\x7fELF"):
            # The tests' other OpenSSL releases lie in the checkout, and their files are included.
            contents = contents.replace(bytes(BUILD.openssl_prefix / "ssl"), b"")
            assert bytes(ROOT) + b"/" not in contents, path


def test_destdir_stages_everything_and_shows_in_nothing(tmp_path):
    stage, prefix = tmp_path / "stage", tmp_path / "pre$fix"
    run("cmake", "--install", BUILD.directory, "--prefix", prefix, env={"DESTDIR": str(stage)})
    assert not prefix.exists()
    manifest = (BUILD.directory / "install_manifest.txt").read_text().splitlines()
    staged = [f"/{path.relative_to(stage)}" for path in stage.rglob("*") if path.is_file()]
    assert sorted(manifest) == sorted(staged)

    Path(f"{stage}{prefix}").rename(prefix)
    shutil.rmtree(stage)
    do_the_main_job(prefix, tmp_path)


def test_the_library_exports_its_header_and_nothing_else(prefix):
    library = one(prefix, "libkummer.so.*")
    exported = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).text
    assert {name.split("@")[0] for name in exported.split()} == FUNCTIONS
    dynamic = run("readelf", "--dynamic", library).text
    assert "[libkummer.so.1]" in dynamic and "libcrypto" not in dynamic


def test_man_pages_are_sound_and_complete(prefix):
    def text(name):
        page = run(
            needs.program("groff"),
            "-man",
            "-ww",
            "-Tascii",
            "-P-cbou",
            "-rHY=0",
            "-rLL=999n",
            one(prefix, name),
        )
        assert page.stderr == ""
        return set(re.findall(r"[\w-]+", page.text))

    assert text("libkummer.3") >= FUNCTIONS
    assert text("kummer-key.1") >= set(re.findall(r"--[\w-]+", run(needs.KEY_TOOL, "--help").text))
    words = re.findall(r"^  (\w+) ", run(needs.COMMAND, "--help").text, re.M)
    helps = [run(needs.COMMAND, word, "--help").text for word in words if word != "key"]
    assert len(helps) == 5 and all(text.startswith("Usage: kummer ") for text in helps)
    assert text("kummer.1") >= {*words, *re.findall(r"--[\w-]+", "".join(helps))}
    assert text("kummer.7") >= {"KUMMER_BACKEND", "algorithms", "unaudited"}


def test_another_major_version_is_handed_to_the_module_beside_ours(prefix, tmp_path):
    """The setting openssl-version hides the core's own."""
    module = Path(shutil.copy(one(prefix, "kummer.so"), tmp_path))
    assert one(prefix, f"kummer-{BUILD.openssl_version[0]}.so").read_bytes() == module.read_bytes()
    conf = tmp_path / "other.cnf"
    text = BUILD.conf.read_text().replace(str(BUILD.module), str(module))
    conf.write_text(text + "kummer_sect::openssl-version = 9.0.0\n")
    command = "genpkey", "-algorithm", "X25519"
    assert OpenSSL(conf)(*command).stderr == ""
    shutil.copy(module, tmp_path / "kummer-9.so")
    assert OpenSSL(conf)(*command).stderr == ""
    source = b'#include <unistd.h>\nint OSSL_provider_init(void) { return !write(2, "nine", 4); }'
    run("cc", "-shared", "-xc", "-", "-o", tmp_path / "kummer-9.so", stdin=source)
    assert OpenSSL(conf)(*command).stderr == "nine"


@pytest.mark.full
@pytest.mark.parametrize("order", [1, -1])
def test_one_installation_serves_openssl_3_and_4(order, tmp_path):
    system = Build(ROOT / "build")
    if BUILD.openssl_version[0] == 3 or not system.module.exists():
        pytest.skip("this needs a build for OpenSSL 4, and one for 3 in build/")
    first, second = [system, BUILD][::order]
    command, host = tmp_path / "bin" / "kummer", hosts.named(tmp_path, "strict")

    def trace(build):
        make_key = build.openssl, "genpkey", "-algorithm", "X25519"
        return run(command, "run", "--", *make_key, conf=host, env={"KUMMER_TRACE": "1"}).stderr

    run("cmake", "--install", first.directory, "--prefix", tmp_path)
    assert "kummer: X25519 keygen" in trace(first) and trace(second) == ""
    run("cmake", "--install", second.directory, "--prefix", tmp_path)
    assert "kummer: X25519 keygen" in trace(first) and "kummer: X25519 keygen" in trace(second)


@pytest.mark.full
def test_gain_runs_from_a_prefix(prefix, certificate):
    options = "--cert", certificate[0], "--key", certificate[1], "--seconds", 1
    assert "Ed25519" in run(prefix / "bin" / "kummer", "gain", *options).text


@pytest.mark.full
def test_a_clone_that_is_then_deleted(tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    clone, prefix = tmp_path / "clone", tmp_path / "prefix"
    run("git", "clone", "--quiet", "--depth=1", ROOT.as_uri(), clone)
    run("cmake", "-S", clone, "-B", clone / "build", f"-DOPENSSL_ROOT_DIR={BUILD.openssl_prefix}")
    run("cmake", "--build", clone / "build", "--parallel", "2", timeout=1800)
    run("cmake", "--install", clone / "build", "--prefix", prefix)
    shutil.rmtree(clone)
    do_the_main_job(prefix, tmp_path)
    build_with_pkg_config(prefix, tmp_path)
