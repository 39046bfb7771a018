#include "random.h"

#include <string.h>

#include <openssl/evp.h>
#include <openssl/rand.h>

#include "bytes.h"

/* As for OpenSSL's own X25519 and X448: whatever strength the operator's generator has. */
#define ANY_STRENGTH 0

/*
 * A program with another copy of libcrypto keeps its generator out of our reach. One of our own
 * would miss the program's settings and reseeding, and could not be seeded in a sandbox. But the
 * child context can call the program's default provider, whose Ed25519 keys are 32 bytes straight
 * from that generator.
 */
static bool from_default_provider(const kp_host *host, uint8_t *out, size_t size)
{
    uint8_t block[32];
    bool ok = true;

    for (size_t done = 0; ok && done < size; done += sizeof block) {
        EVP_PKEY *key = EVP_PKEY_Q_keygen(host->library, "provider=default", "ED25519");

        ok = key != NULL && EVP_PKEY_get_octet_string_param(key, OSSL_PKEY_PARAM_PRIV_KEY, block,
                                                            sizeof block, NULL);
        if (ok)
            memcpy(out + done, block, size - done < sizeof block ? size - done : sizeof block);
        EVP_PKEY_free(key);
    }
    OPENSSL_cleanse(block, sizeof block);
    return ok;
}

bool kp_random(const kp_type *type, uint8_t *out, size_t size)
{
    const kp_host *host = type->host;
    bool ok = host->shares_libcrypto
                  ? RAND_priv_bytes_ex(host->library, out, size, ANY_STRENGTH) > 0
                  : from_default_provider(host, out, size);

    kp_wipe_traces();
    return ok || KP_REFUSE(type, KP_NO_RANDOMNESS, KP_SILENT, "is the default provider active?");
}
