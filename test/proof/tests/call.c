/*
 * call LIBRARY ALGORITHM OPERATION [trace]: prints the status and the bytes of a few real calls.
 * With `trace`, it prints instead the offset in the library of each instruction that one call runs.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kummer.h"

#define CALL(function, ...) ((__typeof__(function) *)dlsym(library, #function))(__VA_ARGS__)

enum {
    CALLS = 4,
    ITEMS = 5,
    TRAP_FLAG = 1 << 8,
    LIBRARY_BYTES = 1 << 25
};

static void *library;
static const kummer_algorithm *algorithm;
static uint8_t keys[ITEMS * KUMMER_MAX_KEY_SIZE], peers[sizeof keys], out[sizeof keys];
static uint8_t was_run[LIBRARY_BYTES];
static uintptr_t base;
static volatile sig_atomic_t is_tracing;
static size_t hash_size;

/* Any function of the bytes will do. */
static int digest(void *context, uint8_t *to, const kummer_span *parts, size_t count)
{
    unsigned state = context == NULL;

    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < parts[i].size; j++)
            state = state * 65599 + parts[i].bytes[j];
    for (size_t i = 0; i < hash_size; i++)
        to[i] = (uint8_t)rand_r(&state);
    return 1;
}

static kummer_status run(const char *operation)
{
    static kummer_signing_key key;
    static kummer_status statuses[ITEMS];
    const kummer_hash hash = {digest, NULL};

    if (strcmp(operation, "public_key") == 0)
        return CALL(kummer_public_key, algorithm, out, keys);
    if (strcmp(operation, "shared_secret") == 0)
        return CALL(kummer_shared_secret, algorithm, out, keys, peers);
    if (strcmp(operation, "shared_secret_batch") == 0)
        return CALL(kummer_shared_secret_batch, algorithm, out, statuses, keys, peers, ITEMS);
    const kummer_status status = CALL(kummer_signing_key_init, &key, algorithm, keys, &hash);

    return status ? status : CALL(kummer_sign, &key, out, (kummer_span){keys, 5}, &hash);
}

static void on_trap(int signal, siginfo_t *info, void *context)
{
    greg_t *const registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const uintptr_t offset = (uintptr_t)registers[REG_RIP] - base;

    (void)signal;
    (void)info;
    if (offset < LIBRARY_BYTES)
        was_run[offset] = 1;
    registers[REG_EFL] = (registers[REG_EFL] & ~TRAP_FLAG) | (is_tracing ? TRAP_FLAG : 0);
}

static void trace(const char *operation)
{
    struct link_map *map;

    dlinfo(library, RTLD_DI_LINKMAP, &map);
    base = map->l_addr;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    is_tracing = 1;
    raise(SIGTRAP);
    (void)run(operation);
    is_tracing = 0;
    for (size_t i = 0; i < LIBRARY_BYTES; i++)
        if (was_run[i])
            printf("%zu\n", i);
}

int main(int count, char **arguments)
{
    unsigned seed = 1;
    uint8_t peer[KUMMER_MAX_KEY_SIZE];

    if (count < 4 || (library = dlopen(arguments[1], RTLD_NOW)) == NULL)
        return 2;
    algorithm = CALL(kummer_find, arguments[2]);
    hash_size = CALL(kummer_hash_size, algorithm);
    (void)run(arguments[3]); /* The first call asks the CPU for its features. */

    /* The peers' keys come from standard input, so that a faulty library does not make them. */
    const size_t size = fread(peer, 1, sizeof peer, stdin);

    for (size_t i = 0; i < ITEMS; i++)
        memcpy(peers + i * size, peer, size);
    for (int call = 0; call < CALLS; call++) {
        for (size_t i = 0; i < sizeof keys; i++)
            keys[i] = (uint8_t)rand_r(&seed);
        if (count > 4) {
            trace(arguments[3]);
            break;
        }
        memset(out, 0, sizeof out);
        printf("%d ", (int)run(arguments[3]));
        for (size_t i = 0; i < sizeof out; i++)
            printf("%02x", out[i]);
        putchar('\n');
    }
    return 0;
}
