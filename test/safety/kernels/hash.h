/* Random numbers, and a stand-in for the schemes' hashes that needs no OpenSSL. */
#ifndef SAFETY_HASH_H
#define SAFETY_HASH_H

#include "kummer.h"

/* Steele, Lea and Flood's SplitMix64. */
static inline uint64_t next_random(uint64_t *state)
{
    uint64_t x = *state += UINT64_C(0x9E3779B97F4A7C15);

    x = (x ^ x >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    x = (x ^ x >> 27) * UINT64_C(0x94D049BB133111EB);
    return x ^ x >> 31;
}

/* Constant-time, and every bit of its output depends on every bit of its input. */
static inline int toy_digest(void *context, uint8_t out[64], const kummer_span *parts, size_t count)
{
    uint64_t state = 0;

    (void)context;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < parts[i].size; j++)
            state = next_random(&state) ^ parts[i].bytes[j];
    for (size_t i = 0; i < 64; i++)
        out[i] = (uint8_t)(next_random(&state) >> 56);
    return 1;
}

static const kummer_hash toy_hash = {toy_digest, NULL};

#endif
