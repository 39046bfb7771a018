/* One operation of one kernel, with its inputs: what each checker of the kernels looks at. */
#ifndef SAFETY_SUBJECT_H
#define SAFETY_SUBJECT_H

#include "algorithm.h"

enum {
    MAX_ITEMS = 600,
    MAX_BYTES = MAX_ITEMS * KUMMER_MAX_KEY_SIZE
};

#define OPERATIONS(X)                                                                              \
    X(public_key)                                                                                  \
    X(shared_secret)                                                                               \
    X(public_key_batch)                                                                            \
    X(shared_secret_batch)                                                                         \
    X(signing_key_init)                                                                            \
    X(sign)                                                                                        \
    X(legendre_multiply)                                                                           \
    X(legendre_to_line)                                                                            \
    X(legendre_from_line)                                                                          \
    X(check_peer_vartime)                                                                          \
    X(verify_vartime)

#define OPERATION_CONSTANT(name) OP_##name,
typedef enum operation {
    OPERATIONS(OPERATION_CONSTANT) OPERATION_COUNT
} operation;

typedef struct buffer {
    uint8_t *bytes;
    size_t size;
    bool is_key; /* a prepared key, which is a structure and needs its alignment */
} buffer;

typedef struct subject {
    kummer_algorithm algorithm; /* a copy, whose calls go to kernels[1] */
    kummer_kernel kernels[3];
    const kummer_algorithm *listed;
    operation operation;
    size_t count; /* of items: 1, but for a batch */
    buffer output, secret, known;
    kummer_status status, statuses[MAX_ITEMS];
} subject;

/* The first secrets are extremes, and those from RANDOM_SECRETS on are random. */
enum {
    SPARSE_SECRET,
    DENSE_SECRET,
    RANDOM_SECRETS
};

/* Fills the inputs. The known one is the same for every secret. */
void subject_load(subject *self, uint64_t secret);
/* Calls kummer.h, and does nothing afterwards but set the status. */
void subject_run(subject *self);

/* The number after -r: how many secrets, or measurements, a checker should take. */
extern size_t repeats;
/* Says what was found, in the subject's line of output. Returns `passed`. */
bool verdict(bool passed, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Each checker defines this, and subject.c has main(). */
bool check(subject *self);

/* An algorithm whose kernels have one fault each, after which they are named. */
extern const kummer_algorithm planted_faults;

#endif
