/* The interface between kummer.h's front end and each implementation of an algorithm. */
#ifndef KUMMER_KERNEL_H
#define KUMMER_KERNEL_H

#include "batch.h"
#include "cpu.h"
#include "kummer_internal.h"

/* From 1 to the kernel's batch_maximum items. */
typedef void batch_operation(const kummer_kernel *, const kummer_batch *batch);
/* The same, all with keys of the kernel's scheme and signatures of its size. */
typedef void batch_verification(const kummer_kernel *, kummer_status *statuses,
                                const kummer_signed_message *items, size_t count,
                                const kummer_hash *hash);

/*
 * An algorithm lists its kernels from slowest to fastest, and ends the list with a NULL name. The
 * first is portable and has every operation; the others leave out what they do not speed up. Each
 * call goes to the last kernel that has the operation and whose needs the CPU meets.
 *
 * An operation keeps the promises of its namesake in kummer.h, but for what the front end does:
 * it checks the kind of algorithm and a signature's size, sets a prepared key's `scheme`, and
 * wipes the stack and the registers afterwards. gauge/ measures how deep; `stack_bytes` and
 * `batch_stack_bytes` are estimates, for a kernel that cannot run where the library is built.
 */
struct kummer_kernel {
    const char *name;
    cpu_features needs;
    const void *details; /* the curve's constants and routines, for the functions below */
    size_t stack_bytes;
    size_t batch_stack_bytes;
    size_t batch_minimum; /* fewer items than this go to an earlier kernel */
    size_t batch_maximum; /* longer batches are cut */

    kummer_status (*public_key)(const kummer_kernel *, uint8_t *public_key,
                                const uint8_t *private_key);
    kummer_status (*shared_secret)(const kummer_kernel *, uint8_t *secret,
                                   const uint8_t *private_key, const uint8_t *peer);
    /* Optional, even for the first kernel: the front end can call the two above instead. */
    kummer_status (*respond)(const kummer_kernel *, uint8_t *public_key, uint8_t *secret,
                             const uint8_t *private_key, const uint8_t *peer);
    kummer_status (*check_encoding_vartime)(const kummer_kernel *, const uint8_t *peer);
    kummer_status (*check_peer_vartime)(const kummer_kernel *, const uint8_t *peer);
    batch_operation *public_key_batch, *shared_secret_batch;

    kummer_status (*signing_key_init)(const kummer_kernel *, kummer_signing_key *key,
                                      const uint8_t *private_key, const kummer_hash *hash);
    kummer_status (*sign)(const kummer_kernel *, const kummer_signing_key *key, uint8_t *signature,
                          kummer_span message, const kummer_hash *hash);
    kummer_status (*verifying_key_init_vartime)(const kummer_kernel *, kummer_verifying_key *key,
                                                const uint8_t *public_key);
    kummer_status (*verify_vartime)(const kummer_kernel *, const kummer_verifying_key *key,
                                    const uint8_t *signature, kummer_span message,
                                    const kummer_hash *hash);
    /* Optional, even for the first kernel: the front end can prepare a key instead. */
    kummer_status (*verify_once_vartime)(const kummer_kernel *, const uint8_t *public_key,
                                         const uint8_t *signature, kummer_span message,
                                         const kummer_hash *hash);
    batch_verification *verify_batch_vartime; /* where none has it, items go one at a time */

    kummer_status (*point_multiply)(const kummer_kernel *, uint8_t *product, const uint8_t *scalar,
                                    const uint8_t *point);
    kummer_status (*point_to_key)(const kummer_kernel *, uint8_t *public_key, const uint8_t *point);
    kummer_status (*point_from_key)(const kummer_kernel *, uint8_t *point,
                                    const uint8_t *public_key, int odd);
};

#endif
