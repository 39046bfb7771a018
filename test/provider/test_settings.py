"""The settings in the provider's section."""

from contextlib import closing

import pytest

from generator import table
from model import GROUPS
from support.build import BUILD
from support.vectors import cases

from . import wire
from .configurations import offering, with_setting
from .evp import OURS, Crypto, outcome
from .peers import reversing, shake_hands
from .rows import WITH_FILES
from .test_loading import LISTS, listed

# ---- algorithms ----


def test_what_is_left_out_has_no_oid_group_or_scheme(openssl, stock, tmp_path):
    some = openssl.under(offering(tmp_path, "KL2519"))
    with Crypto(some.conf) as evp:
        known = {row.name for row in WITH_FILES if evp.status("OBJ_txt2nid", row.oid)}
    assert known == {"KL2519"}
    assert wire.client_hello(some) == wire.client_hello(stock)
    assert "KL2663" in some.refuses("s_client", "-groups", "KL2663").stderr


def test_a_hybrid_works_without_its_group_on_offer(tmp_path):
    BUILD.require_openssl(3, 5, "ML-KEM")
    with Crypto(offering(tmp_path, "KL2519MLKEM768"), OURS) as evp:
        key = evp.generate("KL2519MLKEM768")
        ciphertext, secret = key.encapsulate()
        assert key.decapsulate(ciphertext) == secret and outcome(evp.generate, "KL2519") is None


# ---- key_files ----


@pytest.mark.parametrize("kind", LISTS)
def test_without_key_files_only_the_groups_are_left(kind, openssl, tmp_path):
    groups = {row.name for row in LISTS[kind] if row not in table.SIGNATURES}
    standard = {"X25519", "X448", "Ed25519", "Ed448"}
    expected = groups & standard if kind in ("encoders", "decoders") else groups
    assert listed(openssl.under(with_setting(tmp_path, "key_files = no")), kind) == expected


def test_without_key_files_the_client_hello_is_stocks(openssl, stock, tmp_path):
    plain = openssl.under(with_setting(tmp_path, "key_files = No"))
    assert wire.client_hello(plain) == wire.client_hello(stock)
    assert (
        b"PRIVATE KEY" in plain("genpkey", "-algorithm", "X25519", "-propquery", f"?{OURS}").stdout
    )
    plain.refuses("genpkey", "-algorithm", "KL2519")
    openssl.under(with_setting(tmp_path, "key_files = yes"))("genpkey", "-algorithm", "KL2519")


# ---- code_points ----


def test_a_group_answers_at_its_new_code_point_alone(openssl, certificate, stock_evp, tmp_path):
    moved = openssl.under(with_setting(tmp_path, "code_points = kl2519 : 0xFE42"))
    group, private = GROUPS["KL2519"], bytes(range(32))
    with reversing(moved, certificate, "-groups", "KL2519") as server:
        shake_hands(server, moved, "-groups", "KL2519")
        assert server.connect(openssl, "-groups", "KL2519", check=False).status != 0
        with closing(wire.Client(server.port, stock_evp)) as client:
            client.finish(group.shared(private, client.offer(0xFE42, group.public(private))))


def test_groups_may_trade_places_and_hybrids_and_schemes_may_move(openssl, tmp_path):
    moves = "KL2519:0xFEC2, KL2663:65216, KL2519MLKEM768:0x2F42, SchnorrQ:0xFEC1"
    moved = openssl.under(with_setting(tmp_path, f"code_points = {moves}"))
    groups = {"KL2519": 0xFEC2, "KL2663": 0xFEC0, "FourQ": 0xFED2}
    if BUILD.openssl_version >= (3, 5):
        groups["KL2519MLKEM768"] = 0x2F42
    hello = wire.client_hello(moved, "-groups", ":".join(groups))
    assert wire.code_points(hello[wire.GROUPS]) == list(groups.values())
    schemes = {0xFEC1, 0xFE63} & set(wire.code_points(hello[wire.SCHEMES]))
    assert schemes == ({0xFEC1} if BUILD.openssl_version >= (3, 2) else set())


def test_the_kem_keeps_its_id(tmp_path):
    case = cases("KL2519", "kem")[0]
    with Crypto(with_setting(tmp_path, "code_points = KL2519:0xFE42"), OURS) as evp:
        assert evp.private("KL2519", case.private).decapsulate(case.enc) == case.secret


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("algorithms = KL2519, KL9", 'unknown algorithm "KL9" in kummer\'s algorithms'),
        ("algorithms = KL2519 FourQ", "unknown"),
        ("algorithms = ,", "algorithms setting is empty"),
        ("key_files = maybe", 'key_files setting must be yes or no, not "maybe"'),
        ("code_points = ,", "code_points setting is empty"),
        ("code_points = KL9:0xFE42", 'unknown algorithm "KL9" in kummer\'s code_points'),
        *(
            (
                f"code_points = KL2519{rest}",
                f'"KL2519{rest}" in kummer\'s code_points setting is not',
            )
            for rest in ("", ":", ":0x", ":FE42", ":0x1FE42", ":-2", ":0xFE42x", ":" + "9" * 30)
        ),
        ("code_points = X25519:0xFE42", "would move a standard algorithm"),
        ("code_points = KL2519:0xFE42, KL2519:0xFE43", "for the second time"),
        ("code_points = KL2519:0xFEC1", "KL2519:0xFEC1 in kummer's code_points setting is already"),
        ("code_points = KL2519:0xFE42, FourQ:0xFE42", "taken, by FourQ"),
        ("code_points = KL2519:0xFED3", "taken, by KL2519MLKEM768"),
        ("code_points = KL2519:29", "taken, by X25519"),
        ("code_points = KL2519:23", "taken, by the standard"),
        ("code_points = KL2519:0x11EC", "taken, by the standard"),
        ("code_points = KL2519:0xFAFA", "GREASE"),
        ("code_points = SchnorrQ:0xFE60", "taken, by qDSA-KL2519"),
        ("code_points = SchnorrQ:0x0403", "taken, by the standard"),
    ],
)
def test_a_bad_setting_stops_the_load(setting, message, openssl, tmp_path):
    result = openssl.under(with_setting(tmp_path, setting)).refuses(
        "genpkey", "-algorithm", "KL2519"
    )
    assert message in result.stderr and "the provider is not loaded" in result.stderr
    assert result.stdout == b""


def test_no_code_point_that_openssl_sends_can_be_taken(openssl, stock, tmp_path):
    hello = wire.client_hello(stock)
    for name, extension in ("KL2519", wire.GROUPS), ("SchnorrQ", wire.SCHEMES):
        for number in wire.code_points(hello[extension]):
            moved = openssl.under(with_setting(tmp_path, f"code_points = {name}:{number}"))
            assert "already taken" in moved("list", "-providers", check=False).stderr
