/* The operations of the generator's IR that C has no operator for. The portable kernels use them.
 */
#ifndef KUMMER_PORTABLE_H
#define KUMMER_PORTABLE_H

#include "secret.h"
#include "words.h"

typedef uint64_t word_pair __attribute__((vector_size(sizeof(uint128))));

INLINE uint64_t load_word(const uint8_t *place)
{
    uint64_t word;

    memcpy(&word, place, sizeof word);
    return word;
}

/* Two words in memory have the lower one first, whatever the CPU's order of bytes. */
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define LOW_WORD_FIRST(number) (number)
#else
#define LOW_WORD_FIRST(number) ((number) << 64 | (number) >> 64)
#endif

INLINE uint128 load_double(const uint8_t *place)
{
    uint128 number;

    memcpy(&number, place, sizeof number);
    return LOW_WORD_FIRST(number);
}

INLINE word_pair load_pair(const uint8_t *place)
{
    word_pair pair;

    memcpy(&pair, place, sizeof pair);
    return pair;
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
    number = LOW_WORD_FIRST(number);
    memcpy(place, &number, sizeof number);
}

INLINE void store_pair(uint8_t *place, word_pair pair)
{
    memcpy(place, &pair, sizeof pair);
}

/* As a vector, so that a table's scan stays in vector registers where there are any. */
INLINE uint128 select_double(uint64_t mask, uint128 if_set, uint128 if_clear)
{
    return (uint128)((word_pair)if_clear ^ (mask & ((word_pair)if_set ^ (word_pair)if_clear)));
}

#endif
