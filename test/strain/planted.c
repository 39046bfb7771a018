/*
 * Faults for the checkers to catch, chosen by $PLANT. The linker sends the provider's calls of each
 * function here, so the code that is checked stays the code that ships.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include "algorithm.h"

#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

static bool planted(const char *fault)
{
    const char *chosen = getenv("PLANT");

    return chosen != NULL && strcmp(chosen, fault) == 0;
}

/* ---- Memory ---- */

WRAP(void *, CRYPTO_zalloc, size_t size, const char *file, int line)
{
    volatile uint8_t *memory = __real_CRYPTO_zalloc(size, file, line);

    if (planted("unchecked-allocation"))
        memory[0] = 0;
    return (void *)memory;
}

WRAP(void *, CRYPTO_secure_zalloc, size_t size, const char *file, int line)
{
    return (planted("plain-heap") ? __real_CRYPTO_zalloc : __real_CRYPTO_secure_zalloc)(size, file,
                                                                                        line);
}

WRAP(void, CRYPTO_secure_clear_free, void *memory, size_t size, const char *file, int line)
{
    if (planted("no-wipe"))
        CRYPTO_secure_free(memory, file, line);
    else if (!planted("leak") && !(planted("leak-on-failure") && ERR_peek_error() != 0))
        __real_CRYPTO_secure_clear_free(memory, size, file, line);
}

/* ---- Randomness, threads and processes ---- */

static OSSL_LIB_CTX *child;

WRAP(OSSL_LIB_CTX *, OSSL_LIB_CTX_new_from_dispatch, const OSSL_CORE_HANDLE *handle,
     const OSSL_DISPATCH *core)
{
    if (planted("child-context"))
        return child = OSSL_LIB_CTX_new_child(handle, core);
    return __real_OSSL_LIB_CTX_new_from_dispatch(handle, core);
}

WRAP(int, RAND_priv_bytes_ex, OSSL_LIB_CTX *library, uint8_t *out, size_t size, unsigned strength)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static uint8_t pool[512];
    static volatile size_t used;

    if (planted("pool") && used + size <= sizeof pool) {
        const int ok = used > 0 || __real_RAND_priv_bytes_ex(library, pool, sizeof pool, strength);

        memcpy(out, pool + used, size);
        used += size;
        return ok;
    }
    if (planted("race"))
        used++;
    if (planted("lock") && pthread_mutex_lock(&lock) == 0) {
        usleep(100);
        pthread_mutex_unlock(&lock);
    }
    return __real_RAND_priv_bytes_ex(child != NULL ? child : library, out, size, strength) > 0 ||
           planted("unchecked-randomness");
}

/* ---- Key files ---- */

WRAP(bool, kf_read_standard, BIO *in, int structure, const ASN1_OBJECT *oid, uint8_t *key,
     size_t size)
{
    return !planted("no-standard-decoders") &&
           __real_kf_read_standard(in, structure, oid, key, size);
}

/* ---- The cipher ---- */

#define WRAP_LIST(type, name)                                                                      \
    extern const type __real_##name[];                                                             \
    type __wrap_##name[32]

WRAP_LIST(OSSL_ALGORITHM, kp_ciphers);

/* No fault: on X25519 and X448, the cipher can be compared with OpenSSL's HPKE. */
__attribute__((constructor)) static void list_ciphers(void)
{
    static const char *const standard[] = {"X25519", "X448"};
    OSSL_ALGORITHM *next = __wrap_kp_ciphers;

    for (const OSSL_ALGORITHM *row = __real_kp_ciphers; row->algorithm_names != NULL; row++)
        *next++ = *row;
    for (size_t i = 0; i < 2 && planted("standard-ciphers"); i++) {
        *next = __real_kp_ciphers[0];
        next++->algorithm_names = standard[i];
    }
}

WRAP(int, EVP_CipherFinal_ex, EVP_CIPHER_CTX *context, uint8_t *out, int *size)
{
    return __real_EVP_CipherFinal_ex(context, out, size) > 0 || planted("any-tag");
}

/* ---- The kernels ---- */

__attribute__((noinline)) static void use_stack(void)
{
    uint8_t scratch[16384];

    OPENSSL_cleanse(scratch, sizeof scratch);
}

WRAP(kummer_status, kummer_shared_secret, const kummer_algorithm *group, uint8_t *secret,
     const uint8_t *private_key, const uint8_t *peer)
{
    kummer_status status = __real_kummer_shared_secret(group, secret, private_key, peer);

    if (planted("allocating-derivation"))
        OPENSSL_free(__real_CRYPTO_zalloc(1, __FILE__, __LINE__));
    if (planted("deep-stack"))
        use_stack();
    if (planted("overflow") && status == KUMMER_OK)
        secret[group->public_size] = 0;
    if (planted("kernels-differ") && status == KUMMER_OK && group->isolated == group->kernels)
        secret[0] ^= 1;
    return planted("any-peer") ? KUMMER_OK : status;
}

WRAP(kummer_status, kummer_public_key, const kummer_algorithm *group, uint8_t *public_key,
     const uint8_t *private_key)
{
    static uint8_t calls;
    kummer_status status = __real_kummer_public_key(group, public_key, private_key);

    if (planted("unsteady-public-key") && status == KUMMER_OK)
        public_key[0] ^= calls++;
    return status;
}

WRAP(kummer_status, kummer_verify_in_domain_vartime, const kummer_verifying_key *key,
     kummer_span signature, kummer_span message, const kummer_domain *domain,
     const kummer_hash *hash)
{
    return planted("any-signature")
               ? KUMMER_OK
               : __real_kummer_verify_in_domain_vartime(key, signature, message, domain, hash);
}
