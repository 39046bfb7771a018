/*
 * Keeps the files that `run` generates. A program's children may read one long after, and as
 * another user, so it is never deleted. It is named by its hash, so a second run makes no second
 * file.
 */
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <openssl/evp.h>

#include "switch.h"

bool is_superuser(uid_t user)
{
    struct stat top;

    /* In a user namespace, what root owns seems to be nobody's. */
    return user == 0 || (stat("/", &top) == 0 && user == top.st_uid);
}

static bool is_safe(const struct stat *status, bool holds_the_file)
{
    /* In a sticky folder, such as /tmp, others can add entries but not replace ours. */
    const bool is_shielded = (status->st_mode & S_ISVTX) != 0 && !holds_the_file;

    return (status->st_uid == geteuid() || is_superuser(status->st_uid)) &&
           ((status->st_mode & (S_IWGRP | S_IWOTH)) == 0 || is_shielded);
}

/* The first of this folder and those above it that another user could alter, or NULL. */
static const char *open_to_others(const char *folder)
{
    struct stat status;

    for (char *at = text_of("%s", folder);; at = dirname(at)) {
        if (lstat(at, &status) != 0 || !is_safe(&status, strcmp(at, folder) == 0))
            return at;
        if (strcmp(at, "/") == 0)
            return NULL;
    }
}

/* The file's path; or NULL, with the reason in `obstacle`. */
static const char *store_in(const char *folder, const char *name, const char *text, bool secret,
                            const char **obstacle)
{
    const mode_t mask = umask(022);

    mkdir(dirname(text_of("%s", folder)), 0755);
    mkdir(folder, 0755);
    umask(mask);
    const char *real = realpath(folder, NULL);
    const char *open = real != NULL ? open_to_others(real) : NULL;

    if (open != NULL) {
        *obstacle = text_of("another user could alter %s", open);
        return NULL;
    }
    const char *path = real != NULL ? text_of("%s/%s", real, name) : NULL;

    /* Writing it afresh repairs it, and keeps it young for whatever clears old files away. */
    if (path != NULL && create_text_file(path, text, secret))
        return path;
    *obstacle = text_of("cannot write in %s: %s", folder, strerror(errno));
    return NULL;
}

const char *stored(const char *text, bool secret)
{
    const char *chosen = getenv("KUMMER_RUN_DIR"), *home = getenv("HOME"), *tmp = getenv("TMPDIR");
    const char *const folders[] = {
        geteuid() == 0 ? "/run/kummer" : NULL,
        geteuid() != 0 && home != NULL && *home == '/' ? text_of("%s/.cache/kummer", home) : NULL,
        text_of("%s/kummer-%u", tmp != NULL && *tmp == '/' ? tmp : "/tmp", geteuid())};
    const char *path = NULL, *obstacle = NULL, *name = "";
    uint8_t hash[EVP_MAX_MD_SIZE];

    if (!EVP_Q_digest(NULL, "SHA256", NULL, text, strlen(text), hash, NULL))
        fail("cannot hash the configuration");
    for (size_t i = 0; i < 16; i++)
        name = text_of("%s%02x", name, hash[i]);
    name = text_of("%s.cnf", name);

    if (chosen != NULL)
        path = store_in(chosen, name, text, secret, &obstacle);
    for (size_t i = 0; chosen == NULL && path == NULL && i < COUNT(folders); i++)
        if (folders[i] != NULL)
            path = store_in(folders[i], name, text, secret, &obstacle);
    if (path == NULL)
        fail("%s; set KUMMER_RUN_DIR to a folder of your own", obstacle);
    return path;
}
