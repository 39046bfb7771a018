/*
 * qDSA and SchnorrQ. They sign the message itself, so OpenSSL's three families of calls (plain,
 * "digest" and "message") all mean the same here.
 */
#include <string.h>

#include "core/command.h"
#include "message.h"
#include "operations.h"
#include "signer.h"

static const kummer_domain plain;

typedef struct signer {
    kp_signer base;
    kp_message *message;
    bool sound; /* the last initialisation succeeded, and no piece of the message was lost since */
    bool has_signature;
    size_t signature_size; /* may be more than was kept, as such a signature fails by its size */
    uint8_t signature[KUMMER_MAX_SIGNATURE_SIZE];
} signer;

static OSSL_FUNC_signature_newctx_fn new_signer;
static OSSL_FUNC_signature_freectx_fn free_signer;
static OSSL_FUNC_signature_dupctx_fn duplicate;
static OSSL_FUNC_signature_gettable_ctx_params_fn gettable_params;
static OSSL_FUNC_signature_set_ctx_params_fn set_params;
static OSSL_FUNC_signature_settable_ctx_params_fn settable_params;
static OSSL_FUNC_signature_sign_init_fn sign_init;
static OSSL_FUNC_signature_sign_fn sign;
static OSSL_FUNC_signature_verify_init_fn verify_init;
static OSSL_FUNC_signature_verify_fn verify;
static OSSL_FUNC_signature_digest_sign_init_fn digest_sign_init;
static OSSL_FUNC_signature_digest_sign_update_fn update;
static OSSL_FUNC_signature_digest_sign_final_fn sign_final;
static OSSL_FUNC_signature_digest_verify_init_fn digest_verify_init;
static OSSL_FUNC_signature_digest_verify_final_fn verify_final;
static OSSL_FUNC_signature_verify_message_final_fn verify_given_signature;

static void *new_signer(void *provctx, ossl_unused const char *properties)
{
    return kp_new_context(provctx, sizeof(signer));
}

static void free_signer(void *context)
{
    signer *self = context;

    if (self != NULL)
        kp_message_clear(&self->message);
    kp_signer_free(self);
}

static void *duplicate(void *context)
{
    signer *copy = kp_signer_copy(context, sizeof *copy);

    if (copy != NULL)
        kp_message_share(copy->message);
    return copy;
}

/* ---- Parameters ---- */

static const OSSL_PARAM *gettable_params(ossl_unused void *context, ossl_unused void *provctx)
{
    static const OSSL_PARAM params[] = {KP_ALGORITHM_ID, OSSL_PARAM_END};

    return params;
}

static const OSSL_PARAM *settable_params(ossl_unused void *context, ossl_unused void *provctx)
{
    static const OSSL_PARAM params[] = {
        OSSL_PARAM_octet_string(OSSL_SIGNATURE_PARAM_SIGNATURE, NULL, 0), OSSL_PARAM_END};
    return params;
}

static int set_params(void *context, const OSSL_PARAM params[])
{
    signer *self = context;
    const OSSL_PARAM *digest = OSSL_PARAM_locate_const(params, OSSL_SIGNATURE_PARAM_DIGEST);
    kummer_span signature;
    kummer_span context_string;

    if (params == NULL)
        return true;
    if (self->base.key == NULL)
        return KP_FAIL(self->base.host, KP_WRONG_ORDER, "no key has been set");
    /* EVP_PKEY_CTX_set_signature_md() passes the empty name for NULL. */
    if (digest != NULL && !kp_says(digest, ""))
        return KP_FAIL(self->base.host, KP_DIGEST_NOT_ALLOWED, "leave the digest unset");
    if (!kp_read_bytes(self->base.key->type, params, OSSL_SIGNATURE_PARAM_CONTEXT_STRING,
                       &context_string) ||
        !kp_read_bytes(self->base.key->type, params, OSSL_SIGNATURE_PARAM_SIGNATURE, &signature))
        return false;
    /* A caller must not think that EdDSA's context string was signed. */
    if (context_string.size > 0)
        return KP_FAIL(self->base.host, KP_BAD_PARAMETER, "the scheme has no context string");
    if (signature.bytes != NULL) {
        self->has_signature = true;
        self->signature_size = signature.size;
        if (signature.size <= sizeof self->signature)
            memcpy(self->signature, signature.bytes, signature.size);
    }
    return true;
}

/* ---- Starting ---- */

/* `key` is NULL when OpenSSL starts again with the same one. */
static bool init(signer *self, kp_key *key, int half, const char *digest, const OSSL_PARAM params[])
{
    self->sound = false;
    self->has_signature = false;
    kp_message_clear(&self->message);
    if (digest != NULL && digest[0] != '\0' &&
        !(strcmp(digest, KP_DIGEST_FOR_DGST) == 0 && kp_dgst_needs_a_digest(self->base.host)))
        return KP_FAIL(self->base.host, KP_DIGEST_NOT_ALLOWED, "%s was given", digest);
    if (key != NULL)
        kp_signer_set_key(&self->base, key);
    if (self->base.key == NULL)
        return KP_FAIL(self->base.host, KP_WRONG_ORDER, "no key has been set");
    self->sound = kp_key_require(self->base.key, half, KP_SILENT) && set_params(self, params);
    return self->sound;
}

static int sign_init(void *context, void *key, const OSSL_PARAM params[])
{
    return init(context, key, KP_PRIVATE, NULL, params);
}

static int verify_init(void *context, void *key, const OSSL_PARAM params[])
{
    return init(context, key, KP_PUBLIC, NULL, params);
}

static int digest_sign_init(void *context, const char *digest, void *key, const OSSL_PARAM params[])
{
    return init(context, key, KP_PRIVATE, digest, params);
}

/* Before 3.2 a chain is as strong as its digest, and without one fails every level above 0. */
const char *kp_nominal_digest(const kp_host *host)
{
    return host->release < KP_RELEASE(3, 2) ? "SHA512" : NULL;
}

static int digest_verify_init(void *context, const char *digest, void *key,
                              const OSSL_PARAM params[])
{
    const char *nominal = kp_nominal_digest(((kp_signer *)context)->host);

    if (digest != NULL && nominal != NULL && strcmp(digest, nominal) == 0)
        digest = NULL;
    return init(context, key, KP_PUBLIC, digest, params);
}

/* ---- Signing and verifying ---- */

static bool is_sound(const signer *self)
{
    return self->sound ||
           KP_FAIL(self->base.host, KP_WRONG_ORDER, "an earlier call failed: initialise again");
}

static bool sign_message(signer *self, uint8_t *signature, size_t *size, size_t room,
                         kummer_span message)
{
    return is_sound(self) &&
           (signature == NULL ||
            (kp_signer_can_sign(&self->base, signature, room) && kp_signer_open_hash(&self->base) &&
             kp_signer_sign(&self->base, signature, message, &plain))) &&
           kp_report_size(size, self->base.key->type->algorithm->signature_size);
}

static bool verify_message(signer *self, kummer_span signature, kummer_span message)
{
    return is_sound(self) && kp_signer_open_hash(&self->base) &&
           kp_signer_verify(&self->base, signature, message, &plain);
}

static bool is_whole(const signer *self, kummer_span message)
{
    if (self->message != NULL)
        return KP_FAIL(self->base.host, KP_WRONG_ORDER, "a streamed message needs the final call");
    return kp_message_is_whole(self->base.host, message);
}

static int sign(void *context, unsigned char *signature, size_t *size, size_t room,
                const unsigned char *bytes, size_t byte_count)
{
    const kummer_span message = {bytes, byte_count};

    return is_whole(context, message) && sign_message(context, signature, size, room, message);
}

static int verify(void *context, const unsigned char *signature, size_t size,
                  const unsigned char *bytes, size_t byte_count)
{
    const kummer_span message = {bytes, byte_count};

    return is_whole(context, message) &&
           verify_message(context, (kummer_span){signature, size}, message);
}

static int update(void *context, const unsigned char *piece, size_t size)
{
    signer *self = context;

    if (is_sound(self) &&
        kp_message_append(self->base.host, &self->message, (kummer_span){piece, size}))
        return true;
    self->sound = false;
    kp_message_clear(&self->message);
    return false;
}

static int sign_final(void *context, unsigned char *signature, size_t *size, size_t room)
{
    signer *self = context;

    return sign_message(self, signature, size, room, kp_message_bytes(self->message));
}

static int verify_final(void *context, const unsigned char *signature, size_t size)
{
    signer *self = context;

    return verify_message(self, (kummer_span){signature, size}, kp_message_bytes(self->message));
}

static int verify_given_signature(void *context)
{
    signer *self = context;

    if (!self->has_signature)
        return KP_FAIL(self->base.host, KP_WRONG_ORDER, "no signature has been set");
    return verify_final(self, self->signature, self->signature_size);
}

static const OSSL_DISPATCH functions[] = {
    KP_ENTRY(SIGNATURE_NEWCTX, new_signer),
    KP_ENTRY(SIGNATURE_FREECTX, free_signer),
    KP_ENTRY(SIGNATURE_DUPCTX, duplicate),
    KP_ENTRY(SIGNATURE_GET_CTX_PARAMS, kp_signer_get_params),
    KP_ENTRY(SIGNATURE_GETTABLE_CTX_PARAMS, gettable_params),
    KP_ENTRY(SIGNATURE_SET_CTX_PARAMS, set_params),
    KP_ENTRY(SIGNATURE_SETTABLE_CTX_PARAMS, settable_params),
    KP_ENTRY(SIGNATURE_SIGN_INIT, sign_init),
    KP_ENTRY(SIGNATURE_SIGN, sign),
    KP_ENTRY(SIGNATURE_VERIFY_INIT, verify_init),
    KP_ENTRY(SIGNATURE_VERIFY, verify),
    KP_ENTRY(SIGNATURE_DIGEST_SIGN_INIT, digest_sign_init),
    KP_ENTRY(SIGNATURE_DIGEST_SIGN_UPDATE, update),
    KP_ENTRY(SIGNATURE_DIGEST_SIGN_FINAL, sign_final),
    KP_ENTRY(SIGNATURE_DIGEST_SIGN, sign),
    KP_ENTRY(SIGNATURE_DIGEST_VERIFY_INIT, digest_verify_init),
    KP_ENTRY(SIGNATURE_DIGEST_VERIFY_UPDATE, update),
    KP_ENTRY(SIGNATURE_DIGEST_VERIFY_FINAL, verify_final),
    KP_ENTRY(SIGNATURE_DIGEST_VERIFY, verify),
    KP_ENTRY(SIGNATURE_SIGN_MESSAGE_INIT, sign_init),
    KP_ENTRY(SIGNATURE_SIGN_MESSAGE_UPDATE, update),
    KP_ENTRY(SIGNATURE_SIGN_MESSAGE_FINAL, sign_final),
    KP_ENTRY(SIGNATURE_VERIFY_MESSAGE_INIT, verify_init),
    KP_ENTRY(SIGNATURE_VERIFY_MESSAGE_UPDATE, update),
    KP_ENTRY(SIGNATURE_VERIFY_MESSAGE_FINAL, verify_given_signature),
    KP_END,
};

#define OFFER(symbol, name, oid) KP_OFFER(KP_NAMES(name, oid), "", functions)
const OSSL_ALGORITHM kp_signatures[] = {KUMMER_SIGNATURES(OFFER) KP_NO_MORE_OFFERS};
