/*
 * libkummer: Diffie-Hellman and signatures on Kummer lines, their Montgomery rivals and FourQ.
 * The code is unaudited, and no curve here but X25519 and X448 is standardised.
 *
 * No function allocates or keeps state, so all are safe to call from any thread. Random bytes and
 * hashes are the caller's. Unless its name ends in _vartime, a function's branches and addresses
 * depend on no secret, beyond the status that it returns.
 *
 * Keys are little-endian byte strings of the sizes that the algorithm reports. Buffers need no
 * alignment, and an output may overlap any input, except in a batch. A call that does not return
 * KUMMER_OK leaves its outputs as they were.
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

#define KUMMER_VERSION_MAJOR 0
#define KUMMER_VERSION_MINOR 1
#define KUMMER_VERSION_PATCH 0

/* Enough for every algorithm in this release. */
#define KUMMER_MAX_KEY_SIZE 66
#define KUMMER_MAX_SIGNATURE_SIZE 67

typedef enum kummer_status {
    KUMMER_OK = 0,
    KUMMER_WRONG_ALGORITHM = 1, /* the algorithm does not have this operation */
    KUMMER_NOT_CANONICAL = 2,   /* a coordinate is not fully reduced, or has unused bits set */
    KUMMER_NOT_ON_CURVE = 3,
    KUMMER_SMALL_ORDER = 4,    /* a point of small order, or outside the subgroup it must lie in */
    KUMMER_NEUTRAL_RESULT = 5, /* a peer of small order, or a scalar that the order divides */
    KUMMER_BAD_SIGNATURE = 6,
    KUMMER_HASH_FAILED = 7
} kummer_status;

/* The running library's version, such as "0.1.0". */
KUMMER_API const char *kummer_version(void);
KUMMER_API const char *kummer_status_text(kummer_status status);
/* "portable", "avx2", "avx512" or "ifma": what the CPU allows, capped by $KUMMER_BACKEND. */
KUMMER_API const char *kummer_backend_name(void);

/* ---- Algorithms ---- */

typedef struct kummer_algorithm kummer_algorithm;

/* By name, in either case; NULL if there is none. */
KUMMER_API const kummer_algorithm *kummer_find(const char *name);
/* Every algorithm, from index 0; NULL past the last. */
KUMMER_API const kummer_algorithm *kummer_algorithm_at(size_t index);
KUMMER_API const char *kummer_name(const kummer_algorithm *algorithm);
KUMMER_API size_t kummer_private_size(const kummer_algorithm *algorithm);
/* Also the size of a group's shared secret. */
KUMMER_API size_t kummer_public_size(const kummer_algorithm *algorithm);
/* 0 for a Diffie-Hellman group. */
KUMMER_API size_t kummer_signature_size(const kummer_algorithm *algorithm);

/* ---- Diffie-Hellman. A private key is kummer_private_size() random bytes. ---- */

/* On KUMMER_NEUTRAL_RESULT, draw another private key. */
KUMMER_API kummer_status kummer_public_key(const kummer_algorithm *group, uint8_t *public_key,
                                           const uint8_t *private_key);
/* Makes every check that `peer` needs. Pass the secret through a KDF before you use it. */
KUMMER_API kummer_status kummer_shared_secret(const kummer_algorithm *group, uint8_t *secret,
                                              const uint8_t *private_key, const uint8_t *peer);
/* Whether kummer_shared_secret() accepts this peer: canonical, and not of small order. */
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
 * `digest` writes 64 bytes of the hash of the parts, joined, and returns 1, or 0 if it fails. It
 * sees secrets. The library wipes 2.5 KiB of its stack; wiping any more is the caller's job.
 */
typedef struct kummer_hash {
    int (*digest)(void *context, uint8_t out[64], const kummer_span *parts, size_t count);
    void *context;
} kummer_hash;

/* The hash that a scheme must be given: "SHAKE128" or "SHA512". NULL for a group. */
KUMMER_API const char *kummer_hash_name(const kummer_algorithm *scheme);

/* Prepared keys. They may be copied, but not stored or edited. Wipe a signing key after use. */
typedef struct kummer_signing_key {
    const kummer_algorithm *scheme;
    uint8_t public_key[KUMMER_MAX_KEY_SIZE];
    uint64_t opaque[22];
} kummer_signing_key;

typedef struct kummer_verifying_key {
    const kummer_algorithm *scheme;
    uint8_t public_key[KUMMER_MAX_KEY_SIZE];
    uint64_t opaque[246];
} kummer_verifying_key;

/* Derives key->public_key. No call takes one from outside: signing under two reveals the key. */
KUMMER_API kummer_status kummer_signing_key_init(kummer_signing_key *key,
                                                 const kummer_algorithm *scheme,
                                                 const uint8_t *private_key,
                                                 const kummer_hash *hash);
KUMMER_API kummer_status kummer_sign(const kummer_signing_key *key, uint8_t *signature,
                                     kummer_span message, const kummer_hash *hash);
KUMMER_API kummer_status kummer_verifying_key_init_vartime(kummer_verifying_key *key,
                                                           const kummer_algorithm *scheme,
                                                           const uint8_t *public_key);
/* KUMMER_OK, KUMMER_BAD_SIGNATURE (for a wrong size too) or KUMMER_HASH_FAILED. */
KUMMER_API kummer_status kummer_verify_vartime(const kummer_verifying_key *key,
                                               kummer_span signature, kummer_span message,
                                               const kummer_hash *hash);

/*
 * ---- Full points, for the Kummer lines over prime fields ----
 *
 * The line (a2, b2) belongs to the Legendre curve Y^2 = X(X - 1)(X - mu), where
 * mu = a2^2 / (a2^2 - b2^2). A point is X then Y, each of kummer_public_size() bytes. Points off
 * the curve or of small order are refused. The maps agree with scalar multiplication.
 */

/*
 * product = [scalar]point, for any scalar of kummer_public_size() bytes: it is not clamped. The
 * point at infinity has no encoding, and gives KUMMER_NEUTRAL_RESULT.
 */
KUMMER_API kummer_status kummer_legendre_multiply(const kummer_algorithm *line, uint8_t *product,
                                                  const uint8_t *scalar, const uint8_t *point);
KUMMER_API kummer_status kummer_legendre_to_line(const kummer_algorithm *line, uint8_t *coordinate,
                                                 const uint8_t *point);
/* Of the two points, the one whose Y has the parity of `odd`. KUMMER_NOT_ON_CURVE on the twist. */
KUMMER_API kummer_status kummer_legendre_from_line(const kummer_algorithm *line, uint8_t *point,
                                                   const uint8_t *coordinate, int odd);

#ifdef __cplusplus
}
#endif

#endif
