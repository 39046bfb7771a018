/* Reading a whole file, and replacing one so that it is never half written. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli.h"

enum {
    INPUT_LIMIT = 1 << 20,
    LINK_LIMIT = 40 /* as in Linux */
};

kummer_span read_file(const char *path, const char *name)
{
    const int file = path != NULL ? open(path, O_RDONLY) : STDIN_FILENO;
    uint8_t *bytes = calloc(1, INPUT_LIMIT + 1);
    size_t size = 0;
    ssize_t got = -1;

    while (file >= 0 && bytes != NULL &&
           (got = read(file, bytes + size, INPUT_LIMIT + 1 - size)) > 0)
        if ((size += (size_t)got) > INPUT_LIMIT)
            fail("%s is over 1 MiB, which no key is", name);
    if (got < 0)
        fail("cannot read %s: %s", name, strerror(errno));
    if (path != NULL)
        close(file);
    return (kummer_span){bytes, size};
}

/* Where output goes: a descriptor that the shell opened, or else a path that is no link. */
typedef struct destination {
    int descriptor;
    char path[PATH_MAX];
} destination;

/* Follows links one at a time: the last may dangle, and /dev/stderr leads to a descriptor. */
static destination locate(const char *path)
{
    destination at = {.descriptor = path == NULL ? STDOUT_FILENO : -1};
    char descriptors[PATH_MAX] = "", folder[PATH_MAX], copy[PATH_MAX], target[PATH_MAX];

    if (path == NULL)
        return at;
    if (realpath("/proc/self/fd", descriptors) == NULL)
        descriptors[0] = '\0';
    int size = snprintf(at.path, sizeof at.path, "%s", path);

    for (int links = 0; size < PATH_MAX && links <= LINK_LIMIT; links++) {
        const ssize_t length = readlink(at.path, target, sizeof target - 1);

        if (length < 0 || realpath(dirname(memcpy(copy, at.path, sizeof copy)), folder) == NULL)
            return at;
        if (strcmp(folder, descriptors) == 0) {
            at.descriptor = (int)strtol(basename(at.path), NULL, 10);
            return at;
        }
        target[length] = '\0';
        size = snprintf(at.path, sizeof at.path, "%s/%s", target[0] == '/' ? "" : folder, target);
    }
    fail("cannot write %s: %s", path, strerror(size < PATH_MAX ? ELOOP : ENAMETOOLONG));
}

char *file_to_be_replaced(const char *output)
{
    const destination to = locate(output);
    struct stat old;

    return to.descriptor < 0 && stat(to.path, &old) == 0 && S_ISREG(old.st_mode)
               ? text_of("%s", to.path)
               : NULL;
}

static bool write_all(int file, kummer_span contents)
{
    for (size_t done = 0; done < contents.size;) {
        const ssize_t written = write(file, contents.bytes + done, contents.size - done);

        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

/* A pipe, a device, or a file that the shell opened. */
static bool write_in_place(int file, kummer_span contents, bool secret)
{
    struct stat status;

    return file >= 0 && fstat(file, &status) == 0 &&
           (!secret || !S_ISREG(status.st_mode) || fchmod(file, 0600) == 0) &&
           write_all(file, contents);
}

/* A file's owner may be unable to keep its group, which is then no reason to fail. */
static bool take_over_permissions(int file, const struct stat *old, bool secret)
{
    const mode_t mask = umask(077);
    const mode_t mode = old != NULL ? old->st_mode & 0777 : 0666 & ~mask;

    if (old != NULL && fchown(file, old->st_uid, old->st_gid) != 0 && old->st_uid != geteuid())
        return false;
    return fchmod(file, secret ? 0600 : mode) == 0;
}

/* The new file takes the old one's place, if there is one, only once it is whole and on the disk.
 */
static bool replace(const char *path, const struct stat *old, kummer_span contents, bool secret)
{
    char temporary[PATH_MAX + sizeof ".XXXXXX"];

    snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
    const int file = mkstemp(temporary);

    if (file < 0)
        return false;
    if (take_over_permissions(file, old, secret) && write_all(file, contents) && fsync(file) == 0 &&
        close(file) == 0 && rename(temporary, path) == 0)
        return true;
    const int cause = errno;

    unlink(temporary);
    errno = cause;
    return false;
}

void write_file(const char *path, kummer_span contents, bool secret)
{
    const destination to = locate(path);
    struct stat old;
    bool written;

    signal(SIGXFSZ, SIG_IGN); /* so that we live to remove the temporary file */
    if (to.descriptor >= 0)
        written = write_in_place(to.descriptor, contents, secret);
    else if (stat(to.path, &old) != 0)
        written = replace(to.path, NULL, contents, secret);
    else if (S_ISREG(old.st_mode))
        written = replace(to.path, &old, contents, secret);
    else
        written = write_in_place(open(to.path, O_WRONLY), contents, secret);
    if (!written)
        fail("cannot write %s: %s", path != NULL ? path : "standard output", strerror(errno));
}
