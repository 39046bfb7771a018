/* DHKEM (RFC 9180, section 4.1) over every group, with or without sender authentication. */
#include "core/copies.h"
#include "core/params.h"
#include "core/trace.h"
#include "dhkem.h"
#include "operations.h"

typedef struct kem {
    kp_host *host;
    kp_parties parties;
    kp_bytes ikme;
} kem;

static OSSL_FUNC_kem_newctx_fn new_kem;
static OSSL_FUNC_kem_freectx_fn free_kem;
static OSSL_FUNC_kem_dupctx_fn duplicate;
static OSSL_FUNC_kem_set_ctx_params_fn set_params;
static OSSL_FUNC_kem_settable_ctx_params_fn settable_params;
static OSSL_FUNC_kem_encapsulate_init_fn encapsulate_init;
static OSSL_FUNC_kem_encapsulate_fn encapsulate;
static OSSL_FUNC_kem_decapsulate_init_fn decapsulate_init;
static OSSL_FUNC_kem_decapsulate_fn decapsulate;
static OSSL_FUNC_kem_auth_encapsulate_init_fn auth_encapsulate_init;
static OSSL_FUNC_kem_auth_decapsulate_init_fn auth_decapsulate_init;

static void *new_kem(void *provctx)
{
    return kp_new_context(provctx, sizeof(kem));
}

static void free_kem(void *context)
{
    kem *self = context;

    if (self != NULL) {
        kp_key_free(self->parties.recipient);
        kp_key_free(self->parties.sender);
        kp_bytes_clear(&self->ikme);
    }
    OPENSSL_free(self);
}

static void *duplicate(void *context)
{
    const kem *self = context;
    const kummer_span ikme = kp_span(self->ikme);
    kem *copy = new_kem(self->host);

    if (copy == NULL || (ikme.size > 0 && !kp_bytes_join(self->host, &copy->ikme, &ikme, 1))) {
        free_kem(copy);
        return NULL;
    }
    copy->parties.recipient = kp_key_hold(self->parties.recipient);
    copy->parties.sender = kp_key_hold(self->parties.sender);
    return copy;
}

static const OSSL_PARAM *settable_params(ossl_unused void *context, ossl_unused void *provctx)
{
    static const OSSL_PARAM params[] = {
        OSSL_PARAM_utf8_string(OSSL_KEM_PARAM_OPERATION, NULL, 0),
        OSSL_PARAM_octet_string(OSSL_KEM_PARAM_IKME, NULL, 0),
        OSSL_PARAM_END,
    };
    return params;
}

static int set_params(void *context, const OSSL_PARAM params[])
{
    kem *self = context;

    if (self->parties.recipient == NULL)
        return KP_FAIL(self->host, KP_WRONG_ORDER, "no key has been set");

    const kp_type *group = self->parties.recipient->type;
    if (!kp_none_repeated(group, params, settable_params(NULL, NULL)))
        return false;
    if (kp_is_empty(params, OSSL_KEM_PARAM_IKME))
        kp_bytes_clear(&self->ikme);
    else if (!kp_keep_bytes(group, params, OSSL_KEM_PARAM_IKME, &self->ikme))
        return false;
    return kp_expect_text(group, params, OSSL_KEM_PARAM_OPERATION, "DHKEM", KP_SILENT);
}

static bool init(kem *self, kp_key *recipient, int recipient_half, kp_key *sender, int sender_half,
                 const OSSL_PARAM params[])
{
    if (recipient == NULL)
        return KP_FAIL(self->host, KP_NO_PUBLIC_KEY, "a KEM needs a key");

    const kp_type *group = recipient->type;
    /* OpenSSL lets an empty key get as far as the operation. */
    const int checked = group->algorithm->standard ? KP_PRIVATE : KP_EITHER;
    if (sender != NULL && sender->type != group)
        return KP_REFUSE(group, KP_WRONG_ALGORITHM, KP_SILENT, "both keys must be of one group");
    if (!kp_are_current(recipient, sender, KP_EITHER) ||
        !kp_key_require(recipient, recipient_half & checked, KP_SILENT) ||
        (sender != NULL && !kp_key_require(sender, sender_half & checked, KP_SILENT)))
        return false;
    kp_key_replace(&self->parties.recipient, recipient);
    kp_key_replace(&self->parties.sender, sender);
    return set_params(self, params);
}

static int auth_encapsulate_init(void *context, void *key, void *sender, const OSSL_PARAM params[])
{
    return init(context, key, KP_PUBLIC, sender, KP_PRIVATE, params);
}

static int auth_decapsulate_init(void *context, void *key, void *sender, const OSSL_PARAM params[])
{
    return init(context, key, KP_PRIVATE, sender, KP_PUBLIC, params);
}

static int encapsulate_init(void *context, void *key, const OSSL_PARAM params[])
{
    return auth_encapsulate_init(context, key, NULL, params);
}

static int decapsulate_init(void *context, void *key, const OSSL_PARAM params[])
{
    return auth_decapsulate_init(context, key, NULL, params);
}

/* Both functions only report sizes if their first buffer is NULL. */
static int encapsulate(void *context, unsigned char *enc, size_t *enc_size, unsigned char *secret,
                       size_t *secret_size)
{
    const kem *self = context;
    const kp_type *group = self->parties.recipient->type;
    const size_t enc_needed = group->algorithm->public_size;
    const size_t secret_needed = kp_hash_size(group);

    if (enc != NULL) {
        kp_trace(group, KP_ENCAPSULATE);
        if (!kp_has_room(group, "ciphertext", enc, enc_size, enc_needed, PROV_R_BAD_LENGTH) ||
            !kp_has_room(group, "secret", secret, secret_size, secret_needed, PROV_R_BAD_LENGTH) ||
            !kp_dhkem_encapsulate(self->parties, enc, secret, kp_span(self->ikme)))
            return false;
    }
    return kp_report_size(enc_size, enc_needed) + kp_report_size(secret_size, secret_needed) > 0;
}

static int decapsulate(void *context, unsigned char *secret, size_t *secret_size,
                       const unsigned char *enc, size_t enc_size)
{
    const kem *self = context;
    const kp_type *group = self->parties.recipient->type;
    const size_t needed = kp_hash_size(group);

    if (secret != NULL) {
        kp_trace(group, KP_DECAPSULATE);
        if (!kp_has_room(group, "secret", secret, secret_size, needed, PROV_R_BAD_LENGTH) ||
            !kp_has_size(group, "ciphertext", enc_size, group->algorithm->public_size,
                         PROV_R_INVALID_KEY) ||
            !kp_dhkem_decapsulate(self->parties, secret, enc))
            return false;
    }
    return kp_report_size(secret_size, needed);
}

static const OSSL_DISPATCH functions[] = {
    KP_ENTRY(KEM_NEWCTX, new_kem),
    KP_ENTRY(KEM_FREECTX, free_kem),
    KP_ENTRY(KEM_DUPCTX, duplicate),
    KP_ENTRY(KEM_SET_CTX_PARAMS, set_params),
    KP_ENTRY(KEM_SETTABLE_CTX_PARAMS, settable_params),
    KP_ENTRY(KEM_ENCAPSULATE_INIT, encapsulate_init),
    KP_ENTRY(KEM_ENCAPSULATE, encapsulate),
    KP_ENTRY(KEM_DECAPSULATE_INIT, decapsulate_init),
    KP_ENTRY(KEM_DECAPSULATE, decapsulate),
    KP_ENTRY(KEM_AUTH_ENCAPSULATE_INIT, auth_encapsulate_init),
    KP_ENTRY(KEM_AUTH_DECAPSULATE_INIT, auth_decapsulate_init),
    KP_END,
};

#define OFFER(symbol, name, oid) KP_OFFER(KP_NAMES(name, oid), "", functions)
const OSSL_ALGORITHM kp_kems[] = {KUMMER_GROUPS(OFFER) KP_NO_MORE_OFFERS};
