/*
 * Starts a pair of workers, and gives them turns. Each runs under KUMMER_TRACE, so the provider
 * itself says what it served, in the very process that was timed.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gain.h"
#include "timing/job.h"

#define TRACE_PREFIX "kummer: "
enum {
    LEAST_ROUNDS = 3
};

typedef struct worker {
    pid_t process;
    int socket, log; /* its standard input and standard error */
    answer best;
    /* Once it has stopped: */
    int status;
    char *trace, *complaint;
} worker;

static bool send_all(const worker *to, const void *bytes, size_t size)
{
    return send(to->socket, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

static _Noreturn void become_worker(const subject *what, contender who, int socket, int log)
{
    const char *const kind = what->is_handshake ? HANDSHAKES : SIGNATURES;

    if (dup2(socket, STDIN_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0 &&
        setenv("OPENSSL_CONF", what->configurations[who], 1) == 0 &&
        setenv("KUMMER_TRACE", "1", 1) == 0)
        execl("/proc/self/exe", "kummer", "gain", WORKER_OPTION, kind, what->groups[who], NULL);
    fprintf(stderr, "cannot start a worker: %s\n", strerror(errno));
    _exit(EXIT_FAILURE);
}

static worker start(const subject *what, contender who)
{
    worker started = {.log = memfd_create("log", MFD_CLOEXEC)};
    int pair[2];

    if (started.log < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0 ||
        (started.process = fork()) < 0)
        fail("cannot start a worker: %s", strerror(errno));
    if (started.process == 0)
        become_worker(what, who, pair[1], started.log);
    close(pair[1]);
    started.socket = pair[0];

    BIO *packed = pack_credentials(what->credentials);
    char *bytes;
    const size_t size = (size_t)BIO_get_mem_data(packed, &bytes);

    /* If it has died already, its first turn will tell. */
    if (send_all(&started, &size, sizeof size))
        send_all(&started, bytes, size);
    BIO_free(packed);
    return started;
}

static bool take_turn(worker *self)
{
    return send_all(self, "", 1) &&
           recv(self->socket, &self->best, sizeof self->best, MSG_WAITALL) == sizeof self->best;
}

static void append(char **text, const char *line)
{
    char *longer = text_of("%s%s", *text, line);

    free(*text);
    *text = longer;
}

static const char *after(const char *prefix, const char *line)
{
    return strncmp(line, prefix, strlen(prefix)) == 0 ? line + strlen(prefix) : NULL;
}

/* Sorts its standard error into the provider's lines and the rest. Imports are not timed. */
static void read_log(worker *self)
{
    FILE *log = fdopen(self->log, "r");
    char *line = NULL;
    const char *rest;

    if (log == NULL || fseek(log, 0, SEEK_SET) != 0)
        fail("cannot read a worker's messages: %s", strerror(errno));
    self->trace = text_of("%s", "");
    self->complaint = text_of("%s", "");
    for (size_t room = 0; getline(&line, &room, log) > 0;) {
        if ((rest = after(TRACE_PREFIX, line)) == NULL || strstr(rest, " kernel=") == NULL)
            append(&self->complaint, (rest = after("kummer gain: ", line)) != NULL ? rest : line);
        else if (strstr(rest, " import ") == NULL)
            append(&self->trace, rest);
    }
    self->complaint[strcspn(self->complaint, "\n")] = '\0';
    free(line);
    fclose(log);
}

static void stop(worker *self)
{
    int status = 0;

    close(self->socket);
    waitpid(self->process, &status, 0);
    read_log(self);
    self->status = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
    if (WIFSIGNALED(status))
        append(&self->complaint, strsignal(WTERMSIG(status)));
}

static void release(worker *self)
{
    free(self->trace);
    free(self->complaint);
}

/* One handshake or signature, to learn how a worker would end. */
static worker probe(subject *what, contender who)
{
    worker tried = start(what, who);

    take_turn(&tried);
    stop(&tried);
    memcpy(what->protocol, tried.best.protocol, NAME_ROOM);
    memcpy(what->negotiated[who], tried.best.group, NAME_ROOM);
    return tried;
}

/* A group that OpenSSL lacks may be one of ours, which then meets the standard one of its kind. */
static void take_for_new_group(subject *what)
{
    what->configurations[WITH] = configuration_for(WITH_TLS);
    what->groups[WITHOUT] =
        strcasestr(what->groups[WITH], "MLKEM") != NULL ? "X25519MLKEM768" : "X25519";
}

static bool is_able(const subject *what, contender who, worker *tried)
{
    const bool unknown_group = tried->status == UNKNOWN_GROUP_STATUS;

    if (unknown_group) {
        append(&tried->complaint, "neither this OpenSSL nor kummer has the TLS group ");
        append(&tried->complaint, what->groups[WITH]);
    } else if (tried->status != 0 && who == WITH) {
        fail("with kummer, %s", tried->complaint);
    }
    if (tried->status != 0 && !(unknown_group ? what->optional_group : what->optional_key))
        fail("%s", tried->complaint);
    if (tried->status != 0) {
        char *title = title_of(what);

        remark("left out: %s: %s", title, tried->complaint);
        free(title);
    }
    release(tried);
    return tried->status == 0;
}

bool prepare_subject(subject *what)
{
    worker tried = probe(what, WITHOUT);

    if (tried.status == UNKNOWN_GROUP_STATUS) {
        release(&tried);
        take_for_new_group(what);
        tried = probe(what, WITHOUT);
    }
    if (!is_able(what, WITHOUT, &tried))
        return false;
    tried = probe(what, WITH);
    return is_able(what, WITH, &tried);
}

void run_trial(subject *what, size_t number, double deadline)
{
    worker pair[] = {start(what, WITHOUT), start(what, WITH)};
    bool going = true;

    for (int round = 0; going && (round < LEAST_ROUNDS || now() < deadline); round++)
        going = take_turn(&pair[WITHOUT]) && take_turn(&pair[WITH]);
    for (contender who = WITHOUT; who < CONTENDERS; who++) {
        stop(&pair[who]);
        if (pair[who].status != 0)
            fail("a worker stopped: %s", pair[who].complaint);
        for (int i = 0; i < OPERATIONS; i++)
            what->trials[i][number].seconds[who] = pair[who].best.seconds[i];
    }
    if (!going)
        fail("a worker stopped early");
    if (*pair[WITHOUT].trace != '\0')
        fail("kummer runs even under %s, so there is nothing to compare it with",
             what->configurations[WITHOUT]);
    free(what->trace);
    what->trace = text_of("%s", pair[WITH].trace);
    release(&pair[WITHOUT]);
    release(&pair[WITH]);
}
