#define _GNU_SOURCE
#include "command.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Ten times this is just past the longest ciphertext, of 1 GiB and 82 bytes, and fits an int. */
#define TENTH_OF_ANY_INPUT 107374200
#define DGST_READS ((size_t)16 << 20)

/* Distributions install it as openssl3 and the like, and a link can give it a command's name. */
static bool is_openssl_command(void)
{
    const char *name = program_invocation_short_name;

    return strncmp(name, "openssl", strlen("openssl")) == 0 || strcmp(name, "pkeyutl") == 0 ||
           strcmp(name, "dgst") == 0;
}

static bool release_is_within(const kp_host *host, unsigned first, unsigned last)
{
    return first <= host->release && host->release <= last;
}

/* In these releases pkeyutl reads ten times a key's max-size, and drops the rest. */
size_t kp_max_size_for_encryption(const kp_type *group)
{
    const bool reads_by_size =
        release_is_within(group->host, KP_RELEASE(3, 0), KP_PATCH(3, 0, 9)) ||
        release_is_within(group->host, KP_RELEASE(3, 1), KP_PATCH(3, 1, 1));

    return reads_by_size && is_openssl_command() ? TENTH_OF_ANY_INPUT
                                                 : group->algorithm->public_size;
}

/* ---- The command line, which is read only in the rare cases below ---- */

/* A pipe has a size of 0, and so have the files in /proc. */
static bool is_empty_file(const char *path)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 && !S_ISFIFO(status.st_mode) ? fopen(path, "re") : NULL;
    const bool empty = file != NULL && getc(file) == EOF;

    if (file != NULL)
        (void)fclose(file);
    return empty;
}

typedef struct command_line {
    bool is_known, is_dgst, is_pkeyutl, input_is_empty;
} command_line;

static command_line read_command_line(void)
{
    FILE *words = fopen("/proc/self/cmdline", "re");
    command_line found = {.is_known = words != NULL};
    bool input_is_next = false;
    char *word = NULL;
    size_t room = 0;

    for (int i = 0; words != NULL && getdelim(&word, &room, '\0', words) > 0; i++) {
        const char *option = word + (strncmp(word, "--", 2) == 0);
        const char *command = i == 0 ? program_invocation_short_name : i == 1 ? word : "";

        found.is_dgst |= strcmp(command, "dgst") == 0;
        found.is_pkeyutl |= strcmp(command, "pkeyutl") == 0;
        if (found.is_pkeyutl && (input_is_next || strncmp(option, "-in=", 4) == 0))
            found.input_is_empty = is_empty_file(input_is_next ? word : option + 4);
        input_is_next = !input_is_next && strcmp(option, "-in") == 0;
    }
    free(word);
    if (words != NULL)
        (void)fclose(words);
    return found;
}

bool kp_message_is_whole(const kp_host *host, kummer_span message)
{
    /* From 3.5 pkeyutl reads as many bytes as stat() reports. */
    const bool pkeyutl_may_cut = message.size == 0 && host->release >= KP_RELEASE(3, 5);
    const bool dgst_may_cut = message.size == DGST_READS &&
                              (release_is_within(host, KP_RELEASE(3, 5), KP_PATCH(3, 5, 4)) ||
                               host->release == KP_RELEASE(3, 6));

    if (!(pkeyutl_may_cut || dgst_may_cut) || !is_openssl_command())
        return true;

    const command_line command = read_command_line();
    if (dgst_may_cut)
        return command.is_pkeyutl ||
               KP_FAIL(host, KP_INPUT_CUT_SHORT, "this dgst stops at 16 MiB: use pkeyutl -rawin");
    return (command.is_known && (!command.is_pkeyutl || command.input_is_empty)) ||
           KP_FAIL(host, KP_INPUT_CUT_SHORT, "pkeyutl cannot read a pipe: give it a regular file");
}

bool kp_dgst_needs_a_digest(const kp_host *host)
{
    return host->release == KP_RELEASE(3, 0) && is_openssl_command() && read_command_line().is_dgst;
}
