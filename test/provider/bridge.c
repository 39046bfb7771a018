/*
 * Calls libcrypto's functions by name for bridge.py. Python cannot do that itself, as it has the
 * system's libcrypto loaded already, under the same name as the one that is being tested.
 *
 * A request is a name, a count and that many arguments. The reply is the function's result, and
 * then the contents of each output. Every buffer is a block of its own, so that ASan sees its end.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <openssl/crypto.h>

#define MAX_ARGUMENTS 8

enum kind {
    NUMBER,
    INPUT,
    OUTPUT
};

typedef uintptr_t word;
typedef word function(word, word, word, word, word, word, word, word);

/* How often OpenSSL, or a provider through it, has asked for memory. */
__attribute__((visibility("default"))) size_t allocations(void);
static size_t allocation_count;

size_t allocations(void)
{
    return allocation_count;
}

static void *counted_realloc(void *old, size_t size, ossl_unused const char *file,
                             ossl_unused int line)
{
    allocation_count++;
    if (size > 0)
        return realloc(old, size);
    free(old);
    return NULL;
}

static void *counted_malloc(size_t size, const char *file, int line)
{
    return counted_realloc(NULL, size, file, line);
}

static void require(int condition, const char *what)
{
    if (!condition) {
        (void)fprintf(stderr, "bridge: cannot get %s\n", what);
        abort();
    }
}

static word read_word(void)
{
    word value;

    require(fread(&value, sizeof value, 1, stdin) == 1, "a word");
    return value;
}

static void *read_block(size_t size)
{
    void *block = malloc(size);

    require(block != NULL && fread(block, 1, size, stdin) == size, "a block");
    return block;
}

static void serve(const char *name)
{
    function *callee = (function *)dlsym(RTLD_DEFAULT, name);
    const word count = read_word();
    word kinds[MAX_ARGUMENTS] = {0};
    word sizes[MAX_ARGUMENTS] = {0};
    word a[MAX_ARGUMENTS] = {0};

    require(callee != NULL && count <= MAX_ARGUMENTS, name);
    for (size_t i = 0; i < count; i++) {
        kinds[i] = read_word();
        sizes[i] = read_word();
        a[i] = kinds[i] == NUMBER ? sizes[i] : (word)read_block(sizes[i]);
    }

    const word result = callee(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
    (void)fwrite(&result, sizeof result, 1, stdout);
    for (size_t i = 0; i < count; i++) {
        if (kinds[i] == OUTPUT)
            (void)fwrite((void *)a[i], 1, sizes[i], stdout);
        if (kinds[i] != NUMBER)
            free((void *)a[i]);
    }
    (void)fflush(stdout);
}

int main(void)
{
    word size;

    require(CRYPTO_set_mem_functions(counted_malloc, counted_realloc, NULL), "the allocator");
    require(OPENSSL_init_crypto(OPENSSL_INIT_LOAD_CONFIG, NULL), "the configuration");
    while (fread(&size, sizeof size, 1, stdin) == 1) {
        char *name = read_block(size);

        serve(name);
        free(name);
    }
    return EXIT_SUCCESS;
}
