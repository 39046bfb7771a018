/* The kernels of BKL251 and BEd251. */
#include "kernels.h"

#include "algorithm.h"
#include "points.h"

#define POINTS_OF_bkl251 BINARY_POINT_OPERATIONS
#define POINTS_OF_bed251

#define COMPLETE(label, curve, routines, features)                                                 \
    {BINARY_KERNEL(label, curve, routines, features),                                              \
     .stack_bytes = BINARY_STACK_BYTES,                                                            \
     .batch_stack_bytes = BINARY_BATCH_STACK_BYTES,                                                \
     .batch_maximum = BINARY_CHUNK,                                                                \
     .public_key = kummer_binary_public_key,                                                       \
     .shared_secret = kummer_binary_shared_secret,                                                 \
     .check_encoding_vartime = kummer_binary_check_encoding_vartime,                               \
     .check_peer_vartime = kummer_binary_check_peer_vartime,                                       \
     .public_key_batch = kummer_binary_public_keys,                                                \
     .shared_secret_batch = kummer_binary_shared_secrets,                                          \
     POINTS_OF_##curve},

/* Another kernel's single ladder. The rest is left to those before it in the list. */
#define LADDER_ALONE(label, curve, routines, features)                                             \
    {BINARY_KERNEL(label, curve, routines, features), .stack_bytes = BINARY_STACK_BYTES,           \
     .shared_secret = kummer_binary_shared_secret},

/*
 * The last four use no IFMA. But every CPU with GFNI and VPCLMULQDQ on 512 bits has it, and they
 * belong to that backend.
 */
#ifdef KUMMER_X86
#define CARRY_LESS(curve)                                                                          \
    COMPLETE("avx2", curve, avx2, CPU_PCLMUL)                                                      \
    COMPLETE("avx512", curve, avx512, CPU_AVX512 | CPU_PCLMUL)                                     \
    COMPLETE("vpclmul", curve, vpclmul, CPU_VPCLMUL | CPU_FAST_VPCLMUL)                            \
    COMPLETE("ifma", curve, ifma, CPU_GFNI | CPU_VPCLMUL)                                          \
    COMPLETE("zen4", curve, zen4, CPU_GFNI | CPU_VPCLMUL | CPU_SPLITS_ZMM)                         \
    COMPLETE("zen5", curve, zen5, CPU_GFNI | CPU_VPCLMUL | CPU_WIDE_IFMA)                          \
    LADDER_ALONE("icelake", curve, avx512, CPU_GFNI | CPU_VPCLMUL | CPU_SLOW_VPCLMUL)
#elif defined(KUMMER_AARCH64)
#define CARRY_LESS(curve) COMPLETE("pmull", curve, pmull, CPU_PMULL)
#else
#define CARRY_LESS(curve)
#endif

/* clang-format off */
const kummer_kernel kummer_bkl251_kernels[] = {
    COMPLETE("portable", bkl251, portable, CPU_ANY)
    /* Bitslicing beats only the portable ladder. bench/papers/ has the rest of it. */
    {BITSLICED_KERNEL(128, portable, CPU_ANY), .shared_secret_batch = BBK251(128)},
    CARRY_LESS(bkl251)
    {.name = NULL},
};

const kummer_kernel kummer_bed251_kernels[] = {
    COMPLETE("portable", bed251, portable, CPU_ANY)
    CARRY_LESS(bed251)
    {.name = NULL},
};
/* clang-format on */
