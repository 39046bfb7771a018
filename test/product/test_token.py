"""A key that is meant for a hardware token is made there, however kummer is switched on."""

from pathlib import Path

import pytest

import hosts
import needs
from needs import COMMAND, RECIPES
from support.build import BUILD
from support.commands import run

pytestmark = needs.provider_built

MAKE_KEY = "genpkey", "-algorithm", "ED25519"


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    needs.plain_build()
    path, source = tmp_path_factory.mktemp("token") / "token.so", Path(__file__).parent / "token.c"
    run("cc", "-shared", "-fPIC", f"-I{BUILD.openssl_prefix}/include", source, "-o", path)
    return path


def host_with(module, folder, first=False, properties=""):
    """With no preference, OpenSSL takes the provider that it lists first."""
    line = "a_token = token\n" if first else "token = token\n"
    before = "default = usual" if first else "[usual]"
    text = hosts.layout(properties=properties).replace(before, line + before)
    return hosts.write(folder, f"{text}[token]\nmodule = {module}\nactivate = 1\n")


def preferring(module):
    """The program loads the token after kummer, and so kummer would win a tie."""
    return "-provider-path", module.parent, "-provider", "token", "-propquery", "?provider=token"


def is_made_by_the_token(*words, **options):
    return run(*words, **options).text == "made by the token\n"


@pytest.mark.parametrize("conf", sorted(RECIPES.parent.rglob("*.cnf")), ids=lambda c: c.stem)
def test_a_callers_preference_under_each_file_but_stunnels(conf, module):
    made = is_made_by_the_token(BUILD.openssl, *MAKE_KEY, *preferring(module), conf=conf)
    assert made == (conf.stem != "stunnel")


@pytest.mark.parametrize("what", ["dropin", "tls", "all"])
def test_a_callers_preference_under_run(what, module, tmp_path):
    host, under = host_with(module, tmp_path), (COMMAND, "run", "--with", what, "--")
    assert is_made_by_the_token(*under, BUILD.openssl, *MAKE_KEY, *preferring(module))
    assert not is_made_by_the_token(*under, BUILD.openssl, *MAKE_KEY, conf=host)


@pytest.mark.parametrize(
    "choice", [{"first": True}, {"properties": "default_properties = ?provider=token"}], ids=str
)
def test_the_hosts_own_choice(choice, module, tmp_path):
    host = host_with(module, tmp_path, **choice)
    assert is_made_by_the_token(BUILD.openssl, *MAKE_KEY, conf=host)
    assert is_made_by_the_token(COMMAND, "run", "--", BUILD.openssl, *MAKE_KEY, conf=host)
