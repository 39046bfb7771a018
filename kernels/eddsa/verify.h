/*
 * Verifying Ed25519 and Ed448. All here is public. This C only steers: generator/curves/eddsa/
 * writes the arithmetic, and docs/eddsa.md derives it.
 */
#ifndef KUMMER_EDDSA_VERIFY_H
#define KUMMER_EDDSA_VERIFY_H

#include "kernel.h"

/* Not inlined, so that its frame is not on the stack while its caller's other steps run. */
#define APART __attribute__((noinline)) static

enum {
    EDDSA_MAX_WORDS = 7, /* of a scalar, or of a coordinate */
    EDDSA_MOST_COMBS = 3 /* that one round adds from */
};

typedef struct eddsa_scalars {
    uint64_t s[EDDSA_MAX_WORDS], h[EDDSA_MAX_WORDS];
} eddsa_scalars;

/* h = w / t or -w / t, modulo the order of the whole curve. t is odd, and below l. */
typedef struct eddsa_fraction {
    uint64_t t[EDDSA_MAX_WORDS], w[EDDSA_MAX_WORDS];
    uint64_t is_negative; /* all ones, or 0 */
    size_t bits;          /* of the longer of t and w */
} eddsa_fraction;

/*
 * A point is [limb][Y, X, Z, T][lane], and a Niels point [word][Y + X, Y - X, 2Z, 2dT][lane].
 * generator/formulas/rounds.py says what these do with them.
 */
typedef void eddsa_doublings(void *out, const void *point, size_t count);
typedef void eddsa_rounds(void *out, const void *point, const void *masks, const void *niels,
                          size_t count);

/* A kernel's `details`. */
typedef struct eddsa_routines {
    size_t words, limbs, lanes;
    const uint64_t *curve_order; /* l times the cofactor */
    const uint64_t *base_tables;
    size_t key_tables;
    bool needs_exact_h; /* Ed25519: a key's part of small order counts, so h + l will not do */

    eddsa_doublings *double_only;
    eddsa_rounds *add_only;
    /* Optional, by the additions in a round. The second kind runs twice at once, in halves. */
    eddsa_rounds *double_and_add[EDDSA_MOST_COMBS + 1], *two_double_and_add[EDDSA_MOST_COMBS];
    bool has_two_ladders;

    /* generator/operations/eddsa.py has these. Only the first three serve a batch. */
    kummer_status (*read_scalars)(eddsa_scalars *scalars, const uint8_t *public_key,
                                  const uint8_t *signature, kummer_span message,
                                  const kummer_hash *hash);
    void (*recode)(uint8_t *h_signs, uint8_t *s_signs, const eddsa_scalars *scalars);
    void (*compare)(kummer_status *statuses, const void *points, const kummer_signed_message *items,
                    size_t count);
    void (*to_niels)(void *niels, const void *point);
    kummer_status (*decode)(void *niels, const uint8_t *public_key);
    kummer_status (*check_by_ladders)(const uint8_t *public_key, const uint8_t *signature,
                                      const eddsa_scalars *scalars, const eddsa_fraction *h);
} eddsa_routines;

/* What check_by_ladders() gives if some point is of small order, or two coincide. */
#define EDDSA_UNDECIDED KUMMER_SMALL_ORDER

/* ---- combs.c ---- */

/* In each lane, [s]B - [h]K from the prepared tables of a key K. */
void eddsa_multiply_vartime(const eddsa_routines *routines, uint64_t *points,
                            const eddsa_scalars *scalars, const uint64_t *const *key_tables);
/* The same in one lane, from -K alone as a Niels point. It is several times slower. */
void eddsa_multiply_without_tables_vartime(const eddsa_routines *routines, uint64_t *point,
                                           const eddsa_scalars *scalars, const uint64_t *key);

/* ---- fraction.c ---- */

/* For h below l. With two ladders, w and t nearly always have half its length; else t is 1. */
void eddsa_fraction_vartime(const eddsa_routines *routines, eddsa_fraction *fraction,
                            const uint64_t *h);

/* ---- verify.c: members of kernel.h ---- */

kummer_status eddsa_verify_vartime(const kummer_kernel *kernel, const kummer_verifying_key *key,
                                   const uint8_t *signature, kummer_span message,
                                   const kummer_hash *hash);
kummer_status eddsa_verify_once_vartime(const kummer_kernel *kernel, const uint8_t *public_key,
                                        const uint8_t *signature, kummer_span message,
                                        const kummer_hash *hash);
batch_verification eddsa_verify_batch_vartime;

#endif
