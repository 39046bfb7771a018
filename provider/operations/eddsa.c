/*
 * Ed25519 and Ed448, with the interface that the running release gives its own: one-shot digest
 * calls; from 3.2 the `instance` and `context-string` parameters; from 3.4 the message calls, plain
 * calls on a digest that the caller has made, and each instance under its own name.
 */
#include <string.h>
#include <strings.h>

#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/params.h>

#include "core/hash.h"
#include "core/key.h"
#include "core/trace.h"
#include "operations.h"

#define PARAM_INSTANCE OSSL_SIGNATURE_PARAM_INSTANCE
#define PARAM_CONTEXT OSSL_SIGNATURE_PARAM_CONTEXT_STRING

static OSSL_FUNC_signature_newctx_fn new_signer;
static OSSL_FUNC_signature_freectx_fn free_signer;
static OSSL_FUNC_signature_dupctx_fn duplicate;
static OSSL_FUNC_signature_gettable_ctx_params_fn gettable_params;
static OSSL_FUNC_signature_get_ctx_params_fn get_params;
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
    kp_host *host;
    kp_key *key;
    kummer_hash hash; /* opened at first use */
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

static void free_signer(void *context)
{
    signer *self = context;

    if (self != NULL) {
        kp_key_free(self->key);
        kp_hash_close(&self->hash);
    }
    OPENSSL_free(self);
}

static void *duplicate(void *context)
{
    const signer *self = context;
    signer *copy = kp_allocate(self->host, sizeof *copy);

    if (copy != NULL) {
        *copy = *self;
        copy->hash.context = NULL;
        kp_key_hold(copy->key);
    }
    return copy;
}

/* ---- Parameters ---- */

#define ALGORITHM_ID OSSL_PARAM_octet_string(OSSL_SIGNATURE_PARAM_ALGORITHM_ID, NULL, 0)
static const OSSL_PARAM every_param[] = {
    ALGORITHM_ID, OSSL_PARAM_utf8_string(PARAM_INSTANCE, NULL, 0),
    OSSL_PARAM_octet_string(PARAM_CONTEXT, NULL, 0), OSSL_PARAM_END};

/* From 3.2 to 3.5 OpenSSL lists all three, though it answers only for the first. */
static const OSSL_PARAM *gettable_params(ossl_unused void *context, void *provctx)
{
    static const OSSL_PARAM first[] = {ALGORITHM_ID, OSSL_PARAM_END};
    const unsigned release = ((const kp_host *)provctx)->release;

    return KP_RELEASE(3, 2) <= release && release < KP_RELEASE(3, 6) ? every_param : first;
}

static int get_params(void *context, OSSL_PARAM params[])
{
    const signer *self = context;

    return kp_answer_algorithm_id(self->host, self->key, params);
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

/* From 3.4 OpenSSL passes over an instance of the other curve. */
static bool set_instance(signer *self, const OSSL_PARAM params[])
{
    const OSSL_PARAM *param = OSSL_PARAM_locate_const(params, PARAM_INSTANCE);
    char text[32] = "";
    char *name = text;

    if (param == NULL)
        return true;
    if (self->instance_is_fixed)
        return KP_FAIL(self->host, KP_BAD_PARAMETER, "the instance is already %s",
                       self->instance->name);
    if (!OSSL_PARAM_get_utf8_string(param, &name, sizeof text))
        return KP_FAIL(self->host, KP_BAD_PARAMETER, PARAM_INSTANCE " must be an instance's name");
    for (const instance *known = instances; known < instances + KP_COUNT(instances); known++) {
        if (strcasecmp(name, known->name) != 0)
            continue;
        if (known->scheme == self->instance->scheme)
            self->instance = known;
        if (self->instance == known || self->host->release >= KP_RELEASE(3, 4))
            return true;
    }
    return KP_FAIL(self->host, KP_BAD_PARAMETER, "%s has no instance %s",
                   self->instance->scheme->name, name);
}

static bool set_context(signer *self, const OSSL_PARAM params[])
{
    const OSSL_PARAM *param = OSSL_PARAM_locate_const(params, PARAM_CONTEXT);
    void *room = self->context;

    if (param == NULL ||
        OSSL_PARAM_get_octet_string(param, &room, sizeof self->context, &self->context_size))
        return true;
    self->context_size = 0;
    return KP_FAIL(self->host, KP_BAD_PARAMETER, PARAM_CONTEXT " must be at most 255 octets");
}

static bool has_key(const signer *self)
{
    return self->key != NULL || KP_FAIL(self->host, KP_WRONG_ORDER, "no key has been set");
}

static int set_params(void *context, const OSSL_PARAM params[])
{
    signer *self = context;

    return self->host->release < KP_RELEASE(3, 2) ||
           (has_key(self) && set_instance(self, params) && set_context(self, params));
}

/* From 3.6 a variant passes over `instance`, once it has started. */
static int variant_set_params(void *context, const OSSL_PARAM params[])
{
    signer *self = context;

    return self->host->release < KP_RELEASE(3, 6) ? set_params(self, params)
                                                  : set_context(self, params);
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
        return KP_FAIL(self->host, KP_WRONG_ORDER, "no key has been set");
    if (key->type->algorithm != chosen->scheme)
        return KP_FAIL(self->host, KP_WRONG_ALGORITHM, "%s cannot use a key of %s", chosen->name,
                       key->type->algorithm->name);
    if (self->key != NULL && self->key->type != key->type)
        kp_hash_close(&self->hash);
    kp_key_replace(&self->key, key);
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
        return KP_FAIL(self->host, KP_DIGEST_NOT_ALLOWED, "%s was given", digest);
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
    if (chosen->context == (self->context_size > 0 ? NO_CONTEXT : SOME_CONTEXT))
        return KP_FAIL(self->host, KP_BAD_PARAMETER, "%s %s " PARAM_CONTEXT, chosen->name,
                       self->context_size > 0 ? "has no" : "needs a");
    if (self->takes_digests && !chosen->prehashed)
        return KP_FAIL(self->host, KP_BAD_PARAMETER,
                       "%s signs messages: use the message or digest calls, or a ph instance",
                       chosen->name);
    if (self->hash.context == NULL && !kp_hash_open(&self->hash, self->key->type))
        return false;
    if (self->takes_digests)
        return kp_has_size(self->key->type, "digest", message->size, KUMMER_PREHASH_SIZE);
    if (chosen->prehashed) {
        /* SHAKE256's shorter outputs begin its longer ones. */
        if (!self->hash.digest(self->hash.context, digest, message, 1))
            return kp_succeeded(self->key->type, KUMMER_HASH_FAILED);
        *message = (kummer_span){digest, KUMMER_PREHASH_SIZE};
    }
    return true;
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

    const kp_type *scheme = self->key->type;
    const size_t needed = scheme->algorithm->signature_size;
    if (signature == NULL)
        return kp_report_size(size, needed);
    if (!kp_has_room(scheme, "signature", signature, &room, needed))
        return false;

    const kummer_signing_key *key = kp_key_signer(self->key);
    if (key == NULL || !prepare(self, &domain, &message, digest))
        return false;
    kp_trace(scheme, KP_SIGN);
    /* The last hash is of public data, so only a failure can leave the nonce in its state. */
    if (kp_succeeded(scheme, kummer_sign_in_domain(key, signature, message, &domain, &self->hash)))
        return kp_report_size(size, needed);
    kp_hash_close(&self->hash);
    return false;
}

/* Like OpenSSL's own, a signature that fails queues no error: libssl would take it for its own. */
static int verify(void *context, const unsigned char *signature, size_t size,
                  const unsigned char *bytes, size_t byte_count)
{
    signer *self = context;
    kummer_span message = {bytes, byte_count};
    uint8_t digest[KUMMER_MAX_HASH_SIZE];
    kummer_domain domain;

    if (!has_key(self) || size != self->key->type->algorithm->signature_size ||
        !prepare(self, &domain, &message, digest))
        return false;
    kp_trace(self->key->type, KP_VERIFY);

    const kummer_verifying_key *key = kp_key_verifier(self->key);
    if (key == NULL)
        return false;

    const kummer_status status = kummer_verify_in_domain_vartime(
        key, (kummer_span){signature, size}, message, &domain, &self->hash);
    return status != KUMMER_BAD_SIGNATURE && kp_succeeded(self->key->type, status);
}

/* ---- Dispatch ---- */

#define CONTEXT_ENTRIES                                                                            \
    KP_ENTRY(SIGNATURE_NEWCTX, new_signer), KP_ENTRY(SIGNATURE_FREECTX, free_signer),              \
        KP_ENTRY(SIGNATURE_DUPCTX, duplicate), KP_ENTRY(SIGNATURE_GET_CTX_PARAMS, get_params),     \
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
