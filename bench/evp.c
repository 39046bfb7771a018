/* Jobs that go through EVP, each on a context that is prepared once. */
#include <string.h>

#include <openssl/provider.h>
#include <openssl/rand.h>

#include "bench.h"

enum {
    OUTPUT_ROOM = 2048 /* holds a hybrid's key or ciphertext */
};

typedef struct subject {
    OSSL_LIB_CTX *library;
    const char *name;
    const char *query;
} subject;

typedef struct evp_state {
    EVP_PKEY_CTX *context;
    EVP_MD_CTX *one_shot; /* in place of `context` for Ed25519, which has no EVP_PKEY_sign() */
    size_t turn;
    size_t size;
    uint8_t ciphertext[OUTPUT_ROOM];
    uint8_t messages[MESSAGES][MESSAGE_SIZE];
    uint8_t signatures[MESSAGES][KUMMER_MAX_SIGNATURE_SIZE];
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

static EVP_PKEY_CTX *generator(const subject *of)
{
    const bool nist = strncmp(of->name, "P-", 2) == 0;
    EVP_PKEY_CTX *context =
        EVP_PKEY_CTX_new_from_name(of->library, nist ? "EC" : of->name, of->query);

    if (context == NULL || EVP_PKEY_keygen_init(context) <= 0 ||
        (nist && EVP_PKEY_CTX_set_group_name(context, of->name) <= 0))
        fail("no provider offers %s on OpenSSL %s", of->name,
             OpenSSL_version(OPENSSL_VERSION_STRING));
    return context;
}

static EVP_PKEY *new_key(const subject *of)
{
    EVP_PKEY_CTX *context = generator(of);
    EVP_PKEY *key = NULL;

    if (EVP_PKEY_keygen(context, &key) <= 0)
        fail("cannot generate a %s key", of->name);
    EVP_PKEY_CTX_free(context);
    return key;
}

EVP_PKEY *generate_key(OSSL_LIB_CTX *library, const char *name)
{
    return new_key(&(subject){library, name, ""});
}

static EVP_PKEY_CTX *context_for(const subject *of, EVP_PKEY *key)
{
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(of->library, key, of->query);

    REQUIRE(context != NULL);
    return context;
}

static void prepare_keygen(evp_state *state, const subject *of)
{
    state->context = generator(of);
}

static bool keygen(void *opaque)
{
    const evp_state *state = opaque;
    EVP_PKEY *key = NULL;
    bool done = EVP_PKEY_keygen(state->context, &key) > 0;

    EVP_PKEY_free(key);
    return done;
}

static void prepare_derive(evp_state *state, const subject *of)
{
    state->context = context_for(of, new_key(of));
    REQUIRE(EVP_PKEY_derive_init(state->context) > 0 &&
            EVP_PKEY_derive_set_peer(state->context, new_key(of)) > 0);
}

static bool derive(void *opaque)
{
    const evp_state *state = opaque;
    uint8_t secret[KUMMER_MAX_KEY_SIZE];

    return EVP_PKEY_derive(state->context, secret, &(size_t){sizeof secret}) > 0;
}

static void prepare_encapsulate(evp_state *state, const subject *of)
{
    state->context = context_for(of, new_key(of));
    REQUIRE(EVP_PKEY_encapsulate_init(state->context, NULL) > 0);
}

static bool encapsulate(void *opaque)
{
    evp_state *state = opaque;
    uint8_t secret[OUTPUT_ROOM];

    state->size = sizeof state->ciphertext;
    return EVP_PKEY_encapsulate(state->context, state->ciphertext, &state->size, secret,
                                &(size_t){sizeof secret}) > 0;
}

static void prepare_decapsulate(evp_state *state, const subject *of)
{
    prepare_encapsulate(state, of);
    REQUIRE(encapsulate(state) && EVP_PKEY_decapsulate_init(state->context, NULL) > 0);
}

static bool decapsulate(void *opaque)
{
    const evp_state *state = opaque;
    uint8_t secret[OUTPUT_ROOM];

    return EVP_PKEY_decapsulate(state->context, secret, &(size_t){sizeof secret}, state->ciphertext,
                                state->size) > 0;
}

static void prepare_sign_with(evp_state *state, const subject *of, EVP_PKEY *key)
{
    REQUIRE(RAND_bytes_ex(of->library, &state->messages[0][0], sizeof state->messages, 0) > 0);
    if (EVP_PKEY_is_a(key, "ED25519")) {
        state->one_shot = EVP_MD_CTX_new();
        REQUIRE(state->one_shot != NULL && EVP_DigestSignInit_ex(state->one_shot, NULL, NULL,
                                                                 of->library, NULL, key, NULL) > 0);
    } else {
        state->context = context_for(of, key);
        REQUIRE(EVP_PKEY_sign_init(state->context) > 0);
    }
}

static void prepare_sign(evp_state *state, const subject *of)
{
    prepare_sign_with(state, of, new_key(of));
}

static bool sign(void *opaque)
{
    evp_state *state = opaque;
    const size_t i = state->turn++ % MESSAGES;

    state->size = sizeof state->signatures[i];
    if (state->one_shot == NULL)
        return EVP_PKEY_sign(state->context, state->signatures[i], &state->size, state->messages[i],
                             MESSAGE_SIZE) > 0;
    return EVP_DigestSignInit(state->one_shot, NULL, NULL, NULL, NULL) > 0 &&
           EVP_DigestSign(state->one_shot, state->signatures[i], &state->size, state->messages[i],
                          MESSAGE_SIZE) > 0;
}

static void prepare_verify(evp_state *state, const subject *of)
{
    EVP_PKEY *key = new_key(of);

    prepare_sign_with(state, of, key);
    for (int i = 0; i < MESSAGES; i++)
        REQUIRE(sign(state));
    if (state->one_shot == NULL)
        REQUIRE(EVP_PKEY_verify_init(state->context) > 0);
    else
        REQUIRE(EVP_MD_CTX_reset(state->one_shot) &&
                EVP_DigestVerifyInit_ex(state->one_shot, NULL, NULL, of->library, NULL, key, NULL));
}

static bool verify(void *opaque)
{
    evp_state *state = opaque;
    const size_t i = state->turn++ % MESSAGES;

    if (state->one_shot == NULL)
        return EVP_PKEY_verify(state->context, state->signatures[i], state->size,
                               state->messages[i], MESSAGE_SIZE) == 1;
    return EVP_DigestVerifyInit(state->one_shot, NULL, NULL, NULL, NULL) > 0 &&
           EVP_DigestVerify(state->one_shot, state->signatures[i], state->size, state->messages[i],
                            MESSAGE_SIZE) == 1;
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
    void (*prepare)(evp_state *, const subject *);
    bool (*run)(void *);
} operations[] = {
    {"keygen", GENERATES, prepare_keygen, keygen},
    {"derive", DERIVES, prepare_derive, derive},
    {"encap", ENCAPSULATES, prepare_encapsulate, encapsulate},
    {"decap", ENCAPSULATES, prepare_decapsulate, decapsulate},
    {"sign", SIGNS, prepare_sign, sign},
    {"verify", SIGNS, prepare_verify, verify},
};

static unsigned abilities(const char *name, bool ours)
{
    const kummer_algorithm *algorithm = kummer_find(name);

    if (!ours)
        return GENERATES | (strcmp(name, "Ed25519") == 0 ? SIGNS : DERIVES);
    if (algorithm == NULL) /* a hybrid */
        return GENERATES | ENCAPSULATES;
    if (algorithm->signature_size != 0)
        return GENERATES | SIGNS;
    return GENERATES | DERIVES | (algorithm->standard ? 0 : ENCAPSULATES);
}

void add_evp_jobs(job_list *list, const selection *wanted, OSSL_LIB_CTX *library, const char *name,
                  bool ours)
{
    const subject of = {library, name, ours ? "provider=kummer" : "provider=default"};

    for (size_t i = 0; i < sizeof operations / sizeof operations[0]; i++) {
        const bool is_unit = !ours && operations[i].run == derive && strcmp(name, "X25519") == 0;

        if (!(abilities(name, ours) & operations[i].needs) ||
            !listed(wanted->operations, operations[i].name) || (is_unit && list->count > 0))
            continue;
        evp_state *state = allocate(sizeof *state);

        operations[i].prepare(state, &of);
        add_job(list, (job){.algorithm = name,
                            .operation = operations[i].name,
                            .code = ours ? "kummer" : "openssl",
                            .backend = ours ? kummer_backend_name() : NULL,
                            .run = operations[i].run,
                            .state = state});
    }
}
