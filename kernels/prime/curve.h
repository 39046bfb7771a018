/* A curve over a prime field, and scalar multiplication on it by any one kernel. */
#ifndef KUMMER_PRIME_CURVE_H
#define KUMMER_PRIME_CURVE_H

#include <stdbool.h>

#include "modular.h"

enum {
    PRIME_MAX_LANES = 8
};

/* A private key k stands for factor (2^top + (k >> skipped) mod 2^free), of `bits` bits. */
typedef struct scalar_rule {
    unsigned factor, top, free, skipped, bits;
} scalar_rule;

/* generator/curves/prime/curves.py writes these. */
typedef struct prime_curve {
    const modulus *field;
    modulus order;
    size_t private_size, public_size;
    scalar_rule rule;
    bool reduces_peers; /* RFC 7748: unused bits are ignored, and x is taken mod p */

    const uint64_t *table;
    size_t windows, window_bits;
    enum {
        KUMMER_LINE,       /* x = comb_slope / Y^2 + comb_offset */
        MONTGOMERY,        /* x = (1 + Y) / (1 - Y) */
        MONTGOMERY_NEGATED /* x = (Y + 1) / (Y - 1) */
    } form;

    /* For Kummer lines; all but the first are multiplied by R, for mod_mul(). */
    residue neutral; /* a^2 / b^2 */
    residue a2, b2;
    residue mu;          /* a^4 / (a^4 - b^4) */
    residue weight;      /* A^2 / B^2 */
    residue relation;    /* 16 A^4 / (a^2 b^2), for qdsa.c */
    residue comb_slope;  /* (a^4 - b^4) / (a^2 b^2) */
    residue comb_offset; /* b^2 / a^2 */
} prime_curve;

/* generator/formulas/ladders.py and combs.py say what the arguments hold. */
typedef void prime_routine(void *out, const void *masks, const void *in, size_t count);

/* generator/formulas/together.py */
typedef void prime_two_routines(void *out, const void *masks, const void *in,
                                const void *comb_masks, const void *table);

typedef struct prime_routines {
    const prime_curve *curve;
    prime_routine *ladder;
    void (*comb)(void *out, const void *scalars);
    prime_two_routines *both; /* NULL where it would gain nothing */
    mod_division *divide;
    size_t limbs, radix;
    size_t lanes;   /* how many multiplications one call does: 1, 4 or PRIME_MAX_LANES */
    size_t overrun; /* the words that `ladder` may write after its result */
} prime_routines;

typedef struct line_point {
    residue x, z;
} line_point;

void prime_scalar_from_key(const prime_curve *curve, residue *scalar, const uint8_t *private_key);
/*
 * Returns a mask: whether the bytes are a valid coordinate. x is then fully reduced or, if the
 * curve reduces its peers, below 2^m, which is all that a ladder needs.
 */
uint64_t prime_decode(const prime_curve *curve, residue *x, const uint8_t *bytes);
/* A mask: whether x / z, as mod_divide() gives it, comes from the neutral point or from 0/0. */
uint64_t prime_is_neutral(const prime_curve *curve, const residue *quotient);
/* A mask: whether the scalar rule's factor takes x to the neutral point or to 0/0. */
uint64_t prime_has_small_order(const prime_routines *routines, const residue *x);

/*
 * Scalars are zero in all their words above their length.
 *
 * For each lane, products = [scalars]xs, where the scalars have at most `bits` bits. `following`,
 * unless it is NULL, gets [scalars + 1]xs.
 */
void prime_ladder(const prime_routines *routines, line_point *products, line_point *following,
                  const residue *scalars, size_t bits, const residue *xs);
/*
 * For each lane, products = [scalars]base, for scalars of at most rule.bits bits. A Kummer line's
 * base has order 2l: an odd scalar k acts as the even one, k + l.
 */
void prime_comb(const prime_routines *routines, line_point *products, const residue *scalars);
/* Both of those, for scalars of at most rule.bits bits: at once, if the kernel can. */
void prime_ladder_and_comb(const prime_routines *routines, line_point *products,
                           const residue *scalars, const residue *xs, line_point *base_products,
                           const residue *base_scalars);
/* prime_comb()'s first half: the sums on the Edwards curve, as the comb leaves them in 4 limbs
 * lanes words. */
void prime_comb_limbs(const prime_routines *routines, uint64_t *out, const residue *scalars);
/*
 * A routine leaves out[limb][coordinate][lane], with four coordinates. r is one of them, reduced.
 */
void prime_read_coordinate(const prime_routines *routines, residue *r, const uint64_t *out,
                           size_t coordinate, size_t lane);
/* The same for limbs that lie `stride` words apart; and the way there, for a number below 2^m. */
void prime_read_limbs(const prime_routines *routines, residue *r, const uint64_t *limbs,
                      size_t stride);
void prime_write_limbs(const prime_routines *routines, uint64_t *limbs, size_t stride,
                       const residue *a);
/* The limbs' sum, unreduced, in up to two words more than the field's. Higher ones are left alone.
 */
void prime_join_limbs(const prime_routines *routines, uint64_t *wide, const uint64_t *limbs,
                      size_t stride);

/* x[i] /= z[i], for one or more z that are not 0, with one division in all. */
void prime_divide_all(const prime_routines *routines, residue *x, const residue *z, size_t count);

#endif
