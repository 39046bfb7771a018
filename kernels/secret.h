/* Handling secrets: masks in place of branches, and wiping. */
#ifndef KUMMER_SECRET_H
#define KUMMER_SECRET_H

#include "backend.h"

/* Hides a value from the optimiser, which could otherwise turn a mask back into a branch. */
static inline uint64_t ct_barrier(uint64_t value)
{
    __asm__("" : "+r"(value));
    return value;
}

/* All ones if `bit` is 1, zero if it is 0. */
static inline uint64_t ct_mask(uint64_t bit)
{
    return ct_barrier(0 - bit);
}

static inline uint64_t ct_select(uint64_t mask, uint64_t if_set, uint64_t if_clear)
{
    return if_clear ^ (mask & (if_set ^ if_clear));
}

/* A verdict that the caller is about to be told anyway. */
static inline bool ct_reveal(uint64_t mask)
{
    kummer_declassify(&mask, sizeof mask);
    return mask != 0;
}

/*
 * A wipe misses the padding of its own frames: a few words where assembly does the work, and more
 * where C does. So a kernel's frames start below a gap.
 */
#define BELOW_GAP(bytes, call)                                                                     \
    do {                                                                                           \
        uint8_t gap[ct_barrier(bytes)];                                                            \
        call;                                                                                      \
        __asm__ volatile("" : : "r"(gap) : "memory");                                              \
    } while (0)

/* WITHIN_REACH_OF_WIPE() goes around each call of a kernel. */
#ifdef KUMMER_X86
#define WITHIN_REACH_OF_WIPE(call) BELOW_GAP(96, call)
#elif defined(KUMMER_AARCH64)
/* Arm promises data-independent timing only while PSTATE.DIT is set. The caller's comes back. */
#define DIT_REGISTER "s3_3_c4_c2_5"
#define DIT_ON (UINT64_C(1) << 24)

static inline uint64_t exchange_dit(uint64_t wanted)
{
    uint64_t before = wanted;

    if (cpu_has(kummer_active_features(), CPU_DIT))
        __asm__ volatile("mrs %0, " DIT_REGISTER : "=r"(before));
    if (before != wanted)
        __asm__ volatile("msr " DIT_REGISTER ", %0" : : "r"(wanted) : "memory");
    return before;
}

#define WITHIN_REACH_OF_WIPE(call)                                                                 \
    do {                                                                                           \
        const uint64_t callers_dit = exchange_dit(DIT_ON);                                         \
        BELOW_GAP(96, call);                                                                       \
        exchange_dit(callers_dit);                                                                 \
    } while (0)
#else
#define WITHIN_REACH_OF_WIPE(call) BELOW_GAP(256, call)
#endif

#endif
