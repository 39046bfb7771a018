/*
 * Verifying with no square root and no table. docs/eddsa.md has the argument; all here is public.
 *
 * With h = w / t, the equation is S = [t]R + [w]A, for S = [t s]base. Ladders give u of both terms
 * on the Montgomery curve, from y alone. If the equation holds, those fix the x of R and of A. So
 * it holds just if the two candidates for x are on the curve, with the signs that the bytes say.
 */
#include "element.h"
#include "masks.h"

enum {
    COMMITMENT,
    KEY,
    SIDES
};

/* A stage is not inlined, so that its frame and the others' are never on the stack together. */
#define STAGE __attribute__((noinline)) static

/* u = x / z */
typedef struct projective {
    element x, z;
} projective;

static const element one = {{1}};

static bool reduces_to_zero(const eddsa_routines *f, residue *r, const element *a)
{
    to_residue(f, r, a);
    return mod_is_zero(field_of(f->curve), r);
}

/* From what a ladder or a comb has left. */
static void read_coordinate(const eddsa_routines *f, element *r, const uint64_t *limbs,
                            size_t index)
{
    residue reduced;

    prime_read_coordinate(f->prime, &reduced, limbs, index, 0);
    from_residue(f, r, &reduced);
}

/* ---- R and A, of which only y is known ---- */

typedef struct side {
    projective u;
    projective multiple, next; /* by t or w, and by one more */
    element y;
    bool is_odd;
} side;

/* x^2 = above / below, as the curve's equation has it: y^2 - 1 and d y^2 - a. */
static void square_of_x(const eddsa_routines *f, element *above, element *below, const element *yy)
{
    from_residue(f, below, &f->curve->plain_d);
    multiply(f, below, below, yy);
    (f->curve->isogenous ? subtract : add)(f, below, below, &one);
    subtract(f, above, yy, &one);
}

/* u is (1 + y) / (1 - y), or for Ed448 y^2 / x^2. */
static void read_side(const eddsa_routines *f, side *point, const uint8_t *bytes)
{
    residue y;

    point->is_odd = eddsa_read_y(f->curve, &y, bytes);
    from_residue(f, &point->y, &y);
    if (f->curve->isogenous) {
        element yy;

        multiply(f, &yy, &point->y, &point->y);
        square_of_x(f, &point->u.z, &point->u.x, &yy);
        multiply(f, &point->u.x, &point->u.x, &yy);
    } else {
        add(f, &point->u.x, &one, &point->y);
        subtract(f, &point->u.z, &one, &point->y);
    }
}

/* From the form's X to Ed448's x, by X = c x y / (2 - x^2 - y^2). */
static void leave_form(const eddsa_routines *f, projective *x, const side *point)
{
    element factor, above, below;

    multiply(f, &factor, &point->y, &point->y);
    square_of_x(f, &above, &below, &factor);
    subtract(f, &factor, &(element){{2}}, &factor);
    multiply(f, &factor, &factor, &below);
    subtract(f, &factor, &factor, &above);
    multiply(f, &x->x, &x->x, &factor);

    from_residue(f, &factor, &f->curve->slope);
    multiply(f, &factor, &factor, &point->y);
    multiply(f, &factor, &factor, &below);
    multiply(f, &x->z, &x->z, &factor);
}

STAGE bool is_on_curve(const eddsa_routines *f, const element *x, const element *y)
{
    element square, above, below;
    residue rest;

    multiply(f, &square, y, y);
    square_of_x(f, &above, &below, &square);
    multiply(f, &square, x, x);
    multiply(f, &square, &square, &below);
    subtract(f, &square, &square, &above);
    return reduces_to_zero(f, &rest, &square);
}

/* ---- S ---- */

/* S, as its u and as `weight`, which is 1 / (v z^2) for that u's z. */
typedef struct sum {
    projective u, weight;
} sum;

/* With (x, y) = (X / Z, Y / Z) on the form, u = (Z + Y) / (Z - Y) and v = u / x. */
STAGE void run_comb(const eddsa_routines *f, sum *s, const residue *scalar)
{
    uint64_t limbs[COORDINATES * f->prime->limbs];

    prime_comb_limbs(f->prime, limbs, scalar);
    read_coordinate(f, &s->weight.x, limbs, X);
    read_coordinate(f, &s->weight.z, limbs, Z);
    read_coordinate(f, &s->u.z, limbs, Y);
    add(f, &s->u.x, &s->weight.z, &s->u.z);
    subtract(f, &s->u.z, &s->weight.z, &s->u.z);
    multiply(f, &s->weight.z, &s->weight.z, &s->u.x);
    multiply(f, &s->weight.z, &s->weight.z, &s->u.z);
}

/* That negates X and Y. */
static void add_point_of_order_2(const eddsa_routines *f, sum *s)
{
    const element x = s->u.x;

    s->u.x = s->u.z;
    s->u.z = x;
    subtract(f, &s->weight.x, &(element){{0}}, &s->weight.x);
}

/* ---- The candidates ---- */

/*
 * r = N(a, b, c) a.z^2 b.z^2 c.z, where N = (a b + 1)(a + b) + 2 A a b - (a - b)^2 c. If c is the u
 * of the other two's sum, N is 2B times the product of their v. `gap` gets (a - b) a.z b.z.
 */
static void relation(const eddsa_routines *f, element *r, element *gap, const projective *a,
                     const projective *b, const projective *c)
{
    element left, right, term;

    add(f, &left, &a->x, &a->z);
    add(f, &right, &b->x, &b->z);
    multiply(f, r, &left, &right);
    multiply(f, &left, &a->x, &b->z);
    multiply(f, &right, &b->x, &a->z);
    subtract(f, gap, &left, &right);
    add(f, &term, &left, &right);      /* a + b */
    multiply(f, &left, &left, &right); /* a b */
    subtract(f, r, r, &term);          /* a b + 1 */
    multiply(f, &right, gap, gap);
    multiply(f, r, r, &term);
    multiply(f, &left, &left, &(element){{f->curve->twice_montgomery_a}});
    multiply(f, &right, &right, &c->x);
    add(f, r, r, &left);
    multiply(f, r, r, &c->z);
    subtract(f, r, r, &right);
}

/*
 * For a point P, its multiple M and the other side's M': -x(P) = u(P) N(S, M, M') / (v(S) N(P, M,
 * M + P)). Returns false if S and M have the same u.
 */
STAGE bool negated_candidate(const eddsa_routines *f, projective *x, const sum *s, const side *own,
                             const side *other)
{
    element gap;
    residue reduced;

    relation(f, &x->z, &gap, &own->u, &own->multiple, &own->next);
    relation(f, &x->x, &gap, &s->u, &own->multiple, &other->multiple);
    multiply(f, &x->x, &x->x, &own->u.x);
    multiply(f, &x->z, &x->z, &other->multiple.z);
    multiply(f, &x->x, &x->x, &own->u.z);
    multiply(f, &x->z, &x->z, &s->weight.z);
    multiply(f, &x->x, &x->x, &own->next.z);
    multiply(f, &x->x, &x->x, &s->weight.x);
    if (f->curve->isogenous)
        leave_form(f, x, own);
    return !reduces_to_zero(f, &reduced, &gap);
}

/* Every quantity that the argument needs to be nonzero is a factor of some x or z here. */
static eddsa_verdict judge(const eddsa_routines *f, const sum *s, const side *sides,
                           bool key_is_negated)
{
    projective x[SIDES];
    element inverse;
    residue reduced;
    bool holds = true;

    for (size_t i = 0; i < SIDES; i++)
        if (!negated_candidate(f, &x[i], s, &sides[i], &sides[1 - i]))
            return EDDSA_UNDECIDED;
    multiply(f, &inverse, &x[0].z, &x[1].z);
    if (reduces_to_zero(f, &reduced, &inverse))
        return EDDSA_UNDECIDED;
    f->prime->divide(field_of(f->curve), &reduced, &(residue){{1}}, &reduced);
    from_residue(f, &inverse, &reduced);

    for (size_t i = 0; i < SIDES; i++) {
        const bool is_negated = !(i == KEY && key_is_negated);

        multiply(f, &x[i].x, &x[i].x, &x[1 - i].z);
        multiply(f, &x[i].x, &x[i].x, &inverse);
        if (reduces_to_zero(f, &reduced, &x[i].x))
            return EDDSA_UNDECIDED;
        holds &= (reduced.word[0] % 2 != is_negated) == sides[i].is_odd &&
                 is_on_curve(f, &x[i].x, &sides[i].y);
    }
    return holds ? EDDSA_ACCEPTED : EDDSA_REFUSED;
}

/* What the ladders have left, for each side. With t = 1, R needs no ladder, and has NULL. */
typedef struct evidence {
    const uint8_t *bytes[SIDES];
    const uint64_t *multiples[SIDES];
    bool key_is_negated;
} evidence;

STAGE eddsa_verdict judge_evidence(const eddsa_routines *f, sum *s, const evidence *found)
{
    side sides[SIDES];

    for (size_t i = 0; i < SIDES; i++) {
        side *own = &sides[i];

        read_side(f, own, found->bytes[i]);
        if (found->multiples[i] == NULL) {
            own->multiple = own->next = own->u; /* relation() takes `next` times u - u */
            continue;
        }
        read_coordinate(f, &own->multiple.x, found->multiples[i], 0);
        read_coordinate(f, &own->multiple.z, found->multiples[i], 1);
        read_coordinate(f, &own->next.x, found->multiples[i], 2);
        read_coordinate(f, &own->next.z, found->multiples[i], 3);
    }
    const eddsa_verdict verdict = judge(f, s, sides, found->key_is_negated);

    if (verdict != EDDSA_REFUSED || !f->curve->isogenous)
        return verdict;
    /* Ed448's equation ignores a part of order 4, which is (0, -1) on the form. */
    add_point_of_order_2(f, s);
    return judge(f, s, sides, found->key_is_negated);
}

STAGE eddsa_verdict compare_with_base_multiple(const eddsa_routines *f, const residue *scalar,
                                               const evidence *found)
{
    sum s;

    run_comb(f, &s, scalar);
    return judge_evidence(f, &s, found);
}

/* ---- The ladders ---- */

/* u in a ladder's limbs: its x and then its z, or their quotient alone. */
STAGE void write_u(const eddsa_routines *f, uint64_t *limbs, const uint8_t *bytes, bool affine)
{
    side point;
    residue x, z;

    read_side(f, &point, bytes);
    to_residue(f, &x, &point.u.x);
    to_residue(f, &z, &point.u.z);
    if (affine)
        f->prime->divide(field_of(f->curve), &x, &x, &z);
    else
        prime_write_limbs(f->prime, limbs + f->prime->limbs, 1, &z);
    prime_write_limbs(f->prime, limbs, 1, &x);
}

STAGE void run_two_ladders(const eddsa_routines *f, uint64_t *out, const evidence *found,
                           const eddsa_fraction *h)
{
    const size_t words = order_of(f->curve)->words;
    const size_t t_bits = eddsa_bit_length_vartime(&h->t, words);
    const size_t w_bits = eddsa_bit_length_vartime(&h->w, words);
    const size_t bits = t_bits > w_bits ? t_bits : w_bits;
    uint64_t masks[SIDES][8 * words], in[SIDES][2 * f->prime->limbs];

    INVARIANT(bits >= 1 && MASK_WORDS(bits, 1) <= 8 * words);
    for (size_t i = 0; i < SIDES; i++) {
        expand_one_scalar(masks[i], i == KEY ? h->w.word : h->t.word, bits);
        write_u(f, in[i], found->bytes[i], false);
    }
    f->two_ladders(out, (const uint8_t *)masks + bits - 1, in[0], bits);
}

STAGE eddsa_verdict by_two_ladders(const eddsa_routines *f, evidence found, const residue *s,
                                   const residue *h)
{
    const modulus *order = order_of(f->curve);
    uint64_t out[SIDES][4 * f->prime->limbs];
    eddsa_fraction fraction;

    eddsa_shorten_vartime(f->curve, &fraction, h);
    run_two_ladders(f, out[0], &found, &fraction);
    found.multiples[COMMITMENT] = out[COMMITMENT];
    found.multiples[KEY] = out[KEY];
    found.key_is_negated = fraction.is_negative;
    mod_enter(order, &fraction.t, &fraction.t);
    mod_mul(order, &fraction.t, &fraction.t, s);
    return compare_with_base_multiple(f, &fraction.t, &found);
}

/* t = 1. prime_ladder()'s frames would take Ed448 deeper into the stack than OpenSSL goes. */
STAGE eddsa_verdict by_one_ladder(const eddsa_routines *f, evidence found, const residue *s,
                                  const residue *h)
{
    const size_t bits = order_of(f->curve)->bits;
    uint64_t masks[MASK_WORDS(bits, 1)], in[f->prime->limbs], out[4 * f->prime->limbs];

    expand_one_scalar(masks, h->word, bits);
    write_u(f, in, found.bytes[KEY], true);
    f->prime->ladder(out, (const uint8_t *)masks + bits - 1, in, bits);
    found.multiples[KEY] = out;
    return compare_with_base_multiple(f, s, &found);
}

STAGE bool is_canonical(const eddsa_curve *curve, const uint8_t *bytes)
{
    residue y;

    eddsa_read_y(curve, &y, bytes);
    return eddsa_is_canonical_vartime(curve, &y);
}

/* OpenSSL takes the y of an Ed25519 key mod p. Every other y must be canonical. */
eddsa_verdict eddsa_check_by_ladders_vartime(const eddsa_routines *routines,
                                             const uint8_t *commitment, const uint8_t *public_key,
                                             const residue *s, const residue *h)
{
    const eddsa_curve *curve = routines->curve;
    const evidence found = {.bytes = {[COMMITMENT] = commitment, [KEY] = public_key}};

    if (!is_canonical(curve, commitment) || (curve->isogenous && !is_canonical(curve, public_key)))
        return EDDSA_REFUSED;
    return (routines->two_ladders != NULL ? by_two_ladders : by_one_ladder)(routines, found, s, h);
}
