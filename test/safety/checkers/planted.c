/* Kernels with one fault each, on which the checkers prove themselves. */
#include "planted.h"

#include <string.h>

enum {
    SIZE = 32,
    WIPED = 1024
};

static volatile uint8_t table[256];

#define FAULT(name)                                                                                \
    static kummer_status name(__attribute__((unused)) const kummer_kernel *kernel, uint8_t *out,   \
                              const uint8_t *key)

FAULT(none)
{
    memmove(out, key, SIZE);
    return KUMMER_OK;
}

FAULT(branch)
{
    for (uint8_t i = 0; i < key[0]; i++)
        table[0]++;
    return none(kernel, out, key);
}

FAULT(address)
{
    table[0] = table[key[0]];
    return none(kernel, out, key);
}

FAULT(division)
{
    table[0] = (uint8_t)(key[0] / (table[1] + 7U));
    return none(kernel, out, key);
}

FAULT(deep_stack)
{
    volatile uint8_t below[16 * WIPED];

    below[0] = key[0];
    (void)below;
    return none(kernel, out, key);
}

FAULT(early_write)
{
    for (size_t i = 0; i < SIZE; i++)
        ((volatile uint8_t *)out)[i] = key[i];
    return KUMMER_OK;
}

FAULT(wide_read)
{
    table[0] = key[SIZE];
    return none(kernel, out, key);
}

#ifdef KUMMER_X86
typedef kummer_status assembly(const kummer_kernel *, uint8_t *, const uint8_t *);
assembly aligned_load, gather, lost_register, lost_mxcsr, masked_load, mmx_register, no_unwinding,
    unsteady_multiply, vector_branch;
#endif

#define KERNEL(fault, feature)                                                                     \
    {                                                                                              \
        .name = #fault, .needs = CPU_##feature, .stack_bytes = WIPED, .public_key = (fault)        \
    }

static const kummer_kernel kernels[] = {
    KERNEL(none, ANY),
    KERNEL(branch, ANY),
    KERNEL(address, ANY),
    KERNEL(division, ANY),
    KERNEL(deep_stack, ANY),
    KERNEL(early_write, ANY),
    KERNEL(wide_read, ANY),
#ifdef KUMMER_X86
    KERNEL(aligned_load, ANY),
    KERNEL(lost_register, ANY),
    KERNEL(lost_mxcsr, ANY),
    KERNEL(mmx_register, ANY),
    KERNEL(no_unwinding, ANY),
    KERNEL(unsteady_multiply, ANY),
    KERNEL(gather, AVX2),
    KERNEL(masked_load, AVX512),
    KERNEL(vector_branch, AVX512),
#endif
    {.name = NULL},
};

const kummer_algorithm planted_faults = {
    .name = "planted", .private_size = SIZE, .public_size = SIZE, .kernels = kernels};
