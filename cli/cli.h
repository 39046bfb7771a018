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
int disable_command(int argc, char **argv);
int doctor_command(int argc, char **argv);
int enable_command(int argc, char **argv);
int gain_command(int argc, char **argv);
int key_command(int argc, char **argv);
int run_command(int argc, char **argv);

/* report.c */
extern const char *command_name; /* as the user gave it: "kummer gain" or "kummer-key" */
/* Adds the reason that OpenSSL gave first, if it gave one. */
_Noreturn void fail(const char *message, ...) __attribute__((format(printf, 1, 2)));
void remark(const char *message, ...) __attribute__((format(printf, 1, 2)));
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
/* Both are atomic. The first ignores the umask; the second keeps the owner and all permissions. */
bool create_text_file(const char *path, const char *text, bool secret);
void edit_text_file(const char *path, const char *text);
const char *absolute(const char *path);

/* installation.c: this installation's files, or this build's. */
const char *own_module(void);
/* The file that OpenSSL reads: the one in OPENSSL_CONF, or else the system's. */
const char *default_configuration(void);

typedef enum offer {
    WITHOUT_KUMMER,
    WITH_DROPIN,
    WITH_TLS,
    WITH_ALL
} offer;

/*
 * switch/run.c. The path of a file that says what default_configuration() does, with kummer added
 * or taken out. It fails, with the reason, on a host where kummer cannot be added.
 */
const char *configuration_for(offer with);

#endif
