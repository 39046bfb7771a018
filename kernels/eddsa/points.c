/* Points to and from RFC 8032's bytes, and between Ed448 and the form. */
#include <string.h>

#include "curve.h"
#include "words.h"

enum {
    SIGN_BIT = 0x80,
    LONGEST_CHAIN = 16
};

static const modulus *field_of(const eddsa_curve *curve)
{
    return curve->portable->curve->field;
}

/* Raises w to (p - 5)/8 or (p - 3)/4. Both w and the result are multiplied by R. */
static void raise_for_root(const eddsa_routines *routines, residue *w)
{
    const eddsa_curve *curve = routines->curve;
    const prime_routines layout = {.curve = routines->prime->curve,
                                   .limbs = routines->power_limbs,
                                   .radix = routines->power_radix};
    const modulus *p = field_of(curve);
    uint64_t chain[LONGEST_CHAIN][EDDSA_MAX_LIMBS];
    size_t last = 0;

    mod_leave(p, w, w);
    prime_write_limbs(&layout, chain[0], 1, w);
    for (const chain_step *step = curve->root_chain; step->squarings != 0; step++, last++)
        routines->power(chain[last + 1], chain[last], chain[step->factor], step->squarings);
    prime_read_limbs(&layout, w, chain[last], 1);
    mod_enter(p, w, w);
}

/*
 * x^2 = u / v, with u = y^2 - 1 and v = d y^2 - a. If there is a root, u (u v)^e is one, or one of
 * -u / v, where e is the chain's exponent.
 */
static bool solve_for_x_vartime(const eddsa_routines *routines, residue *x, const residue *y)
{
    const eddsa_curve *curve = routines->curve;
    const modulus *p = field_of(curve);
    residue u, v, check;

    mod_mul(p, &u, y, y);
    mod_mul(p, &v, &u, &curve->d);
    mod_sub(p, &u, &u, &p->one);
    mod_sub(p, &v, &v, &curve->a);
    mod_mul(p, x, &u, &v);
    raise_for_root(routines, x);
    mod_mul(p, x, x, &u);
    for (int attempt = 0; attempt < 2; attempt++) {
        mod_mul(p, &check, x, x);
        mod_mul(p, &check, &check, &v);
        if (mod_equal(p, &check, &u))
            return true;
        mod_mul(p, x, x, &curve->root_of_minus_one);
    }
    return false;
}

/* (x, y) -> (c x y / (2 - x^2 - y^2), (y^2 - x^2) / (y^2 + x^2)). No denominator is ever 0. */
static void to_form(const eddsa_curve *curve, eddsa_point *point)
{
    const modulus *p = field_of(curve);
    residue xx, yy, sum, rest;

    mod_mul(p, &xx, &point->x, &point->x);
    mod_mul(p, &yy, &point->y, &point->y);
    mod_add(p, &sum, &yy, &xx);
    mod_add(p, &rest, &p->one, &p->one);
    mod_sub(p, &rest, &rest, &sum);

    mod_mul(p, &point->x, &point->x, &point->y);
    mod_mul(p, &point->x, &point->x, &curve->slope);
    mod_mul(p, &point->x, &point->x, &sum);
    mod_sub(p, &point->y, &yy, &xx);
    mod_mul(p, &point->y, &point->y, &rest);
    mod_mul(p, &point->z, &sum, &rest);
}

/*
 * The dual isogeny. With e = c (Z^2 + d Y^2), n = -X e and m = 2 Y Z^2, it gives
 * x = 2 n m / (n^2 + m^2) and y = (n^2 - m^2) / (m^2 + c e (Z^2 + Y^2) Z^2).
 */
static void from_form(const eddsa_curve *curve, eddsa_point *point)
{
    const modulus *p = field_of(curve);
    residue yy, zz, e, n, m, below_x, below_y;

    mod_mul(p, &yy, &point->y, &point->y);
    mod_mul(p, &zz, &point->z, &point->z);
    mod_mul(p, &e, &yy, &curve->form_d);
    mod_add(p, &e, &e, &zz);
    mod_mul(p, &e, &e, &curve->slope);
    mod_mul(p, &n, &point->x, &e);
    mod_negate(p, &n, &n);
    mod_mul(p, &m, &point->y, &zz);
    mod_add(p, &m, &m, &m);

    mod_mul(p, &point->x, &n, &m);
    mod_add(p, &point->x, &point->x, &point->x);
    mod_mul(p, &n, &n, &n);
    mod_mul(p, &m, &m, &m);
    mod_add(p, &below_x, &n, &m);
    mod_sub(p, &point->y, &n, &m);
    mod_add(p, &below_y, &zz, &yy);
    mod_mul(p, &below_y, &below_y, &zz);
    mod_mul(p, &below_y, &below_y, &e);
    mod_mul(p, &below_y, &below_y, &curve->slope);
    mod_add(p, &below_y, &below_y, &m);

    mod_mul(p, &point->x, &point->x, &below_y);
    mod_mul(p, &point->y, &point->y, &below_x);
    mod_mul(p, &point->z, &below_x, &below_y);
}

/* OpenSSL takes an Ed25519 key's y mod p, and lets x = 0 have either sign. Ed448's are strict. */
kummer_status eddsa_decode_vartime(const eddsa_routines *routines, eddsa_point *point,
                                   const uint8_t *bytes)
{
    const eddsa_curve *curve = routines->curve;
    const modulus *p = field_of(curve);
    const size_t last = curve->size - 1;
    uint8_t y_bytes[EDDSA_MAX_SIZE];
    residue plain_x;

    memcpy(y_bytes, bytes, curve->size);
    y_bytes[last] &= SIGN_BIT - 1;
    mod_from_bytes(&point->y, y_bytes, curve->size);
    if (curve->isogenous && (y_bytes[last] != 0 || !mod_is_reduced(p, &point->y)))
        return KUMMER_NOT_CANONICAL;
    mod_enter(p, &point->y, &point->y);
    if (!solve_for_x_vartime(routines, &point->x, &point->y))
        return KUMMER_NOT_ON_CURVE;
    if (curve->isogenous && mod_is_zero(p, &point->x))
        return KUMMER_SMALL_ORDER;

    mod_leave(p, &plain_x, &point->x);
    if (plain_x.word[0] % 2 != bytes[last] / SIGN_BIT)
        mod_negate(p, &point->x, &point->x);
    point->z = p->one;
    if (curve->isogenous)
        to_form(curve, point);
    return KUMMER_OK;
}

void eddsa_read_point(const prime_routines *prime, eddsa_point *point, const uint64_t *limbs,
                      size_t lane)
{
    prime_read_coordinate(prime, &point->x, limbs, X, lane);
    prime_read_coordinate(prime, &point->y, limbs, Y, lane);
    prime_read_coordinate(prime, &point->z, limbs, Z, lane);
}

void eddsa_normalize(const eddsa_routines *routines, eddsa_point *points, size_t count)
{
    const modulus *p = field_of(routines->curve);
    residue inverses[count], zs[count];
    size_t i = 0;

    do {
        if (routines->curve->isogenous)
            from_form(routines->curve, &points[i]);
        zs[i] = points[i].z;
        inverses[i] = p->one;
        points[i].z = (residue){{1}};
    } while (++i < count);
    prime_divide_all(routines->prime, inverses, zs, count);
    for (i = 0; i < count; i++) {
        mod_mul(p, &points[i].x, &points[i].x, &inverses[i]);
        mod_mul(p, &points[i].y, &points[i].y, &inverses[i]);
    }
}

void eddsa_encode(const eddsa_curve *curve, uint8_t *bytes, const eddsa_point *point)
{
    const size_t last = curve->size - 1;

    bytes[last] = 0;
    mod_to_bytes(bytes, sizeof(uint64_t) * field_of(curve)->words, &point->y);
    bytes[last] |= (uint8_t)(point->x.word[0] % 2 * SIGN_BIT);
}
