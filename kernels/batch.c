/*
 * kummer.h's batches, for every family. A batch is cut into parts that fit a kernel's arrays, so
 * the stack does not grow with the count. Each part goes to the kernel that is fastest for what is
 * left: the last few items of a long batch are not worth a pass of mostly idle lanes.
 */
#include "choice.h"
#include "gauge/depths.h"
#include "secret.h"

static kummer_status refuse_all(const kummer_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        batch->statuses[i] = KUMMER_WRONG_ALGORITHM;
    return KUMMER_WRONG_ALGORITHM;
}

static kummer_status first_failure(const kummer_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        if (batch->statuses[i] != KUMMER_OK)
            return batch->statuses[i];
    return KUMMER_OK;
}

static kummer_status run(const kummer_algorithm *group, kummer_operation operation,
                         kummer_batch *batch)
{
    size_t deepest = 0;

    /* What takes one item takes any number. */
    if (kummer_choose(group, operation, 1) == NULL)
        return refuse_all(batch);
    batch->private_size = group->private_size;
    batch->public_size = group->public_size;

    for (size_t done = 0; done < batch->count;) {
        const kummer_kernel *kernel = kummer_choose(group, operation, batch->count - done);
        const kummer_batch part = batch_part(batch, done, kernel->batch_maximum);
        batch_operation *const function = operation == KUMMER_PUBLIC_KEY_BATCH
                                              ? kernel->public_key_batch
                                              : kernel->shared_secret_batch;

        WITHIN_REACH_OF_WIPE(function(kernel, &part));
        done += part.count;
        if (depth_to_wipe(kernel, operation) > deepest)
            deepest = depth_to_wipe(kernel, operation);
    }
    const kummer_status status = first_failure(batch);

    kummer_wipe_traces(deepest);
    return status;
}

kummer_status kummer_public_key_batch(const kummer_algorithm *group, uint8_t *public_keys,
                                      kummer_status *statuses, const uint8_t *private_keys,
                                      size_t count)
{
    kummer_batch batch = {
        .count = count, .outputs = public_keys, .statuses = statuses, .private_keys = private_keys};

    return run(group, KUMMER_PUBLIC_KEY_BATCH, &batch);
}

kummer_status kummer_shared_secret_batch(const kummer_algorithm *group, uint8_t *secrets,
                                         kummer_status *statuses, const uint8_t *private_keys,
                                         const uint8_t *peers, size_t count)
{
    kummer_batch batch = {.count = count,
                          .outputs = secrets,
                          .statuses = statuses,
                          .private_keys = private_keys,
                          .peers = peers};

    return run(group, KUMMER_SHARED_SECRET_BATCH, &batch);
}
