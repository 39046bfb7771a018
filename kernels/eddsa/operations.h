/* What the generated lists of kernels are made of. Each kernel's `details` is an eddsa_routines. */
#ifndef KUMMER_EDDSA_OPERATIONS_H
#define KUMMER_EDDSA_OPERATIONS_H

#include "curve.h"
#include "prime/operations.h"

extern const prime_routines kummer_x25519_portable, kummer_x25519_avx2, kummer_x25519_avx512,
    kummer_x25519_avx512x8, kummer_x25519_ifma, kummer_x25519_ifmax8, kummer_x25519_a64,
    kummer_x25519_neon, kummer_x448_portable, kummer_x448_avx2, kummer_x448_avx512,
    kummer_x448_avx512x8, kummer_x448_ifma, kummer_x448_zen5, kummer_x448_ifmax8, kummer_x448_a64,
    kummer_x448_neon;

kummer_status eddsa_verifying_key_init_vartime(const kummer_kernel *kernel,
                                               kummer_verifying_key *key,
                                               const uint8_t *public_key);
kummer_status eddsa_verify_vartime(const kummer_kernel *kernel, const kummer_verifying_key *key,
                                   const uint8_t *signature, kummer_span message,
                                   const kummer_hash *hash);
kummer_status eddsa_verify_once_vartime(const kummer_kernel *kernel, const uint8_t *public_key,
                                        const uint8_t *signature, kummer_span message,
                                        const kummer_hash *hash);
batch_verification eddsa_verify_lanes_vartime;

#endif
