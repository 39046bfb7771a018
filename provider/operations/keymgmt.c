/* Key management for every row of the table. The standard ones answer as OpenSSL's own do. */
#include <openssl/objects.h>

#include "core/command.h"
#include "core/copies.h"
#include "core/params.h"
#include "core/transfer.h"
#include "hkdf.h"
#include "keyfile.h"
#include "keymgmt.h"
#include "operations.h"

static OSSL_FUNC_keymgmt_load_fn load;
static OSSL_FUNC_keymgmt_get_params_fn scheme_get_params;
static OSSL_FUNC_keymgmt_gettable_params_fn recipient_gettable, scheme_gettable;
static OSSL_FUNC_keymgmt_set_params_fn set_nothing;
static OSSL_FUNC_keymgmt_settable_params_fn nothing_settable;
static OSSL_FUNC_keymgmt_free_fn free_key;
static OSSL_FUNC_keymgmt_dup_fn duplicate;
static OSSL_FUNC_keymgmt_has_fn has;
static OSSL_FUNC_keymgmt_match_fn match;
static OSSL_FUNC_keymgmt_validate_fn validate;
static OSSL_FUNC_keymgmt_import_fn import;
static OSSL_FUNC_keymgmt_export_fn export;
static OSSL_FUNC_keymgmt_get_params_fn group_get_params;
static OSSL_FUNC_keymgmt_set_params_fn group_set_params;

/* ---- Keys ---- */

static void free_key(void *key)
{
    kp_note_free(key);
    kp_key_free(key);
}

static void *load(const void *reference, size_t size)
{
    return size == sizeof(kp_key *) ? kp_key_hold(*(kp_key *const *)reference) : NULL;
}

static void *duplicate(const void *key, int selection)
{
    return key != NULL ? kp_key_copy(key, selection) : NULL;
}

static int has(const void *key, int selection)
{
    return key != NULL && kp_key_has(key, selection);
}

static int match(const void *key, const void *other, int selection)
{
    return kp_are_current(key, other, selection) && kp_key_matches(key, other, selection);
}

static int validate(const void *key, int selection, ossl_unused int thoroughness)
{
    return key != NULL && kp_key_validate(key, selection);
}

static int import(void *key, int selection, const OSSL_PARAM params[])
{
    if (key == NULL || !kp_key_import(key, selection, params))
        return false;
    kp_note_import(key);
    return true;
}

static int export(void *key, int selection, OSSL_CALLBACK *callback, void *argument)
{
    return key != NULL && kp_key_export(key, selection, callback, argument);
}

/* ---- A key's parameters ---- */

#define SIZES                                                                                      \
    OSSL_PARAM_int(OSSL_PKEY_PARAM_BITS, NULL),                                                    \
        OSSL_PARAM_int(OSSL_PKEY_PARAM_SECURITY_BITS, NULL),                                       \
        OSSL_PARAM_int(OSSL_PKEY_PARAM_MAX_SIZE, NULL)
#define KEY_SHARE OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, NULL, 0)

#define CATEGORY OSSL_PARAM_int(OSSL_PKEY_PARAM_SECURITY_CATEGORY, NULL)

/* Each list begins with the `count` parameters that came with OpenSSL 3.6. */
static const OSSL_PARAM *for_release(const kp_host *host, const OSSL_PARAM *params, size_t count)
{
    return host->release >= KP_RELEASE(3, 6) ? params : params + count;
}

const OSSL_PARAM *kp_group_gettable(void *provctx)
{
    static const OSSL_PARAM params[] = {CATEGORY, SIZES, KP_HALVES, KEY_SHARE, OSSL_PARAM_END};

    return for_release(provctx, params, 1);
}

static const OSSL_PARAM *recipient_gettable(void *provctx)
{
    static const OSSL_PARAM params[] = {
        OSSL_PARAM_int(OSSL_PKEY_PARAM_CMS_RI_TYPE, NULL),
        OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_CMS_KEMRI_KDF_ALGORITHM, NULL, 0),
        CATEGORY,
        SIZES,
        KP_HALVES,
        KEY_SHARE,
        OSSL_PARAM_END};

    return for_release(provctx, params, 3);
}

static const OSSL_PARAM *scheme_gettable(void *provctx)
{
    static const OSSL_PARAM params[] = {
        CATEGORY, SIZES, KP_HALVES,
        OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_MANDATORY_DIGEST, NULL, 0), OSSL_PARAM_END};

    return for_release(provctx, params, 1);
}

bool kp_answer_category(const kp_host *host, OSSL_PARAM params[], int category)
{
    return host->release < KP_RELEASE(3, 6) ||
           kp_answer_int(params, OSSL_PKEY_PARAM_SECURITY_CATEGORY, category);
}

static bool answer_sizes(const kp_key *key, OSSL_PARAM params[], size_t max_size)
{
    const kummer_algorithm *algorithm = key->type->algorithm;

    return kp_answer_int(params, OSSL_PKEY_PARAM_BITS, algorithm->bits) &&
           kp_answer_int(params, OSSL_PKEY_PARAM_SECURITY_BITS, algorithm->security_bits) &&
           kp_answer_int(params, OSSL_PKEY_PARAM_MAX_SIZE, (int)max_size) &&
           kp_answer_category(key->type->host, params, 0); /* not post-quantum */
}

static bool answer_halves(const kp_key *key, OSSL_PARAM params[])
{
    return kp_answer_bytes(key->type, params, OSSL_PKEY_PARAM_PUB_KEY, kp_key_shown_public(key)) &&
           kp_answer_bytes(key->type, params, OSSL_PKEY_PARAM_PRIV_KEY, kp_key_private(key));
}

/* Of two bad requests the first has the error, and the default provider's order changed in 3.6. */
static bool answers_sizes_first(const kp_key *key)
{
    return key->type->host->release < KP_RELEASE(3, 6);
}

static bool answer_share(const kp_key *key, OSSL_PARAM params[])
{
    return kp_answer_bytes(key->type, params, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY,
                           kp_key_shown_public(key));
}

/* RFC 8619 */
#define HKDF_SHA256_OID "1.2.840.113549.1.9.16.3.28"
#define HKDF_SHA512_OID "1.2.840.113549.1.9.16.3.30"

/* Unless told to use the KEM (RFC 9629), CMS would guess at key transport or key agreement. */
static bool answer_cms(const kp_type *group, OSSL_PARAM params[])
{
    bool ok = true;

    if (group->algorithm->standard || group->host->release < KP_RELEASE(3, 6))
        return true;
    if (OSSL_PARAM_locate(params, OSSL_PKEY_PARAM_CMS_KEMRI_KDF_ALGORITHM) != NULL) {
        ASN1_OBJECT *kdf = OBJ_txt2obj(
            kp_hash_size(group) == KP_MAX_HASH_SIZE ? HKDF_SHA512_OID : HKDF_SHA256_OID, 1);
        uint8_t *der = NULL;
        const size_t size = kf_algorithm_identifier(kdf, &der);

        ok = size > 0 && kp_answer_bytes(group, params, OSSL_PKEY_PARAM_CMS_KEMRI_KDF_ALGORITHM,
                                         (kummer_span){der, size});
        OPENSSL_free(der);
        ASN1_OBJECT_free(kdf);
    }
    return ok && kp_answer_int(params, OSSL_PKEY_PARAM_CMS_RI_TYPE, CMS_RECIPINFO_KEM);
}

static int group_get_params(void *data, OSSL_PARAM params[])
{
    kp_key *key = data;

    if (key == NULL)
        return false;

    const kp_type *group = key->type;
    const size_t max_size = group->algorithm->standard ? group->algorithm->public_size
                                                       : kp_max_size_for_encryption(group);
    kp_note_owned(key);
    return kp_none_repeated(group, params, kp_group_gettable(group->host)) &&
           (answers_sizes_first(key)
                ? answer_sizes(key, params, max_size) && answer_share(key, params)
                : answer_share(key, params) && answer_sizes(key, params, max_size)) &&
           answer_halves(key, params) && answer_cms(group, params);
}

/* The empty name tells OpenSSL to hand over the message itself. */
static bool answer_digest(const kp_type *scheme, OSSL_PARAM params[])
{
    OSSL_PARAM *digest = OSSL_PARAM_locate(params, OSSL_PKEY_PARAM_MANDATORY_DIGEST);

    return digest == NULL ||
           OSSL_PARAM_set_utf8_string(digest, !scheme->algorithm->standard &&
                                                      kp_dgst_needs_a_digest(scheme->host)
                                                  ? KP_DIGEST_FOR_DGST
                                                  : "");
}

static int scheme_get_params(void *data, OSSL_PARAM params[])
{
    const kp_key *key = data;

    return key != NULL && kp_none_repeated(key->type, params, scheme_gettable(key->type->host)) &&
           (answers_sizes_first(key) || answer_digest(key->type, params)) &&
           answer_sizes(key, params, key->type->algorithm->signature_size) &&
           answer_halves(key, params) &&
           (!answers_sizes_first(key) || answer_digest(key->type, params));
}

const OSSL_PARAM *kp_group_settable(ossl_unused void *provctx)
{
    static const OSSL_PARAM params[] = {KEY_SHARE, KP_PROPERTIES_PARAM, OSSL_PARAM_END};

    return params;
}

static bool set_share(kp_key *key, const OSSL_PARAM *param)
{
    const kp_type *group = key->type;
    kummer_span share;

    /* The default provider looks at the size first, and says nothing about it. */
    if (group->algorithm->standard && param->data_size != group->algorithm->public_size)
        return false;
    return kp_read_bytes(group, param, param->key, &share) && kp_may_change(key) &&
           kp_key_set(key, KP_NO_BYTES, share);
}

static int group_set_params(void *data, const OSSL_PARAM params[])
{
    kp_key *key = data;
    const OSSL_PARAM *share = OSSL_PARAM_locate_const(params, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY);

    /* A key with a type and nothing else, for which OpenSSL before 3.6 takes an empty list. */
    if (key == NULL)
        return share == NULL && OPENSSL_version_major() == 3 && OPENSSL_version_minor() < 6;
    return kp_none_repeated(key->type, params, kp_group_settable(NULL)) &&
           (share == NULL || set_share(key, share)) &&
           kp_read_text(key->type, params, OSSL_PKEY_PARAM_PROPERTIES, NULL);
}

static const OSSL_PARAM *nothing_settable(ossl_unused void *provctx)
{
    static const OSSL_PARAM params[] = {OSSL_PARAM_END};

    return params;
}

/* OpenSSL's Ed25519 and Ed448 report success, whatever they are given. */
static int set_nothing(ossl_unused void *key, ossl_unused const OSSL_PARAM params[])
{
    return true;
}

/* ---- Dispatch ---- */

#define KEY_MANAGER(symbol, ...)                                                                   \
    KP_KEY_MANAGER(                                                                                \
        symbol, kp_key_new(KP_TYPE(provctx, symbol)),                                              \
        kp_new_generator(KP_TYPE(provctx, symbol), selection, params),                             \
        KP_GENERATION_ENTRIES(kp_set_generation_params, kp_generate, kp_free_generator),           \
        KP_ENTRY(KEYMGMT_LOAD, load), __VA_ARGS__)

#define GROUP(symbol, gettable)                                                                    \
    KEY_MANAGER(symbol, KP_GROUP_ENTRIES(group_get_params, gettable, group_set_params),            \
                KP_ENTRY(KEYMGMT_GEN_SETTABLE_PARAMS, kp_group_generation_params))
#define NEW_GROUP(symbol, name, oid) GROUP(symbol, recipient_gettable)
#define STANDARD_GROUP(symbol, name, oid) GROUP(symbol, kp_group_gettable)
#define SCHEME(symbol, name, oid)                                                                  \
    KEY_MANAGER(symbol, KP_ENTRY(KEYMGMT_GET_PARAMS, scheme_get_params),                           \
                KP_ENTRY(KEYMGMT_GETTABLE_PARAMS, scheme_gettable),                                \
                KP_ENTRY(KEYMGMT_GEN_SETTABLE_PARAMS, kp_scheme_generation_params))
#define STANDARD_SCHEME(symbol, name, oid)                                                         \
    KEY_MANAGER(symbol, KP_ENTRY(KEYMGMT_GET_PARAMS, scheme_get_params),                           \
                KP_ENTRY(KEYMGMT_GETTABLE_PARAMS, scheme_gettable),                                \
                KP_ENTRY(KEYMGMT_SET_PARAMS, set_nothing),                                         \
                KP_ENTRY(KEYMGMT_SETTABLE_PARAMS, nothing_settable),                               \
                KP_ENTRY(KEYMGMT_GEN_SETTABLE_PARAMS, kp_group_generation_params))
KUMMER_NEW_GROUPS(NEW_GROUP)
KUMMER_STANDARD_GROUPS(STANDARD_GROUP)
KUMMER_SIGNATURES(SCHEME)
KUMMER_STANDARD_SIGNATURES(STANDARD_SCHEME)

/* EVP_PKEY_get0_description() gives OpenSSL's own keys a text, so it must give these one too. */
#define OFFER_STANDARD(symbol, name, oid)                                                          \
    {KP_NAMES(name, oid), KP_PROPERTIES, symbol##_functions, "kummer " name " implementation"},
#define OFFER(symbol, name, oid) KP_OFFER(KP_NAMES(name, oid), "", symbol##_functions)
const OSSL_ALGORITHM kp_key_managers[] = {
    KUMMER_NEW_GROUPS(OFFER) KUMMER_STANDARD_GROUPS(OFFER_STANDARD) KUMMER_SIGNATURES(OFFER)
        KUMMER_STANDARD_SIGNATURES_IN_CAPITALS(OFFER_STANDARD) KP_NO_MORE_OFFERS};
