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
    const kp_hybrid *hybrid;
    EVP_PKEY_CTX *lattice;
    size_t lattice_ciphertext_size;
    kp_key *curve;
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
        kp_key_free(self->curve);
    }
    OPENSSL_free(self);
}

static bool lattice_succeeded(const kem *self, int result)
{
    return result > 0 || KP_FAIL(self->host, KP_LIBCRYPTO_FAILED, "the %s half of %s",
                                 self->hybrid->kem, self->hybrid->name);
}

static bool init(kem *self, const kp_hybrid_key *key, int half,
                 int (*init_lattice)(EVP_PKEY_CTX *, const OSSL_PARAM[]))
{
    if (key == NULL || !kp_key_require(key->curve, half, KP_SILENT))
        return false;
    self->hybrid = key->hybrid;
    self->lattice_ciphertext_size = kp_hybrid_lattice(key->hybrid)->ciphertext_size;
    kp_key_replace(&self->curve, key->curve);
    EVP_PKEY_CTX_free(self->lattice);
    self->lattice = EVP_PKEY_CTX_new_from_pkey(self->host->library, key->lattice, NULL);
    return lattice_succeeded(self, self->lattice != NULL ? init_lattice(self->lattice, NULL) : 0);
}

static int encapsulate_init(void *context, void *key, ossl_unused const OSSL_PARAM params[])
{
    return init(context, key, KP_PUBLIC, EVP_PKEY_encapsulate_init);
}

static int decapsulate_init(void *context, void *key, ossl_unused const OSSL_PARAM params[])
{
    return init(context, key, KP_PRIVATE, EVP_PKEY_decapsulate_init);
}

static size_t share_size(const kem *self)
{
    return self->curve->type->algorithm->public_size;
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
    size_t ciphertext_size = self->lattice_ciphertext_size;
    size_t secret_size = LATTICE_SECRET_SIZE;
    secret_buffer secret;
    kp_key *ephemeral = kp_key_new(self->curve->type);
    bool ok = ephemeral != NULL &&
              kp_key_respond(ephemeral, secret + LATTICE_SECRET_SIZE, self->curve->public_key) &&
              lattice_succeeded(self, EVP_PKEY_encapsulate(self->lattice, ciphertext,
                                                           &ciphertext_size, secret, &secret_size));

    kp_trace_as(self->hybrid->name, self->curve->type, KP_ENCAPSULATE);
    if (ok)
        memcpy(ciphertext + self->lattice_ciphertext_size, ephemeral->public_key, share_size(self));
    kp_key_free(ephemeral);
    return finish(self, ok, out, secret);
}

/* If its hash fails, OpenSSL's ML-KEM queues the error but reports success, with a wrong secret. */
static bool decapsulate_lattice(const kem *self, uint8_t *secret, const uint8_t *ciphertext)
{
    size_t size = LATTICE_SECRET_SIZE;

    ERR_set_mark();
    int result = EVP_PKEY_decapsulate(self->lattice, secret, &size, ciphertext,
                                      self->lattice_ciphertext_size);
    if (self->host->count_errors_to_mark != NULL && self->host->count_errors_to_mark() > 0)
        result = 0;
    ERR_clear_last_mark();
    return lattice_succeeded(self, result);
}

static bool decapsulate_to(const kem *self, uint8_t *out, const uint8_t *ciphertext)
{
    const uint8_t *share = ciphertext + self->lattice_ciphertext_size;
    secret_buffer secret;
    bool ok = kp_key_agree(self->curve, secret + LATTICE_SECRET_SIZE, share) &&
              decapsulate_lattice(self, secret, ciphertext);

    kp_trace_as(self->hybrid->name, self->curve->type, KP_DECAPSULATE);
    return finish(self, ok, out, secret);
}

static int encapsulate(void *context, unsigned char *ciphertext, size_t *ciphertext_size,
                       unsigned char *secret, size_t *secret_size)
{
    const kem *self = context;
    const kp_type *group = self->curve->type;
    const size_t whole = self->lattice_ciphertext_size + share_size(self);
    const size_t needed = LATTICE_SECRET_SIZE + share_size(self);

    if (ciphertext != NULL &&
        !(kp_has_room(group, "ciphertext", ciphertext, ciphertext_size, whole, KP_SILENT) &&
          kp_has_room(group, "secret", secret, secret_size, needed, KP_SILENT) &&
          encapsulate_to(self, ciphertext, secret)))
        return false;
    return kp_report_size(ciphertext_size, whole) + kp_report_size(secret_size, needed) > 0;
}

static int decapsulate(void *context, unsigned char *secret, size_t *secret_size,
                       const unsigned char *ciphertext, size_t ciphertext_size)
{
    const kem *self = context;
    const kp_type *group = self->curve->type;
    const size_t whole = self->lattice_ciphertext_size + share_size(self);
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
