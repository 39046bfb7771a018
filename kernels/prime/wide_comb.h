/*
 * One comb on 512-bit vectors: comb_across(), or comb_in_halves(). generator/curves/prime/wide_combs.py
 * makes a function of one of them for each curve. `out` gets [limb][Y, X, Z, T], as from any comb.
 */
#ifndef KUMMER_PRIME_WIDE_COMB_H
#define KUMMER_PRIME_WIDE_COMB_H

#include "comb_across.h"
#include "curve.h"

/* generator/formulas/combs.py says what the arguments hold. */
typedef void comb_in_halves_routine(uint64_t *out, const uint8_t *masks, const uint64_t *table,
                                    const uint64_t *starts, size_t count);

/* The lower windows start from the table's first point, and the upper from the neutral one. */
INLINE void comb_in_halves(uint64_t *out, const uint64_t *scalar, comb_in_halves_routine *two_combs,
                           comb_joiner *sum, const uint64_t *twice_d, size_t limbs,
                           const prime_curve *curve)
{
    const size_t bits = curve->windows * curve->window_bits, triple = 3 * curve->field->words;
    uint64_t masks[MASK_WORDS(bits, 1)], starts[2 * triple + 1], halves[2][4 * limbs];

    expand_one_scalar(masks, scalar, bits);
    memset(starts, 0, sizeof starts);
    memcpy(starts, curve->table, triple * sizeof *starts);
    starts[triple] = 1;
    two_combs(halves[0], (const uint8_t *)masks, curve->table, starts, curve->windows / 2);
    sum(out, halves[0], twice_d);
}

#endif
