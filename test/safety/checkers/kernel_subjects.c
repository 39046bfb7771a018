/* Each operation of each kernel in the tables, through kummer.h. */
#include <string.h>

#include "hash.h"
#include "planted.h"
#include "subject.h"

static const uint8_t message[100] = "a message";

static void require(kummer_status status)
{
    if (status != KUMMER_OK)
        give_up(kummer_status_text(status));
}

static void make_coordinate(const subject *self, uint8_t *coordinate, uint64_t secret)
{
    uint8_t private_key[KUMMER_MAX_KEY_SIZE];

    fill_secret(private_key, sizeof private_key, 1, secret);
    require(kummer_public_key(self->listed, coordinate, private_key));
}

static void make_point(const subject *self, uint8_t *point, uint64_t secret)
{
    make_coordinate(self, point, secret);
    require(kummer_point_from_key(self->listed, point, point, (int)(secret % 2)));
}

static void make_signer(const subject *self, kummer_signing_key *signer, uint64_t secret)
{
    uint8_t private_key[KUMMER_MAX_KEY_SIZE];

    fill_secret(private_key, sizeof private_key, 1, secret);
    require(
        kummer_signing_key_init(signer, &self->algorithm, private_key, TOY_HASH(&self->algorithm)));
}

/* A batch has two bad peers: one that is out of range, and zero. */
static void make_peers(const subject *self)
{
    const size_t size = self->algorithm.public_size;

    make_coordinate(self, self->known.bytes, UINT64_MAX);
    for (size_t i = 1; i < self->count; i++)
        if (i == 1 || i == 2)
            memset(self->known.bytes + i * size, i == 1 ? 0xFF : 0, size);
        else
            memcpy(self->known.bytes + i * size, self->known.bytes, size);
}

/* The signature, and then the public key. */
static void make_signature(const subject *self)
{
    kummer_signing_key signer;

    make_signer(self, &signer, UINT64_MAX);
    require(kummer_sign(&signer, self->known.bytes, (kummer_span){message, sizeof message},
                        TOY_HASH(&self->algorithm)));
    memcpy(self->known.bytes + self->algorithm.signature_size, signer.public_key,
           self->algorithm.public_size);
}

static void set_sizes(subject *self, size_t output, size_t secret, size_t known)
{
    self->output.size = output * self->count;
    self->secret.size = secret * self->count;
    self->known.size = known * self->count;
}

void subject_load(subject *self, uint64_t secret)
{
    const size_t private_size = self->algorithm.private_size, size = self->algorithm.public_size;
    const size_t signature_size = self->algorithm.signature_size;
    uint8_t *bytes = self->secret.bytes;

    fill_secret(bytes, self->operation == KUMMER_POINT_MULTIPLY ? size : private_size, self->count,
                secret);
    switch (self->operation) {
    case KUMMER_PUBLIC_KEY:
    case KUMMER_PUBLIC_KEY_BATCH:
        set_sizes(self, size, private_size, 0);
        break;
    case KUMMER_SHARED_SECRET:
    case KUMMER_SHARED_SECRET_BATCH:
        set_sizes(self, size, private_size, size);
        make_peers(self);
        break;
    case KUMMER_RESPOND:
        set_sizes(self, 2 * size, private_size, size);
        make_peers(self);
        break;
    case KUMMER_SIGNING_KEY_INIT:
        set_sizes(self, sizeof(kummer_signing_key), private_size, 0);
        self->output.is_key = true;
        break;
    case KUMMER_SIGN:
        set_sizes(self, signature_size, sizeof(kummer_signing_key), sizeof message);
        self->secret.is_key = true;
        make_signer(self, (kummer_signing_key *)bytes, secret);
        memcpy(self->known.bytes, message, sizeof message);
        break;
    case KUMMER_POINT_MULTIPLY: /* the scalar, and then the point */
        set_sizes(self, 2 * size, 3 * size, 0);
        make_point(self, bytes + size, secret);
        break;
    case KUMMER_POINT_TO_KEY:
        set_sizes(self, size, 2 * size, 0);
        make_point(self, bytes, secret);
        break;
    case KUMMER_POINT_FROM_KEY: /* the coordinate, and then the parity */
        set_sizes(self, 2 * size, size + 1, 0);
        make_coordinate(self, bytes, secret);
        bytes[size] = secret % 2;
        break;
    case KUMMER_CHECK_PEER:
        set_sizes(self, 0, 0, size);
        make_peers(self);
        break;
    default:
        set_sizes(self, 0, 0, signature_size + size);
        make_signature(self);
    }
    memset(self->output.bytes, 0, self->output.size);
}

void subject_prepare(subject *self)
{
    (void)self;
}

static kummer_status verify(const kummer_algorithm *scheme, const uint8_t *known)
{
    static kummer_verifying_key key;

    require(kummer_verifying_key_init_vartime(&key, scheme, known + scheme->signature_size));
    return kummer_verify_vartime(&key, (kummer_span){known, scheme->signature_size},
                                 (kummer_span){message, sizeof message}, TOY_HASH(scheme));
}

static kummer_status call(subject *self)
{
    const kummer_algorithm *algorithm = &self->algorithm;
    const uint8_t *secret = self->secret.bytes, *known = self->known.bytes;
    uint8_t *out = self->output.bytes;

    switch (self->operation) {
    case KUMMER_PUBLIC_KEY:
        return kummer_public_key(algorithm, out, secret);
    case KUMMER_SHARED_SECRET:
        return kummer_shared_secret(algorithm, out, secret, known);
    case KUMMER_RESPOND:
        return kummer_respond(algorithm, out, out + algorithm->public_size, secret, known);
    case KUMMER_PUBLIC_KEY_BATCH:
        return kummer_public_key_batch(algorithm, out, self->statuses, secret, self->count);
    case KUMMER_SHARED_SECRET_BATCH:
        kummer_shared_secret_batch(algorithm, out, self->statuses, secret, known, self->count);
        return self->statuses[0];
    case KUMMER_SIGNING_KEY_INIT:
        return kummer_signing_key_init((kummer_signing_key *)out, algorithm, secret,
                                       TOY_HASH(algorithm));
    case KUMMER_SIGN:
        return kummer_sign((const kummer_signing_key *)secret, out,
                           (kummer_span){known, self->known.size}, TOY_HASH(algorithm));
    case KUMMER_POINT_MULTIPLY:
        return kummer_point_multiply(algorithm, out, secret, secret + algorithm->public_size);
    case KUMMER_POINT_TO_KEY:
        return kummer_point_to_key(algorithm, out, secret);
    case KUMMER_POINT_FROM_KEY:
        return kummer_point_from_key(algorithm, out, secret, secret[algorithm->public_size]);
    case KUMMER_CHECK_PEER:
        return kummer_check_peer_vartime(algorithm, known);
    case KUMMER_VERIFY_ONCE:
        return kummer_verify_once_vartime(algorithm, known + algorithm->signature_size,
                                          (kummer_span){known, algorithm->signature_size},
                                          (kummer_span){message, sizeof message},
                                          &(kummer_domain){0}, TOY_HASH(algorithm));
    default:
        return verify(algorithm, known);
    }
}

void subject_run(subject *self)
{
    self->succeeded = call(self) == KUMMER_OK;
}

static bool check_alone(const kummer_algorithm *algorithm, const kummer_isolated *kernel,
                        kummer_operation chosen)
{
    static _Alignas(64) uint8_t output[MAX_BYTES], secret[MAX_BYTES], known[MAX_BYTES];
    static subject self;
    const bool is_batch = chosen == KUMMER_PUBLIC_KEY_BATCH || chosen == KUMMER_SHARED_SECRET_BATCH;

    self = (subject){.algorithm = kernel->algorithm,
                     .listed = algorithm,
                     .operation = chosen,
                     .count = is_batch ? batch_items : 1,
                     .output.bytes = output,
                     .secret.bytes = secret,
                     .known.bytes = known};
    subject_load(&self, RANDOM_SECRETS);
    return check(&self);
}

/* Two are first steps of KUMMER_CHECK_PEER and of verify(), and a batch is more of the latter. */
static bool is_a_subject(kummer_operation operation)
{
    return operation != KUMMER_CHECK_ENCODING && operation != KUMMER_VERIFYING_KEY_INIT &&
           operation != KUMMER_VERIFY_BATCH;
}

static bool check_algorithm(const kummer_algorithm *algorithm)
{
    kummer_isolated kernel;
    bool passed = true;

    for (size_t i = 0; kummer_isolate(&kernel, algorithm, i); i++)
        for (kummer_operation each = 0; each < KUMMER_OPERATIONS; each++)
            if (kernel.runs_here && kernel.has[each] && is_a_subject(each) &&
                announce(algorithm->name, kernel.backend, kernel.name,
                         kummer_operation_names[each]))
                passed &= check_alone(algorithm, &kernel, each);
    return passed;
}

bool check_subjects(void)
{
    bool passed = check_algorithm(&planted_faults);

    for (size_t i = 0; kummer_algorithm_at(i) != NULL; i++)
        passed &= check_algorithm(kummer_algorithm_at(i));
    return passed;
}
