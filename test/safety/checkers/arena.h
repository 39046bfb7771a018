/* An allocator for libcrypto that gives the same addresses each time all its blocks are free. */
#ifndef SAFETY_ARENA_H
#define SAFETY_ARENA_H

#include <stdbool.h>

/* Before any other call into libcrypto. */
bool arena_install(void);
/* Off, it hands new requests to malloc: for the caches that a first call fills. */
void arena_use(bool on);

#endif
