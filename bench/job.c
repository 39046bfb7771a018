#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <openssl/err.h>

#include "bench.h"

void fail(const char *format, ...)
{
    va_list arguments;

    fputs("kummer-bench: ", stderr);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    ERR_print_errors_fp(stderr);
    exit(EXIT_FAILURE);
}

void *allocate(size_t size)
{
    void *memory = calloc(1, size);

    REQUIRE(memory != NULL);
    return memory;
}

const char *path_in(const char *folder, const char *name)
{
    const size_t size = strlen(folder) + strlen(name) + sizeof "/";
    char *path = allocate(size);

    snprintf(path, size, "%s/%s", folder, name);
    return path;
}

const char *beside_program(const char *name)
{
    char *program = realpath("/proc/self/exe", NULL);

    REQUIRE(program != NULL);
    const char *path = path_in(dirname(program), name);

    free(program);
    return path;
}

bool listed(const char *list, const char *word)
{
    if (list == NULL)
        return true;
    while (*list != '\0') {
        size_t length = strcspn(list, ",");

        if (length == strlen(word) && strncasecmp(list, word, length) == 0)
            return true;
        list += length + (list[length] == ',');
    }
    return false;
}

void add_job(job_list *list, job new_job)
{
    list->jobs = realloc(list->jobs, (list->count + 1) * sizeof *list->jobs);
    REQUIRE(list->jobs != NULL);
    if (new_job.items == 0)
        new_job.items = 1;
    new_job.threads = 1;
    list->jobs[list->count++] = new_job;
}

void add_if_wanted(job_list *list, const selection *wanted, job row, const char *operation,
                   bool (*run)(void *))
{
    row.operation = operation;
    row.run = run;
    if (listed(wanted->operations, operation))
        add_job(list, row);
}

void require_ran(const job *target, bool ran)
{
    if (!ran)
        fail("%s %s (%s) failed", target->algorithm, target->operation, target->code);
}
