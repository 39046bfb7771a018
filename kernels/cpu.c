#include "cpu.h"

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

/*
 * Of Intel's family 6, as Linux's intel-family.h numbers them: Ice Lake's four, Tiger Lake's two
 * and Rocket Lake, which share a design.
 */
static bool is_like_ice_lake(unsigned model)
{
    return model == 0x6A || model == 0x6C || model == 0x7D || model == 0x7E || model == 0x8C ||
           model == 0x8D || model == 0xA7;
}

/*
 * Of AMD's family 0x1A: Turin, Granite Ridge and Strix Halo. Linux's amd.c has the ranges of Zen 5,
 * and Zen 6 shares the family. Strix Point (0x2_) and Krackan (0x6_) have units of 256 bits.
 */
static bool is_full_width_zen5(unsigned model)
{
    return model < 0x20 || model >> 4 == 4 || model >> 4 == 7;
}

/* What makes one kernel faster than another, on a CPU with these features. */
static cpu_features traits(cpu_features found)
{
    unsigned eax, vendor, ebx, ecx, edx;

    __cpuid(0, eax, vendor, ecx, edx);
    __cpuid(1, eax, ebx, ecx, edx);

    /* Each is in two fields of leaf 1. */
    const unsigned family = (eax >> 8 & 0xF) + (eax >> 20 & 0xFF);
    const unsigned model = (eax >> 4 & 0xF) | (eax >> 12 & 0xF0);
    const bool is_intel = vendor == signature_INTEL_ebx, is_amd = vendor == signature_AMD_ebx;
    const bool is_slow = is_intel && family == 6 && is_like_ice_lake(model);
    const cpu_features pace = is_slow ? CPU_SLOW_VPCLMUL : CPU_FAST_VPCLMUL;
    cpu_features units = is_intel ? CPU_THREE_PORTS : 0;

    if (is_amd && family == 0x19) /* of which only Zen 4 has AVX-512 */
        units = CPU_SPLITS_ZMM;
    if (is_amd && family == 0x1A && is_full_width_zen5(model))
        units = CPU_WIDE_IFMA;
    return (cpu_has(found, CPU_VPCLMUL) ? pace : 0) | (cpu_has(found, CPU_IFMA) ? units : 0);
}

cpu_features kummer_probe_cpu(void)
{
    unsigned leaf1_ecx, leaf7_ebx, leaf7_ecx, saved, eax, ebx, edx;

    if (!__get_cpuid(1, &eax, &ebx, &leaf1_ecx, &edx) ||
        !__get_cpuid_count(7, 0, &eax, &leaf7_ebx, &leaf7_ecx, &edx))
        return CPU_ANY;

    /* BMI uses the integer registers alone, so it works where AVX is missing or switched off. */
    cpu_features found = has_all(leaf7_ebx, bit_BMI | bit_BMI2) ? CPU_BMI : CPU_ANY;
    if (found != CPU_BMI || !has_all(leaf1_ecx, bit_OSXSAVE | bit_AVX))
        return found;
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));
    if (!has_all(saved, SAVES_YMM) || !has_all(leaf7_ebx, bit_AVX2))
        return found;

    found |= CPU_AVX2;
    if (has_all(leaf1_ecx, bit_PCLMUL))
        found |= CPU_PCLMUL | (has_all(leaf7_ecx, bit_VPCLMULQDQ) ? CPU_VPCLMUL : 0);
    if (has_all(saved, SAVES_ZMM) &&
        has_all(leaf7_ebx, bit_AVX512F | bit_AVX512VL | bit_AVX512DQ | bit_AVX512BW))
        found |= CPU_AVX512 | (has_all(leaf7_ebx, bit_AVX512IFMA) ? CPU_IFMA : 0);
    if (cpu_has(found, CPU_IFMA) && has_all(leaf7_ecx, bit_GFNI))
        found |= CPU_GFNI;
    found |= traits(found);
#ifdef KUMMER_EMULATE
    if (cpu_has(found, CPU_AVX512 | CPU_PCLMUL))
        found |= CPU_IFMA | CPU_VPCLMUL | CPU_GFNI;
#endif
    return found;
}
#elif defined(KUMMER_AARCH64)
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

/* MIDR_EL1's implementer and part number, for Arm's own cores. */
#define CORE_MASK 0xFF00FFF0
#define ARM_CORE(part) (0x41000000 | (part) << 4)
enum {
    CORTEX_A72 = ARM_CORE(0xD08),
    CORTEX_A76 = ARM_CORE(0xD0B),
    NEOVERSE_N1 = ARM_CORE(0xD0C)
};

/* It decides only which of two kernels is the faster, so the user may overrule it. */
static bool has_slow_multiplier(unsigned long capabilities)
{
    const char *told = getenv("KUMMER_MULTIPLIER");
    unsigned long core = 0;

    if (told != NULL && (strcmp(told, "slow") == 0 || strcmp(told, "fast") == 0))
        return strcmp(told, "slow") == 0;
    if (capabilities & HWCAP_CPUID) /* Linux answers for the register */
        __asm__ volatile("mrs %0, midr_el1" : "=r"(core));
    core &= CORE_MASK;
    return core == CORTEX_A72 || core == CORTEX_A76 || core == NEOVERSE_N1;
}

cpu_features kummer_probe_cpu(void)
{
    const unsigned long capabilities = getauxval(AT_HWCAP);
    cpu_features found = capabilities & HWCAP_DIT ? CPU_DIT : CPU_ANY;

    if (capabilities & HWCAP_ASIMD) {
        found |= CPU_NEON | (capabilities & HWCAP_PMULL ? CPU_PMULL : 0);
        found |= has_slow_multiplier(capabilities) ? CPU_SLOW_MULTIPLIER : CPU_FAST_MULTIPLIER;
    }
    return found;
}
#else
cpu_features kummer_probe_cpu(void)
{
    return CPU_ANY;
}
#endif
