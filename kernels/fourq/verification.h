/* What SchnorrQ's generated verification does with public data between its stages. */
#ifndef FOURQ_VERIFICATION_H
#define FOURQ_VERIFICATION_H

#include "operation.h"

enum {
    ELEMENT_BYTES = 32,
    POINT_LIMBS = 24,
    VECTOR_BYTES = 64
};

/*
 * A digit's signed entry, as generator/curves/fourq/entries.py defines it. A branch on the sign
 * would be guessed wrong half the time. Flipping 127 bits of a part gives p minus that part.
 */
INLINE void gather_vartime(uint8_t *r, const uint8_t *masks, const uint8_t *table, size_t bits,
                           size_t spacing, size_t elements)
{
    const uint64_t negative = (uint64_t)(masks[bits * spacing] & 1) - 1;
    size_t index = 0;

    UNROLLED
    for (size_t bit = 0; bit < bits; bit++)
        index |= (masks[bit * spacing] ^ negative) & (size_t)1 << bit;

    const uint8_t *const entry = table + index * elements * ELEMENT_BYTES;
    const word_pair flip = {negative, negative >> 1};

    memcpy(r, entry + (negative & ELEMENT_BYTES), ELEMENT_BYTES);
    memcpy(r + ELEMENT_BYTES, entry + (~negative & ELEMENT_BYTES), ELEMENT_BYTES);
    UNROLLED
    for (size_t at = 2 * ELEMENT_BYTES; at < 3 * ELEMENT_BYTES; at += sizeof flip)
        store_pair(r + at, load_pair(entry + at) ^ flip);
    memcpy(r + 3 * ELEMENT_BYTES, entry + 3 * ELEMENT_BYTES, (elements - 3) * ELEMENT_BYTES);
}

/* Copies a point from one of IFMA's eight lanes to another, and likewise four lanes higher. */
static __attribute__((noinline, unused)) void move_lanes_vartime(uint8_t *to, const uint8_t *from)
{
    UNROLLED
    for (size_t at = 0; at < POINT_LIMBS * VECTOR_BYTES; at += VECTOR_BYTES / 2)
        store_word(to + at, load_word(from + at));
}

/* The public key's bytes may lie in the key. */
#define KEEP_VERIFYING_KEY(key, bytes, tables, size)                                               \
    _Static_assert((size) <= sizeof(key)->opaque, "no room");                                      \
    memmove((key)->public_key, bytes, ELEMENT_BYTES);                                              \
    memcpy((key)->opaque, tables, size)

#endif
