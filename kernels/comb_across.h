/* One comb across eight lanes, in any field. */
#ifndef KUMMER_COMB_ACROSS_H
#define KUMMER_COMB_ACROSS_H

#include "masks.h"

/* generator/formulas/lane_combs.py says what the arguments hold. */
typedef void comb_across_routine(uint64_t *out, const uint8_t *masks, const uint64_t *table,
                                 size_t count);
typedef void comb_joiner(uint64_t *out, const uint64_t *points, const uint64_t *twice_d);

/* Nibble j of 32 bits goes to the bottom of byte j. */
INLINE uint64_t spread_nibbles(uint64_t bits)
{
    bits = (bits | bits << 16) & UINT64_C(0x0000FFFF0000FFFF);
    bits = (bits | bits << 8) & UINT64_C(0x00FF00FF00FF00FF);
    return (bits | bits << 4) & UINT64_C(0x0F0F0F0F0F0F0F0F);
}

/* A row is eight windows of four bits, one for each lane. `out` gets [limb][Y, X, Z, T]. */
INLINE void comb_across(uint64_t *out, const uint64_t *scalar, comb_across_routine *shares,
                        comb_joiner *join, const uint64_t *twice_d, size_t limbs,
                        const uint64_t *table, size_t rows)
{
    _Alignas(64) uint64_t points[limbs][4][8];
    uint64_t masks[rows][4];

    for (size_t row = 0; row < rows; row++) {
        const uint64_t windows = spread_nibbles((uint32_t)(scalar[row / 2] >> row % 2 * 32));

        UNROLLED
        for (size_t bit = 0; bit < 4; bit++)
            masks[row][bit] = (windows >> bit & EVERY_BYTE) * 0xFF;
    }
    shares(points[0][0], (const uint8_t *)masks, table, rows - 1);
    join(points[0][0], points[0][0], twice_d);
    for (size_t i = 0; i < limbs; i++) {
        *out++ = points[i][0][0];
        *out++ = points[i][0][1];
        *out++ = points[i][1][1];
        *out++ = points[i][1][0];
    }
}

#endif
