/*
 * room secure NAME, or room public NAME USES: under $OPENSSL_CONF, prints how many used private
 * keys fit a secure heap of 64 KiB, or the bytes that each of many used public keys takes.
 */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/x509.h>

#include "harness.h"

#define PUBLIC_KEYS 3000

static uint8_t signature[KUMMER_MAX_SIGNATURE_SIZE];
static size_t signature_size;

static bool use(EVP_PKEY *key, bool signs)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    const uint8_t message[] = "message";
    bool ok;

    if (signs) {
        signature_size = sizeof signature;
        ok = EVP_DigestSignInit(context, NULL, NULL, NULL, key) > 0 &&
             EVP_DigestSign(context, signature, &signature_size, message, sizeof message) > 0;
    } else {
        ok = EVP_DigestVerifyInit(context, NULL, NULL, NULL, key) > 0 &&
             EVP_DigestVerify(context, signature, signature_size, message, sizeof message) > 0;
    }
    EVP_MD_CTX_free(context);
    return ok;
}

static size_t fill_secure_heap(const uint8_t *der, long size)
{
    size_t count = 0;

    CHECK(CRYPTO_secure_malloc_init(65536, 16));
    for (EVP_PKEY *key;
         (key = d2i_AutoPrivateKey(NULL, &(const uint8_t *){der}, size)) != NULL && use(key, true);)
        count++;
    return count;
}

static size_t hold_public_keys(const uint8_t *der, long size, int uses)
{
    size_t before = 0;

    for (int i = -1; i < PUBLIC_KEYS; i++) { /* the first warms OpenSSL's caches */
        EVP_PKEY *key = d2i_PUBKEY(NULL, &(const uint8_t *){der}, size);

        for (int j = 0; j < uses; j++)
            CHECK(use(key, false));
        if (i < 0)
            before = mallinfo2().uordblks;
    }
    return (mallinfo2().uordblks - before) / PUBLIC_KEYS;
}

int main(int count, char **arguments)
{
    uint8_t *der = NULL;

    CHECK(count >= 3);
    EVP_PKEY *key = EVP_PKEY_Q_keygen(NULL, NULL, arguments[2]);
    CHECK(key != NULL && use(key, true));
    if (strcmp(arguments[1], "secure") == 0) {
        const int size = i2d_PrivateKey(key, &der);

        printf("%zu\n", fill_secure_heap(der, size));
    } else {
        const int size = i2d_PUBKEY(key, &der);

        printf("%zu\n",
               hold_public_keys(der, size, count > 3 ? (int)strtol(arguments[3], NULL, 10) : 1));
    }
    return 0;
}
