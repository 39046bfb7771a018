"""kummer doctor, on good configurations and on each common mistake."""

import re

import pytest

import hosts
from needs import COMMAND, KEY_TOOL, provider_built
from support.build import BUILD
from support.commands import STOCK, run

pytestmark = provider_built

GOOD = f"""
openssl_conf = start
[start]
providers = list
alg_section = choices
[list]
default = theirs
kummer = ours
[theirs]
activate = 1
[ours]
module = {BUILD.module}
activate = 1 # ours
[choices]
"""


def doctor(conf, **env):
    result = run(COMMAND, "doctor", conf=conf, env=env, check=False)
    return result.status, re.sub(" +", " ", result.text)


def test_it_says_who_serves_x25519():
    for conf, server in (BUILD.conf, "default"), (BUILD.dropin_conf, "kummer"):
        status, report = doctor(conf)
        assert status == 0 and "problem" not in report
        assert f"X25519 served by {server}\n" in report
    assert "algorithms 4 of" in report


def test_it_names_the_backend(backend):
    assert f"\nbackend {backend}," in doctor(BUILD.conf, KUMMER_BACKEND=backend)[1]


def test_kummer_key_has_the_same_doctor():
    assert run(KEY_TOOL, "doctor", conf=BUILD.conf) == run(COMMAND, "doctor", conf=BUILD.conf)


def test_its_advice_works():
    status, report = doctor(STOCK)
    assert status == 1 and "`kummer run -- PROGRAM`" in report
    assert "served by kummer" in run(COMMAND, "run", "--", COMMAND, "doctor").text


DROPIN = GOOD + "default_properties = ?provider=kummer\n"
TLS = "[start]\nssl_conf = ssl\n[ssl]\nsystem_default = tls\n[tls]\n"


def test_it_warns_of_node_and_of_the_second_preference(tmp_path):
    status, report = doctor(hosts.write(tmp_path, DROPIN.rstrip() + ", ?kummer.dropin=yes"))
    assert status == 0 and re.search("warning .*pkcs11.*warning Node", report, re.S), report


def test_it_reports_the_policy_that_openssl_conf_drops(tmp_path):
    system = str(hosts.named(tmp_path, "strict"))
    (tmp_path / "alone.cnf").write_text(GOOD)
    status, report = doctor(tmp_path / "alone.cnf", KUMMER_SYSTEM_CONF=system)
    assert status == 1
    for loss in "providers .*legacy", "MinProtocol .*TLSv1.3", "security level .*has 3":
        assert re.search(f"problem the system's policy is lost: .*{loss}\n", report), report
    assert re.search("warning .*lost: the list of cipher suites", report)
    assert "lost" not in doctor(BUILD.conf, KUMMER_SYSTEM_CONF=system)[1]


@pytest.mark.parametrize(
    ("text", "groups", "finding"),
    [
        (DROPIN, "X25519:P-256", "opens with x25519, and reaches our code"),
        (DROPIN, "P-384:X25519", "opens with secp384r1, so .* never reach our code unless"),
        (DROPIN, "P-256:P-384", "warning handshakes never reach our code.*secp256r1 secp384r1"),
        (GOOD, "X25519", "none is ours"),
        (GOOD, "KL2519:X25519", "opens with KL2519, and reaches our code"),
        (GOOD, "KL1", "problem OpenSSL refuses one of the TLS settings"),
    ],
    ids=range(6),
)
def test_it_says_whether_the_groups_reach_our_code(text, groups, finding, tmp_path):
    conf = hosts.write(tmp_path, f"config_diagnostics = 1\n{text}{TLS}Groups = {groups}")
    report = doctor(conf)[1]
    assert re.search(finding, report), report


def test_it_warns_of_groups_without_a_hybrid_and_its_advice_suits_the_dropin(tmp_path):
    text = DROPIN.replace("[ours]", "[ours]\nalgorithms = X25519") + TLS
    report = doctor(hosts.write(tmp_path, text + "Groups = X25519"))[1]
    assert ("post-quantum exchange is off" in report) == (BUILD.openssl_version >= (3, 5))
    if advice := re.search(r"begin Groups with (\S+)", report):
        mended = hosts.write(tmp_path, f"{text}Groups = {advice[1]}X25519")
        assert hosts.policy(mended)["shares"][0][0] == 0x11EC


def test_a_missing_file(tmp_path):
    status, report = doctor(tmp_path / "absent.cnf")
    assert status == 1 and "cannot read the configuration: No such file" in report


@pytest.mark.parametrize(
    ("right", "wrong", "diagnosis"),
    [
        ("", "", None),
        ("\n", "\r\n", None),
        ("kummer = ours", "fast = ours", None),
        (str(BUILD.module), "/absent/kummer.so", f"No such file.*\nfix .*module = {BUILD.module}"),
        (str(BUILD.module), str(BUILD.library), "is not an OpenSSL provider"),
        (str(BUILD.module), str(BUILD.conf), "does not load: .*ELF"),
        (f"module = {BUILD.module}", "", "does not load: /absent/kummer.so"),
        ("activate = 1 # ours", "", r"not activated\nfix in \[ours\], set activate = 1"),
        ("[ours]", "[ours]\nalgorithms = KL2519, KL1", "did not start: .*KL1"),
        ("[ours]", "[mine]", r"\[ours\], does not exist"),
        ("kummer = ours", "", 'has no "kummer"'),
        ("openssl_conf = start", "", "openssl_conf"),
        ("default = theirs", "", "no random numbers.*\nfix list the default provider"),
        ("[choices]", "[choices]\ndefault_properties = provider=kummer", "the question mark"),
        ("[ours]", "[ours]\nalgoritms = KL2519", r'"algoritms" in \[ours\] is not a setting'),
        ("[choices]", "[choices]\ndefault_properties = fips=yes", "FIPS mode is on"),
        ("[choices]", "[choices]\nfips_mode = yes\nfips_mode = no", "turns that off"),
        ("[choices]", "[choices]\n[old]\ndefault_properties = ?a.b, fips", "turns that off"),
        ("[choices]", "[choices]\ndefault_properties = fips=no # not fips=yes", None),
        ("[choices]", "[choices]\ndefault_properties = ?fips=yes", None),
        ("[choices]", "[choices]\n[old]\nssl_conf = list", r"ssl_conf in \[old\] has no effect"),
        ("[theirs]", "fips = module\n[module]\nsoft_load = 1\n[theirs]", "nothing keeps programs"),
        (
            "[list]",
            ".include /absent/a(1).cnf\n[list]",
            r"\.include of /absent/a\(1\).cnf: No such",
        ),
        ("[list]", ".include /absent/recipes/add-to-openssl.cnf\n[list]", "run `kummer enable`"),
        ("[list]", "[list", "ignores the whole configuration.*\nfix correct line 6"),
    ],
    ids=lambda value: str(value).replace(str(BUILD.directory), "")[:24],
)
def test_mistakes(right, wrong, diagnosis, tmp_path):
    conf = tmp_path / "openssl.cnf"
    conf.write_bytes(GOOD.replace(right, wrong).encode())
    status, report = doctor(conf, OPENSSL_MODULES="/absent")
    assert status == (1 if diagnosis else 0), report
    assert re.search(diagnosis or r"provider kummer \S+ loads", report), report
