#include "scalar.h"

#include "constants.h"

/*
 * Babai's rounding [Bab86]: from scalar unit + offset, take away a nearby point of the lattice,
 * with floor(scalar slope + intercept) of each basis vector. The generator's lattice.py proves that
 * the parts have SPLIT_DIGITS bits, so only a checking build needs more than their low words.
 */
INLINE void decompose(uint64_t parts[4], const uint8_t scalar[FOURQ_BYTES])
{
    const fourq_lattice *lattice = &kummer_fourq_lattice;
    uint64_t words[4];
    uint128 weights[4];

    words_from_bytes(words, 4, scalar, FOURQ_BYTES);
    for (size_t j = 0; j < 4; j++) {
        uint64_t product[8] = {0, 0, 0, lattice->intercepts[j]};

        UNROLLED
        for (size_t i = 0; i < 4; i++)
            product[i + 4] = words_add_product(product + i, words, lattice->slopes[j][i], 4);
        weights[j] = FP(product[5], product[4]);
    }
    for (size_t i = 0; i < 4; i++) {
        uint128 part = FP(words[1], words[0]) * (uint128)lattice->unit[i];

        part += (uint128)lattice->offset[i];
        UNROLLED
        for (size_t j = 0; j < 4; j++)
            part -= weights[j] * (uint128)lattice->basis[j][i];
        INVARIANT(part >> SPLIT_DIGITS == 0);
        parts[i] = (uint64_t)part;
    }
}

/* The SPLIT_DIGITS low bits, in the opposite order. */
INLINE uint64_t reversed(uint64_t bits)
{
    bits = __builtin_bswap64(bits);
    UNROLLED
    for (unsigned width = 4; width > 0; width /= 2) {
        const uint64_t lower = UINT64_MAX / ((1U << width) + 1); /* every other run of that width */

        bits = (bits & lower) << width | (bits >> width & lower);
    }
    return bits >> (64 - SPLIT_DIGITS);
}

/* The first part has the signs. A bit of an index is set where another part agrees with it. */
void kummer_fourq_split(split_scalar *r, const uint8_t scalar[FOURQ_BYTES])
{
    uint64_t parts[4];

    decompose(parts, scalar);
    for (size_t bit = 0; bit < TABLE_BITS; bit++)
        r->rows[bit] = reversed(~(parts[0] ^ parts[1 + bit]));
    r->rows[TABLE_BITS] = reversed(parts[0]);
}

/* Reading each bit of scalar + offset as +1/2 or -1/2 takes the offset away again. */
void kummer_fourq_comb_digits(digit digits[COMB_PASSES][COMB_BLOCKS],
                              const uint8_t scalar[FOURQ_BYTES])
{
    const modulus *order = &kummer_fourq_order;
    const unsigned width = COMB_TEETH * COMB_PASSES;
    residue shifted;

    mod_from_bytes(&shifted, scalar, FOURQ_BYTES);
    mod_mul(order, &shifted, &shifted, &order->one);
    mod_add(order, &shifted, &shifted, &kummer_fourq_comb_offset);
    INVARIANT(width < 64 && words_fit(shifted.word, 4, COMB_BLOCKS * width));
    for (size_t block = 0; block < COMB_BLOCKS; block++) {
        const uint64_t window = words_bits(shifted.word, 4, block * width, width);

        UNROLLED
        for (size_t pass = 0; pass < COMB_PASSES; pass++) {
            uint64_t teeth = 0;

            UNROLLED
            for (size_t tooth = 0; tooth < COMB_TEETH; tooth++)
                teeth |= (window >> (tooth * COMB_PASSES + pass) & 1) << tooth;

            const uint64_t negative = 1 ^ teeth >> (COMB_TEETH - 1);
            digits[pass][block] =
                (digit){(uint8_t)((teeth ^ ct_mask(negative)) % COMB_ENTRIES), (uint8_t)negative};
        }
    }
}
