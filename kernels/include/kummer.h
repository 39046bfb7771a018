/*
 * libkummer: Diffie-Hellman and signatures on Kummer lines, their Montgomery rivals and FourQ.
 * The code is unaudited, and nothing here but X25519, X448, Ed25519 and Ed448 is standardised.
 *
 * No function allocates or keeps state, so all are safe to call from any thread. Random bytes and
 * hashes are the caller's. Unless its name ends in _vartime, a function's branches and addresses
 * depend on no secret, beyond the status that it returns.
 *
 * Keys are little-endian byte strings of the sizes that the algorithm reports. Buffers need no
 * alignment, and an output may overlap any input, except in a batch. A call that does not return
 * KUMMER_OK leaves its outputs as they were.
 *
 * NULL is allowed for an algorithm, for a name, for the bytes of an empty span, for the arrays of
 * an empty batch, and for a hash's context. No other pointer may be NULL.
 *
 * Each operation's comment lists how it can fail, without the prefix KUMMER_. Every one can also
 * give WRONG_ALGORITHM. A later release may add statuses, so compare with KUMMER_OK.
 */
#ifndef KUMMER_H
#define KUMMER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef KUMMER_API
#define KUMMER_API __attribute__((visibility("default")))
#endif

/* On a function whose only result is its verdict. */
#define KUMMER_MUST_CHECK __attribute__((warn_unused_result))

#define KUMMER_VERSION_MAJOR 0
#define KUMMER_VERSION_MINOR 3
#define KUMMER_VERSION_PATCH 0

/* Enough for every algorithm. */
#define KUMMER_MAX_KEY_SIZE 66
#define KUMMER_MAX_SIGNATURE_SIZE 114
#define KUMMER_MAX_HASH_SIZE 114

typedef enum kummer_status {
    KUMMER_OK = 0,
    KUMMER_WRONG_ALGORITHM = 1, /* NULL, a zeroed key, or an algorithm without this operation */
    KUMMER_NOT_CANONICAL = 2,   /* a coordinate is not fully reduced, or has unused bits set */
    KUMMER_NOT_ON_CURVE = 3,
    KUMMER_SMALL_ORDER = 4,    /* a point of small order, or outside the subgroup it must lie in */
    KUMMER_NEUTRAL_RESULT = 5, /* a peer of small order, or a scalar that the order divides */
    KUMMER_BAD_SIGNATURE = 6,
    KUMMER_HASH_FAILED = 7,
    KUMMER_BAD_DOMAIN = 8, /* a context that is too long, or a prehash of the wrong size */
    KUMMER_FAULT = 9       /* any call: the arithmetic failed its own check, so nothing is given */
} kummer_status;

/* The running library's version, such as "0.3.0". */
KUMMER_API const char *kummer_version(void);
/* A phrase in English, for any value. */
KUMMER_API const char *kummer_status_text(kummer_status status);
/* "portable", "avx2", "avx512", "ifma" or "neon": what the CPU and $KUMMER_BACKEND allow. */
KUMMER_API const char *kummer_backend_name(void);

/* ---- Algorithms ---- */

typedef struct kummer_algorithm kummer_algorithm;

/*
 * By name, in either case; NULL if there is none. Every function takes that NULL: an operation
 * gives KUMMER_WRONG_ALGORITHM, a size is 0 and a name is NULL.
 */
KUMMER_API const kummer_algorithm *kummer_find(const char *name);
/* Each in turn, from index 0; NULL past the last. */
KUMMER_API const kummer_algorithm *kummer_algorithm_at(size_t index);
KUMMER_API const char *kummer_name(const kummer_algorithm *algorithm);
KUMMER_API size_t kummer_private_size(const kummer_algorithm *algorithm);
/* Also the size of a group's shared secret. */
KUMMER_API size_t kummer_public_size(const kummer_algorithm *algorithm);
/* 0 for a Diffie-Hellman group. */
KUMMER_API size_t kummer_signature_size(const kummer_algorithm *algorithm);

/* ---- Diffie-Hellman. A private key is kummer_private_size() random bytes. ---- */

/* Fails with NEUTRAL_RESULT: draw another private key. */
KUMMER_API kummer_status kummer_public_key(const kummer_algorithm *group, uint8_t *public_key,
                                           const uint8_t *private_key);
/*
 * Makes every check that `peer` needs. Pass the secret through a KDF before you use it.
 * Fails with NOT_CANONICAL (never on X25519 or X448), NOT_ON_CURVE (only on FourQ), or
 * NEUTRAL_RESULT, which is what a peer of small order gives.
 */
KUMMER_API kummer_status kummer_shared_secret(const kummer_algorithm *group, uint8_t *secret,
                                              const uint8_t *private_key, const uint8_t *peer);
/*
 * Whether kummer_shared_secret() accepts this peer.
 * Fails with NOT_CANONICAL or NOT_ON_CURVE as that does, or with SMALL_ORDER.
 */
KUMMER_MUST_CHECK
KUMMER_API kummer_status kummer_check_peer_vartime(const kummer_algorithm *group,
                                                   const uint8_t *peer);

/*
 * The same for `count` keys that lie back to back. Item i gets statuses[i] and the output that a
 * single call would give it, whatever its neighbours are. The return value is KUMMER_OK or the
 * first other status. Outputs must not overlap inputs. Stack use is under 128 KiB at any count.
 */
KUMMER_API kummer_status kummer_public_key_batch(const kummer_algorithm *group,
                                                 uint8_t *public_keys, kummer_status *statuses,
                                                 const uint8_t *private_keys, size_t count);
KUMMER_API kummer_status kummer_shared_secret_batch(const kummer_algorithm *group, uint8_t *secrets,
                                                    kummer_status *statuses,
                                                    const uint8_t *private_keys,
                                                    const uint8_t *peers, size_t count);

/* ---- Signatures ---- */

typedef struct kummer_span {
    const uint8_t *bytes; /* may be NULL if size is 0 */
    size_t size;
} kummer_span;

/*
 * `digest` writes kummer_hash_size() bytes of the hash of the parts, joined, and returns 1, or 0 if
 * it fails. It sees secrets. The library wipes 3.75 KiB of its stack; wiping any more is the
 * caller's job.
 */
typedef struct kummer_hash {
    int (*digest)(void *context, uint8_t *out, const kummer_span *parts, size_t count);
    void *context;
} kummer_hash;

/* The hash that a scheme must be given: "SHAKE128", "SHA512" or "SHAKE256". NULL for a group. */
KUMMER_API const char *kummer_hash_name(const kummer_algorithm *scheme);
/* 114 for Ed448, 64 for the other schemes, and 0 for a group. */
KUMMER_API size_t kummer_hash_size(const kummer_algorithm *scheme);

/* Prepared keys. They may be copied, but not stored or edited. Wipe a signing key after use. */
typedef struct kummer_signing_key {
    const kummer_algorithm *scheme;
    uint8_t public_key[KUMMER_MAX_KEY_SIZE];
    uint64_t opaque[22];
} kummer_signing_key;

typedef struct kummer_verifying_key {
    const kummer_algorithm *scheme;
    uint8_t public_key[KUMMER_MAX_KEY_SIZE];
    uint64_t opaque[272];
} kummer_verifying_key;

/*
 * Derives key->public_key. No call takes one from outside: signing under two reveals the key.
 * Fails with HASH_FAILED, or with NEUTRAL_RESULT: draw another private key.
 */
KUMMER_API kummer_status kummer_signing_key_init(kummer_signing_key *key,
                                                 const kummer_algorithm *scheme,
                                                 const uint8_t *private_key,
                                                 const kummer_hash *hash);
/* Writes kummer_signature_size() bytes. Fails with HASH_FAILED; qDSA with NEUTRAL_RESULT too. */
KUMMER_API kummer_status kummer_sign(const kummer_signing_key *key, uint8_t *signature,
                                     kummer_span message, const kummer_hash *hash);
/*
 * Fails with NOT_CANONICAL, NOT_ON_CURVE (never for qDSA) or SMALL_ORDER. Ed25519 and Ed448 refuse
 * only the keys that OpenSSL's do, and so accept keys of small order.
 */
KUMMER_API kummer_status kummer_verifying_key_init_vartime(kummer_verifying_key *key,
                                                           const kummer_algorithm *scheme,
                                                           const uint8_t *public_key);
/*
 * KUMMER_OK, which is 0, means that the signature is genuine.
 * Fails with BAD_SIGNATURE, for one of the wrong size too, or with HASH_FAILED.
 */
KUMMER_MUST_CHECK
KUMMER_API kummer_status kummer_verify_vartime(const kummer_verifying_key *key,
                                               kummer_span signature, kummer_span message,
                                               const kummer_hash *hash);

typedef struct kummer_signed_message {
    const kummer_verifying_key *key;
    kummer_span signature, message;
} kummer_signed_message;

/*
 * statuses[i] is what kummer_verify_vartime() gives for items[i], whatever its neighbours are, or
 * KUMMER_WRONG_ALGORITHM if its key is not one of `scheme`. The return value is KUMMER_OK or the
 * first other status. Stack use is under 128 KiB at any count.
 */
KUMMER_API kummer_status kummer_verify_batch_vartime(const kummer_algorithm *scheme,
                                                     kummer_status *statuses,
                                                     const kummer_signed_message *items,
                                                     size_t count, const kummer_hash *hash);

/*
 * RFC 8032's Ed25519ctx, Ed25519ph, Ed448 with a context, and Ed448ph. A zeroed domain is the plain
 * scheme, and is the only one that qDSA and SchnorrQ have.
 */
#define KUMMER_MAX_CONTEXT_SIZE 255
#define KUMMER_PREHASH_SIZE 64

typedef struct kummer_domain {
    kummer_span context;
    int prehashed; /* `message` is the first 64 bytes of the message's hash, made by the caller */
} kummer_domain;

/* These two fail as the plain calls do, or with BAD_DOMAIN. */
KUMMER_API kummer_status kummer_sign_in_domain(const kummer_signing_key *key, uint8_t *signature,
                                               kummer_span message, const kummer_domain *domain,
                                               const kummer_hash *hash);
KUMMER_MUST_CHECK
KUMMER_API kummer_status kummer_verify_in_domain_vartime(const kummer_verifying_key *key,
                                                         kummer_span signature, kummer_span message,
                                                         const kummer_domain *domain,
                                                         const kummer_hash *hash);

/*
 * The same verdict from the public key's bytes, with no prepared key: the faster way for a key that
 * serves once. Fails as the call above does. A key that cannot be prepared gives
 * BAD_SIGNATURE.
 */
KUMMER_MUST_CHECK
KUMMER_API kummer_status kummer_verify_once_vartime(const kummer_algorithm *scheme,
                                                    const uint8_t *public_key,
                                                    kummer_span signature, kummer_span message,
                                                    const kummer_domain *domain,
                                                    const kummer_hash *hash);

/*
 * ---- Full points, for the Kummer lines and FourQ ----
 *
 * A point is X then Y, each of kummer_public_size() bytes, on this curve:
 *   a prime line (a2, b2)   Y^2 = X(X - 1)(X - mu), where mu = a2^2 / (a2^2 - b2^2)
 *   a binary line b         Y^2 + XY = X^3 + b^4
 *   FourQ                   -X^2 + Y^2 = 1 + d X^2 Y^2; a coordinate's real part comes first
 * The maps to and from public keys agree with scalar multiplication. Each of these calls fails with
 * NOT_CANONICAL, NOT_ON_CURVE or SMALL_ORDER, for the point or key that it is given.
 */

/*
 * product = [scalar]point, for any scalar of kummer_public_size() bytes: it is not clamped, and no
 * cofactor is cleared. Also fails with NEUTRAL_RESULT, as no bytes stand for that product.
 */
KUMMER_API kummer_status kummer_point_multiply(const kummer_algorithm *group, uint8_t *product,
                                               const uint8_t *scalar, const uint8_t *point);
KUMMER_API kummer_status kummer_point_to_key(const kummer_algorithm *group, uint8_t *public_key,
                                             const uint8_t *point);
/*
 * A line's key belongs to two points, or to none if it is on the twist (NOT_ON_CURVE). The
 * low bit of `odd` picks one: it is that of Y, or of Y/X on a binary curve. FourQ's key has its own
 * sign, and `odd` is ignored.
 */
KUMMER_API kummer_status kummer_point_from_key(const kummer_algorithm *group, uint8_t *point,
                                               const uint8_t *public_key, int odd);

#ifdef __cplusplus
}
#endif

#endif
