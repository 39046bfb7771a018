/* Diffie-Hellman. A derivation allocates nothing. */
#include <openssl/params.h>

#include "core/copies.h"
#include "core/trace.h"
#include "operations.h"

typedef struct exchange {
    kp_host *host;
    kp_key *key;
    kp_key *peer;
} exchange;

static OSSL_FUNC_keyexch_newctx_fn new_exchange;
static OSSL_FUNC_keyexch_freectx_fn free_exchange;
static OSSL_FUNC_keyexch_dupctx_fn duplicate;
static OSSL_FUNC_keyexch_init_fn init;
static OSSL_FUNC_keyexch_set_peer_fn set_peer;
static OSSL_FUNC_keyexch_derive_fn derive;
static OSSL_FUNC_keyexch_gettable_ctx_params_fn gettable_params;
static OSSL_FUNC_keyexch_get_ctx_params_fn get_params;

static void *new_exchange(void *provctx)
{
    return kp_new_context(provctx, sizeof(exchange));
}

static void free_exchange(void *context)
{
    exchange *self = context;

    if (self != NULL) {
        kp_key_free(self->key);
        kp_key_free(self->peer);
    }
    OPENSSL_free(self);
}

static void *duplicate(void *context)
{
    const exchange *self = context;
    exchange *copy = new_exchange(self->host);

    if (copy != NULL) {
        copy->key = kp_key_hold(self->key);
        copy->peer = kp_key_hold(self->peer);
    }
    return copy;
}

static int init(void *context, void *key, ossl_unused const OSSL_PARAM params[])
{
    exchange *self = context;

    if (key == NULL)
        return KP_FAIL(self->host, KP_NO_PRIVATE_KEY, "an exchange needs a key");
    if (!kp_are_current(key, NULL, KP_EITHER))
        return false;
    kp_key_replace(&self->key, key);
    kp_key_replace(&self->peer, NULL);
    return true;
}

static int set_peer(void *context, void *data)
{
    exchange *self = context;
    kp_key *peer = data;

    if (self->key == NULL)
        return KP_FAIL(self->host, KP_WRONG_ORDER, "no key has been set");
    if (peer == NULL || peer->type != self->key->type)
        return KP_REFUSE(self->key->type, KP_WRONG_ALGORITHM, ERR_R_INTERNAL_ERROR,
                         "the peer's key is of another group");
    if (!kp_are_current(peer, NULL, KP_PUBLIC))
        return false;
    kp_key_replace(&self->peer, peer);
    return true;
}

/*
 * EVP_PKEY_derive_SKEY() first looks for a manager of symmetric keys in the exchange's provider.
 * We have none, so it takes the default provider's and calls derive(), but forgets the error of the
 * first look. That error is the newest, if this thread has asked us for such managers.
 */
static _Thread_local bool asked_for_symmetric_keys;

void kp_note_query(int operation)
{
    asked_for_symmetric_keys = operation == OSSL_OP_SKEYMGMT;
}

static void drop_error_of_query(const kp_host *host)
{
    if (host->release < KP_RELEASE(3, 6) || host->pop_error == NULL || !asked_for_symmetric_keys)
        return;

    const unsigned long newest = ERR_peek_last_error();
    if (ERR_GET_LIB(newest) == ERR_LIB_EVP && ERR_GET_REASON(newest) == ERR_R_UNSUPPORTED)
        host->pop_error();
    asked_for_symmetric_keys = false;
}

static int derive(void *context, unsigned char *secret, size_t *size, size_t room)
{
    const exchange *self = context;

    drop_error_of_query(self->host);
    if (self->key == NULL)
        return KP_FAIL(self->host, KP_WRONG_ORDER, "no key has been set");

    const kp_type *group = self->key->type;
    const size_t needed = group->algorithm->public_size;
    if (self->peer == NULL)
        return KP_REFUSE(group, KP_WRONG_ORDER, PROV_R_MISSING_KEY, "no peer has been set");
    /* OpenSSL takes an empty peer for zeros, which the exchange itself refuses. */
    if (!kp_key_require(self->key, KP_PRIVATE, PROV_R_MISSING_KEY) ||
        !(group->algorithm->standard || kp_key_require(self->peer, KP_PUBLIC, KP_SILENT)))
        return false;
    if (secret != NULL && !(kp_has_room(group, "shared secret", secret, &room, needed,
                                        PROV_R_OUTPUT_BUFFER_TOO_SMALL) &&
                            kp_key_agree(self->key, secret, self->peer->public_key)))
        return false;
    if (secret != NULL)
        kp_trace(group, KP_DERIVE);
    *size = needed;
    return true;
}

/* From 3.4, OpenSSL's own exchange has an empty list of parameters to get, where it had none. */
static const OSSL_PARAM *gettable_params(ossl_unused void *context, void *provctx)
{
    static const OSSL_PARAM none[] = {OSSL_PARAM_END};

    return ((const kp_host *)provctx)->release >= KP_RELEASE(3, 4) ? none : NULL;
}

static int get_params(void *context, ossl_unused OSSL_PARAM params[])
{
    return ((const exchange *)context)->host->release >= KP_RELEASE(3, 4);
}

static const OSSL_DISPATCH functions[] = {
    KP_ENTRY(KEYEXCH_NEWCTX, new_exchange),
    KP_ENTRY(KEYEXCH_FREECTX, free_exchange),
    KP_ENTRY(KEYEXCH_DUPCTX, duplicate),
    KP_ENTRY(KEYEXCH_INIT, init),
    KP_ENTRY(KEYEXCH_SET_PEER, set_peer),
    KP_ENTRY(KEYEXCH_DERIVE, derive),
    KP_ENTRY(KEYEXCH_GETTABLE_CTX_PARAMS, gettable_params),
    KP_ENTRY(KEYEXCH_GET_CTX_PARAMS, get_params),
    KP_END,
};

#define OFFER(symbol, name, oid) KP_OFFER(KP_NAMES(name, oid), "", functions)
const OSSL_ALGORITHM kp_exchanges[] = {KUMMER_GROUPS(OFFER) KP_NO_MORE_OFFERS};
