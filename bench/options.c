/* kummer-bench's command line. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "bench.h"

#define USUAL "keygen,derive,sign,verify"
#define BATCHES "keygen-batch,derive-batch,verify-batch"
#define EVP_OPERATIONS USUAL "," BATCHES ",encap,decap,verify-once"
#define KERNEL_OPERATIONS USUAL "," BATCHES ",check-peer,point,legendre,verify-init"
#define TLS_OPERATIONS "tls-client,tls-server,tls-both,load-cert,load-key"

static const char usage[] =
    "Usage: kummer-bench [OPTION]... [NAME]...\n"
    "Times algorithms through EVP, interleaved, and keeps the best of many short rounds.\n"
    "NAME is one of kummer's (default: all but the hybrids), P-256, P-521 or X25519MLKEM768.\n"
    "U is the time of one X25519 derivation in OpenSSL's default provider.\n"
    "\n"
    "  -k, --kernels           instead, time each kernel through kummer.h, the losers too\n"
    "  -n, --kernel LIST       the same, for the kernels of these names only\n"
    "  -s, --tls               instead, time TLS 1.3 handshakes and the loading of PEM files,\n"
    "                          on OpenSSL alone and under each of the build's configurations\n"
    "  -f, --files LIST        the same, under these only: openssl, kummer-tls.cnf and so on\n"
    "  -c, --certificate NAME  the type of the server's key with --tls (default P-256)\n"
    "  -p, --peers             add other libraries (see bench/peers/install)\n"
    "  -B, --baseline FOLDER   add another build's module and library, or with --tls its\n"
    "                          drop-in, and give our times as shares of its\n"
    "  -C, --cold              empty the caches before each operation\n"
    "  -T, --threads N         run each job on 1, 2, 4 ... N threads\n"
    "  -o, --operation LIST    \"all\" or some of those below; a batch's figures are for one of\n"
    "                          its 128 operations, or of as many more as fill a kernel's pass\n"
    "  -b, --backend LEVEL     portable, avx2, avx512 or ifma: sets KUMMER_BACKEND; with -k, a\n"
    "                          list of the levels whose kernels to time\n"
    "  -t, --seconds N         the time for the whole run (default 2)\n"
    "  -m, --module FILE       the provider to time through EVP (default: this build's)\n"
    "  -j, --json              print JSON\n"
    "  -h, --help\n"
    "\n"
    "Operations through EVP, where the first four are the default:\n  " EVP_OPERATIONS "\n"
    "With --kernels:\n  " KERNEL_OPERATIONS "\n"
    "With --tls:\n  " TLS_OPERATIONS "\n";

const char *const openssl_names[] = {"X25519",  "X448",  "P-256",          "P-521",
                                     "Ed25519", "Ed448", "X25519MLKEM768", NULL};
#define NAME(symbol, name, ...) name,
const char *const hybrid_names[] = {KUMMER_HYBRIDS(NAME) NULL};
static const char *const usual_names[] = {KUMMER_ALGORITHMS(NAME) "P-256", "P-521", NULL};

const char *find_name(const char *const *names, const char *name)
{
    while (*names != NULL && strcasecmp(*names, name) != 0)
        names++;
    return *names;
}

static const char *known_name(const char *name)
{
    const char *known = find_name(usual_names, name);

    if (known == NULL && (known = find_name(hybrid_names, name)) == NULL &&
        (known = find_name(openssl_names, name)) == NULL)
        fail("unknown algorithm \"%s\"", name);
    return known;
}

/* Each name once, in the tables' spelling. */
static const char *const *known_names(const char *const *words)
{
    size_t count = 0, kept = 0;

    while (words[count] != NULL)
        count++;
    const char **names = allocate((count + 1) * sizeof *names);

    for (size_t i = 0; i < count; i++)
        if (find_name(names, words[i]) == NULL)
            names[kept++] = known_name(words[i]);
    return names;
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

static double number(const char *option, const char *text, double least, double most)
{
    char *end;
    double value = strtod(text, &end);

    if (end == text || *end != '\0' || !(value >= least && value <= most))
        fail("%s takes a number from %g to %g, not \"%s\"", option, least, most, text);
    return value;
}

static void take_option(options *given, int letter)
{
    switch (letter) {
    case 'n':
        given->wanted.kernels = optarg;
        /* fall through */
    case 'k':
        given->mode = EACH_KERNEL;
        break;
    case 'f':
        given->wanted.configurations = optarg;
        check_list("file", optarg, "openssl," DROPIN ",kummer-tls.cnf,kummer.cnf," BASELINE);
        /* fall through */
    case 's':
        given->mode = IN_TLS;
        break;
    case 'c':
        given->certificate = known_name(optarg);
        break;
    case 'p':
        given->peers = true;
        break;
    case 'B':
        if ((given->baseline = realpath(optarg, NULL)) == NULL)
            fail("the baseline %s does not exist", optarg);
        break;
    case 'C':
        given->cold = true;
        break;
    case 'T':
        given->threads = (size_t)number("--threads", optarg, 1, 1024);
        break;
    case 'o':
        given->wanted.operations = optarg;
        break;
    case 'b':
        given->wanted.backends = optarg;
        break;
    case 't':
        given->seconds = number("--seconds", optarg, 0, 3600);
        break;
    case 'm':
        given->module = optarg;
        break;
    case 'j':
        given->json = true;
        break;
    case 'h':
        fputs(usage, stdout);
        exit(EXIT_SUCCESS);
    default:
        fail("see --help");
    }
}

static void settle_operations(options *given)
{
    static const char *const known[] = {[THROUGH_EVP] = EVP_OPERATIONS,
                                        [EACH_KERNEL] = KERNEL_OPERATIONS,
                                        [IN_TLS] = TLS_OPERATIONS};
    const char **operations = &given->wanted.operations;

    if (*operations == NULL && given->mode == THROUGH_EVP)
        *operations = USUAL;
    else if (*operations == NULL || strcmp(*operations, "all") == 0)
        *operations = known[given->mode];
    check_list("operation", *operations, known[given->mode]);
    if (given->threads > 0 &&
        (listed(*operations, "tls-client") || listed(*operations, "tls-server")))
        fail("--threads cannot time one side of a handshake: add --operation tls-both");
}

static void settle_backend(const options *given)
{
    const char *backend = given->wanted.backends;

    check_list("backend", backend, "portable,avx2,avx512,ifma");
    if (backend == NULL || given->mode == EACH_KERNEL)
        return;
    setenv("KUMMER_BACKEND", backend, 1);
    if (strcmp(kummer_backend_name(), backend) != 0)
        fail("--backend takes one level, and this CPU's highest is %s",
             kummer_backend_names[kummer_cpu_backend()]);
}

options parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"kernels", no_argument, NULL, 'k'},
        {"kernel", required_argument, NULL, 'n'},
        {"tls", no_argument, NULL, 's'},
        {"files", required_argument, NULL, 'f'},
        {"certificate", required_argument, NULL, 'c'},
        {"peers", no_argument, NULL, 'p'},
        {"baseline", required_argument, NULL, 'B'},
        {"cold", no_argument, NULL, 'C'},
        {"threads", required_argument, NULL, 'T'},
        {"operation", required_argument, NULL, 'o'},
        {"backend", required_argument, NULL, 'b'},
        {"seconds", required_argument, NULL, 't'},
        {"module", required_argument, NULL, 'm'},
        {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {NULL, 0, NULL, 0},
    };
    options given = {.seconds = 2, .module = beside_program("kummer.so"), .certificate = "P-256"};

    for (int c; (c = getopt_long(argc, argv, "kn:sf:c:pB:CT:o:b:t:m:jh", known, NULL)) != -1;)
        take_option(&given, c);
    given.names = known_names(optind < argc ? (const char *const *)argv + optind : usual_names);
    if (given.baseline != NULL && given.mode == EACH_KERNEL)
        fail("--baseline cannot reach another build's kernels");
    if (given.cold && given.threads > 0)
        fail("--cold times one thread");
    settle_operations(&given);
    settle_backend(&given);
    return given;
}
