/* Batches on IFMA, with a point in each lane. Idle lanes repeat the first. */
#include "ifma.h"
#include "multiply.h"

typedef struct fp_lanes {
    _Alignas(64) uint64_t limb[LIMBS][LANES];
} fp_lanes;

typedef struct fp2_lanes {
    fp_lanes re, im;
} fp2_lanes;

typedef struct point_lanes {
    fp2_lanes x_above, x_below, y_above, y_below;
} point_lanes;

static const fourq_formulas formulas = {FOURQ_FORMULAS(ifmax8, point_lanes),
                                        kummer_fourq_double_ifmax8, NULL};
static const fourq_routines routines = {
    .formulas = &formulas, .walk = kummer_fourq_walk_ifmax8, .comb = kummer_fourq_comb_ifmax8};

static void put_element(fp2_lanes *r, size_t lane, const fp2 *a)
{
    fp_to_limbs(&r->re.limb[0][lane], LANES, a->re);
    fp_to_limbs(&r->im.limb[0][lane], LANES, a->im);
}

static fp2 get_element(const fp2_lanes *a, size_t lane)
{
    return (fp2){fp_from_limbs(&a->re.limb[0][lane], LANES),
                 fp_from_limbs(&a->im.limb[0][lane], LANES)};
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

void kummer_fourq_roots_lanes(fp *values, size_t count)
{
    static const fp_lanes ones = {{{1, 1, 1, 1, 1, 1, 1, 1}}};
    fp_lanes all;

    for (size_t lane = 0; lane < LANES; lane++)
        fp_to_limbs(&all.limb[0][lane], LANES, values[lane < count ? lane : 0]);
    formulas.power_step(&all, &all, &ones, ROOT_SQUARINGS);
    for (size_t lane = 0; lane < count; lane++)
        values[lane] = fp_from_limbs(&all.limb[0][lane], LANES);
}

void kummer_fourq_multiply_base_lanes(point *r, const uint8_t *scalars, size_t count)
{
    point_lanes sum;

    put_points(&sum, &NEUTRAL_POINT, 1);
    kummer_fourq_add_comb_lanes(&routines, &sum, scalars, count);
    get_points(r, &sum, count);
}

void kummer_fourq_multiply_lanes(point *points, const uint8_t *scalars, size_t count)
{
    point_lanes p, table[TABLE_ENTRIES];

    put_points(&p, points, count);
    kummer_fourq_clear_cofactor(&formulas, &p);
    kummer_fourq_make_table(&formulas, table, &p);
    put_points(&p, &NEUTRAL_POINT, 1);
    kummer_fourq_walk_table_lanes(&routines, &p, table, scalars, count);
    formulas.tau_dual(&table[0], &p);
    get_points(points, &table[0], count);
}
