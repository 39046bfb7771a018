/*
 * After dudect (Reparaz, Balasch and Verbauwhede): times one fixed secret and random ones, in
 * random order, and applies Welch's t-test to the measurements below each of several percentiles.
 * REPEATS is the milliseconds that each subject gets.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "subject.h"

/* dudect's threshold for a definite leak. Its 4.5 would be passed by chance in so many tests. */
#define THRESHOLD 10.0

enum {
    POOL = 256,
    MIN_MEASUREMENTS = 200,
    MAX_MEASUREMENTS = 1 << 22
};

typedef struct measurement {
    double nanoseconds;
    bool is_fixed;
} measurement;

static measurement measurements[MAX_MEASUREMENTS];

static double now(void)
{
    static time_t first_second;
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    if (first_second == 0)
        first_second = time.tv_sec;
    return (double)(time.tv_sec - first_second) * 1e9 + (double)time.tv_nsec;
}

/* Both classes come from one pool, so that nothing but their values sets them apart. */
static size_t measure(subject *self)
{
    static uint8_t pool[POOL][MAX_BYTES];
    uint64_t state = 0;
    size_t count = 0;

    for (size_t i = 0; i < POOL; i++) {
        subject_load(self, __builtin_parityll(i) ? SPARSE_SECRET : RANDOM_SECRETS + i);
        memcpy(pool[i], self->secret.bytes, self->secret.size);
    }
    const double deadline = now() + 1e6 * (double)repeats;
    while (count < MIN_MEASUREMENTS || (count < MAX_MEASUREMENTS && now() < deadline)) {
        const size_t chosen = next_random(&state) % POOL;

        memcpy(self->secret.bytes, pool[chosen], self->secret.size);
        subject_prepare(self);

        const double start = now();
        subject_run(self);
        measurements[count++] = (measurement){now() - start, __builtin_parityll(chosen)};
    }
    return count;
}

static double welch(size_t count)
{
    double size[2] = {0}, mean[2] = {0}, squares[2] = {0};

    for (size_t i = 0; i < count; i++) {
        const bool class = measurements[i].is_fixed;
        const double distance = measurements[i].nanoseconds - mean[class];

        mean[class] += distance / ++size[class];
        squares[class] += distance * (measurements[i].nanoseconds - mean[class]);
    }
    const double spread =
        squares[0] / (size[0] - 1) / size[0] + squares[1] / (size[1] - 1) / size[1];
    return spread > 0 ? fabs(mean[0] - mean[1]) / sqrt(spread) : 0;
}

static int faster_first(const void *a, const void *b)
{
    const double x = ((const measurement *)a)->nanoseconds,
                 y = ((const measurement *)b)->nanoseconds;

    return (x > y) - (x < y);
}

bool check(subject *self)
{
    static const size_t percentiles[] = {25, 50, 75, 90, 99, 100};
    double largest = 0;

    if (self->secret.size == 0)
        return verdict(true, "no secret");

    const size_t count = measure(self);
    if (!self->succeeded)
        return verdict(false, "the operation failed");
    qsort(measurements, count, sizeof *measurements, faster_first);
    for (size_t i = 0; i < sizeof percentiles / sizeof *percentiles; i++)
        largest = fmax(largest, welch(count * percentiles[i] / 100));
    return verdict(largest < THRESHOLD, "|t| = %.1f, calls %zu, median %.0f ns", largest, count,
                   measurements[count / 2].nanoseconds);
}
