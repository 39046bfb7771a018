/* Steps that load keys from files, well formed or not, and write them. */
#include "sequences.h"

#include <openssl/decoder.h>
#include <openssl/encoder.h>
#include <openssl/pem.h>
#include <openssl/store.h>

static void append(bytes *to, const void *at, size_t size)
{
    for (size_t i = 0; i < size && to->size < ROOM; i++)
        to->at[to->size++] = ((const uint8_t *)at)[i];
}

static void append_element(bytes *to, uint8_t tag, const bytes *contents)
{
    const uint8_t size = (uint8_t)contents->size;

    if (size < 0x80 && !one_in(30))
        append(to, (uint8_t[]){tag, size}, 2);
    else
        append(to, (uint8_t[]){tag, 0x81, size}, 3);
    append(to, contents->at, size);
}

static void append_public_key(bytes *to, uint8_t tag, const key_type *type)
{
    const bytes key = some_bytes(type->size);
    bytes bits = {{one_in(12) ? 3 : 0}, 1}; /* the number of unused ones */

    append(&bits, key.at, key.size);
    append_element(to, tag, &bits);
}

/* RFC 8410's structures, now and then with something added that a reader may or may not take. */
static bytes some_der(const key_type *type, bool private)
{
    bytes algorithm = {{0x06, 0x03, 0x2B, 0x65, type->oid_arc}, 5};
    bytes fields = {0};
    bytes der = {0};

    if (one_in(16))
        append(&algorithm, "\x05\x00", 2);
    if (private)
        append(&fields, (uint8_t[]){0x02, 0x01, one_in(4) ? below(3) : 0}, 3);
    append_element(&fields, 0x30, &algorithm);
    if (private) {
        const bytes key = some_bytes(type->size);
        bytes inner = {0};

        append_element(&inner, one_in(20) ? 0x03 : 0x04, &key);
        append(&inner, "\x00", one_in(12));
        append_element(&fields, 0x04, &inner);
        append(&fields, "\xA0\x00", one_in(8) ? 2 : 0); /* attributes */
    }
    if (!private || one_in(6))
        append_public_key(&fields, private ? 0x81 : 0x03, type);
    append_element(&der, 0x30, &fields);
    append(&der, "\x00", one_in(16));
    der.size -= one_in(30);
    show_bytes(der.at, der.size);
    return der;
}

static const char *some_structure(void)
{
    return one_in(2) ? NULL
                     : TEXT_AMONG("PrivateKeyInfo", "SubjectPublicKeyInfo", "type-specific",
                                  "EncryptedPrivateKeyInfo");
}

static EVP_PKEY *through_decoder(BIO *in, const key_type *type, const char *form)
{
    const int selection = one_in(2) ? 0 : some_selection();
    const char *structure = some_structure();
    const char *name = one_in(2) ? NULL : one_in(4) ? some_type()->name : type->name;
    EVP_PKEY *key = NULL;
    OSSL_DECODER_CTX *decoder = OSSL_DECODER_CTX_new_for_pkey(
        &key, one_in(2) ? NULL : form, structure, name, selection, NULL, NULL);

    show(OSSL_DECODER_from_bio(decoder, in));
    OSSL_DECODER_CTX_free(decoder);
    return key;
}

static EVP_PKEY *through_store(BIO *in, bool private)
{
    OSSL_STORE_CTX *store = OSSL_STORE_attach(in, "file", NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    OSSL_STORE_INFO *found = store != NULL ? OSSL_STORE_load(store) : NULL;
    EVP_PKEY *key = found == NULL ? NULL
                    : private     ? OSSL_STORE_INFO_get1_PKEY(found)
                                  : OSSL_STORE_INFO_get1_PUBKEY(found);

    OSSL_STORE_INFO_free(found);
    OSSL_STORE_close(store);
    return key;
}

static EVP_PKEY *through_pkcs8(BIO *in)
{
    PKCS8_PRIV_KEY_INFO *info = d2i_PKCS8_PRIV_KEY_INFO_bio(in, NULL);
    EVP_PKEY *key = info != NULL ? EVP_PKCS82PKEY(info) : NULL;

    PKCS8_PRIV_KEY_INFO_free(info);
    return key;
}

static void load(void)
{
    const key_type *type = some_type();
    const bool private = one_in(2);
    const bool pem = one_in(2);
    const bytes der = some_der(type, private);
    const uint8_t *at = der.at;
    const unsigned way = below(6);
    BIO *file = BIO_new(BIO_s_mem());
    char *contents = NULL;

    printf(" %s way%u", pem ? "PEM" : "DER", way);
    if (pem)
        PEM_write_bio(file, private ? "PRIVATE KEY" : "PUBLIC KEY", "", der.at, (long)der.size);
    else
        BIO_write(file, der.at, (int)der.size);

    const long size = BIO_get_mem_data(file, &contents);
    BIO *in = BIO_new_mem_buf(contents, (int)size);
    if (way == 0)
        keep_key(through_decoder(in, type, pem ? "PEM" : "DER"));
    else if (way == 1)
        keep_key(through_store(in, private));
    else if (pem)
        keep_key((private ? PEM_read_bio_PrivateKey : PEM_read_bio_PUBKEY)(in, NULL, NULL, NULL));
    else if (!private)
        keep_key(d2i_PUBKEY_bio(in, NULL));
    else if (way == 2)
        keep_key(through_pkcs8(in));
    else
        keep_key(way == 3 ? d2i_PrivateKey(type->nid, NULL, &at, size)
                          : d2i_PrivateKey_bio(in, NULL));
    BIO_free(in);
    BIO_free(file);
}

/* ---- Writing ---- */

static void show_file(BIO *file, int result)
{
    char *contents = NULL;
    const long size = BIO_get_mem_data(file, &contents);

    if (show(result))
        show_bytes(contents, (size_t)size);
    BIO_free(file);
}

static void write_key(void)
{
    static int (*const writers[])(BIO *, const EVP_PKEY *) = {
        i2d_PUBKEY_bio, i2d_PrivateKey_bio, PEM_write_bio_PUBKEY, PEM_write_bio_Parameters,
        i2d_PKCS8PrivateKeyInfo_bio};
    const unsigned way = below(COUNT(writers) + 1);
    BIO *out = BIO_new(BIO_s_mem());
    EVP_PKEY *key = some_key();

    printf(" way%u", way);
    show_file(out, way < COUNT(writers)
                       ? writers[way](out, key)
                       : PEM_write_bio_PrivateKey(out, key, one_in(4) ? EVP_aes_128_cbc() : NULL,
                                                  NULL, 0, NULL, "passphrase"));
}

static void encode(void)
{
    EVP_PKEY *key = some_key();
    const int selection = some_selection();
    const char *form = TEXT_AMONG("DER", "PEM", "TEXT", "MSBLOB");
    OSSL_ENCODER_CTX *encoder =
        OSSL_ENCODER_CTX_new_for_pkey(key, selection, form, some_structure(), NULL);
    BIO *out = BIO_new(BIO_s_mem());

    show_file(out, encoder != NULL ? OSSL_ENCODER_to_bio(encoder, out) : 0);
    OSSL_ENCODER_CTX_free(encoder);
}

static void print(void)
{
    static int (*const printers[])(BIO *, const EVP_PKEY *, int, ASN1_PCTX *) = {
        EVP_PKEY_print_private, EVP_PKEY_print_public, EVP_PKEY_print_params};
    const unsigned way = below(COUNT(printers));
    BIO *out = BIO_new(BIO_s_mem());

    printf(" way%u", way);
    show_file(out, printers[way](out, some_key(), 0, NULL));
}

const step file_steps[] = {
    {"load", 10, load}, {"write", 3, write_key}, {"encode", 2, encode}, {"print", 1, print}, {0}};
