"""Our Ed25519 and Ed448 beside the default provider's: the same calls, in a process each."""

from itertools import product

import pytest

from generator import table
from model import EDDSA
from support.build import BUILD
from support.eddsa import RFC_8032, awkward_cases, prehash

from . import der
from .bridge import blank, value_of, word
from .configurations import TRACE, traced
from .evp import KEYPAIR, PUBLIC, Crypto, outcome
from .rows import each
from .test_dropin_keys import describe

each_scheme = each(table.EDDSA)
INSTANCES = "Ed25519", "Ed25519ctx", "Ed25519ph", "Ed448", "Ed448ph"
MESSAGE = bytes(range(64))


def private_of(row):
    return bytes(range(row.private_size))


def sign(key, message, **params):
    context = key.digest_context("Sign", **params)
    return key.crypto.outputs("EVP_DigestSign", context, message, len(message))


def verify(key, message, signature, **params):
    arguments = signature, len(signature), message, len(message)
    return key.crypto.status("EVP_DigestVerify", key.digest_context("Verify", **params), *arguments)


@each_scheme
def test_who_serves(row, dropin_evp, stock_evp):
    for crypto, provider in (dropin_evp, "kummer"), (stock_evp, "default"):
        keys = [
            crypto.generate(row.name),
            crypto.private(row.name, private_of(row)),
            crypto.new_key("EVP_PKEY_Q_keygen", None, None, row.name),
        ]
        assert {key.provider for key in keys} == {provider}
        for key in *keys, crypto.decode(der.pkcs8(row.oid, private_of(row))):
            context = crypto.call("EVP_MD_CTX_get_pkey_ctx", key.digest_context("Sign"))
            assert crypto.provider_of("EVP_PKEY_CTX", context) == provider


@pytest.mark.parametrize("vector", RFC_8032, ids=lambda vector: vector.instance)
def test_rfc_8032(vector, alike):
    params = {}
    if vector.context or vector.prehashed:
        BUILD.require_openssl(3, 2, "EdDSA's variants")
        params = {"instance": vector.instance, "context_string": vector.context}

    def both(crypto):
        key = crypto.private(vector.name, vector.private)
        checker = crypto.public(vector.name, key.public)
        return sign(key, vector.message, **params), verify(
            checker, vector.message, vector.signature, **params
        )

    assert alike(both) == (vector.signature, 1)


@each_scheme
def test_random_keys_and_messages(row, alike, rng):
    for size in range(0, 400, 17):
        private, message = rng.randbytes(row.private_size), rng.randbytes(size)
        assert alike(lambda c, p=private, m=message: sign(c.private(row.name, p), m))


@each_scheme
def test_awkward_signatures_get_the_same_verdicts_and_errors(row, dropin_evp, stock_evp):
    cases, queued = awkward_cases(row.name), {dropin_evp: [], stock_evp: []}
    for crypto in queued:
        keys = {text: crypto.public(row.name, text) for text in {case.public for case in cases}}
        for case in cases:
            assert verify(keys[case.public], case.message, case.signature) == case.valid, case
            queued[crypto].append(crypto.call("ERR_peek_error"))
            crypto.call("ERR_clear_error")
    assert queued[dropin_evp] == queued[stock_evp]


@each_scheme
def test_keys(row, alike):
    private, size = private_of(row), row.public_size
    public, strange = EDDSA[row.name].public(private), b"\xff" * size
    halves = [{}, {"priv": private}, {"pub": public}, {"pub": strange}, {"priv": private[1:]}]
    halves += [{"priv": private, "pub": other} for other in (public, strange, public[1:], b"")]
    for params, selection in product(halves, (KEYPAIR, PUBLIC)):
        if selection == PUBLIC and set(params) == {"priv"} and BUILD.openssl_version >= (4, 0):
            continue  # the default provider crashes
        alike(lambda c, p=params, s=selection: describe(c.from_data(row.name, s, **p)))
        alike(lambda c, p=params, s=selection: describe(c.from_data(row.name, s, **p).copy()))

    def whole(crypto):
        key, read = crypto.private(row.name, private), crypto.decode(der.pkcs8(row.oid, private))
        digest = blank(32)
        return (
            key.matches(read),
            read.matches(key),
            key.matches(crypto.generate(row.name)),
            crypto.status("EVP_PKEY_get_default_digest_name", key.address, digest, len(digest)),
            digest,
            crypto.status("EVP_PKEY_can_sign", key.address),
            crypto.status("EVP_PKEY_set_params", key.address, crypto.params({"pub": strange})),
            crypto.status("EVP_PKEY_set1_encoded_public_key", key.address, strange, size),
            [
                crypto.param_names(crypto.call(f"EVP_PKEY_{kind}_params", key.address))
                for kind in ("gettable", "settable")
            ],
            key.public,
        )

    assert alike(whole)[:3] == (True, True, False)


@each_scheme
def test_generation(row, alike, dropin_evp):
    for params in {}, {"group": row.name}, {"properties": "?fips=no"}, {"dhkem_ikm": bytes(64)}:
        alike(lambda c, p=params: c.generate(row.name, **p).check())
    key = dropin_evp.generate(row.name)
    assert key.public == EDDSA[row.name].public(key.private)


@each_scheme
def test_signing_ignores_a_public_half_that_was_given(row, dropin_evp):
    """OpenSSL would hash the wrong half into the signature, and two such reveal the key."""
    private, scheme = private_of(row), EDDSA[row.name]
    key = dropin_evp.from_data(row.name, priv=private, pub=scheme.public(private[::-1]))
    assert sign(key, MESSAGE) == sign(key.copy(), MESSAGE) == scheme.sign(private, MESSAGE)


@each_scheme
def test_keys_are_prepared_only_when_they_are_used(row):
    private = private_of(row)
    with Crypto(BUILD.dropin_conf, env=TRACE) as crypto:
        key = crypto.from_data(row.name, priv=private, pub=EDDSA[row.name].public(private))
        assert not traced(crypto.log)
        signature = sign(key, MESSAGE)
        counts = []
        for _ in range(6):
            before = crypto.call("allocations")
            assert verify(key, MESSAGE, signature) == 1
            counts.append(crypto.call("allocations") - before)
        assert [count - counts[5] for count in counts[1:]] in (
            [1, 0, 0, 0, 0],
            [0, 0, 1, 0, 0],
        )  # the table


@each_scheme
@pytest.mark.parametrize("megabytes", [10, pytest.param(100, marks=pytest.mark.full)])
def test_a_long_message_is_read_in_place(row, megabytes, dropin_evp, stock_evp):
    """So memory does not grow with it, and time grows only as the hash's does."""
    key, counts = dropin_evp.private(row.name, private_of(row)), []
    for message in b"first", b"short", bytes(megabytes * 10**6):
        before = dropin_evp.call("allocations")
        signature = sign(key, message)
        assert verify(key, message, signature) == 1
        counts.append(dropin_evp.call("allocations") - before)
    assert counts[1] == counts[2]
    assert verify(stock_evp.public(row.name, key.public), message, signature) == 1


@each_scheme
def test_what_the_digest_calls_refuse(row, alike):
    def attempts(c):
        key = c.private(row.name, private_of(row))
        public, good = c.public(row.name, key.public), sign(key, MESSAGE)
        short, size = blank(row.signature_size), word(row.signature_size - 1)
        whole = MESSAGE, len(MESSAGE)
        again, copy = key.digest_context("Sign"), c.new("EVP_MD_CTX_new", free="EVP_MD_CTX_free")
        c.do("EVP_MD_CTX_copy_ex", copy, again)
        c.do("EVP_DigestSignInit", again, None, None, None, None)
        return (
            [c.outputs("EVP_DigestSign", context, *whole) == good for context in (again, copy)],
            [
                bool(outcome(key.digest_context, "Sign", name))
                for name in ("", "SHA512", "SHAKE256")
            ],
            bool(outcome(public.digest_context, "Sign")),
            outcome(sign, public, MESSAGE),
            c.status("EVP_DigestSign", key.digest_context("Sign"), short, size, *whole),
            short,
            c.status("EVP_DigestSignUpdate", key.digest_context("Sign"), *whole),
            c.status("EVP_DigestVerifyUpdate", key.digest_context("Verify"), *whole),
            [c.status(f"EVP_PKEY_{name}_init", key.context()) for name in ("sign", "verify")],
            c.status("EVP_PKEY_derive_init", key.context()),
        )

    assert alike(attempts)[0] == [True, True]


@each_scheme
def test_a_context_s_parameters(row, alike):
    def parameters(c):
        key = c.private(row.name, private_of(row))
        context = c.call("EVP_MD_CTX_get_pkey_ctx", key.digest_context("Sign"))
        request = c.params({"algorithm_id": bytes(16)})
        answer = bytearray(request)
        c.do("EVP_PKEY_CTX_get_params", context, answer)
        return (
            c.read(value_of(answer[16:24]), value_of(answer[32:40])),
            [
                c.param_names(c.call(f"EVP_PKEY_CTX_{kind}_params", context))
                for kind in ("gettable", "settable")
            ],
            c.status("EVP_PKEY_CTX_set_params", context, c.params({"digest": "SHA512"})),
        )

    assert alike(parameters)[0] == der.algorithm(row.oid)


def settings():
    names = [{}, *({"instance": name} for name in (*INSTANCES, "ED25519PH", "none", "x" * 99, 1))]
    contexts = [{}, *({"context_string": text} for text in (b"", b"a", bytes(255), bytes(256), 1))]
    return [name | context for name, context in product(names, contexts)]


@each_scheme
def test_instances_and_contexts(row, alike):
    """3.0 ignores them all."""

    def attempt(c, params):
        key = c.private(row.name, private_of(row))
        plain, signature = sign(key, MESSAGE), outcome(sign, key, MESSAGE, **params)
        return signature, [verify(key, MESSAGE, s, **params) for s in (plain, signature or plain)]

    found = [alike(lambda c, params=params: attempt(c, params)) for params in settings()]
    signatures = {result[0] for result in found if result and result[0]}
    assert len(signatures) == (6 if BUILD.openssl_version >= (3, 2) else 1)


@each_scheme
@pytest.mark.parametrize("init", ["init_ex2", "message_init"])
@pytest.mark.parametrize("instance", INSTANCES)
def test_instances_by_name(row, init, instance, alike, dropin_evp):
    BUILD.require_openssl(3, 4, "the message API")

    def fetch(c):
        return c.new("EVP_SIGNATURE_fetch", None, instance, None, free="EVP_SIGNATURE_free")

    def attempt(c, params, later, message):
        key, whole = c.private(row.name, private_of(row)), (message, len(message))
        signing, checking = (
            key.context(f"{direction}_{init}", fetch(c), c.params(params))
            for direction in ("sign", "verify")
        )
        taken = [
            c.status("EVP_PKEY_CTX_set_params", x, c.params(later)) for x in (signing, checking)
        ]
        signature = c.outputs("EVP_PKEY_sign", signing, *whole)
        return (
            taken,
            signature,
            c.status("EVP_PKEY_verify", checking, signature, len(signature), *whole),
            c.param_names(c.call("EVP_PKEY_CTX_settable_params", signing)),
            c.status("EVP_PKEY_sign_message_update", signing, *whole),
        )

    assert dropin_evp.provider_of("EVP_SIGNATURE", fetch(dropin_evp)) == "kummer"
    choices = {}, {"context_string": b"a"}, {"instance": f"{row.name}ph"}
    cases = product(choices, choices, (prehash(row.name, b"abc"), b"abc"))
    found = [alike(lambda c, case=case: attempt(c, *case)) for case in cases]
    assert any(found) == instance.startswith(row.name)
    assert all(result[2] == 1 for result in found if result)
