/* Reading a whole file, and replacing one so that it is never half written. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <linux/limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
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
            fail("%s is over 1 MiB, which no key or configuration is", name);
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

/* Who may read the new file. */
typedef enum readers {
    AS_USUAL,
    ONLY_THE_OWNER,
    EVERYONE,
    EXACTLY_AS_BEFORE
} readers;

/* Access control lists and SELinux's labels are among them. A signature would be the old text's. */
static bool take_over_attributes(int file, const char *old_path)
{
    static char names[XATTR_LIST_MAX], value[XATTR_SIZE_MAX];
    const ssize_t end = listxattr(old_path, names, sizeof names);

    if (end < 0)
        return errno == ENOTSUP;
    fremovexattr(file, "system.posix_acl_access"); /* which the folder may have handed down */
    for (const char *name = names; name < names + end; name += strlen(name) + 1) {
        const ssize_t size = getxattr(old_path, name, value, sizeof value);

        if (strcmp(name, "security.ima") != 0 && strcmp(name, "security.evm") != 0 &&
            (size < 0 || fsetxattr(file, name, value, (size_t)size, 0) != 0))
            return false;
    }
    return true;
}

static bool set_permissions(int file, const char *path, const struct stat *old, readers who)
{
    const mode_t mask = umask(0);

    umask(mask);
    if (old == NULL)
        return fchmod(file, who == ONLY_THE_OWNER ? 0600
                            : who == EVERYONE     ? 0644
                                                  : 0666 & ~mask) == 0;
    const bool has_owner = fchown(file, old->st_uid, old->st_gid) == 0;

    if (who == EXACTLY_AS_BEFORE)
        return has_owner && take_over_attributes(file, path) &&
               fchmod(file, old->st_mode & 07777) == 0;
    /* A file's owner may be unable to keep its group, which is then no reason to fail. */
    return (has_owner || old->st_uid == geteuid()) &&
           fchmod(file, who == ONLY_THE_OWNER ? 0600 : old->st_mode & 0777) == 0;
}

/* The new file takes the place of any old one only once it is whole and on the disk. */
static bool replace(const char *path, const struct stat *old, kummer_span contents, readers who)
{
    char temporary[PATH_MAX + sizeof ".XXXXXX"];
    sigset_t all, before;

    snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
    /* We must live to remove the temporary file, also after writing more than the limit allows. */
    void (*on_limit)(int) = signal(SIGXFSZ, SIG_IGN);
    sigfillset(&all);
    sigdelset(&all, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &all, &before);

    const int file = mkstemp(temporary);
    const bool done = file >= 0 && write_all(file, contents) &&
                      set_permissions(file, path, old, who) && fsync(file) == 0 &&
                      close(file) == 0 && rename(temporary, path) == 0;
    const int cause = errno;

    if (file >= 0 && !done)
        unlink(temporary);
    sigprocmask(SIG_SETMASK, &before, NULL);
    signal(SIGXFSZ, on_limit);
    errno = cause;
    return done;
}

void write_file(const char *path, kummer_span contents, bool secret)
{
    const destination to = locate(path);
    const readers who = secret ? ONLY_THE_OWNER : AS_USUAL;
    struct stat old;
    bool written;

    signal(SIGXFSZ, SIG_IGN); /* so that the failure has a message */
    if (to.descriptor >= 0)
        written = write_in_place(to.descriptor, contents, secret);
    else if (stat(to.path, &old) != 0)
        written = replace(to.path, NULL, contents, who);
    else if (S_ISREG(old.st_mode))
        written = replace(to.path, &old, contents, who);
    else
        written = write_in_place(open(to.path, O_WRONLY), contents, secret);
    if (!written)
        fail("cannot write %s: %s", path != NULL ? path : "standard output", strerror(errno));
}

static kummer_span span_of(const char *text)
{
    return (kummer_span){(const uint8_t *)text, strlen(text)};
}

bool create_text_file(const char *path, const char *text, bool secret)
{
    return replace(path, NULL, span_of(text), secret ? ONLY_THE_OWNER : EVERYONE);
}

void edit_text_file(const char *path, const char *text)
{
    const destination to = locate(path);
    struct stat old;

    if (to.descriptor >= 0 || stat(to.path, &old) != 0 || !S_ISREG(old.st_mode))
        fail("%s is not a regular file", path);
    if (old.st_nlink > 1)
        fail("%s has other hard links, which would keep the old text: replace it by a copy of "
             "itself first",
             to.path);
    if (access(to.path, W_OK) != 0 || !replace(to.path, &old, span_of(text), EXACTLY_AS_BEFORE))
        fail("cannot write %s: %s", to.path, strerror(errno));
}

const char *absolute(const char *path)
{
    char folder[PATH_MAX];

    if (*path == '/')
        return path;
    if (getcwd(folder, sizeof folder) == NULL)
        fail("cannot find the current folder: %s", strerror(errno));
    return text_of("%s/%s", folder, path);
}
