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
} equation;

/* Returns a^2 + b^2. */
static fp set_up(const fourq_routines *routines, equation *e, const fp2 *y)
{
    routines->mul(&e->u, y, y);
    routines->mul(&e->v, &e->u, &kummer_fourq_d);
    fp2_sub(&e->u, &e->u, &one);
    fp2_add(&e->v, &e->v, &one);
    fp2_conjugate(&e->root, &e->v);
    routines->mul(&e->root, &e->root, &e->u);
    return fp2_norm(&e->root);
}

/* From the norm's root to 2tm. t is zero only if u is, and then x is 0/1. */
static fp after_first_root(equation *e, fp length)
{
    const fp a = e->root.re, sum = fp_add(a, length);
    const fp t = fp_select(fp_is_zero(sum), fp_sub(a, length), sum);

    e->root.re = t;
    return fp_select(fp_is_zero(t), 1, fp_mul(fp_add(t, t), fp2_norm(&e->v)));
}

/* From the root of 2tm to x. Only the equation itself decides whether there is one. */
static bool after_second_root(const fourq_routines *routines, point *p, const equation *e, fp below)
{
    const fp square = fp_mul(below, below);
    const fp2 right = {fp_mul(e->u.re, square), fp_mul(e->u.im, square)};
    fp2 left;

    INVARIANT(!fp_is_zero(below));
    routines->mul(&left, &e->root, &e->root);
    routines->mul(&left, &left, &e->v);

    const uint64_t is_root = fp2_equal(&left, &right);
    p->x_above = fp2_select(is_root, e->root, (fp2){fp_negate(e->root.im), e->root.re});
    p->x_below = (fp2){below, 0};
    fp2_negate(&left, &left);
    return ct_reveal(is_root | fp2_equal(&left, &right));
}

void kummer_fourq_decode_unsigned(const fourq_routines *routines, point *points,
                                  kummer_status *statuses, const uint8_t *bytes, size_t count)
{
    equation equations[LANES];
    fp roots[LANES] = {0};

    for (size_t i = 0; i < count; i++, bytes += FOURQ_BYTES) {
        points[i] = NEUTRAL_POINT;
        statuses[i] = kummer_fourq_check_encoding(bytes);
        if (statuses[i] == KUMMER_OK)
            read_y(&points[i].y_above, bytes);
        roots[i] = set_up(routines, &equations[i], &points[i].y_above);
    }
    routines->roots(roots, count);
    for (size_t i = 0; i < count; i++)
        roots[i] = after_first_root(&equations[i], roots[i]);
    routines->roots(roots, count);
    for (size_t i = 0; i < count; i++) {
        if (!after_second_root(routines, &points[i], &equations[i], roots[i])) {
            statuses[i] = KUMMER_NOT_ON_CURVE;
            points[i] = NEUTRAL_POINT;
        }
    }
}

kummer_status kummer_fourq_decode(const fourq_routines *routines, point *p,
                                  const uint8_t bytes[FOURQ_BYTES])
{
    kummer_status status;
    fp2 x, negated;

    kummer_fourq_decode_unsigned(routines, p, &status, bytes, 1);
    kummer_fourq_invert(routines, &p->x_below, 1);
    routines->mul(&x, &p->x_above, &p->x_below);
    fp2_negate(&negated, &x);
    p->x_above = fp2_select(ct_mask(sign_of(&x) ^ bytes[FOURQ_BYTES - 1] >> 7), negated, x);
    p->x_below = one;
    return status;
}

typedef fp element;
typedef fourq_routines field_routines;

INLINE void field_multiply(const fourq_routines *routines, fp *r, const fp *a, const fp *b)
{
    (void)routines;
    *r = fp_mul(*a, *b);
}

/*
 * a^(p - 2), whose exponent is a run of 125 ones, and then 01. A step joins two runs; the comments
 * give the new length.
 */
static void field_invert(const fourq_routines *routines, fp *r, const fp *a)
{
    fourq_power_step *const step = routines->formulas->power_step;
    fp run, run5, run25;

    INVARIANT(!fp_is_zero(*a));
    step(&run, a, a, 1);            /* 2 */
    step(&run, &run, &run, 2);      /* 4 */
    step(&run5, &run, a, 1);        /* 5 */
    step(&run, &run5, &run5, 5);    /* 10 */
    step(&run, &run, &run, 10);     /* 20 */
    step(&run25, &run, &run5, 5);   /* 25 */
    step(&run, &run25, &run25, 25); /* 50 */
    step(&run, &run, &run, 50);     /* 100 */
    step(&run, &run, &run25, 25);   /* 125 */
    step(r, &run, a, 2);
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
