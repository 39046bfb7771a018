"""EVP's keys and operations. A call that OpenSSL refuses raises Refusal."""

from contextlib import contextmanager
from dataclasses import dataclass

import pytest

from .bridge import Bridge, Refusal, blank, value_of, word

PARAMETERS, PUBLIC, KEYPAIR = 0x84, 0x86, 0x87
OURS = "provider=kummer"
GCM_GET_TAG, GCM_SET_TAG, TAG_SIZE = 0x10, 0x11, 16


@contextmanager
def refused(reason):
    with pytest.raises(Refusal, match=reason):
        yield


def outcome(function, *arguments, **options):
    """What a call gives, or None if it is refused."""
    try:
        return function(*arguments, **options)
    except Refusal:
        return None


class Crypto(Bridge):
    def __init__(self, conf, query=None, env=None):
        super().__init__(conf, env)
        self.query = query

    def context(self, name):
        return self.new(
            "EVP_PKEY_CTX_new_from_name", None, name, self.query, free="EVP_PKEY_CTX_free"
        )

    def _key_from(self, function, context, *arguments):
        key = word()
        self.do(function, context, key, *arguments)
        return self.adopt(key)

    def adopt(self, pointer):
        return Key(self, self.own(value_of(pointer), "EVP_PKEY_free"))

    def new_key(self, function, *arguments):
        return Key(self, self.new(function, *arguments, free="EVP_PKEY_free"))

    def generate(self, name, init="EVP_PKEY_keygen_init", **params):
        context = self.context(name)
        self.do(init, context)
        self.do("EVP_PKEY_CTX_set_params", context, self.params(params))
        return self._key_from("EVP_PKEY_generate", context)

    def parameters(self, name, **params):
        return self.generate(name, "EVP_PKEY_paramgen_init", **params)

    def from_data(self, name, selection=KEYPAIR, **params):
        context = self.context(name)
        self.do("EVP_PKEY_fromdata_init", context)
        return self._key_from("EVP_PKEY_fromdata", context, selection, self.params(params))

    def private(self, name, raw):
        return self.new_key("EVP_PKEY_new_raw_private_key_ex", 0, name, self.query, raw, len(raw))

    def public(self, name, raw):
        return self.new_key("EVP_PKEY_new_raw_public_key_ex", 0, name, self.query, raw, len(raw))

    def decode(self, data, name=None, form=None, selection=0, passphrase=None, structure=None):
        slot = self.keep(bytes(8))
        arguments = slot, self.keep(form), self.keep(structure), name, selection, None, None
        decoder = self.new(
            "OSSL_DECODER_CTX_new_for_pkey", *arguments, free="OSSL_DECODER_CTX_free"
        )
        if passphrase is not None:
            self.do("OSSL_DECODER_CTX_set_passphrase", decoder, passphrase, len(passphrase))
        self.do("OSSL_DECODER_from_data", decoder, self.pointer_to(data), word(len(data)))
        return self.adopt(self.read(slot, 8))

    def outputs(self, function, subject, *inputs, count=1):
        """Asks function(subject, (buffer, &size) * count, *inputs) for sizes, and then for bytes.

        Under kummer's query, it checks that a refusal leaves the buffers alone.
        """
        sizes = [word() for _ in range(count)]
        self.do(function, subject, *(x for size in sizes for x in (None, size)), *inputs)
        buffers = [blank(value_of(size)) for size in sizes]
        try:
            self.do(function, subject, *(x for pair in zip(buffers, sizes) for x in pair), *inputs)
        except Refusal:
            assert self.query != OURS or all(buffer == blank(len(buffer)) for buffer in buffers)
            raise
        results = tuple(bytes(buffer[: value_of(size)]) for buffer, size in zip(buffers, sizes))
        return results if count > 1 else results[0]

    def _gcm(self, key, nonce, aad, data, tag=None):
        """Encrypts and gives the tag too, or decrypts and checks it."""
        context = self.new("EVP_CIPHER_CTX_new", free="EVP_CIPHER_CTX_free")
        cipher, out = self.call(f"EVP_aes_{8 * len(key)}_gcm"), blank(len(data))
        self.do("EVP_CipherInit_ex2", context, cipher, key, nonce, tag is None, None)
        self.do("EVP_CipherUpdate", context, None, word(), aad, len(aad))
        self.do("EVP_CipherUpdate", context, out, word(), data, len(data))
        if tag is not None:
            self.do("EVP_CIPHER_CTX_ctrl", context, GCM_SET_TAG, TAG_SIZE, tag)
        self.do("EVP_CipherFinal_ex", context, blank(1), word())
        if tag is None:
            self.do("EVP_CIPHER_CTX_ctrl", context, GCM_GET_TAG, TAG_SIZE, made := blank(TAG_SIZE))
            out += made
        return bytes(out)

    def gcm_seal(self, key, nonce, aad, message):
        return self._gcm(key, nonce, aad, message)

    def gcm_open(self, key, nonce, aad, sealed):
        return self._gcm(key, nonce, aad, sealed[:-TAG_SIZE], sealed[-TAG_SIZE:])

    def provider_of(self, kind, address):
        provider = self.call(f"{kind}_get0_provider", address)
        return self.string(self.call("OSSL_PROVIDER_get0_name", provider))


@dataclass(eq=False)
class Key:
    crypto: Crypto
    address: int

    @property
    def private(self):
        return self.crypto.outputs("EVP_PKEY_get_raw_private_key", self.address)

    @property
    def public(self):
        return self.crypto.outputs("EVP_PKEY_get_raw_public_key", self.address)

    @property
    def provider(self):
        return self.crypto.provider_of("EVP_PKEY", self.address)

    @property
    def sizes(self):
        getters = "EVP_PKEY_get_bits", "EVP_PKEY_get_security_bits", "EVP_PKEY_get_size"
        return tuple(self.crypto.status(getter, self.address) for getter in getters)

    def octets(self, name):
        data, size = blank(4096), word()
        self.crypto.do("EVP_PKEY_get_octet_string_param", self.address, name, data, len(data), size)
        return bytes(data[: value_of(size)])

    def set_share(self, share):
        self.crypto.do("EVP_PKEY_set1_encoded_public_key", self.address, share, len(share))
        return self

    def copy(self):
        return self.crypto.new_key("EVP_PKEY_dup", self.address)

    def matches(self, other):
        return self.crypto.status("EVP_PKEY_eq", self.address, other.address) == 1

    def exported(self, selection):
        """The names of what EVP_PKEY_todata() gives."""
        array = word()
        self.crypto.do("EVP_PKEY_todata", self.address, selection, array)
        return self.crypto.param_names(self.crypto.own(value_of(array), "OSSL_PARAM_free"))

    def context(self, init=None, *arguments):
        c = self.crypto
        context = c.new(
            "EVP_PKEY_CTX_new_from_pkey", None, self.address, c.query, free="EVP_PKEY_CTX_free"
        )
        if init:
            c.do(f"EVP_PKEY_{init}", context, *arguments)
        return context

    def check(self, kind="check"):
        self.context(kind)
        return True

    def exchange(self, peer, validate=True):
        context = self.context("derive_init")
        self.crypto.do("EVP_PKEY_derive_set_peer_ex", context, peer.address, validate)
        return context

    def derive(self, peer, validate=True):
        return self.crypto.outputs("EVP_PKEY_derive", self.exchange(peer, validate))

    def kem(self, direction, sender=None, **params):
        if sender:
            return self.context(
                f"auth_{direction}_init", sender.address, self.crypto.params(params)
            )
        return self.context(f"{direction}_init", self.crypto.params(params))

    def encapsulate(self, sender=None, **params):
        """The ciphertext and the secret."""
        context = self.kem("encapsulate", sender, **params)
        return self.crypto.outputs("EVP_PKEY_encapsulate", context, count=2)

    def decapsulate(self, ciphertext, sender=None, **params):
        context = self.kem("decapsulate", sender, **params)
        return self.crypto.outputs("EVP_PKEY_decapsulate", context, ciphertext, len(ciphertext))

    def _cipher(self, direction, data, params):
        context = self.context(f"{direction}_init_ex", self.crypto.params(params))
        return self.crypto.outputs(f"EVP_PKEY_{direction}", context, data, len(data))

    def encrypt(self, message, **params):
        return self._cipher("encrypt", message, params)

    def decrypt(self, ciphertext, **params):
        return self._cipher("decrypt", ciphertext, params)

    def digest_context(self, direction, digest=None, **params):
        """`direction` is "Sign" or "Verify"."""
        c = self.crypto
        context = c.new("EVP_MD_CTX_new", free="EVP_MD_CTX_free")
        arguments = None, digest, None, c.query, self.address, c.params(params)
        c.do(f"EVP_Digest{direction}Init_ex", context, *arguments)
        return context

    def encode(self, selection, form, structure=None, cipher=None, passphrase=None):
        c = self.crypto
        arguments = self.address, selection, c.keep(form), c.keep(structure), None
        encoder = c.new("OSSL_ENCODER_CTX_new_for_pkey", *arguments, free="OSSL_ENCODER_CTX_free")
        if cipher:
            c.call("OSSL_ENCODER_CTX_set_cipher", encoder, cipher, None)  # a careless caller
        if passphrase is not None:
            c.do("OSSL_ENCODER_CTX_set_passphrase", encoder, passphrase, len(passphrase))
        sink = c.sink()
        try:
            c.do("OSSL_ENCODER_to_bio", encoder, sink)
        except Refusal:
            assert c.drain(sink) == b""
            raise
        return c.drain(sink)
