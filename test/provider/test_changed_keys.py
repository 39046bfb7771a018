"""A key that changes after it was used must never give its old secret."""

from itertools import product

import pytest

from support.build import BUILD
from support.vectors import cases

from . import der
from .configurations import OPENSSL_LEAKS, edited, with_another_libcrypto
from .evp import KEYPAIR, PUBLIC, Crypto, outcome, refused
from .rows import STANDARD_GROUPS, each

DEFAULT = "provider=default"
STALE = "cannot change once OpenSSL has copied it"

each_curve = each(STANDARD_GROUPS)


def asking(query, crypto, function, *arguments):
    crypto.query = query
    try:
        return function(*arguments)
    finally:
        crypto.query = None


@pytest.mark.parametrize("conf", ["conf", "dropin_conf", "tls_conf"])
@pytest.mark.parametrize("form", ["DER", "PEM"])
@each_curve
def test_keys_from_files(row, form, conf):
    first, second = cases(row.name, "dh")[:2]

    def load(c, label, data):
        return c.decode(data if form == "DER" else der.pem(label, data))

    with Crypto(getattr(BUILD, conf)) as c:
        own = load(c, "PRIVATE KEY", der.pkcs8(row.oid, second.private))
        peer = load(c, "PUBLIC KEY", der.spki(row.oid, first.peer))
        assert {own.provider, peer.provider} == {"default" if conf == "conf" else "kummer"}
        started = own.exchange(peer)
        assert c.outputs("EVP_PKEY_derive", started) != second.shared
        peer.set_share(second.peer)
        assert own.derive(peer) == c.outputs("EVP_PKEY_derive", started) == second.shared
        assert peer.matches(c.public(row.name, second.peer))
        own.set_share(second.public)
        with refused("missing key"):
            own.derive(peer)
        with refused("missing key"):
            c.outputs("EVP_PKEY_derive", started)


@each_curve
def test_a_key_is_ours_even_if_its_structure_is_misnamed(row, dropin_evp):
    c, case = dropin_evp, cases(row.name, "dh")[0]
    files = [
        der.pem("PRIVATE KEY", der.pkcs8(row.oid, case.private)),
        der.pem("PUBLIC KEY", der.spki(row.oid, case.peer)),
    ]
    for data, name, form in product(files, (None, row.name), (None, "PEM")):
        key = outcome(c.decode, data, name, form, structure="type-specific")
        assert key is None or key.provider == "kummer"


@each_curve
def test_a_spare_decoder_lets_no_misnamed_file_be_decrypted(row, dropin_evp, stock_evp):
    def is_read(c, structure):
        return outcome(c.decode, data, row.name, "DER", KEYPAIR, b"word", structure) is not None

    data = stock_evp.generate(row.name).encode(KEYPAIR, "DER", None, "AES-128-CBC", b"word")
    assert is_read(dropin_evp, None)
    assert is_read(dropin_evp, "PrivateKeyInfo") == is_read(stock_evp, "PrivateKeyInfo")


@each_curve
def test_a_key_of_the_default_providers(row, dropin_evp):
    c, (first, second) = dropin_evp, cases(row.name, "dh")[:2]
    own = asking(DEFAULT, c, c.private, row.name, first.private)
    peer = asking(DEFAULT, c, c.public, row.name, first.peer)
    old = c.public(row.name, first.peer)
    assert own.derive(peer) == first.shared and peer.matches(old)
    peer.set_share(first.peer)  # no change
    assert own.derive(peer) == first.shared
    peer.set_share(second.peer)
    with refused(STALE):
        own.derive(peer)
    assert not peer.matches(old)
    assert c.private(row.name, second.private).derive(peer.copy()) == second.shared
    assert own.derive(old) == first.shared
    own.set_share(first.public)
    with refused(STALE):
        own.derive(old)


@pytest.mark.parametrize("own_libcrypto", [False, True])
@each_curve
def test_a_key_of_ours_in_the_default_provider(row, own_libcrypto, tmp_path):
    conf, env, (first, second) = BUILD.dropin_conf, {}, cases(row.name, "dh")[:2]
    if own_libcrypto:
        module, env = with_another_libcrypto(tmp_path)
        conf = edited(tmp_path / "other.cnf", conf, (str(BUILD.module), str(module)))
    with Crypto(conf, env=env | OPENSSL_LEAKS if own_libcrypto else env) as c:
        own, peer = c.private(row.name, first.private), c.decode(der.spki(row.oid, first.peer))
        assert peer.provider == "kummer"
        assert peer.encode(PUBLIC, "DER") == der.spki(row.oid, first.peer)
        assert own_libcrypto or peer.exported(KEYPAIR) == {"pub"}
        peer.set_share(second.peer).set_share(first.peer)  # those made no copy
        assert asking(DEFAULT, c, own.derive, peer, False) == first.shared
        with refused(STALE):
            peer.set_share(second.peer)
        assert peer.public == first.peer
        own, peer = c.private(row.name, second.private), peer.copy().set_share(second.peer)
        assert asking(DEFAULT, c, own.derive, peer, False) == second.shared


@each_curve
def test_a_caller_who_asks_for_the_default_providers_key_gets_it(row, dropin_evp):
    BUILD.require_openssl(3, 5, "a query that chooses among decoders")
    c, data = dropin_evp, der.spki(row.oid, cases(row.name, "dh")[0].peer)
    key = c.new_key("d2i_PUBKEY_ex", None, c.pointer_to(data), len(data), None, DEFAULT)
    assert key.provider == "default"
