#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

#include <openssl/err.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

library fuzzed;
static void *blocks[1024];
static size_t block_count;

uint8_t *new_block(size_t size)
{
    uint8_t *block = malloc(size + 1);

    CHECK(block != NULL && block_count < COUNT(blocks));
    blocks[block_count++] = block;
    return memset(block + 1, UNWRITTEN, size);
}

bool is_unwritten(const uint8_t *block, size_t size)
{
    while (size > 0 && block[size - 1] == UNWRITTEN)
        size--;
    return size == 0;
}

void take_bytes(kummer_span *input, uint8_t *out, size_t size)
{
    const size_t taken = size < input->size ? size : input->size;

    memcpy(out, input->bytes, taken);
    memset(out + taken, 0, size - taken);
    *input = (kummer_span){input->bytes + taken, input->size - taken};
}

uint8_t take_byte(kummer_span *input)
{
    uint8_t byte;

    take_bytes(input, &byte, 1);
    return byte;
}

kummer_span take_piece(kummer_span *input)
{
    size_t size = take_byte(input);

    size += (size_t)take_byte(input) << 8;
    size = size < input->size ? size : input->size;
    uint8_t *block = new_block(size);
    take_bytes(input, block, size);
    return (kummer_span){block, size};
}

EVP_PKEY *fixed_key(size_t index)
{
    static EVP_PKEY *keys[UINT8_MAX];
    const char *name = name_at(index);
    EVP_PKEY **key = &keys[index % name_count()];
    uint8_t private_key[KUMMER_MAX_KEY_SIZE];

    memset(private_key, 7, sizeof private_key);
    if (*key == NULL && is_hybrid(name))
        *key = generate(&fuzzed, name);
    else if (*key == NULL)
        *key = import(&fuzzed, name, OURS,
                      (kummer_span){private_key, kummer_find(name)->private_size}, ABSENT);
    CHECK(*key != NULL);
    return *key;
}

static void start(void)
{
    fuzzed.context = OSSL_LIB_CTX_new();
    CHECK(OSSL_PROVIDER_add_builtin(fuzzed.context, "kummer", OSSL_provider_init));
    CHECK((fuzzed.stock = OSSL_PROVIDER_load(fuzzed.context, "default")) != NULL);
    CHECK((fuzzed.ours = OSSL_PROVIDER_load(fuzzed.context, "kummer")) != NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (fuzzed.context == NULL)
        start();
    fuzz(&(kummer_span){bytes, size});
    ERR_clear_error();
    while (block_count > 0)
        free(blocks[--block_count]);
    return 0;
}
