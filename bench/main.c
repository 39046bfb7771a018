/* kummer-bench: gathers the jobs that the options ask for, times them and prints them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

/* Threads share these, as they do in a server. */
static OSSL_LIB_CTX *stock, *with_kummer;
static bool all_kernels_right = true;

static void add_name(job_list *list, const options *given, const char *name)
{
    const kummer_algorithm *algorithm = kummer_find(name);
    const bool signs = kummer_signature_size(algorithm) != 0;

    if (given->mode == EACH_KERNEL) {
        if (algorithm != NULL && !add_kernel_jobs(list, &given->wanted, algorithm))
            all_kernels_right = false;
    } else if (given->mode == IN_TLS) {
        if (!signs)
            add_handshake_jobs(list, &given->wanted, name, given->certificate);
    } else {
        if (find_name(openssl_names, name) != NULL)
            add_evp_jobs(list, &given->wanted, stock, name, false);
        if (algorithm != NULL || find_name(hybrid_names, name) != NULL)
            add_evp_jobs(list, &given->wanted, with_kummer, name, true);
        if (algorithm != NULL)
            add_batch_jobs(list, &given->wanted, algorithm);
        if (algorithm != NULL && given->baseline != NULL)
            add_baseline_jobs(list, &given->wanted, given->baseline, name);
    }
}

static job_list gather(const options *given)
{
    job_list list = {0};

    add_evp_jobs(&list, &(selection){.operations = "derive"}, stock, "X25519", false);
    for (const char *const *name = given->names; *name != NULL; name++)
        add_name(&list, given, *name);
    if (given->mode == IN_TLS) {
        add_loading_jobs(&list, &given->wanted, given->certificate);
        add_loading_jobs(&list, &given->wanted, "X25519");
    }
    if (given->peers)
        add_peer_jobs(&list, &given->wanted);
    /* U stays warm, so its cold twin is a job of its own. */
    if (given->cold && given->mode == THROUGH_EVP && listed(given->wanted.operations, "derive"))
        add_job(&list, list.jobs[0]);
    for (size_t i = 1; i < list.count; i++)
        list.jobs[i].cold = given->cold;
    if (list.count == 1)
        fail("these options leave nothing to time");
    return list;
}

static job_list scale(const options *given, const job_list *timed, double budget)
{
    job_list *copies = allocate(given->threads * sizeof *copies);

    copies[0] = *timed;
    for (size_t i = 1; i < given->threads; i++)
        copies[i] = gather(given);
    return time_on_threads(copies, given->threads, budget);
}

int main(int argc, char **argv)
{
    const options given = parse_options(argc, argv);
    const double alone = given.threads > 0 ? given.seconds / 10 : given.seconds;

    stock = openssl_library();
    if (given.mode == THROUGH_EVP)
        with_kummer = kummer_library(given.module);
    if (given.mode == IN_TLS && given.baseline != NULL)
        add_baseline_configuration(given.baseline);

    job_list list = gather(&given);
    const double cycle = time_jobs(&list, alone);

    if (given.threads > 0)
        list = scale(&given, &list, given.seconds - alone);
    (given.json ? print_json : print_table)(&list, cycle);
    return all_kernels_right && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
