"""KUMMER_TRACE, and the property that brings programs to the drop-in."""

import re

import pytest

from generator import table
from support.build import BUILD

from .configurations import TRACE, traced
from .evp import OURS, Crypto


def use_everything(evp):
    """Returns the lines that it should give, without their kernels."""
    key, signer = evp.generate("KL2519"), evp.generate("SchnorrQ")
    evp.private("KL2519", key.private).derive(key)
    key.decapsulate(key.encapsulate()[0])
    key.decrypt(key.encrypt(b"m"))
    signature = evp.outputs("EVP_DigestSign", signer.digest_context("Sign"), b"m", 1)
    evp.do("EVP_DigestVerify", signer.digest_context("Verify"), signature, 64, b"m", 1)
    kem = "keygen", "encapsulate", "decapsulate"
    uses = {
        "KL2519": (*kem, "import", "derive", "encrypt", "decrypt"),
        "SchnorrQ": ("keygen", "sign", "verify"),
    }
    if BUILD.openssl_version >= (3, 5):
        hybrid = evp.generate("KL5211MLKEM1024")
        hybrid.decapsulate(hybrid.encapsulate()[0])
        uses["KL5211MLKEM1024"] = kem
    return {f"{name} {use}" for name in uses for use in uses[name]}


def test_each_operation_gets_one_line_and_nothing_else_is_said():
    with Crypto(BUILD.conf, OURS, TRACE) as evp:
        expected = use_everything(evp) | use_everything(evp)
        assert traced(evp.log) == expected and len(evp.log.splitlines()) == len(expected)


@pytest.mark.parametrize("env", [{}, {"KUMMER_TRACE": ""}, {"KUMMER_TRACE": "0"}], ids=str)
def test_it_is_silent_unless_asked(env):
    with Crypto(BUILD.conf, OURS, env) as evp:
        use_everything(evp)
        assert evp.log == ""


def test_the_kernel_is_the_one_in_force(backend):
    with Crypto(BUILD.conf, OURS, TRACE | {"KUMMER_BACKEND": backend}) as evp:
        for row in table.GROUPS:
            evp.generate(row.name).derive(evp.generate(row.name))
        kernels = dict(re.findall(r"kummer: (\S+) derive kernel=(\S+)", evp.log))
    assert len(kernels) == len(table.GROUPS) and "(null)" not in kernels.values()
    assert (kernels["KL2519"] == "portable") == (backend == "portable")


def test_only_stunnels_recipe_survives_a_programs_own_query():
    with Crypto(BUILD.conf.parent / "recipes" / "stunnel.cnf", "provider!=fips") as evp:
        assert evp.generate("X25519").provider == "kummer"
    with Crypto(BUILD.dropin_conf, "provider!=fips") as evp:
        assert evp.generate("X25519").provider == "default"
