/* Scalars as the generated routines read them: a byte of 0 or 0xFF for each bit and lane. */
#ifndef KUMMER_MASKS_H
#define KUMMER_MASKS_H

#include "invariant.h"
#include "words.h"

#define EVERY_BYTE UINT64_C(0x0101010101010101)

/* How many words expand_bits() writes. */
#define MASK_WORDS(bits, lanes) (((bits) / 8 + 1) * (lanes))

INLINE uint64_t byte_of(const void *words, size_t index)
{
    return ((const uint64_t *)words)[index / 8] >> 8 * (index % 8) & 0xFF;
}

INLINE void expand_one_scalar(uint64_t *masks, const uint64_t *scalar, size_t bits)
{
    for (size_t i = 0; i <= bits / 8; scalar++) {
        uint64_t word = *scalar;

        do {
            /* Byte j keeps bit j; adding 0x7F moves that to the byte's top. */
            const uint64_t own = (word & 0xFF) * EVERY_BYTE & UINT64_C(0x8040201008040201);

            masks[i++] = LITTLE_ENDIAN_WORD(((own + 0x7F * EVERY_BYTE) >> 7 & EVERY_BYTE) * 0xFF);
            word >>= 8;
        } while (i % 8 != 0 && i <= bits / 8);
    }
}

/*
 * As bytes, masks[bit][lane] = 0 or 0xFF, for at least `bits` + 1 bits, in 1, 4 or 8 lanes. Each
 * lane's scalar starts `stride` bytes after the last, and is in words.
 */
INLINE void expand_bits(uint64_t *masks, const void *scalars, size_t stride, size_t bits,
                        size_t lanes)
{
    INVARIANT(lanes == 1 || lanes == 4 || lanes == 8);
    if (lanes == 1) {
        expand_one_scalar(masks, scalars, bits);
        return;
    }
    for (size_t i = 0; i <= bits / 8; i++) {
        uint64_t column = 0; /* byte i of each lane's scalar */
        for (size_t lane = 0; lane < lanes; lane++)
            column |= byte_of((const char *)scalars + lane * stride, i) << 8 * lane;
        /* With four lanes a word holds two bits' masks, so its upper half is one bit ahead. */
        if (lanes == 4)
            column |= column << 31 & UINT64_C(0x7F7F7F7F00000000);
        for (size_t word = 0, bit = 0; word < lanes; word++, bit += lanes == 4 ? 2 : 1)
            masks[lanes * i + word] = LITTLE_ENDIAN_WORD((column >> bit & EVERY_BYTE) * 0xFF);
    }
}

#endif
