/* One point on IFMA, across four lanes. MULX serves where there are not four products to do. */
#include "ifma.h"

#include "comb_across.h"
#include "constants.h"

/* The body of a function that calls a packed routine on the point r. */
#define ON_PACKED(job, ...)                                                                        \
    packed_point packed;                                                                           \
    pack(&packed, r);                                                                              \
    kummer_fourq_##job##_ifma(&packed, __VA_ARGS__);                                               \
    unpack(r, &packed)

static void double_times(void *r, size_t count)
{
    if (count <= 2) { /* which do not repay the packing */
        kummer_fourq_double_mulx(r, count);
        return;
    }
    ON_PACKED(double, count);
}

static void walk(void *r, const void *masks, const void *table, size_t count)
{
    ON_PACKED(walk, masks, table, count);
}

static void two_walks(point r[2], const void *masks, const addend *table)
{
    packed_point packed[2];

    pack(&packed[0], &NEUTRAL_POINT);
    packed[1] = packed[0];
    kummer_fourq_two_walks_ifma(packed, masks, table, SPLIT_DIGITS);
    unpack(&r[0], &packed[0]);
    unpack(&r[1], &packed[1]);
}

comb_across_routine kummer_fourq_shares_ifmax8;
comb_joiner kummer_fourq_join_ifmax8;

static void multiply_base(point *r, const uint8_t scalar[FOURQ_BYTES])
{
    uint64_t words[FOURQ_BYTES / 8];
    packed_point yxzt;

    words_from_bytes(words, FOURQ_BYTES / 8, scalar, FOURQ_BYTES);
    comb_across((uint64_t *)&yxzt, words, kummer_fourq_shares_ifmax8, kummer_fourq_join_ifmax8,
                kummer_fourq_twice_d, 2 * LIMBS, kummer_fourq_table_across, ROWS_ACROSS);
    r->y_above = get_lane(&yxzt, 0);
    r->x_above = get_lane(&yxzt, 1);
    r->x_below = r->y_below = get_lane(&yxzt, 2);
}

static void sum(void *r, const void *addends, size_t count)
{
    ON_PACKED(sum, addends, count);
}

static void pairs(void *r, const void *addends, size_t count)
{
    ON_PACKED(pairs, addends, count);
}

static void roots(fp *values, size_t count)
{
    (count > 2 ? kummer_fourq_roots_lanes : kummer_fourq_mulx.roots)(values, count);
}

/* Here each lane has a point of its own. */
static void add_up_images(void *table, const void *four_images)
{
    static const uint8_t entries[2][4] = {{0, 1, 2, 4}, {7, 3, 6, 5}};
    const point *const images = four_images;
    packed_point in[4], out[2][4];

    for (size_t lane = 0; lane < 4; lane++) {
        put_lane(&in[0], lane, &images[lane].x_above);
        put_lane(&in[1], lane, &images[lane].x_below);
        put_lane(&in[2], lane, &images[lane].y_above);
        put_lane(&in[3], lane, &images[lane].y_below);
    }
    kummer_fourq_table_ifmax4(out, in);
    for (size_t half = 0; half < 2; half++)
        for (size_t lane = 0; lane < 4; lane++)
            ((addend *)table)[entries[half][lane]] =
                (addend){get_lane(&out[half][0], lane), get_lane(&out[half][1], lane),
                         get_lane(&out[half][2], lane), get_lane(&out[half][3], lane)};
}

static const fourq_formulas formulas = {FOURQ_FORMULAS(mulx, point), double_times, add_up_images};

const fourq_routines kummer_fourq_ifma = {.formulas = &formulas,
                                          .mul = kummer_fourq_mul_mulx,
                                          .roots = roots,
                                          .select = kummer_fourq_select_mulx,
                                          .walk = walk,
                                          .sum = sum,
                                          .pairs = pairs,
                                          .multiply_base = multiply_base,
                                          .two_walks = two_walks,
                                          .multiply_base_lanes = kummer_fourq_multiply_base_lanes,
                                          .multiply_lanes = kummer_fourq_multiply_lanes};
