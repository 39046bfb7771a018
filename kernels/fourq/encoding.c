#include "encoding.h"

#include "constants.h"
#include "invariant.h"

static const fp2 one = {1, 0};

fp2 kummer_fourq_read_element(const uint8_t bytes[FOURQ_BYTES])
{
    uint64_t words[4];

    words_from_bytes(words, 4, bytes, FOURQ_BYTES);
    return (fp2){FP(words[1], words[0]), FP(words[3], words[2])};
}

void kummer_fourq_write_element(uint8_t bytes[FOURQ_BYTES], const fp2 *a)
{
    const fp re = fp_canonical(a->re), im = fp_canonical(a->im);
    const uint64_t words[4] = {(uint64_t)re, (uint64_t)(re >> 64), (uint64_t)im,
                               (uint64_t)(im >> 64)};

    words_to_bytes(bytes, FOURQ_BYTES, words);
}

/* Returns the sign bit. Bit 127 stays in y->re. */
static uint64_t read_y(fp2 *y, const uint8_t bytes[FOURQ_BYTES])
{
    *y = kummer_fourq_read_element(bytes);
    y->im &= FP_PRIME;
    return bytes[FOURQ_BYTES - 1] >> 7;
}

static void write_y(uint8_t bytes[FOURQ_BYTES], const fp2 *y, uint64_t sign)
{
    kummer_fourq_write_element(bytes, y);
    bytes[FOURQ_BYTES - 1] |= (uint8_t)(sign << 7);
}

/* Bit 126 of the real part, or of the imaginary part if the real one is zero. */
static uint64_t sign_of(const fp2 *x)
{
    return (uint64_t)(fp_canonical(fp_select(fp_is_zero(x->re), x->im, x->re)) >> 126);
}

kummer_status kummer_fourq_check_encoding(const uint8_t bytes[FOURQ_BYTES])
{
    fp2 y;
    const uint64_t sign = ct_mask(read_y(&y, bytes));

    if (!ct_reveal(is_canonical(&y)))
        return KUMMER_NOT_CANONICAL;

    /* At y = 1 and y = -1, x is zero and has no sign. */
    const uint64_t x_is_zero =
        fp_is_zero(y.im) & (fp_is_zero(fp_sub(y.re, 1)) | fp_is_zero(fp_add(y.re, 1)));
    return ct_reveal(sign & x_is_zero) ? KUMMER_NOT_CANONICAL : KUMMER_OK;
}

/*
 * The equation is x^2 v = u, for u = y^2 - 1 and v = d y^2 + 1, which is never zero. Write u/v as
 * (a + bi)/m with m real, and let t = a +- sqrt(a^2 + b^2). Then (t + bi) / sqrt(2tm) is x or ix.
 */
typedef struct equation {
    fp2 u, v;
    fp2 root; /* a + bi, then t + bi */
    fp norm;  /* a^2 + b^2 */
} equation;

static void set_up(const fourq_routines *routines, equation *e, const fp2 *y)
{
    routines->mul(&e->u, y, y);
    routines->mul(&e->v, &e->u, &kummer_fourq_d);
    fp2_sub(&e->u, &e->u, &one);
    fp2_add(&e->v, &e->v, &one);
    fp2_conjugate(&e->root, &e->v);
    routines->mul(&e->root, &e->root, &e->u);
    e->norm = fp2_norm(&e->root);
}

/* From norm^((p - 3)/4) to 2tm. */
static fp take_first_root(equation *e, fp power)
{
    const fp a = e->root.re, length = fp_mul(power, e->norm);
    const fp t = fp_select(fp_is_zero(fp_add(a, length)), fp_sub(a, length), fp_add(a, length));

    e->root.re = t;
    return fp_mul(fp_add(t, t), fp2_norm(&e->v));
}

/* From (2tm)^((p - 3)/4) to x. Only the equation itself decides whether there is one. */
static bool take_second_root(const fourq_routines *routines, fp2 *x, const equation *e, fp power)
{
    fp2 left;

    *x = (fp2){fp_mul(e->root.re, power), fp_mul(e->root.im, power)};
    routines->mul(&left, x, x);
    routines->mul(&left, &left, &e->v);

    const uint64_t is_root = fp2_equal(&left, &e->u);
    *x = fp2_select(is_root, *x, (fp2){fp_negate(x->im), x->re});
    fp2_negate(&left, &left);
    return ct_reveal(is_root | fp2_equal(&left, &e->u));
}

void kummer_fourq_decode(const fourq_routines *routines, point *points, kummer_status *statuses,
                         const uint8_t *bytes, size_t count)
{
    equation equations[LANES];
    fp powers[LANES] = {0};
    uint64_t signs[LANES];

    for (size_t i = 0; i < count; i++, bytes += FOURQ_BYTES) {
        points[i] = NEUTRAL_POINT;
        statuses[i] = kummer_fourq_check_encoding(bytes);
        signs[i] = statuses[i] == KUMMER_OK ? read_y(&points[i].y_above, bytes) : 0;
        set_up(routines, &equations[i], &points[i].y_above);
        powers[i] = equations[i].norm;
    }
    routines->power(powers, count);
    for (size_t i = 0; i < count; i++)
        powers[i] = take_first_root(&equations[i], powers[i]);
    routines->power(powers, count);
    for (size_t i = 0; i < count; i++) {
        fp2 *x = &points[i].x_above, negated;

        if (!take_second_root(routines, x, &equations[i], powers[i])) {
            statuses[i] = KUMMER_NOT_ON_CURVE;
            points[i] = NEUTRAL_POINT;
        } else {
            fp2_negate(&negated, x);
            *x = fp2_select(ct_mask(sign_of(x) ^ signs[i]), negated, *x);
        }
    }
}

typedef fp element;
typedef fourq_routines field_routines;

INLINE void field_multiply(const fourq_routines *routines, fp *r, const fp *a, const fp *b)
{
    (void)routines;
    *r = fp_mul(*a, *b);
}

/* a^(p - 2), where p - 2 = 4 (p - 3)/4 + 1. */
static void field_invert(const fourq_routines *routines, fp *r, const fp *a)
{
    fp power = *a;

    INVARIANT(!fp_is_zero(*a));
    routines->power(&power, 1);
    power = fp_mul(power, power);
    *r = fp_mul(fp_mul(power, power), *a);
}

#include "shared_inversion.h"

/* 1/a is a's conjugate over its norm, which lies in GF(p). */
void kummer_fourq_invert(const fourq_routines *routines, fp2 *elements, size_t count)
{
    fp norms[MAX_INVERSIONS], inverses[MAX_INVERSIONS];
    size_t i = 0;

    INVARIANT(count <= MAX_INVERSIONS);
    if (count == 0)
        return;
    do {
        norms[i] = fp2_norm(&elements[i]);
        inverses[i] = 1;
    } while (++i < count);
    divide_all(routines, inverses, norms, count);
    for (i = 0; i < count; i++) {
        elements[i].re = fp_mul(elements[i].re, inverses[i]);
        elements[i].im = fp_mul(fp_negate(elements[i].im), inverses[i]);
    }
}

void kummer_fourq_encode(const fourq_routines *routines, uint8_t (*bytes)[FOURQ_BYTES],
                         const point *points, size_t count, bool with_sign)
{
    fp2 inverses[MAX_INVERSIONS];

    for (size_t i = 0; i < count; i++) {
        if (with_sign)
            routines->mul(&inverses[i], &points[i].x_below, &points[i].y_below);
        else
            inverses[i] = points[i].y_below;
    }
    kummer_fourq_invert(routines, inverses, count);
    for (size_t i = 0; i < count; i++) {
        const point *p = &points[i];
        fp2 x = {0, 0}, y = p->y_above;

        if (with_sign) {
            routines->mul(&x, &p->x_above, &p->y_below);
            routines->mul(&y, &p->y_above, &p->x_below);
            routines->mul(&x, &x, &inverses[i]);
        }
        routines->mul(&y, &y, &inverses[i]);
        write_y(bytes[i], &y, sign_of(&x));
    }
}
