/*
 * Jobs take turns, in rounds much shorter than a scheduler's slice, and each keeps its best round.
 * Whatever else the machine does can only lengthen a round, and touches all jobs alike.
 */
#include "job.h"

#include <time.h>

#define ROUND_SECONDS 150e-6
#define SHORT_JOB_SECONDS 2e-3

double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

bool run_job(const job *target, size_t times)
{
    for (size_t i = 0; i < times; i++)
        if (!target->run(target->state))
            return false;
    return true;
}

static double read_clock(const job *target)
{
    return target->stopwatch != NULL ? *target->stopwatch : now();
}

bool time_round(job *target)
{
    const bool first = target->repeats == 0;
    const size_t runs = first ? 1 : target->repeats;
    const double items = target->items > 0 ? (double)target->items : 1;

    /* One run ahead of a short job fills the caches and wakes the vector units. */
    if (!first && !target->cold && target->seconds * items < SHORT_JOB_SECONDS &&
        !run_job(target, 1))
        return false;

    now(); /* the clock's own code and data should not be cold */
    const double start = read_clock(target);

    if (!run_job(target, runs))
        return false;
    const double run_seconds = (read_clock(target) - start) / (double)runs;

    if (first || run_seconds < target->seconds * items) {
        target->seconds = run_seconds / items;
        target->repeats = target->cold ? 1 : 1 + (size_t)(ROUND_SECONDS / (run_seconds + 1e-9));
    }
    return true;
}
