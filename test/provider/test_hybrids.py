"""The hybrid groups, against their halves."""

import pytest

from generator import table
from model import number, octets
from support.build import BUILD

from .evp import KEYPAIR, PUBLIC, outcome, refused
from .rows import each

SIZES = {"KL2519MLKEM768": (1216, 1120, 64), "KL5211MLKEM1024": (1634, 1634, 98)}

pytestmark = each(table.HYBRIDS)


@pytest.fixture
def hybrid(row, evp):
    BUILD.require_openssl(3, 5, "ML-KEM")
    return evp.generate(row.name)


def split(row, data):
    return data[: -row.group.public_size], data[-row.group.public_size :]


def test_it_is_offered_just_where_openssl_has_ml_kem(row, evp):
    assert (outcome(evp.generate, row.name) is not None) == (BUILD.openssl_version >= (3, 5))


def test_sizes(row, hybrid):
    ciphertext, secret = hybrid.encapsulate()
    assert (len(hybrid.octets("encoded-pub-key")), len(ciphertext), len(secret)) == SIZES[row.name]
    assert hybrid.sizes[1:] == (row.security_bits, len(ciphertext))


def test_a_peers_key_has_the_same_sizes(row, hybrid, evp, stock_evp):
    assert hybrid.sizes[0] == stock_evp.generate(row.kem).sizes[0]
    assert evp.parameters(row.name).set_share(hybrid.public).sizes == hybrid.sizes


def test_the_halves_decapsulate_what_the_hybrid_encapsulates(row, hybrid, evp, stock_evp):
    lattice, curve = stock_evp.generate(row.kem), evp.generate(row.group.name)
    peer = evp.parameters(row.name).set_share(lattice.public + curve.public)
    ciphertext, secret = peer.encapsulate()
    first, share = split(row, ciphertext)
    assert secret == lattice.decapsulate(first) + curve.derive(evp.public(row.group.name, share))
    assert ciphertext != peer.encapsulate()[0]

    composed = evp.private(row.name, lattice.private + curve.private)
    assert composed.decapsulate(ciphertext) == secret and composed.matches(peer)


def test_the_hybrid_decapsulates_what_the_halves_encapsulate(row, hybrid, evp, stock_evp):
    lattice, share = split(row, hybrid.public)
    ciphertext, first = stock_evp.public(row.kem, lattice).encapsulate()
    ephemeral = evp.generate(row.group.name)
    second = ephemeral.derive(evp.public(row.group.name, share))
    assert hybrid.decapsulate(ciphertext + ephemeral.public) == first + second


def test_a_context_follows_both_halves_of_a_changed_key(row, hybrid, evp):
    key = evp.generate(row.name)
    ciphertext = key.encapsulate()[0]
    sending, receiving = key.kem("encapsulate"), key.kem("decapsulate")
    key.set_share(hybrid.public)
    with refused("no private key"):
        evp.outputs("EVP_PKEY_decapsulate", receiving, ciphertext, len(ciphertext))
    ciphertext, secret = evp.outputs("EVP_PKEY_encapsulate", sending, count=2)
    assert hybrid.decapsulate(ciphertext) == secret


def test_keys(row, hybrid, evp):
    other = evp.generate(row.name)
    (lattice, curve), (other_lattice, other_curve) = (split(row, k.public) for k in (hybrid, other))
    assert hybrid.check() and hybrid.copy().private == hybrid.private
    assert hybrid.exported(KEYPAIR) == {"pub", "priv"} and hybrid.exported(PUBLIC) == {"pub"}
    assert evp.from_data(row.name, priv=hybrid.private, pub=hybrid.public).matches(hybrid)
    for mixed in lattice + other_curve, other_lattice + curve:
        assert not evp.public(row.name, mixed).matches(hybrid)
        with refused("does not match"):
            evp.from_data(row.name, priv=hybrid.private, pub=mixed)
    with refused("no private key"):
        evp.public(row.name, hybrid.public).decapsulate(hybrid.encapsulate()[0])
    with refused("no public key"):
        evp.parameters(row.name).encapsulate()


def test_a_refusal_in_either_half_fails_the_whole(row, hybrid, evp):
    size = row.group.public_size
    lattice, curve = split(row, hybrid.public)
    ciphertext = split(row, hybrid.encapsulate()[0])[0]
    for share, reason in (bytes(size), "small order"), (b"\xff" * size, "not fully reduced"):
        with refused(reason):
            evp.public(row.name, lattice + share).encapsulate()
        with refused(reason):
            hybrid.decapsulate(ciphertext + share)
    with refused(f"the {row.kem} part"):
        evp.public(row.name, b"\xff" * len(lattice) + curve)


def test_as_the_manual_warns_the_secret_does_not_bind_the_ciphertext(row, hybrid):
    ciphertext, secret = hybrid.encapsulate()
    lattice, share = split(row, ciphertext)
    inverse = octets(pow(number(share), -1, row.group.field.size), len(share))
    assert inverse != share and hybrid.decapsulate(lattice + inverse) == secret


def test_wrong_lengths(row, hybrid, evp):
    for load, good in (
        (lambda data: evp.public(row.name, data), hybrid.public),
        (lambda data: evp.private(row.name, data), hybrid.private),
        (hybrid.decapsulate, hybrid.encapsulate()[0]),
    ):
        for data in good[1:], b"\0" + good, good[-row.group.public_size :], b"\0":
            with refused("wrong length|invalid key length"):
                load(data)


def test_it_has_no_file_form(row, hybrid):
    for selection in KEYPAIR, PUBLIC:
        assert outcome(hybrid.encode, selection, "DER") is None
