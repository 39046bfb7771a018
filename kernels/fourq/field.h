/*
 * GF(p) and GF(p^2) = GF(p)(i) for p = 2^127 - 1, in portable constant-time C.
 *
 * Every function takes and returns values in [0, p], so zero has two forms and there are no other
 * bounds to keep. The assembly uses the same form. Outputs may alias inputs.
 */
#ifndef FOURQ_FIELD_H
#define FOURQ_FIELD_H

#include "invariant.h"
#include "secret.h"
#include "words.h"

typedef uint128 fp;

typedef struct fp2 {
    fp re, im;
} fp2;

#define FP(high, low) ((fp)(high) << 64 | (low))
#define FP_PRIME FP(INT64_MAX, UINT64_MAX)
#define ROOT_SQUARINGS 125 /* (p + 1)/4 is 2 to this power */

/* From [0, 2p] to [0, p], as 2^127 = 1. __builtin_add_overflow may branch at -O0 and -Og. */
INLINE fp fp_fold(uint128 a)
{
    const uint64_t high = (uint64_t)(a >> 64), low = (uint64_t)a + (high >> 63);
    const uint64_t carry = low < (uint64_t)a;

    INVARIANT(a <= 2 * FP_PRIME);
    return FP((high & INT64_MAX) + carry, low);
}

INLINE fp fp_negate(fp a)
{
    INVARIANT(a <= FP_PRIME);
    return a ^ FP_PRIME;
}

INLINE fp fp_add(fp a, fp b)
{
    INVARIANT(a <= FP_PRIME && b <= FP_PRIME);
    return fp_fold(a + b);
}

INLINE fp fp_sub(fp a, fp b)
{
    return fp_add(a, fp_negate(b));
}

INLINE fp fp_mul(fp a, fp b)
{
    const uint64_t a0 = (uint64_t)a, a1 = (uint64_t)(a >> 64);
    const uint64_t b0 = (uint64_t)b, b1 = (uint64_t)(b >> 64);
    const uint128 low = (uint128)a0 * b0;
    const uint128 middle = (uint128)a0 * b1 + (uint128)a1 * b0 + (uint64_t)(low >> 64);
    const uint128 above = (uint128)a1 * (2 * b1) + (middle >> 63); /* a b / 2^127, so below p */

    INVARIANT(a <= FP_PRIME && b <= FP_PRIME && above < FP_PRIME);
    return fp_fold((FP((uint64_t)middle, (uint64_t)low) & FP_PRIME) + above);
}
_Static_assert((uint128)UINT64_MAX *INT64_MAX <= (~(uint128)0 - UINT64_MAX) / 2,
               "`middle` cannot overflow");

/* The form in [0, p). */
INLINE fp fp_canonical(fp a)
{
    INVARIANT(a <= FP_PRIME);
    return (a + ((a + 1) >> 127)) & FP_PRIME;
}

/* A mask. */
INLINE uint64_t fp_is_zero(fp a)
{
    const fp canonical = fp_canonical(a);
    return ct_mask_if_zero((uint64_t)canonical | (uint64_t)(canonical >> 64));
}

INLINE fp fp_select(uint64_t mask, fp if_set, fp if_clear)
{
    INVARIANT(mask == 0 || mask == UINT64_MAX);
    return if_clear ^ (FP(mask, mask) & (if_set ^ if_clear));
}

INLINE void fp2_add(fp2 *r, const fp2 *a, const fp2 *b)
{
    *r = (fp2){fp_add(a->re, b->re), fp_add(a->im, b->im)};
}

INLINE void fp2_sub(fp2 *r, const fp2 *a, const fp2 *b)
{
    *r = (fp2){fp_sub(a->re, b->re), fp_sub(a->im, b->im)};
}

INLINE void fp2_negate(fp2 *r, const fp2 *a)
{
    *r = (fp2){fp_negate(a->re), fp_negate(a->im)};
}

INLINE void fp2_conjugate(fp2 *r, const fp2 *a)
{
    *r = (fp2){a->re, fp_negate(a->im)};
}

INLINE fp2 fp2_select(uint64_t mask, fp2 if_set, fp2 if_clear)
{
    return (fp2){fp_select(mask, if_set.re, if_clear.re), fp_select(mask, if_set.im, if_clear.im)};
}

INLINE uint64_t fp2_equal(const fp2 *a, const fp2 *b)
{
    return fp_is_zero(fp_sub(a->re, b->re)) & fp_is_zero(fp_sub(a->im, b->im));
}

/* a times its conjugate: zero only if a is. */
INLINE fp fp2_norm(const fp2 *a)
{
    return fp_add(fp_mul(a->re, a->re), fp_mul(a->im, a->im));
}

#endif
