/* The kernels that FourQ and SchnorrQ share. */
#ifndef FOURQ_KERNELS_H
#define FOURQ_KERNELS_H

#include "algorithm.h"

/* X(routines, features, bytes of stack, bytes of stack in a batch), from slowest to fastest. */
#ifdef KUMMER_X86
#define FOURQ_TUNED_KERNELS(X)                                                                     \
    X(mulx, CPU_AVX2 | CPU_BMI, 6144, 12288)                                                       \
    X(ifma, CPU_IFMA | CPU_BMI, 7168, 38912)
#elif defined(KUMMER_AARCH64)
/* The C has fewer products, so a slow multiplier is better off with that. */
#define FOURQ_TUNED_KERNELS(X) X(a64, CPU_FAST_MULTIPLIER, 6144, 12288)
#else
#define FOURQ_TUNED_KERNELS(X)
#endif
#define FOURQ_KERNELS(X) X(portable, CPU_ANY, 9216, 14336) FOURQ_TUNED_KERNELS(X)

#endif
