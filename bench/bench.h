/* The benchmark is a list of jobs: several files add to it, one times it and one prints it. */
#ifndef BENCH_H
#define BENCH_H

#include <stdbool.h>
#include <stddef.h>

#include <openssl/evp.h>

#include "kummer_table.h"
#include "timing/job.h"

enum {
    BATCH_SIZE = 128
};

typedef struct job_list {
    job *jobs;
    size_t count;
} job_list;

/* What the command line selects. Each is a list with commas, or NULL for everything. */
typedef struct selection {
    const char *operations;
    const char *backends;
    const char *kernels;
    const char *configurations;
} selection;

typedef struct options {
    enum {
        THROUGH_EVP,
        EACH_KERNEL,
        IN_TLS
    } mode;
    selection wanted;
    bool peers;
    bool cold;
    bool json;
    size_t threads; /* 0: no scaling run */
    double seconds;
    const char *module;
    const char *baseline; /* another build's folder, or NULL */
    const char *certificate;
    const char *const *names; /* spelled as in the tables; ends with NULL, like the next two */
} options;

/* options.c */
extern const char *const openssl_names[], *const hybrid_names[];
options parse_options(int argc, char **argv);
/* The list's own spelling of the name, or NULL. */
const char *find_name(const char *const *names, const char *name);

/* job.c. The program is short-lived: any failure ends it, and jobs are never freed. */
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define REQUIRE(condition) ((condition) ? (void)0 : fail("%s:%d: failed", __FILE__, __LINE__))
void *allocate(size_t size);
const char *path_in(const char *folder, const char *name);
/* So that a copy of the program times the copies beside it. */
const char *beside_program(const char *name);
bool listed(const char *list, const char *word);
void add_job(job_list *list, job new_job);
void add_if_wanted(job_list *list, const selection *wanted, job row, const char *operation,
                   bool (*run)(void *));
/* For the outcome of run_job() or time_round(). */
void require_ran(const job *target, bool ran);

/* evp.c */
OSSL_LIB_CTX *openssl_library(void);
OSSL_LIB_CTX *kummer_library(const char *module);
EVP_PKEY *generate_key(OSSL_LIB_CTX *library, const char *name);
void add_evp_jobs(job_list *list, const selection *wanted, OSSL_LIB_CTX *library, const char *name,
                  bool ours);

/* kernels.c. The first returns false if a kernel's result is not the portable kernel's. */
bool add_kernel_jobs(job_list *list, const selection *wanted, const kummer_algorithm *algorithm);
void add_batch_jobs(job_list *list, const selection *wanted, const kummer_algorithm *algorithm);

/* baseline.c: another build's jobs, whose `code` is BASELINE. */
#define BASELINE "baseline"
void add_baseline_jobs(job_list *list, const selection *wanted, const char *folder,
                       const char *name);
/* The time of a job of ours as a share of the baseline's, or 0 if that has no such job. */
double share_of_baseline(const job_list *list, const job *row);

/* peers.c and ed25519_peers.c. open_peer() says so, and gives NULL, if the file is missing. */
#define BUILT(name) "$ORIGIN/peers/" name ".so" /* to dlopen(), this program's folder */
void *open_peer(const char *code, const char *algorithm, const char *file);
void add_ed25519_peer_jobs(job_list *list, const selection *wanted);
void add_peer_jobs(job_list *list, const selection *wanted);

/* tls.c. Each adds a job for every configuration file that knows the names. */
#define DROPIN "kummer-dropin.cnf"
void add_baseline_configuration(const char *folder);
void add_handshake_jobs(job_list *list, const selection *wanted, const char *group,
                        const char *key_type);
void add_loading_jobs(job_list *list, const selection *wanted, const char *key_type);

/* threads.c. `copies` are `limit` lists of the same jobs, the first of them already timed. */
job_list time_on_threads(const job_list *copies, size_t limit, double budget);

/* timer.c. time_jobs() sets every job's `seconds`, and returns the length of a core cycle. */
double time_jobs(job_list *list, double budget);

/* report.c. The first job is the unit U. */
void print_table(const job_list *list, double cycle);
void print_json(const job_list *list, double cycle);

#endif
