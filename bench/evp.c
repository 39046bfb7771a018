/* Jobs that go through EVP, each on a context that is prepared once. */
#include <string.h>

#include <openssl/core_names.h>
#include <openssl/provider.h>
#include <openssl/rand.h>

#include "bench.h"
#include "driver.h"

enum {
    OUTPUT_ROOM = 2048 /* holds a hybrid's key or ciphertext */
};

typedef struct evp_state {
    source from;
    EVP_PKEY_CTX *generator, *importer;
    uint8_t public_key[KUMMER_MAX_KEY_SIZE];
    size_t public_size;
    evp_call call;
    size_t turn;
    uint8_t result[OUTPUT_ROOM];
    uint8_t messages[MESSAGES][MESSAGE_SIZE];
    uint8_t sent[MESSAGES][OUTPUT_ROOM]; /* a signature of each message, or one ciphertext */
} evp_state;

/* A library context of our own reads no configuration file, so $OPENSSL_CONF cannot move U. */
OSSL_LIB_CTX *openssl_library(void)
{
    OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();

    REQUIRE(library != NULL && OSSL_PROVIDER_load(library, "default") != NULL);
    return library;
}

OSSL_LIB_CTX *kummer_library(const char *module)
{
    OSSL_LIB_CTX *library = openssl_library();

    if (OSSL_PROVIDER_load(library, module) == NULL)
        fail("cannot load the module %s", module);
    return library;
}

static EVP_PKEY_CTX *generator(source from, const char *name)
{
    EVP_PKEY_CTX *context = new_generator(from, name);

    if (context == NULL)
        fail("no provider offers %s on OpenSSL %s", name, OpenSSL_version(OPENSSL_VERSION_STRING));
    return context;
}

static EVP_PKEY *new_key(EVP_PKEY_CTX *context, const char *name)
{
    EVP_PKEY *key = run_generator(context);

    if (key == NULL)
        fail("cannot generate a %s key", name);
    return key;
}

EVP_PKEY *generate_key(OSSL_LIB_CTX *library, const char *name)
{
    EVP_PKEY_CTX *context = generator((source){library, ""}, name);
    EVP_PKEY *key = new_key(context, name);

    EVP_PKEY_CTX_free(context);
    return key;
}

static bool keygen(void *opaque)
{
    EVP_PKEY *key = run_generator(((evp_state *)opaque)->generator);
    const bool done = key != NULL;

    EVP_PKEY_free(key);
    return done;
}

static bool repeat(void *opaque)
{
    return run_call(&((evp_state *)opaque)->call);
}

static bool next_message(void *opaque)
{
    evp_state *state = opaque;
    const size_t i = state->turn++ % MESSAGES;

    state->call.message = (kummer_span){state->messages[i], MESSAGE_SIZE};
    state->call.sent.bytes = state->sent[i];
    return run_call(&state->call);
}

/* From the public key's bytes on, as for the certificate of a peer that never comes back. */
static bool verify_once(void *opaque)
{
    evp_state *state = opaque;
    const size_t i = state->turn++ % MESSAGES;
    OSSL_PARAM half[] = {
        OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, state->public_key, state->public_size),
        OSSL_PARAM_END};
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    EVP_PKEY *key = NULL;
    const bool done = EVP_PKEY_fromdata(state->importer, &key, EVP_PKEY_PUBLIC_KEY, half) > 0 &&
                      EVP_DigestVerifyInit_ex(context, NULL, NULL, state->from.library,
                                              state->from.query, key, NULL) > 0 &&
                      EVP_DigestVerify(context, state->sent[i], state->call.sent.size,
                                       state->messages[i], MESSAGE_SIZE) > 0;

    EVP_MD_CTX_free(context);
    EVP_PKEY_free(key);
    return done;
}

/* The receiver's job first plays the sender, to have something to receive. */
static void prepare(evp_state *state, call_kind kind, source from, const char *name)
{
    evp_call *call = &state->call;
    EVP_PKEY *key = new_key(state->generator, name);
    EVP_PKEY *peer = kind == CALL_DERIVE ? new_key(state->generator, name) : NULL;

    call->sent = (call_buffer){state->sent[0], OUTPUT_ROOM, 0};
    call->result = (call_buffer){state->result, OUTPUT_ROOM, 0};
    REQUIRE(RAND_bytes_ex(from.library, &state->messages[0][0], sizeof state->messages, 0) > 0);
    if (kind == CALL_DECAPSULATE)
        REQUIRE(prepare_call(call, CALL_ENCAPSULATE, from, key, NULL, NULL) && run_call(call));
    if (kind == CALL_VERIFY) {
        REQUIRE(prepare_call(call, CALL_SIGN, from, key, NULL, NULL));
        for (int i = 0; i < MESSAGES; i++)
            REQUIRE(next_message(state));
        state->from = from;
        state->public_size = sizeof state->public_key;
        state->importer = EVP_PKEY_CTX_new_from_name(from.library, name, from.query);
        REQUIRE(EVP_PKEY_fromdata_init(state->importer) > 0 &&
                EVP_PKEY_get_raw_public_key(key, state->public_key, &state->public_size));
    }
    REQUIRE(prepare_call(call, kind, from, key, peer, NULL));
    EVP_PKEY_free(key);
    EVP_PKEY_free(peer);
}

typedef enum ability {
    GENERATES = 1,
    DERIVES = 2,
    ENCAPSULATES = 4,
    SIGNS = 8
} ability;

static const struct {
    const char *name;
    ability needs;
    call_kind kind;
    bool (*run)(void *);
} operations[] = {
    {.name = "keygen", .needs = GENERATES, .run = keygen},
    {"derive", DERIVES, CALL_DERIVE, repeat},
    {"encap", ENCAPSULATES, CALL_ENCAPSULATE, repeat},
    {"decap", ENCAPSULATES, CALL_DECAPSULATE, repeat},
    {"sign", SIGNS, CALL_SIGN, next_message},
    {"verify", SIGNS, CALL_VERIFY, next_message},
    {"verify-once", SIGNS, CALL_VERIFY, verify_once},
};

static unsigned abilities(const char *name, bool ours)
{
    const kummer_algorithm *algorithm = ours ? kummer_find(name) : NULL;

    if (algorithm == NULL && strstr(name, "MLKEM") != NULL)
        return GENERATES | ENCAPSULATES;
    if (algorithm != NULL ? algorithm->signature_size != 0 : strncmp(name, "Ed", 2) == 0)
        return GENERATES | SIGNS;
    return GENERATES | DERIVES | (algorithm != NULL && !algorithm->standard ? ENCAPSULATES : 0);
}

void add_evp_jobs(job_list *list, const selection *wanted, OSSL_LIB_CTX *library, const char *name,
                  bool ours)
{
    const source from = {library, ours ? OURS : "provider=default"};

    for (size_t i = 0; i < sizeof operations / sizeof operations[0]; i++) {
        const bool is_unit = !ours && operations[i].needs == DERIVES && strcmp(name, "X25519") == 0;

        if (!(abilities(name, ours) & operations[i].needs) ||
            !listed(wanted->operations, operations[i].name) || (is_unit && list->count > 0))
            continue;
        evp_state *state = allocate(sizeof *state);

        state->generator = generator(from, name);
        if (operations[i].needs != GENERATES)
            prepare(state, operations[i].kind, from, name);
        add_job(list, (job){.algorithm = name,
                            .operation = operations[i].name,
                            .code = ours ? "kummer" : "openssl",
                            .backend = ours ? kummer_backend_name() : NULL,
                            .run = operations[i].run,
                            .state = state});
    }
}
