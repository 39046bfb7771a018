/* Batches on IFMA: the steps of multiply.c, on a point in each lane. Idle lanes repeat the first.
 */
#include "ifma.h"
#include "multiply.h"
#include "scalar.h"

typedef fp2_lanes element;
typedef point_lanes element_point;
typedef addend_lanes element_addend;
#define add kummer_fourq_lanes_add
#define sub kummer_fourq_lanes_sub
#define mul(r, a, b) kummer_fourq_lanes_mul(r, a, b)
#define scale(r, a, constant) kummer_fourq_lanes_scale(r, a, constant)
#define square kummer_fourq_lanes_square
#define conjugate kummer_fourq_lanes_conjugate

typedef fp_lanes base_element;
#define base_mul kummer_fourq_lanes_base_mul
#define base_square_times kummer_fourq_lanes_base_square_times

#include "formulas.h"

enum {
    TABLE_BITS = 3,
    COMB_BITS = COMB_TEETH - 1
};
_Static_assert(1 << TABLE_BITS == TABLE_ENTRIES, "the bits of an index");

static void put(fp_lanes *r, size_t lane, fp a)
{
    UNROLLED
    for (size_t i = 0; i < LIMBS; i++)
        r->limb[i][lane] = (uint64_t)(a >> RADIX * i) & ((UINT64_C(1) << RADIX) - 1);
}

static void put_element(fp2_lanes *r, size_t lane, const fp2 *a)
{
    put(&r->re, lane, a->re);
    put(&r->im, lane, a->im);
}

static fp get(const fp_lanes *a, size_t lane)
{
    return fp_from_limbs(&a->limb[0][lane], LANES);
}

static fp2 get_element(const fp2_lanes *a, size_t lane)
{
    return (fp2){get(&a->re, lane), get(&a->im, lane)};
}

static void put_points(point_lanes *r, const point *points, size_t count)
{
    for (size_t lane = 0; lane < LANES; lane++) {
        const point *p = &points[lane < count ? lane : 0];

        put_element(&r->x_above, lane, &p->x_above);
        put_element(&r->x_below, lane, &p->x_below);
        put_element(&r->y_above, lane, &p->y_above);
        put_element(&r->y_below, lane, &p->y_below);
    }
}

static void get_points(point *r, const point_lanes *p, size_t count)
{
    for (size_t lane = 0; lane < count; lane++)
        r[lane] = (point){get_element(&p->x_above, lane), get_element(&p->x_below, lane),
                          get_element(&p->y_above, lane), get_element(&p->y_below, lane)};
}

/* Writes one digit of every lane as `bits` + 1 words of masks. */
INLINE void spread(uint64_t *masks, const digit *first, size_t stride, size_t bits)
{
    const uint64_t every_byte = UINT64_C(0x0101010101010101);
    uint64_t indices = 0, negatives = 0;

    _Pragma("GCC unroll 8")
    for (size_t lane = 0; lane < LANES; lane++) {
        indices |= (uint64_t)first[lane * stride].index << 8 * lane;
        negatives |= (uint64_t)first[lane * stride].negative << 8 * lane;
    }
    for (size_t bit = 0; bit < bits; bit++)
        masks[bit] = (indices >> bit & every_byte) * 0xFF;
    masks[bits] = negatives * 0xFF;
}

static void double_times(point_lanes *p, size_t times)
{
    extended current;

    while (times-- > 0) {
        project(&current, p);
        double_point(p, &current);
    }
}

void kummer_fourq_power_lanes(fp *values, size_t count)
{
    fp_lanes all;

    for (size_t lane = 0; lane < LANES; lane++)
        put(&all, lane, values[lane < count ? lane : 0]);
    raise_to_quarter(&all);
    for (size_t lane = 0; lane < count; lane++)
        values[lane] = get(&all, lane);
}

void kummer_fourq_multiply_base_lanes(point *r, const uint8_t *scalars, size_t count)
{
    digit digits[LANES][COMB_PASSES][COMB_BLOCKS];
    uint64_t masks[COMB_BLOCKS][COMB_BITS + 1];
    point_lanes sum;

    for (size_t lane = 0; lane < LANES; lane++)
        kummer_fourq_comb_digits(digits[lane], scalars + (lane < count ? lane : 0) * FOURQ_BYTES);
    put_points(&sum, &NEUTRAL_POINT, 1);
    for (size_t pass = COMB_PASSES; pass-- > 0;) {
        for (size_t block = 0; block < COMB_BLOCKS; block++)
            spread(masks[block], (digit *)digits + pass * COMB_BLOCKS + block, COMB_DIGITS,
                   COMB_BITS);
        kummer_fourq_lanes_add_blocks(&sum, (uint64_t *)masks, kummer_fourq_comb, COMB_BLOCKS);
        double_times(&sum, pass > 0);
    }
    get_points(r, &sum, count);
}

static void clear_cofactor(point_lanes *p)
{
    static const uint16_t doublings[3] = {COFACTOR_DOUBLINGS};
    addend_lanes original;
    extended current;

    make_addend(&original, p);
    double_times(p, doublings[0]);
    for (size_t i = 1; i < 3; i++) {
        extend(&current, p);
        add_points(p, &current, &original, true);
        double_times(p, doublings[i]);
    }
}

void kummer_fourq_multiply_lanes(point *points, const uint8_t *scalars, size_t count)
{
    digit digits[LANES][SPLIT_DIGITS];
    uint64_t masks[SPLIT_DIGITS][TABLE_BITS + 1];
    addend_lanes table[TABLE_ENTRIES];
    point_lanes p;

    for (size_t lane = 0; lane < LANES; lane++)
        kummer_fourq_split_digits(digits[lane], scalars + (lane < count ? lane : 0) * FOURQ_BYTES);
    for (size_t k = 0; k < SPLIT_DIGITS; k++)
        spread(masks[SPLIT_DIGITS - 1 - k], (digit *)digits + k, SPLIT_DIGITS, TABLE_BITS);
    put_points(&p, points, count);
    clear_cofactor(&p);
    make_table(table, &p);
    put_points(&p, &NEUTRAL_POINT, 1);
    kummer_fourq_lanes_double_and_add(&p, (uint64_t *)masks, table, SPLIT_DIGITS);
    get_points(points, &p, count);
}
