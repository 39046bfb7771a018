/* Jobs that go through kummer.h: one kernel at a time, and the batches, which EVP does not have. */
#include <stdio.h>
#include <string.h>

#include <openssl/rand.h>

#include "bench.h"

enum {
    WIDEST_PASS = 512 /* BBK251 has an item in each bit of a vector */
};

/* A signature under each of many keys. */
typedef struct signed_batch {
    kummer_verifying_key keys[BATCH_SIZE];
    uint8_t signatures[BATCH_SIZE][KUMMER_MAX_SIGNATURE_SIZE];
    kummer_signed_message items[BATCH_SIZE];
} signed_batch;

typedef struct library_state {
    kummer_algorithm algorithm;
    kummer_hash hash;
    kummer_signing_key signing_key;
    kummer_verifying_key verifying_key;
    signed_batch *batch; /* made at its first use */
    size_t count;        /* of a batch of keys or secrets */
    size_t turn;
    uint8_t point[2 * KUMMER_MAX_KEY_SIZE];
    uint8_t messages[MESSAGES][MESSAGE_SIZE];
    uint8_t signatures[MESSAGES][KUMMER_MAX_SIGNATURE_SIZE];
    uint8_t private_keys[WIDEST_PASS * KUMMER_MAX_KEY_SIZE];
    uint8_t peers[WIDEST_PASS * KUMMER_MAX_KEY_SIZE];
    uint8_t output[WIDEST_PASS * KUMMER_MAX_KEY_SIZE];
    kummer_status statuses[WIDEST_PASS];
} library_state;

typedef struct hasher {
    EVP_MD *md;
    EVP_MD_CTX *context;
    size_t size;
} hasher;

static int digest(void *opaque, uint8_t *out, const kummer_span *parts, size_t count)
{
    const hasher *with = opaque;
    int done = EVP_DigestInit_ex2(with->context, with->md, NULL);

    for (size_t i = 0; i < count; i++)
        done = done && EVP_DigestUpdate(with->context, parts[i].bytes, parts[i].size);
    if (EVP_MD_get_flags(with->md) & EVP_MD_FLAG_XOF)
        return done && EVP_DigestFinalXOF(with->context, out, with->size);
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
                                   s->count) == KUMMER_OK;
}

static bool shared_secret_batch(void *opaque)
{
    library_state *s = opaque;

    return kummer_shared_secret_batch(&s->algorithm, s->output, s->statuses, s->private_keys,
                                      s->peers, s->count) == KUMMER_OK;
}

static bool point_multiply(void *opaque)
{
    library_state *s = opaque;

    return kummer_point_multiply(&s->algorithm, s->output, s->private_keys, s->point) == KUMMER_OK;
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

static signed_batch *sign_batch(library_state *s)
{
    signed_batch *batch = allocate(sizeof *batch);
    kummer_signing_key signer;

    for (size_t i = 0; i < BATCH_SIZE; i++) {
        const kummer_span message = {s->messages[i % MESSAGES], MESSAGE_SIZE};
        const uint8_t *private_key = s->private_keys + i * s->algorithm.private_size;

        REQUIRE(
            !kummer_signing_key_init(&signer, &s->algorithm, private_key, &s->hash) &&
            !kummer_sign(&signer, batch->signatures[i], message, &s->hash) &&
            !kummer_verifying_key_init_vartime(&batch->keys[i], &s->algorithm, signer.public_key));
        batch->items[i] = (kummer_signed_message){
            &batch->keys[i], {batch->signatures[i], s->algorithm.signature_size}, message};
    }
    return batch;
}

static bool verify_batch(void *opaque)
{
    library_state *s = opaque;

    if (s->batch == NULL)
        s->batch = sign_batch(s);
    return kummer_verify_batch_vartime(&s->algorithm, s->statuses, s->batch->items, BATCH_SIZE,
                                       &s->hash) == KUMMER_OK;
}

typedef struct operation {
    const char *name;
    kummer_operation served;
    bool (*run)(void *);
    bool (*twin)(void *); /* what gives a batch's first item, one at a time */
} operation;

static const operation operations[] = {
    {"keygen", KUMMER_PUBLIC_KEY, public_key, NULL},
    {"derive", KUMMER_SHARED_SECRET, shared_secret, NULL},
    {"check-peer", KUMMER_CHECK_PEER, check_peer, NULL},
    {"keygen-batch", KUMMER_PUBLIC_KEY_BATCH, public_key_batch, public_key},
    {"derive-batch", KUMMER_SHARED_SECRET_BATCH, shared_secret_batch, shared_secret},
    {"point", KUMMER_POINT_MULTIPLY, point_multiply, NULL},
    {"keygen", KUMMER_SIGNING_KEY_INIT, signing_key_init, NULL},
    {"sign", KUMMER_SIGN, sign, NULL},
    {"verify-init", KUMMER_VERIFYING_KEY_INIT, verifying_key_init, NULL},
    {"verify", KUMMER_VERIFY, verify, NULL},
    {"verify-batch", KUMMER_VERIFY_BATCH, verify_batch, verify},
};
#define OPERATIONS_END (operations + sizeof operations / sizeof operations[0])

/* A copy of `inputs` whose calls go to `algorithm`. */
static library_state *state_for(const library_state *inputs, const kummer_algorithm *algorithm)
{
    library_state *s = memcpy(allocate(sizeof *s), inputs, sizeof *s);

    s->algorithm = *algorithm;
    if (s->algorithm.signature_size != 0)
        REQUIRE(signing_key_init(s) && verifying_key_init(s));
    s->count = BATCH_SIZE;
    s->turn = 0;
    memset(s->output, 0, sizeof s->output);
    return s;
}

static void make_signatures(library_state *s)
{
    hasher *with = allocate(sizeof *with);

    with->md = EVP_MD_fetch(NULL, s->algorithm.digest, NULL);
    with->size = s->algorithm.hash_size;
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
    for (size_t i = 0; i < WIDEST_PASS; i++)
        memcpy(s->peers + i * algorithm->public_size, s->output, algorithm->public_size);
    if (kummer_kernel_name(algorithm, KUMMER_POINT_FROM_KEY) != NULL)
        REQUIRE(kummer_point_from_key(algorithm, s->point, s->peers, 0) == KUMMER_OK);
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
                        .items = op->twin != NULL ? state->count : 1});
}

/* A glance, so that nobody tunes a broken kernel. The tests do the real comparing. */
static bool agrees_with_portable(const operation *op, library_state *state,
                                 const library_state *inputs)
{
    kummer_isolated first;

    REQUIRE(kummer_isolate(&first, &inputs->algorithm, 0));
    library_state *portable = state_for(inputs, &first.algorithm);

    return op->run(state) && (op->twin != NULL ? op->twin : op->run)(portable) &&
           memcmp(state->output, portable->output, inputs->algorithm.public_size) == 0;
}

/* "legendre" is another name for "point". */
static bool is_wanted(const selection *wanted, const operation *op)
{
    return listed(wanted->operations, op->name) ||
           (op->served == KUMMER_POINT_MULTIPLY && listed(wanted->operations, "legendre"));
}

/* A pass takes as long half empty as full. */
static size_t in_full_passes(size_t width)
{
    const size_t count = width > 0 ? (BATCH_SIZE + width - 1) / width * width : BATCH_SIZE;

    REQUIRE(count <= WIDEST_PASS);
    return count;
}

bool add_kernel_jobs(job_list *list, const selection *wanted, const kummer_algorithm *algorithm)
{
    const library_state *inputs = make_inputs(algorithm);
    kummer_isolated kernel;
    bool right = true;

    for (const operation *op = operations; op < OPERATIONS_END; op++) {
        for (size_t i = 0; kummer_isolate(&kernel, algorithm, i); i++) {
            if (!kernel.has[op->served] || !kernel.runs_here || !is_wanted(wanted, op) ||
                !listed(wanted->kernels, kernel.name) ||
                !listed(wanted->backends, kummer_backend_names[kernel.backend]))
                continue;
            library_state *state = state_for(inputs, &kernel.algorithm);

            if (op->served != KUMMER_VERIFY_BATCH)
                state->count = in_full_passes(kernel.batch_maximum);
            if (!agrees_with_portable(op, state, inputs)) {
                fprintf(stderr, "kummer-bench: %s %s: the kernel %s gives a wrong result\n",
                        algorithm->name, op->name, kernel.name);
                right = false;
            }
            add(list, op, state, kernel.name, kernel.backend);
        }
    }
    return right;
}

void add_batch_jobs(job_list *list, const selection *wanted, const kummer_algorithm *algorithm)
{
    for (const operation *op = operations; op < OPERATIONS_END; op++)
        if (op->twin != NULL && (algorithm->signature_size != 0) == (op->twin == verify) &&
            listed(wanted->operations, op->name))
            add(list, op, state_for(make_inputs(algorithm), algorithm), "kummer",
                kummer_active_backend());
}
