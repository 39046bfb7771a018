/* From a bare key to a file, through the provider, which refuses what is not a key. */
#include <stdio.h>
#include <unistd.h>

#include <openssl/encoder.h>

#include "tool.h"

static EVP_PKEY *import(const bare_key *key)
{
    const char *name = kummer_name(key->algorithm);
    EVP_PKEY *imported = (key->kind == PRIVATE_KEY ? EVP_PKEY_new_raw_private_key_ex
                                                   : EVP_PKEY_new_raw_public_key_ex)(
        NULL, name, "provider=kummer", key->bytes, key->size);

    if (imported == NULL)
        fail("this is not a valid %s %s key", name, kind_names[key->kind]);
    return imported;
}

void write_key(const char *path, const bare_key *key, kind half, format as)
{
    const bool secret = half == PRIVATE_KEY, bare = as == RAW || as == HEX;
    const char *structure = secret ? "PrivateKeyInfo" : "SubjectPublicKeyInfo";
    EVP_PKEY *imported = import(key);
    OSSL_ENCODER_CTX *encoder =
        OSSL_ENCODER_CTX_new_for_pkey(imported, secret ? EVP_PKEY_KEYPAIR : EVP_PKEY_PUBLIC_KEY,
                                      format_names[bare ? RAW : as], bare ? NULL : structure, NULL);
    uint8_t *encoded = NULL;
    size_t size = 0;
    char hex[2 * KUMMER_MAX_KEY_SIZE + 2];

    if (encoder == NULL || !OSSL_ENCODER_to_data(encoder, &encoded, &size))
        fail("cannot encode the key as %s", format_names[as]);
    if (path == NULL && (as == RAW || as == DER) && isatty(STDOUT_FILENO))
        fail("%s is binary, and would garble the terminal: use --output", format_names[as]);

    if (as == HEX) {
        for (size_t i = 0; i < size; i++)
            snprintf(hex + 2 * i, sizeof hex - 2 * i, "%02x\n", encoded[i]);
        write_file(path, (kummer_span){(const uint8_t *)hex, 2 * size + 1}, secret);
        OPENSSL_cleanse(hex, sizeof hex);
    } else {
        write_file(path, (kummer_span){encoded, size}, secret);
    }
    OPENSSL_clear_free(encoded, size);
    OSSL_ENCODER_CTX_free(encoder);
    EVP_PKEY_free(imported);
}
