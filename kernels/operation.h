/* What generated operations do between their stages. See generator/stages/operation.py. */
#ifndef KUMMER_OPERATION_H
#define KUMMER_OPERATION_H

#include "kernel.h"
#include "portable.h"

/* Each keeps its own frame, so that their scratch memories do not add up. */
#define OPERATION static __attribute__((noinline))

/* Fills `count` words from at most 8 * count little-endian bytes. */
INLINE void read_words(uint8_t *words, size_t count, const void *bytes, size_t size)
{
    memset(words + size / 8 * 8, 0, 8 * count - size / 8 * 8);
    memcpy(words, bytes, size);
#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
    for (size_t i = 0; i < count; i++)
        store_bytes(words + 8 * i, load_word(words + 8 * i));
#endif
}

INLINE void write_words(void *bytes, size_t size, const uint8_t *words)
{
#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = words[i ^ 7];
#else
    memcpy(bytes, words, size);
#endif
}

/* A verdict that the caller is about to be told anyway. */
INLINE bool reveal(const uint8_t *mask)
{
    return ct_reveal(load_word(mask));
}

/* An item's status is its first refusal. */
INLINE void refuse_items(kummer_status *statuses, size_t first, size_t count, kummer_status why)
{
#ifdef __clang__ /* the prover lets vectors only move bytes, and merges its cases each round */
#pragma clang loop vectorize(disable) unroll(disable)
#endif
    for (size_t i = first; i < first + count; i++)
        if (statuses[i] == KUMMER_OK)
            statuses[i] = why;
}

INLINE void keep_signing_key(kummer_signing_key *key, const uint8_t *digest, size_t digest_size,
                             const uint8_t *public_key, size_t public_size)
{
    _Static_assert(KUMMER_MAX_HASH_SIZE <= sizeof key->opaque, "no room");
    memcpy(key->opaque, digest, digest_size);
    memcpy(key->public_key, public_key, public_size);
    kummer_declassify(key->public_key, public_size);
}

INLINE size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

#endif
