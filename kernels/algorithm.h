/* Each algorithm's list of kernels, which its family defines. */
#ifndef KUMMER_ALGORITHM_H
#define KUMMER_ALGORITHM_H

#include "kernel.h"
#include "kummer_table.h"

/* The module makes no batches. Its lists have the same rows without them, and so a quarter less. */
#ifdef KUMMER_WITHOUT_BATCHES
#define KERNELS_OF(symbol) kummer_##symbol##_kernels_without_batches
#else
#define KERNELS_OF(symbol) kummer_##symbol##_kernels
#endif

#define KUMMER_DECLARE(symbol, name, oid) extern const kummer_kernel KERNELS_OF(symbol)[];
KUMMER_ALGORITHMS(KUMMER_DECLARE)
#undef KUMMER_DECLARE

#endif
