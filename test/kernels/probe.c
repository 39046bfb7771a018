/* Opens the kernels to ctypes: kummer.h, and each kernel on its own. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "choice.h"

#define PROBE(declaration)                                                                         \
    KUMMER_API declaration;                                                                        \
    declaration

/* NULL past the last kernel. It begins with its algorithm, and is never freed. */
PROBE(const kummer_isolated *probe_isolate(const kummer_algorithm *algorithm, size_t index))
{
    kummer_isolated found, *copy;

    if (!kummer_isolate(&found, algorithm, index))
        return NULL;
    if ((copy = malloc(sizeof *copy)) == NULL)
        abort();
    *copy = found;
    return copy;
}

PROBE(const char *probe_kernel_name(const kummer_isolated *kernel))
{
    return kernel->name;
}

PROBE(const char *probe_kernel_backend(const kummer_isolated *kernel))
{
    return kummer_backend_names[kernel->backend];
}

PROBE(bool probe_kernel_runs_here(const kummer_isolated *kernel))
{
    return kernel->runs_here;
}

PROBE(size_t probe_kernel_batch_maximum(const kummer_isolated *kernel))
{
    return kernel->batch_maximum;
}

PROBE(int probe_kernel_suits_here(const kummer_isolated *kernel))
{
    return cpu_has(kummer_active_features(), kernel->algorithm.isolated->needs);
}

static kummer_operation operation_named(const char *name)
{
    for (kummer_operation operation = 0; operation < KUMMER_OPERATIONS; operation++)
        if (strcmp(name, kummer_operation_names[operation]) == 0)
            return operation;
    abort();
}

PROBE(bool probe_kernel_has(const kummer_isolated *kernel, const char *operation))
{
    return kernel->has[operation_named(operation)];
}

/* NULL past the last. */
PROBE(const char *probe_operation_name(size_t index))
{
    return index < KUMMER_OPERATIONS ? kummer_operation_names[index] : NULL;
}

PROBE(size_t probe_kernels_in_the_product(const kummer_algorithm *algorithm))
{
    size_t count = 0;

    while (algorithm->kernels[count].name != NULL)
        count++;
    return count;
}

/* The index of the kernel that a CPU with these features would pick, or -1. */
PROBE(int probe_choice(const kummer_algorithm *algorithm, const char *operation, size_t count,
                       cpu_features features))
{
    const kummer_kernel *kernel =
        kummer_choose_among(algorithm->kernels, operation_named(operation), count, features);

    return kernel != NULL ? (int)(kernel - algorithm->kernels) : -1;
}

#define REVEAL(function) KUMMER_API __typeof__(function) *const probe_##function = function
REVEAL(kummer_check_encoding_vartime);
REVEAL(kummer_respond);
REVEAL(kummer_kernel_name);

KUMMER_API const size_t probe_signing_key_size = sizeof(kummer_signing_key);
KUMMER_API const size_t probe_verifying_key_size = sizeof(kummer_verifying_key);

/* ---- Stack use: a shared secret, or a batch of them, on a thread whose stack is painted ---- */

enum {
    STACK_SIZE = 1 << 20,
    PAINT = 0xA5
};

struct job {
    const kummer_algorithm *group;
    uint8_t *outputs;
    kummer_status *statuses; /* NULL for a single call */
    const uint8_t *private_keys;
    const uint8_t *peers; /* NULL for public keys */
    size_t count;
};

static void *run_job(void *argument)
{
    const struct job *job = argument;

    if (job->statuses == NULL)
        kummer_shared_secret(job->group, job->outputs, job->private_keys, job->peers);
    else if (job->peers == NULL)
        kummer_public_key_batch(job->group, job->outputs, job->statuses, job->private_keys,
                                job->count);
    else
        kummer_shared_secret_batch(job->group, job->outputs, job->statuses, job->private_keys,
                                   job->peers, job->count);
    return __builtin_frame_address(0);
}

PROBE(size_t probe_stack_use(const kummer_algorithm *group, uint8_t *outputs,
                             kummer_status *statuses, const uint8_t *private_keys,
                             const uint8_t *peers, size_t count))
{
    static _Alignas(4096) uint8_t stack[STACK_SIZE];
    struct job job = {group, outputs, statuses, private_keys, peers, count};
    const uint8_t *deepest = memset(stack, PAINT, sizeof stack);
    pthread_attr_t attributes;
    pthread_t thread;
    void *frame;

    if (pthread_attr_init(&attributes) || pthread_attr_setstack(&attributes, stack, sizeof stack) ||
        pthread_create(&thread, &attributes, run_job, &job) || pthread_join(thread, &frame))
        abort();
    pthread_attr_destroy(&attributes);
    while (*deepest == PAINT)
        deepest++;
    return (size_t)((const uint8_t *)frame - deepest);
}
