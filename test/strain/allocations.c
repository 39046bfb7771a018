/*
 * allocations MODULE NAME: fails each allocation of each step in turn, in a process of its own.
 * The step must fail or be right, work when it is tried again, and leak nothing.
 *
 * Only allocations with the module on the stack count, ours and libcrypto's on our behalf: the
 * others test OpenSSL. The name "load" stands for loading the module.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <openssl/err.h>

#include "heap.h"
#include "steps.h"

/* A trial's exit status, if it finds no fault. */
enum {
    REFUSED = 10,
    SURVIVED,
    NOT_REACHED
};

static const char *module;
static long countdown;

static bool module_is_on_stack(void)
{
    void *frames[64];
    Dl_info info;

    for (int i = backtrace(frames, COUNT(frames)); i-- > 0;)
        if (dladdr(frames[i], &info) && strcmp(info.dli_fname, module) == 0)
            return true;
    return false;
}

static bool is_the_one(void)
{
    return countdown > 0 && module_is_on_stack() && --countdown == 0;
}

static int trial(const step *what, subject *of, library *in, long number)
{
    countdown = number;
    heap_should_fail = is_the_one;
    const bool succeeded = what->run(of);
    heap_should_fail = NULL;
    ERR_clear_error();
    CHECK(what->run(of));

    close_subject(of);
    close_library(in);
    OPENSSL_cleanup();
    CHECK(heap_bytes_in_use() == 0);
    return countdown > 0 ? NOT_REACHED : succeeded ? SURVIVED : REFUSED;
}

static bool fail_each(const step *what, subject *of, library *in)
{
    long refusals = 0;
    bool sound = true;

    for (long number = 1;; number++) {
        const pid_t child = fork();
        int status;

        if (child == 0)
            _exit(trial(what, of, in, number));
        CHECK(child > 0 && waitpid(child, &status, 0) == child);

        const int verdict = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
        refusals += verdict == REFUSED;
        if (verdict == NOT_REACHED) {
            dprintf(STDOUT_FILENO, "%s: %ld allocations, %ld refusals\n", what->name, number - 1,
                    refusals);
            return sound;
        }
        if (verdict != REFUSED && verdict != SURVIVED) {
            dprintf(STDOUT_FILENO, "%s: allocation %ld: %s\n", what->name, number,
                    WIFEXITED(status) ? "check failed" : "crash");
            sound = false;
            if (!getenv("ALL"))
                return false;
        }
    }
}

static bool run_load(ossl_unused const subject *of)
{
    library another;
    const bool ok = open_library(&another, module);

    close_library(&another);
    return ok;
}

int main(int count, char **arguments)
{
    static subject of;
    library in;
    bool sound = true;

    CHECK(count == 3);
    module = arguments[1];
    heap_install(RELEASED);
    CHECK(open_library(&in, module) && !module_is_on_stack());
    if (strcmp(arguments[2], "load") == 0)
        return !fail_each(&(step){"load", NULL, run_load}, &of, &in);

    /* OpenSSL remembers a fetch that failed, so its caches are filled first. */
    open_subject(&of, &in, arguments[2]);
    run_every_step(&of);
    for (const step *next = steps; next->name != NULL; next++)
        if (next->applies(of.name))
            sound = fail_each(next, &of, &in) && sound;
    return !sound;
}
