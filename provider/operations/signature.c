/*
 * qDSA and SchnorrQ. They sign the message itself, so OpenSSL's three families of calls (plain,
 * "digest" and "message") all mean the same here.
 */
#include <string.h>

#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/params.h>

#include "core/hash.h"
#include "core/trace.h"
#include "keyfile.h"
#include "message.h"
#include "operations.h"

typedef struct signer {
    kp_host *host;
    kp_key *key;
    kummer_hash hash; /* opened at first use */
    kp_message *message;
    bool sound; /* the last initialisation succeeded, and no piece of the message was lost since */
    bool has_signature;
    size_t signature_size; /* may be more than was kept, as such a signature fails by its size */
    uint8_t signature[KUMMER_MAX_SIGNATURE_SIZE];
} signer;

static OSSL_FUNC_signature_newctx_fn new_signer;
static OSSL_FUNC_signature_freectx_fn free_signer;
static OSSL_FUNC_signature_dupctx_fn duplicate;
static OSSL_FUNC_signature_get_ctx_params_fn get_params;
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

    if (self != NULL) {
        kp_key_free(self->key);
        kp_hash_close(&self->hash);
        kp_message_clear(&self->message);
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
        kp_message_share(copy->message);
    }
    return copy;
}

/* ---- Parameters ---- */

static const OSSL_PARAM *gettable_params(ossl_unused void *context, ossl_unused void *provctx)
{
    static const OSSL_PARAM params[] = {
        OSSL_PARAM_octet_string(OSSL_SIGNATURE_PARAM_ALGORITHM_ID, NULL, 0), OSSL_PARAM_END};
    return params;
}

bool kp_answer_algorithm_id(const kp_host *host, const kp_key *key, OSSL_PARAM params[])
{
    uint8_t *der = NULL;

    if (OSSL_PARAM_locate(params, OSSL_SIGNATURE_PARAM_ALGORITHM_ID) == NULL)
        return true;
    if (key == NULL)
        return KP_FAIL(host, KP_WRONG_ORDER, "no key has been set");

    size_t size = kf_algorithm_identifier(kp_oid(key->type), &der);
    bool ok = size > 0 && kp_answer_bytes(host, params, OSSL_SIGNATURE_PARAM_ALGORITHM_ID,
                                          (kummer_span){der, size});
    OPENSSL_free(der);
    return ok;
}

static int get_params(void *context, OSSL_PARAM params[])
{
    const signer *self = context;

    return kp_answer_algorithm_id(self->host, self->key, params);
}

static const OSSL_PARAM *settable_params(ossl_unused void *context, ossl_unused void *provctx)
{
    static const OSSL_PARAM params[] = {
        OSSL_PARAM_octet_string(OSSL_SIGNATURE_PARAM_SIGNATURE, NULL, 0), OSSL_PARAM_END};
    return params;
}

/* EVP_PKEY_CTX_set_signature_md() passes the empty name for NULL. */
static bool names_a_digest(const OSSL_PARAM params[])
{
    const OSSL_PARAM *digest = OSSL_PARAM_locate_const(params, OSSL_SIGNATURE_PARAM_DIGEST);

    return digest != NULL && !(digest->data_type == OSSL_PARAM_UTF8_STRING &&
                               (digest->data == NULL || digest->data_size == 0));
}

static int set_params(void *context, const OSSL_PARAM params[])
{
    signer *self = context;
    kummer_span signature;
    kummer_span context_string;

    if (params == NULL)
        return true;
    if (names_a_digest(params))
        return KP_FAIL(self->host, KP_DIGEST_NOT_ALLOWED, "leave the digest unset");
    if (!kp_read_bytes(self->host, params, OSSL_SIGNATURE_PARAM_CONTEXT_STRING, &context_string) ||
        !kp_read_bytes(self->host, params, OSSL_SIGNATURE_PARAM_SIGNATURE, &signature))
        return false;
    /* A caller must not think that EdDSA's context string was signed. */
    if (context_string.size > 0)
        return KP_FAIL(self->host, KP_BAD_PARAMETER, "the scheme has no context string");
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
    if (digest != NULL && digest[0] != '\0')
        return KP_FAIL(self->host, KP_DIGEST_NOT_ALLOWED, "%s was given", digest);
    if (key != NULL) {
        kp_hash_close(&self->hash);
        kp_key_replace(&self->key, key);
    }
    if (self->key == NULL)
        return KP_FAIL(self->host, KP_WRONG_ORDER, "no key has been set");
    self->sound = kp_key_require(self->key, half) && set_params(self, params);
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
    const char *nominal = kp_nominal_digest(((signer *)context)->host);

    if (digest != NULL && nominal != NULL && strcmp(digest, nominal) == 0)
        digest = NULL;
    return init(context, key, KP_PUBLIC, digest, params);
}

/* ---- Signing and verifying ---- */

static bool is_sound(const signer *self)
{
    return self->sound ||
           KP_FAIL(self->host, KP_WRONG_ORDER, "an earlier call failed: initialise again");
}

static bool open_hash(signer *self)
{
    return self->hash.context != NULL || kp_hash_open(&self->hash, self->key->type);
}

static bool sign_message(signer *self, uint8_t *signature, size_t *size, size_t room,
                         kummer_span message)
{
    if (!is_sound(self))
        return false;

    const kp_type *scheme = self->key->type;
    const size_t needed = scheme->algorithm->signature_size;
    if (signature == NULL)
        return kp_report_size(size, needed);
    if (!kp_has_room(scheme, "signature", signature, &room, needed) ||
        !kp_key_require(self->key, KP_PRIVATE) || !open_hash(self))
        return false;
    kp_trace(scheme, KP_SIGN);
    /* The last hash is of public data, so only a failure can leave the nonce in its state. */
    if (kp_succeeded(scheme,
                     kummer_sign(self->key->secret.signer, signature, message, &self->hash)))
        return kp_report_size(size, needed);
    kp_hash_close(&self->hash);
    return false;
}

static bool verify_message(signer *self, kummer_span signature, kummer_span message)
{
    const kummer_verifying_key *key = is_sound(self) ? kp_key_verifier(self->key) : NULL;

    if (key == NULL || !open_hash(self))
        return false;
    kp_trace(self->key->type, KP_VERIFY);
    return kp_succeeded(self->key->type,
                        kummer_verify_vartime(key, signature, message, &self->hash));
}

static bool nothing_streamed(const signer *self)
{
    return self->message == NULL ||
           KP_FAIL(self->host, KP_WRONG_ORDER, "a streamed message needs the final call");
}

static int sign(void *context, unsigned char *signature, size_t *size, size_t room,
                const unsigned char *message, size_t message_size)
{
    return nothing_streamed(context) &&
           sign_message(context, signature, size, room, (kummer_span){message, message_size});
}

static int verify(void *context, const unsigned char *signature, size_t size,
                  const unsigned char *message, size_t message_size)
{
    return nothing_streamed(context) && verify_message(context, (kummer_span){signature, size},
                                                       (kummer_span){message, message_size});
}

static int update(void *context, const unsigned char *piece, size_t size)
{
    signer *self = context;

    if (is_sound(self) && kp_message_append(self->host, &self->message, (kummer_span){piece, size}))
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
        return KP_FAIL(self->host, KP_WRONG_ORDER, "no signature has been set");
    return verify_final(self, self->signature, self->signature_size);
}

static const OSSL_DISPATCH functions[] = {
    KP_ENTRY(SIGNATURE_NEWCTX, new_signer),
    KP_ENTRY(SIGNATURE_FREECTX, free_signer),
    KP_ENTRY(SIGNATURE_DUPCTX, duplicate),
    KP_ENTRY(SIGNATURE_GET_CTX_PARAMS, get_params),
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
