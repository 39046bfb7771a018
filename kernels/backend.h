/* The instruction sets that kernels may use. Each level includes those before it. */
#ifndef KUMMER_BACKEND_H
#define KUMMER_BACKEND_H

typedef enum kummer_backend {
    KUMMER_PORTABLE,
    KUMMER_AVX2,   /* with BMI1, BMI2, ADX and PCLMULQDQ */
    KUMMER_AVX512, /* F, VL, DQ and BW */
    KUMMER_IFMA,   /* with VPCLMULQDQ */
    KUMMER_BACKENDS
} kummer_backend;

extern const char *const kummer_backend_names[KUMMER_BACKENDS];

/* What the CPU and the operating system allow. */
kummer_backend kummer_cpu_backend(void);
/* The same, capped by $KUMMER_BACKEND. A value that names no level means "portable". */
kummer_backend kummer_active_backend(void);

#endif
