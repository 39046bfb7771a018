/*
 * The one interface between kummer.h's front end and every kernel of every family.
 * generator/operations/ writes its members, but for the verifications of EdDSA and SchnorrQ.
 */
#ifndef KUMMER_KERNEL_H
#define KUMMER_KERNEL_H

#include "batch.h"
#include "cpu.h"
#include "kummer_internal.h"

typedef void batch_operation(const kummer_kernel *, const kummer_batch *batch);
typedef void batch_verification(const kummer_kernel *, kummer_status *statuses,
                                const kummer_signed_message *items, size_t count,
                                const kummer_hash *hash);

/*
 * An algorithm lists its kernels from slowest to fastest, and ends the list with a NULL name. The
 * first is portable and has every operation that is not optional; the others leave out what they do
 * not speed up. Each call goes to the last kernel that has the operation and whose needs are met.
 *
 * Every operation keeps these promises:
 *   - It gives the bytes and the status that its namesake in kummer.h describes, and that every
 *     other kernel gives. Buffers have the algorithm's sizes, and any alignment.
 *   - It reads all its inputs before it writes an output, and writes none unless it succeeds.
 *   - Unless its name ends in _vartime, only its status may steer a branch or an address.
 *
 * It may leave secrets in registers and on the stack. The front end wipes those; it also checks the
 * kind of algorithm and a signature's size, and sets a prepared key's `scheme`.
 */
struct kummer_kernel {
    const char *name;
    cpu_features needs;
    const void *details; /* for hand-written verification: the generated code that it calls */
    /*
     * How deep the operations go, as the generator derives it. Only a compiler knows its own
     * frames, so gauge/ measures every kernel that can run where the library is built.
     */
    size_t stack_bytes, batch_stack_bytes;
    size_t batch_minimum; /* fewer items than this go to an earlier kernel */
    size_t batch_maximum; /* longer batches are cut */

    /*
     * Only generated operations call these, so that kernels which differ in nothing else can share
     * them. All numbers are in words. `out` gets x and z: of [k]P and [k + 1]P, or of [k]base.
     */
    void (*ladder)(uint8_t *out, const uint8_t *k, const uint8_t *x, size_t bits);
    void (*comb)(uint8_t *out, const uint8_t *k);

    /* ---- Groups ---- */

    kummer_status (*public_key)(const kummer_kernel *, uint8_t *public_key,
                                const uint8_t *private_key);
    kummer_status (*shared_secret)(const kummer_kernel *, uint8_t *secret,
                                   const uint8_t *private_key, const uint8_t *peer);
    /* Optional: both of those, or neither and the first status that is not KUMMER_OK. */
    kummer_status (*respond)(const kummer_kernel *, uint8_t *public_key, uint8_t *secret,
                             const uint8_t *private_key, const uint8_t *peer);
    /* NOT_CANONICAL just where shared_secret() gives it. */
    kummer_status (*check_encoding_vartime)(const kummer_kernel *, const uint8_t *peer);
    kummer_status (*check_peer_vartime)(const kummer_kernel *, const uint8_t *peer);
    /* From 1 to batch_maximum items. Each gets the status and the output of a single call. */
    batch_operation *public_key_batch, *shared_secret_batch;

    /* Optional, all three or none. */
    kummer_status (*point_multiply)(const kummer_kernel *, uint8_t *product, const uint8_t *scalar,
                                    const uint8_t *point);
    kummer_status (*point_to_key)(const kummer_kernel *, uint8_t *public_key, const uint8_t *point);
    kummer_status (*point_from_key)(const kummer_kernel *, uint8_t *point,
                                    const uint8_t *public_key, int odd);

    /* ---- Signature schemes. A key that one kernel prepares suits every other. ---- */

    kummer_status (*signing_key_init)(const kummer_kernel *, kummer_signing_key *key,
                                      const uint8_t *private_key, const kummer_hash *hash);
    /* For EdDSA, the domain is the first part of each hash that sees the message. */
    kummer_status (*sign)(const kummer_kernel *, const kummer_signing_key *key, uint8_t *signature,
                          kummer_span message, const kummer_hash *hash);
    kummer_status (*verifying_key_init_vartime)(const kummer_kernel *, kummer_verifying_key *key,
                                                const uint8_t *public_key);
    kummer_status (*verify_vartime)(const kummer_kernel *, const kummer_verifying_key *key,
                                    const uint8_t *signature, kummer_span message,
                                    const kummer_hash *hash);
    /* Optional: the verdict of those two, with BAD_SIGNATURE for a key that cannot be prepared. */
    kummer_status (*verify_once_vartime)(const kummer_kernel *, const uint8_t *public_key,
                                         const uint8_t *signature, kummer_span message,
                                         const kummer_hash *hash);
    /* After so many calls to that, it has cost as much more as preparing the key would have. */
    unsigned verifications_before_preparing;
    /* Optional: from 1 to batch_maximum items, with keys of this scheme and signatures its size. */
    batch_verification *verify_batch_vartime;
};

#endif
