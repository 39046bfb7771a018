/* What a kernel may ask of the CPU. */
#ifndef KUMMER_CPU_H
#define KUMMER_CPU_H

#include <stdbool.h>

/*
 * A set of features. One counts only if the operating system saves its registers, and the CPU also
 * has the feature that it extends. So a kernel need not name that one.
 */
typedef unsigned cpu_features;
enum {
    CPU_ANY = 0,
    CPU_BMI = 1 << 1,     /* BMI1 and BMI2, which has MULX */
    CPU_AVX2 = 1 << 0,    /* extends BMI, as the stages around vector loops use MULX */
    CPU_PCLMUL = 1 << 2,  /* extends AVX2: carry-less products in 128 bits */
    CPU_VPCLMUL = 1 << 3, /* extends PCLMUL: the same in every width of vector that the CPU has */
    CPU_AVX512 = 1 << 4,  /* extends AVX2: F, VL, DQ and BW */
    CPU_IFMA = 1 << 5,    /* extends AVX512 */
    CPU_GFNI = 1 << 15,   /* extends IFMA, here: linear maps of bytes */

    CPU_NEON = 1 << 6,  /* aarch64, with Advanced SIMD */
    CPU_PMULL = 1 << 7, /* extends NEON: carry-less products of words */
    /* Extends NEON. A trait, not a feature: the core takes several cycles to start a 64-bit
     * product. */
    CPU_SLOW_MULTIPLIER = 1 << 8,
    CPU_FAST_MULTIPLIER = 1 << 11, /* extends NEON: every other core */
    /* Extends IFMA. A trait: a 512-bit operation runs as two halves, one after the other. */
    CPU_SPLITS_ZMM = 1 << 10,
    /* Extends IFMA. A trait: two 512-bit multiplications start in a cycle. */
    CPU_WIDE_IFMA = 1 << 14,
    /* Extends IFMA. A trait of Intel's cores: three ports share all work on vectors. */
    CPU_THREE_PORTS = 1 << 16,
    /* Extends VPCLMUL. A trait: a wide product takes twice as long to start as one of 128 bits. */
    CPU_SLOW_VPCLMUL = 1 << 12,
    CPU_FAST_VPCLMUL = 1 << 13, /* extends VPCLMUL: every other core */
    CPU_DIT = 1 << 9            /* data-independent timing can be switched on; no kernel needs it */
};

static inline bool cpu_has(cpu_features features, cpu_features wanted)
{
    return (features & wanted) == wanted;
}

/* A trait says only where a kernel pays. It runs wherever the feature that the trait extends is. */
static inline cpu_features cpu_with_every_trait(cpu_features features)
{
    if (cpu_has(features, CPU_VPCLMUL))
        features |= CPU_SLOW_VPCLMUL | CPU_FAST_VPCLMUL;
    if (cpu_has(features, CPU_IFMA))
        features |= CPU_SPLITS_ZMM | CPU_WIDE_IFMA | CPU_THREE_PORTS;
    if (cpu_has(features, CPU_NEON))
        features |= CPU_SLOW_MULTIPLIER | CPU_FAST_MULTIPLIER;
    return features;
}

/* Asks the CPU, which is slow. backend.h remembers the answer. */
cpu_features kummer_probe_cpu(void);

#endif
