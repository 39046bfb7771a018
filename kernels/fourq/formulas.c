#include "formulas.h"

#include "curve.h"

/* Room for points, or for elements of GF(p), in the layout of `formulas`. */
#define POINT(name) _Alignas(64) uint8_t name[formulas->point_bytes]
#define REAL(name) _Alignas(64) uint8_t name[formulas->point_bytes / 8]

/* The exponent is a run of 125 ones. A step joins two runs; the comments give the new length. */
void kummer_fourq_raise_to_quarter(const fourq_formulas *formulas, void *value)
{
    fourq_power_step *const step = formulas->power_step;
    REAL(run);
    REAL(run5);
    REAL(run25);

    step(run, value, value, 1);  /* 2 */
    step(run, run, run, 2);      /* 4 */
    step(run5, run, value, 1);   /* 5 */
    step(run, run5, run5, 5);    /* 10 */
    step(run, run, run, 10);     /* 20 */
    step(run25, run, run5, 5);   /* 25 */
    step(run, run25, run25, 25); /* 50 */
    step(run, run, run, 50);     /* 100 */
    step(value, run, run25, 25); /* 125 */
}

/*
 * The points of small order form Z/56 x Z/7. So 28 = 4 (2 (2 + 1) + 1) leaves at most (0, -1) of
 * them, which tau sends to the neutral point.
 */
void kummer_fourq_clear_cofactor(const fourq_formulas *formulas, void *p)
{
    POINT(extended);
    POINT(original);
    POINT(multiple);

    formulas->extend(extended, p);
    formulas->prepare(original, extended);
    memcpy(multiple, p, sizeof multiple);
    for (size_t i = 0; i < 2; i++) {
        formulas->double_times(multiple, 1);
        formulas->extend(extended, multiple);
        formulas->add(multiple, extended, original);
    }
    formulas->double_times(multiple, 2);
    formulas->tau(p, multiple);
}

/* Each image doubles the number of entries. */
static void add_up_images(const fourq_formulas *formulas, void *table, const void *four_images)
{
    const uint8_t(*const images)[formulas->point_bytes] = four_images;
    uint8_t(*const entries)[formulas->point_bytes] = table;
    POINT(sums[TABLE_ENTRIES / 2]); /* the entries that others are made from, extended */
    POINT(image);
    POINT(extended);
    POINT(completed);

    formulas->extend(sums[0], images[0]);
    formulas->prepare_isogenous(entries[0], sums[0]);
    for (size_t bit = 0, done = 1; bit < TABLE_BITS; bit++, done *= 2) {
        formulas->extend(extended, images[1 + bit]);
        formulas->prepare_isogenous(image, extended);
        for (size_t i = done; i < 2 * done; i++) {
            uint8_t *const sum = i < TABLE_ENTRIES / 2 ? sums[i] : extended;

            formulas->add(completed, sums[i - done], image);
            formulas->extend(sum, completed);
            formulas->prepare_isogenous(entries[i], sum);
        }
    }
}

void kummer_fourq_make_table(const fourq_formulas *formulas, void *table, const void *q)
{
    POINT(images[1 + TABLE_BITS]);

    memcpy(images[0], q, sizeof images[0]);
    formulas->phi(images[1], q);
    formulas->psi(images[2], q);
    formulas->psi(images[3], images[1]);
    if (formulas->add_up_images != NULL)
        formulas->add_up_images(table, images);
    else
        add_up_images(formulas, table, images);
}
