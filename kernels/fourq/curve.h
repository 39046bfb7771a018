/* FourQ, -x^2 + y^2 = 1 + d x^2 y^2 over GF(p^2): its points, and the routines that a kernel
 * brings. */
#ifndef FOURQ_CURVE_H
#define FOURQ_CURVE_H

#include "field.h"
#include "formulas.h"
#include "fourq_shapes.h"

enum {
    FOURQ_BYTES = 32, /* of a scalar, a point or a secret */
    TABLE_BITS = 3,   /* see kummer_fourq_make_table() */
    TABLE_ENTRIES = 1 << TABLE_BITS,
    COMB_BITS = COMB_TEETH - 1,
    COMB_ENTRIES = 1 << COMB_BITS,
    COMB_DIGITS = COMB_PASSES * COMB_BLOCKS,
    WALK_MASKS = 64 * (TABLE_BITS + 1), /* bytes, for up to 64 digits */
    LANES = 8,
    MAX_INVERSIONS = 32 /* that share one exponentiation */
};

/* (x, y) = (x_above / x_below, y_above / y_below): a sum, before its last products. */
typedef struct point {
    fp2 x_above, x_below, y_above, y_below;
} point;

#define NEUTRAL_POINT ((point){{0, 0}, {1, 0}, {1, 0}, {1, 0}})

/* (Y + X, Y - X, 2d XY/Z, 2Z) for (x, y) = (X/Z, Y/Z): ready to be added. */
typedef struct addend {
    fp2 sum, difference, product, scale;
} addend;

/* An addend whose scale is 1. */
typedef struct affine_addend {
    fp2 sum, difference, product;
} affine_addend;

/* Which entry of a table to add, and whether to subtract it. Both are secret. */
typedef struct digit {
    uint8_t index, negative;
} digit;

/* All of these are constant-time. `r` is a point, and counts are at least 1. */
typedef struct fourq_routines {
    const fourq_formulas *formulas;
    fourq_binary *mul; /* of elements; the result may overlap them */
    /* Raises up to LANES values to (p + 1)/4: a root of the value, or else of its negative. */
    void (*roots)(fp *values, size_t count);

    fourq_binary *select; /* r = the first digit's entry of a table of addends */
    /* For each digit in `masks`: r = 2r + its entry of a table of addends. */
    fourq_walk *walk;
    /* For each digit: r = r + its entry of the next block of affine addends. */
    fourq_walk *comb;
    /* From affine addends in order: r = r + the next one; and r = 2r + the next two. */
    fourq_stream *sum, *pairs;

    /* Optional: kummer_fourq_multiply_base(), in place of `comb`. */
    void (*multiply_base)(point *r, const uint8_t scalar[FOURQ_BYTES]);
    /* Optional: from the neutral point, two walks on one table. `masks` has WALK_MASKS for each. */
    void (*two_walks)(point r[2], const void *masks, const addend *table);
    /* Optional: kummer_fourq_multiply_base() and kummer_fourq_multiply(), LANES at a time. */
    void (*multiply_base_lanes)(point *r, const uint8_t *scalars, size_t count);
    void (*multiply_lanes)(point *points, const uint8_t *scalars, size_t count);
} fourq_routines;

extern const fourq_routines kummer_fourq_portable, kummer_fourq_mulx, kummer_fourq_a64,
    kummer_fourq_ifma;

#endif
