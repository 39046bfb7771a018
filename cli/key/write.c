/* From a bare key to a file's bytes. The provider refuses what is not a key. */
#include <string.h>

#include <openssl/encoder.h>

#include "tool.h"

static _Noreturn void refuse(const bare_key *key)
{
    fail("this is not a valid %s %s key", kummer_name(key->algorithm), kind_names[key->kind]);
}

static EVP_PKEY *import(const bare_key *key)
{
    EVP_PKEY *imported = (key->kind == PRIVATE_KEY ? EVP_PKEY_new_raw_private_key_ex
                                                   : EVP_PKEY_new_raw_public_key_ex)(
        NULL, kummer_name(key->algorithm), "provider=kummer", key->bytes, key->size);

    if (imported == NULL)
        refuse(key);
    return imported;
}

bare_key public_half(const bare_key *key)
{
    bare_key half = {.algorithm = key->algorithm, .kind = PUBLIC_KEY, .size = sizeof half.bytes};
    EVP_PKEY *imported = import(key);

    if (!EVP_PKEY_get_raw_public_key(imported, half.bytes, &half.size))
        refuse(key);
    EVP_PKEY_free(imported);
    return half;
}

static bool write_encoded(BIO *out, const bare_key *key, format as)
{
    const bool secret = key->kind == PRIVATE_KEY;
    EVP_PKEY *imported = import(key);
    OSSL_ENCODER_CTX *encoder = OSSL_ENCODER_CTX_new_for_pkey(
        imported, secret ? EVP_PKEY_KEYPAIR : EVP_PKEY_PUBLIC_KEY, format_names[as],
        secret ? "PrivateKeyInfo" : "SubjectPublicKeyInfo", NULL);
    const bool written = encoder != NULL && OSSL_ENCODER_to_bio(encoder, out);

    OSSL_ENCODER_CTX_free(encoder);
    EVP_PKEY_free(imported);
    return written;
}

/* RFC 4648's base64url has two other digits, and RFC 7515 leaves off its padding. */
void encode_base64(char *text, kummer_span bytes, format as)
{
    EVP_EncodeBlock((uint8_t *)text, bytes.bytes, (int)bytes.size);
    for (; as == BASE64URL && *text != '\0'; text++)
        *text = (char)(*text == '+' ? '-' : *text == '/' ? '_' : *text == '=' ? '\0' : *text);
}

static bool write_bare(BIO *out, const bare_key *key, format as)
{
    char line[2 * KUMMER_MAX_KEY_SIZE + 1];

    if (as == RAW)
        return BIO_write(out, key->bytes, (int)key->size) > 0;
    if (as == HEX)
        for (size_t i = 0; i < key->size; i++)
            BIO_snprintf(line + 2 * i, sizeof "00", "%02x", key->bytes[i]);
    else
        encode_base64(line, (kummer_span){key->bytes, key->size}, as);
    const bool written = BIO_puts(out, line) > 0 && BIO_puts(out, "\n") > 0;

    OPENSSL_cleanse(line, sizeof line);
    return written;
}

const char *obstacle(format as, const kummer_algorithm *algorithm)
{
    if (as == JWK && !jwk_has_name_for(algorithm))
        return "RFC 8037 has names only for X25519, X448, Ed25519 and Ed448";
    if (as == OPENSSH && algorithm != kummer_find("Ed25519"))
        return "of our algorithms, OpenSSH has only Ed25519";
    return NULL;
}

BIO *encode(const bare_key *key, format as, kummer_span *bytes)
{
    const char *const name = kummer_name(key->algorithm), *why_not = obstacle(as, key->algorithm);
    BIO *out = BIO_new(BIO_s_secmem());
    char *start;

    if (why_not != NULL)
        fail("cannot write a %s key as %s: %s", name, format_names[as], why_not);
    if (out == NULL || !(as == JWK       ? write_jwk(out, key)
                         : as == OPENSSH ? write_openssh(out, key)
                         : is_bare(as)   ? write_bare(out, key, as)
                                         : write_encoded(out, key, as)))
        fail("cannot write a %s key as %s", name, format_names[as]);
    bytes->size = (size_t)BIO_get_mem_data(out, &start);
    bytes->bytes = (const uint8_t *)start;
    return out;
}
