/*
 * Carry-less products of words, for the portable routines. They need integer multiplication to take
 * constant time.
 */
#ifndef KUMMER_CARRYLESS_H
#define KUMMER_CARRYLESS_H

#include "portable.h"

#define EVERY_FOURTH UINT64_C(0x1111111111111111)

/*
 * A carry-less product from integer ones. With only every fourth bit kept, a column's carries stay
 * in the three bits above it as long as it has at most 15 terms. So a's low four bits go apart:
 * their products with every fourth bit do not overlap at all.
 *
 * A ladder spends two thirds of its time here, and on Zen 5 where it starts makes 2% of difference.
 */
__attribute__((aligned(64))) static uint128 word_product(uint64_t a, uint64_t b)
{
    const uint64_t low = a & 15;
    uint128 product = 0;

    UNROLLED
    for (unsigned i = 0; i < 4; i++) {
        const uint64_t kept = EVERY_FOURTH << i;
        uint128 columns = 0;

        UNROLLED
        for (unsigned j = 0; j < 4; j++)
            columns ^= (uint128)((a ^ low) & EVERY_FOURTH << j) * (b & EVERY_FOURTH << (i - j) % 4);
        product ^= (columns & ((uint128)kept << 64 | kept)) ^ (uint128)low * (b & kept);
    }
    return product;
}

/* The same with a public constant, which the compiler turns into shifts. */
INLINE uint128 word_times_constant(uint64_t word, uint16_t constant)
{
    uint128 product = 0;

#pragma GCC unroll 16
    for (unsigned i = 0; i < 16; i++)
        if (constant >> i & 1)
            product ^= (uint128)word << i;
    return product;
}

/* Moves bit i to bit 2i. */
INLINE uint64_t spread(uint32_t half)
{
    uint64_t bits = half;

    UNROLLED
    for (unsigned step = 5; step-- > 0;)
        bits = (bits | bits << (1 << step)) & UINT64_MAX / ((UINT64_C(1) << (1 << step)) + 1);
    return bits;
}

INLINE uint128 word_square(uint64_t a)
{
    return (uint128)spread(a >> 32) << 64 | spread((uint32_t)a);
}

#endif
