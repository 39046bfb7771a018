/* The algorithm table as C sees it. The rows are in generator/table.py. */
#ifndef KUMMER_ALGORITHM_H
#define KUMMER_ALGORITHM_H

#include <stdbool.h>

#include "kernel.h"

/*
 * KUMMER_NEW_GROUPS(X), KUMMER_STANDARD_GROUPS(X), KUMMER_SIGNATURES(X): X(symbol, name, oid)
 * KUMMER_HYBRIDS(X): X(symbol, name, tls_id, kem_name, group_symbol, security_bits)
 */
#include "table.h"

#define KUMMER_GROUPS(X) KUMMER_NEW_GROUPS(X) KUMMER_STANDARD_GROUPS(X)
#define KUMMER_ALGORITHMS(X) KUMMER_GROUPS(X) KUMMER_SIGNATURES(X)

struct kummer_algorithm {
    const char *name;
    const char *oid;
    const char *tls_name; /* of a signature scheme */
    const char *digest;   /* a scheme's hash, or the one in a group's DHKEM */
    size_t private_size;
    size_t public_size;
    size_t signature_size; /* 0 for a group */
    unsigned tls_id;
    unsigned kem_id;
    int bits;
    int security_bits;
    bool standard;                          /* X25519 or X448 */
    unsigned clamp_low_bits, clamp_top_bit; /* of those two, whose new keys are stored clamped */
    const kummer_kernel *kernels;
};

#define KUMMER_DECLARE(symbol, name, oid)                                                          \
    extern const kummer_algorithm kummer_##symbol;                                                 \
    extern const kummer_kernel kummer_##symbol##_kernels[];
KUMMER_ALGORITHMS(KUMMER_DECLARE)
#undef KUMMER_DECLARE

/* The part of kummer_check_peer_vartime() that costs nothing: the bytes are in canonical range. */
kummer_status kummer_check_encoding_vartime(const kummer_algorithm *group, const uint8_t *peer);

#endif
