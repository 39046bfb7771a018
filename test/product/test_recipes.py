"""No shipped file weakens the host: its own settings win, and post-quantum exchange stays on."""

import re

import pytest

import hosts
import needs
from needs import COMMAND, RECIPES, provider_built
from support.build import BUILD
from support.commands import run
from support.releases import prefix_of
from support.tls import s_server

pytestmark = provider_built

FILES = {path.stem: path for path in RECIPES.parent.rglob("*.cnf")}
SYSTEM = "KUMMER_SYSTEM_CONF"


def over(host):
    return {SYSTEM: str(host)}


@hosts.each(hosts.INSTALLED, hosts.USUAL_NAMES)
def test_the_dropin_keeps_the_systems_policy(name, tmp_path):
    host = hosts.named(tmp_path, name)
    assert hosts.policy(BUILD.dropin_conf, **over(host)) == hosts.policy(host)
    assert hosts.runs_on_ours(BUILD.dropin_conf, **over(host))


@pytest.mark.parametrize("file", sorted(FILES))
def test_each_file_keeps_it(file, tmp_path):
    for name in "fedora", "own names":
        host = hosts.named(tmp_path, name)
        assert hosts.policy(FILES[file], **over(host)) == hosts.policy(host)


def test_the_system_is_that_openssls_own():
    folder = re.search('"(.*)"', run(BUILD.openssl, "version", "-d").text)[1]
    assert f'\n{SYSTEM} = "{folder}/openssl.cnf"\n' in BUILD.conf.read_text()
    listing = BUILD.openssl, "ciphers", "-s"
    unset = "env", "-u", SYSTEM
    assert run(*unset, *listing, conf=BUILD.conf) == run(*unset, "-u", "OPENSSL_CONF", *listing)


def test_a_system_without_a_file(tmp_path):
    assert hosts.runs_on_ours(BUILD.dropin_conf, **over(tmp_path / "absent"))
    run(COMMAND, "doctor", conf=BUILD.dropin_conf, env=over(tmp_path / "absent"))


@pytest.mark.parametrize("way", hosts.IN_FIPS_MODE)
def test_fips_mode_stays_on(way, tmp_path):
    host = hosts.write(tmp_path, hosts.IN_FIPS_MODE[way])
    for conf in FILES.values():
        assert run(BUILD.openssl, "dgst", "-md5", conf=conf, env=over(host), check=False).status


def test_the_systems_file_may_include_ours(tmp_path):
    host = hosts.named(tmp_path, "strict")
    policy, line = hosts.policy(host), f'.include "{BUILD.dropin_conf}"\n'
    for text in line + hosts.layout(), hosts.layout() + "[default]\n" + line:
        host.write_text(text)
        assert hosts.policy(host, **over(host)) == policy and hosts.runs_on_ours(host, **over(host))


def test_the_doctor_says_when_the_systems_file_keeps_ours_out(tmp_path):
    for name, advice in ("own names", "kummer run"), ("properties", "add ?provider=kummer"):
        env = over(hosts.named(tmp_path, name))
        result = run(COMMAND, "doctor", conf=BUILD.dropin_conf, env=env, check=False)
        assert result.status == 1 and advice in result.text


@pytest.mark.parametrize("file", sorted(FILES))
def test_only_stunnels_file_has_the_second_preference_and_a_warning(file):
    report = run(COMMAND, "doctor", conf=FILES[file]).text
    assert report.count("\nwarning") == report.count("kummer.dropin") == (file == "stunnel")


@pytest.mark.parametrize("listed", ["", "Groups = X448", "Curves = X448"])
def test_our_groups_join_the_systems_tls_settings_unless_it_lists_its_own(listed, tmp_path):
    text = hosts.layout(tls="system_default_sect").replace("@SECLEVEL=3", "@SECLEVEL=2")
    host = hosts.write(tmp_path, text + listed)
    before, after = hosts.policy(host), hosts.policy(FILES["tls-groups"], **over(host))
    if not listed:
        assert after["shares"][0][0] in (0xFEC0, 0xFED3)
        before |= {part: after[part] for part in ("groups", "shares")}
    assert after == before


def negotiated(certificate, server, client):
    """The code point of the last key share. Each side is an openssl command and its options."""
    with s_server(*server, "-cert", certificate[0], "-key", certificate[1], "-www") as running:
        trace = running.connect(*client, "-trace").text
    return int(re.findall(r"NamedGroup: .*?\((\d+)\)", trace)[-1])


@pytest.mark.parametrize("recipe", ["groups.cnf", "tls-groups.cnf", "curlrc", "nginx.conf"])
def test_a_list_of_groups_keeps_what_stock_peers_would_choose(recipe, openssl, stock, certificate):
    """curl and nginx hand their lists to libssl, as the option -groups does."""
    listed = re.search(
        r"^ *(?:curves =|ssl_ecdh_curve) ([^;\n]+)", (RECIPES / recipe).read_text(), re.M
    )
    ours = (
        (openssl.under(BUILD.tls_conf), "-groups", listed[1])
        if listed
        else (openssl.under(RECIPES / recipe),)
    )
    has_hybrids = BUILD.openssl_version >= (3, 5)
    standard = 0x11EC if has_hybrids else 0x001D  # X25519MLKEM768, X25519

    assert negotiated(certificate, ours, (stock,)) == standard
    assert negotiated(certificate, (stock,), ours) == standard
    assert negotiated(certificate, ours, ours) == (0xFED3 if has_hybrids else 0xFEC0)
    if has_hybrids:  # a client that offers a hybrid, but opens with a classical share
        assert (
            negotiated(certificate, ours, (stock, "-groups", "*X25519:X25519MLKEM768")) == standard
        )


def test_the_recipes_follow_the_running_release():
    """As after a distribution's upgrade from 3.0 to 3.5, with nothing built or copied again."""
    needs.system_build()
    env = {"LD_LIBRARY_PATH": str(prefix_of("3.5") / "lib")}
    report = run(COMMAND, "doctor", conf=FILES["tls-groups"], env=env).text
    assert "opens with KL2519MLKEM768" in report and "warning" not in report
