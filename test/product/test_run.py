"""kummer run: our code runs, the host's policy holds, and the program is otherwise left alone."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

import hosts
import needs
from needs import COMMAND
from support.build import BUILD, ROOT
from support.commands import STOCK, run

pytestmark = needs.provider_built

SHOW = "--", "printenv", "OPENSSL_CONF"


def generated(host, *options, **more):
    return Path(run(COMMAND, "run", *options, *SHOW, conf=host, **more).text.strip())


def refusal(*words, conf=STOCK, **env):
    result = run(COMMAND, *words, conf=conf, env=env, check=False)
    assert result.status == 1 and result.stdout == b"", result
    return result.stderr


@hosts.each(hosts.INSTALLED, hosts.USUAL_NAMES, hosts.OTHERS)
def test_our_code_runs_and_the_policy_holds(name, tmp_path):
    host = hosts.named(tmp_path, name)
    before = host.read_bytes()
    ours = generated(host)
    assert hosts.runs_on_ours(ours) and not hosts.runs_on_ours(host)
    assert hosts.policy(ours) == hosts.policy(host)
    assert host.read_bytes() == before


def test_the_comparison_sees_each_part_of_a_policy(tmp_path):
    strict, stock = hosts.policy(hosts.named(tmp_path, "strict")), hosts.policy(STOCK)
    fedora = hosts.policy(hosts.named(tmp_path, "fedora"))
    assert "legacy" in strict["providers"] & fedora["providers"]
    assert all(strict[part] != stock[part] for part in ("generators", "suites", "versions"))
    assert all(fedora[part] != stock[part] for part in ("groups", "schemes"))


@pytest.mark.parametrize(
    ("what", "dropin", "group", "key_files"),
    [("dropin", True, False, False), ("tls", True, True, False), ("all", False, True, True)],
)
def test_with(what, dropin, group, key_files, stock, tmp_path):
    host = hosts.named(tmp_path, "fedora")
    ours = generated(host, "--with", what)
    assert hosts.runs_on_ours(ours) == dropin
    assert ("KL2519" in stock.under(ours)("list", "-key-exchange-algorithms").text) == group
    assert hosts.runs_on_ours(ours, "KL2519") == key_files
    assert hosts.policy(ours) == hosts.policy(host)


@pytest.mark.any_openssl
def test_it_becomes_the_program_and_leaves_its_state_alone():
    report = "echo $$; umask; grep ^Sig.[gl][nk] /proc/self/status; ls /proc/self/fd"
    script = f"umask 027; {report}; echo; exec \"$@\" sh -c '{report}; cat; exit 7'"
    result = run("sh", "-c", script, "sh", COMMAND, "run", "--", stdin=b"input", check=False)
    before, after = result.text.split("\n\n")
    assert (result.status, after, result.stderr) == (7, before + "\ninput", "")


@pytest.mark.any_openssl
def test_a_programs_options_are_its_own_and_the_check_leaves_no_trace():
    result = run(COMMAND, "run", "echo", "--with", "-h", env={"KUMMER_TRACE": "1"})
    assert (result.text, result.stderr) == ("--with -h\n", "")


@pytest.mark.any_openssl
def test_a_program_that_cannot_start(tmp_path):
    for program, status in (tmp_path / "absent", 127), (tmp_path, 126):
        result = run(COMMAND, "run", "--", program, check=False)
        assert result.status == status and f"cannot run {program}" in result.stderr


def test_without_openssl_conf_it_starts_from_the_programs_own_file():
    """conda-forge's openssl has another openssl.cnf than the system's."""
    for program in {BUILD.openssl, *ROOT.glob("build/openssl-3.5/bin/openssl")}:
        own = re.search('"(.*)"', run(program, "version", "-d").text)[1]
        words = COMMAND, "run", "--", program, "req", "-new", "-verbose", "-key", os.devnull
        said = run("env", "-u", "OPENSSL_CONF", *words, check=False).stderr
        used = Path(re.search("Using configuration from (.*)", said)[1])
        assert f'.include "{own}/openssl.cnf"\n' in used.read_text()


@pytest.mark.any_openssl
def test_a_file_by_any_name_or_none(tmp_path):
    folder = tmp_path / 'a "b" #c $d \\e'
    folder.mkdir()
    host = hosts.named(folder, "strict")
    expected = hosts.policy(host)
    assert hosts.policy(generated(Path(host.name), cwd=folder)) == expected
    assert hosts.policy(generated(Path("/dev/stdin"), stdin=host.read_bytes())) == expected
    assert hosts.runs_on_ours(generated(tmp_path / "absent"))
    assert hosts.runs_on_ours(generated(STOCK, env={"OPENSSL_CONF": ""}))


@pytest.mark.parametrize("way", hosts.IN_FIPS_MODE)
def test_a_host_in_fips_mode_is_refused(way, tmp_path):
    host = hosts.write(tmp_path, hosts.IN_FIPS_MODE[way])
    assert "not FIPS-approved" in refusal("run", *SHOW, conf=host)


@pytest.mark.parametrize(
    ("right", "wrong", "reason"),
    [
        ("default = usual", "", "leaves out the default provider"),
        ("[mine]", "[mine", "cannot parse .*missing close square bracket"),
        ("[ssl]", "[other]", "does not load as it is"),
        ("\n", "\0\n", "UTF-16"),
        ("\n", "\r", "CR alone"),
    ],
)
def test_other_refusals(right, wrong, reason, tmp_path):
    host = hosts.write(tmp_path, hosts.layout().replace(right, wrong))
    assert re.search(reason, refusal("run", *SHOW, conf=host))


def test_the_check_catches_a_planted_change_of_policy(tmp_path):
    """The line that activates our default provider would activate this host's null provider."""
    host = hosts.write(
        tmp_path, hosts.layout() + "[mine]\nnull = kummer_run_default\n[kummer_run_default]"
    )
    assert "kummer would change the list of providers" in refusal("run", *SHOW, conf=host)


def test_the_check_catches_a_module_that_does_not_load(tmp_path):
    for file in COMMAND, *BUILD.directory.glob("libkummer.so.*"):
        shutil.copy(file, tmp_path)
    (tmp_path / "kummer.so").write_text("cut short")
    result = run(tmp_path / "kummer", "run", *SHOW, check=False)
    assert result.status == 1 and "does not load" in result.stderr


@pytest.mark.parametrize(
    "query", ["?provider=default", "?a.b, provider != other", "kummer.dropin != yes"]
)
def test_the_hosts_choice_of_provider_stays(query, tmp_path):
    host = hosts.write(tmp_path, hosts.layout(properties=f"default_properties = {query}"))
    result = run(COMMAND, "run", *SHOW, conf=host)
    assert "the drop-in is not used" in result.stderr
    assert not hosts.runs_on_ours(Path(result.text.strip()))


def test_over_a_configuration_that_has_kummer_already(tmp_path):
    host = hosts.named(tmp_path, "strict")
    more = generated(generated(host), "--with", "all")
    for conf in more, generated(more), generated(BUILD.conf):
        assert hosts.runs_on_ours(conf) and hosts.runs_on_ours(conf, "KL2519")
    assert hosts.policy(more) == hosts.policy(host)


def test_groups_that_name_ours_begin_to_work(tmp_path):
    host = hosts.write(tmp_path, hosts.layout() + "Groups = KL2663:X25519\n")
    assert hosts.policy(generated(host, "--with", "tls"))["shares"] == [(0xFEC2, 34)]


@pytest.mark.parametrize("own_section", [False, True])
def test_node_gets_our_code_and_just_the_settings_that_it_had(own_section, tmp_path):
    needs.system_build()
    node = needs.program("node")
    if int(run(node, "-p", "process.versions.openssl").text[0]) != BUILD.openssl_version[0]:
        pytest.skip("this Node has another major version of OpenSSL")
    host = hosts.write(tmp_path, "nodejs_conf = site\n" * own_section + hosts.layout("site"))
    if own_section:
        host.write_text(host.read_text().replace("openssl_conf = site", ""))
    script = """const c = require("crypto"); c.generateKeyPairSync("x25519");
                try { c.createHash("md4"); console.log("legacy") } catch {}"""
    result = run(COMMAND, "run", "--", node, "-e", script, conf=host, env={"KUMMER_TRACE": "1"})
    assert "kummer: X25519 keygen" in result.stderr
    assert result.text == run(node, "-e", script, conf=host).text == "legacy\n" * own_section


def test_a_program_with_its_own_openssl_of_another_version_runs_as_before(tmp_path):
    needs.plain_build()
    backend = pytest.importorskip("cryptography.hazmat.backends.openssl").backend
    if backend.openssl_version_number() >> 28 == BUILD.openssl_version[0]:
        pytest.skip("the cryptography wheel has the same major version as this build")
    script = """if True:
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
        Ed25519PrivateKey.generate()
        print(Ed25519PrivateKey.from_private_bytes(bytes(32)).sign(b"").hex())
    """
    host, python = hosts.named(tmp_path, "conda-forge"), (sys.executable, "-c", script)
    assert run(COMMAND, "run", "--", *python, conf=host) == run(*python, conf=host)


@pytest.mark.any_openssl
def test_no_other_user_can_alter_what_it_generates(tmp_path):
    host = hosts.named(tmp_path, "strict")
    env = {"KUMMER_RUN_DIR": str(tmp_path / "above" / "run")}
    lax = "sh", "-c", 'umask 0; exec "$@"', "sh"
    path = Path(run(*lax, COMMAND, "run", *SHOW, conf=host, env=env).text.strip())
    assert [p.stat().st_mode & 0o777 for p in (path, *path.parents[:2])] == [0o644, 0o755, 0o755]

    good = path.read_text()
    path.write_text("altered")
    assert generated(host, env=env) == path and path.read_text() == good
    assert list(path.parent.iterdir()) == [path]
    for folder, mode in (path.parent, 0o1777), (path.parents[1], 0o775):
        folder.chmod(mode)
        assert f"another user could alter {folder};" in refusal("run", *SHOW, conf=host, **env)
        folder.chmod(0o755)
    if os.geteuid() == 0:
        shutil.chown(path.parent, "nobody")
        assert "another user could alter" in refusal("run", *SHOW, conf=host, **env)


@pytest.mark.any_openssl
def test_a_private_files_text_stays_private(tmp_path):
    for name in "strict", "byte order mark":
        host = hosts.named(tmp_path, name)
        host.chmod(0o600)
        ours = generated(host)
        assert "HASH-DRBG" not in ours.read_text() or ours.stat().st_mode & 0o077 == 0


@pytest.mark.any_openssl
@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "give a command"),
        ("start", 'unknown command "start"'),
        ("run", "name a program"),
        ("run --with most true", "dropin, tls or all"),
        ("run --config x true", "--config is not an option here"),
        ("disable --with tls", "--with is not an option here"),
        ("enable file", "goes after --config"),
        ("doctor now", 'unexpected "now"'),
    ],
)
def test_a_wrong_command_line(words, message):
    assert message in refusal(*words.split())
