/* Multiples of points, in constant time, as walks by any routines. */
#ifndef FOURQ_MULTIPLY_H
#define FOURQ_MULTIPLY_H

#include "curve.h"

/* r = [scalar]G */
void kummer_fourq_multiply_base(const fourq_routines *routines, point *r,
                                const uint8_t scalar[FOURQ_BYTES]);
/* p = [scalar][392]p, for any point of the curve. */
void kummer_fourq_multiply(const fourq_routines *routines, point *p,
                           const uint8_t scalar[FOURQ_BYTES]);
/* The same for two scalars, where there is `two_walks`, after kummer_fourq_clear_cofactor(). */
void kummer_fourq_multiply_twice(const fourq_routines *routines, point r[2], const point *cleared,
                                 uint8_t scalars[2][FOURQ_BYTES]);

/* For routines that work on LANES points, of which `count` have a scalar. r starts neutral. */
void kummer_fourq_add_comb_lanes(const fourq_routines *routines, void *r, const uint8_t *scalars,
                                 size_t count);
void kummer_fourq_walk_table_lanes(const fourq_routines *routines, void *r, const void *table,
                                   const uint8_t *scalars, size_t count);

/* For formulas whose points are in words. */
static inline addend as_addend(const fourq_formulas *formulas, const point *p)
{
    point extended;
    addend result;

    formulas->extend(&extended, p);
    formulas->prepare(&result, &extended);
    return result;
}

static inline void add_to(const fourq_formulas *formulas, point *total, const addend *term)
{
    point extended;

    formulas->extend(&extended, total);
    formulas->add(total, &extended, term);
}

/* An addend (Y + X, Y - X, _, 2Z) is the point (2X/2Z, 2Y/2Z). */
INLINE point as_point(const fp2 *sum, const fp2 *difference, const fp2 *scale)
{
    point p = {.x_below = *scale, .y_below = *scale};

    fp2_sub(&p.x_above, sum, difference);
    fp2_add(&p.y_above, sum, difference);
    return p;
}

/* A mask, for a point that kummer_fourq_clear_cofactor() has left. */
INLINE uint64_t had_small_order(const point *cleared)
{
    return fp_is_zero(cleared->x_above.re) & fp_is_zero(cleared->x_above.im);
}

/* A mask. Only the neutral point has y = 1, as d is not -1. */
INLINE uint64_t is_neutral(const point *p)
{
    return fp2_equal(&p->y_above, &p->y_below);
}

#endif
