/*
 * The kernels whose elements are the words of field.h. A walk looks up a few entries at a time, in
 * vector registers where there are any, and adds them as a stream.
 */
#include "curve.h"

enum {
    ENTRIES_AT_A_TIME = 16 /* a few calls for each walk, and little stack */
};

INLINE void select_and_add(fourq_binary *select, fourq_stream *add, size_t entry_bytes,
                           size_t table_stride, size_t digit_bytes, void *r, const uint8_t *masks,
                           const uint8_t *table, size_t count)
{
    _Alignas(64) uint8_t chosen[ENTRIES_AT_A_TIME * sizeof(addend)];

    while (count > 0) {
        size_t i = 0;

        for (; i < ENTRIES_AT_A_TIME && i < count; i++, masks += digit_bytes, table += table_stride)
            select(chosen + i * entry_bytes, masks, table);
        add(r, chosen, i);
        count -= i;
    }
}

#define DEFINE_ROUTINES(kernel, its_pairs)                                                         \
    static const fourq_formulas formulas_##kernel = {FOURQ_FORMULAS(kernel, point),                \
                                                     kummer_fourq_double_##kernel, NULL};          \
                                                                                                   \
    static void roots_##kernel(fp *values, size_t count)                                           \
    {                                                                                              \
        for (size_t i = 0; i < count; i++)                                                         \
            kummer_fourq_power_step_##kernel(&values[i], &values[i], &(fp){1}, ROOT_SQUARINGS);    \
    }                                                                                              \
                                                                                                   \
    static void walk_##kernel(void *r, const void *masks, const void *table, size_t count)         \
    {                                                                                              \
        select_and_add(kummer_fourq_select_##kernel, kummer_fourq_steps_##kernel, sizeof(addend),  \
                       0, TABLE_BITS + 1, r, masks, table, count);                                 \
    }                                                                                              \
                                                                                                   \
    static void comb_##kernel(void *r, const void *masks, const void *table, size_t count)         \
    {                                                                                              \
        select_and_add(kummer_fourq_select_affine_##kernel, kummer_fourq_sum_##kernel,             \
                       sizeof(affine_addend), sizeof(affine_addend[COMB_ENTRIES]), COMB_BITS + 1,  \
                       r, masks, table, count);                                                    \
    }                                                                                              \
                                                                                                   \
    const fourq_routines kummer_fourq_##kernel = {.formulas = &formulas_##kernel,                  \
                                                  .mul = kummer_fourq_mul_##kernel,                \
                                                  .roots = roots_##kernel,                         \
                                                  .select = kummer_fourq_select_##kernel,          \
                                                  .walk = walk_##kernel,                           \
                                                  .comb = comb_##kernel,                           \
                                                  .sum = kummer_fourq_sum_##kernel,                \
                                                  .pairs = (its_pairs)}

/* Compiled as one loop, this would overflow the instruction cache. */
static void pairs_by_parts(void *r, const void *addends, size_t count)
{
    for (const affine_addend *next = addends; count-- > 0; next += 2) {
        kummer_fourq_double_portable(r, 1);
        kummer_fourq_sum_portable(r, next, 2);
    }
}

DEFINE_ROUTINES(portable, pairs_by_parts);
#ifdef KUMMER_X86
DEFINE_ROUTINES(mulx, kummer_fourq_pairs_mulx);
#elif defined(KUMMER_AARCH64)
DEFINE_ROUTINES(a64, kummer_fourq_pairs_a64);
#endif
