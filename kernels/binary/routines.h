/*
 * What an instruction set provides for the binary curves. Both are computed as the Weierstrass
 * curve y^2 + xy = x^3 + b^4, with b of one word: see docs/kernels.md.
 */
#ifndef KUMMER_BINARY_ROUTINES_H
#define KUMMER_BINARY_ROUTINES_H

#include "field.h"

#define WINDOW_ENTRIES (1 << (WINDOW_BITS - 1))
#define WIDE_LANES 4
#define TERMS ((WINDOWS + WIDE_LANES - 1) / WIDE_LANES * WIDE_LANES)

/*
 * A point P of odd order, in the coordinates of [Por22] with Z = 1: if P + (0, b^2) = (x, y), then
 * X = x / b and S = (y + x^2) / b. The neutral point is (0, b), and -P is (X, S + X).
 */
typedef struct binary_affine {
    gf251 x, s;
} binary_affine;

typedef struct binary_terms {
    _Alignas(64) gf251 x[TERMS];
    gf251 s[TERMS];
} binary_terms;

typedef struct binary_curve {
    /* [i][j] is [4 (j + 1) 32^i]base. */
    _Alignas(64) binary_affine multiples[WINDOWS][WINDOW_ENTRIES];
    gf251 b;
    gf251 base;   /* as a key */
    bool edwards; /* keys are b / (x + b), not x / b */
} binary_curve;

extern const binary_curve kummer_bkl251_curve, kummer_bed251_curve;

/* generator/curves/binary/routines.py writes these, and each opens with its meaning. Counts are not 0. */
typedef void gf251_multiply_fn(void *r, const void *a, const void *b); /* r may be a or b */
typedef void gf251_square_fn(void *r, const void *a, size_t count);    /* r may be a */
typedef void binary_ladder_fn(void *out, const void *masks, const void *in, size_t count);
typedef void binary_sum_fn(void *out, const void *xs, const void *ss, const void *b, size_t count);
typedef void binary_halve_fn(void *r, const void *b);

gf251_multiply_fn kummer_gf251_multiply_portable, kummer_gf251_multiply_avx2,
    kummer_gf251_multiply_avx512, kummer_gf251_multiply_pmull;
gf251_square_fn kummer_gf251_square_portable, kummer_gf251_square_avx2, kummer_gf251_square_avx512,
    kummer_gf251_square_ifma, kummer_gf251_square_pmull;
binary_ladder_fn kummer_binary_ladder_portable, kummer_binary_ladder_avx2,
    kummer_binary_ladder_avx512, kummer_binary_ladder_vpclmul, kummer_binary_ladder_ifma,
    kummer_binary_ladder_zen4, kummer_binary_ladder_zen5, kummer_binary_ladder_ifmax4,
    kummer_binary_ladder_pmull;
binary_sum_fn kummer_binary_sum_portable, kummer_binary_sum_avx2, kummer_binary_sum_avx512,
    kummer_binary_sum_vpclmul, kummer_binary_sum_ifma, kummer_binary_sum_pmull;
binary_halve_fn kummer_binary_halve_vpclmul, kummer_binary_halve_ifma;

typedef struct binary_routines {
    gf251_multiply_fn *multiply;
    gf251_square_fn *square;
    binary_ladder_fn *ladder;
    binary_ladder_fn *wide_ladder; /* WIDE_LANES ladders at once; may be NULL */
    size_t places;                 /* how many points `sum` leaves, for `halve` to add up */
    binary_sum_fn *sum;
    binary_halve_fn *halve;

    /* From scan.h. r = matrix a; and points whose sum is [k]base, neutral past WINDOWS. */
    void (*apply)(gf251 *r, const gf251 *a, const gf251_matrix *matrix);
    void (*select)(binary_terms *terms, const binary_curve *curve, const gf251 *k);
} binary_routines;

#define BINARY_ROUTINES(its_multiply, its_square, its_ladder, its_sum)                             \
    .multiply = kummer_gf251_multiply_##its_multiply, .square = kummer_gf251_square_##its_square,  \
    .ladder = kummer_binary_ladder_##its_ladder, .sum = kummer_binary_sum_##its_sum,               \
    .apply = apply, .select = select_terms

extern const binary_routines kummer_binary_portable, kummer_binary_avx2, kummer_binary_avx512,
    kummer_binary_vpclmul, kummer_binary_ifma, kummer_binary_zen4, kummer_binary_zen5,
    kummer_binary_pmull;

/* A kernel's `details`. */
typedef struct binary_details {
    const binary_curve *curve;
    const binary_routines *routines;
} binary_details;

#endif
