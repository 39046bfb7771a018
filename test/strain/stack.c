/* stack MODULE: prints the bytes of stack that EVP_PKEY_derive() uses, for each group. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "harness.h"

#define PAINT 0xA5

static _Alignas(4096) uint8_t stack[1 << 18];
static size_t used;

static void *derive_once(void *context)
{
    uint8_t secret[KUMMER_MAX_KEY_SIZE];
    const uint8_t *lowest = stack;

    CHECK(EVP_PKEY_derive(context, secret, &(size_t){sizeof secret}) > 0);
    while (*lowest == PAINT)
        lowest++;
    used = (size_t)((uintptr_t)secret - (uintptr_t)lowest);
    return NULL;
}

static void measure(const library *in, const char *name)
{
    EVP_PKEY *key = generate(in, name);
    EVP_PKEY_CTX *context = context_for(in, key);
    pthread_attr_t attributes;
    pthread_t thread;

    CHECK(EVP_PKEY_derive_init(context) > 0 && EVP_PKEY_derive_set_peer(context, key) > 0);
    memset(stack, PAINT, sizeof stack);
    CHECK(pthread_attr_init(&attributes) == 0 &&
          pthread_attr_setstack(&attributes, stack, sizeof stack) == 0 &&
          pthread_create(&thread, &attributes, derive_once, context) == 0 &&
          pthread_join(thread, NULL) == 0);
    printf("%s %zu\n", name, used);
    pthread_attr_destroy(&attributes);
    EVP_PKEY_CTX_free(context);
    EVP_PKEY_free(key);
}

int main(int count, char **arguments)
{
    library in;

    CHECK(count == 2 && open_library(&in, arguments[1]));
#define MEASURE(symbol, name, oid) measure(&in, name);
    KUMMER_GROUPS(MEASURE)
    close_library(&in);
    return 0;
}
