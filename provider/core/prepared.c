/*
 * A scheme's keys in the kernels' forms, which are faster and larger than their bytes. A program
 * that holds many standard keys must not find that they take more room than OpenSSL's own.
 */
#include <openssl/crypto.h>

#include "key.h"

/* About 2 MiB in a process. Further keys go without, until others are freed. */
#define MOST_TABLES 1024

static atomic_uint tables;

/* ---- Signing ---- */

/* Keeps no expanded key. Not inlined, so that the other path has no room for one on its stack. */
__attribute__((noinline)) static kummer_status
expand_and_sign(const kp_key *key, uint8_t *signature, kummer_span message,
                const kummer_domain *domain, const kummer_hash *hash)
{
    kummer_signing_key signer;
    kummer_status status =
        kummer_signing_key_init(&signer, key->type->algorithm, key->secret.private_key, hash);

    if (status == KUMMER_OK)
        status = kummer_sign_in_domain(&signer, signature, message, domain, hash);
    OPENSSL_cleanse(&signer, sizeof signer);
    return status;
}

static kummer_status keep_signer(kp_key *key, const kummer_hash *hash)
{
    kummer_signing_key *signer = OPENSSL_secure_zalloc(sizeof *signer);
    kummer_signing_key *none = NULL;

    if (signer == NULL)
        return KUMMER_OK;

    const kummer_status status =
        kummer_signing_key_init(signer, key->type->algorithm, key->secret.private_key, hash);
    if (status != KUMMER_OK || !atomic_compare_exchange_strong(&key->secret.signer, &none, signer))
        OPENSSL_secure_clear_free(signer, sizeof *signer);
    return status;
}

kummer_status kp_key_sign(kp_key *key, uint8_t *signature, kummer_span message,
                          const kummer_domain *domain, const kummer_hash *hash)
{
    /* A secure heap is sized for OpenSSL's keys, and an expanded key takes eight times the room. */
    if (key->secret.signer == NULL && !CRYPTO_secure_malloc_initialized()) {
        const kummer_status status = keep_signer(key, hash);

        if (status != KUMMER_OK)
            return status;
    }
    if (key->secret.signer == NULL)
        return expand_and_sign(key, signature, message, domain, hash);
    return kummer_sign_in_domain(key->secret.signer, signature, message, domain, hash);
}

/* ---- Verifying ---- */

kummer_status kp_verifier_new(kummer_verifying_key **verifier, const kp_type *type,
                              const uint8_t *public_key)
{
    kummer_verifying_key *made = OPENSSL_zalloc(sizeof *made);

    *verifier = NULL;
    if (made == NULL)
        return KUMMER_OK;
    tables++;

    const kummer_status status =
        kummer_verifying_key_init_vartime(made, type->algorithm, public_key);
    if (status == KUMMER_OK)
        *verifier = made;
    else
        kp_verifier_free(made);
    return status;
}

void kp_verifier_free(kummer_verifying_key *verifier)
{
    if (verifier != NULL)
        tables--;
    OPENSSL_free(verifier);
}

kummer_status kp_key_verify(kp_key *key, kummer_span signature, kummer_span message,
                            const kummer_domain *domain, const kummer_hash *hash)
{
    /* Most keys are seen once, and a table pays only after some uses. */
    if (key->verifier == NULL &&
        key->verifications++ >= kummer_verifications_before_preparing(key->type->algorithm) &&
        tables < MOST_TABLES) {
        kummer_verifying_key *verifier;
        kummer_verifying_key *none = NULL;

        if (kp_verifier_new(&verifier, key->type, key->public_key) != KUMMER_OK)
            return KUMMER_BAD_SIGNATURE;
        if (!atomic_compare_exchange_strong(&key->verifier, &none, verifier))
            kp_verifier_free(verifier);
    }
    if (key->verifier == NULL)
        return kummer_verify_once_vartime(key->type->algorithm, key->public_key, signature, message,
                                          domain, hash);
    return kummer_verify_in_domain_vartime(key->verifier, signature, message, domain, hash);
}
