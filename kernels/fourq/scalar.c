#include "scalar.h"

#include "constants.h"

/* Babai's rounding. generator/fourq/lattice.py proves that the parts fit, so wrapping is exact. */
void kummer_fourq_decompose(uint64_t parts[4], const uint8_t scalar[FOURQ_BYTES])
{
    const fourq_lattice *lattice = &kummer_fourq_lattice;
    uint64_t words[4];

    words_from_bytes(words, 4, scalar, FOURQ_BYTES);
    memcpy(parts, lattice->offset, sizeof lattice->offset);
    parts[0] += words[0];
    for (size_t j = 0; j < 4; j++) {
        uint64_t product[8] = {0};

        UNROLLED
        for (size_t i = 0; i < 4; i++)
            product[i + 4] = words_add_product(product + i, words, lattice->rounded[j][i], 4);
        for (size_t i = 0; i < 4; i++)
            parts[i] -= product[4] * lattice->basis[j][i];
    }

    const uint64_t even = ct_mask(~parts[0] & 1);
    for (size_t i = 0; i < 4; i++)
        parts[i] += lattice->basis[3][i] & even;
}

/*
 * The odd part is a sum of +-2^k with no zeros, which fixes each column's sign. Under those signs,
 * bits e have the value (e ^ negative) - negative; solving for e recodes the other three parts.
 */
void kummer_fourq_split_digits(digit digits[SPLIT_DIGITS], const uint8_t scalar[FOURQ_BYTES])
{
    uint64_t parts[4], bits[3];
    unsigned top = 0;

    kummer_fourq_decompose(parts, scalar);
    uint64_t negative = ~(parts[0] >> 1);
    for (size_t j = 0; j < 3; j++) {
        const uint128 sum = (uint128)parts[j + 1] + negative;

        bits[j] = (uint64_t)sum ^ negative;
        top |= (unsigned)(sum >> 64) << j;
    }
    for (size_t k = 0; k < SPLIT_DIGITS - 1; k++) {
        digits[k] = (digit){(uint8_t)((bits[0] & 1) + 2 * (bits[1] & 1) + 4 * (bits[2] & 1)),
                            (uint8_t)(negative & 1)};
        negative >>= 1;
        UNROLLED
        for (size_t j = 0; j < 3; j++)
            bits[j] >>= 1;
    }
    digits[SPLIT_DIGITS - 1] = (digit){(uint8_t)top, 0};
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
