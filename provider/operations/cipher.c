/* The new groups as asymmetric ciphers. X25519 and X448 are left out, as OpenSSL's have none. */
#include "core/params.h"
#include "core/trace.h"
#include "hpke.h"
#include "operations.h"

#define PARAM_INFO "info"
#define PARAM_AAD "aad"

typedef struct cipher {
    kp_host *host;
    kp_key *key;
    kp_binding binding; /* its bytes are ours, and are no secret */
} cipher;

static OSSL_FUNC_asym_cipher_newctx_fn new_cipher;
static OSSL_FUNC_asym_cipher_freectx_fn free_cipher;
static OSSL_FUNC_asym_cipher_dupctx_fn duplicate;
static OSSL_FUNC_asym_cipher_set_ctx_params_fn set_params;
static OSSL_FUNC_asym_cipher_settable_ctx_params_fn settable_params;
static OSSL_FUNC_asym_cipher_encrypt_init_fn encrypt_init;
static OSSL_FUNC_asym_cipher_encrypt_fn encrypt;
static OSSL_FUNC_asym_cipher_decrypt_init_fn decrypt_init;
static OSSL_FUNC_asym_cipher_decrypt_fn decrypt;

static void *new_cipher(void *provctx)
{
    return kp_new_context(provctx, sizeof(cipher));
}

static void free_cipher(void *context)
{
    cipher *self = context;

    if (self != NULL) {
        kp_key_free(self->key);
        OPENSSL_free((void *)self->binding.info.bytes);
        OPENSSL_free((void *)self->binding.aad.bytes);
    }
    OPENSSL_free(self);
}

static bool is_within_limit(const kp_host *host, const char *what, size_t size)
{
    return size <= KP_MAX_SEALED_SIZE ||
           KP_FAIL(host, KP_INPUT_TOO_LONG, "%s can have at most 1 GiB", what);
}

static bool keep(const kp_host *host, kummer_span *owned, kummer_span value)
{
    uint8_t *copy = value.size > 0 ? OPENSSL_memdup(value.bytes, value.size) : NULL;

    if (copy == NULL && value.size > 0)
        return KP_FAIL(host, KP_OUT_OF_MEMORY, "%zu bytes", value.size);
    OPENSSL_free((void *)owned->bytes);
    *owned = (kummer_span){copy, value.size};
    return true;
}

static void *duplicate(void *context)
{
    const cipher *self = context;
    cipher *copy = new_cipher(self->host);

    if (copy == NULL || !keep(self->host, &copy->binding.info, self->binding.info) ||
        !keep(self->host, &copy->binding.aad, self->binding.aad)) {
        free_cipher(copy);
        return NULL;
    }
    copy->key = kp_key_hold(self->key);
    return copy;
}

/* ---- Parameters ---- */

static const OSSL_PARAM *settable_params(ossl_unused void *context, ossl_unused void *provctx)
{
    static const OSSL_PARAM params[] = {OSSL_PARAM_octet_string(PARAM_INFO, NULL, 0),
                                        OSSL_PARAM_octet_string(PARAM_AAD, NULL, 0),
                                        OSSL_PARAM_END};
    return params;
}

static bool set_one(const kp_type *group, const OSSL_PARAM params[], const char *name,
                    kummer_span *owned)
{
    kummer_span value;

    return kp_read_bytes(group, params, name, &value) &&
           is_within_limit(group->host, name, value.size) &&
           (value.bytes == NULL || keep(group->host, owned, value));
}

static int set_params(void *context, const OSSL_PARAM params[])
{
    cipher *self = context;

    if (self->key == NULL)
        return KP_FAIL(self->host, KP_WRONG_ORDER, "no key has been set");
    return set_one(self->key->type, params, PARAM_INFO, &self->binding.info) &&
           set_one(self->key->type, params, PARAM_AAD, &self->binding.aad);
}

static bool init(cipher *self, kp_key *key, int half, const OSSL_PARAM params[])
{
    if (key == NULL || !kp_key_require(key, half, KP_SILENT))
        return false;
    kp_key_replace(&self->key, key);
    return set_params(self, params);
}

static int encrypt_init(void *context, void *key, const OSSL_PARAM params[])
{
    return init(context, key, KP_PUBLIC, params);
}

static int decrypt_init(void *context, void *key, const OSSL_PARAM params[])
{
    return init(context, key, KP_PRIVATE, params);
}

/* ---- Both only report a size if `out` is NULL ---- */

static int encrypt(void *context, unsigned char *out, size_t *size, size_t room,
                   const unsigned char *message, size_t message_size)
{
    const cipher *self = context;
    const kp_type *group = self->key->type;
    const size_t needed = message_size + kp_hpke_overhead(group);

    if (!is_within_limit(self->host, "a message", message_size))
        return false;
    if (out == NULL)
        return kp_report_size(size, needed);
    kp_trace(group, KP_ENCRYPT);
    return kp_has_room(group, "ciphertext", out, &room, needed, KP_SILENT) &&
           kp_hpke_seal(self->key, self->binding, out, (kummer_span){message, message_size}) &&
           kp_report_size(size, needed);
}

static int decrypt(void *context, unsigned char *out, size_t *size, size_t room,
                   const unsigned char *ciphertext, size_t ciphertext_size)
{
    const cipher *self = context;
    const kp_type *group = self->key->type;
    const size_t overhead = kp_hpke_overhead(group);
    const size_t needed = ciphertext_size - overhead;

    if (ciphertext_size < overhead)
        return KP_FAIL(self->host, KP_WRONG_LENGTH,
                       "%s ciphertext: expected at least %zu bytes, got %zu",
                       group->algorithm->name, overhead, ciphertext_size);
    if (!is_within_limit(self->host, "a message", needed))
        return false;
    /* Told that it needs no room, pkeyutl skips the real call, and so would accept a forgery. */
    if (out == NULL)
        return kp_report_size(size, needed > 0 ? needed : 1);
    kp_trace(group, KP_DECRYPT);
    return kp_has_room(group, "message", out, &room, needed, KP_SILENT) &&
           kp_hpke_open(self->key, self->binding, out,
                        (kummer_span){ciphertext, ciphertext_size}) &&
           kp_report_size(size, needed);
}

static const OSSL_DISPATCH functions[] = {
    KP_ENTRY(ASYM_CIPHER_NEWCTX, new_cipher),
    KP_ENTRY(ASYM_CIPHER_FREECTX, free_cipher),
    KP_ENTRY(ASYM_CIPHER_DUPCTX, duplicate),
    KP_ENTRY(ASYM_CIPHER_SET_CTX_PARAMS, set_params),
    KP_ENTRY(ASYM_CIPHER_SETTABLE_CTX_PARAMS, settable_params),
    KP_ENTRY(ASYM_CIPHER_ENCRYPT_INIT, encrypt_init),
    KP_ENTRY(ASYM_CIPHER_ENCRYPT, encrypt),
    KP_ENTRY(ASYM_CIPHER_DECRYPT_INIT, decrypt_init),
    KP_ENTRY(ASYM_CIPHER_DECRYPT, decrypt),
    KP_END,
};

#define OFFER(symbol, name, oid) KP_OFFER(KP_NAMES(name, oid), "", functions)
const OSSL_ALGORITHM kp_ciphers[] = {KUMMER_NEW_GROUPS(OFFER) KP_NO_MORE_OFFERS};
