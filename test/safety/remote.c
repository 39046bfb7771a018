/*
 * kummer.h over a pipe, for CPUs that are only emulated. Each message is a 32-bit little-endian
 * size and bytes. A request is an algorithm, an operation and three inputs; the answer is a status
 * and the output. For a hash, the program sends HASH_WANTED as its status, and the text, and reads
 * the digest.
 */
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kummer.h"

enum {
    MAX_BYTES = 1 << 16,
    HASH_WANTED = 0xFF
};

static kummer_span receive(uint8_t bytes[MAX_BYTES])
{
    uint32_t size;

    if (fread(&size, sizeof size, 1, stdin) != 1)
        exit(0);
    size = le32toh(size);
    if (size >= MAX_BYTES || fread(bytes, 1, size, stdin) != size)
        abort();
    bytes[size] = '\0';
    return (kummer_span){bytes, size};
}

static void answer(int status, const kummer_span *parts, size_t count)
{
    uint32_t size = 1;

    for (size_t i = 0; i < count; i++)
        size += (uint32_t)parts[i].size;
    size = htole32(size);
    fwrite(&size, sizeof size, 1, stdout);
    putchar(status);
    for (size_t i = 0; i < count; i++)
        fwrite(parts[i].bytes, 1, parts[i].size, stdout);
    if (fflush(stdout) != 0)
        abort();
}

static int digest(void *scratch, uint8_t *out, const kummer_span *parts, size_t count)
{
    answer(HASH_WANTED, parts, count);
    const kummer_span hash = receive(scratch);

    memcpy(out, hash.bytes, hash.size);
    return 1;
}

static kummer_status call(const kummer_algorithm *algorithm, const char *operation, uint8_t *out,
                          const kummer_span in[3])
{
    static uint8_t scratch[MAX_BYTES];
    static kummer_status statuses[MAX_BYTES];
    const kummer_hash hash = {digest, scratch};
    const size_t count = in[0].size / kummer_private_size(algorithm);
    kummer_signing_key signer;
    kummer_verifying_key verifier;
    kummer_status status;

    if (strcmp(operation, "public") == 0)
        return kummer_public_key(algorithm, out, in[0].bytes);
    if (strcmp(operation, "shared") == 0)
        return kummer_shared_secret(algorithm, out, in[0].bytes, in[1].bytes);
    if (strcmp(operation, "publics") == 0)
        return kummer_public_key_batch(algorithm, out, statuses, in[0].bytes, count);
    if (strcmp(operation, "secrets") == 0)
        return kummer_shared_secret_batch(algorithm, out, statuses, in[0].bytes, in[1].bytes,
                                          count);
    if (strcmp(operation, "multiply") == 0) { /* a scalar and a key, by way of the full point */
        status = kummer_point_from_key(algorithm, scratch, in[1].bytes, 0);
        if (status == KUMMER_OK)
            status = kummer_point_multiply(algorithm, scratch, in[0].bytes, scratch);
        return status != KUMMER_OK ? status : kummer_point_to_key(algorithm, out, scratch);
    }
    if (strcmp(operation, "sign") == 0) {
        status = kummer_signing_key_init(&signer, algorithm, in[0].bytes, &hash);
        return status != KUMMER_OK ? status : kummer_sign(&signer, out, in[1], &hash);
    }
    status = kummer_verifying_key_init_vartime(&verifier, algorithm, in[0].bytes);
    if (status == KUMMER_OK)
        status = kummer_verify_vartime(&verifier, in[2], in[1], &hash);
    const kummer_status once = kummer_verify_once_vartime(algorithm, in[0].bytes, in[2], in[1],
                                                          &(kummer_domain){0}, &hash);
    if ((once == KUMMER_OK) != (status == KUMMER_OK))
        abort();
    return status;
}

int main(void)
{
    static uint8_t name[MAX_BYTES], operation[MAX_BYTES], inputs[3][MAX_BYTES], out[MAX_BYTES];

    for (;;) {
        const kummer_algorithm *algorithm = kummer_find((const char *)receive(name).bytes);
        kummer_span in[3];

        receive(operation);
        for (size_t i = 0; i < 3; i++)
            in[i] = receive(inputs[i]);

        const size_t count = in[0].size / kummer_private_size(algorithm);
        const size_t signature_size = kummer_signature_size(algorithm);
        const kummer_span output = {
            out, signature_size != 0 ? signature_size : count * kummer_public_size(algorithm)};
        answer(call(algorithm, (const char *)operation, out, in), &output, 1);
    }
}
