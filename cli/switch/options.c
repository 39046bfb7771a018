#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "switch.h"

const char *const offer_names[] = {
    [WITH_DROPIN] = "dropin", [WITH_TLS] = "tls", [WITH_ALL] = "all"};

static _Noreturn void print_help(const char *letters, const char *usage)
{
    printf("%s\n", usage);
    if (strchr(letters, 'w') != NULL)
        puts("  --with dropin  faster X25519, X448, Ed25519 and Ed448 (the default)\n"
             "  --with tls     those, and the new groups for TLS\n"
             "  --with all     every new algorithm, with key files; the standard four stay "
             "OpenSSL's");
    if (strchr(letters, 'c') != NULL)
        printf("  --config FILE  default: the one that OpenSSL reads, now %s\n",
               default_configuration());
    puts("  -h, --help");
    finish(true);
}

static offer offer_named(const char *word)
{
    for (offer each = WITH_DROPIN; each <= WITH_ALL; each++)
        if (strcmp(word, offer_names[each]) == 0)
            return each;
    fail("--with takes dropin, tls or all, not \"%s\"", word);
}

options read_options(int argc, char **argv, const char *letters, const char *usage)
{
    static const struct option known[] = {
        {"with", required_argument, NULL, 'w'},
        {"config", required_argument, NULL, 'c'},
        {"help", no_argument, NULL, 'h'},
        {NULL, 0, NULL, 0},
    };
    options given = {.with = WITH_DROPIN};

    /* The "+" leaves a program's own options to it. */
    for (int letter, at; (letter = getopt_long(argc, argv, "+h", known, &at)) != -1;) {
        if (letter == 'h')
            print_help(letters, usage);
        if (letter == '?')
            fail("see --help");
        if (strchr(letters, letter) == NULL)
            fail("--%s is not an option here; see --help", known[at].name);
        if (letter == 'w')
            given.with = offer_named(optarg);
        else
            given.config = optarg;
    }
    given.rest = argv + optind;
    return given;
}
