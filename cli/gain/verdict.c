/* What the trials show, as a table or as JSON. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jansson.h>

#include "gain.h"

/* However well the trials agree, the placing of code in memory can move a time this much. */
#define LEAST_CHANGE 0.01

typedef enum verdict {
    FASTER,
    SLOWER,
    NOISE,
    UNUSED
} verdict;

static const char *const verdict_names[] = {"faster", "slower", "within the noise", "not used"};

/* Ratios are of our speed to the host's own. */
typedef struct finding {
    const char *operation;
    double rates[CONTENDERS]; /* a second, in the median trial */
    double ratio, low, high;
    verdict verdict;
} finding;

static double ratio_in(const trial *one)
{
    return one->seconds[WITHOUT] / one->seconds[WITH];
}

static int by_ratio(const void *a, const void *b)
{
    return (ratio_in(a) > ratio_in(b)) - (ratio_in(a) < ratio_in(b));
}

/*
 * The second and eighth of nine ratios enclose the true median unless at most one of nine falls on
 * one side of it, whose chance is 2 (1 + 9) / 2^9. So they are a 96% confidence interval.
 */
static finding judge(const subject *what, int operation)
{
    static const char *const names[][OPERATIONS] = {{"sign", "verify"}, {"client", "server"}};
    trial sorted[TRIALS];
    const trial *const median = &sorted[TRIALS / 2];

    memcpy(sorted, what->trials[operation], sizeof sorted);
    qsort(sorted, TRIALS, sizeof *sorted, by_ratio);
    finding found = {.operation = names[what->is_handshake][operation],
                     .rates = {1 / median->seconds[WITHOUT], 1 / median->seconds[WITH]},
                     .ratio = ratio_in(median),
                     .low = ratio_in(&sorted[1]),
                     .high = ratio_in(&sorted[TRIALS - 2]),
                     .verdict = NOISE};

    if (*what->trace == '\0')
        found.verdict = UNUSED;
    else if (found.low > 1 && found.ratio > 1 + LEAST_CHANGE)
        found.verdict = FASTER;
    else if (found.high < 1 && found.ratio < 1 - LEAST_CHANGE)
        found.verdict = SLOWER;
    return found;
}

static char *key_name(const subject *what)
{
    const EVP_PKEY *key = what->credentials->key;

    if (EVP_PKEY_is_a(key, "ED25519") || EVP_PKEY_is_a(key, "ED448"))
        return text_of("%s", EVP_PKEY_is_a(key, "ED448") ? "Ed448" : "Ed25519");
    return text_of("%s-%d", EVP_PKEY_is_a(key, "EC") ? "ECDSA" : EVP_PKEY_get0_type_name(key),
                   EVP_PKEY_get_bits(key));
}

char *title_of(const subject *what)
{
    const char *const ours = what->negotiated[WITH], *const stock = what->negotiated[WITHOUT];
    const bool differ = strcasecmp(ours, stock) != 0;
    char *key = key_name(what), *title;

    if (!what->is_handshake)
        title = text_of("%s signatures", key);
    else if (*ours == '\0')
        title = text_of("handshakes, %s certificate", key);
    else
        title = text_of("%s handshakes, %s certificate, %s%s%s", what->protocol, key, ours,
                        differ ? " against " : "", differ ? stock : "");
    free(key);
    return title;
}

static void print_finding(const finding *found)
{
    printf("  %-8s %10.0f %10.0f   ", found->operation, found->rates[WITHOUT], found->rates[WITH]);
    if (found->verdict == UNUSED) {
        puts("none");
        return;
    }
    if (found->verdict == FASTER && found->ratio >= 2) {
        printf("%.1f times as fast (%.1f to %.1f)\n", found->ratio, found->low, found->high);
        return;
    }
    if (found->verdict == NOISE)
        fputs(verdict_names[NOISE], stdout);
    else
        printf("%+.0f%%, %s", 100 * (found->ratio - 1), verdict_names[found->verdict]);
    printf(" (%+.1f%% to %+.1f%%)\n", 100 * (found->low - 1), 100 * (found->high - 1));
}

/* A line of the trace reads "X25519 derive kernel=ifma". */
static json_t *served(const subject *what)
{
    json_t *list = json_array();
    char algorithm[NAME_ROOM], activity[NAME_ROOM], kernel[NAME_ROOM];
    int used;

    for (const char *line = what->trace;
         sscanf(line, "%63s %63s kernel=%63s%n", algorithm, activity, kernel, &used) == 3;
         line += used)
        json_array_append_new(list, json_pack("{ss ss ss}", "algorithm", algorithm, "operation",
                                              activity, "kernel", kernel));
    return list;
}

static void print_served(const subject *what)
{
    json_t *list = served(what);

    if (json_array_size(list) == 0)
        fputs(what->is_handshake
                  ? "  kummer served none of this. Try --groups X25519, or ask `kummer doctor`"
                  : "  kummer served none of this. Ask `kummer doctor`",
              stdout);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);

        printf("%s%s %s", i == 0 ? "  kummer served " : ", ",
               json_string_value(json_object_get(entry, "algorithm")),
               json_string_value(json_object_get(entry, "operation")));
    }
    puts(".");
    json_decref(list);
}

void print_table(const subject *subjects, size_t count)
{
    printf("OpenSSL %s, and kummer %s on its %s backend. Rates are for a second of one core.\n\n",
           OpenSSL_version(OPENSSL_VERSION_STRING), kummer_version(), kummer_backend_name());
    printf("  %-8s %10s %10s   %s\n", "", "without", "with", "gain (96% confidence)");
    for (const subject *what = subjects; what < subjects + count; what++) {
        char *title = title_of(what);

        puts(title);
        free(title);
        for (int operation = 0; operation < OPERATIONS; operation++) {
            const finding found = judge(what, operation);

            print_finding(&found);
        }
        print_served(what);
    }
    puts("\nThe handshakes are in memory. A real program does more than TLS, and so gains less.");
}

static json_t *subject_as_json(const subject *what)
{
    char *key = key_name(what);
    json_t *object = json_pack("{ss ss so}", "kind", what->is_handshake ? HANDSHAKES : SIGNATURES,
                               "key", key, "served", served(what));

    free(key);
    if (what->is_handshake)
        json_object_update_new(object, json_pack("{ss ss ss}", "protocol", what->protocol, "group",
                                                 what->negotiated[WITH], "group_without",
                                                 what->negotiated[WITHOUT]));
    for (int operation = 0; operation < OPERATIONS; operation++) {
        const finding found = judge(what, operation);

        json_object_set_new(object, found.operation,
                            json_pack("{sf sf sf sf sf ss}", "without", found.rates[WITHOUT],
                                      "with", found.rates[WITH], "ratio", found.ratio, "low",
                                      found.low, "high", found.high, "verdict",
                                      verdict_names[found.verdict]));
    }
    return object;
}

void print_json(const subject *subjects, size_t count)
{
    json_t *results = json_array();

    for (size_t i = 0; i < count; i++)
        json_array_append_new(results, subject_as_json(&subjects[i]));
    json_t *all =
        json_pack("{ss ss ss so}", "openssl", OpenSSL_version(OPENSSL_VERSION_STRING), "kummer",
                  kummer_version(), "backend", kummer_backend_name(), "results", results);

    if (json_dumpf(all, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(7)) != 0)
        fail("cannot write standard output");
    putchar('\n');
    json_decref(all);
}
