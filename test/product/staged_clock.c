/*
 * A preloaded clock for `kummer gain`, on which nothing takes time but reading it. A reading takes
 * a second, or less in a process that has loaded the provider: the nth such process is faster by
 * the nth of the nine $SPEEDS, over and over. The file $TALLY counts them.
 */
#define _GNU_SOURCE
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int is_provider(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    return strncmp(basename(object->dlpi_name), "kummer", strlen("kummer")) == 0;
}

static double next_speed(void)
{
    FILE *tally = fopen(getenv("TALLY"), "a");
    char *rest = getenv("SPEEDS");
    double speed = 0;

    fputc('.', tally);
    for (long skipped = ftell(tally) % 9; skipped >= 0; skipped--)
        speed = strtod(rest, &rest);
    fclose(tally);
    return speed;
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    static double step, seconds;

    if (clock == CLOCK_MONOTONIC) {
        if (step == 0)
            step = dl_iterate_phdr(is_provider, NULL) ? 1 / next_speed() : 1;
        seconds += step;
    }
    time->tv_sec = (time_t)seconds;
    time->tv_nsec = (long)(1e9 * (seconds - (double)time->tv_sec));
    return 0;
}
