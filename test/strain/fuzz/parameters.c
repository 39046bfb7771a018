/*
 * Any calls in any order on a key and its context, with parameters of any type and size, and
 * output buffers of any size. Nothing may crash, leak or write past a buffer.
 */
#include <string.h>

#include <openssl/encoder.h>

#include "fuzz.h"

#define MAX_CALLS 12
#define MAX_PARAMS 3

static const char *const names[] = {
    "priv",      "pub",          "encoded-pub-key", "group",      "dhkem-ikm",        "ikme",
    "operation", "signature",    "context-string",  "digest",     "mandatory-digest", "bits",
    "max-size",  "algorithm-id", "security-bits",   "properties", "cipher",           "unknown"};
static const unsigned types[] = {OSSL_PARAM_OCTET_STRING, OSSL_PARAM_UTF8_STRING,
                                 OSSL_PARAM_INTEGER, OSSL_PARAM_UNSIGNED_INTEGER};

static OSSL_PARAM take_param(kummer_span *input)
{
    const char *name = names[take_byte(input) % COUNT(names)];
    const unsigned type = types[take_byte(input) % COUNT(types)];
    const kummer_span piece = take_piece(input);
    const bool is_number = type == OSSL_PARAM_INTEGER || type == OSSL_PARAM_UNSIGNED_INTEGER;
    uint8_t *data = (uint8_t *)piece.bytes;

    /* OpenSSL's own accessors need a string to be terminated, and a number to have a byte. */
    if (type == OSSL_PARAM_UTF8_STRING) {
        data = memcpy(new_block(piece.size + 1), piece.bytes, piece.size);
        data[piece.size] = '\0';
    }
    if (is_number && piece.size == 0)
        return (OSSL_PARAM)OSSL_PARAM_DEFN(name, OSSL_PARAM_OCTET_STRING, NULL, 0);
    return (OSSL_PARAM)OSSL_PARAM_DEFN(name, type, data, piece.size);
}

static void take_params(kummer_span *input, OSSL_PARAM params[MAX_PARAMS + 1])
{
    const size_t count = take_byte(input) % (MAX_PARAMS + 1);

    for (size_t i = 0; i < count; i++)
        params[i] = take_param(input);
    params[count] = OSSL_PARAM_construct_end();
}

static void write_with(const EVP_PKEY *key, uint8_t choice, const OSSL_PARAM params[])
{
    static const char *const forms[] = {"DER", "PEM", "TEXT", "raw"};
    const int selection = choice % 2 != 0 ? EVP_PKEY_KEYPAIR : EVP_PKEY_PUBLIC_KEY;
    OSSL_ENCODER_CTX *encoder =
        OSSL_ENCODER_CTX_new_for_pkey(key, selection, forms[choice / 2 % COUNT(forms)], NULL, OURS);
    BIO *sink = BIO_new(BIO_s_null());

    OSSL_ENCODER_CTX_set_params(encoder, params);
    OSSL_ENCODER_to_bio(encoder, sink);
    OSSL_ENCODER_CTX_free(encoder);
    BIO_free(sink);
}

static EVP_PKEY_CTX *context;

/* OpenSSL 3.5 itself crashes if a context that was set up to generate fails to start signing. */
static EVP_PKEY_CTX *fresh(EVP_PKEY *key)
{
    EVP_PKEY_CTX_free(context);
    context = context_for(&fuzzed, key);
    CHECK(context != NULL);
    return context;
}

/* seeds.py has the same numbers. */
static void call(kummer_span *input, EVP_PKEY *key, EVP_PKEY *peer)
{
    OSSL_PARAM params[MAX_PARAMS + 1];
    const uint8_t choice = take_byte(input);
    size_t size = take_byte(input);
    size_t other_size = size * 8;
    uint8_t *out = new_block(size);
    const kummer_span data = take_piece(input);
    EVP_PKEY *made = NULL;

    take_params(input, params);
    switch (choice % 20) { /* clang-format off */
    case 0: EVP_PKEY_CTX_set_params(context, params); break;
    case 1: EVP_PKEY_CTX_get_params(context, params); break;
    case 2: EVP_PKEY_set_params(key, params); break;
    case 3: EVP_PKEY_get_params(key, params); break;
    case 4: EVP_PKEY_keygen_init(fresh(key)); break;
    case 5: EVP_PKEY_generate(context, &made); break;
    case 6: EVP_PKEY_fromdata_init(fresh(key)); break;
    case 7: EVP_PKEY_fromdata(context, &made, (int)size, params); break;
    case 8: EVP_PKEY_derive_init_ex(fresh(key), params); break;
    case 9: EVP_PKEY_derive_set_peer_ex(context, peer, (int)size % 2); break;
    case 10: EVP_PKEY_derive(context, out, &size); break;
    case 11: EVP_PKEY_encapsulate_init(fresh(key), params); break;
    case 12: EVP_PKEY_encapsulate(context, new_block(other_size), &other_size, out, &size); break;
    case 13: EVP_PKEY_decapsulate_init(fresh(key), params); break;
    case 14: EVP_PKEY_decapsulate(context, out, &size, data.bytes, data.size); break;
    case 15: EVP_PKEY_sign_init_ex(fresh(key), params); break;
    case 16: EVP_PKEY_sign(context, out, &size, data.bytes, data.size); break;
    case 17: EVP_PKEY_verify_init_ex(fresh(key), params); break;
    case 18: EVP_PKEY_verify(context, data.bytes, data.size, out, size); break;
    default: write_with(key, (uint8_t)size, params);
    } /* clang-format on */
    EVP_PKEY_free(made);
}

void fuzz(kummer_span *input)
{
    EVP_PKEY *key = EVP_PKEY_dup(fixed_key(take_byte(input)));
    EVP_PKEY *peer = fixed_key(take_byte(input));

    fresh(key);
    for (size_t i = 0; i < MAX_CALLS && input->size > 0; i++)
        call(input, key, peer);
    EVP_PKEY_CTX_free(context);
    context = NULL;
    EVP_PKEY_free(key);
}
