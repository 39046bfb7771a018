/* The papers' kernels that no CPU would pick, kept for comparison. bench/papers/ has them. */
#ifndef KUMMER_ISOLATE_H
#define KUMMER_ISOLATE_H

#include "algorithm.h"

typedef struct kernel_list {
    const kummer_algorithm *algorithm; /* NULL after the last */
    const kummer_kernel *kernels;
} kernel_list;

/* Each paper's lists; then NULL. */
extern const kernel_list *const kummer_papers[];

#endif
