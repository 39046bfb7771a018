/* Jobs for another build of kummer, through its module and its public header, in this process. */
#include <dlfcn.h>
#include <string.h>

#include <openssl/rand.h>

#include "bench.h"

static struct {
    OSSL_LIB_CTX *library;
    __typeof__(&kummer_find) find;
    __typeof__(&kummer_signature_size) signature_size;
    __typeof__(&kummer_public_key_batch) public_key_batch;
    __typeof__(&kummer_shared_secret_batch) shared_secret_batch;
} other;

static void load(const char *folder)
{
    void *handle = dlopen(path_in(folder, "libkummer.so"), RTLD_NOW);

    if (handle == NULL)
        fail("the baseline is not a build of kummer: %s", dlerror());
    other.library = kummer_library(path_in(folder, "kummer.so"));
#define BIND(name) REQUIRE((*(void **)&other.name = dlsym(handle, "kummer_" #name)) != NULL)
    /* In libkummer.so.0, kummer_find() leaves out Ed448. */
    if ((*(void **)&other.find = dlsym(handle, "kummer_find_any")) == NULL)
        BIND(find);
    BIND(signature_size);
    BIND(public_key_batch);
    BIND(shared_secret_batch);
}

typedef struct batch {
    const kummer_algorithm *group;
    uint8_t private_keys[BATCH_SIZE * KUMMER_MAX_KEY_SIZE];
    uint8_t public_keys[BATCH_SIZE * KUMMER_MAX_KEY_SIZE];
    uint8_t secrets[BATCH_SIZE * KUMMER_MAX_KEY_SIZE];
    kummer_status statuses[BATCH_SIZE];
} batch;

static bool keygen_batch(void *opaque)
{
    batch *b = opaque;

    return other.public_key_batch(b->group, b->public_keys, b->statuses, b->private_keys,
                                  BATCH_SIZE) == KUMMER_OK;
}

static bool derive_batch(void *opaque)
{
    batch *b = opaque;

    return other.shared_secret_batch(b->group, b->secrets, b->statuses, b->private_keys,
                                     b->public_keys, BATCH_SIZE) == KUMMER_OK;
}

static void add_batches(job_list *list, const selection *wanted, const char *name)
{
    const size_t before = list->count;
    batch *state = allocate(sizeof *state);
    const job row = {
        .algorithm = name, .backend = kummer_backend_name(), .state = state, .items = BATCH_SIZE};

    state->group = other.find(name);
    add_if_wanted(list, wanted, row, "keygen-batch", keygen_batch);
    add_if_wanted(list, wanted, row, "derive-batch", derive_batch);
    if (list->count > before)
        REQUIRE(RAND_bytes(state->private_keys, sizeof state->private_keys) > 0 &&
                keygen_batch(state));
}

void add_baseline_jobs(job_list *list, const selection *wanted, const char *folder,
                       const char *name)
{
    const size_t first = list->count;

    if (other.library == NULL)
        load(folder);
    if (other.find(name) == NULL)
        return;
    add_evp_jobs(list, wanted, other.library, name, true);
    if (other.signature_size(other.find(name)) == 0)
        add_batches(list, wanted, name);
    for (size_t i = first; i < list->count; i++)
        list->jobs[i].code = BASELINE;
}

double share_of_baseline(const job_list *list, const job *row)
{
    const bool has_counterpart = strcmp(row->code, "kummer") == 0 || strcmp(row->code, DROPIN) == 0;

    for (const job *old = list->jobs; old < list->jobs + list->count; old++)
        if (has_counterpart && strcmp(old->code, BASELINE) == 0 &&
            strcmp(old->algorithm, row->algorithm) == 0 &&
            strcmp(old->operation, row->operation) == 0 && old->threads == row->threads)
            return row->seconds / old->seconds;
    return 0;
}
