/* The operations of the generator's IR that C has no operator for. The portable kernels use them.
 */
#ifndef KUMMER_PORTABLE_H
#define KUMMER_PORTABLE_H

#include "secret.h"
#include "words.h"

INLINE uint64_t load_word(const uint8_t *place)
{
    uint64_t word;

    memcpy(&word, place, sizeof word);
    return word;
}

INLINE uint128 load_double(const uint8_t *place)
{
    uint128 number;

    memcpy(&number, place, sizeof number);
    return number;
}

INLINE uint64_t load_mask(const uint8_t *place)
{
    return ct_mask(*place & 1);
}

INLINE void store_word(uint8_t *place, uint64_t word)
{
    memcpy(place, &word, sizeof word);
}

INLINE void store_bytes(uint8_t *place, uint64_t word)
{
    store_word(place, LITTLE_ENDIAN_WORD(word));
}

INLINE void store_double(uint8_t *place, uint128 number)
{
    memcpy(place, &number, sizeof number);
}

/* As a vector, so that a table's scan stays in vector registers where there are any. */
INLINE uint128 select_double(uint64_t mask, uint128 if_set, uint128 if_clear)
{
    typedef uint64_t pair __attribute__((vector_size(sizeof(uint128))));

    return (uint128)((pair)if_clear ^ (mask & ((pair)if_set ^ (pair)if_clear)));
}

#endif
