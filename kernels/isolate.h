/* Rivals are kernels that no CPU would pick, kept for comparison. bench/papers/ has them. */
#ifndef KUMMER_ISOLATE_H
#define KUMMER_ISOLATE_H

#include "kernel.h"

typedef struct rival_list {
    const kummer_algorithm *algorithm; /* NULL after the last */
    const kummer_kernel *kernels;
} rival_list;

extern const rival_list kummer_rivals[];

#endif
