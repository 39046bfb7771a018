/* What the generated lists of kernels are made of. Each kernel's `details` is an eddsa_routines. */
#ifndef KUMMER_EDDSA_OPERATIONS_H
#define KUMMER_EDDSA_OPERATIONS_H

#include "curve.h"
#include "prime/operations.h"

#define EDDSA_OPERATIONS                                                                           \
    .signing_key_init = eddsa_signing_key_init, .sign = eddsa_sign,                                \
    .verifying_key_init_vartime = eddsa_verifying_key_init_vartime,                                \
    .verify_vartime = eddsa_verify_vartime, .verify_once_vartime = eddsa_verify_once_vartime
#define EDDSA_LANES(lanes) VERIFYING_LANES(eddsa_verify_lanes_vartime, lanes)

kummer_status eddsa_signing_key_init(const kummer_kernel *kernel, kummer_signing_key *key,
                                     const uint8_t *private_key, const kummer_hash *hash);
kummer_status eddsa_sign(const kummer_kernel *kernel, const kummer_signing_key *key,
                         uint8_t *signature, kummer_span message, const kummer_hash *hash);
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
