#include "arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/crypto.h>

enum {
    ALIGNMENT = 16
};

static _Alignas(ALIGNMENT) uint8_t arena[1 << 20];
static size_t used, blocks;
static bool in_use;

static bool is_ours(const void *block)
{
    return (uintptr_t)block - (uintptr_t)arena < sizeof arena;
}

static void *allocate(size_t size, ossl_unused const char *file, ossl_unused int line)
{
    if (!in_use || size == 0)
        return size == 0 ? NULL : malloc(size);
    if (size > sizeof arena - used)
        abort();

    void *block = arena + used;
    used += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    blocks++;
    return block;
}

static void release(void *block, ossl_unused const char *file, ossl_unused int line)
{
    if (!is_ours(block))
        free(block);
    else if (--blocks == 0)
        used = 0;
}

/* A block's size is not kept, so this copies its neighbours too. */
static void *reallocate(void *block, size_t size, const char *file, int line)
{
    if (block != NULL && !is_ours(block))
        return realloc(block, size);

    void *larger = allocate(size, file, line);
    if (block != NULL && larger != NULL)
        memmove(larger, block, size);
    release(block, file, line);
    return larger;
}

bool arena_install(void)
{
    return CRYPTO_set_mem_functions(allocate, reallocate, release);
}

void arena_use(bool on)
{
    in_use = on;
}
