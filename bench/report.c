/* Every name that is printed comes from this program's tables, so none needs escaping. */
#include <stdio.h>

#include <openssl/crypto.h>

#include "bench.h"

static const char *backend_of(const job *row)
{
    return row->backend != NULL ? row->backend : "";
}

void print_table(const job_list *list, double cycle)
{
    printf("%-15s %-12s %-17s %-8s %7s %10s %10s %7s\n", "algorithm", "operation", "code",
           "backend", "threads", "cycles", "per second", "U");
    for (const job *row = list->jobs; row < list->jobs + list->count; row++) {
        const double share = share_of_baseline(list, row);

        printf("%-15s %-12s %-17s %-8s %7zu %10.0f %10.0f %7.3f%s", row->algorithm, row->operation,
               row->code, backend_of(row), row->threads, row->seconds / cycle, 1 / row->seconds,
               row->seconds / list->jobs[0].seconds, row->cold ? "  cold" : "");
        if (share > 0)
            printf("  %.3f of the baseline's time", share);
        putchar('\n');
    }
    printf("\nU is the first row, on OpenSSL %s. Cycles are estimated: time multiplied by the\n"
           "%.2f GHz at which a chain of dependent additions ran.\n",
           OpenSSL_version(OPENSSL_VERSION_STRING), 1e-9 / cycle);
}

void print_json(const job_list *list, double cycle)
{
    printf("{\n  \"kummer\": \"%s\",\n  \"openssl\": \"%s\",\n  \"backend\": \"%s\",\n  "
           "\"estimated_ghz\": %.3f,\n"
           "  \"results\": [",
           kummer_version(), OpenSSL_version(OPENSSL_VERSION_STRING), kummer_backend_name(),
           1e-9 / cycle);
    for (const job *row = list->jobs; row < list->jobs + list->count; row++)
        printf("%s\n    {\"algorithm\": \"%s\", \"operation\": \"%s\", \"code\": \"%s\", "
               "\"backend\": \"%s\", \"threads\": %zu, \"items\": %zu, \"cycles\": %.0f, "
               "\"per_second\": %.1f, "
               "\"u\": %.4f, \"share\": %.4f}",
               row == list->jobs ? "" : ",", row->algorithm, row->operation, row->code,
               backend_of(row), row->threads, row->items, row->seconds / cycle, 1 / row->seconds,
               row->seconds / list->jobs[0].seconds, share_of_baseline(list, row));
    puts("\n  ]\n}");
}
