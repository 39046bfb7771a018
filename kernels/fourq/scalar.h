/* Scalars as signed digits, in constant time. Any 32 bytes are a scalar. */
#ifndef FOURQ_SCALAR_H
#define FOURQ_SCALAR_H

#include "curve.h"

/*
 * SPLIT_DIGITS digits over the table of a point Q, whose sum is [7 scalar]Q. Digit k, counting
 * from the top, is bit k of each row: those of its index, and then whether it is positive.
 */
typedef struct split_scalar {
    uint64_t rows[TABLE_BITS + 1];
} split_scalar;

void kummer_fourq_split(split_scalar *r, const uint8_t scalar[FOURQ_BYTES]);

INLINE digit split_digit(const split_scalar *split, size_t k)
{
    digit d = {0, (uint8_t)(~split->rows[TABLE_BITS] >> k & 1)};

    UNROLLED
    for (size_t bit = 0; bit < TABLE_BITS; bit++)
        d.index |= (uint8_t)((split->rows[bit] >> k & 1) << bit);
    return d;
}

/* [scalar]G is the sum of [2^pass] digits[pass][block], over the comb's blocks. */
void kummer_fourq_comb_digits(digit digits[COMB_PASSES][COMB_BLOCKS],
                              const uint8_t scalar[FOURQ_BYTES]);

#endif
