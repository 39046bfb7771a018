/*
 * Ed25519 and Ed448, with the interface that the running release gives its own: one-shot digest
 * calls; from 3.2 the `instance` and `context-string` parameters; from 3.4 the message calls, plain
 * calls on a digest that the caller has made, and each instance under its own name.
 */
#include <string.h>
#include <strings.h>

#include "operations.h"
#include "signer.h"

#define PARAM_INSTANCE OSSL_SIGNATURE_PARAM_INSTANCE
#define PARAM_CONTEXT OSSL_SIGNATURE_PARAM_CONTEXT_STRING
#define INSTANCE_ROOM 50 /* as in OpenSSL, where a longer name has another error */

static OSSL_FUNC_signature_newctx_fn new_signer;
static OSSL_FUNC_signature_dupctx_fn duplicate;
static OSSL_FUNC_signature_gettable_ctx_params_fn gettable_params;
static OSSL_FUNC_signature_settable_ctx_params_fn settable_params, variant_settable_params;
static OSSL_FUNC_signature_set_ctx_params_fn set_params, variant_set_params;
static OSSL_FUNC_signature_digest_sign_init_fn digest_init;
static OSSL_FUNC_signature_sign_fn sign;
static OSSL_FUNC_signature_verify_fn verify;

typedef struct instance {
    const char *name;
    const kummer_algorithm *scheme;
    bool prehashed;
    enum {
        NO_CONTEXT,
        SOME_CONTEXT,
        ANY_CONTEXT
    } context;
} instance;

enum {
    ED25519,
    ED25519CTX,
    ED25519PH,
    ED448,
    ED448PH
};
static const instance instances[] = {
    [ED25519] = {"Ed25519", &kummer_ed25519, false, NO_CONTEXT},
    [ED25519CTX] = {"Ed25519ctx", &kummer_ed25519, false, SOME_CONTEXT},
    [ED25519PH] = {"Ed25519ph", &kummer_ed25519, true, ANY_CONTEXT},
    [ED448] = {"Ed448", &kummer_ed448, false, ANY_CONTEXT},
    [ED448PH] = {"Ed448ph", &kummer_ed448, true, ANY_CONTEXT},
};

typedef struct signer {
    kp_signer base;
    const instance *instance;
    bool instance_is_fixed; /* by the name that was fetched */
    bool takes_digests;     /* and not messages */
    size_t context_size;
    uint8_t context[KUMMER_MAX_CONTEXT_SIZE];
} signer;

static void *new_signer(void *provctx, ossl_unused const char *properties)
{
    return kp_new_context(provctx, sizeof(signer));
}

static void *duplicate(void *context)
{
    return kp_signer_copy(context, sizeof(signer));
}

/* ---- Parameters ---- */

static const OSSL_PARAM every_param[] = {
    KP_ALGORITHM_ID, OSSL_PARAM_utf8_string(PARAM_INSTANCE, NULL, 0),
    OSSL_PARAM_octet_string(PARAM_CONTEXT, NULL, 0), OSSL_PARAM_END};

/* From 3.2 to 3.5 OpenSSL lists all three, though it answers only for the first. */
static const OSSL_PARAM *gettable_params(ossl_unused void *context, void *provctx)
{
    static const OSSL_PARAM first[] = {KP_ALGORITHM_ID, OSSL_PARAM_END};
    const unsigned release = ((const kp_host *)provctx)->release;

    return KP_RELEASE(3, 2) <= release && release < KP_RELEASE(3, 6) ? every_param : first;
}

static const OSSL_PARAM *settable_params(ossl_unused void *context, ossl_unused void *provctx)
{
    return every_param + 1;
}

static const OSSL_PARAM *variant_settable_params(ossl_unused void *context,
                                                 ossl_unused void *provctx)
{
    return every_param + 2;
}

/* These releases, and those after them, give an unknown instance an error. */
static bool names_unknown_instances(unsigned release)
{
    return release >= KP_PATCH(3, 6, 1) ||
           (release >= KP_PATCH(3, 5, 5) && release < KP_RELEASE(3, 6)) ||
           (release >= KP_PATCH(3, 4, 4) && release < KP_RELEASE(3, 5));
}

static bool set_instance(signer *self, const OSSL_PARAM params[])
{
    const OSSL_PARAM *param = OSSL_PARAM_locate_const(params, PARAM_INSTANCE);
    const unsigned release = self->base.host->release;
    char name[INSTANCE_ROOM] = "";

    if (param == NULL)
        return true;
    if (self->instance_is_fixed)
        return KP_FAIL(self->base.host, KP_STOCK(PROV_R_NO_INSTANCE_ALLOWED),
                       "the instance is already %s", self->instance->name);
    if (!OSSL_PARAM_get_utf8_string(param, &(char *){name}, sizeof name))
        return false;
    for (const instance *known = instances; known < instances + KP_COUNT(instances); known++) {
        if (strcasecmp(name, known->name) != 0)
            continue;
        if (known->scheme == self->instance->scheme)
            self->instance = known;
        /* From 3.4 OpenSSL passes over an instance of the other curve. */
        return self->instance == known || release >= KP_RELEASE(3, 4);
    }
    return names_unknown_instances(release) &&
           KP_FAIL(self->base.host, KP_STOCK(PROV_R_INVALID_EDDSA_INSTANCE_FOR_ATTEMPTED_OPERATION),
                   "there is no instance %s", name);
}

static bool set_context(signer *self, const OSSL_PARAM params[])
{
    const OSSL_PARAM *param = OSSL_PARAM_locate_const(params, PARAM_CONTEXT);
    void *room = self->context;

    if (param == NULL ||
        OSSL_PARAM_get_octet_string(param, &room, sizeof self->context, &self->context_size))
        return true;
    self->context_size = 0;
    return false;
}

static bool has_key(const signer *self)
{
    return self->base.key != NULL || KP_FAIL(self->base.host, KP_STOCK(PROV_R_NO_KEY_SET), "EdDSA");
}

static int set_params(void *context, const OSSL_PARAM params[])
{
    signer *self = context;

    return self->base.host->release < KP_RELEASE(3, 2) ||
           (has_key(self) &&
            kp_none_repeated(self->base.key->type, params, settable_params(NULL, NULL)) &&
            set_instance(self, params) && set_context(self, params));
}

/* From 3.6 a variant passes over `instance`, once it has started. */
static int variant_set_params(void *context, const OSSL_PARAM params[])
{
    signer *self = context;

    if (self->base.host->release < KP_RELEASE(3, 6))
        return set_params(self, params);
    return has_key(self) &&
           kp_none_repeated(self->base.key->type, params, variant_settable_params(NULL, NULL)) &&
           set_context(self, params);
}

/* ---- Starting ---- */

enum {
    FIXED = 1,
    TAKES_DIGESTS = 2
};

static bool start(signer *self, kp_key *key, const instance *chosen, int flags,
                  const OSSL_PARAM params[])
{
    if (key == NULL)
        return KP_FAIL(self->base.host, KP_STOCK(PROV_R_NO_KEY_SET), "EdDSA");
    if (key->type->algorithm != chosen->scheme)
        return false;
    kp_signer_set_key(&self->base, key);
    self->instance = chosen;
    self->instance_is_fixed = (flags & FIXED) != 0;
    self->takes_digests = (flags & TAKES_DIGESTS) != 0;
    self->context_size = 0;
    return set_params(self, params);
}

/* `key` is NULL when OpenSSL starts again with the same one, which keeps the parameters too. */
static int digest_init(void *context, const char *digest, void *key, const OSSL_PARAM params[])
{
    signer *self = context;
    const kp_key *given = key;

    if (digest != NULL && digest[0] != '\0')
        return KP_FAIL(self->base.host, KP_STOCK(PROV_R_INVALID_DIGEST),
                       "EdDSA takes no digest, but %s was given", digest);
    if (given == NULL)
        return has_key(self) && set_params(self, params);
    return start(self, key, &instances[given->type->algorithm == &kummer_ed448 ? ED448 : ED25519],
                 0, params);
}

/* ---- Signing and verifying ---- */

/* Gives the domain, and replaces the message with its digest if the instance signs that. */
static bool prepare(signer *self, kummer_domain *domain, kummer_span *message,
                    uint8_t digest[KUMMER_MAX_HASH_SIZE])
{
    const instance *chosen = self->instance;

    *domain = (kummer_domain){{self->context, self->context_size}, chosen->prehashed};
    if (self->takes_digests && !chosen->prehashed)
        return KP_FAIL(
            self->base.host, KP_STOCK(PROV_R_INVALID_EDDSA_INSTANCE_FOR_ATTEMPTED_OPERATION),
            "%s signs messages: use the message or digest calls, or a ph instance", chosen->name);
    if (!kp_signer_open_hash(&self->base))
        return false;
    if (self->takes_digests)
        return kp_has_size(self->base.key->type, "digest", message->size, KUMMER_PREHASH_SIZE,
                           PROV_R_INVALID_DIGEST_LENGTH);
    if (chosen->prehashed) {
        /* SHAKE256's shorter outputs begin its longer ones. */
        if (!self->base.hash.digest(self->base.hash.context, digest, message, 1))
            return false;
        *message = (kummer_span){digest, KUMMER_PREHASH_SIZE};
    }
    return true;
}

static bool context_suits_instance(const signer *self)
{
    return self->instance->context != (self->context_size > 0 ? NO_CONTEXT : SOME_CONTEXT);
}

static int sign(void *context, unsigned char *signature, size_t *size, size_t room,
                const unsigned char *bytes, size_t byte_count)
{
    signer *self = context;
    kummer_span message = {bytes, byte_count};
    uint8_t digest[KUMMER_MAX_HASH_SIZE];
    kummer_domain domain;

    if (!has_key(self))
        return false;
    if (signature != NULL) {
        if (!kp_signer_can_sign(&self->base, signature, room) ||
            !prepare(self, &domain, &message, digest))
            return false;
        if (!context_suits_instance(self))
            return KP_FAIL(self->base.host, KP_STOCK(PROV_R_FAILED_TO_SIGN), "%s %s " PARAM_CONTEXT,
                           self->instance->name, self->context_size > 0 ? "has no" : "needs a");
        if (!kp_signer_sign(&self->base, signature, message, &domain))
            return false;
    }
    return kp_report_size(size, self->base.key->type->algorithm->signature_size);
}

static int verify(void *context, const unsigned char *signature, size_t size,
                  const unsigned char *bytes, size_t byte_count)
{
    signer *self = context;
    kummer_span message = {bytes, byte_count};
    uint8_t digest[KUMMER_MAX_HASH_SIZE];
    kummer_domain domain;

    return has_key(self) && size == self->base.key->type->algorithm->signature_size &&
           prepare(self, &domain, &message, digest) && context_suits_instance(self) &&
           kp_key_has(self->base.key, KP_PUBLIC) &&
           kp_signer_verify(&self->base, (kummer_span){signature, size}, message, &domain);
}

/* ---- Dispatch ---- */

#define CONTEXT_ENTRIES                                                                            \
    KP_ENTRY(SIGNATURE_NEWCTX, new_signer), KP_ENTRY(SIGNATURE_FREECTX, kp_signer_free),           \
        KP_ENTRY(SIGNATURE_DUPCTX, duplicate),                                                     \
        KP_ENTRY(SIGNATURE_GET_CTX_PARAMS, kp_signer_get_params),                                  \
        KP_ENTRY(SIGNATURE_GETTABLE_CTX_PARAMS, gettable_params)
#define DIGEST_ENTRIES                                                                             \
    KP_ENTRY(SIGNATURE_DIGEST_SIGN_INIT, digest_init), KP_ENTRY(SIGNATURE_DIGEST_SIGN, sign),      \
        KP_ENTRY(SIGNATURE_DIGEST_VERIFY_INIT, digest_init),                                       \
        KP_ENTRY(SIGNATURE_DIGEST_VERIFY, verify)
#define SETTING_ENTRIES(set, settable)                                                             \
    KP_ENTRY(SIGNATURE_SET_CTX_PARAMS, set), KP_ENTRY(SIGNATURE_SETTABLE_CTX_PARAMS, settable)
#define PLAIN_ENTRIES DIGEST_ENTRIES, SETTING_ENTRIES(set_params, settable_params)
#define VARIANT_ENTRIES SETTING_ENTRIES(variant_set_params, variant_settable_params)

static const OSSL_DISPATCH functions_from_3_0[] = {CONTEXT_ENTRIES, DIGEST_ENTRIES, KP_END};
static const OSSL_DISPATCH functions_from_3_2[] = {CONTEXT_ENTRIES, PLAIN_ENTRIES, KP_END};

/* `flags` are those of the calls that are neither for messages nor "digest" ones. */
#define NAMED_INSTANCE(symbol, index, key_type, flags, ...)                                        \
    static OSSL_FUNC_signature_sign_init_fn symbol##_init, symbol##_message_init;                  \
    static OSSL_FUNC_signature_query_key_types_fn symbol##_key_types;                              \
    static int symbol##_init(void *context, void *key, const OSSL_PARAM params[])                  \
    {                                                                                              \
        return start(context, key, &instances[index], flags, params);                              \
    }                                                                                              \
    static int symbol##_message_init(void *context, void *key, const OSSL_PARAM params[])          \
    {                                                                                              \
        return start(context, key, &instances[index], FIXED, params);                              \
    }                                                                                              \
    static const char **symbol##_key_types(void)                                                   \
    {                                                                                              \
        static const char *names[] = {key_type, NULL};                                             \
        return names;                                                                              \
    }                                                                                              \
    static const OSSL_DISPATCH symbol##_functions[] = {                                            \
        CONTEXT_ENTRIES,                                                                           \
        KP_ENTRY(SIGNATURE_SIGN_INIT, symbol##_init),                                              \
        KP_ENTRY(SIGNATURE_VERIFY_INIT, symbol##_init),                                            \
        KP_ENTRY(SIGNATURE_SIGN_MESSAGE_INIT, symbol##_message_init),                              \
        KP_ENTRY(SIGNATURE_VERIFY_MESSAGE_INIT, symbol##_message_init),                            \
        KP_ENTRY(SIGNATURE_SIGN, sign),                                                            \
        KP_ENTRY(SIGNATURE_VERIFY, verify),                                                        \
        KP_ENTRY(SIGNATURE_QUERY_KEY_TYPES, symbol##_key_types),                                   \
        __VA_ARGS__,                                                                               \
        KP_END};

NAMED_INSTANCE(ed25519, ED25519, "ED25519", TAKES_DIGESTS, PLAIN_ENTRIES)
NAMED_INSTANCE(ed25519ctx, ED25519CTX, "ED25519", FIXED, VARIANT_ENTRIES)
NAMED_INSTANCE(ed25519ph, ED25519PH, "ED25519", FIXED | TAKES_DIGESTS, VARIANT_ENTRIES)
NAMED_INSTANCE(ed448, ED448, "ED448", TAKES_DIGESTS, PLAIN_ENTRIES)
NAMED_INSTANCE(ed448ph, ED448PH, "ED448", FIXED | TAKES_DIGESTS, VARIANT_ENTRIES)

#define OFFER_FROM_3_0(symbol, name, oid) KP_OFFER(KP_NAMES(name, oid), "", functions_from_3_0)
#define OFFER_FROM_3_2(symbol, name, oid) KP_OFFER(KP_NAMES(name, oid), "", functions_from_3_2)
#define OFFER_FROM_3_4(symbol, name, oid) KP_OFFER(KP_NAMES(name, oid), "", symbol##_functions)
#define VARIANTS                                                                                   \
    KP_OFFER("ED25519ph", "", ed25519ph_functions)                                                 \
    KP_OFFER("ED25519ctx", "", ed25519ctx_functions) KP_OFFER("ED448ph", "", ed448ph_functions)

const OSSL_ALGORITHM *kp_standard_signatures(const kp_host *host)
{
    static const OSSL_ALGORITHM from_3_0[] = {KUMMER_STANDARD_SIGNATURES_IN_CAPITALS(OFFER_FROM_3_0)
                                                  KP_NO_MORE_OFFERS};
    static const OSSL_ALGORITHM from_3_2[] = {KUMMER_STANDARD_SIGNATURES_IN_CAPITALS(OFFER_FROM_3_2)
                                                  KP_NO_MORE_OFFERS};
    static const OSSL_ALGORITHM from_3_4[] = {KUMMER_STANDARD_SIGNATURES_IN_CAPITALS(OFFER_FROM_3_4)
                                                  VARIANTS KP_NO_MORE_OFFERS};

    if (host->release < KP_RELEASE(3, 2))
        return from_3_0;
    return host->release < KP_RELEASE(3, 4) ? from_3_2 : from_3_4;
}
