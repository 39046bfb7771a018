#include "key.h"

#include <string.h>

#include <openssl/crypto.h>

#include "hash.h"
#include "random.h"
#include "trace.h"

/* A draw is neutral with a chance under 2^-240, so only a broken generator uses these up. */
#define MAX_DRAWS 4

static bool signs(const kp_key *key)
{
    return key->type->algorithm->signature_size != 0;
}

#define NO_SECRET ((kp_secret){NULL, NULL})

static void free_secret(const kp_key *key, kp_secret *secret)
{
    if (secret->private_key != NULL)
        OPENSSL_secure_clear_free(secret->private_key, key->type->algorithm->private_size);
    if (secret->signer != NULL)
        OPENSSL_secure_clear_free(secret->signer, sizeof *secret->signer);
    *secret = NO_SECRET;
}

static bool allocate_secret(const kp_key *key, kp_secret *secret)
{
    const kp_type *type = key->type;

    *secret = (kp_secret){OPENSSL_secure_zalloc(type->algorithm->private_size), NULL};
    if (secret->private_key != NULL && signs(key) && !type->algorithm->standard) {
        secret->signer = OPENSSL_secure_zalloc(sizeof *secret->signer);
        if (secret->signer == NULL)
            free_secret(key, secret);
    }
    return secret->private_key != NULL ||
           KP_REFUSE(type, KP_OUT_OF_MEMORY, ERR_R_MALLOC_FAILURE, "a private key");
}

/* ---- Lifetime ---- */

kp_key *kp_key_new(kp_type *type)
{
    kp_key *key = kp_allocate(type->host, sizeof *key);

    if (key != NULL) {
        key->type = type;
        atomic_init(&key->references, 1);
    }
    return key;
}

kp_key *kp_key_hold(kp_key *key)
{
    if (key != NULL)
        atomic_fetch_add(&key->references, 1);
    return key;
}

void kp_key_free(kp_key *key)
{
    if (key == NULL || atomic_fetch_sub(&key->references, 1) > 1)
        return;
    free_secret(key, &key->secret);
    kp_verifier_free(key->verifier);
    OPENSSL_free(key);
}

void kp_key_replace(kp_key **slot, kp_key *key)
{
    kp_key *old = *slot;

    *slot = kp_key_hold(key);
    kp_key_free(old);
}

/* Takes over `secret` and `verifier`, either of which may be absent. */
static void install(kp_key *key, const uint8_t *public_key, kp_secret secret,
                    kummer_verifying_key *verifier)
{
    memmove(key->public_key, public_key, key->type->algorithm->public_size);
    key->has_public = true;
    free_secret(key, &key->secret);
    key->secret = secret;
    kp_verifier_free(atomic_exchange(&key->verifier, verifier));
}

kp_key *kp_key_copy(const kp_key *key, int selection)
{
    kp_key *copy = kp_key_new(key->type);
    kp_secret secret = NO_SECRET;

    if (copy == NULL)
        return NULL;
    if ((selection & KP_PRIVATE) != 0 && key->secret.private_key != NULL) {
        if (!allocate_secret(key, &secret)) {
            kp_key_free(copy);
            return NULL;
        }
        memcpy(secret.private_key, key->secret.private_key, key->type->algorithm->private_size);
        if (secret.signer != NULL)
            *secret.signer = *key->secret.signer;
        kummer_wipe_traces(0);
    }
    if (secret.private_key != NULL || ((selection & KP_PUBLIC) != 0 && key->has_public))
        install(copy, key->public_key, secret, NULL);
    return copy;
}

/* ---- Filling a key ---- */

static kummer_status make_signer(kp_type *type, kummer_signing_key *signer,
                                 const uint8_t *private_key)
{
    kummer_status status = KUMMER_HASH_FAILED;
    kummer_hash hash;

    if (kp_hash_open(&hash, type)) {
        status = kummer_signing_key_init(signer, type->algorithm, private_key, &hash);
        kp_hash_close(&hash);
    }
    return status;
}

/* Works out the public key, and a new scheme's signer, from secret.private_key. */
static kummer_status expand(const kp_key *key, kp_secret secret, uint8_t *public_key)
{
    const kummer_algorithm *algorithm = key->type->algorithm;
    kummer_status status;

    if (!signs(key)) {
        status = kummer_public_key(algorithm, public_key, secret.private_key);
        if (status != KUMMER_NEUTRAL_RESULT || !algorithm->standard)
            return status;
        /* One X448 scalar is neutral. OpenSSL accepts it, with RFC 7748's all-zero result. */
        memset(public_key, 0, algorithm->public_size);
        return KUMMER_OK;
    }

    kummer_signing_key passing;
    kummer_signing_key *signer = algorithm->standard ? &passing : secret.signer;

    status = make_signer(key->type, signer, secret.private_key);
    if (status == KUMMER_OK)
        memcpy(public_key, signer->public_key, algorithm->public_size);
    OPENSSL_cleanse(&passing, sizeof passing);
    return status;
}

/* `claimed` is the public key that came with the secret, or NULL. */
static bool derive_public(const kp_key *key, kp_secret secret, uint8_t *public_key,
                          const uint8_t *claimed)
{
    const kp_type *type = key->type;
    kummer_status status = expand(key, secret, public_key);

    kp_trace(type, KP_IMPORT);
    if (status == KUMMER_NEUTRAL_RESULT)
        return KP_FAIL(type->host, KP_NEUTRAL_PUBLIC_KEY, "%s", type->algorithm->name);
    if (!kp_succeeded(type, status))
        return false;
    kummer_declassify(public_key, type->algorithm->public_size);
    return claimed == NULL || memcmp(public_key, claimed, type->algorithm->public_size) == 0 ||
           KP_REFUSE(type, KP_HALVES_DIFFER, KP_SILENT, "%s", type->algorithm->name);
}

static bool set_private(kp_key *key, const uint8_t *private_key, const uint8_t *claimed)
{
    kp_secret secret;
    uint8_t public_key[KUMMER_MAX_KEY_SIZE];

    if (!allocate_secret(key, &secret))
        return false;
    memcpy(secret.private_key, private_key, key->type->algorithm->private_size);
    kummer_wipe_traces(0);
    if (claimed != NULL && key->type->algorithm->standard) {
        /* OpenSSL takes such a pair on trust, and leaves the check to validation. */
        install(key, claimed, secret, NULL);
    } else if (derive_public(key, secret, public_key, claimed)) {
        install(key, public_key, secret, NULL);
    } else {
        free_secret(key, &secret);
        return false;
    }
    return true;
}

static bool set_public(kp_key *key, const uint8_t *public_key)
{
    const kp_type *type = key->type;
    kummer_verifying_key *verifier = NULL;

    if (!signs(key) &&
        !kp_succeeded(type, kummer_check_encoding_vartime(type->algorithm, public_key)))
        return false;
    /* OpenSSL takes any bytes for a key of Ed25519 or Ed448, and decodes them only to verify. */
    if (signs(key) && !type->algorithm->standard &&
        !(kp_succeeded(type, kp_verifier_new(&verifier, type, public_key)) &&
          (verifier != NULL || KP_FAIL(type->host, KP_OUT_OF_MEMORY, "a public key"))))
        return false;
    install(key, public_key, NO_SECRET, verifier);
    return true;
}

bool kp_key_set(kp_key *key, kummer_span private_key, kummer_span public_key)
{
    const kp_type *type = key->type;

    if (public_key.bytes != NULL &&
        !kp_has_size(type, "public key", public_key.size, type->algorithm->public_size, KP_SILENT))
        return false;
    if (private_key.bytes != NULL)
        return kp_has_size(type, "private key", private_key.size, type->algorithm->private_size,
                           KP_SILENT) &&
               set_private(key, private_key.bytes, public_key.bytes);
    if (public_key.bytes == NULL)
        return KP_REFUSE(type, KP_NO_PUBLIC_KEY, KP_SILENT, "%s needs pub or priv",
                         type->algorithm->name);
    return set_public(key, public_key.bytes);
}

/* With a peer, `shared` also gets the secret. A neutral one may be the peer's fault. */
static bool generate(kp_key *key, uint8_t *shared, const uint8_t *peer)
{
    kp_type *type = key->type;
    kp_secret secret;
    uint8_t public_key[KUMMER_MAX_KEY_SIZE];

    if (!allocate_secret(key, &secret))
        return false;
    for (int draw = 1;; draw++) {
        if (!kp_random(type, secret.private_key, type->algorithm->private_size))
            break;
        kummer_status status = peer == NULL ? expand(key, secret, public_key)
                                            : kummer_respond(type->algorithm, public_key, shared,
                                                             secret.private_key, peer);
        if (status == KUMMER_NEUTRAL_RESULT && draw < MAX_DRAWS &&
            (peer == NULL || kummer_check_peer_vartime(type->algorithm, peer) == KUMMER_OK))
            continue;
        if (!kp_succeeded(type, status))
            break;
        install(key, public_key, secret, NULL);
        return true;
    }
    free_secret(key, &secret);
    return false;
}

bool kp_key_generate(kp_key *key)
{
    return generate(key, NULL, NULL);
}

bool kp_key_respond(kp_key *key, uint8_t *secret, const uint8_t *peer)
{
    return generate(key, secret, peer);
}

void kp_key_clamp(kp_key *key)
{
    const kummer_algorithm *group = key->type->algorithm;
    uint8_t *first = key->secret.private_key;
    uint8_t *last = first + group->clamp_top_bit / 8;
    const unsigned top = 1U << group->clamp_top_bit % 8;

    *first &= (uint8_t)(0xFFU << group->clamp_low_bits);
    *last = (uint8_t)((*last & (top - 1)) | top);
}

/* ---- Reading a key ---- */

kummer_span kp_key_private(const kp_key *key)
{
    if (key->secret.private_key == NULL)
        return KP_NO_BYTES;
    return (kummer_span){key->secret.private_key, key->type->algorithm->private_size};
}

kummer_span kp_key_public(const kp_key *key)
{
    if (!key->has_public)
        return KP_NO_BYTES;
    return (kummer_span){key->public_key, key->type->algorithm->public_size};
}

kummer_span kp_key_shown_public(const kp_key *key)
{
    if (!key->type->algorithm->standard)
        return kp_key_public(key);
    return (kummer_span){key->public_key, key->type->algorithm->public_size};
}

bool kp_key_has(const kp_key *key, int selection)
{
    return ((selection & KP_PRIVATE) == 0 || key->secret.private_key != NULL) &&
           ((selection & KP_PUBLIC) == 0 || key->has_public);
}

bool kp_key_require(const kp_key *key, int selection, int stock_reason)
{
    return kp_key_has(key, selection) ||
           KP_REFUSE(key->type,
                     (selection & KP_PRIVATE) != 0 ? KP_NO_PRIVATE_KEY : KP_NO_PUBLIC_KEY,
                     stock_reason, "%s", key->type->algorithm->name);
}

bool kp_key_matches(const kp_key *key, const kp_key *other, int selection)
{
    if (key->type != other->type)
        return false;
    if ((selection & KP_EITHER) == 0)
        return true;

    kummer_span (*half)(const kp_key *) =
        (selection & KP_PUBLIC) != 0 ? kp_key_public : kp_key_private;
    kummer_span ours = half(key);
    kummer_span theirs = half(other);
    return ours.bytes != NULL && theirs.bytes != NULL &&
           CRYPTO_memcmp(ours.bytes, theirs.bytes, ours.size) == 0;
}

/* A key of a new algorithm had its halves compared, and a scheme's its order checked, when set. */
bool kp_key_validate(const kp_key *key, int selection)
{
    const kummer_algorithm *algorithm = key->type->algorithm;
    uint8_t public_key[KUMMER_MAX_KEY_SIZE];

    if (!kp_key_require(key, selection, KP_SILENT))
        return false;
    if (algorithm->standard)
        return (selection & KP_EITHER) != KP_EITHER ||
               derive_public(key, (kp_secret){key->secret.private_key, NULL}, public_key,
                             key->public_key);
    return (selection & KP_PUBLIC) == 0 || signs(key) ||
           kp_succeeded(key->type, kummer_check_peer_vartime(algorithm, key->public_key));
}

/* ---- Using a key ---- */

bool kp_key_agree(const kp_key *key, uint8_t *secret, const uint8_t *peer)
{
    return kp_key_require(key, KP_PRIVATE, PROV_R_MISSING_KEY) &&
           kp_succeeded(key->type, kummer_shared_secret(key->type->algorithm, secret,
                                                        key->secret.private_key, peer));
}
