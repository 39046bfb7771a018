/* The limbs that the IFMA routines work on, and the batches of lanes.c. */
#ifndef FOURQ_IFMA_H
#define FOURQ_IFMA_H

#include "curve.h"
#include "invariant.h"

enum {
    LIMBS = 3,
    RADIX = 43, /* a limb may be half as much again as its bits hold */
    TOP_BITS = 127 - 2 * RADIX
};

/* In these two, the limbs lie `stride` words apart. */

INLINE void fp_to_limbs(uint64_t *limbs, size_t stride, fp a)
{
    const uint64_t low = (uint64_t)a, high = (uint64_t)(a >> 64), mask = (UINT64_C(1) << RADIX) - 1;

    limbs[0] = low & mask;
    limbs[stride] = (low >> RADIX | high << (64 - RADIX)) & mask;
    limbs[2 * stride] = high >> (2 * RADIX - 64);
}

/* The sum is below 2p. It is taken in words, of which compilers make far less code. */
INLINE fp fp_from_limbs(const uint64_t *limbs, size_t stride)
{
    const uint64_t middle = limbs[stride], top = limbs[2 * stride];
    const uint64_t low = limbs[0] + (middle << RADIX), carry = low < limbs[0];

    INVARIANT(limbs[0] <= UINT64_C(3) << (RADIX - 1) && middle <= UINT64_C(3) << (RADIX - 1));
    INVARIANT(top <= UINT64_C(3) << (TOP_BITS - 1));
    return fp_fold(FP((top << (2 * RADIX - 64)) + (middle >> (64 - RADIX)) + carry, low));
}

/* ---- Four elements across the lanes ---- */

/* [real, imaginary][limb][lane]. A point's lanes are y_above, x_above, x_below and y_below. */
typedef struct packed_point {
    _Alignas(32) uint64_t limb[2][LIMBS][4];
} packed_point;

INLINE void put_lane(packed_point *r, size_t lane, const fp2 *a)
{
    fp_to_limbs(&r->limb[0][0][lane], 4, a->re);
    fp_to_limbs(&r->limb[1][0][lane], 4, a->im);
}

INLINE fp2 get_lane(const packed_point *a, size_t lane)
{
    return (fp2){fp_from_limbs(&a->limb[0][0][lane], 4), fp_from_limbs(&a->limb[1][0][lane], 4)};
}

#define IN_LANE_ORDER(p)                                                                           \
    {                                                                                              \
        &(p)->y_above, &(p)->x_above, &(p)->x_below, &(p)->y_below                                 \
    }

static inline void pack(packed_point *r, const point *p)
{
    const fp2 *const coordinates[] = IN_LANE_ORDER(p);

    UNROLLED
    for (size_t i = 0; i < 4; i++)
        put_lane(r, i, coordinates[i]);
}

static inline void unpack(point *r, const packed_point *p)
{
    fp2 *const coordinates[] = IN_LANE_ORDER(r);

    UNROLLED
    for (size_t i = 0; i < 4; i++)
        *coordinates[i] = get_lane(p, i);
}

/* For fourq_routines. */
void kummer_fourq_roots_lanes(fp *values, size_t count);
void kummer_fourq_multiply_base_lanes(point *r, const uint8_t *scalars, size_t count);
void kummer_fourq_multiply_lanes(point *points, const uint8_t *scalars, size_t count);

#endif
