/* Finds the files of this installation, or of this build. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/conf.h>

#include "cli.h"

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

const char *default_configuration(void)
{
    static const char *path;

    if (path == NULL && (path = CONF_get1_default_config_file()) == NULL)
        fail("cannot look for OpenSSL's configuration");
    return path;
}
