"""Every public EVP_PKEY call, on the drop-in and on stock OpenSSL.

Arguments are made from each parameter's type, in every combination of the choices below. Both
sides must give the same result and outputs, and a call that succeeds must leave no more errors.
"""

import ctypes
import re
from itertools import product

import pytest

from generator import table
from support.build import BUILD
from support.commands import STOCK

from . import der
from .bridge import blank, value_of, word
from .configurations import OPENSSL_LEAKS, with_planted_module
from .evp import KEYPAIR, PARAMETERS, PUBLIC, Crypto, Key, outcome
from .prototypes import evp_pkey_functions
from .rows import STANDARD_GROUPS, key_pair

NOT_CALLED = {
    "(asn1|meth)_.*|get0_asn1|.*engine": "legacy tables of methods, which no provider sees",
    "CTX_(str2ctrl|hex2ctrl|md)": "for legacy methods alone",
    "(CTX_)?free": "each case ends with these",
    "assign|set1_(RSA|DSA|DH|EC_KEY)|new_(CMAC|mac)_key": "they make a key of another type",
    ".*_fp|CTX_set0_.*|CTX_(set_cb|get_keygen_info)|.*add1_attr.*": "they never reach a provider",
    "export|type_names_do_all": "they take a callback: todata and is_a are the same calls",
    "set_type_by_keymgmt|Q_keygen": "test_dropin_keys.py makes keys through both",
}
# These succeed where stock refuses.
ALLOWED_IN_ADDITION = {
    "(en|de)capsulate(_init)?|CTX_set_kem_op": "the KEM without `operation`, and on 3.0",
    "CTX_dup": "copying a KEM's context",
    "print_public": "the zeros of a key that has neither half",
}
RANDOM_OUTPUT = "generate", "keygen", "encapsulate"
ROOM = 256

KEYS = "imported", "from a file", "public", "parameters"
STATES = (
    None,
    *("keygen_init", "paramgen_init", "fromdata_init", "derive_init", "with a peer"),
    *(("encapsulate_init", "decapsulate_init") if BUILD.openssl_version >= (3, 2) else ()),
)
PARAMETER_NAMES = "pub", "priv", "encoded-pub-key", "bits", "group", "properties", "unknown"


class Maker:
    """Turns a choice into an argument, in one process."""

    def __init__(self, crypto, row):
        self.crypto, self.row, self.pair = crypto, row, key_pair(row)

    def key(self, kind):
        c, name = self.crypto, self.row.name
        match kind:
            case "imported":
                return c.private(name, self.pair.private)
            case "from a file":  # which stays the default provider's
                return c.decode(der.pkcs8(self.row.oid, self.pair.private), name, "DER", KEYPAIR)
            case "public":
                return c.public(name, self.pair.public)
            case "parameters":
                return c.parameters(name)
        return c.new_key("EVP_PKEY_new")

    def context(self, state):
        key = self.key("imported")
        if self.row in table.EDDSA and state not in STATES[:4]:
            direction = "Verify" if state == "with a peer" else "Sign"
            return self.crypto.call("EVP_MD_CTX_get_pkey_ctx", key.digest_context(direction))
        if state == "with a peer":
            return key.exchange(self.key("public"))
        kem = self.crypto.params({"operation": "DHKEM"}) if "capsulate" in (state or "") else None
        return key.context(state, kem)

    def params(self, which):
        halves = {"priv": self.pair.private, "pub": self.pair.public}
        texts = {"group": self.row.name, "properties": "", "operation": "DHKEM"}
        numbers = {"properties": 1, "group": 1}
        choices = {"halves": halves, "texts": texts, "numbers": numbers, "none": {}}
        return self.crypto.params(choices[which])


def choices(function, kind, name, row):
    """For one parameter: a label for each choice, and how a Maker makes it."""

    def each(labels, make):
        return [(label, lambda m, label=label: make(m, label)) for label in labels]

    def values(*labels):
        return each(labels, lambda _, label: label)

    match kind:
        case "EVP_PKEY*" | "const EVP_PKEY*":
            kinds = (*KEYS, "empty") if function == "copy_parameters" and name == "to" else KEYS
            return each(kinds, lambda m, label: m.key(label).address)
        case "EVP_PKEY_CTX*" | "const EVP_PKEY_CTX*":
            # OpenSSL 3.0 crashes if a context for making keys is set up again to use one.
            restarts = "_init" in function
            return each((None, "with a peer") if restarts else STATES, Maker.context)
        case "const OSSL_PARAM*" | "OSSL_PARAM*" if not function.endswith("get_params"):
            return each(("halves", "texts", "numbers", "none"), Maker.params)
        case "OSSL_PARAM*":
            return each(["none"], Maker.params)
        case "const char*" if name == "key_name":
            return values(*PARAMETER_NAMES)
        case "const char*" if re.search("prop", name):
            return values(None)
        case "const char*":
            return values(row.name, "group", "GENERIC-SECRET")
        case "const unsigned char*" | "const void*":
            return each(["key"], lambda m, _: m.pair.public)
        case "int" if name == "selection":
            return values(KEYPAIR, PUBLIC, PARAMETERS)
        case "int" if name in ("type", "id"):
            return each(["nid"], lambda m, _: m.crypto.status("OBJ_txt2nid", row.oid))
        case "int" if name == "len" and function == "set_type_str":
            return values(-1)
        case "int" | "uint64_t":
            return values(0, 1) if name == "validate_peer" else values(1)
        case "size_t":
            return values(row.public_size, row.public_size - 1)
        case "size_t*":
            return each([ROOM, 1], lambda _, size: word(size))
        case "unsigned char*" | "char*":
            return each(["room"], lambda *_: blank(ROOM))
        case "const EVP_MD*":
            return each(["SHA256"], lambda m, _: m.crypto.call("EVP_sha256"))
        case "BIGNUM*" | "const BIGNUM*":
            return each(["number"], lambda m, _: m.crypto.call("BN_new"))
        case "const ASN1_OBJECT*":
            return each(["oid"], lambda m, _: m.crypto.call("OBJ_nid2obj", 1))
        case "BIO*":
            return each(["sink"], lambda m, _: m.crypto.sink())
    if kind.endswith("**") or kind in ("int*", "void*", "X509_ALGOR*", "const X509_ALGOR*"):
        return each(["slot"], lambda *_: bytearray(ROOM))
    return values(None)


def summary(key):
    return key.sizes, outcome(key.octets, "priv"), outcome(key.check, "public_check")


def observe(maker, prototype, makes):
    """The call's result, whether it left an error, and what it did to its arguments."""
    c, name = maker.crypto, prototype.name
    arguments = [make(maker) for make in makes]
    c.call("ERR_clear_error")
    result = c.call(f"EVP_PKEY_{name}", *arguments)
    left_an_error, effects = c.call("ERR_peek_error") != 0, []
    if prototype.result == "const OSSL_PARAM*":
        result = c.param_names(result)
    elif prototype.result == "EVP_PKEY*" and result:
        result = summary(Key(c, result))
    elif prototype.result.endswith("*"):
        result = result != 0
    else:
        result = ctypes.c_int(result).value if prototype.result != "void" else None
    for (kind, _), argument in zip(prototype.parameters, arguments):
        if kind == "BIO*":
            effects.append(c.drain(argument))
        elif kind == "EVP_PKEY*":
            effects.append(summary(Key(c, argument)))
        elif kind.endswith("**"):
            effects.append(value_of(argument[:8]) != 0)
        elif isinstance(argument, bytearray) and name not in RANDOM_OUTPUT and result == 1:
            effects.append(bytes(argument))
    c.release()
    failed = result is not None and not isinstance(result, set) and not result or result in (-1, -2)
    return result, left_an_error and not failed, effects


def matches(patterns, name):
    return any(re.fullmatch(pattern, name) for pattern in patterns)


def is_allowed(name, ours, theirs):
    if isinstance(ours[0], set) and isinstance(theirs[0], set):  # lists of parameters
        return ours[0] - theirs[0] <= {"priv", "dhkem-ikm"} and theirs[0] <= ours[0]
    return matches(ALLOWED_IN_ADDITION, name) and theirs[0] <= 0 < ours[0]


def differences(row, conf, prototypes, fault=""):
    with (
        Crypto(conf, env=OPENSSL_LEAKS | {"PLANT": fault}) as dropin,
        Crypto(STOCK, env=OPENSSL_LEAKS) as stock,
    ):
        makers = Maker(dropin, row), Maker(stock, row)
        for prototype in prototypes:
            options = (choices(prototype.name, *p, row) for p in prototype.parameters)
            for case in product(*options):
                labels, makes = [label for label, _ in case], [make for _, make in case]
                theirs, ours = (observe(maker, prototype, makes) for maker in makers[::-1])
                if ours != theirs and not is_allowed(prototype.name, ours, theirs):
                    yield f"{prototype.name}{labels}: {ours}, but stock gives {theirs}"


@pytest.mark.parametrize(
    "row",
    [
        STANDARD_GROUPS[0],
        *(pytest.param(r, marks=pytest.mark.full) for r in (*STANDARD_GROUPS[1:], *table.EDDSA)),
    ],
    ids=lambda row: row.name,
)
def test_every_call(row):
    called = [p for name, p in evp_pkey_functions().items() if not matches(NOT_CALLED, name)]
    assert len(called) > 200
    found = list(differences(row, BUILD.dropin_conf, called))
    assert not found, "\n".join(found)


def test_a_difference_is_caught(tmp_path):
    conf, derive = with_planted_module(tmp_path, BUILD.dropin_conf), evp_pkey_functions()["derive"]
    assert list(differences(STANDARD_GROUPS[0], conf, [derive], "overflow"))


def test_asking_for_a_half_as_a_number_leaves_stocks_errors(alike):
    def probe(c):
        key = c.generate("X25519")
        return c.status("EVP_PKEY_get_bn_param", key.address, "priv", word()), c.errors() != ""

    assert alike(probe)[0] == 0


def test_deriving_a_symmetric_key_leaves_the_queue_as_it_was(dropin_evp):
    BUILD.require_openssl(3, 6, "EVP_PKEY_derive_SKEY")
    c = dropin_evp
    context = c.generate("X25519").exchange(c.generate("X25519"))
    for _ in range(2):
        assert not c.call("EVP_MD_fetch", None, "NO-SUCH-DIGEST", None)
        c.new("EVP_PKEY_derive_SKEY", context, None, "AES", None, 32, None, free="EVP_SKEY_free")
        c.outputs("EVP_PKEY_derive", context)
        assert ["NO-SUCH-DIGEST" in line for line in c.errors().splitlines()] == [True]
