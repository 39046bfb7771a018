/* The limbs that the IFMA routines work on, and the batches of lanes.c. */
#ifndef FOURQ_IFMA_H
#define FOURQ_IFMA_H

#include "curve.h"
#include "invariant.h"

enum {
    LIMBS = 3,
    RADIX = 43 /* and a limb is at most 2^44 */
};

/* In these two, the limbs lie `stride` words apart. */

INLINE void fp_to_limbs(uint64_t *limbs, size_t stride, fp a)
{
    UNROLLED
    for (size_t i = 0; i < LIMBS; i++)
        limbs[i * stride] = (uint64_t)(a >> RADIX * i) & ((UINT64_C(1) << RADIX) - 1);
}

/* The top limb's bits from 2^127 up wrap round to bit 0. The sum is then below 2^127 + 2^88. */
INLINE fp fp_from_limbs(const uint64_t *limbs, size_t stride)
{
    const uint64_t top = limbs[2 * stride], wrapped = top >> (127 - 2 * RADIX);

    for (size_t i = 0; i < LIMBS; i++)
        INVARIANT(limbs[i * stride] <= UINT64_C(2) << RADIX);
    return fp_fold(((fp)top << 2 * RADIX & FP_PRIME) + ((fp)limbs[stride] << RADIX) + limbs[0] +
                   wrapped);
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
void kummer_fourq_power_lanes(fp *values, size_t count);
void kummer_fourq_multiply_base_lanes(point *r, const uint8_t *scalars, size_t count);
void kummer_fourq_multiply_lanes(point *points, const uint8_t *scalars, size_t count);

#endif
