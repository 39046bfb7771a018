/* A stand-in for the schemes' hashes that needs no OpenSSL. */
#ifndef SAFETY_HASH_H
#define SAFETY_HASH_H

#include "subject.h"

/* How much of a hash's stack kummer.h promises to wipe. */
#define TOY_STACK_BYTES 3840

/* Constant-time, and every bit of its output depends on every bit of its input. */
static inline int toy_digest(void *context, uint8_t *out, const kummer_span *parts, size_t count)
{
    uint64_t spilt[TOY_STACK_BYTES / 8];
    uint64_t state = 0;

    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < parts[i].size; j++)
            state = next_random(&state) ^ parts[i].bytes[j];
    spilt[0] = state;
    __asm__ volatile("" : : "r"(spilt) : "memory");
    for (size_t i = 0; i < kummer_hash_size(context); i++)
        out[i] = (uint8_t)(next_random(&state) >> 56);
    return 1;
}

#define TOY_HASH(scheme) (&(kummer_hash){toy_digest, (void *)(scheme)})

#endif
