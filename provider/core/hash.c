#include "hash.h"

#include <openssl/evp.h>

#define DIGEST_SIZE 64

static bool absorb(EVP_MD_CTX *state, const kummer_span *parts, size_t count)
{
    bool ok = EVP_DigestInit_ex2(state, NULL, NULL) > 0;

    for (size_t i = 0; ok && i < count; i++)
        ok = parts[i].size == 0 || EVP_DigestUpdate(state, parts[i].bytes, parts[i].size) > 0;
    return ok;
}

static int extendable(void *state, uint8_t out[DIGEST_SIZE], const kummer_span *parts, size_t count)
{
    return absorb(state, parts, count) && EVP_DigestFinalXOF(state, out, DIGEST_SIZE) > 0;
}

static int longest(void *state, uint8_t *out, const kummer_span *parts, size_t count)
{
    return absorb(state, parts, count) && EVP_DigestFinalXOF(state, out, KUMMER_MAX_HASH_SIZE) > 0;
}

static int fixed(void *state, uint8_t out[DIGEST_SIZE], const kummer_span *parts, size_t count)
{
    return absorb(state, parts, count) && EVP_DigestFinal_ex(state, out, NULL) > 0;
}

bool kp_hash_open(kummer_hash *hash, kp_type *scheme)
{
    const EVP_MD *digest = kp_digest(scheme);

    if (digest == NULL)
        return false;
    EVP_MD_CTX *state = EVP_MD_CTX_new();
    if (state == NULL || EVP_DigestInit_ex2(state, digest, NULL) <= 0) {
        EVP_MD_CTX_free(state);
        return KP_FAIL(scheme->host, KP_LIBCRYPTO_FAILED, "%s", scheme->algorithm->digest);
    }
    hash->digest = (EVP_MD_get_flags(digest) & EVP_MD_FLAG_XOF) != 0 ? extendable : fixed;
    if (scheme->algorithm->hash_size == KUMMER_MAX_HASH_SIZE)
        hash->digest = longest;
    hash->context = state;
    return true;
}

void kp_hash_close(kummer_hash *hash)
{
    EVP_MD_CTX_free(hash->context);
    hash->context = NULL;
}
