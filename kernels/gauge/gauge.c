/*
 * gauge FILE: a step of the build, which makes each wipe as deep as this compiler's frames.
 *
 * It links the very objects that ship, runs each operation that has a secret on each kernel that
 * this CPU can run, and sees how deep it writes. The code takes constant time, so one secret goes
 * as deep as any other. FILE gets the definitions that depths.h declares.
 */
#include <stdio.h>
#include <stdlib.h>

#include "algorithm.h"
#include "choice.h"
#include "depths.h"
#include "secret.h"

#define PAINT UINT64_C(0xA5A5A5A5A5A5A5A5)

enum {
    PAINTED_WORDS = (1 << 19) / 8,
    /* paint() has up to 64 bytes of its own frame above its array, and a frame may align itself. */
    UNSEEN_BYTES = 64 + 64,
    /* What kummer.h promises to wipe of a hash, and the frame that eddsa/domain.c puts above it. */
    HASH_STACK_BYTES = 3840 + 128,
    /* An unmeasured kernel gets this, and the most by which any other passed its estimate. */
    LEAST_MARGIN = 1024,
    MOST_ITEMS = 512
};

static const volatile uint64_t *painted;
static size_t depths[KUMMER_OPERATIONS], worst_excess;

/* Paints what is below the caller's stack pointer. */
__attribute__((noinline)) static void paint(void)
{
    volatile uint64_t below[PAINTED_WORDS];

    for (size_t i = 0; i < PAINTED_WORDS; i++)
        below[i] = PAINT;
    __asm__ volatile("" : "=r"(painted) : "0"(below) : "memory");
}

static size_t depth_of(const volatile uint64_t *word)
{
    return (uintptr_t)(painted + PAINTED_WORDS) - (uintptr_t)word + UNSEEN_BYTES;
}

static void note(const kummer_kernel *kernel, kummer_operation operation,
                 const volatile uint64_t *deepest)
{
    /* A batch's path depends on its count, and only the estimate covers them all. */
    if (is_batch(operation) && depths[operation] == 0)
        depths[operation] = estimated_depth(kernel, operation);
    if (depth_of(deepest) > depths[operation])
        depths[operation] = depth_of(deepest);
    if (depths[operation] > estimated_depth(kernel, operation) + worst_excess)
        worst_excess = depths[operation] - estimated_depth(kernel, operation);
}

/* No call is made before the stack is read. */
#define GAUGE(constant, operation, ...)                                                            \
    do {                                                                                           \
        if (kernel->operation == NULL)                                                             \
            break;                                                                                 \
        paint();                                                                                   \
        WITHIN_REACH_OF_WIPE(kernel->operation(kernel, __VA_ARGS__));                              \
        const volatile uint64_t *written = painted;                                                \
        while (*written == PAINT)                                                                  \
            written++;                                                                             \
        note(kernel, constant, written);                                                           \
    } while (0)

static int deepest_hash(void *size, uint8_t *out, const kummer_span *parts, size_t count)
{
    volatile uint8_t frame[HASH_STACK_BYTES];

    frame[0] = (uint8_t)(parts->size + count);
    __asm__ volatile("" : : "r"(frame) : "memory"); /* or clang keeps only the byte that is used */
    memset(out, frame[0], *(size_t *)size);
    return 1;
}

static void gauge_scheme(const kummer_algorithm *algorithm, const kummer_kernel *kernel)
{
    static const uint8_t private_key[KUMMER_MAX_KEY_SIZE] = {1};
    static uint8_t signature[KUMMER_MAX_SIGNATURE_SIZE];
    static kummer_signing_key key;
    const kummer_span message = {private_key, 1};
    const kummer_hash hash = {deepest_hash, &(size_t){algorithm->hash_size}};

    if (kummer_signing_key_init(&key, algorithm, private_key, &hash) != KUMMER_OK)
        abort();
    GAUGE(KUMMER_SIGNING_KEY_INIT, signing_key_init, &key, private_key, &hash);
    GAUGE(KUMMER_SIGN, sign, &key, signature, message, &hash);
    if (kernel->sign != NULL && depths[KUMMER_SIGN] < HASH_STACK_BYTES)
        abort();
}

/* Every input is valid, so that no operation ends early. */
static void gauge_group(const kummer_algorithm *algorithm, const kummer_kernel *kernel)
{
    static uint8_t keys[MOST_ITEMS * KUMMER_MAX_KEY_SIZE], peers[sizeof keys], out[sizeof keys];
    static uint8_t point[2 * KUMMER_MAX_KEY_SIZE];
    static kummer_status statuses[MOST_ITEMS];
    const size_t size = algorithm->public_size;
    kummer_batch batch = {.count = kernel->batch_maximum,
                          .outputs = out,
                          .statuses = statuses,
                          .private_keys = keys,
                          .peers = peers,
                          .private_size = algorithm->private_size,
                          .public_size = size};
    kummer_batch without_peers = batch;

    memset(keys, 0x5B, sizeof keys);
    if (batch.count > MOST_ITEMS || kummer_public_key(algorithm, peers, keys) != KUMMER_OK)
        abort();
    for (size_t i = 1; i < batch.count; i++)
        memcpy(peers + i * size, peers, size);
    without_peers.peers = NULL;
    (void)kummer_point_from_key(algorithm, point, peers, 0);

    GAUGE(KUMMER_PUBLIC_KEY, public_key, out, keys);
    GAUGE(KUMMER_SHARED_SECRET, shared_secret, out, keys, peers);
    GAUGE(KUMMER_RESPOND, respond, out, out + size, keys, peers);
    GAUGE(KUMMER_POINT_MULTIPLY, point_multiply, out, keys, point);
    GAUGE(KUMMER_POINT_TO_KEY, point_to_key, out, point);
    GAUGE(KUMMER_POINT_FROM_KEY, point_from_key, out, peers, 0);
    GAUGE(KUMMER_PUBLIC_KEY_BATCH, public_key_batch, &without_peers);
    GAUGE(KUMMER_SHARED_SECRET_BATCH, shared_secret_batch, &batch);
    batch.count = without_peers.count = 1;
    GAUGE(KUMMER_PUBLIC_KEY_BATCH, public_key_batch, &without_peers);
    GAUGE(KUMMER_SHARED_SECRET_BATCH, shared_secret_batch, &batch);
}

/* Returns the number of kernels. */
static size_t write_depths(const kummer_algorithm *algorithm, const char *symbol)
{
    const cpu_features features = cpu_with_every_trait(kummer_probe_cpu());
    const kummer_kernel *kernel = algorithm->kernels;

    printf("static const uint32_t %s[][KUMMER_OPERATIONS] = {\n", symbol);
    for (; kernel->name != NULL; kernel++) {
        memset(depths, 0, sizeof depths);
        if (cpu_has(features, kernel->needs))
            (algorithm->signature_size != 0 ? gauge_scheme : gauge_group)(algorithm, kernel);
        printf("    {");
        for (size_t i = 0; i < KUMMER_OPERATIONS; i++)
            printf("%zu, ", depths[i]);
        printf("}, /* %s */\n", kernel->name);
    }
    printf("};\n");
    return (size_t)(kernel - algorithm->kernels);
}

int main(int count, char **arguments)
{
    if (count != 2 || freopen(arguments[1], "w", stdout) == NULL) {
        perror("gauge");
        return 1;
    }
    printf("#include \"algorithm.h\"\n#include \"depths.h\"\n");
#define MEASURE(symbol, name, oid) const size_t symbol = write_depths(&kummer_##symbol, #symbol);
    KUMMER_ALGORITHMS(MEASURE)
    printf("const measured_depths kummer_measured_depths[] = {\n");
#define LIST(symbol, name, oid)                                                                    \
    printf("    {KERNELS_OF(" #symbol "), %zu, " #symbol "},\n", symbol);
    /* The list is searched in order, so the most used come first. */
    KUMMER_STANDARD_GROUPS(LIST)
    KUMMER_STANDARD_SIGNATURES(LIST)
    KUMMER_NEW_GROUPS(LIST)
    KUMMER_SIGNATURES(LIST)
    printf("    {.count = 0}};\nconst size_t kummer_unmeasured_margin = %zu;\n",
           worst_excess + LEAST_MARGIN);
    return fclose(stdout) != 0;
}
