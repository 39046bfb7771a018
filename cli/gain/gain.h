/*
 * kummer gain. Each subject is timed in several trials. A trial starts two workers, one under the
 * host's configuration and one under that with ours, and gives them turns on one core.
 */
#ifndef GAIN_H
#define GAIN_H

#include "cli.h"
#include "timing/handshake.h"

enum {
    TRIALS = 9,
    OPERATIONS = 2, /* client and server, or signing and verifying */
    NAME_ROOM = 64
};

typedef enum contender {
    WITHOUT,
    WITH,
    CONTENDERS
} contender;

/* One operation's times in one trial, in seconds. */
typedef struct trial {
    double seconds[CONTENDERS];
} trial;

typedef struct subject {
    bool is_handshake;
    bool optional_key, optional_group; /* if the host refuses that, a note takes its place */
    const credentials *credentials;
    const char *groups[CONTENDERS];         /* NULL leaves the choice to the host */
    const char *configurations[CONTENDERS]; /* paths */
    /* The rest is what the trials found. */
    char protocol[NAME_ROOM], negotiated[CONTENDERS][NAME_ROOM];
    char *trace; /* the provider's own account of what it served, a line for each operation */
    trial trials[OPERATIONS][TRIALS];
} subject;

/* credentials.c. The two paths may be the same. */
credentials read_credentials(const char *certificate_path, const char *key_path);
/* `type` is "RSA", "EC" or "ED25519". */
credentials make_credentials(const char *type);
/* The key unencrypted, then the certificates, for a worker; and back. */
BIO *pack_credentials(const credentials *from);
credentials unpack_credentials(kummer_span packed);
void free_credentials(credentials *held);

/* worker.c. A worker answers each byte on its socket with a round of both operations. */
#define WORKER_OPTION "--worker"
#define HANDSHAKES "handshake"
#define SIGNATURES "signature"
enum {
    UNKNOWN_GROUP_STATUS = 3
};
typedef struct answer {
    double seconds[OPERATIONS]; /* the best so far */
    char protocol[NAME_ROOM], group[NAME_ROOM];
} answer;
int work(const char *kind, const char *group);

/* trial.c. Returns false if this host cannot do an optional subject. */
bool prepare_subject(subject *what);
void run_trial(subject *what, size_t number, double deadline);

/* verdict.c */
char *title_of(const subject *what); /* for free() */
void print_table(const subject *subjects, size_t count);
void print_json(const subject *subjects, size_t count);

#endif
