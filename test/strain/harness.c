#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/decoder.h>
#include <openssl/encoder.h>
#include <openssl/err.h>

void check_failed(const char *file, int line, const char *condition)
{
    (void)fprintf(stderr, "%s:%d: check failed: %s\n", file, line, condition);
    ERR_print_errors_fp(stderr);
    _Exit(EXIT_FAILURE);
}

kummer_span span_of(const buffer *data)
{
    return (kummer_span){data->bytes, data->size};
}

bool same(kummer_span left, kummer_span right)
{
    return left.size == right.size && CRYPTO_memcmp(left.bytes, right.bytes, left.size) == 0;
}

bool open_library(library *self, const char *module)
{
    *self = (library){OSSL_LIB_CTX_new(), NULL, NULL};
    return self->context != NULL &&
           (self->stock = OSSL_PROVIDER_load(self->context, "default")) != NULL &&
           (self->ours = OSSL_PROVIDER_load(self->context, module)) != NULL;
}

void close_library(library *self)
{
    if (self->ours != NULL)
        OSSL_PROVIDER_unload(self->ours);
    if (self->stock != NULL)
        OSSL_PROVIDER_unload(self->stock);
    OSSL_LIB_CTX_free(self->context);
}

#define NAME(symbol, name, ...) name,
static const char *const names[] = {
#if OPENSSL_VERSION_PREREQ(3, 5)
    KUMMER_ALGORITHMS(NAME) KUMMER_HYBRIDS(NAME)
#else
    KUMMER_ALGORITHMS(NAME)
#endif
};

size_t name_count(void)
{
    return COUNT(names);
}

const char *name_at(size_t index)
{
    return names[index % COUNT(names)];
}

bool is_hybrid(const char *name)
{
    return kummer_find(name) == NULL;
}

bool is_scheme(const char *name)
{
    return !is_hybrid(name) && kummer_find(name)->signature_size != 0;
}

bool has_files(const char *name)
{
    return !is_hybrid(name) && !kummer_find(name)->standard;
}

bool is_cipher(const char *name)
{
    return has_files(name) && !is_scheme(name);
}

EVP_PKEY *generate(const library *in, const char *name)
{
    return generate_from((source){in->context, OURS}, name);
}

EVP_PKEY *import(const library *in, const char *name, const char *query, kummer_span private_key,
                 kummer_span public_key)
{
    return import_into((source){in->context, query}, name, private_key, public_key);
}

bool get_half(const EVP_PKEY *key, const char *half, buffer *out)
{
    return EVP_PKEY_get_octet_string_param(key, half, out->bytes, sizeof out->bytes, &out->size);
}

EVP_PKEY_CTX *context_for(const library *in, EVP_PKEY *key)
{
    return EVP_PKEY_CTX_new_from_pkey(in->context, key, OURS);
}

static size_t *room(buffer *out)
{
    out->size = sizeof out->bytes;
    return &out->size;
}

static call_buffer output(buffer *out)
{
    return (call_buffer){out->bytes, sizeof out->bytes, 0};
}

static call_buffer input(kummer_span data)
{
    return (call_buffer){(uint8_t *)data.bytes, 0, data.size};
}

/* Runs a call in a context of its own. `sent` and `result` are the buffers that it writes, if any.
 */
static bool once(const library *in, evp_call call, EVP_PKEY *key, EVP_PKEY *other, buffer *sent,
                 buffer *result)
{
    if (sent != NULL)
        call.sent = output(sent);
    if (result != NULL)
        call.result = output(result);

    bool ok = prepare_call(&call, call.kind, (source){in->context, OURS}, key, other, NULL) &&
              run_call(&call);
    release_call(&call);
    if (sent != NULL)
        sent->size = call.sent.size;
    if (result != NULL)
        result->size = call.result.size;
    return ok;
}

bool derive(const library *in, EVP_PKEY *key, EVP_PKEY *peer, buffer *secret)
{
    return once(in, (evp_call){.kind = CALL_DERIVE}, key, peer, NULL, secret);
}

bool encapsulate(const library *in, EVP_PKEY *key, buffer *ciphertext, buffer *secret)
{
    return once(in, (evp_call){.kind = CALL_ENCAPSULATE}, key, NULL, ciphertext, secret);
}

bool decapsulate(const library *in, EVP_PKEY *key, kummer_span ciphertext, buffer *secret)
{
    const evp_call call = {.kind = CALL_DECAPSULATE, .sent = input(ciphertext)};

    return once(in, call, key, NULL, NULL, secret);
}

bool seal(const library *in, EVP_PKEY *key, kummer_span message, buffer *ciphertext)
{
    return once(in, (evp_call){.kind = CALL_ENCRYPT, .message = message}, key, NULL, ciphertext,
                NULL);
}

bool unseal(const library *in, EVP_PKEY *key, kummer_span ciphertext, buffer *message)
{
    const evp_call call = {.kind = CALL_DECRYPT, .sent = input(ciphertext)};

    return once(in, call, key, NULL, NULL, message);
}

bool sign(const library *in, EVP_PKEY *key, kummer_span message, buffer *signature)
{
    if (!has_files(EVP_PKEY_get0_type_name(key))) /* Ed25519 and Ed448 take no pieces */
        return once(in, (evp_call){.kind = CALL_SIGN, .message = message}, key, NULL, signature,
                    NULL);

    EVP_MD_CTX *context = EVP_MD_CTX_new();
    const size_t half = message.size / 2;
    bool ok = context != NULL &&
              EVP_DigestSignInit_ex(context, NULL, NULL, in->context, NULL, key, NULL) > 0 &&
              EVP_DigestSignUpdate(context, message.bytes, half) > 0 &&
              EVP_DigestSignUpdate(context, message.bytes + half, message.size - half) > 0 &&
              EVP_DigestSignFinal(context, signature->bytes, room(signature)) > 0;

    EVP_MD_CTX_free(context);
    return ok;
}

bool verify(const library *in, EVP_PKEY *key, kummer_span message, kummer_span signature)
{
    const evp_call call = {.kind = CALL_VERIFY, .message = message, .sent = input(signature)};

    return once(in, call, key, NULL, NULL, NULL);
}

bool encode(const EVP_PKEY *key, int selection, const char *form, const char *structure,
            const char *passphrase, buffer *file)
{
    OSSL_ENCODER_CTX *context =
        OSSL_ENCODER_CTX_new_for_pkey(key, selection, form, structure, NULL);
    uint8_t *next = file->bytes;
    bool ok = context != NULL;

    if (ok && passphrase != NULL)
        ok = OSSL_ENCODER_CTX_set_cipher(context, "AES-128-CBC", NULL) &&
             OSSL_ENCODER_CTX_set_passphrase(context, (const uint8_t *)passphrase,
                                             strlen(passphrase));
    ok = ok && OSSL_ENCODER_to_data(context, &next, room(file));
    file->size = (size_t)(next - file->bytes);
    OSSL_ENCODER_CTX_free(context);
    return ok;
}

EVP_PKEY *decode_der(const library *in, const char *name, int selection, kummer_span file)
{
    EVP_PKEY *key = NULL;
    OSSL_DECODER_CTX *context =
        OSSL_DECODER_CTX_new_for_pkey(&key, "DER", NULL, name, selection, in->context, OURS);

    if (context != NULL)
        OSSL_DECODER_from_data(context, &file.bytes, &file.size);
    OSSL_DECODER_CTX_free(context);
    return key;
}
