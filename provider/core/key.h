/* The key object, for every row of the table. A failed call raises an error and changes nothing. */
#ifndef KP_KEY_H
#define KP_KEY_H

#include "bytes.h"

/* The halves of a key, as bits of a selection. */
#define KP_PRIVATE OSSL_KEYMGMT_SELECT_PRIVATE_KEY
#define KP_PUBLIC OSSL_KEYMGMT_SELECT_PUBLIC_KEY
#define KP_EITHER (KP_PRIVATE | KP_PUBLIC)

/* The secure heap rounds each block up to a power of two, so these are two, of exact sizes. */
typedef struct kp_secret {
    uint8_t *private_key; /* NULL in a public key */
    /* NULL for a group too. A standard scheme's is made as prepared.c sees fit. */
    _Atomic(kummer_signing_key *) signer;
} kp_secret;

typedef struct kp_key {
    kp_type *type;
    atomic_int references;
    bool has_public; /* always, if there is a secret */
    uint8_t public_key[KUMMER_MAX_KEY_SIZE];
    kp_secret secret;
    _Atomic(kummer_verifying_key *) verifier;
    atomic_uint verifications; /* without a verifier */
    /* For copies.c */
    atomic_bool borrowed, lent;
} kp_key;

/* A key with neither half, which is what OpenSSL calls its parameters. */
kp_key *kp_key_new(kp_type *type);
/* Takes another reference. Like kp_key_free(), it lets NULL pass. */
kp_key *kp_key_hold(kp_key *key);
void kp_key_free(kp_key *key);
/* Makes `*slot` hold `key`, and lets go of what it held. */
void kp_key_replace(kp_key **slot, kp_key *key);
kp_key *kp_key_copy(const kp_key *key, int selection);

/* Either half may have NULL bytes. A private key brings its public key with it. */
bool kp_key_set(kp_key *key, kummer_span private_key, kummer_span public_key);
bool kp_key_generate(kp_key *key);
/* kp_key_generate() and then kp_key_agree(), but faster. */
bool kp_key_respond(kp_key *key, uint8_t *secret, const uint8_t *peer);
/* Gives a new key of a standard group the clamped form in which OpenSSL stores its own. */
void kp_key_clamp(kp_key *key);

/* KP_NO_BYTES for a half that the key lacks. */
kummer_span kp_key_private(const kp_key *key);
kummer_span kp_key_public(const kp_key *key);
/* What callers are shown. As in OpenSSL, a standard key with neither half shows zeros. */
kummer_span kp_key_shown_public(const kp_key *key);
bool kp_key_has(const kp_key *key, int selection);
/* The same, with an error that names the missing half. */
bool kp_key_require(const kp_key *key, int selection, int stock_reason);
bool kp_key_matches(const kp_key *key, const kp_key *other, int selection);
bool kp_key_validate(const kp_key *key, int selection);

/* The shared secret with a peer's public key. Both have the group's public size. */
bool kp_key_agree(const kp_key *key, uint8_t *secret, const uint8_t *peer);

/* ---- prepared.c: a scheme's keys in the kernels' forms ---- */

/* Always under the private key's own public key, never one that was given. */
kummer_status kp_key_sign(kp_key *key, uint8_t *signature, kummer_span message,
                          const kummer_domain *domain, const kummer_hash *hash);
kummer_status kp_key_verify(kp_key *key, kummer_span signature, kummer_span message,
                            const kummer_domain *domain, const kummer_hash *hash);
/* For key.c. `*verifier` stays NULL unless the status is KUMMER_OK and there is memory. */
kummer_status kp_verifier_new(kummer_verifying_key **verifier, const kp_type *type,
                              const uint8_t *public_key);
void kp_verifier_free(kummer_verifying_key *verifier);

#endif
