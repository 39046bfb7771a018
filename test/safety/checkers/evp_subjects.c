/* Each operation that handles a secret, through EVP and the provider's own object files. */
#include "evp_subjects.h"

#include <string.h>

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/provider.h>

#include "arena.h"
#include "driver.h"

#define OPERATIONS(X)                                                                              \
    X(generate)                                                                                    \
    X(import)                                                                                      \
    X(export)                                                                                      \
    X(sign)                                                                                        \
    X(derive)                                                                                      \
    X(encrypt)                                                                                     \
    X(encapsulate)                                                                                 \
    X(encapsulate_ikme)                                                                            \
    X(decapsulate)                                                                                 \
    X(auth_encapsulate)                                                                            \
    X(auth_decapsulate)                                                                            \
    X(branch_on_result)                                                                            \
    X(branch_on_history)                                                                           \
    X(copy_of_result)

/* With the longest key and a tag, this fits the room for a signature. */
#define ENCRYPTED_SIZE 30

#define CONSTANT(name) OP_##name,
#define NAME(name) #name,
enum {
    OPERATIONS(CONSTANT) OPERATION_COUNT,
    FIRST_PLANTED = OP_branch_on_result,
    LAST_OFFERED = OPENSSL_VERSION_PREREQ(3, 2) ? OP_auth_decapsulate : OP_decapsulate
};
static const char *const operation_names[] = {OPERATIONS(NAME)};

static const source ours = {NULL, OURS};
static subject current;
static EVP_PKEY *key, *peer;
static EVP_PKEY_CTX *generator;
static evp_call prepared;
static uint8_t ciphertext[KUMMER_MAX_KEY_SIZE];

/* The random generator's bytes are the subject's secret. */
bool __wrap_kp_random(void *host, uint8_t *out, size_t size);
bool __wrap_kp_random(ossl_unused void *host, uint8_t *out, size_t size)
{
    memcpy(out, current.secret.bytes, size);
    return true;
}

static void require(bool succeeded)
{
    if (!succeeded)
        give_up("OpenSSL refuses the inputs");
}

static EVP_PKEY *import(const subject *self, const uint8_t *private_key)
{
    return import_into(ours, self->listed->name,
                       (kummer_span){private_key, self->listed->private_size}, ABSENT);
}

static void release(void)
{
    release_call(&prepared);
    EVP_PKEY_CTX_free(generator);
    EVP_PKEY_free(key);
    EVP_PKEY_free(peer);
    generator = NULL;
    key = peer = NULL;
}

void subject_load(subject *self, uint64_t secret)
{
    fill_secret(self->secret.bytes, self->secret.size, 1, secret);
    memset(self->output.bytes, 0, KUMMER_MAX_SIGNATURE_SIZE);
}

static bool initialise(const subject *self)
{
    const OSSL_PARAM ikme[] = {
        OSSL_PARAM_octet_string("ikme", self->secret.bytes, self->secret.size), OSSL_PARAM_END};

    switch (self->operation) {
    case OP_generate:
        return (generator = new_generator(ours, self->listed->name)) != NULL;
    case OP_import:
    case OP_export:
        return true;
    case OP_sign:
        return prepare_call(&prepared, CALL_SIGN, ours, key, NULL, NULL);
    case OP_encrypt:
        return prepare_call(&prepared, CALL_ENCRYPT, ours, peer, NULL, NULL);
    case OP_encapsulate:
        return prepare_call(&prepared, CALL_ENCAPSULATE, ours, peer, NULL, NULL);
    case OP_encapsulate_ikme:
        return prepare_call(&prepared, CALL_ENCAPSULATE, ours, peer, NULL, ikme);
    case OP_auth_encapsulate:
        return prepare_call(&prepared, CALL_ENCAPSULATE, ours, peer, key, ikme);
    case OP_decapsulate:
        return prepare_call(&prepared, CALL_DECAPSULATE, ours, key, NULL, NULL);
    case OP_auth_decapsulate:
        return prepare_call(&prepared, CALL_DECAPSULATE, ours, key, peer, NULL);
    default:
        return prepare_call(&prepared, CALL_DERIVE, ours, key, peer, NULL);
    }
}

/* Whether the output is public: a signature or a ciphertext. */
static bool sends_its_output(const subject *self)
{
    return self->operation == OP_sign || self->operation == OP_encrypt;
}

void subject_prepare(subject *self)
{
    static const uint8_t message[200] = "a message";
    const bool makes_key = self->operation == OP_generate || self->operation == OP_import;
    size_t size = sizeof ciphertext;

    release();
    peer = import(self, self->known.bytes);
    key = makes_key ? NULL : import(self, self->secret.bytes);
    require(peer != NULL && EVP_PKEY_get_raw_public_key(peer, ciphertext, &size) > 0);
    require(initialise(self));

    const call_buffer output = {self->output.bytes, KUMMER_MAX_SIGNATURE_SIZE, 0};
    prepared.message =
        (kummer_span){message, self->operation == OP_sign ? sizeof message : ENCRYPTED_SIZE};
    prepared.sent =
        sends_its_output(self) ? output : (call_buffer){ciphertext, sizeof ciphertext, size};
    prepared.result = output;
}

static void plant_fault(const subject *self)
{
    static int calls;
    volatile uint64_t copy;

    if (self->operation == OP_copy_of_result) {
        copy = *(const uint64_t *)self->output.bytes;
        (void)copy;
    } else if (self->operation == OP_branch_on_result) {
        for (int i = 0; i < 8 * self->output.bytes[0]; i++)
            copy = 0;
    } else if (self->operation == OP_branch_on_history) {
        for (int i = calls++; i > 0; i--)
            copy = 0;
    }
}

static bool call(subject *self)
{
    self->output.size = self->operation == OP_export ? KUMMER_MAX_SIGNATURE_SIZE : 0;
    switch (self->operation) {
    case OP_generate:
        return (key = run_generator(generator)) != NULL;
    case OP_import:
        return (key = import(self, self->secret.bytes)) != NULL;
    case OP_export:
        return EVP_PKEY_get_raw_private_key(key, self->output.bytes, &self->output.size) > 0;
    default:
        if (!run_call(&prepared))
            return false;
        self->output.size = sends_its_output(self) ? prepared.sent.size : prepared.result.size;
        return true;
    }
}

void subject_run(subject *self)
{
    self->succeeded = call(self);
    plant_fault(self);
}

kummer_span subject_revealed(const subject *self)
{
    static uint8_t revealed[3][KUMMER_MAX_SIGNATURE_SIZE];
    size_t size = sizeof revealed[0];

    require(EVP_PKEY_get_raw_public_key(key, revealed[0], &size) > 0);
    memcpy(revealed[1], ciphertext, sizeof ciphertext);
    memcpy(revealed[2], self->output.bytes, sends_its_output(self) ? self->output.size : 0);
    return (kummer_span){(const uint8_t *)revealed, sizeof revealed};
}

static bool check_operation(const char *label, const kummer_algorithm *algorithm, int operation)
{
    static _Alignas(8) uint8_t output[MAX_BYTES], secret[MAX_BYTES], known[MAX_BYTES];

    if (!announce(label, kummer_active_backend(), "evp", operation_names[operation]))
        return true;
    current = (subject){.listed = algorithm,
                        .operation = operation,
                        .output.bytes = output,
                        .secret = {.bytes = secret, .size = algorithm->private_size},
                        .known.bytes = known};
    fill_secret(known, algorithm->private_size, 1, UINT64_MAX);
    subject_load(&current, RANDOM_SECRETS);
    arena_use(false);
    /* On OpenSSL 4.0, the second KEM call of a process still differs from the later ones. */
    for (int warm_up = 0; warm_up < 2; warm_up++) {
        subject_prepare(&current);
        subject_run(&current);
    }
    arena_use(true);
    return check(&current);
}

bool check_subjects(void)
{
    bool passed = true;

    require(arena_install() && OSSL_PROVIDER_add_builtin(NULL, "kummer", OSSL_provider_init) &&
            OSSL_PROVIDER_load(NULL, "default") != NULL &&
            OSSL_PROVIDER_load(NULL, "kummer") != NULL);
    for (int i = FIRST_PLANTED; i < OPERATION_COUNT; i++)
        passed &= check_operation("planted", kummer_algorithm_at(0), i);
    for (size_t index = 0; kummer_algorithm_at(index) != NULL; index++) {
        const kummer_algorithm *algorithm = kummer_algorithm_at(index);
        const bool signs = algorithm->signature_size != 0;

        for (int i = 0; i <= (signs ? OP_sign : LAST_OFFERED); i++)
            if ((signs || i != OP_sign) && !(algorithm->standard && i == OP_encrypt))
                passed &= check_operation(algorithm->name, algorithm, i);
    }
    return passed;
}
