/* The kernels of BKL251 and BEd251. */
#include "algorithm.h"
#include "exchange.h"

#define STACK_BYTES 7168
#define BATCH_STACK_BYTES (STACK_BYTES + 2 * BINARY_CHUNK * sizeof(gf251))

#define DETAILS(curve, level)                                                                      \
    (&(const binary_details){&kummer_##curve##_curve, &kummer_binary_##level})

#define KERNEL(curve, level, level_constant)                                                       \
    {                                                                                              \
        .name = #level, .backend = (level_constant), .details = DETAILS(curve, level),             \
        .stack_bytes = STACK_BYTES, .batch_stack_bytes = BATCH_STACK_BYTES,                        \
        .public_key = kummer_binary_public_key, .shared_secret = kummer_binary_shared_secret,      \
        .check_encoding_vartime = kummer_binary_check_encoding_vartime,                            \
        .check_peer_vartime = kummer_binary_check_peer_vartime,                                    \
        .public_key_batch = kummer_binary_public_keys,                                             \
        .shared_secret_batch = kummer_binary_shared_secrets                                        \
    }

#ifdef KUMMER_X86
#define CARRY_LESS_KERNELS(curve)                                                                  \
    KERNEL(curve, avx2, KUMMER_AVX2), KERNEL(curve, avx512, KUMMER_AVX512),                        \
        KERNEL(curve, ifma, KUMMER_IFMA),
#else
#define CARRY_LESS_KERNELS(curve)
#endif

const kummer_kernel kummer_bkl251_kernels[] = {
    KERNEL(bkl251, portable, KUMMER_PORTABLE),
    CARRY_LESS_KERNELS(bkl251){.name = NULL},
};

const kummer_kernel kummer_bed251_kernels[] = {
    KERNEL(bed251, portable, KUMMER_PORTABLE),
    CARRY_LESS_KERNELS(bed251){.name = NULL},
};
