"""Loading the module, and what it says that it offers."""

import re

import pytest

from generator import table
from support.backends import available_backends
from support.build import BUILD
from support.commands import run

from .configurations import OPENSSL_LEAKS, edited, offering, with_another_libcrypto
from .evp import KEYPAIR, OURS, Crypto, refused
from .rows import KEY_TYPES, NEW_GROUPS, STANDARD_GROUPS, WITH_FILES

HYBRIDS = table.HYBRIDS if BUILD.openssl_version >= (3, 5) else ()
LISTS = {
    "key-managers": [*KEY_TYPES, *table.EDDSA, *HYBRIDS],
    "key-exchange-algorithms": table.GROUPS,
    "kem-algorithms": [*table.GROUPS, *HYBRIDS],
    "asymcipher-algorithms": NEW_GROUPS,
    "signature-algorithms": [*table.SIGNATURES, *table.EDDSA],
    "encoders": [*KEY_TYPES, *table.EDDSA],
    "decoders": [*WITH_FILES, *STANDARD_GROUPS, *table.EDDSA * (BUILD.openssl_version >= (3, 2))],
}


def listed(openssl, kind):
    """The names, of any row, in the lines of `openssl list` that are ours."""
    lines = re.findall(r".*@ kummer.*", openssl("list", f"-{kind}").text)
    words = set(re.findall(r"[\w-]+", " ".join(lines).replace("ED", "Ed")))
    return words & {"DER", *(row.name for row in (*KEY_TYPES, *table.EDDSA, *table.HYBRIDS))}


@pytest.mark.parametrize("kind", LISTS)
def test_what_each_configuration_offers(kind, openssl, dropin, tmp_path):
    names = {row.name for row in LISTS[kind]} | ({"DER"} if kind == "decoders" else set())
    assert listed(openssl, kind) == names
    assert listed(dropin, kind) == names & {row.name for row in (*STANDARD_GROUPS, *table.EDDSA)}
    some = openssl.under(offering(tmp_path, "kl2519,SchnorrQ , , KL5211MLKEM1024"))
    assert listed(some, kind) == names & {"KL2519", "SchnorrQ", "KL5211MLKEM1024", "DER"}


def backend_in_force(openssl):
    return re.search(
        r"build info: \S+ backend=(\w+)", openssl("list", "-providers", "-verbose").text
    )[1]


def test_the_build_info_shows_the_ceiling(backend, openssl):
    assert backend_in_force(openssl.on(backend)) == backend


def test_without_a_ceiling_and_with_an_unknown_one(openssl):
    assert backend_in_force(openssl.on("")) == available_backends()[-1]
    assert backend_in_force(openssl.on("sse9")) == "portable"


def test_the_command_line_can_load_it(stock):
    options = "-provider-path", BUILD.directory, "-provider", "default", "-provider", "kummer"
    assert b"PRIVATE KEY" in stock("genpkey", *options, "-algorithm", "KL2519").stdout


def test_openssl_ignores_a_missing_module(tmp_path):
    conf = edited(tmp_path / "missing.cnf", BUILD.dropin_conf, ("kummer.so", "missing.so"))
    with Crypto(conf) as evp:
        assert evp.generate("X25519").provider == "default"


def test_listing_it_first_replaces_x25519_too(tmp_path):
    lines = "default = kummer_default\n", "kummer = kummer_sect\n"
    conf = edited(tmp_path / "first.cnf", BUILD.conf, ("".join(lines), "".join(lines[::-1])))
    with Crypto(conf) as evp:
        assert evp.generate("X25519").provider == "kummer"


def test_without_the_default_provider_there_is_no_key(tmp_path):
    conf = edited(tmp_path / "alone.cnf", BUILD.conf, ("default = kummer_default\n", ""))
    with Crypto(conf) as evp, refused("no random bytes.*is the default provider active"):
        evp.generate("KL2519")


def test_a_query_without_its_question_mark_leaves_no_random_bytes(tmp_path):
    conf = edited(tmp_path / "strict.cnf", BUILD.dropin_conf, ("= ?provider", "= provider"))
    with Crypto(conf) as evp, refused("unable to fetch drbg"):
        evp.generate("X25519")


def with_no_such_generator(directory, conf, *changes):
    section = "[random]\nrandom = NO-SUCH-DRBG\n[openssl_init]\nrandom = random\n"
    return edited(directory / "random.cnf", conf, ("[openssl_init]\n", section), *changes)


def test_the_operators_choice_of_generator_holds(openssl, tmp_path):
    for conf, name in (BUILD.dropin_conf, "X25519"), (BUILD.conf, "KL2519"):
        broken = openssl.under(with_no_such_generator(tmp_path, conf))
        assert "unable to fetch drbg" in broken.refuses("genpkey", "-algorithm", name).stderr


def test_with_another_copy_of_libcrypto_the_programs_generator_still_serves(tmp_path):
    module, env = with_another_libcrypto(tmp_path)
    moved = str(BUILD.module), str(module)
    with (
        Crypto(
            with_no_such_generator(tmp_path, BUILD.conf, moved), OURS, env | OPENSSL_LEAKS
        ) as evp,
        refused("unable to fetch drbg"),
    ):
        evp.generate("KL2519")
    conf = edited(tmp_path / "other.cnf", BUILD.conf, moved)
    with Crypto(conf, OURS, env | OPENSSL_LEAKS) as evp:
        key, other = evp.generate("KL2519"), evp.generate("KL2519")
        enc, secret = key.encapsulate()
        assert key.private != other.private and key.decapsulate(enc) == secret
        assert evp.decode(key.encode(KEYPAIR, "PEM")).private == key.private


def test_another_major_version_is_refused(openssl, tmp_path):
    """A setting of this name hides the core's own."""
    setting = "[kummer_sect]\n", "[kummer_sect]\nopenssl-version = 9.0.0\n"
    other = openssl.under(edited(tmp_path / "other.cnf", BUILD.conf, setting))
    other.refuses("genpkey", "-algorithm", "KL2519")
    assert other("genpkey", "-algorithm", "X25519").stderr == ""


def test_it_needs_nothing_newer_than_the_first_release_of_its_major_version():
    imports = run("nm", "--dynamic", "--undefined-only", BUILD.module).text
    assert set(re.findall(r"@OPENSSL_(\S+)", imports)) == {f"{BUILD.openssl_version[0]}.0.0"}


def test_the_module_exports_one_name_and_links_to_libcrypto():
    exports = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", BUILD.module).text
    assert exports.split() == ["OSSL_provider_init"]
    assert "[libcrypto.so" in run("readelf", "--dynamic", BUILD.module).text


@pytest.mark.parametrize(
    "names",
    [
        "KL2519 qDSA-KL2519",
        pytest.param("BKL251 FourQ SchnorrQ", marks=pytest.mark.full),
        pytest.param("KL2519MLKEM768", marks=pytest.mark.full),
    ],
)
def test_speed(names, openssl):
    BUILD.require_openssl(3, 5 if "MLKEM" in names else 2, "timing this name")
    result = openssl("speed", "-seconds", 1, "-elapsed", *names.split())
    for name in names.split():
        rates = re.search(rf"^ *{name} (?:\S+s +){{3}}(.*)$", result.text, re.MULTILINE)[1]
        assert all(float(rate) > 0 for rate in rates.split()), result.text


def test_speed_knows_no_new_names_on_3_0(openssl):
    if BUILD.openssl_version >= (3, 2):
        pytest.skip("only OpenSSL 3.0 cannot time new names")
    assert "Unknown algorithm KL2519" in openssl.refuses("speed", "KL2519").stderr
