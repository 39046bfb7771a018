/* Jobs that go through kummer.h: one kernel at a time, and the batches, which EVP does not have. */
#include <stdio.h>
#include <string.h>

#include <openssl/rand.h>

#include "bench.h"

typedef struct library_state {
    kummer_algorithm algorithm;
    kummer_kernel kernels[3];
    kummer_hash hash;
    kummer_signing_key signing_key;
    kummer_verifying_key verifying_key;
    size_t turn;
    uint8_t point[2 * KUMMER_MAX_KEY_SIZE];
    uint8_t messages[MESSAGES][MESSAGE_SIZE];
    uint8_t signatures[MESSAGES][KUMMER_MAX_SIGNATURE_SIZE];
    uint8_t private_keys[BATCH_SIZE * KUMMER_MAX_KEY_SIZE];
    uint8_t peers[BATCH_SIZE * KUMMER_MAX_KEY_SIZE];
    uint8_t output[BATCH_SIZE * KUMMER_MAX_KEY_SIZE];
    kummer_status statuses[BATCH_SIZE];
} library_state;

typedef struct hasher {
    EVP_MD *md;
    EVP_MD_CTX *context;
} hasher;

static int digest(void *opaque, uint8_t out[64], const kummer_span *parts, size_t count)
{
    const hasher *with = opaque;
    int done = EVP_DigestInit_ex2(with->context, with->md, NULL);

    for (size_t i = 0; i < count; i++)
        done = done && EVP_DigestUpdate(with->context, parts[i].bytes, parts[i].size);
    if (EVP_MD_get_flags(with->md) & EVP_MD_FLAG_XOF)
        return done && EVP_DigestFinalXOF(with->context, out, 64);
    return done && EVP_DigestFinal_ex(with->context, out, NULL);
}

static bool public_key(void *opaque)
{
    library_state *s = opaque;

    return kummer_public_key(&s->algorithm, s->output, s->private_keys) == KUMMER_OK;
}

static bool shared_secret(void *opaque)
{
    library_state *s = opaque;

    return kummer_shared_secret(&s->algorithm, s->output, s->private_keys, s->peers) == KUMMER_OK;
}

static bool check_peer(void *opaque)
{
    const library_state *s = opaque;

    return kummer_check_peer_vartime(&s->algorithm, s->peers) == KUMMER_OK;
}

static bool public_key_batch(void *opaque)
{
    library_state *s = opaque;

    return kummer_public_key_batch(&s->algorithm, s->output, s->statuses, s->private_keys,
                                   BATCH_SIZE) == KUMMER_OK;
}

static bool shared_secret_batch(void *opaque)
{
    library_state *s = opaque;

    return kummer_shared_secret_batch(&s->algorithm, s->output, s->statuses, s->private_keys,
                                      s->peers, BATCH_SIZE) == KUMMER_OK;
}

static bool legendre_multiply(void *opaque)
{
    library_state *s = opaque;

    return kummer_legendre_multiply(&s->algorithm, s->output, s->private_keys, s->point) ==
           KUMMER_OK;
}

static bool signing_key_init(void *opaque)
{
    library_state *s = opaque;
    kummer_status status =
        kummer_signing_key_init(&s->signing_key, &s->algorithm, s->private_keys, &s->hash);

    memcpy(s->output, s->signing_key.public_key, s->algorithm.public_size);
    return status == KUMMER_OK;
}

static bool sign(void *opaque)
{
    library_state *s = opaque;
    const kummer_span message = {s->messages[s->turn++ % MESSAGES], MESSAGE_SIZE};

    return kummer_sign(&s->signing_key, s->output, message, &s->hash) == KUMMER_OK;
}

static bool verifying_key_init(void *opaque)
{
    library_state *s = opaque;

    return kummer_verifying_key_init_vartime(&s->verifying_key, &s->algorithm,
                                             s->signing_key.public_key) == KUMMER_OK;
}

static bool verify(void *opaque)
{
    library_state *s = opaque;
    const size_t i = s->turn++ % MESSAGES;
    const kummer_span signature = {s->signatures[i], s->algorithm.signature_size};
    const kummer_span message = {s->messages[i], MESSAGE_SIZE};

    return kummer_verify_vartime(&s->verifying_key, signature, message, &s->hash) == KUMMER_OK;
}

typedef struct operation {
    const char *name;
    size_t member; /* of kummer_kernel */
    bool (*run)(void *);
    bool (*twin)(void *); /* what gives a batch's first item, one at a time */
} operation;

#define MEMBER(name) offsetof(kummer_kernel, name)
static const operation operations[] = {
    {"keygen", MEMBER(public_key), public_key, NULL},
    {"derive", MEMBER(shared_secret), shared_secret, NULL},
    {"check-peer", MEMBER(check_peer_vartime), check_peer, NULL},
    {"keygen-batch", MEMBER(public_key_batch), public_key_batch, public_key},
    {"derive-batch", MEMBER(shared_secret_batch), shared_secret_batch, shared_secret},
    {"legendre", MEMBER(legendre_multiply), legendre_multiply, NULL},
    {"keygen", MEMBER(signing_key_init), signing_key_init, NULL},
    {"sign", MEMBER(sign), sign, NULL},
    {"verify-init", MEMBER(verifying_key_init_vartime), verifying_key_init, NULL},
    {"verify", MEMBER(verify_vartime), verify, NULL},
};
#define OPERATIONS_END (operations + sizeof operations / sizeof operations[0])

static bool has(const kummer_kernel *kernel, const operation *op)
{
    void (*function)(void);

    memcpy(&function, (const char *)kernel + op->member, sizeof function);
    return function != NULL;
}

/* A copy of `inputs` whose calls go to `kernel`, or to the usual choice if that is NULL. */
static library_state *state_for(const library_state *inputs, const kummer_kernel *kernel)
{
    library_state *s = memcpy(allocate(sizeof *s), inputs, sizeof *s);

    if (kernel != NULL) {
        s->kernels[0] = inputs->algorithm.kernels[0];
        s->kernels[1] = *kernel;
        s->algorithm.kernels = s->kernels;
    }
    if (s->algorithm.signature_size != 0)
        REQUIRE(signing_key_init(s) && verifying_key_init(s));
    s->turn = 0;
    memset(s->output, 0, sizeof s->output);
    return s;
}

static void make_signatures(library_state *s)
{
    hasher *with = allocate(sizeof *with);

    with->md = EVP_MD_fetch(NULL, s->algorithm.digest, NULL);
    with->context = EVP_MD_CTX_new();
    s->hash = (kummer_hash){digest, with};
    REQUIRE(with->md != NULL && with->context != NULL && signing_key_init(s));
    for (int i = 0; i < MESSAGES; i++) {
        REQUIRE(sign(s));
        memcpy(s->signatures[i], s->output, sizeof s->signatures[i]);
    }
}

static const library_state *make_inputs(const kummer_algorithm *algorithm)
{
    library_state *s = allocate(sizeof *s);

    s->algorithm = *algorithm;
    REQUIRE(RAND_bytes(s->private_keys, sizeof s->private_keys) > 0 &&
            RAND_bytes(&s->messages[0][0], sizeof s->messages) > 0);
    if (algorithm->signature_size != 0) {
        make_signatures(s);
        return s;
    }
    /* The time of a constant-time batch does not depend on its peers, so one serves for all. */
    REQUIRE(public_key(s));
    for (size_t i = 0; i < BATCH_SIZE; i++)
        memcpy(s->peers + i * algorithm->public_size, s->output, algorithm->public_size);
    if (algorithm->kernels[0].legendre_from_line != NULL)
        REQUIRE(kummer_legendre_from_line(algorithm, s->point, s->peers, 0) == KUMMER_OK);
    return s;
}

static void add(job_list *list, const operation *op, library_state *state, const char *code,
                kummer_backend backend)
{
    add_job(list, (job){.algorithm = state->algorithm.name,
                        .operation = op->name,
                        .code = code,
                        .backend = kummer_backend_names[backend],
                        .run = op->run,
                        .state = state,
                        .items = op->twin != NULL ? BATCH_SIZE : 1});
}

/* A glance, so that nobody tunes a broken kernel. The tests do the real comparing. */
static bool agrees_with_portable(const operation *op, library_state *state,
                                 const library_state *inputs)
{
    library_state *portable = state_for(inputs, inputs->algorithm.kernels);

    return op->run(state) && (op->twin != NULL ? op->twin : op->run)(portable) &&
           memcmp(state->output, portable->output, inputs->algorithm.public_size) == 0;
}

bool add_kernel_jobs(job_list *list, const selection *wanted, const kummer_algorithm *algorithm)
{
    bool right = true;

    if (algorithm->kernels[0].name == NULL)
        return right;
    const library_state *inputs = make_inputs(algorithm);

    for (const operation *op = operations; op < OPERATIONS_END; op++) {
        for (const kummer_kernel *kernel = algorithm->kernels; kernel->name != NULL; kernel++) {
            if (!has(kernel, op) || kernel->backend > kummer_active_backend() ||
                !listed(wanted->operations, op->name) || !listed(wanted->kernels, kernel->name) ||
                !listed(wanted->backends, kummer_backend_names[kernel->backend]))
                continue;
            library_state *state = state_for(inputs, kernel);

            if (!agrees_with_portable(op, state, inputs)) {
                fprintf(stderr, "kummer-bench: %s %s: the kernel %s gives a wrong result\n",
                        algorithm->name, op->name, kernel->name);
                right = false;
            }
            add(list, op, state, kernel->name, kernel->backend);
        }
    }
    return right;
}

void add_batch_jobs(job_list *list, const selection *wanted, const kummer_algorithm *algorithm)
{
    for (const operation *op = operations; op < OPERATIONS_END; op++)
        if (op->twin != NULL && algorithm->signature_size == 0 &&
            listed(wanted->operations, op->name))
            add(list, op, state_for(make_inputs(algorithm), NULL), "kummer",
                kummer_active_backend());
}
