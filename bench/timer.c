/* Gives the jobs of a list their turns, and estimates the clock rate. */
#include <math.h>
#include <stdint.h>
#include <unistd.h>

#include "bench.h"

enum {
    MINIMUM_PASSES = 3,
    CHAIN_LENGTH = 1 << 16,
    CACHE_LINE = 64
};

/*
 * Virtual machines rarely have a cycle counter, and the time-stamp counter ignores turbo. But an
 * addition that waits for the one before takes one cycle, provided that it adds a register: recent
 * Intel cores fold constants away while renaming.
 */
static bool add_in_a_chain(void *unused)
{
    uint64_t sum = 0, step = 1;

    (void)unused;
#pragma GCC unroll 64
    for (int i = 0; i < CHAIN_LENGTH; i++) {
        sum += step;
        __asm__ volatile("" : "+r"(sum), "+r"(step));
    }
    return true;
}

/* Writes to twice as much memory as the largest cache holds, within 64 to 256 MiB. */
static void empty_the_caches(void)
{
    static volatile uint8_t *memory;
    static size_t size;

    if (memory == NULL) {
        size = (size_t)fmin(fmax(2.0 * (double)sysconf(_SC_LEVEL3_CACHE_SIZE), 0x1p26), 0x1p28);
        memory = allocate(size);
    }
    for (size_t i = 0; i < size; i += CACHE_LINE)
        memory[i]++;
}

static void take_turn(job *target)
{
    if (target->cold)
        empty_the_caches();
    require_ran(target, time_round(target));
}

double time_jobs(job_list *list, double budget)
{
    job chain = {.run = add_in_a_chain, .items = CHAIN_LENGTH};
    const double deadline = now() + budget;

    for (int pass = 0; pass < MINIMUM_PASSES || now() < deadline; pass++) {
        for (size_t i = 0; i < list->count; i++) {
            /* Every figure is divided by these two, so they get more turns than the rest. */
            if (i % 16 == 0) {
                take_turn(&chain);
                take_turn(&list->jobs[0]);
            }
            if (i > 0)
                take_turn(&list->jobs[i]);
        }
    }
    return chain.seconds;
}
