"""kummer enable and kummer disable, on files of the test's own."""

import contextlib
import os
import shutil

import pytest

import hosts
import needs
from needs import COMMAND
from support.build import BUILD
from support.commands import run

pytestmark = needs.provider_built


def kummer(word, host, *options, status=0, through=()):
    result = run(*through, COMMAND, word, "--config", host, *options, check=False)
    assert result.status == status, result
    return result.text + result.stderr


def refusal(word, host, *options, status=1, through=()):
    """Nothing in the file's folder may change."""
    before = {path: path.is_file() and path.read_bytes() for path in host.parent.iterdir()}
    message = kummer(word, host, *options, status=status, through=through)
    assert {path: path.is_file() and path.read_bytes() for path in host.parent.iterdir()} == before
    return message


def edit(host, old, new):
    assert old.encode() in host.read_bytes()
    host.write_bytes(host.read_bytes().replace(old.encode(), new.encode()))


@pytest.fixture
def host(tmp_path):
    return hosts.named(tmp_path, "strict")


@hosts.each(hosts.INSTALLED, hosts.USUAL_NAMES, hosts.OTHERS)
def test_on_and_off(name, tmp_path):
    host = hosts.named(tmp_path, name)
    original, policy = host.read_bytes(), hosts.policy(host)
    kummer("enable", host)
    assert hosts.runs_on_ours(host) and hosts.policy(host) == policy
    if b"\r\n" in original:
        assert host.read_bytes().count(b"\n") == host.read_bytes().count(b"\r\n")

    inode = host.stat().st_ino
    assert "already" in kummer("enable", host) and host.stat().st_ino == inode
    kummer("disable", host)
    assert host.read_bytes() == original
    assert "has no line" in kummer("disable", host)


def test_by_default_it_is_the_file_that_openssl_reads(host):
    run(COMMAND, "enable", conf=host)
    report = run(COMMAND, "doctor", conf=host).text
    assert "served by kummer" in report and "warning" not in report
    run(COMMAND, "disable", conf=host)
    assert not hosts.runs_on_ours(host)


def test_another_with_replaces_the_first(host):
    original = host.read_bytes()
    kummer("enable", host)
    kummer("enable", host, "--with", "all")
    assert hosts.runs_on_ours(host, "KL2519") and not hosts.runs_on_ours(host)
    kummer("disable", host)
    assert host.read_bytes() == original


@pytest.mark.parametrize("name", ["strict", "odd names"])
def test_later_edits_count_and_are_kept(name, tmp_path):
    def change(path):
        edit(path, "[old]\n", "[old]\n# why\n")
        path.write_bytes(b"# above\n" + path.read_bytes() + b"Groups = X448\n")

    host = hosts.named(tmp_path, name)
    plain = tmp_path / "plain.cnf"
    shutil.copy(host, plain)
    kummer("enable", host)
    change(host)
    change(plain)
    assert hosts.runs_on_ours(host) and hosts.policy(host) == hosts.policy(plain)
    assert "already" in kummer("enable", host)
    kummer("disable", host)
    assert host.read_bytes() == plain.read_bytes()


FIPS = "default_properties = fips=yes"


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (hosts.layout(), "[algorithms]\n", f"[algorithms]\n{FIPS}\n"),
        (hosts.layout(), "[algorithms]\n", "[algorithms]\nfips_mode = yes\n"),
        (hosts.layout(properties=FIPS).replace("alg_section", "#"), "# = alg", "alg_section = alg"),
        (hosts.OTHERS["properties"], "?site.wish=yes", "fips=yes"),
        (hosts.OTHERS["odd names"], "?a.b", "fips=yes"),
        (hosts.OTHERS["blank properties"], "\ndefault_properties =", f"\n{FIPS}"),
        ("", "\n# `kummer", "\n" + hosts.layout(properties=FIPS) + "# `kummer"),
    ],
    ids=range(7),
)
def test_fips_mode_can_be_turned_on_later(text, old, new, stock, tmp_path):
    host = hosts.write(tmp_path, text)
    kummer("enable", host)
    stock.under(host)("dgst", "-md5")
    edit(host, old, new)
    stock.under(host).refuses("dgst", "-md5")


@pytest.mark.parametrize(
    "line", ["default_properties = ?site.wish=yes", "alg_section = algorithms"]
)
def test_a_line_that_ours_refer_to_can_be_deleted(line, tmp_path):
    host = hosts.named(tmp_path, "properties" if "wish" in line else "strict")
    policy = hosts.policy(host)
    kummer("enable", host)
    edit(host, line, "")
    assert hosts.runs_on_ours(host) and hosts.policy(host) == policy


@pytest.mark.parametrize("name", ["conda-forge", "strict"])
def test_openssl_works_as_before_once_the_module_is_gone(name, stock, tmp_path):
    host = hosts.named(tmp_path, name)
    policy = hosts.policy(host)
    kummer("enable", host)
    edit(host, str(BUILD.module), "/absent/kummer.so")
    assert hosts.policy(host) == policy
    assert stock.under(host)("genpkey", "-algorithm", "X25519").stderr == ""


def test_it_stays_while_the_tls_settings_need_it(host):
    kummer("enable", host, "--with", "tls")
    edit(host, "[tls]\n", "[tls]\nGroups = KL2663:X25519\n")
    assert "take its groups" in refusal("disable", host, status=3)
    assert "need more than --with dropin" in refusal("enable", host)


@pytest.mark.any_openssl
def test_the_owner_the_mode_and_a_link_are_kept(host):
    link = host.parent / "openssl.d" / "link"
    link.symlink_to("../openssl.cnf")
    if os.geteuid() == 0:
        os.chown(host, 12, 34)
    host.chmod(0o2640)
    with contextlib.suppress(OSError):  # not every file system has them
        os.setxattr(host, "user.note", b"kept")

    def state():
        now = host.stat()
        return now.st_uid, now.st_gid, now.st_mode, os.listxattr(host), link.is_symlink()

    before = state()
    for word in "enable", "disable":
        with host.open("rb") as open_meanwhile:
            old = host.read_bytes()
            kummer(word, link)
            assert open_meanwhile.read() == old != host.read_bytes() and state() == before


@pytest.mark.any_openssl
def test_hard_links_are_refused(host):
    os.link(host, host.parent / "other")
    assert "hard links" in refusal("enable", host)
    (host.parent / "other").unlink()
    kummer("enable", host)
    os.link(host, host.parent / "other")
    assert "hard links" in refusal("disable", host)


@pytest.mark.any_openssl
def test_a_write_that_fails_leaves_the_file_as_it_was(host):
    """A file that is mounted on its own, as in a container, cannot be replaced."""
    mount = 'mount --bind "$0" "$0"; exec "$@"'
    mounted = needs.program("unshare"), "--map-root-user", "--mount", "sh", "-ec", mount, host
    if run(*mounted, "true", check=False).status != 0:
        pytest.skip("this machine allows no private mount namespace")
    assert "busy" in refusal("enable", host, through=mounted)


@pytest.mark.parametrize("way", hosts.IN_FIPS_MODE)
def test_a_host_in_fips_mode_is_refused(way, tmp_path):
    assert "not FIPS-approved" in refusal("enable", hosts.write(tmp_path, hosts.IN_FIPS_MODE[way]))


@pytest.mark.any_openssl
def test_what_is_no_configuration_is_refused(host):
    assert "No such file" in refusal("enable", host.parent / "absent")
    assert "not a regular file" in refusal("enable", host.parent / "openssl.d")
    host.write_text(hosts.layout(), encoding="utf-16")
    assert "UTF-16" in refusal("enable", host)
    host.write_text("#\n" * (1 << 20))
    assert "over 1 MiB" in refusal("enable", host)
    shutil.copy(BUILD.dropin_conf, host)
    assert "loads kummer already, by [kummer_sect]" in refusal("enable", host)


def test_the_systems_file_may_not_name_a_users_module(host, tmp_path):
    """In a private mount namespace, where the test's folder lies over OpenSSL's own."""
    needs.system_build()
    mount = 'mount --bind "$0" /usr/lib/ssl; exec env -u OPENSSL_CONF "$@"'
    private = needs.program("unshare"), "--mount", "sh", "-ec", mount, tmp_path
    if os.geteuid() != 0 or run(*private, "true", check=False).status != 0:
        pytest.skip("this needs root, and a private mount namespace")
    home = tmp_path / "home"
    home.mkdir()
    for file in COMMAND, BUILD.module, *BUILD.directory.glob("libkummer.so.*"):
        shutil.copy(file, home)
    shutil.chown(home, "nobody")
    assert "install kummer first" in run(*private, home / "kummer", "enable", check=False).stderr
    assert host.read_text() == hosts.layout()
