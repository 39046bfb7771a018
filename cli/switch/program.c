/* A program may hold another OpenSSL than ours, as conda's do, with an openssl.cnf of its own. */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "switch.h"

/* The file that execvp() would run, or NULL. */
static char *on_path(const char *program)
{
    char *folders = text_of("%s", getenv("PATH") != NULL ? getenv("PATH") : "/bin:/usr/bin");
    struct stat status;

    if (strchr(program, '/') != NULL)
        return realpath(program, NULL);
    for (const char *folder; (folder = strsep(&folders, ":")) != NULL;) {
        const char *path = text_of("%s/%s", *folder != '\0' ? folder : ".", program);

        if (access(path, X_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            return realpath(path, NULL);
    }
    return NULL;
}

/* The text between `before` and the next `after` in a file, or NULL. */
static char *search(int file, const char *before, const char *after)
{
    struct stat status;
    const size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0), *found = NULL;

    if (bytes != MAP_FAILED) {
        const char *start = memmem(bytes, size, before, strlen(before));
        const char *end = NULL;

        if (start != NULL) {
            start += strlen(before);
            end = memmem(start, (size_t)(bytes + size - start), after, strlen(after));
        }
        found = end != NULL ? text_of("%.*s", (int)(end - start), start) : NULL;
        munmap(bytes, size);
    }
    close(file);
    return found;
}

/* As ldd gives it: "3 => /lib/libcrypto.so.3". */
static char *linked_libcrypto(char *program)
{
    const int listing = memfd_create("ldd", 0);
    char *const command[] = {"ldd", program, NULL};
    posix_spawn_file_actions_t actions;
    pid_t child;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, listing, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, listing, STDERR_FILENO);
    if (posix_spawn(&child, "/usr/bin/ldd", &actions, NULL, command, environ) == 0)
        waitpid(child, NULL, 0);
    posix_spawn_file_actions_destroy(&actions);
    return search(listing, "\tlibcrypto.so.", " (0x");
}

const char *configuration_of_program(const char *program)
{
    char *path = on_path(program);
    const char *linked = path != NULL ? linked_libcrypto(path) : NULL;
    const char *library = linked != NULL ? strchr(linked, '/') : path;

    if (linked != NULL && strncmp(linked, "1.", 2) == 0)
        return NULL;
    if (getenv("OPENSSL_CONF") != NULL || library == NULL)
        return default_configuration();
    /* Each libcrypto holds the text that `openssl version -d` prints. */
    const char *folder = search(open(library, O_RDONLY | O_NONBLOCK), "OPENSSLDIR: \"/", "\"");

    const char *file = folder != NULL ? text_of("/%s/openssl.cnf", folder) : NULL;

    /* If it has no file, the system's policy must still reach the programs that it starts. */
    return file != NULL && access(file, F_OK) == 0 ? file : default_configuration();
}
