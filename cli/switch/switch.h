/* What `run`, `enable` and `disable` share. */
#ifndef SWITCH_H
#define SWITCH_H

#include <sys/types.h>

#include "host/host.h"

/* options.c. `letters` has 'w' if the subcommand takes --with, and 'c' if it takes --config. */
typedef struct options {
    offer with;
    const char *config; /* or NULL */
    char **rest;        /* the words after the options */
} options;

options read_options(int argc, char **argv, const char *letters, const char *usage);
extern const char *const offer_names[WITH_ALL + 1];

/*
 * lines.c. We add whole lines to a configuration's text, and end each with a comment that names the
 * subcommand, so that they can be found again wherever later edits have moved them.
 */
typedef struct addition {
    const char *subcommand;
    const char *top, *end; /* the lines to go above the text and below it */
    bool changes_section;
} addition;

void add_comment(addition *ours, const char *comment);
void add_at_top(addition *ours, const char *name, const char *value);
void add_setting(addition *ours, const char *section, const char *name, const char *value);
/* A reference to a setting works only within its section, unless that has a plain name. */
const char *reference_to(const char *section, const char *name);
bool is_plain_name(const char *section);
const char *with_lines(const char *text, addition ours);
/* The lines of `text` that the subcommand added, or else all that it did not. */
const char *own_lines(const char *text, const char *subcommand);
const char *without_lines(const char *text, const char *subcommand);
CONF *parse_configuration(const char *text, const char *file);
size_t byte_order_mark_size(const char *text);

/*
 * compose.c. `text`, which stands for `file`, with kummer switched on or off. A child process has
 * found the same policy under both.
 */
const char *switched(const char *text, const char *file, offer with, const char *subcommand);

/* store.c. The path of a lasting file with this text, which no other user can alter. */
const char *stored(const char *text, bool secret);
bool is_superuser(uid_t user);

/* program.c. The file that a program would read; or NULL if its OpenSSL is too old for providers.
 */
const char *configuration_of_program(const char *program);

#endif
