/* kummer run: becomes a program, under the configuration that it would have read plus ours. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "switch.h"

static const char usage[] =
    "Usage: kummer run [--with W] -- PROGRAM [ARGUMENT]...\n"
    "Becomes PROGRAM, under the OpenSSL configuration that it would have read, plus kummer.\n"
    "Its children inherit that, in OPENSSL_CONF. No file of the host's changes.\n"
    "\n"
    "Example:\n"
    "  kummer run -- nginx -g 'daemon off;'\n";

static const char *configuration_over(const char *file, offer with)
{
    struct stat status;
    /* OpenSSL takes an empty name, or a file that does not exist, for an empty file. */
    const bool is_absent = stat(file, &status) != 0 && errno == ENOENT;
    const char *text = is_absent ? "" : read_configuration(file);
    /*
     * Including the file keeps it current, and its secrets in one place. But a pipe can be read
     * only once, and OpenSSL takes a byte order mark only in the outermost file.
     */
    const bool must_copy =
        !is_absent && (!S_ISREG(status.st_mode) || byte_order_mark_size(text) > 0 ||
                       strncmp(file, "/dev/", 5) == 0 || strncmp(file, "/proc/", 6) == 0);

    if (!must_copy && *file != '\0')
        text = text_of(".include %s\n", quoted(absolute(file)));
    return stored(switched(text, file, with, "run"), must_copy && (status.st_mode & S_IROTH) == 0);
}

const char *configuration_for(offer with)
{
    return configuration_over(default_configuration(), with);
}

int run_command(int argc, char **argv)
{
    const options given = read_options(argc, argv, "w", usage);
    const char *program = given.rest[0];

    if (program == NULL)
        fail("name a program, as in `kummer run -- openssl speed ed25519`");
    const char *file = configuration_of_program(program);

    if (file != NULL && setenv("OPENSSL_CONF", configuration_over(file, given.with), 1) != 0)
        fail("out of memory");
    execvp(program, given.rest);
    const int cause = errno;

    remark("cannot run %s: %s", program, strerror(cause));
    exit(cause == ENOENT ? 127 : 126); /* as a shell does */
}
