#include "formulas.h"

#include "curve.h"

/* Room for points in the layout of `formulas`. */
#define POINT(name) _Alignas(64) uint8_t name[formulas->point_bytes]

/* The points of small order form Z/56 x Z/7. 14 = 2 (2 (2 + 1) + 1), and tau is half of a [4]. */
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
    formulas->double_times(multiple, 1);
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
