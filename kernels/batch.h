/* A batch of exchanges, as batch.c hands it to a kernel. */
#ifndef KUMMER_BATCH_H
#define KUMMER_BATCH_H

#include "kummer.h"

typedef struct kummer_batch {
    size_t count;
    size_t private_size, public_size;
    uint8_t *outputs;
    kummer_status *statuses;
    const uint8_t *private_keys;
    const uint8_t *peers; /* NULL for public keys */
} kummer_batch;

/* The items from `first` on, but no more than `most` of them. */
static inline kummer_batch batch_part(const kummer_batch *whole, size_t first, size_t most)
{
    kummer_batch part = *whole;

    part.count = whole->count - first < most ? whole->count - first : most;
    part.outputs += first * whole->public_size;
    part.statuses += first;
    part.private_keys += first * whole->private_size;
    if (part.peers != NULL)
        part.peers += first * whole->public_size;
    return part;
}

#endif
