#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tool.h"

enum {
    INPUT_LIMIT = 1 << 20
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
    if (size == 0)
        fail("%s is empty", name);
    if (path != NULL)
        close(file);
    return (kummer_span){bytes, size};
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

/* The new file takes the old one's place only once it is whole and on the disk. */
static bool replace(const char *path, kummer_span contents, bool secret)
{
    char resolved[PATH_MAX], temporary[PATH_MAX + sizeof ".XXXXXX"];
    const mode_t mask = umask(077);

    if (realpath(path, resolved) != NULL) /* keeps a symbolic link */
        path = resolved;
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
    const int file = mkstemp(temporary);

    if (file < 0)
        return false;
    if (fchmod(file, secret ? 0600 : 0666 & ~mask) == 0 && write_all(file, contents) &&
        fsync(file) == 0 && close(file) == 0 && rename(temporary, path) == 0)
        return true;
    const int cause = errno;

    unlink(temporary);
    errno = cause;
    return false;
}

void write_file(const char *path, kummer_span contents, bool secret)
{
    struct stat status;
    bool written;

    signal(SIGXFSZ, SIG_IGN); /* so that we live to remove the temporary file */
    if (path == NULL || strcmp(path, "/dev/stdout") == 0)
        written = write_in_place(STDOUT_FILENO, contents, secret);
    else if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        written = write_in_place(open(path, O_WRONLY), contents, secret);
    else
        written = replace(path, contents, secret);
    if (!written)
        fail("cannot write %s: %s", path != NULL ? path : "standard output", strerror(errno));
}

/* Paths are relative to the program, so that an installation may have any prefix. */
static const char *beside_program(const char *in_build, const char *installed)
{
    char folder[PATH_MAX], path[2 * PATH_MAX];
    char *found = NULL;

    if (realpath("/proc/self/exe", folder) == NULL)
        fail("cannot find this program's folder: %s", strerror(errno));
    *strrchr(folder, '/') = '\0';
    for (int i = 0; i < 2 && found == NULL; i++) {
        snprintf(path, sizeof path, "%s/%s", folder, i == 0 ? in_build : installed);
        found = realpath(path, NULL);
    }
    if (found == NULL)
        fail("%s is missing: install kummer again", path);
    return found;
}

const char *own_module(void)
{
    static const char *path;

    return path != NULL ? path : (path = beside_program("kummer.so", INSTALLED_MODULE));
}

const char *own_configuration(void)
{
    static const char *path;

    return path != NULL ? path : (path = beside_program("conf/kummer.cnf", INSTALLED_CONF));
}
