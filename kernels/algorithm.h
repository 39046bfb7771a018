/* Each algorithm's list of kernels, which its family defines. */
#ifndef KUMMER_ALGORITHM_H
#define KUMMER_ALGORITHM_H

#include "kernel.h"
#include "kummer_table.h"

#define KUMMER_DECLARE(symbol, name, oid) extern const kummer_kernel kummer_##symbol##_kernels[];
KUMMER_ALGORITHMS(KUMMER_DECLARE)
#undef KUMMER_DECLARE

#endif
