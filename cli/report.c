#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/err.h>

#include "cli.h"

const char *command_name = "kummer";

char *text_of(const char *format, ...)
{
    char *text;
    va_list arguments;

    va_start(arguments, format);
    const int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (size < 0)
        fail("out of memory");
    return text;
}

const char *first_openssl_reason(const char *otherwise)
{
    static char text[1024];
    const char *details = "";
    const char *reason = ERR_reason_error_string(ERR_peek_error_data(&details, NULL));

    if (ERR_peek_error() == 0)
        return otherwise;
    /* A provider that fails to start has details, but no names for its reasons yet. */
    snprintf(text, sizeof text, reason != NULL && *details != '\0' ? "%s (%s)" : "%s%s",
             reason != NULL ? reason : "", details);
    return text;
}

void fail(const char *message, ...)
{
    const char *reason = first_openssl_reason(NULL);
    va_list arguments;

    fprintf(stderr, "%s: ", command_name);
    va_start(arguments, message);
    vfprintf(stderr, message, arguments);
    va_end(arguments);
    fprintf(stderr, reason != NULL ? ": %s\n" : "\n", reason);
    exit(EXIT_FAILURE);
}

void remark(const char *message, ...)
{
    va_list arguments;

    fprintf(stderr, "%s: ", command_name);
    va_start(arguments, message);
    vfprintf(stderr, message, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

void finish(bool success)
{
    ERR_clear_error();
    if (fflush(stdout) != 0 || ferror(stdout))
        fail("cannot write standard output: %s", strerror(errno));
    exit(success ? EXIT_SUCCESS : EXIT_FAILURE);
}
