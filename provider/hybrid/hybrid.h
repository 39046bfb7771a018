/*
 * Hybrid groups: OpenSSL's ML-KEM and one of our groups. Keys, ciphertexts and secrets are the
 * ML-KEM part followed by ours, whose sizes we know; ML-KEM judges the size of the rest.
 */
#ifndef KP_HYBRID_H
#define KP_HYBRID_H

#include "core/key.h"

#define KP_INDEX(symbol, ...) KP_HYBRID_##symbol,
enum {
    KUMMER_HYBRIDS(KP_INDEX) KP_HYBRID_COUNT
};
#undef KP_INDEX

typedef struct kp_hybrid {
    const char *name;
    unsigned tls_id;
    const char *kem;
    size_t group; /* an index into the host's types */
    int security_bits;
} kp_hybrid;

/* One of FIPS 203's parameter sets, as OpenSSL reports it. */
typedef struct kp_lattice {
    const char *name;
    int bits;
    int category;
    size_t ciphertext_size;
} kp_lattice;

typedef struct kp_hybrid_key {
    const kp_hybrid *hybrid;
    atomic_int references;
    EVP_PKEY *lattice; /* NULL while `curve` has neither half */
    kp_key *curve;
} kp_hybrid_key;

extern const kp_hybrid kp_hybrids[KP_HYBRID_COUNT];
extern const OSSL_ALGORITHM kp_hybrid_key_managers[];
extern const OSSL_ALGORITHM kp_hybrid_kems[];

const kp_lattice *kp_hybrid_lattice(const kp_hybrid *hybrid);
/* Whether an active provider has its ML-KEM. */
bool kp_hybrid_is_usable(kp_host *host, const kp_hybrid *hybrid);

/* These follow their namesakes in key.h. */
kp_hybrid_key *kp_hybrid_key_new(kp_host *host, const kp_hybrid *hybrid);
void kp_hybrid_key_free(kp_hybrid_key *key);
kp_hybrid_key *kp_hybrid_key_copy(const kp_hybrid_key *key, int selection);
bool kp_hybrid_key_set(kp_hybrid_key *key, kummer_span private_key, kummer_span public_key);
/* Fills a new key, which must be freed if this fails. */
bool kp_hybrid_key_generate(kp_hybrid_key *key);
/* Leaves `joined` empty if the key lacks that half. */
bool kp_hybrid_key_half(const kp_hybrid_key *key, bool private_half, kp_bytes *joined);

static inline kp_host *kp_hybrid_host(const kp_hybrid_key *key)
{
    return key->curve->type->host;
}

#endif
