/*
 * Nath and Sarkar's scalar baselines: ladders on whole words with MULX, for the primes where
 * the product has none. Only the tests and the benchmark link this.
 */
#include "prime/operations.h"
#include "prime_rivals.h"

typedef struct scalar_ladder {
    const kummer_kernel *portable;
    prime_routine *ladder;
} scalar_ladder;

/* The portable kernel's, but for the ladder and the division. */
static kummer_status shared_secret(const kummer_kernel *kernel, uint8_t *secret,
                                   const uint8_t *private_key, const uint8_t *peer)
{
    const scalar_ladder *rival = kernel->details;
    const prime_curve *curve = ((const prime_routines *)rival->portable->details)->curve;
    const prime_routines routines = {.curve = curve,
                                     .ladder = rival->ladder,
                                     .divide = mod_divide,
                                     .limbs = curve->field->words,
                                     .radix = 64,
                                     .lanes = 1};

    return prime_shared_secret(&(kummer_kernel){.details = &routines}, secret, private_key, peer);
}

#define RIVALS(symbol)                                                                             \
    prime_routine kummer_##symbol##_ladder_mulx;                                                   \
    static const scalar_ladder symbol = {kummer_##symbol##_kernels,                                \
                                         kummer_##symbol##_ladder_mulx};                           \
    const kummer_kernel kummer_##symbol##_rivals[] = {                                             \
        {PRIME_KERNEL("mulx", CPU_BMI, symbol), .shared_secret = shared_secret}, {.name = NULL}};

MULX_CURVES(RIVALS)
