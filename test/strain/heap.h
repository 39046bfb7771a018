/* An allocator for OpenSSL that counts, fails on request, and can keep what was freed. */
#ifndef STRAIN_HEAP_H
#define STRAIN_HEAP_H

#include "harness.h"

typedef enum afterlife {
    RELEASED,
    KEPT,    /* as it was, for heap_copies(); one thread only */
    POISONED /* so that a use of it crashes */
} afterlife;

/* Must precede every call of OpenSSL. */
void heap_install(afterlife of_freed_blocks);
size_t heap_bytes_in_use(void);
/* How many blocks, freed or not, hold these bytes. `freed_in` is the name of a source file. */
size_t heap_copies(kummer_span bytes, bool (*is_excused)(const char *freed_in));
/* If set, it is asked before each allocation. */
extern bool (*heap_should_fail)(void);

#endif
