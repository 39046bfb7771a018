/* kummer gain's command line, and what it chooses to time. */
#include <getopt.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gain.h"
#include "timing/job.h"

static const char usage[] =
    "Usage: kummer gain [--cert FILE] [--key FILE] [--groups LIST] [--seconds N] [--json]\n"
    "Times full TLS handshakes and Ed25519 signatures on this machine, under the host's OpenSSL\n"
    "configuration, with kummer and without. It changes nothing, and uses no network.\n"
    "\n"
    "  -c, --cert FILE    a server's certificate and chain, in PEM or DER. The default is to try\n"
    "                     RSA-2048, ECDSA on P-256 and Ed25519\n"
    "  -k, --key FILE     its private key, if that is in another file\n"
    "  -g, --groups LIST  time each of these TLS groups, such as X25519:P-256. The default is the\n"
    "                     one that this host would pick\n"
    "  -t, --seconds N    about how long to take (default 10)\n"
    "  -j, --json         print JSON\n"
    "  -h, --help\n";

/* The last also serves for the signatures. */
static const char *const usual_keys[] = {"RSA", "EC", "ED25519"};
enum {
    KEYS = COUNT(usual_keys),
    MOST_GROUPS = 32,
    MOST_SUBJECTS = KEYS * MOST_GROUPS + 1
};

typedef struct options {
    const char *certificate, *key;
    const char *groups[MOST_GROUPS]; /* as given, "?" included */
    size_t group_count;
    double seconds;
    bool json;
} options;

/* OpenSSL's syntax: ":" and "/" separate, "*" asks for a key share, "?" forgives an unknown name.
 */
static void split_groups(options *given, char *list)
{
    const size_t before = given->group_count;

    for (char *name; (name = strsep(&list, ":/, ")) != NULL;) {
        if (name[strspn(name, "?*")] == '-')
            fail("--groups lists the groups to time, so \"%s\" has no meaning there", name);
        if (name[strspn(name, "?*")] == '\0')
            continue;
        if (given->group_count == MOST_GROUPS)
            fail("--groups takes at most %d groups", MOST_GROUPS);
        given->groups[given->group_count++] = name;
    }
    if (given->group_count == before)
        fail("--groups names no group");
}

static double parse_seconds(const char *text)
{
    char *end;
    const double seconds = strtod(text, &end);

    if (end == text || *end != '\0' || !(seconds >= 0 && seconds <= 3600))
        fail("--seconds takes a number from 0 to 3600, not \"%s\"", text);
    return seconds;
}

static options parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"cert", required_argument, NULL, 'c'},
        {"key", required_argument, NULL, 'k'},
        {"groups", required_argument, NULL, 'g'},
        {"seconds", required_argument, NULL, 't'},
        {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {NULL, 0, NULL, 0},
    };
    options given = {.seconds = 10};

    for (int letter; (letter = getopt_long(argc, argv, "c:k:g:t:jh", known, NULL)) != -1;) {
        switch (letter) {
        case 'c':
            given.certificate = optarg;
            break;
        case 'k':
            given.key = optarg;
            break;
        case 'g':
            split_groups(&given, optarg);
            break;
        case 't':
            given.seconds = parse_seconds(optarg);
            break;
        case 'j':
            given.json = true;
            break;
        case 'h':
            fputs(usage, stdout);
            finish(true);
        default:
            fail("see --help");
        }
    }
    if (optind < argc)
        fail("\"%s\" is no option; a certificate goes after --cert", argv[optind]);
    /* One file may hold both. */
    given.certificate = given.certificate != NULL ? given.certificate : given.key;
    given.key = given.key != NULL ? given.key : given.certificate;
    return given;
}

/* Cores differ in speed, so all workers inherit one. If that is not allowed, they roam. */
static void stay_on_this_core(void)
{
    const int core = sched_getcpu();
    cpu_set_t one;

    CPU_ZERO(&one);
    if (core >= 0 && core < CPU_SETSIZE) {
        CPU_SET(core, &one);
        sched_setaffinity(0, sizeof one, &one);
    }
}

typedef struct plan {
    subject subjects[MOST_SUBJECTS];
    size_t count;
    const char *configurations[CONTENDERS];
} plan;

static void add(plan *to, subject what)
{
    memcpy(what.configurations, to->configurations, sizeof what.configurations);
    if (prepare_subject(&what))
        to->subjects[to->count++] = what;
}

/* The host's policy may refuse a certificate that we made up, but nobody asked for that one. */
static void add_handshakes(plan *to, const options *given, const credentials *server, bool made_up)
{
    subject what = {.is_handshake = true, .credentials = server, .optional_key = made_up};

    if (given->group_count == 0)
        add(to, what);
    for (size_t i = 0; i < given->group_count; i++) {
        const size_t marks = strspn(given->groups[i], "?*");

        what.optional_group = memchr(given->groups[i], '?', marks) != NULL;
        what.groups[WITHOUT] = what.groups[WITH] = given->groups[i] + marks;
        add(to, what);
    }
}

static void measure(plan *all, double seconds)
{
    const double start = now(), each = seconds / (double)(all->count * TRIALS);

    for (size_t i = 0; i < all->count; i++) {
        char *title = title_of(&all->subjects[i]);

        fprintf(stderr, "[%zu/%zu] %s ", i + 1, all->count, title);
        free(title);
        for (size_t number = 0; number < TRIALS; number++) {
            run_trial(&all->subjects[i], number, start + each * (double)(i * TRIALS + number + 1));
            fputs(number + 1 < TRIALS ? "." : ".\n", stderr);
        }
    }
}

int gain_command(int argc, char **argv)
{
    static plan all;
    credentials users = {0}, made[KEYS] = {0};

    if (argc > 2 && strcmp(argv[1], WORKER_OPTION) == 0)
        return work(argv[2], argv[3]);
    const options given = parse_options(argc, argv);

    if (given.certificate != NULL)
        users = read_credentials(given.certificate, given.key);
    all.configurations[WITH] = configuration_for(WITH_DROPIN);
    all.configurations[WITHOUT] = configuration_for(WITHOUT_KUMMER);
    if (users.key != NULL)
        add_handshakes(&all, &given, &users, false);
    for (size_t i = users.key != NULL ? KEYS - 1 : 0; i < KEYS; i++) {
        made[i] = make_credentials(usual_keys[i]);
        if (users.key == NULL)
            add_handshakes(&all, &given, &made[i], true);
    }
    add(&all, (subject){.credentials = &made[KEYS - 1]});

    stay_on_this_core();
    measure(&all, given.seconds);
    (given.json ? print_json : print_table)(all.subjects, all.count);
    free_credentials(&users);
    for (size_t i = 0; i < KEYS; i++)
        free_credentials(&made[i]);
    finish(true);
}
