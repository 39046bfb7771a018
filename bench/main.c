/* kummer-bench: reads the command line, gathers the jobs, times them and prints them. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "bench.h"

#define USUAL_OPERATIONS "keygen,derive,sign,verify"
#define OTHER_OPERATIONS "keygen-batch,derive-batch,encap,decap"
#define KERNEL_OPERATIONS "check-peer,legendre,verify-init"

static const char usage[] =
    "Usage: kummer-bench [OPTION]... [NAME]...\n"
    "Times algorithms through EVP, interleaved, and keeps the best of many short rounds.\n"
    "NAME is one of kummer's (default: all), or OpenSSL's P-256, P-521 or Ed25519.\n"
    "U is the time of one X25519 derivation in OpenSSL's default provider.\n"
    "\n"
    "  -k, --kernels         time each kernel through kummer.h instead, the losers too\n"
    "  -n, --kernel LIST     the same, for the kernels of these names only\n"
    "  -o, --operation LIST  \"all\", or some of " USUAL_OPERATIONS " (the default),\n"
    "                        " OTHER_OPERATIONS "; with -k, all is the default and\n"
    "                        there are also " KERNEL_OPERATIONS ".\n"
    "                        A batch is 128 operations, and its figures are for one\n"
    "  -b, --backend LEVEL   portable, avx2, avx512 or ifma: sets KUMMER_BACKEND; with -k, a\n"
    "                        list of the levels whose kernels to time\n"
    "  -t, --seconds N       the time for the whole run (default 2)\n"
    "  -m, --module FILE     the provider (default: this build's)\n"
    "  -j, --json            print JSON\n"
    "  -h, --help\n";

typedef struct options {
    selection wanted;
    bool kernels;
    bool json;
    double seconds;
    const char *module;
    char **names;
    int name_count;
} options;

static const char *const openssl_names[] = {"X25519", "X448", "P-256", "P-521", "Ed25519", NULL};
#define HYBRID_NAME(symbol, name, ...) name,
static const char *const hybrid_names[] = {KUMMER_HYBRIDS(HYBRID_NAME) NULL};

static bool among(const char *const *names, const char *name)
{
    while (*names != NULL && strcasecmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

static void check_list(const char *what, const char *list, const char *known)
{
    char *words = list != NULL ? strdup(list) : NULL, *rest = words;

    while (rest != NULL) {
        const char *word = strsep(&rest, ",");

        if (!listed(known, word))
            fail("unknown %s \"%s\"; choose from %s", what, word, known);
    }
    free(words);
}

static double parse_seconds(const char *text)
{
    char *end;
    double seconds = strtod(text, &end);

    if (end == text || *end != '\0' || !(seconds >= 0 && seconds <= 3600))
        fail("--seconds takes a number from 0 to 3600, not \"%s\"", text);
    return seconds;
}

static options parse(int argc, char **argv)
{
    static const struct option known[] = {
        {"kernels", no_argument, NULL, 'k'},
        {"kernel", required_argument, NULL, 'n'},
        {"operation", required_argument, NULL, 'o'},
        {"backend", required_argument, NULL, 'b'},
        {"seconds", required_argument, NULL, 't'},
        {"module", required_argument, NULL, 'm'},
        {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {NULL, 0, NULL, 0},
    };
    options given = {.seconds = 2, .module = BUILD_DIRECTORY "/kummer.so"};

    for (int letter; (letter = getopt_long(argc, argv, "kn:o:b:t:m:jh", known, NULL)) != -1;) {
        switch (letter) {
        case 'n':
            given.wanted.kernels = optarg;
            /* fall through */
        case 'k':
            given.kernels = true;
            break;
        case 'o':
            given.wanted.operations = optarg;
            break;
        case 'b':
            given.wanted.backends = optarg;
            break;
        case 't':
            given.seconds = parse_seconds(optarg);
            break;
        case 'm':
            given.module = optarg;
            break;
        case 'j':
            given.json = true;
            break;
        case 'h':
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        default:
            fail("see --help");
        }
    }
    given.names = argv + optind;
    given.name_count = argc - optind;
    return given;
}

static void settle(options *given)
{
    selection *wanted = &given->wanted;

    if (wanted->operations == NULL && !given->kernels)
        wanted->operations = USUAL_OPERATIONS;
    else if (wanted->operations != NULL && strcmp(wanted->operations, "all") == 0)
        wanted->operations = NULL;
    check_list("operation", wanted->operations,
               USUAL_OPERATIONS "," OTHER_OPERATIONS "," KERNEL_OPERATIONS);
    check_list("backend", wanted->backends, "portable,avx2,avx512,ifma");
    if (wanted->backends != NULL && !given->kernels) {
        setenv("KUMMER_BACKEND", wanted->backends, 1);
        if (strcmp(kummer_backend_name(), wanted->backends) != 0)
            fail("--backend takes one level, and this CPU's highest is %s",
                 kummer_backend_names[kummer_cpu_backend()]);
    }
    for (int i = 0; i < given->name_count; i++) {
        const char *name = given->names[i];

        if (kummer_find(name) == NULL && !among(openssl_names, name) && !among(hybrid_names, name))
            fail("unknown algorithm \"%s\"", name);
    }
}

static bool named(const options *given, const char *name)
{
    return among((const char *const *)given->names, name);
}

static bool chosen(const options *given, const char *name)
{
    return given->name_count == 0 || named(given, name);
}

static void add_provider_jobs(job_list *list, const options *given)
{
    OSSL_LIB_CTX *library = kummer_library(given->module);
    const kummer_algorithm *algorithm;

    for (size_t i = 0; (algorithm = kummer_algorithm_at(i)) != NULL; i++) {
        if (chosen(given, algorithm->name)) {
            add_evp_jobs(list, &given->wanted, library, algorithm->name, true);
            add_batch_jobs(list, &given->wanted, algorithm);
        }
    }
    for (const char *const *name = hybrid_names; *name != NULL; name++)
        if (named(given, *name))
            add_evp_jobs(list, &given->wanted, library, *name, true);
}

int main(int argc, char **argv)
{
    options given = parse(argc, argv);
    OSSL_LIB_CTX *stock = openssl_library();
    const kummer_algorithm *algorithm;
    job_list list = {0};
    bool right = true;

    settle(&given);
    add_evp_jobs(&list, &(selection){.operations = "derive"}, stock, "X25519", false);
    if (given.kernels) {
        for (size_t i = 0; (algorithm = kummer_algorithm_at(i)) != NULL; i++)
            if (chosen(&given, algorithm->name))
                right &= add_kernel_jobs(&list, &given.wanted, algorithm);
    } else {
        for (const char *const *name = openssl_names; *name != NULL; name++)
            if (chosen(&given, *name))
                add_evp_jobs(&list, &given.wanted, stock, *name, false);
        add_provider_jobs(&list, &given);
    }
    if (list.count == 1)
        fail("these options leave nothing to time");

    double cycle = time_jobs(&list, given.seconds);

    (given.json ? print_json : print_table)(&list, cycle);
    return right && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
