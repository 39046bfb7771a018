"""The Debian package: what it holds, lintian's verdict, and its life in a private root."""

import os
import re

import pytest

import hosts
import needs
from figures import copies
from support.build import BUILD, ROOT
from support.commands import run
from test_install import build_with_pkg_config, one

pytestmark = needs.provider_built

EARLIER_RELEASE = "7c169c8"


def make_package(build, folder):
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", folder, timeout=1800)
    (deb,) = folder.glob("*.deb")
    return deb


@pytest.fixture(scope="module")
def deb(tmp_path_factory):
    needs.system_build()
    for name in "dpkg-shlibdeps", "file":
        needs.program(name)
    return make_package(BUILD.directory, tmp_path_factory.mktemp("package"))


@pytest.fixture(scope="module")
def package(deb):
    """A folder into which the package is unpacked."""
    run("dpkg-deb", "--raw-extract", deb, deb.parent / "root")
    return deb.parent / "root"


def test_the_package_holds_only_usr_and_depends_on_libssl(package, tmp_path):
    assert sorted(path.name for path in package.iterdir()) == ["DEBIAN", "usr"]
    assert re.search(r"^Depends: .*libssl3", (package / "DEBIAN" / "control").read_text(), re.M)
    module = one(package, "kummer.so").relative_to(package)
    assert re.search(f'= "?/{module}"?$', one(package, "kummer.cnf").read_text(), re.M)
    build_with_pkg_config(package, tmp_path, PKG_CONFIG_SYSROOT_DIR=str(package))


def as_if_installed(package, script, folder):
    """In a private mount namespace the package lies over /usr, and `folder` over OpenSSL's own."""
    mounts = """mount -t overlay overlay -o "lowerdir=$0/usr:/usr" /usr
                mount --bind . /usr/lib/ssl
                unset OPENSSL_CONF KUMMER_SYSTEM_CONF
                PATH=/usr/bin"""
    private = needs.program("unshare"), "--map-root-user", "--mount", "sh", "-ec"
    if run(*private, mounts, package, cwd=folder, check=False).status != 0:
        pytest.skip("this machine allows no overlay in a private mount namespace")
    return run(*private, f"{mounts}\n{script}", package, cwd=folder)


def test_the_package_loads_with_a_plain_provider_option(package, tmp_path):
    script = """
        openssl genpkey -provider kummer -provider default -algorithm KL2519 -out key.pem
        openssl list -provider kummer -key-exchange-algorithms
        kummer-key --public key.pem
        OPENSSL_CONF=/usr/share/kummer/kummer.cnf kummer-key doctor
    """
    report = as_if_installed(package, script, tmp_path).text
    assert "@ kummer" in report and "BEGIN PUBLIC KEY" in report and " loads" in report


def test_each_way_of_switching_on_keeps_the_systems_policy(package, tmp_path):
    host = hosts.named(tmp_path, "strict")
    script = """
        export KUMMER_TRACE=1
        try='openssl genpkey -algorithm X25519 -out key.pem; openssl ciphers -s -tls1_3'
        kummer run -- sh -ec "$try"
        OPENSSL_CONF=/usr/share/kummer/kummer-dropin.cnf sh -ec "$try"
        kummer enable >/dev/null
        sh -ec "$try"
        kummer disable >/dev/null
    """
    result = as_if_installed(package, script, tmp_path)
    assert result.text == "TLS_CHACHA20_POLY1305_SHA256\n" * 3
    assert result.stderr.count("kummer: X25519 keygen") == 3
    assert host.read_text() == hosts.layout()


@pytest.mark.full
def test_gain_runs_from_the_package(package, certificate, tmp_path):
    script = f"kummer gain --cert {certificate[0]} --key {certificate[1]} --seconds 1"
    assert "Ed25519" in as_if_installed(package, script, tmp_path).text


def lintian(deb):
    return run(needs.program("lintian"), "--fail-on=error", "--no-cfg", deb, check=False)


@pytest.mark.full
def test_lintian_finds_no_error(deb):
    report = lintian(deb)
    assert report.status == 0, report.text + report.stderr


@pytest.mark.full
def test_lintian_finds_a_planted_error(deb, tmp_path):
    run("dpkg-deb", "--raw-extract", deb, tmp_path / "root")
    one(tmp_path / "root", "copyright").unlink()
    run("dpkg-deb", "--root-owner-group", "-Znone", "-b", tmp_path / "root", tmp_path / deb.name)
    report = lintian(tmp_path / deb.name)
    assert report.status != 0 and "no-copyright-file" in report.text


class PrivateRoot:
    """An empty system for dpkg, which takes the host's libraries to be installed in it."""

    def __init__(self, folder):
        self.root, self.folder = folder / "root", folder
        (folder / "dpkg" / "updates").mkdir(parents=True)
        self.root.mkdir()
        fields = "Package", "Status", "Architecture", "Version", "Maintainer"
        stanza = "".join(f"{field}: ${{{field}}}\n" for field in fields) + "Description: -\n\n"
        libraries = "libc6", "libssl3*", "libjansson4"
        status = run("dpkg-query", "--show", f"--showformat={stanza}", *libraries).text
        installed = (part for part in status.split("\n\n") if "install ok installed" in part)
        (folder / "dpkg" / "status").write_text("\n\n".join(installed) + "\n")

    def dpkg(self, *arguments):
        private = f"--instdir={self.root}", f"--admindir={self.folder}/dpkg", f"--log={os.devnull}"
        unprivileged = "--force-not-root", "--force-script-chrootless"
        path = f"{os.environ['PATH']}:/usr/sbin:/sbin"
        return run("dpkg", *private, *unprivileged, *arguments, env={"PATH": path}).text

    def files(self):
        return {str(path.relative_to(self.root)) for path in self.root.rglob("*")}

    def openssl(self, *arguments):
        modules = one(self.root, "kummer.so").parent
        providers = "-provider-path", modules, "-provider", "kummer", "-provider", "default"
        return run(BUILD.openssl, arguments[0], *providers, *arguments[1:], cwd=self.folder).text


@pytest.mark.full
def test_it_installs_and_is_removed_cleanly(deb, tmp_path):
    system = PrivateRoot(tmp_path)
    system.dpkg("--install", deb)
    assert system.dpkg("--verify", "kummer") == ""
    assert "PRIVATE KEY" in system.openssl("genpkey", "-algorithm", "KL2519")
    system.dpkg("--remove", "kummer")
    assert system.files() == set()


@pytest.mark.full
def test_removing_it_never_leaves_openssl_broken(deb, tmp_path):
    system = PrivateRoot(tmp_path)
    system.dpkg("--install", deb)
    (system.root / "etc" / "ssl").mkdir(parents=True)
    host, other = (
        hosts.named(system.root / "etc" / "ssl", "strict"),
        hosts.named(tmp_path, "strict"),
    )
    policy = hosts.policy(other)
    for file in host, other:
        run(system.root / "usr" / "bin" / "kummer", "enable", "--with", "tls", "--config", file)
    system.dpkg("--install", deb)
    assert hosts.runs_on_ours(host)

    enabled = host.read_text()
    host.write_text(enabled + "Groups = KL2663\n")
    with pytest.raises(AssertionError, match="would fail without kummer"):
        system.dpkg("--remove", "kummer")
    host.write_text(enabled)
    system.dpkg("--remove", "kummer")
    assert host.read_text() == hosts.layout()
    assert hosts.policy(other) == policy and not hosts.runs_on_ours(other)


@pytest.mark.full
def test_it_upgrades_an_earlier_release(deb, package, tmp_path):
    if run("git", "-C", ROOT, "cat-file", "-e", EARLIER_RELEASE, check=False).status != 0:
        pytest.skip(f"this copy has no history, from which to build {EARLIER_RELEASE}")
    _, built = copies.of_commit(EARLIER_RELEASE, BUILD.directory, None)
    run("cmake", "--build", built, "--target", "kummer-key", timeout=1800)
    system = PrivateRoot(tmp_path)
    system.dpkg("--install", make_package(built, tmp_path / "old"))
    system.openssl("genpkey", "-algorithm", "KL2519", "-out", "key.pem")
    public = system.openssl("pkey", "-in", "key.pem", "-pubout")
    version = system.root / "usr" / "bin" / "kummer-key", "--version"
    assert " 0.2.0 " in run(*version).text

    system.dpkg("--refuse-downgrade", "--install", deb)
    assert run(*version).text == run(needs.KEY_TOOL, "--version").text
    assert system.openssl("pkey", "-in", "key.pem", "-pubout") == public
    shipped = {str(path.relative_to(package)) for path in (package / "usr").rglob("*")}
    assert system.files() == {"usr", *shipped}
    system.dpkg("--purge", "kummer")
    assert system.files() == set()
