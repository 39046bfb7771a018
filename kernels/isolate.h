/* The papers' kernels that no CPU would pick, kept for comparison. bench/papers/ has them. */
#ifndef KUMMER_ISOLATE_H
#define KUMMER_ISOLATE_H

#include "kernel.h"
#include "table.h"

/* Only the built-in groups, so that a file of curves does not compile these kernels again. */
#define KUMMER_DECLARE(symbol, name, oid) extern const kummer_algorithm kummer_##symbol;
KUMMER_BUILT_IN_GROUPS(KUMMER_DECLARE)
KUMMER_STANDARD_GROUPS(KUMMER_DECLARE)
#undef KUMMER_DECLARE

typedef struct kernel_list {
    const kummer_algorithm *algorithm; /* NULL after the last */
    const kummer_kernel *kernels;
} kernel_list;

/* Each paper's lists; then NULL. */
extern const kernel_list *const kummer_papers[];

#endif
