/*
 * RAND_priv_bytes_ex() is not used: it gives each thread a generator in our library context, and a
 * thread that exits after the provider is unloaded then reads freed memory. The primary generator
 * belongs to no thread. A call to it costs much the same for 512 bytes as for 32, so it fills a
 * pool, which lives on the secure heap like the generator's own state. Bytes are wiped as they
 * leave, and a new process id empties the pool, which is how OpenSSL notices a fork.
 */
#include "random.h"

#include <string.h>
#include <unistd.h>

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include "bytes.h"

#define POOL_SIZE KP_MAX_RANDOM_SIZE
#define STRENGTH 256

bool kp_random_open(kp_host *host)
{
    host->random.lock = CRYPTO_THREAD_lock_new();
    return host->random.lock != NULL || KP_FAIL(host, KP_OUT_OF_MEMORY, "a lock");
}

void kp_random_close(kp_host *host)
{
    OPENSSL_secure_clear_free(host->random.bytes, POOL_SIZE);
    CRYPTO_THREAD_lock_free(host->random.lock);
}

static bool refill(kp_host *host, pid_t process)
{
    host->random.left = 0;
    /* Not at load, which comes before a program sets up its secure heap. */
    if (host->random.bytes == NULL)
        host->random.bytes = kp_allocate_secret(host, POOL_SIZE);
    if (host->random.bytes == NULL)
        return false;

    EVP_RAND_CTX *generator = RAND_get0_primary(host->library);
    bool ok = generator != NULL &&
              EVP_RAND_generate(generator, host->random.bytes, POOL_SIZE, STRENGTH, 0, NULL, 0) > 0;
    kp_wipe_traces();
    if (!ok)
        return KP_FAIL(host, KP_NO_RANDOMNESS, "is the default provider active?");
    host->random.left = POOL_SIZE;
    host->random.process = process;
    return true;
}

bool kp_random(kp_host *host, uint8_t *out, size_t size)
{
    const pid_t process = getpid();

    if (size > POOL_SIZE || !CRYPTO_THREAD_write_lock(host->random.lock))
        return KP_FAIL(host, KP_NO_RANDOMNESS, "cannot draw %zu bytes", size);
    bool ok =
        (host->random.process == process && host->random.left >= size) || refill(host, process);
    if (ok) {
        host->random.left -= size;
        memcpy(out, host->random.bytes + host->random.left, size);
        OPENSSL_cleanse(host->random.bytes + host->random.left, size);
    }
    CRYPTO_THREAD_unlock(host->random.lock);
    return ok;
}
