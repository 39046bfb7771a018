"""Key management."""

import pytest

from generator import table
from model import GROUPS, SCHEMES, dhkem
from support.build import BUILD
from support.commands import STOCK
from support.vectors import cases

from .bridge import blank, word
from .evp import KEYPAIR, PARAMETERS, PUBLIC, Crypto, outcome, refused
from .rows import KEY_TYPES, NEW_GROUPS, WITH_FILES, each, key_pair, saying


@each(KEY_TYPES)
def test_generated_keys_are_the_models(row, evp):
    key, other = evp.generate(row.name), evp.generate(row.name)
    assert key.provider == "kummer"
    assert len(key.private) == row.private_size and key.private != other.private
    assert key.public == (GROUPS | SCHEMES)[row.name].public(key.private)
    assert key.check() and not key.matches(other)


@each(KEY_TYPES)
def test_sizes(row, evp):
    group = getattr(row, "group", row)
    largest_output = getattr(row, "signature_size", row.public_size)
    assert evp.generate(row.name).sizes == (group.bits, group.security_bits, largest_output)


@each(KEY_TYPES)
def test_a_type_answers_to_its_name_in_either_case_and_to_its_oid(row, evp):
    case = key_pair(row)
    for name in row.name, row.name.lower(), row.name.upper(), row.oid:
        assert evp.from_data(name, priv=case.private).public == case.public


@each(KEY_TYPES)
def test_every_way_in_gives_one_key_stored_as_given(row, evp):
    case = key_pair(row)
    first = evp.private(row.name, case.private)
    for key in (
        first.copy(),
        evp.from_data(row.name, priv=case.private),
        evp.from_data(row.name, priv=case.private, pub=case.public),
        evp.generate(row.name, priv=case.private),
    ):
        assert (key.private, key.public) == (case.private, case.public)
        assert (key.octets("priv"), key.octets("pub")) == (case.private, case.public)
        assert key.matches(first) and key.check("pairwise_check")


@each(KEY_TYPES)
def test_a_public_key_has_no_private_half(row, evp):
    case = key_pair(row)
    pair = evp.private(row.name, case.private)
    selected = evp.from_data(row.name, PUBLIC, priv=case.private, pub=case.public)
    for key in evp.public(row.name, case.public), selected, selected.copy():
        assert key.public == case.public and key.matches(pair) and key.check("public_check")
        assert key.exported(KEYPAIR) == {"pub"} and outcome(key.octets, "priv") is None
        with refused(saying(row, "no private key")):
            key.check("private_check")
    assert pair.exported(PUBLIC) == {"pub"} and pair.exported(KEYPAIR) == {"pub", "priv"}


def test_equal_bytes_in_two_types_do_not_match(evp):
    public = cases("qDSA-KL2519", "sign")[0].public
    assert not evp.public("KL2519", public).matches(evp.public("qDSA-KL2519", public))


@each(KEY_TYPES)
def test_wrong_lengths_are_refused(row, evp):
    for load, size in (evp.private, row.private_size), (evp.public, row.public_size):
        for wrong in 0, size - 1, size + 1, 5000:
            with refused(
                saying(row, f"wrong length.*expected {size} bytes, got {wrong}", "key setup failed")
            ):
                load(row.name, b"\1" * wrong)
    with refused(saying(row, "wrong length", "EVP_PKEY_generate")):
        evp.generate(row.name, priv=b"")


@each(WITH_FILES)
def test_halves_that_differ_are_refused(row, evp):
    with refused("public key does not match the private key"):
        evp.from_data(row.name, priv=key_pair(row).private, pub=evp.generate(row.name).public)


@each(WITH_FILES)
def test_a_public_key_with_every_bit_set_is_refused(row, evp):
    with refused("not fully reduced, or has unused bits set"):
        evp.public(row.name, b"\xff" * row.public_size)


@each(table.GROUPS)
def test_a_key_share_goes_into_parameters_and_replaces_a_pair(row, evp):
    case = key_pair(row)
    empty = evp.parameters(row.name, group=row.name.lower())
    assert outcome(empty.octets, "pub") == (bytes(row.public_size) if row.standard else None)
    for key in empty, evp.generate(row.name):
        assert key.set_share(case.public).octets("encoded-pub-key") == case.public
        assert outcome(key.octets, "priv") is None
        with refused(saying(row, "wrong length")):
            key.set_share(case.public[1:])
        assert key.public == case.public


@each(NEW_GROUPS)
def test_keying_material_gives_rfc_9180s_key(row, evp, rng):
    for size in row.private_size, 3000:
        ikm = rng.randbytes(size)
        expected = dhkem.derive_private(GROUPS[row.name], ikm)
        assert evp.generate(row.name, dhkem_ikm=ikm).private == expected
    with refused(f"expected at least {row.private_size} bytes"):
        evp.generate(row.name, dhkem_ikm=bytes(row.private_size - 1))


@pytest.mark.parametrize(
    ("name", "params", "reason"),
    [
        ("KL2519", {"group": "KL2663"}, "group can only be KL2519"),
        ("KL2519", {"group": "KL2519" * 20}, "group can only be KL2519"),
        ("KL2519", {"priv": "text"}, "priv must be an octet string"),
        ("KL2519", {"priv": bytes(32), "dhkem_ikm": bytes(32)}, "is for groups, without priv"),
        ("SchnorrQ", {"dhkem_ikm": bytes(32)}, "is for groups"),
    ],
)
def test_bad_generation_parameters(name, params, reason, evp):
    with refused(f"bad parameter.*{reason}"):
        evp.generate(name, **params)


def test_an_import_needs_a_half(evp):
    with refused("needs pub or priv"):
        evp.from_data("KL2519")
    with refused("EVP_PKEY_fromdata: $"):
        evp.from_data("X25519", PUBLIC, priv=bytes(32))
    with refused("no domain parameters"):
        evp.from_data("KL2519", PARAMETERS)


@each([table.GROUP["KL2663"], table.SIGNATURES[0]])
def test_a_short_buffer_gets_no_part_of_a_key(row, evp):
    key = evp.generate(row.name)
    for half, size in ("private", row.private_size), ("public", row.public_size):
        buffer = blank(size - 1)
        assert not evp.status(f"EVP_PKEY_get_raw_{half}_key", key.address, buffer, word(size - 1))
        assert buffer == blank(size - 1)


@each(WITH_FILES)
def test_before_3_5_a_keys_id_is_its_nid(row, evp):
    nid = evp.status("OBJ_txt2nid", row.oid) if BUILD.openssl_version < (3, 5) else -1
    key = evp.generate(row.name)
    for other in key, evp.decode(key.encode(PUBLIC, "PEM")):
        assert evp.status("EVP_PKEY_get_id", other.address) == nid != 0
    assert evp.errors() == ""


def secure_heap_of(conf, name):
    with Crypto(conf) as evp:
        evp.do("CRYPTO_secure_malloc_init", 2**16, 16)
        evp.generate(name)  # the generators go there too
        before = evp.call("CRYPTO_secure_used")
        evp.generate(name)
        return evp.call("CRYPTO_secure_used") - before


def test_a_key_takes_the_secure_heap_that_stocks_does():
    for name, size in ("X25519", 32), ("X448", 64):
        assert secure_heap_of(BUILD.dropin_conf, name) == secure_heap_of(STOCK, name) == size
    assert secure_heap_of(BUILD.conf, "KL2519") == 32


def test_the_quick_call_knows_new_names_from_3_5(evp):
    key = outcome(evp.new_key, "EVP_PKEY_Q_keygen", None, None, "KL2519")
    assert (key is not None) == (BUILD.openssl_version >= (3, 5))
