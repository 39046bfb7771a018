#include "multiply.h"

#include "constants.h"
#include "masks.h"
#include "scalar.h"

/*
 * Writes a digit of each lane, which lie COMB_DIGITS apart, as [bits of the index, then positive]
 * [lane] of 0 and 0xFF. It may write a word's worth, and returns where the next digit goes.
 */
INLINE uint8_t *write_masks(uint8_t *masks, const digit *first, size_t lanes)
{
    uint64_t codes = 0;

    for (size_t lane = 0; lane < lanes; lane++) {
        const digit d = first[lane * COMB_DIGITS];

        codes |= (uint64_t)(d.index | (d.negative ^ 1) << COMB_BITS) << 8 * lane;
    }
    for (size_t row = 0; row < (lanes == 1 ? 1 : COMB_BITS + 1); row++) {
        /* The product has copies of one code 7 bits apart, so bit j of copy j starts byte j. */
        const uint64_t spread = lanes == 1 ? codes * UINT64_C(0x0002040810204081) : codes >> row;
        const uint64_t word = LITTLE_ENDIAN_WORD((spread & EVERY_BYTE) * 0xFF);

        memcpy(masks + row * lanes, &word, sizeof word);
    }
    return masks + (COMB_BITS + 1) * lanes;
}

INLINE void add_comb(const fourq_routines *routines, void *r, const uint8_t *scalars, size_t count,
                     size_t lanes)
{
    digit digits[lanes][COMB_PASSES][COMB_BLOCKS];
    uint8_t masks[lanes * COMB_BLOCKS * (COMB_BITS + 1) + sizeof(uint64_t)];

    for (size_t lane = 0; lane < lanes; lane++)
        kummer_fourq_comb_digits(digits[lane], scalars + (lane < count ? lane : 0) * FOURQ_BYTES);
    for (size_t pass = COMB_PASSES; pass-- > 0;) {
        uint8_t *next = masks;

        for (size_t block = 0; block < COMB_BLOCKS; block++)
            next = write_masks(next, (digit *)digits + pass * COMB_BLOCKS + block, lanes);
        routines->comb(r, masks, kummer_fourq_comb, COMB_BLOCKS);
        if (pass > 0)
            routines->formulas->double_times(r, 1);
    }
}

void kummer_fourq_add_comb_lanes(const fourq_routines *routines, void *r, const uint8_t *scalars,
                                 size_t count)
{
    add_comb(routines, r, scalars, count, LANES);
}

void kummer_fourq_walk_table_lanes(const fourq_routines *routines, void *r, const void *table,
                                   const uint8_t *scalars, size_t count)
{
    split_scalar splits[LANES];
    uint64_t row[MASK_WORDS(SPLIT_DIGITS, LANES)], masks[SPLIT_DIGITS][TABLE_BITS + 1];

    for (size_t lane = 0; lane < LANES; lane++)
        kummer_fourq_split(&splits[lane], scalars + (lane < count ? lane : 0) * FOURQ_BYTES);
    for (size_t i = 0; i <= TABLE_BITS; i++) {
        expand_bits(row, &splits[0].rows[i], sizeof *splits, SPLIT_DIGITS, LANES);
        for (size_t k = 0; k < SPLIT_DIGITS; k++)
            masks[k][i] = row[k];
    }
    routines->walk(r, masks, table, SPLIT_DIGITS);
}

void kummer_fourq_multiply_base(const fourq_routines *routines, point *r,
                                const uint8_t scalar[FOURQ_BYTES])
{
    if (routines->multiply_base != NULL) {
        routines->multiply_base(r, scalar);
        return;
    }
    *r = NEUTRAL_POINT;
    add_comb(routines, r, scalar, 1, 1);
}

void kummer_fourq_multiply(const fourq_routines *routines, point *p,
                           const uint8_t scalar[FOURQ_BYTES])
{
    _Alignas(64) addend table[TABLE_ENTRIES], top;
    uint64_t masks[MASK_WORDS(SPLIT_DIGITS, TABLE_BITS + 1)];
    split_scalar split;

    kummer_fourq_split(&split, scalar);
    expand_bits(masks, split.rows, sizeof *split.rows, SPLIT_DIGITS, TABLE_BITS + 1);
    kummer_fourq_clear_cofactor(routines->formulas, p);
    kummer_fourq_make_table(routines->formulas, table, p);
    routines->select(&top, masks, table);

    point sum = as_point(&top.sum, &top.difference, &top.scale);
    routines->walk(&sum, (const uint8_t *)masks + TABLE_BITS + 1, table, SPLIT_DIGITS - 1);
    routines->formulas->tau_dual(p, &sum);
}

void kummer_fourq_multiply_twice(const fourq_routines *routines, point r[2], const point *cleared,
                                 uint8_t scalars[2][FOURQ_BYTES])
{
    _Alignas(64) addend table[TABLE_ENTRIES];
    uint64_t masks[2][WALK_MASKS / 8];
    point sums[2];

    _Static_assert(8 * MASK_WORDS(SPLIT_DIGITS, TABLE_BITS + 1) <= WALK_MASKS, "the masks fit");
    for (size_t i = 0; i < 2; i++) {
        split_scalar split;

        kummer_fourq_split(&split, scalars[i]);
        expand_bits(masks[i], split.rows, sizeof *split.rows, SPLIT_DIGITS, TABLE_BITS + 1);
    }
    kummer_fourq_make_table(routines->formulas, table, cleared);
    routines->two_walks(sums, masks, table);
    for (size_t i = 0; i < 2; i++)
        routines->formulas->tau_dual(&r[i], &sums[i]);
}
