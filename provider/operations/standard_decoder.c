/*
 * Reading the standard keys, so that those from files are ours as well. A key of the default
 * provider's would reach us as a copy, which takes room twice and misses later changes to the key.
 * OpenSSL tries these before the default provider's decoders, which get whatever we do not take,
 * and so raise the errors.
 */
#include <string.h>

#include <openssl/evp.h>
#include <openssl/provider.h>

#include "core/params.h"
#include "files.h"
#include "keyfile.h"

typedef struct decoder {
    kp_type *type;
    kf_structure structure;
    char *properties;
} decoder;

static OSSL_FUNC_decoder_freectx_fn free_decoder;
static OSSL_FUNC_decoder_settable_ctx_params_fn settable_params;
static OSSL_FUNC_decoder_set_ctx_params_fn set_params;
static OSSL_FUNC_decoder_decode_fn decode;

static void *new_decoder(kp_type *type, kf_structure structure)
{
    decoder *self = kp_allocate(type->host, sizeof *self);

    if (self != NULL)
        *self = (decoder){type, structure, NULL};
    return self;
}

static void free_decoder(void *context)
{
    decoder *self = context;

    if (self != NULL)
        OPENSSL_free(self->properties);
    OPENSSL_free(self);
}

static const OSSL_PARAM *settable_params(ossl_unused void *provctx)
{
    static const OSSL_PARAM params[] = {
        OSSL_PARAM_utf8_string(OSSL_DECODER_PARAM_PROPERTIES, NULL, 0), OSSL_PARAM_END};

    return params;
}

static int set_params(void *context, const OSSL_PARAM params[])
{
    decoder *self = context;

    return kp_read_text(self->type, params, OSSL_DECODER_PARAM_PROPERTIES, &self->properties);
}

/* OpenSSL tries a decoder whatever the preferences are. They show in who would make such a key. */
static bool is_preferred(const decoder *self)
{
    const kp_host *host = self->type->host;
    EVP_KEYMGMT *manager =
        EVP_KEYMGMT_fetch(host->library, self->type->algorithm->name, self->properties);
    const bool ours = manager != NULL &&
                      OSSL_PROVIDER_get0_provider_ctx(EVP_KEYMGMT_get0_provider(manager)) == host;

    EVP_KEYMGMT_free(manager);
    return ours;
}

static kp_key *read_key(const decoder *self, BIO *in)
{
    const bool is_private = self->structure == KF_PKCS8;
    uint8_t bytes[KUMMER_MAX_KEY_SIZE];
    const kummer_span half = {bytes, self->type->algorithm->public_size}; /* both have that size */
    kp_key *key = NULL;

    if (kf_read_standard(in, self->structure, kp_oid(self->type), bytes, half.size) &&
        is_preferred(self))
        key = kp_key_new(self->type);
    if (key != NULL &&
        !kp_key_set(key, is_private ? half : KP_NO_BYTES, is_private ? KP_NO_BYTES : half)) {
        kp_key_free(key);
        key = NULL;
    }
    OPENSSL_cleanse(bytes, sizeof bytes);
    if (is_private)
        kp_wipe_traces();
    return key;
}

static int decode(void *context, OSSL_CORE_BIO *core_in, ossl_unused int selection,
                  OSSL_CALLBACK *callback, void *argument,
                  ossl_unused OSSL_PASSPHRASE_CALLBACK *ask, ossl_unused void *ask_argument)
{
    const decoder *self = context;

    ERR_set_mark();
    BIO *in = kp_open_stream(self->type->host, core_in);
    kp_key *key = in != NULL ? read_key(self, in) : NULL;
    BIO_free(in);
    ERR_pop_to_mark();

    const bool ok = key == NULL || kp_deliver_decoded(key, callback, argument);
    kp_key_free(key);
    return ok;
}

#define FUNCTIONS(symbol, name, structure)                                                         \
    static OSSL_FUNC_decoder_newctx_fn new_##symbol##_##name##_decoder;                            \
    static void *new_##symbol##_##name##_decoder(void *provctx)                                    \
    {                                                                                              \
        return new_decoder(KP_TYPE(provctx, symbol), structure);                                   \
    }                                                                                              \
    static const OSSL_DISPATCH symbol##_##name##_functions[] = {                                   \
        KP_ENTRY(DECODER_NEWCTX, new_##symbol##_##name##_decoder),                                 \
        KP_ENTRY(DECODER_FREECTX, free_decoder),                                                   \
        KP_ENTRY(DECODER_SETTABLE_CTX_PARAMS, settable_params),                                    \
        KP_ENTRY(DECODER_SET_CTX_PARAMS, set_params),                                              \
        KP_ENTRY(DECODER_DOES_SELECTION, kp_##name##_selects),                                     \
        KP_ENTRY(DECODER_DECODE, decode),                                                          \
        KP_ENTRY(DECODER_EXPORT_OBJECT, kp_export_decoded),                                        \
        KP_END};
#define DECODERS(symbol, name, oid)                                                                \
    FUNCTIONS(symbol, pkcs8, KF_PKCS8) FUNCTIONS(symbol, spki, KF_SPKI)
KUMMER_STANDARD_GROUPS(DECODERS)
KUMMER_STANDARD_SIGNATURES(DECODERS)

const OSSL_ALGORITHM kp_standard_decoders[] = {KUMMER_STANDARD_SIGNATURES_IN_CAPITALS(
    KP_OFFER_DECODERS) KUMMER_STANDARD_GROUPS(KP_OFFER_DECODERS) KP_NO_MORE_OFFERS};

/*
 * Before 3.2 OpenSSL looks through every decoder many times for each key or certificate that it
 * reads, and each adds over 1%. There, EdDSA's keys, which cannot change, are left to the default
 * provider, unless the copy of a private one would take room on a secure heap.
 */
const OSSL_ALGORITHM *kp_decoders_worth_having(const kp_host *host, const OSSL_ALGORITHM *list)
{
    if (host->release < KP_RELEASE(3, 2) && !CRYPTO_secure_malloc_initialized())
        while (list->algorithm_names != NULL && strncmp(list->algorithm_names, "ED", 2) == 0)
            list++;
    return list;
}
