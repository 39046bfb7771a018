/* What the subcommands of `kummer` share. Any failure ends the program, through fail(). */
#ifndef CLI_H
#define CLI_H

#include <stdbool.h>

#include "kummer.h"

#define COUNT(array) (sizeof(array) / sizeof(array)[0])

/*
 * Each takes the words after its name, with `command_name` as argv[0], and returns the exit status.
 * OpenSSL has loaded no configuration, and will load none by itself.
 */
int doctor_command(int argc, char **argv);
int gain_command(int argc, char **argv);
int key_command(int argc, char **argv);

/* report.c */
extern const char *command_name; /* as the user gave it: "kummer gain" or "kummer-key" */
/* Adds the reason that OpenSSL gave first, if it gave one. */
_Noreturn void fail(const char *message, ...) __attribute__((format(printf, 1, 2)));
const char *first_openssl_reason(const char *otherwise);
/* Ends the program, as a failure if what it printed could not be written. */
_Noreturn void finish(bool success);
/* A new string, for free(). */
char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* files.c. A NULL path is standard input or output. */
kummer_span read_file(const char *path, const char *name); /* followed by a zero byte */
void write_file(const char *path, kummer_span contents, bool secret);
/* The existing regular file that write_file() would replace, for free(); or NULL. */
char *file_to_be_replaced(const char *output);

/* installation.c: this installation's files, or this build's. */
const char *own_module(void);
const char *own_configuration(void);

#endif
