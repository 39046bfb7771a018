/*
 * Full points of Y^2 = X(X - 1)(X - mu), by the Kummer ladder ([KS17], 2.6 to 2.10).
 * The map that respects the group law is X = a^2 z / (a^2 z - b^2 x). Coordinates on the curve
 * are kept multiplied by R.
 */
#include "operations.h"
#include "secret.h"
#include "words.h"

typedef struct full_point {
    residue x, y;
} full_point;

static void cubic(const prime_curve *curve, residue *r, const residue *x)
{
    const modulus *p = curve->field;
    residue factor;

    mod_sub(p, &factor, x, &p->one);
    mod_mul(p, r, x, &factor);
    mod_sub(p, &factor, x, &curve->mu);
    mod_mul(p, r, r, &factor);
}

static uint64_t is_on_curve(const prime_curve *curve, const full_point *point)
{
    residue left, right;

    mod_mul(curve->field, &left, &point->y, &point->y);
    cubic(curve, &right, &point->x);
    return mod_equal(curve->field, &left, &right);
}

/* Checks a point, and finds its coordinate on the line, a^2 (X - 1) / (b^2 X). */
static kummer_status read_point(const prime_routines *routines, full_point *point,
                                residue *coordinate, const uint8_t *bytes)
{
    const prime_curve *curve = routines->curve;
    const modulus *p = curve->field;
    residue z;

    if (!ct_reveal(prime_decode(curve, &point->x, bytes) &
                   prime_decode(curve, &point->y, bytes + curve->public_size)))
        return KUMMER_NOT_CANONICAL;
    mod_enter(p, &point->x, &point->x);
    mod_enter(p, &point->y, &point->y);
    if (!ct_reveal(is_on_curve(curve, point)))
        return KUMMER_NOT_ON_CURVE;

    mod_sub(p, coordinate, &point->x, &p->one);
    mod_mul(p, coordinate, coordinate, &curve->a2);
    mod_mul(p, &z, &point->x, &curve->b2);
    mod_divide(p, coordinate, coordinate, &z); /* X = 0 gives 0, which has small order as well */
    return ct_reveal(prime_has_small_order(routines, coordinate)) ? KUMMER_SMALL_ORDER : KUMMER_OK;
}

static void write_point(const prime_curve *curve, uint8_t *bytes, full_point *point)
{
    mod_leave(curve->field, &point->x, &point->x);
    mod_leave(curve->field, &point->y, &point->y);
    mod_to_bytes(bytes, curve->public_size, &point->x);
    mod_to_bytes(bytes + curve->public_size, curve->public_size, &point->y);
}

/* Finds X. Returns a mask: whether the point is the neutral one, which has none. */
static uint64_t abscissa(const prime_curve *curve, residue *x, const line_point *point)
{
    const modulus *p = curve->field;
    residue denominator;

    mod_mul(p, x, &point->z, &curve->a2);
    mod_mul(p, &denominator, &point->x, &curve->b2);
    mod_sub(p, &denominator, x, &denominator);
    mod_enter(p, x, x);
    mod_divide(p, x, x, &denominator);
    return mod_is_zero(p, &denominator);
}

/*
 * Q's Y, from P, X_Q and the X of P + Q. The chord through P and Q gives
 * 2 Y_P Y_Q = (X_P X_Q + mu)(X_P + X_Q) - 2 (mu + 1) X_P X_Q - (X_P - X_Q)^2 X_(P+Q).
 */
static void recover_y(const prime_curve *curve, full_point *q, const full_point *point,
                      const residue *sum_x)
{
    const modulus *p = curve->field;
    residue product, y, t;

    mod_mul(p, &product, &point->x, &q->x);
    mod_add(p, &y, &product, &curve->mu);
    mod_add(p, &t, &point->x, &q->x);
    mod_mul(p, &y, &y, &t);

    mod_add(p, &t, &curve->mu, &p->one);
    mod_add(p, &t, &t, &t);
    mod_mul(p, &t, &t, &product);
    mod_sub(p, &y, &y, &t);

    mod_sub(p, &t, &point->x, &q->x);
    mod_mul(p, &t, &t, &t);
    mod_mul(p, &t, &t, sum_x);
    mod_sub(p, &y, &y, &t);

    mod_add(p, &t, &point->y, &point->y);
    mod_enter(p, &y, &y);
    mod_divide(p, &q->y, &y, &t);
}

kummer_status legendre_multiply(const kummer_kernel *kernel, uint8_t *product,
                                const uint8_t *scalar, const uint8_t *point)
{
    const prime_routines *routines = kernel->details;
    const prime_curve *curve = routines->curve;
    full_point given, result;
    line_point multiple, following;
    residue coordinate, k, following_x, negated_y;
    const kummer_status status = read_point(routines, &given, &coordinate, point);

    if (status != KUMMER_OK)
        return status;
    mod_from_bytes(&k, scalar, curve->public_size);
    prime_ladder(routines, &multiple, &following, &k, 8 * curve->public_size, &coordinate);
    if (ct_reveal(abscissa(curve, &result.x, &multiple)))
        return KUMMER_NEUTRAL_RESULT;
    const uint64_t is_negation = abscissa(curve, &following_x, &following);

    recover_y(curve, &result, &given, &following_x);
    mod_negate(curve->field, &negated_y, &given.y);
    mod_move_if(curve->field, &result.y, &negated_y, is_negation);
    write_point(curve, product, &result);
    return KUMMER_OK;
}

kummer_status legendre_to_line(const kummer_kernel *kernel, uint8_t *coordinate,
                               const uint8_t *point)
{
    const prime_routines *routines = kernel->details;
    full_point given;
    residue x;
    const kummer_status status = read_point(routines, &given, &x, point);

    if (status == KUMMER_OK)
        mod_to_bytes(coordinate, routines->curve->public_size, &x);
    return status;
}

/* r = a^floor(p / 2^shift). The exponent is public. */
static void power(const modulus *p, residue *r, const residue *a, size_t shift)
{
    *r = p->one;
    for (size_t bit = p->bits; bit-- > shift;) {
        mod_mul(p, r, r, r);
        if (words_bits(p->value.word, p->words, bit, 1))
            mod_mul(p, r, r, a);
    }
}

/* A root, if a has one. Every prime here is 3 mod 4, or 5 mod 8, which takes Atkin's formula. */
static void square_root(const modulus *p, residue *r, const residue *a)
{
    residue twice, i;

    if (p->value.word[0] % 4 == 3) {
        power(p, r, a, 2);
    } else {
        mod_add(p, &twice, a, a);
        power(p, r, &twice, 3);
        mod_mul(p, &i, r, r);
        mod_mul(p, &i, &i, &twice);
        mod_sub(p, &i, &i, &p->one);
        mod_mul(p, r, r, &i);
    }
    mod_mul(p, r, r, a);
}

kummer_status legendre_from_line(const kummer_kernel *kernel, uint8_t *point,
                                 const uint8_t *coordinate, int odd)
{
    const prime_routines *routines = kernel->details;
    const prime_curve *curve = routines->curve;
    const modulus *p = curve->field;
    line_point given = {.z = {{1}}};
    full_point result;
    residue t;

    if (!ct_reveal(prime_decode(curve, &given.x, coordinate)))
        return KUMMER_NOT_CANONICAL;
    if (ct_reveal(prime_has_small_order(routines, &given.x)))
        return KUMMER_SMALL_ORDER;
    abscissa(curve, &result.x, &given);
    cubic(curve, &t, &result.x);
    square_root(p, &result.y, &t);
    if (!ct_reveal(is_on_curve(curve, &result)))
        return KUMMER_NOT_ON_CURVE;

    mod_leave(p, &t, &result.y);
    const uint64_t wrong_parity = ct_mask((t.word[0] ^ (unsigned)odd) & 1);
    mod_negate(p, &t, &result.y);
    mod_move_if(p, &result.y, &t, wrong_parity);
    write_point(curve, point, &result);
    return KUMMER_OK;
}
