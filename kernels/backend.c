#include "backend.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "kummer.h"

const char *const kummer_backend_names[KUMMER_BACKENDS] = {"portable", "avx2", "avx512", "ifma"};

#ifdef KUMMER_X86
#include <cpuid.h>

/* XCR0's bits for the register state that the operating system saves (Intel SDM 1, 13.3). */
enum {
    SAVES_YMM = 0x06,
    SAVES_ZMM = 0xE6
};

static bool has_all(unsigned flags, unsigned wanted)
{
    return (flags & wanted) == wanted;
}

static kummer_backend probe_cpu(void)
{
    unsigned eax, ebx, ecx, edx, saved;

    if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) ||
        !has_all(ecx, bit_OSXSAVE | bit_AVX | bit_PCLMUL) ||
        !__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx))
        return KUMMER_PORTABLE;
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));
    if (!has_all(saved, SAVES_YMM) || !has_all(ebx, bit_AVX2 | bit_BMI | bit_BMI2 | bit_ADX))
        return KUMMER_PORTABLE;
    if (!has_all(saved, SAVES_ZMM) ||
        !has_all(ebx, bit_AVX512F | bit_AVX512VL | bit_AVX512DQ | bit_AVX512BW))
        return KUMMER_AVX2;
#ifndef KUMMER_EMULATE
    if (!has_all(ebx, bit_AVX512IFMA) || !has_all(ecx, bit_VPCLMULQDQ))
        return KUMMER_AVX512;
#endif
    return KUMMER_IFMA;
}
#else
static kummer_backend probe_cpu(void)
{
    return KUMMER_PORTABLE;
}
#endif

static kummer_backend apply_ceiling(void)
{
    const char *name = getenv("KUMMER_BACKEND");
    kummer_backend cpu = kummer_cpu_backend();

    if (name == NULL || *name == '\0')
        return cpu;
    for (kummer_backend ceiling = 0; ceiling < KUMMER_BACKENDS; ceiling++)
        if (strcmp(name, kummer_backend_names[ceiling]) == 0)
            return ceiling < cpu ? ceiling : cpu;
    return KUMMER_PORTABLE;
}

/* Threads that race here store the same value. */
static kummer_backend remembered(_Atomic kummer_backend *memory, kummer_backend (*find)(void))
{
    kummer_backend level = atomic_load_explicit(memory, memory_order_relaxed);

    if (level == KUMMER_BACKENDS) {
        level = find();
        atomic_store_explicit(memory, level, memory_order_relaxed);
    }
    return level;
}

kummer_backend kummer_cpu_backend(void)
{
    static _Atomic kummer_backend level = KUMMER_BACKENDS;
    return remembered(&level, probe_cpu);
}

kummer_backend kummer_active_backend(void)
{
    static _Atomic kummer_backend level = KUMMER_BACKENDS;
    return remembered(&level, apply_ceiling);
}

const char *kummer_backend_name(void)
{
    return kummer_backend_names[kummer_active_backend()];
}
