/* How `kummer gain` and the benchmark time an operation. */
#ifndef JOB_H
#define JOB_H

#include <stdbool.h>
#include <stddef.h>

enum {
    MESSAGE_SIZE = 32,
    /* Verification takes variable time: one signature over and over would train the predictors. */
    MESSAGES = 16
};

typedef struct job {
    const char *algorithm;
    const char *operation;
    const char *code;    /* whose it is: "kummer", "openssl", a kernel's name or a peer's */
    const char *backend; /* NULL if the code is not ours */
    bool (*run)(void *state);
    void *state;
    const double *stopwatch; /* if only part of a run counts: the seconds of that part, summed */
    bool cold;               /* each round is one run, with none before it to fill the caches */
    size_t threads;
    size_t items;   /* operations in one run; 0 stands for 1 */
    size_t repeats; /* runs in one round; 0 until the first */
    double seconds; /* for one operation, in the best round */
} job;

double now(void);
/* Both return false if a run failed. */
bool run_job(const job *target, size_t times);
bool time_round(job *target);

#endif
