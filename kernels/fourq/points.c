/*
 * FourQ's full points. Like a peer, a point may have a component of small order, on which the
 * endomorphisms go wrong. So a scalar is split as 392 q + r: they give [q]([392]P), and [r]P takes
 * plain additions.
 */
#include "points.h"

#include "constants.h"
#include "encoding.h"
#include "multiply.h"

enum {
    COFACTOR = 392,
    REMAINDER_BITS = 9
};

static const fp2 one = {1, 0};

/* Whether y^2 - 1 = x^2 (d y^2 + 1), as a mask. */
static uint64_t is_on_curve(const fourq_routines *routines, const fp2 *x, const fp2 *y)
{
    fp2 left, right;

    routines->mul(&left, y, y);
    routines->mul(&right, &left, &kummer_fourq_d);
    fp2_sub(&left, &left, &one);
    fp2_add(&right, &right, &one);
    routines->mul(&right, &right, x);
    routines->mul(&right, &right, x);
    return fp2_equal(&left, &right);
}

static kummer_status check_order(const fourq_routines *routines, point p)
{
    kummer_fourq_clear_cofactor(routines->formulas, &p);
    return ct_reveal(had_small_order(&p)) ? KUMMER_SMALL_ORDER : KUMMER_OK;
}

static kummer_status read_point(const fourq_routines *routines, point *p, const uint8_t *bytes)
{
    const fp2 x = kummer_fourq_read_element(bytes);
    const fp2 y = kummer_fourq_read_element(bytes + FOURQ_BYTES);

    if (!ct_reveal(is_canonical(&x) & is_canonical(&y)))
        return KUMMER_NOT_CANONICAL;
    if (!ct_reveal(is_on_curve(routines, &x, &y)))
        return KUMMER_NOT_ON_CURVE;
    *p = (point){x, one, y, one};
    return check_order(routines, *p);
}

static void write_point(const fourq_routines *routines, uint8_t *bytes, const point *p)
{
    fp2 xy[2] = {p->x_below, p->y_below};

    kummer_fourq_invert(routines, xy, 2);
    routines->mul(&xy[0], &xy[0], &p->x_above);
    routines->mul(&xy[1], &xy[1], &p->y_above);
    kummer_fourq_write_element(bytes, &xy[0]);
    kummer_fourq_write_element(bytes + FOURQ_BYTES, &xy[1]);
}

/* Long division, since a divide instruction's time can depend on its operands. */
static uint64_t divide_by_cofactor(uint8_t quotient[FOURQ_BYTES], const uint8_t scalar[FOURQ_BYTES])
{
    uint64_t remainder = 0;

    for (size_t i = FOURQ_BYTES; i-- > 0;) {
        uint64_t digits = 0;

        for (size_t bit = 8; bit-- > 0;) {
            remainder = 2 * remainder + (scalar[i] >> bit & 1);

            const uint64_t fits = ct_mask((COFACTOR - 1 - remainder) >> 63);
            remainder -= COFACTOR & fits;
            digits = 2 * digits + (fits & 1);
        }
        quotient[i] = (uint8_t)digits;
    }
    return remainder;
}

/* [factor]p, for a factor below 2^REMAINDER_BITS. Each step adds p or the neutral point. */
static point small_multiple(const fourq_formulas *formulas, const point *p, uint64_t factor)
{
    const addend nothing = {one, one, {0, 0}, {2, 0}};
    const addend once = as_addend(formulas, p);
    point total = NEUTRAL_POINT;

    for (size_t bit = REMAINDER_BITS; bit-- > 0;) {
        const uint64_t set = ct_mask(factor >> bit & 1);
        const addend chosen = {fp2_select(set, once.sum, nothing.sum),
                               fp2_select(set, once.difference, nothing.difference),
                               fp2_select(set, once.product, nothing.product),
                               fp2_select(set, once.scale, nothing.scale)};

        formulas->double_times(&total, 1);
        add_to(formulas, &total, &chosen);
    }
    return total;
}

kummer_status kummer_fourq_point_multiply(const kummer_kernel *kernel, uint8_t *product,
                                          const uint8_t *scalar, const uint8_t *bytes)
{
    const fourq_routines *routines = kernel->details;
    uint8_t quotient[FOURQ_BYTES];
    point p;
    const kummer_status status = read_point(routines, &p, bytes);

    if (status != KUMMER_OK)
        return status;

    const point rest = small_multiple(routines->formulas, &p, divide_by_cofactor(quotient, scalar));
    const addend last = as_addend(routines->formulas, &rest);

    kummer_fourq_multiply(routines, &p, quotient);
    add_to(routines->formulas, &p, &last);
    if (ct_reveal(is_neutral(&p)))
        return KUMMER_NEUTRAL_RESULT;
    write_point(routines, product, &p);
    return KUMMER_OK;
}

kummer_status kummer_fourq_point_to_key(const kummer_kernel *kernel, uint8_t *key,
                                        const uint8_t *bytes)
{
    point p;
    const kummer_status status = read_point(kernel->details, &p, bytes);

    if (status == KUMMER_OK)
        kummer_fourq_encode(kernel->details, (uint8_t(*)[FOURQ_BYTES])key, &p, 1, true);
    return status;
}

kummer_status kummer_fourq_point_from_key(const kummer_kernel *kernel, uint8_t *bytes,
                                          const uint8_t *key, int odd)
{
    point p;
    kummer_status status = kummer_fourq_decode(kernel->details, &p, key);

    (void)odd;
    if (status == KUMMER_OK)
        status = check_order(kernel->details, p);
    if (status == KUMMER_OK) {
        kummer_fourq_write_element(bytes, &p.x_above);
        kummer_fourq_write_element(bytes + FOURQ_BYTES, &p.y_above);
    }
    return status;
}
