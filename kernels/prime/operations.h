/* What the generated lists of kernels are made of. Each kernel's `details` is a prime_routines. */
#ifndef KUMMER_PRIME_OPERATIONS_H
#define KUMMER_PRIME_OPERATIONS_H

#include "kernel.h"
#include "curve.h"

/* A single verification, on a kernel of one lane. */
static inline kummer_status verify_one(batch_verification *verify, const kummer_kernel *kernel,
                                       const kummer_verifying_key *key, const uint8_t *signature,
                                       kummer_span message, const kummer_hash *hash)
{
    const kummer_signed_message item = {key, {signature, key->scheme->signature_size}, message};
    kummer_status status;

    verify(kernel, &status, &item, 1, hash);
    return status;
}

#endif
