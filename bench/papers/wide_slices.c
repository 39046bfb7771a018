/*
 * Karati's bitslicing, where it loses: to the portable table for public keys, and in wider vectors
 * to carry-less multiplication. Only the tests and the benchmark link this.
 */
#include "binary/kernels.h"
#include "isolate.h"

#define BOTH(width) .public_key_batch = BBK251(width), .shared_secret_batch = BBK251(width)

const kummer_kernel kummer_bkl251_paper[] = {
    {BITSLICED_KERNEL(128, portable, CPU_ANY), .public_key_batch = BBK251(128)},
#ifdef KUMMER_X86
    {BITSLICED_KERNEL(256, avx2, CPU_PCLMUL), BOTH(256)},
    {BITSLICED_KERNEL(512, avx512, CPU_AVX512 | CPU_PCLMUL), BOTH(512)},
#endif
    {.name = NULL},
};
const kernel_list kummer_bitsliced_widths[] = {{&kummer_bkl251, kummer_bkl251_paper}, {NULL, NULL}};
