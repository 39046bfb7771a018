"""Our X25519 and X448 beside the default provider's: the same calls, in a process each."""

import struct

from support.build import BUILD
from support.exchanges import awkward_exchanges
from support.vectors import cases

from . import der
from .bridge import TEXT
from .evp import KEYPAIR, PARAMETERS, PUBLIC, outcome
from .rows import STANDARD_GROUPS, each

PRIVATE_ONLY, PUBLIC_ONLY = 1, 2

each_curve = each(STANDARD_GROUPS)


def describe(key):
    """Everything that a caller can learn of a key."""
    c = key.crypto
    checks = "check", "public_check", "private_check", "pairwise_check", "param_check"
    return (
        key.sizes,
        [c.status(f"EVP_PKEY_get_{kind}", key.address) for kind in ("id", "base_id")],
        c.string(c.call("EVP_PKEY_get0_type_name", key.address)),
        [outcome(key.octets, name) for name in ("priv", "pub", "encoded-pub-key")],
        [outcome(key.check, kind) for kind in checks],
        [outcome(key.exported, selection) for selection in (KEYPAIR, PUBLIC, PARAMETERS)],
        [outcome(key.encode, s, form) for s in (KEYPAIR, PUBLIC) for form in ("PEM", "TEXT")],
    )


@each_curve
def test_who_serves(row, dropin_evp, stock_evp):
    pair = cases(row.name, "dh")[0]
    for crypto, provider in (dropin_evp, "kummer"), (stock_evp, "default"):
        keys = [
            crypto.generate(row.name),
            crypto.private(row.name, pair.private),
            crypto.new_key("EVP_PKEY_Q_keygen", None, None, row.name),
        ]
        assert {key.provider for key in keys} == {provider}
        keys.append(crypto.decode(der.pkcs8(row.oid, pair.private)))
        for key in keys:
            assert crypto.provider_of("EVP_PKEY_CTX", key.exchange(keys[0])) == provider


def agree(crypto, name, private, public):
    return crypto.private(name, private).derive(crypto.public(name, public))


@each_curve
def test_random_and_odd_values(row, alike, rng):
    size, p = row.public_size, row.field.size
    odd = [0, 1, 2, p - 1, p, p + 1, 2 * p - 1, 2 * p, 2 ** (8 * size - 1), -1, 4 * row.order]
    values = [(value % 256**size).to_bytes(size, "little") for value in odd]
    values += [case.peer for case in cases(row.name, "dh_refused")]
    pairs = [(rng.randbytes(size), rng.randbytes(size)) for _ in range(50)]
    pairs += [pair for v in values for pair in ((v, pairs[0][1]), (pairs[0][0], v))]
    secrets = [alike(lambda c, pair=pair: agree(c, row.name, *pair)) for pair in pairs]
    assert all(secrets[:50]) and None in secrets
    for value in values:
        alike(lambda c, value=value: describe(c.private(row.name, value)))
        alike(lambda c, value=value: describe(c.public(row.name, value)))


@each_curve
def test_imports(row, alike, rng):
    pair = cases(row.name, "dh")[1]
    for params in (
        {},
        {"priv": pair.private},
        {"pub": pair.public},
        {"priv": pair.private, "pub": pair.public},
        {"priv": pair.private, "pub": rng.randbytes(row.public_size)},
        {"priv": pair.private, "pub": b""},
        {"priv": b"", "pub": pair.public},
        {"pub": "text".center(row.public_size)},
        {"pub": pair.public, "unknown": 1},
    ):
        for selection in KEYPAIR, PUBLIC, PARAMETERS, PRIVATE_ONLY, PUBLIC_ONLY:
            if params.keys() == {"priv"} and not selection & PRIVATE_ONLY:
                continue  # OpenSSL 4.0.1's own code crashes; test_keys.py has ours
            alike(lambda c, s=selection, p=params: describe(c.from_data(row.name, s, **p)))


@each_curve
def test_parameters_and_shares(row, alike):
    public = cases(row.name, "dh")[1].public
    assert alike(lambda c: c.parameters(row.name).sizes)
    for group in row.name, row.name.lower(), "P-256":
        alike(lambda c, group=group: c.parameters(row.name, group=group).sizes)
    for share in public, public[1:], b"":
        alike(lambda c, share=share: describe(c.parameters(row.name).set_share(share)))
        alike(lambda c, share=share: describe(c.generate(row.name).set_share(share)))
    for kind in "gettable", "settable":
        call = f"EVP_PKEY_{kind}_params"
        alike(lambda c, call=call: c.param_names(c.call(call, c.generate(row.name).address)))


@each_curve
def test_an_empty_key_shows_zeros(row, alike):
    assert alike(lambda c: c.parameters(row.name).octets("pub")) == bytes(row.public_size)


@each_curve
def test_new_keys_are_stored_clamped(row, dropin_evp, stock_evp):
    for crypto in dropin_evp, stock_evp:
        for _ in range(20):
            key = int.from_bytes(crypto.generate(row.name).private, "little")
            assert key == row.scalar(key)


@each_curve
def test_the_older_calls(row, alike):
    pair = cases(row.name, "dh")[1]

    def through_nids(c):
        nid, size = c.status("OBJ_sn2nid", row.name), row.private_size
        key = c.new_key("EVP_PKEY_new_raw_private_key", nid, None, pair.private, size)
        peer = c.new_key("EVP_PKEY_new_raw_public_key", nid, None, pair.peer, size)
        sink = c.sink()
        c.do("i2d_PrivateKey_bio", sink, key.address)
        c.do("EVP_PKEY_print_private", sink, key.address)
        return key.derive(peer), c.drain(sink), describe(key.copy())

    assert alike(through_nids)[0] == pair.shared


@each_curve
def test_the_kem(row, alike, rng):
    BUILD.require_openssl(3, 2, "the default provider's DHKEM")
    pair, size = cases(row.name, "dh")[1], row.private_size
    for ikm in rng.randbytes(size), rng.randbytes(200), rng.randbytes(size - 1):
        alike(lambda c, ikm=ikm: describe(c.generate(row.name, dhkem_ikm=ikm)))
        for public in pair.public, bytes(size):
            params = {"operation": "DHKEM", "ikme": ikm}
            alike(lambda c, k=public, p=params: c.public(row.name, k).encapsulate(**p))
    for enc in pair.peer, b"\xff" * size, bytes(size), pair.peer[1:]:
        alike(lambda c, e=enc: c.private(row.name, pair.private).decapsulate(e, operation="DHKEM"))


ITERATED = {  # RFC 7748, section 5.2: after 1 round and after 1,000
    "X25519": (
        "422c8e7a6227d7bca1350b3e2bb7279f7897b87bb6854b783c60e80311ae3079",
        "684cf59ba83309552800ef566f2f4d3c1c3887c49360e3875f2eb94d99532c51",
    ),
    "X448": (
        "3f482c8a9f19b01e6c46ee9711d9dc14fd4bf67af30765c2ae2b846a"
        "4d23a8cd0db897086239492caf350b51f833868b9bc2b3bca9cf4113",
        "aa3b4749d55b9daf1e5b00288826c467274ce3ebbdd5c17b975e09d4"
        "af6c67cf10d087202db88286e2b79fceea3ec353ef54faa26e219f38",
    ),
}


@each_curve
def test_rfc_7748(row, dropin_evp):
    k = u = row.base.to_bytes(row.public_size, "little")
    results = []
    for _ in range(1000):
        k, u = agree(dropin_evp, row.name, k, u), k
        results.append(k.hex())
    assert (results[0], results[-1]) == ITERATED[row.name]


@each_curve
def test_awkward_exchanges(row, alike):
    def from_files(c, case):
        key = c.decode(der.pkcs8(row.oid, case.private), row.name, "DER", KEYPAIR)
        return key.derive(c.decode(der.spki(row.oid, case.peer), row.name, "DER", PUBLIC))

    for index, case in enumerate(awkward_exchanges(row.name)):
        expected = case.shared if isinstance(case.shared, bytes) else None
        assert alike(lambda c, x=case: agree(c, row.name, x.private, x.peer)) == expected, case.why
        if index % 16 == 0:  # reading files is slow
            assert alike(lambda c, x=case: from_files(c, x)) == expected, case.why


@each_curve
def test_a_string_of_size_0_is_a_c_string(row, dropin_evp):
    """As Node passes the KEM's operation."""
    c = dropin_evp

    def unsized(name, text):
        rows = (c.keep(name), TEXT, c.keep(text), 0, 0), (0,) * 5
        return b"".join(struct.pack("NINNN", *row) for row in rows)

    sending = c.generate(row.name).context("encapsulate_init", unsized("operation", "DHKEM"))
    assert c.outputs("EVP_PKEY_encapsulate", sending, count=2)
    making = c.context(row.name)
    c.do("EVP_PKEY_keygen_init", making)
    assert c.status("EVP_PKEY_CTX_set_params", making, unsized("group", row.name)) == 1
    assert c.status("EVP_PKEY_CTX_set_params", making, unsized("group", "P-256")) == 0
