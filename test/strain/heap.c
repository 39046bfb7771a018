#define _GNU_SOURCE
#include "heap.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define POISON 0xDD

typedef struct block {
    struct block *previous;
    size_t size;
    const char *freed_in;
    _Alignas(max_align_t) uint8_t bytes[];
} block;

bool (*heap_should_fail)(void);
static afterlife policy;
static atomic_size_t in_use;
static block *last;

static void *allocate(size_t size, ossl_unused const char *file, ossl_unused int line)
{
    if (size == 0 || (heap_should_fail != NULL && heap_should_fail()))
        return NULL;

    block *new = calloc(1, sizeof *new + size);
    CHECK(new != NULL);
    new->size = size;
    in_use += size;
    if (policy == KEPT) {
        new->previous = last;
        last = new;
    }
    return new->bytes;
}

static void release(void *bytes, const char *file, ossl_unused int line)
{
    if (bytes == NULL)
        return;

    block *old = (block *)bytes - 1;
    in_use -= old->size;
    old->freed_in = file;
    if (policy == POISONED)
        memset(bytes, POISON, old->size);
    else if (policy == RELEASED)
        free(old);
}

/* It always moves the block, as realloc() may. */
static void *reallocate(void *old, size_t size, const char *file, int line)
{
    void *new = allocate(size, file, line);

    if (new != NULL && old != NULL) {
        const size_t old_size = ((block *)old - 1)->size;

        memcpy(new, old, old_size < size ? old_size : size);
    }
    if (new != NULL || size == 0)
        release(old, file, line);
    return new;
}

void heap_install(afterlife of_freed_blocks)
{
    policy = of_freed_blocks;
    CHECK(CRYPTO_set_mem_functions(allocate, reallocate, release));
}

size_t heap_bytes_in_use(void)
{
    return in_use;
}

size_t heap_copies(kummer_span bytes, bool (*is_excused)(const char *freed_in))
{
    size_t count = 0;

    for (const block *next = last; next != NULL; next = next->previous)
        count += memmem(next->bytes, next->size, bytes.bytes, bytes.size) != NULL &&
                 (next->freed_in == NULL || !is_excused(next->freed_in));
    return count;
}
