/* Key management for the hybrid groups. */
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/params.h>

#include "hybrid.h"
#include "keymgmt.h"

#define PRIVATE OSSL_KEYMGMT_SELECT_PRIVATE_KEY
#define EITHER OSSL_KEYMGMT_SELECT_KEYPAIR

#define ROW(symbol, name, tls_id, kem, group, security_bits)                                       \
    {name, tls_id, kem, KP_INDEX_##group, security_bits},
const kp_hybrid kp_hybrids[KP_HYBRID_COUNT] = {KUMMER_HYBRIDS(ROW)};

bool kp_hybrid_is_usable(kp_host *host, const kp_hybrid *hybrid)
{
    ERR_set_mark();
    EVP_KEYMGMT *manager = EVP_KEYMGMT_fetch(host->library, hybrid->kem, NULL);
    const bool found = manager != NULL;
    EVP_KEYMGMT_free(manager);
    ERR_pop_to_mark();
    return found;
}

static kp_host *host_of(const kp_hybrid_key *key)
{
    return key->curve->type->host;
}

static bool lattice_failed(const kp_hybrid_key *key)
{
    return KP_FAIL(host_of(key), KP_LIBCRYPTO_FAILED, "the %s part of a %s key", key->hybrid->kem,
                   key->hybrid->name);
}

/* ---- Keys ---- */

static void free_key(void *data)
{
    kp_hybrid_key *key = data;

    if (key != NULL) {
        EVP_PKEY_free(key->lattice);
        kp_key_free(key->curve);
    }
    OPENSSL_free(key);
}

/* Takes over `curve`, which is NULL if it could not be made. */
static kp_hybrid_key *new_key_with(const kp_hybrid *hybrid, kp_key *curve)
{
    kp_hybrid_key *key = curve != NULL ? kp_allocate(curve->type->host, sizeof *key) : NULL;

    if (key != NULL)
        *key = (kp_hybrid_key){hybrid, NULL, curve};
    else
        kp_key_free(curve);
    return key;
}

static kp_hybrid_key *new_key(kp_host *host, const kp_hybrid *hybrid)
{
    return new_key_with(hybrid, kp_key_new(&host->types[hybrid->group]));
}

/* Cuts our part off the end of a half, and adds the rest to `params` for ML-KEM. */
static bool split(const kp_hybrid_key *key, kummer_span *half, size_t curve_size, const char *name,
                  OSSL_PARAM **params)
{
    if (half->bytes == NULL)
        return true;
    if (half->size <= curve_size)
        return KP_FAIL(host_of(key), KP_WRONG_LENGTH, "%s %s: %zu bytes are too few",
                       key->hybrid->name, name, half->size);

    const size_t lattice_size = half->size - curve_size;
    *(*params)++ = OSSL_PARAM_construct_octet_string(name, (void *)half->bytes, lattice_size);
    *half = (kummer_span){half->bytes + lattice_size, curve_size};
    return true;
}

static bool set_halves(kp_hybrid_key *key, kummer_span private_key, kummer_span public_key)
{
    const kummer_algorithm *group = key->curve->type->algorithm;
    const int selection = private_key.bytes != NULL ? EVP_PKEY_KEYPAIR : EVP_PKEY_PUBLIC_KEY;
    OSSL_PARAM params[] = {OSSL_PARAM_END, OSSL_PARAM_END, OSSL_PARAM_END};
    OSSL_PARAM *next = params;
    EVP_PKEY *lattice = NULL;

    if (!split(key, &private_key, group->private_size, OSSL_PKEY_PARAM_PRIV_KEY, &next) ||
        !split(key, &public_key, group->public_size, OSSL_PKEY_PARAM_PUB_KEY, &next))
        return false;

    EVP_PKEY_CTX *maker = EVP_PKEY_CTX_new_from_name(host_of(key)->library, key->hybrid->kem, NULL);
    bool ok = (maker != NULL && EVP_PKEY_fromdata_init(maker) > 0 &&
               EVP_PKEY_fromdata(maker, &lattice, selection, params) > 0) ||
              lattice_failed(key);
    EVP_PKEY_CTX_free(maker);
    if (!ok || !kp_key_set(key->curve, private_key, public_key)) {
        EVP_PKEY_free(lattice);
        return false;
    }
    EVP_PKEY_free(key->lattice);
    key->lattice = lattice;
    return true;
}

/* Leaves `joined` empty if the key lacks that half. */
static bool join_half(const kp_hybrid_key *key, bool private_half, kp_bytes *joined)
{
    const char *name = private_half ? OSSL_PKEY_PARAM_PRIV_KEY : OSSL_PKEY_PARAM_PUB_KEY;
    const kummer_span curve = private_half ? kp_key_private(key->curve) : kp_key_public(key->curve);
    size_t size = 0;

    if (curve.bytes == NULL)
        return true;
    if (!EVP_PKEY_get_octet_string_param(key->lattice, name, NULL, 0, &size))
        return lattice_failed(key);

    uint8_t *lattice = OPENSSL_malloc(size);
    const kummer_span parts[] = {{lattice, size}, curve};
    bool ok =
        lattice != NULL && EVP_PKEY_get_octet_string_param(key->lattice, name, lattice, size, NULL)
            ? kp_bytes_join(host_of(key), joined, parts, 2)
            : lattice_failed(key);
    OPENSSL_clear_free(lattice, size);
    return ok;
}

/* The ML-KEM key is never changed, only replaced, so copies can share it. */
static void *duplicate(const void *data, int selection)
{
    const kp_hybrid_key *key = data;
    kp_hybrid_key *copy =
        key != NULL ? new_key_with(key->hybrid, kp_key_copy(key->curve, selection)) : NULL;

    if (copy == NULL || !copy->curve->has_public)
        return copy;
    if (!EVP_PKEY_up_ref(key->lattice)) {
        free_key(copy);
        return NULL;
    }
    copy->lattice = key->lattice;
    return copy;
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
           ((selection & EITHER) == 0 || EVP_PKEY_eq(key->lattice, other->lattice) == 1);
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
           kp_read_halves(host_of(key), selection, params, &private_key, &public_key) &&
           set_halves(key, private_key, public_key);
}

static int export(void *key, int selection, OSSL_CALLBACK *callback, void *argument)
{
    kp_bytes private_key = {NULL, 0};
    kp_bytes public_key = {NULL, 0};
    bool ok =
        key != NULL && join_half(key, false, &public_key) &&
        ((selection & PRIVATE) == 0 || join_half(key, true, &private_key)) &&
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
              (join_half(key, private_half, &half) &&
               kp_answer_bytes(host_of(key), params, name, kp_span(half)));

    kp_bytes_clear(&half);
    return ok;
}

static int get_params(void *data, OSSL_PARAM params[])
{
    const kp_hybrid_key *key = data;

    if (key == NULL)
        return false;
    if (key->lattice != NULL) {
        const int share_size = (int)key->curve->type->algorithm->public_size;

        if (!kp_answer_int(params, OSSL_PKEY_PARAM_BITS, EVP_PKEY_get_bits(key->lattice)) ||
#ifdef OSSL_PKEY_PARAM_SECURITY_CATEGORY
            !kp_answer_int(params, OSSL_PKEY_PARAM_SECURITY_CATEGORY,
                           EVP_PKEY_get_security_category(key->lattice)) ||
#endif
            !kp_answer_int(params, OSSL_PKEY_PARAM_MAX_SIZE,
                           EVP_PKEY_get_size(key->lattice) + share_size))
            return false;
    }
    return kp_answer_int(params, OSSL_PKEY_PARAM_SECURITY_BITS, key->hybrid->security_bits) &&
           answer_half(key, params, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, false) &&
           answer_half(key, params, OSSL_PKEY_PARAM_PUB_KEY, false) &&
           answer_half(key, params, OSSL_PKEY_PARAM_PRIV_KEY, true);
}

static int set_params(void *key, const OSSL_PARAM params[])
{
    kummer_span share;

    return key != NULL &&
           kp_read_bytes(host_of(key), params, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, &share) &&
           (share.bytes == NULL || set_halves(key, KP_NO_BYTES, share));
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
           kp_expect_text(self->host, params, OSSL_PKEY_PARAM_GROUP_NAME, self->hybrid->name);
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
    kp_hybrid_key *key = self != NULL ? new_key(self->host, self->hybrid) : NULL;

    if (key == NULL || (self->selection & EITHER) == 0)
        return key;
    key->lattice = EVP_PKEY_Q_keygen(self->host->library, NULL, self->hybrid->kem);
    if ((key->lattice != NULL || lattice_failed(key)) && kp_key_generate(key->curve))
        return key;
    free_key(key);
    return NULL;
}

#define KEY_MANAGER(symbol, ...)                                                                   \
    static void *new_##symbol##_key(void *provctx)                                                 \
    {                                                                                              \
        return new_key(provctx, &kp_hybrids[KP_HYBRID_##symbol]);                                  \
    }                                                                                              \
    static void *new_##symbol##_generator(void *provctx, int selection, const OSSL_PARAM params[]) \
    {                                                                                              \
        return new_generator((generator){provctx, &kp_hybrids[KP_HYBRID_##symbol], selection},     \
                             params);                                                              \
    }                                                                                              \
    static const OSSL_DISPATCH symbol##_functions[] = {                                            \
        KP_KEYMGMT_ENTRIES(symbol), KP_GROUP_ENTRIES(get_params, set_params),                      \
        KP_ENTRY(KEYMGMT_GEN_SETTABLE_PARAMS, generation_params), KP_END};
KUMMER_HYBRIDS(KEY_MANAGER)

#define OFFER(symbol, name, ...) KP_OFFER(name, "", symbol##_functions)
const OSSL_ALGORITHM kp_hybrid_key_managers[] = {KUMMER_HYBRIDS(OFFER) KP_NO_MORE_OFFERS};
