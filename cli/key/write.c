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

static void write_encoded(const char *path, const EVP_PKEY *key, bool secret, format as)
{
    OSSL_ENCODER_CTX *encoder = OSSL_ENCODER_CTX_new_for_pkey(
        key, secret ? EVP_PKEY_KEYPAIR : EVP_PKEY_PUBLIC_KEY, format_names[as],
        secret ? "PrivateKeyInfo" : "SubjectPublicKeyInfo", NULL);
    uint8_t *encoded = NULL;
    size_t size = 0;

    if (encoder == NULL || !OSSL_ENCODER_to_data(encoder, &encoded, &size))
        fail("cannot encode the key as %s", format_names[as]);
    write_file(path, (kummer_span){encoded, size}, secret);
    OPENSSL_clear_free(encoded, size);
    OSSL_ENCODER_CTX_free(encoder);
}

static void write_bare(const char *path, const EVP_PKEY *key, bool secret, format as)
{
    uint8_t raw[KUMMER_MAX_KEY_SIZE], line[2 * sizeof raw + 2];
    size_t size = sizeof raw, length = 0;

    if (!(secret ? EVP_PKEY_get_raw_private_key : EVP_PKEY_get_raw_public_key)(key, raw, &size))
        fail("cannot take the key's bytes");
    if (as == BASE64)
        length = (size_t)EVP_EncodeBlock(line, raw, (int)size);
    for (size_t i = 0; as == HEX && i < size; i++)
        length += (size_t)snprintf((char *)line + length, sizeof line - length, "%02x", raw[i]);
    line[length++] = '\n';
    write_file(path, as == RAW ? (kummer_span){raw, size} : (kummer_span){line, length}, secret);
    OPENSSL_cleanse(raw, sizeof raw);
    OPENSSL_cleanse(line, sizeof line);
}

void write_key(const char *path, const bare_key *key, kind half, format as)
{
    EVP_PKEY *imported = import(key);

    if (path == NULL && (as == RAW || as == DER) && isatty(STDOUT_FILENO))
        fail("%s is binary, and would garble the terminal: use --output", format_names[as]);
    (is_bare(as) ? write_bare : write_encoded)(path, imported, half == PRIVATE_KEY, as);
    EVP_PKEY_free(imported);
}
