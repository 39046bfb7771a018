/* Key management for the hybrid groups. */
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/params.h>

#include "core/params.h"
#include "core/transfer.h"
#include "hybrid.h"
#include "operations/keymgmt.h"

static OSSL_FUNC_keymgmt_gen_settable_params_fn generation_params;
static OSSL_FUNC_keymgmt_free_fn free_key;
static OSSL_FUNC_keymgmt_dup_fn duplicate;
static OSSL_FUNC_keymgmt_has_fn has;
static OSSL_FUNC_keymgmt_match_fn match;
static OSSL_FUNC_keymgmt_validate_fn validate;
static OSSL_FUNC_keymgmt_import_fn import;
static OSSL_FUNC_keymgmt_export_fn export;
static OSSL_FUNC_keymgmt_get_params_fn get_params;
static OSSL_FUNC_keymgmt_set_params_fn set_params;
static OSSL_FUNC_keymgmt_gen_set_params_fn set_generation_params;
static OSSL_FUNC_keymgmt_gen_fn generate;
static OSSL_FUNC_keymgmt_gen_cleanup_fn free_generator;

/* ---- Keys ---- */

static void free_key(void *key)
{
    kp_hybrid_key_free(key);
}

static void *duplicate(const void *key, int selection)
{
    return key != NULL ? kp_hybrid_key_copy(key, selection) : NULL;
}

static int has(const void *data, int selection)
{
    const kp_hybrid_key *key = data;

    return key != NULL && kp_key_has(key->curve, selection);
}

static int match(const void *data, const void *other_data, int selection)
{
    const kp_hybrid_key *key = data;
    const kp_hybrid_key *other = other_data;

    return kp_key_matches(key->curve, other->curve, selection) &&
           ((selection & KP_EITHER) == 0 || EVP_PKEY_eq(key->lattice, other->lattice) == 1);
}

/* ML-KEM checks its keys as it imports them. */
static int validate(const void *data, int selection, ossl_unused int thoroughness)
{
    const kp_hybrid_key *key = data;

    return key != NULL && kp_key_validate(key->curve, selection);
}

static int import(void *key, int selection, const OSSL_PARAM params[])
{
    kummer_span private_key;
    kummer_span public_key;

    return key != NULL &&
           kp_read_halves(((kp_hybrid_key *)key)->curve->type, selection, params, &private_key,
                          &public_key) &&
           kp_hybrid_key_set(key, private_key, public_key);
}

static int export(void *key, int selection, OSSL_CALLBACK *callback, void *argument)
{
    kp_bytes private_key = {NULL, 0};
    kp_bytes public_key = {NULL, 0};
    bool ok =
        key != NULL && kp_hybrid_key_half(key, false, &public_key) &&
        ((selection & KP_PRIVATE) == 0 || kp_hybrid_key_half(key, true, &private_key)) &&
        kp_export_halves(kp_span(private_key), kp_span(public_key), selection, callback, argument);

    kp_bytes_clear(&private_key);
    kp_bytes_clear(&public_key);
    return ok;
}

/* ---- A key's parameters ---- */

static bool answer_half(const kp_hybrid_key *key, OSSL_PARAM params[], const char *name,
                        bool private_half)
{
    kp_bytes half = {NULL, 0};
    bool ok = OSSL_PARAM_locate(params, name) == NULL ||
              (kp_hybrid_key_half(key, private_half, &half) &&
               kp_answer_bytes(key->curve->type, params, name, kp_span(half)));

    kp_bytes_clear(&half);
    return ok;
}

static int get_params(void *data, OSSL_PARAM params[])
{
    const kp_hybrid_key *key = data;

    if (key == NULL)
        return false;

    const kp_lattice *lattice = kp_hybrid_lattice(key->hybrid);
    const size_t size = lattice->ciphertext_size + key->curve->type->algorithm->public_size;
    return kp_answer_int(params, OSSL_PKEY_PARAM_BITS, lattice->bits) &&
           kp_answer_int(params, OSSL_PKEY_PARAM_MAX_SIZE, (int)size) &&
           kp_answer_int(params, OSSL_PKEY_PARAM_SECURITY_BITS, key->hybrid->security_bits) &&
           kp_answer_category(kp_hybrid_host(key), params, lattice->category) &&
           answer_half(key, params, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, false) &&
           answer_half(key, params, OSSL_PKEY_PARAM_PUB_KEY, false) &&
           answer_half(key, params, OSSL_PKEY_PARAM_PRIV_KEY, true);
}

static int set_params(void *key, const OSSL_PARAM params[])
{
    kummer_span share;

    return key != NULL &&
           kp_read_bytes(((kp_hybrid_key *)key)->curve->type, params,
                         OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, &share) &&
           (share.bytes == NULL || kp_hybrid_key_set(key, KP_NO_BYTES, share));
}

/* ---- Generation ---- */

typedef struct generator {
    kp_host *host;
    const kp_hybrid *hybrid;
    int selection;
} generator;

static void free_generator(void *context)
{
    OPENSSL_free(context);
}

static const OSSL_PARAM *generation_params(ossl_unused void *context, ossl_unused void *provctx)
{
    static const OSSL_PARAM params[] = {OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, NULL, 0),
                                        OSSL_PARAM_END};
    return params;
}

static int set_generation_params(void *context, const OSSL_PARAM params[])
{
    const generator *self = context;

    return self != NULL &&
           kp_expect_text(&self->host->types[self->hybrid->group], params,
                          OSSL_PKEY_PARAM_GROUP_NAME, self->hybrid->name, KP_SILENT);
}

static void *new_generator(generator settings, const OSSL_PARAM params[])
{
    generator *self =
        set_generation_params(&settings, params) ? kp_allocate(settings.host, sizeof *self) : NULL;

    if (self != NULL)
        *self = settings;
    return self;
}

static void *generate(void *context, ossl_unused OSSL_CALLBACK *progress,
                      ossl_unused void *argument)
{
    const generator *self = context;
    kp_hybrid_key *key = self != NULL ? kp_hybrid_key_new(self->host, self->hybrid) : NULL;

    if (key == NULL || (self->selection & KP_EITHER) == 0 || kp_hybrid_key_generate(key))
        return key;
    kp_hybrid_key_free(key);
    return NULL;
}

#define KEY_MANAGER(symbol, ...)                                                                   \
    KP_KEY_MANAGER(                                                                                \
        symbol, kp_hybrid_key_new(provctx, &kp_hybrids[KP_HYBRID_##symbol]),                       \
        new_generator((generator){provctx, &kp_hybrids[KP_HYBRID_##symbol], selection}, params),   \
        KP_GENERATION_ENTRIES(set_generation_params, generate, free_generator),                    \
        KP_GROUP_ENTRIES(get_params, kp_group_gettable, set_params),                               \
        KP_ENTRY(KEYMGMT_GEN_SETTABLE_PARAMS, generation_params))
KUMMER_HYBRIDS(KEY_MANAGER)

#define OFFER(symbol, name, ...) KP_OFFER(name, "", symbol##_functions)
const OSSL_ALGORITHM kp_hybrid_key_managers[] = {KUMMER_HYBRIDS(OFFER) KP_NO_MORE_OFFERS};
