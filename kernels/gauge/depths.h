/* How much stack to wipe after an operation: what gauge.c measured when the library was built. */
#ifndef KUMMER_GAUGE_DEPTHS_H
#define KUMMER_GAUGE_DEPTHS_H

#include "kernel.h"

/* For a list of kernels: bytes[kernel][operation], or 0 where nothing was measured. */
typedef struct measured_depths {
    const kummer_kernel *kernels;
    size_t count;
    const uint32_t (*bytes)[KUMMER_OPERATIONS];
} measured_depths;

/* Ends with a count of 0. */
extern const measured_depths kummer_measured_depths[];
/* What a kernel that could not be measured gets on top of its own estimate. */
extern const size_t kummer_unmeasured_margin;

static inline bool is_batch(kummer_operation operation)
{
    return operation == KUMMER_PUBLIC_KEY_BATCH || operation == KUMMER_SHARED_SECRET_BATCH;
}

static inline size_t estimated_depth(const kummer_kernel *kernel, kummer_operation operation)
{
    return is_batch(operation) ? kernel->batch_stack_bytes : kernel->stack_bytes;
}

static inline size_t depth_to_wipe(const kummer_kernel *kernel, kummer_operation operation)
{
    for (const measured_depths *list = kummer_measured_depths; list->count != 0; list++) {
        const uintptr_t offset = (uintptr_t)kernel - (uintptr_t)list->kernels;

        if (offset < list->count * sizeof *kernel &&
            list->bytes[offset / sizeof *kernel][operation] != 0)
            return list->bytes[offset / sizeof *kernel][operation];
    }
    return estimated_depth(kernel, operation) + kummer_unmeasured_margin;
}

#endif
