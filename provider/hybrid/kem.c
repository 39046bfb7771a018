/* The hybrids as KEMs. Our half is the plain exchange; a refusal in either fails the whole. */
#include <string.h>

#include <openssl/err.h>
#include <openssl/evp.h>

#include "core/trace.h"
#include "hybrid.h"

/* FIPS 203 fixes this for every parameter set. */
#define LATTICE_SECRET_SIZE 32

typedef struct kem {
    kp_host *host;
    kp_hybrid_key *key;
    EVP_PKEY_CTX *lattice;
} kem;

static OSSL_FUNC_kem_newctx_fn new_kem;
static OSSL_FUNC_kem_freectx_fn free_kem;
static OSSL_FUNC_kem_encapsulate_init_fn encapsulate_init;
static OSSL_FUNC_kem_encapsulate_fn encapsulate;
static OSSL_FUNC_kem_decapsulate_init_fn decapsulate_init;
static OSSL_FUNC_kem_decapsulate_fn decapsulate;

static void *new_kem(void *provctx)
{
    return kp_new_context(provctx, sizeof(kem));
}

static void free_kem(void *context)
{
    kem *self = context;

    if (self != NULL) {
        EVP_PKEY_CTX_free(self->lattice);
        kp_hybrid_key_free(self->key);
    }
    OPENSSL_free(self);
}

static bool lattice_succeeded(const kem *self, int result)
{
    return result > 0 || KP_FAIL(self->host, KP_LIBCRYPTO_FAILED, "the %s half of %s",
                                 self->key->hybrid->kem, self->key->hybrid->name);
}

/* The key may be given another value after the context is set up, and both halves must follow. */
static bool follow_key(kem *self, int (*init_lattice)(EVP_PKEY_CTX *, const OSSL_PARAM[]))
{
    if (self->lattice != NULL && EVP_PKEY_CTX_get0_pkey(self->lattice) == self->key->lattice)
        return true;
    EVP_PKEY_CTX_free(self->lattice);
    self->lattice = EVP_PKEY_CTX_new_from_pkey(self->host->library, self->key->lattice, NULL);
    return lattice_succeeded(self, self->lattice != NULL ? init_lattice(self->lattice, NULL) : 0);
}

static bool init(kem *self, kp_hybrid_key *key, int half)
{
    if (key == NULL || !kp_key_require(key->curve, half, KP_SILENT))
        return false;
    atomic_fetch_add(&key->references, 1);
    kp_hybrid_key_free(self->key);
    self->key = key;
    EVP_PKEY_CTX_free(self->lattice);
    self->lattice = NULL;
    return true;
}

static int encapsulate_init(void *context, void *key, ossl_unused const OSSL_PARAM params[])
{
    return init(context, key, KP_PUBLIC) && follow_key(context, EVP_PKEY_encapsulate_init);
}

static int decapsulate_init(void *context, void *key, ossl_unused const OSSL_PARAM params[])
{
    return init(context, key, KP_PRIVATE) && follow_key(context, EVP_PKEY_decapsulate_init);
}

static size_t lattice_ciphertext_size(const kem *self)
{
    return kp_hybrid_lattice(self->key->hybrid)->ciphertext_size;
}

static size_t share_size(const kem *self)
{
    return self->key->curve->type->algorithm->public_size;
}

typedef uint8_t secret_buffer[LATTICE_SECRET_SIZE + KUMMER_MAX_KEY_SIZE];

/* Hands over the secret if all went well, and wipes it. */
static bool finish(const kem *self, bool ok, uint8_t *out, secret_buffer secret)
{
    if (ok)
        memcpy(out, secret, LATTICE_SECRET_SIZE + share_size(self));
    OPENSSL_cleanse(secret, sizeof(secret_buffer));
    kp_wipe_traces();
    return ok;
}

/* Our half goes first, so that its refusal leaves the ciphertext unwritten. */
static bool encapsulate_to(const kem *self, uint8_t *ciphertext, uint8_t *out)
{
    size_t ciphertext_size = lattice_ciphertext_size(self);
    size_t secret_size = LATTICE_SECRET_SIZE;
    secret_buffer secret;
    kp_key *ephemeral = kp_key_new(self->key->curve->type);
    bool ok =
        ephemeral != NULL &&
        kp_key_respond(ephemeral, secret + LATTICE_SECRET_SIZE, self->key->curve->public_key) &&
        lattice_succeeded(self, EVP_PKEY_encapsulate(self->lattice, ciphertext, &ciphertext_size,
                                                     secret, &secret_size));

    kp_trace_as(self->key->hybrid->name, self->key->curve->type, KP_ENCAPSULATE);
    if (ok)
        memcpy(ciphertext + lattice_ciphertext_size(self), ephemeral->public_key, share_size(self));
    kp_key_free(ephemeral);
    return finish(self, ok, out, secret);
}

/* If its hash fails, OpenSSL's ML-KEM queues the error but reports success, with a wrong secret. */
static bool decapsulate_lattice(const kem *self, uint8_t *secret, const uint8_t *ciphertext)
{
    size_t size = LATTICE_SECRET_SIZE;

    ERR_set_mark();
    int result = EVP_PKEY_decapsulate(self->lattice, secret, &size, ciphertext,
                                      lattice_ciphertext_size(self));
    if (self->host->count_errors_to_mark != NULL && self->host->count_errors_to_mark() > 0)
        result = 0;
    ERR_clear_last_mark();
    return lattice_succeeded(self, result);
}

static bool decapsulate_to(const kem *self, uint8_t *out, const uint8_t *ciphertext)
{
    const uint8_t *share = ciphertext + lattice_ciphertext_size(self);
    secret_buffer secret;
    bool ok = kp_key_agree(self->key->curve, secret + LATTICE_SECRET_SIZE, share) &&
              decapsulate_lattice(self, secret, ciphertext);

    kp_trace_as(self->key->hybrid->name, self->key->curve->type, KP_DECAPSULATE);
    return finish(self, ok, out, secret);
}

static int encapsulate(void *context, unsigned char *ciphertext, size_t *ciphertext_size,
                       unsigned char *secret, size_t *secret_size)
{
    kem *self = context;
    const kp_type *group = self->key->curve->type;
    const size_t whole = lattice_ciphertext_size(self) + share_size(self);
    const size_t needed = LATTICE_SECRET_SIZE + share_size(self);

    if (ciphertext != NULL &&
        !(kp_has_room(group, "ciphertext", ciphertext, ciphertext_size, whole, KP_SILENT) &&
          kp_has_room(group, "secret", secret, secret_size, needed, KP_SILENT) &&
          follow_key(self, EVP_PKEY_encapsulate_init) && encapsulate_to(self, ciphertext, secret)))
        return false;
    return kp_report_size(ciphertext_size, whole) + kp_report_size(secret_size, needed) > 0;
}

static int decapsulate(void *context, unsigned char *secret, size_t *secret_size,
                       const unsigned char *ciphertext, size_t ciphertext_size)
{
    const kem *self = context;
    const kp_type *group = self->key->curve->type;
    const size_t whole = lattice_ciphertext_size(self) + share_size(self);
    const size_t needed = LATTICE_SECRET_SIZE + share_size(self);

    if (secret != NULL &&
        !(kp_has_room(group, "secret", secret, secret_size, needed, KP_SILENT) &&
          kp_has_size(group, "hybrid ciphertext", ciphertext_size, whole, KP_SILENT) &&
          decapsulate_to(self, secret, ciphertext)))
        return false;
    return kp_report_size(secret_size, needed);
}

static const OSSL_DISPATCH functions[] = {
    KP_ENTRY(KEM_NEWCTX, new_kem),
    KP_ENTRY(KEM_FREECTX, free_kem),
    KP_ENTRY(KEM_ENCAPSULATE_INIT, encapsulate_init),
    KP_ENTRY(KEM_ENCAPSULATE, encapsulate),
    KP_ENTRY(KEM_DECAPSULATE_INIT, decapsulate_init),
    KP_ENTRY(KEM_DECAPSULATE, decapsulate),
    KP_END,
};

#define OFFER(symbol, name, ...) KP_OFFER(name, "", functions)
const OSSL_ALGORITHM kp_hybrid_kems[] = {KUMMER_HYBRIDS(OFFER) KP_NO_MORE_OFFERS};
