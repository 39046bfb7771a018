/*
 * The process that is timed. It reads $OPENSSL_CONF, and loads its key from PEM, as any program
 * does. Standard input is a socket to the parent, which first sends the credentials and their size.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <openssl/conf.h>
#include <openssl/err.h>

#include "gain.h"
#include "timing/job.h"

enum {
    SIGNATURE_SIZE = 64
};

typedef struct signer {
    EVP_PKEY *key;
    size_t turn;
    uint8_t messages[MESSAGES][MESSAGE_SIZE];
    uint8_t signatures[MESSAGES][SIGNATURE_SIZE];
} signer;

/* Programs keep their key, but set up a context for each signature. */
static bool sign(void *state)
{
    signer *self = state;
    const size_t i = self->turn++ % MESSAGES;
    size_t size = SIGNATURE_SIZE;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    const bool done =
        context != NULL && EVP_DigestSignInit(context, NULL, NULL, NULL, self->key) > 0 &&
        EVP_DigestSign(context, self->signatures[i], &size, self->messages[i], MESSAGE_SIZE) > 0;

    EVP_MD_CTX_free(context);
    return done;
}

static bool verify(void *state)
{
    signer *self = state;
    const size_t i = self->turn++ % MESSAGES;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    const bool done = context != NULL &&
                      EVP_DigestVerifyInit(context, NULL, NULL, NULL, self->key) > 0 &&
                      EVP_DigestVerify(context, self->signatures[i], SIGNATURE_SIZE,
                                       self->messages[i], MESSAGE_SIZE) > 0;

    EVP_MD_CTX_free(context);
    return done;
}

static credentials receive_credentials(void)
{
    size_t size;
    uint8_t *bytes;

    setbuf(stdin, NULL); /* or a buffer would keep a copy of the key */
    if (fread(&size, sizeof size, 1, stdin) != 1 || (bytes = malloc(size)) == NULL ||
        fread(bytes, size, 1, stdin) != 1)
        fail(WORKER_OPTION " is for the command's own use");
    return unpack_credentials((kummer_span){bytes, size});
}

static void serve(job jobs[OPERATIONS], const endpoints *ends)
{
    while (getchar() != EOF) {
        answer best = {0};

        for (int i = 0; i < OPERATIONS; i++) {
            if (time_round(&jobs[i])) {
                best.seconds[i] = jobs[i].seconds;
            } else if (ends != NULL && ends->chain_verdict != X509_V_OK) {
                ERR_clear_error();
                fail("a client refuses this certificate: %s",
                     X509_verify_cert_error_string(ends->chain_verdict));
            } else {
                fail("%s fails", ends != NULL ? "the handshake" : "Ed25519");
            }
        }
        if (ends != NULL) {
            snprintf(best.protocol, sizeof best.protocol, "%s", ends->protocol);
            snprintf(best.group, sizeof best.group, "%s", ends->group ? ends->group : "no group");
        }
        if (write(STDIN_FILENO, &best, sizeof best) != sizeof best)
            return;
    }
}

static int time_handshakes(const credentials *server, const char *group)
{
    endpoints ends = {0};
    job jobs[] = {{.run = run_handshake, .state = &ends, .stopwatch = &ends.spent[CLIENT]},
                  {.run = run_handshake, .state = &ends, .stopwatch = &ends.spent[SERVER]}};

    if (!open_endpoints(&ends, NULL, server))
        fail("this host's OpenSSL will not serve this certificate");
    const bool known = group == NULL || set_groups(&ends, group);

    ERR_clear_error();
    if (known)
        serve(jobs, &ends);
    close_endpoints(&ends);
    return known ? EXIT_SUCCESS : UNKNOWN_GROUP_STATUS;
}

static int time_signatures(EVP_PKEY *key)
{
    signer state = {.key = key};
    job jobs[] = {{.run = sign, .state = &state}, {.run = verify, .state = &state}};

    for (int i = 0; i < MESSAGES; i++)
        state.messages[i][0] = (uint8_t)i;
    if (!run_job(&jobs[0], MESSAGES))
        fail("Ed25519 fails");
    serve(jobs, NULL);
    return EXIT_SUCCESS;
}

int work(const char *kind, const char *group)
{
    /* With the flags that OpenSSL uses when it loads the file by itself. */
    CONF_modules_load_file(NULL, NULL,
                           CONF_MFLAGS_DEFAULT_SECTION | CONF_MFLAGS_IGNORE_MISSING_FILE |
                               CONF_MFLAGS_IGNORE_RETURN_CODES);
    ERR_clear_error();
    credentials held = receive_credentials();
    const int status =
        strcmp(kind, HANDSHAKES) == 0 ? time_handshakes(&held, group) : time_signatures(held.key);

    free_credentials(&held);
    return status;
}
