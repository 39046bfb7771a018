/* Runs one job on several threads at once. Each has its own state, in one library context. */
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "bench.h"

/* Long beside the time that it takes to wake a thread. */
#define SLICE_SECONDS 0.01

typedef struct worker {
    pthread_t thread;
    pthread_barrier_t *gate;
    const job *task;
    size_t repeats;
    double start, end;
} worker;

static void *work(void *opaque)
{
    worker *self = opaque;

    /* A new thread first sets up its random generators. */
    require_ran(self->task, run_job(self->task, 1));
    pthread_barrier_wait(self->gate);
    self->start = now();
    require_ran(self->task, run_job(self->task, self->repeats));
    self->end = now();
    return NULL;
}

/* Seconds for each operation, counting all threads' together. */
static double time_slice(const job_list *copies, size_t index, size_t threads)
{
    const job *alone = &copies[0].jobs[index];
    const size_t repeats = 1 + (size_t)(SLICE_SECONDS / (alone->seconds * (double)alone->items));
    worker *workers = allocate(threads * sizeof *workers);
    pthread_barrier_t gate;
    double start = INFINITY, end = 0;

    REQUIRE(pthread_barrier_init(&gate, NULL, (unsigned)threads) == 0);
    for (size_t i = 0; i < threads; i++) {
        workers[i] = (worker){.gate = &gate, .task = &copies[i].jobs[index], .repeats = repeats};
        REQUIRE(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
    }
    for (size_t i = 0; i < threads; i++) {
        REQUIRE(pthread_join(workers[i].thread, NULL) == 0);
        start = fmin(start, workers[i].start);
        end = fmax(end, workers[i].end);
    }
    pthread_barrier_destroy(&gate);
    free(workers);
    return (end - start) / (double)(threads * repeats * alone->items);
}

/* 1, 2, 4 and so on, and last the limit itself. */
static size_t next_count(size_t threads, size_t limit)
{
    return threads < limit && 2 * threads > limit ? limit : 2 * threads;
}

job_list time_on_threads(const job_list *copies, size_t limit, double budget)
{
    const double deadline = now() + budget;
    job_list results = {0};

    add_job(&results, copies[0].jobs[0]);
    for (int pass = 0; pass == 0 || now() < deadline; pass++) {
        size_t row = 1;

        for (size_t index = 1; index < copies[0].count; index++) {
            for (size_t threads = 1; threads <= limit; threads = next_count(threads, limit)) {
                const double seconds = time_slice(copies, index, threads);

                if (pass == 0)
                    add_job(&results, copies[0].jobs[index]);
                job *result = &results.jobs[row++];

                result->threads = threads;
                result->seconds = pass == 0 ? seconds : fmin(seconds, result->seconds);
            }
        }
    }
    return results;
}
