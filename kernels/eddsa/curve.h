/*
 * The points of Ed25519 and Ed448. docs/eddsa.md derives what these files do.
 *
 * All arithmetic runs on the Edwards form of X25519 or X448, -X^2 + Y^2 = 1 + d X^2 Y^2, whose comb
 * is already there. That is Ed25519's own curve. Ed448's points go there and back by a pair of
 * isogenies, and the round trip multiplies them by 4.
 */
#ifndef KUMMER_EDDSA_CURVE_H
#define KUMMER_EDDSA_CURVE_H

#include "kernel.h"
#include "prime/curve.h"

enum {
    EDDSA_MAX_SIZE = 57,  /* of an encoded point or scalar, or a private key */
    EDDSA_MAX_WORDS = 7,  /* of a coordinate */
    EDDSA_MAX_LIMBS = 16, /* of a coordinate, in any kernel */
    KEY_TEETH = 4,
    KEY_ENTRIES = 1 << (KEY_TEETH - 1),
    BASE_TEETH = 8,
    BASE_ENTRIES = 1 << (BASE_TEETH - 1),
    MOST_COMBS = 3,  /* that one round adds from */
    HALF_STREAM = 8, /* addends, from those of a routine's lower half to those of its upper */
    NEGATIVE = 0,    /* the masks that subtract and add an addend */
    POSITIVE = 0xFF
};

/* The order of a point's coordinates. An addend has Y + X, Y - X, 2Z and 2dT in their places. */
enum {
    Y,
    X,
    Z,
    T,
    COORDINATES
};

/* generator/formulas/walks.py and once.py say what the arguments hold. */
typedef void eddsa_walk(void *out, const void *point, const void *masks, const void *addends,
                        size_t count);
typedef void eddsa_doubling(void *out, const void *point, size_t count);
typedef void eddsa_power(void *out, const void *base, const void *factor, size_t count);
typedef void eddsa_operation(void *out, const void *a, const void *b);
typedef prime_routine eddsa_ladder;

/* The next number of a chain is its last, squared `squarings` times, times number `factor`. */
typedef struct chain_step {
    uint8_t squarings, factor;
} chain_step;

/* generator/curves/eddsa/constants.py writes these. Residues are multiplied by R, for mod_mul(). */
typedef struct eddsa_curve {
    const prime_routines *portable; /* for the form's field and order */
    size_t size;
    bool isogenous;     /* Ed448 */
    kummer_span domain; /* what plain signatures hash first */

    residue a, d; /* of RFC 8032's curve, a x^2 + y^2 = 1 + d x^2 y^2 */
    residue twice_form_d;
    residue unscale; /* mod l: 1/4 for Ed448, which undoes the round trip; 1 for Ed25519 */
    residue root_of_minus_one; /* 0 if there is none */

    const chain_step *root_chain; /* to (p - 5)/8 or (p - 3)/4; it ends with no squarings */

    /* These are for element.h, and are not multiplied by R. */
    residue plain_d, form_d;
    residue slope; /* the isogenies' constant c */
    uint64_t twice_montgomery_a;

    size_t comb_bits;  /* of a scalar, as the combs read it */
    size_t key_tables; /* 1 or 2, each for its share of those bits */
    /* As many tables of BASE_ENTRIES addends. The second is for the upper half of the positions. */
    const uint64_t *base_table;
} eddsa_curve;

/* For one element at a time, which has no use for lanes. They have limbs of their own. */
typedef struct eddsa_scalar_routines {
    eddsa_power *power;
    eddsa_operation *product, *sum, *difference;
    size_t limbs, radix;
} eddsa_scalar_routines;

typedef struct eddsa_routines {
    const eddsa_curve *curve;
    const prime_routines *prime; /* the same kernel's ladder, comb, division, limbs and lanes */
    eddsa_scalar_routines scalar;
    /* A round of each is what its name says. An index is the number of additions. */
    eddsa_doubling *double_only;
    eddsa_walk *add_only, *double_and_add[MOST_COMBS + 1];
    /* Optional. Each runs twice at once, on arrays that have the upper half's after the lower's. */
    eddsa_walk *two_double_and_add[MOST_COMBS];
    eddsa_ladder *two_ladders;
} eddsa_routines;

static inline const modulus *field_of(const eddsa_curve *curve)
{
    return curve->portable->curve->field;
}

static inline const modulus *order_of(const eddsa_curve *curve)
{
    return &curve->portable->curve->order;
}

static inline size_t addend_words(const eddsa_curve *curve)
{
    return COORDINATES * field_of(curve)->words;
}

/* For prime_read_limbs() and prime_write_limbs() on the scalar routines' elements. */
static inline prime_routines scalar_layout(const eddsa_routines *routines)
{
    return (prime_routines){.curve = routines->prime->curve,
                            .limbs = routines->scalar.limbs,
                            .radix = routines->scalar.radix};
}

/* (x / z, y / z) */
typedef struct eddsa_point {
    residue x, y, z;
} eddsa_point;

/* ---- points.c ---- */

/* Returns the sign of x. Ed448's y gets its unused bits too, in one more word than p has. */
bool eddsa_read_y(const eddsa_curve *curve, residue *y, const uint8_t *bytes);
bool eddsa_is_canonical_vartime(const eddsa_curve *curve, const residue *y);
/* Accepts the public keys that OpenSSL does, and gives their images on the form. */
kummer_status eddsa_decode_vartime(const eddsa_routines *routines, eddsa_point *point,
                                   const uint8_t *bytes);
/* From what a comb or a walk has left. */
void eddsa_read_point(const prime_routines *prime, eddsa_point *point, const uint64_t *limbs,
                      size_t lane);
/* Takes points from the form back to RFC 8032's curve, and makes z 1, with one division in all. */
void eddsa_normalize(const eddsa_routines *routines, eddsa_point *points, size_t count);
/* For a normalised point. */
void eddsa_encode(const eddsa_curve *curve, uint8_t *bytes, const eddsa_point *point);

/* ---- Everything from here on is public. ---- */

/* ---- table.c ---- */

/* A point as one lane's walks take it. */
void eddsa_write_point(const prime_routines *prime, uint64_t *limbs, const eddsa_point *point);
/* From a point as those leave it. */
void eddsa_make_addend_vartime(const eddsa_routines *routines, uint64_t *addend,
                               const uint64_t *limbs);
/* Fills the `opaque` words of a verifying key. The tables suit every kernel. */
void eddsa_make_tables_vartime(const eddsa_routines *routines, uint64_t *tables,
                               const eddsa_point *key);

/* ---- combine.c ---- */

/* [s]base - [h]key, for s and h below l. */
typedef struct eddsa_combination {
    residue s, h;
    const uint64_t *key_tables;
} eddsa_combination;

/* One combination in each of the kernel's lanes. */
void eddsa_combine_vartime(const eddsa_routines *routines, eddsa_point *results,
                           const eddsa_combination *combinations);
/* The same for a key that has no table. It is several times slower. */
void eddsa_combine_bit_by_bit_vartime(const eddsa_routines *routines, eddsa_point *result,
                                      const residue *s, const residue *h, const eddsa_point *key);

/* ---- fraction.c ---- */

/* h = w / t, or -w / t, modulo the order of the whole curve. t is odd, and below l. */
typedef struct eddsa_fraction {
    residue w, t;
    bool is_negative;
} eddsa_fraction;

/* For h below l. Nearly always, w and t have about half as many bits. */
void eddsa_shorten_vartime(const eddsa_curve *curve, eddsa_fraction *fraction, const residue *h);
size_t eddsa_bit_length_vartime(const residue *a, size_t words);

/* ---- once.c ---- */

typedef enum eddsa_verdict {
    EDDSA_REFUSED,
    EDDSA_ACCEPTED,
    EDDSA_UNDECIDED /* some point is of small order, or two coincide */
} eddsa_verdict;

/* Whether both points decode, and [s]base = commitment + [h]key as the scheme has it. */
eddsa_verdict eddsa_check_by_ladders_vartime(const eddsa_routines *routines,
                                             const uint8_t *commitment, const uint8_t *public_key,
                                             const residue *s, const residue *h);

#endif
