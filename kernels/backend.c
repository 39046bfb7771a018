#include "backend.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

const char *const kummer_backend_names[KUMMER_BACKENDS] = {"portable", "avx2", "avx512", "ifma",
                                                           "neon"};

/* No ceiling takes away a protection. */
#define ALWAYS CPU_DIT
#define BELOW_AVX512 (CPU_AVX2 | CPU_BMI | CPU_PCLMUL | CPU_VPCLMUL | CPU_FAST_VPCLMUL)

static const cpu_features allowed[KUMMER_BACKENDS] = {
    [KUMMER_PORTABLE] = CPU_ANY,
    [KUMMER_AVX2] = BELOW_AVX512,
    [KUMMER_AVX512] = BELOW_AVX512 | CPU_AVX512,
    [KUMMER_IFMA] = BELOW_AVX512 | CPU_AVX512 | CPU_IFMA | CPU_GFNI | CPU_SPLITS_ZMM |
                    CPU_WIDE_IFMA | CPU_THREE_PORTS | CPU_SLOW_VPCLMUL,
    [KUMMER_NEON] = CPU_NEON | CPU_PMULL | CPU_SLOW_MULTIPLIER | CPU_FAST_MULTIPLIER,
};

kummer_backend kummer_backend_for(cpu_features features)
{
    kummer_backend backend = KUMMER_PORTABLE;

    while (backend + 1 < KUMMER_BACKENDS && !cpu_has(allowed[backend] | ALWAYS, features))
        backend++;
    return backend;
}

#define NOT_KNOWN UINT_MAX

/* Threads that race here store the same value. */
static cpu_features remembered(_Atomic cpu_features *memory, cpu_features (*find)(void))
{
    cpu_features features = atomic_load_explicit(memory, memory_order_relaxed);

    if (features == NOT_KNOWN) {
        features = find();
        atomic_store_explicit(memory, features, memory_order_relaxed);
    }
    return features;
}

static cpu_features features_of_cpu(void)
{
    static _Atomic cpu_features features = NOT_KNOWN;
    return remembered(&features, kummer_probe_cpu);
}

static cpu_features apply_ceiling(void)
{
    const char *name = getenv("KUMMER_BACKEND");

    if (name == NULL || *name == '\0')
        return features_of_cpu();
    for (kummer_backend ceiling = 0; ceiling < KUMMER_BACKENDS; ceiling++)
        if (strcmp(name, kummer_backend_names[ceiling]) == 0)
            return features_of_cpu() & (allowed[ceiling] | ALWAYS);
    return features_of_cpu() & ALWAYS;
}

cpu_features kummer_active_features(void)
{
    static _Atomic cpu_features features = NOT_KNOWN;
    return remembered(&features, apply_ceiling);
}

/* A CPU's level says which vector registers it has, and BMI alone brings none. */
static kummer_backend level_of(cpu_features features)
{
    return kummer_backend_for(features & ~(cpu_features)CPU_BMI);
}

kummer_backend kummer_cpu_backend(void)
{
    return level_of(features_of_cpu());
}

kummer_backend kummer_active_backend(void)
{
    return level_of(kummer_active_features());
}

const char *kummer_backend_name(void)
{
    return kummer_backend_names[kummer_active_backend()];
}
