/* FourQ's inner functions, for ctypes. `kernel` is an index into kummer_fourq_kernels. */
#include "algorithm.h"
#include "multiply.h"
#include "scalar.h"

#define PROBE(name, ...)                                                                           \
    KUMMER_API void probe_##name(__VA_ARGS__);                                                     \
    void probe_##name(__VA_ARGS__)

static const fourq_routines *routines(int kernel)
{
    return kummer_fourq_kernels[kernel].details;
}

PROBE(split, digit *digits, const uint8_t *scalar)
{
    split_scalar split;

    kummer_fourq_split(&split, scalar);
    for (size_t k = 0; k < SPLIT_DIGITS; k++)
        digits[k] = split_digit(&split, k);
}

PROBE(mul, fp2 *r, int kernel, const fp2 *factors)
{
    routines(kernel)->mul(r, &factors[0], &factors[1]);
}

PROBE(roots, fp *r, int kernel, const fp *values, int count)
{
    memcpy(r, values, (size_t)count * sizeof *r);
    routines(kernel)->roots(r, (size_t)count);
}

PROBE(make_table, addend *table, int kernel, const point *p)
{
    kummer_fourq_make_table(routines(kernel)->formulas, table, p);
}

/* From p: adds entry 5 of a table and subtracts entry 2, doubling before each. */
PROBE(walk, point *r, int kernel, const point *p, const addend *table)
{
    static const uint8_t masks[] = {0xFF, 0, 0xFF, 0xFF, 0, 0xFF, 0, 0};

    *r = *p;
    routines(kernel)->walk(r, masks, table, 2);
}

/* From p: adds the first of three, doubles, adds the other two, and doubles twice. */
PROBE(streams, point *r, int kernel, const point *p, const affine_addend *addends)
{
    *r = *p;
    routines(kernel)->sum(r, addends, 1);
    routines(kernel)->pairs(r, addends + 1, 1);
    routines(kernel)->formulas->double_times(r, 2);
}

PROBE(multiply, point *r, int kernel, const point *points, const uint8_t *scalars)
{
    memcpy(r, points, LANES * sizeof *r);
    if (routines(kernel)->multiply_lanes != NULL)
        routines(kernel)->multiply_lanes(r, scalars, LANES);
    else
        for (size_t i = 0; i < LANES; i++)
            kummer_fourq_multiply(routines(kernel), &r[i], scalars + i * FOURQ_BYTES);
}
