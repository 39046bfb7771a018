/* Points to and from RFC 8032's bytes, and between Ed448 and the form. */
#include "element.h"
#include "words.h"

enum {
    SIGN_BIT = 0x80,
    LONGEST_CHAIN = 16
};

/* Raises w to (p - 5)/8 or (p - 3)/4. Both w and the result are multiplied by R. */
static void raise_for_root(const eddsa_routines *routines, residue *w)
{
    const eddsa_curve *curve = routines->curve;
    const prime_routines layout = scalar_layout(routines);
    const modulus *p = field_of(curve);
    uint64_t chain[LONGEST_CHAIN][layout.limbs];
    size_t last = 0;

    mod_leave(p, w, w);
    prime_write_limbs(&layout, chain[0], 1, w);
    for (const chain_step *step = curve->root_chain; step->squarings != 0; step++, last++)
        routines->scalar.power(chain[last + 1], chain[last], chain[step->factor], step->squarings);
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
static void to_form(const eddsa_routines *f, eddsa_point *point)
{
    element x, y, xx, yy, sum, rest;

    from_residue(f, &x, &point->x);
    from_residue(f, &y, &point->y);
    multiply(f, &xx, &x, &x);
    multiply(f, &yy, &y, &y);
    add(f, &sum, &yy, &xx);
    subtract(f, &rest, &(element){{2}}, &sum);

    multiply(f, &x, &x, &y);
    from_residue(f, &y, &f->curve->slope);
    multiply(f, &x, &x, &y);
    multiply(f, &x, &x, &sum);
    subtract(f, &y, &yy, &xx);
    multiply(f, &y, &y, &rest);
    multiply(f, &sum, &sum, &rest);
    to_residue(f, &point->x, &x);
    to_residue(f, &point->y, &y);
    to_residue(f, &point->z, &sum);
}

/*
 * The dual isogeny. With e = c (Z^2 + d Y^2), n = -X e and m = 2 Y Z^2, it gives
 * x = 2 n m / (n^2 + m^2) and y = (n^2 - m^2) / (m^2 + c e (Z^2 + Y^2) Z^2).
 */
__attribute__((noinline)) static void from_form(const eddsa_routines *f, eddsa_point *point)
{
    element x, y, yy, zz, c, e, n, m, below_x, below_y;

    from_residue(f, &x, &point->x);
    from_residue(f, &y, &point->y);
    from_residue(f, &zz, &point->z);
    from_residue(f, &c, &f->curve->slope);
    from_residue(f, &e, &f->curve->form_d);
    multiply(f, &yy, &y, &y);
    multiply(f, &zz, &zz, &zz);
    multiply(f, &e, &e, &yy);
    add(f, &e, &e, &zz);
    multiply(f, &e, &e, &c);
    multiply(f, &n, &x, &e);
    subtract(f, &n, &(element){{0}}, &n);
    multiply(f, &m, &y, &zz);
    add(f, &m, &m, &m);

    multiply(f, &x, &n, &m);
    add(f, &x, &x, &x);
    multiply(f, &n, &n, &n);
    multiply(f, &m, &m, &m);
    add(f, &below_x, &n, &m);
    subtract(f, &y, &n, &m);
    add(f, &below_y, &zz, &yy);
    multiply(f, &below_y, &below_y, &zz);
    multiply(f, &below_y, &below_y, &e);
    multiply(f, &below_y, &below_y, &c);
    add(f, &below_y, &below_y, &m);

    multiply(f, &x, &x, &below_y);
    multiply(f, &y, &y, &below_x);
    multiply(f, &zz, &below_x, &below_y);
    to_residue(f, &point->x, &x);
    to_residue(f, &point->y, &y);
    to_residue(f, &point->z, &zz);
}

bool eddsa_read_y(const eddsa_curve *curve, residue *y, const uint8_t *bytes)
{
    const size_t last = curve->size - 1;

    mod_from_bytes(y, bytes, curve->size);
    y->word[last / 8] &= ~((uint64_t)SIGN_BIT << 8 * (last % 8));
    return bytes[last] >= SIGN_BIT;
}

bool eddsa_is_canonical_vartime(const eddsa_curve *curve, const residue *y)
{
    return y->word[field_of(curve)->words] == 0 && mod_is_reduced(field_of(curve), y);
}

/* OpenSSL takes an Ed25519 key's y mod p, and lets x = 0 have either sign. Ed448's are strict. */
kummer_status eddsa_decode_vartime(const eddsa_routines *routines, eddsa_point *point,
                                   const uint8_t *bytes)
{
    const eddsa_curve *curve = routines->curve;
    const modulus *p = field_of(curve);
    const bool is_odd = eddsa_read_y(curve, &point->y, bytes);

    if (curve->isogenous && !eddsa_is_canonical_vartime(curve, &point->y))
        return KUMMER_NOT_CANONICAL;
    mod_enter(p, &point->y, &point->y);
    if (!solve_for_x_vartime(routines, &point->x, &point->y))
        return KUMMER_NOT_ON_CURVE;
    if (curve->isogenous && mod_is_zero(p, &point->x))
        return KUMMER_SMALL_ORDER;

    mod_leave(p, &point->x, &point->x);
    mod_leave(p, &point->y, &point->y);
    if (point->x.word[0] % 2 != is_odd)
        mod_negate(p, &point->x, &point->x);
    point->z = (residue){{1}};
    if (curve->isogenous)
        to_form(routines, point);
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
            from_form(routines, &points[i]);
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
