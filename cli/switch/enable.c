/* kummer enable and kummer disable: edit OpenSSL's configuration file. */
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <openssl/x509.h>

#include "switch.h"

#define TAG "enable"
/* The exit status by which the package's prerm knows that removal would break TLS. */
#define STILL_NEEDED 3

static const char enable_usage[] =
    "Usage: kummer enable [--with W] [--config FILE]\n"
    "Adds kummer to OpenSSL's configuration, and keeps all else in it. Programs that start\n"
    "afterwards get it. Doing it again changes nothing, unless --with differs.\n";

static const char disable_usage[] =
    "Usage: kummer disable [--config FILE]\n"
    "Takes out the lines that `kummer enable` added, and keeps any edits made since.\n";

static const char *file_named(options given)
{
    const char *file = given.config != NULL ? given.config : default_configuration();
    struct stat status;

    if (given.rest[0] != NULL)
        fail("unexpected \"%s\"; a file's name goes after --config", given.rest[0]);
    if (stat(file, &status) != 0)
        fail("cannot read \"%s\": %s", file, strerror(errno));
    if (!S_ISREG(status.st_mode))
        fail("%s is not a regular file", file);
    return file;
}

/* As when Groups has come to name one of ours. OpenSSL would drop the other settings, or stop. */
static bool breaks_tls(const char *old, const char *new)
{
    return *survey_of(new, "openssl_conf").of[TLS_ERROR] != '\0' &&
           *survey_of(old, "openssl_conf").of[TLS_ERROR] == '\0';
}

/* Every program loads what the system's file names, those that run as root too. */
static void refuse_a_users_module(const char *file)
{
    const char *system = text_of("%s/openssl.cnf", X509_get_default_cert_area());
    struct stat edited, status;

    if (stat(file, &edited) != 0 || stat(system, &status) != 0 || edited.st_dev != status.st_dev ||
        edited.st_ino != status.st_ino)
        return;
    for (char *at = text_of("%s", own_module()); strcmp(at, "/") != 0; at = dirname(at))
        if (stat(at, &status) == 0 && !is_superuser(status.st_uid) &&
            status.st_uid != edited.st_uid)
            fail("the owner of %s could then run code in every program: install kummer first", at);
}

static void commit(const char *file, const char *old, const char *new)
{
    if (strcmp(read_configuration(file), old) != 0)
        fail("%s was edited meanwhile: try again", file);
    edit_text_file(file, new);
}

int enable_command(int argc, char **argv)
{
    const options given = read_options(argc, argv, "wc", enable_usage);
    const char *file = file_named(given), *old = read_configuration(file);
    const char *hosts = without_lines(old, TAG), *new = switched(hosts, file, given.with, TAG);

    if (strcmp(own_lines(old, TAG), own_lines(new, TAG)) == 0) {
        printf("%s has kummer (%s) already.\n", file, offer_names[given.with]);
        finish(true);
    }
    if (strcmp(without_lines(new, TAG), hosts) != 0)
        fail("%s could not be restored to the byte: end its last line first", file);
    if (breaks_tls(old, new))
        fail("the TLS settings in %s need more than --with %s offers", file,
             offer_names[given.with]);
    refuse_a_users_module(file);
    commit(file, old, new);
    printf("%s now has kummer (%s). Restart a program for it to take effect.\n", file,
           offer_names[given.with]);
    finish(true);
}

int disable_command(int argc, char **argv)
{
    const char *file = file_named(read_options(argc, argv, "c", disable_usage));
    const char *old = read_configuration(file), *new = without_lines(old, TAG);

    if (strcmp(old, new) == 0) {
        printf("%s has no line from `kummer enable`.\n", file);
        finish(true);
    }
    if (breaks_tls(old, new)) {
        remark("the TLS settings in %s would fail without kummer: take its groups and signature "
               "schemes out of them first",
               file);
        exit(STILL_NEEDED);
    }
    commit(file, old, new);
    printf("%s no longer has kummer. Restart a program for that to take effect.\n", file);
    finish(true);
}
