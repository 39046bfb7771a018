/*
 * After dudect (Reparaz, Balasch and Verbauwhede): times one fixed secret and random ones, in
 * random order, and applies Welch's t-test to the measurements below each of several percentiles.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "subject.h"

/* dudect's threshold for a definite leak. Its 4.5 would be passed by chance in so many tests. */
#define THRESHOLD 10.0

enum {
    POOL = 256
};

typedef struct measurement {
    double nanoseconds;
    bool is_fixed;
} measurement;

static double time_once(subject *self)
{
    struct timespec start, end;

    clock_gettime(CLOCK_MONOTONIC, &start);
    subject_run(self);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
}

/* Both classes come from one pool, so that nothing but their values sets them apart. */
static void measure(subject *self, measurement *measurements)
{
    static uint8_t pool[POOL][MAX_BYTES];
    uint64_t state = 0;

    for (size_t i = 0; i < POOL; i++) {
        subject_load(self, __builtin_parityll(i) ? SPARSE_SECRET : RANDOM_SECRETS + i);
        memcpy(pool[i], self->secret.bytes, self->secret.size);
    }
    for (size_t i = 0; i < repeats; i++) {
        const size_t chosen = next_random(&state) % POOL;

        memcpy(self->secret.bytes, pool[chosen], self->secret.size);
        subject_prepare(self);
        measurements[i] = (measurement){time_once(self), __builtin_parityll(chosen)};
    }
}

static double welch(const measurement *measurements, size_t count)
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

    measurement *measurements = calloc(repeats, sizeof *measurements);
    if (measurements == NULL)
        abort();
    measure(self, measurements);
    qsort(measurements, repeats, sizeof *measurements, faster_first);
    for (size_t i = 0; i < sizeof percentiles / sizeof *percentiles; i++)
        largest = fmax(largest, welch(measurements, repeats * percentiles[i] / 100));

    const double median = measurements[repeats / 2].nanoseconds;
    free(measurements);
    if (!self->succeeded)
        return verdict(false, "the operation failed");
    return verdict(largest < THRESHOLD, "|t| = %.1f, median %.0f ns", largest, median);
}
