"""Adding the provider to an existing openssl.cnf keeps what that file set."""

import pytest

from needs import KEY_TOOL, provider_built
from support.build import BUILD
from support.commands import run

pytestmark = provider_built

EXISTING = """
openssl_conf = openssl_init
[openssl_init]
ssl_conf = ssl_sect
{providers}
[ssl_sect]
system_default = tls
[tls]
Ciphersuites = TLS_CHACHA20_POLY1305_SHA256
[req]
prompt = no
distinguished_name = subject
[subject]
CN = kept
"""
LEGACY = """
providers = provider_sect
[provider_sect]
legacy = legacy_sect
[legacy_sect]
activate = 1
"""


@pytest.mark.parametrize("providers", ["", LEGACY], ids=["no list", "a list"])
@pytest.mark.parametrize(("recipe", "x25519"), [("add", "default"), ("add-dropin", "kummer")])
def test_settings_survive(providers, recipe, x25519, openssl, certificate, tmp_path):
    conf = tmp_path / "openssl.cnf"
    include = f".include {BUILD.directory}/conf/recipes/{recipe}-to-openssl.cnf\n"
    conf.write_text(EXISTING.format(providers=providers) + include)
    openssl = openssl.under(conf)

    assert f"served by {x25519}" in run(KEY_TOOL, "doctor", conf=conf).text
    assert ("legacy" in openssl("list", "-providers").text) == bool(providers)
    assert openssl("ciphers", "-s", "-tls1_3").text.strip() == "TLS_CHACHA20_POLY1305_SHA256"
    assert "kept" in openssl("req", "-new", "-key", certificate[1], "-subject", "-noout").text
