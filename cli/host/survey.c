/* Runs the probe under a configuration, and reads what it found. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host.h"

const char *const fact_names[] = {
    [LOAD_ERROR] = "the error in loading",
    [FIPS_MODE] = "FIPS mode",
    [PROVIDERS] = "the list of providers",
    [GENERATOR] = "the random generator",
    [DIGESTS] = "the set of digests",
    [CIPHERS] = "the set of ciphers",
    [KEY_TYPES] = "the set of key types",
    [CLAIMED] = "the key types that another provider serves",
    [TLS_ERROR] = "the error in the TLS settings",
    [MIN_PROTOCOL] = "MinProtocol",
    [MAX_PROTOCOL] = "MaxProtocol",
    [MIN_DTLS] = "MinProtocol for DTLS",
    [SECURITY_LEVEL] = "the security level",
    [TLS_OPTIONS] = "the set of TLS options",
    [CIPHER_SUITES] = "the list of cipher suites",
    [SIGNATURE_SCHEMES] = "the list of signature schemes",
    [GROUPS] = "the list of groups",
    [KEY_SHARES] = "the client's first group",
};

bool is_listed(const char *list, const char *item)
{
    return strcasestr(text_of(" %s", list), text_of(" %s ", item)) != NULL;
}

/* Its descriptor lies above those that the child sets up, even if ours are closed. */
static int file_in_memory(const char *text)
{
    const int low = memfd_create("kummer", MFD_CLOEXEC);
    const int file = low >= 0 ? fcntl(low, F_DUPFD_CLOEXEC, PROBE_OUTPUT + 1) : -1;

    if (file < 0 || dprintf(file, "%s", text) < 0)
        fail("cannot make a file in memory: %s", strerror(errno));
    close(low);
    return file;
}

static _Noreturn void become_probe(int configuration, int findings, const char *key)
{
    const int nowhere = open("/dev/null", O_WRONLY);

    unsetenv("KUMMER_TRACE");
    if (dup2(nowhere, STDOUT_FILENO) >= 0 && dup2(nowhere, STDERR_FILENO) >= 0 &&
        dup2(configuration, STDIN_FILENO) >= 0 && dup2(findings, PROBE_OUTPUT) >= 0 &&
        setenv("OPENSSL_CONF", "/proc/self/fd/0", 1) == 0)
        execl("/proc/self/exe", "kummer", PROBE, key, NULL);
    _exit(EXIT_FAILURE);
}

survey survey_of(const char *text, const char *key)
{
    const int configuration = file_in_memory(text), findings = file_in_memory("");
    const pid_t child = fork();
    survey result;

    if (child == 0)
        become_probe(configuration, findings, key);
    if (child < 0)
        fail("cannot start a process: %s", strerror(errno));
    /* There is no status to get if SIGCHLD is ignored, but a child that failed wrote too little. */
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    const kummer_span written = read_file(text_of("/proc/self/fd/%d", findings), "the findings");
    size_t at = 0;

    for (fact each = 0; each < FACT_COUNT; each++) {
        if (at >= written.size)
            fail("a trial of the configuration, in a child process, did not finish");
        result.of[each] = (const char *)written.bytes + at;
        at += strlen(result.of[each]) + 1;
    }
    close(configuration);
    close(findings);
    return result;
}
