/* Steps that make, copy, compare, change and export keys. */
#include "sequences.h"

#include <openssl/core_dispatch.h>
#include <openssl/params.h>

static EVP_PKEY *keys[4];

static EVP_PKEY **some_place(void)
{
    const unsigned place = below(COUNT(keys));

    printf(" key%u", place);
    return &keys[place];
}

EVP_PKEY *some_key(void)
{
    EVP_PKEY **key = some_place();

    /* Many calls crash on a key with no data, which would cut most sequences short. */
    if (*key == NULL || (EVP_PKEY_missing_parameters(*key) && !one_in(8)) ||
        (EVP_PKEY_get0_provider(*key) == NULL && !one_in(4)))
        *key =
            EVP_PKEY_Q_keygen(NULL, NULL, some_type()->name); /* this step may hold the old one */
    return *key;
}

void keep_key(EVP_PKEY *key)
{
    EVP_PKEY **place = some_place();

    if (show(key != NULL)) {
        EVP_PKEY_free(*place);
        *place = key;
    }
}

static EVP_PKEY_CTX *some_maker(void)
{
    const key_type *type = some_type();

    if (one_in(6))
        return EVP_PKEY_CTX_new_from_pkey(NULL, some_key(), NULL);
    return one_in(2) ? EVP_PKEY_CTX_new_id(type->nid, NULL)
                     : EVP_PKEY_CTX_new_from_name(NULL, type->name, NULL);
}

/* ---- Making ---- */

static void generate(void)
{
    EVP_PKEY_CTX *maker = some_maker();
    EVP_PKEY *key = NULL;
    /* Before 3.2, keying material is an extra of ours. */
    const OSSL_PARAM *params =
        some_params(OPENSSL_VERSION_PREREQ(3, 2) ? "group properties dhkem-ikm other"
                                                 : "group properties other");

    if (show(maker != NULL) &&
        show(one_in(4) ? EVP_PKEY_paramgen_init(maker) : EVP_PKEY_keygen_init(maker))) {
        if (one_in(2))
            show(EVP_PKEY_CTX_set_params(maker, params));
        show(EVP_PKEY_generate(maker, &key));
    }
    keep_key(key);
    EVP_PKEY_CTX_free(maker);
}

static void from_raw(void)
{
    const key_type *type = some_type();
    const bytes raw = some_bytes(type->size);

    keep_key((one_in(2) ? EVP_PKEY_new_raw_private_key
                        : EVP_PKEY_new_raw_public_key)(type->nid, NULL, raw.at, raw.size));
}

static void import(void)
{
    EVP_PKEY_CTX *maker = some_maker();
    const int selection = some_selection();
    OSSL_PARAM *params = some_params((selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY) != 0 || one_in(8)
                                         ? "priv pub priv pub encoded-pub-key other"
                                         : "pub pub other");
    EVP_PKEY *key = NULL;

    if (show(maker != NULL) && show(EVP_PKEY_fromdata_init(maker)))
        show(EVP_PKEY_fromdata(maker, &key, selection, params));
    keep_key(key);
    EVP_PKEY_CTX_free(maker);
}

/* No key data: with no type, with a provider's, or with a built-in method's. */
static EVP_PKEY *new_empty_key(void)
{
    const key_type *type = some_type();
    EVP_KEYMGMT *manager = EVP_KEYMGMT_fetch(NULL, type->name, NULL);
    EVP_PKEY *key = EVP_PKEY_new();
    const unsigned kind = below(3);

    printf(" empty%u", kind);
    if (kind > 0)
        show(kind == 1 ? EVP_PKEY_set_type_by_keymgmt(key, manager)
                       : EVP_PKEY_set_type(key, type->nid));
    EVP_KEYMGMT_free(manager);
    return key;
}

static void make_empty(void)
{
    keep_key(new_empty_key());
}

static void copy(void)
{
    keep_key(EVP_PKEY_dup(some_key()));
}

static void copy_parameters(void)
{
    EVP_PKEY *from = some_key();

    if (one_in(3)) {
        show(EVP_PKEY_copy_parameters(some_key(), from));
    } else {
        EVP_PKEY *to = new_empty_key();

        show(EVP_PKEY_copy_parameters(to, from));
        keep_key(to);
    }
}

/* ---- Comparing and changing ---- */

static void compare(void)
{
    EVP_PKEY *key = some_key();

    show((one_in(4) ? EVP_PKEY_parameters_eq : EVP_PKEY_eq)(key, some_key()));
}

static void check(void)
{
    static int (*const checks[])(EVP_PKEY_CTX *) = {
        EVP_PKEY_check,         EVP_PKEY_param_check,        EVP_PKEY_public_check,
        EVP_PKEY_private_check, EVP_PKEY_public_check_quick, EVP_PKEY_pairwise_check};
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, some_key(), NULL);
    const unsigned which = below(COUNT(checks));

    printf(" check%u", which);
    show(context != NULL ? checks[which](context) : 0);
    EVP_PKEY_CTX_free(context);
}

static void set_share(void)
{
    bytes share = some_bytes(some_type()->size);

    if (one_in(2))
        show(EVP_PKEY_get_raw_public_key(some_key(), share.at, &share.size));
    show(EVP_PKEY_set1_encoded_public_key(some_key(), share.at, share.size % ROOM));
}

static void set_params(void)
{
    EVP_PKEY *key = some_key();

    show(EVP_PKEY_set_params(key, some_params("encoded-pub-key properties priv pub other")));
}

/* ---- Reading ---- */

static void export(void)
{
    EVP_PKEY *key = some_key();
    OSSL_PARAM *params = NULL;

    if (show(EVP_PKEY_todata(key, some_selection(), &params)))
        show_params(params);
    OSSL_PARAM_free(params);
}

static void get_raw(void)
{
    EVP_PKEY *key = some_key();
    bytes raw = {.size = some_size(some_type()->size)};
    uint8_t *out = one_in(5) ? NULL : raw.at;

    if (show((one_in(2) ? EVP_PKEY_get_raw_private_key : EVP_PKEY_get_raw_public_key)(key, out,
                                                                                      &raw.size)))
        show_bytes(out, raw.size);
}

static void get_params(void)
{
    EVP_PKEY *key = some_key();
    OSSL_PARAM *params = some_requests("priv pub encoded-pub-key bits security-bits max-size "
                                       "mandatory-digest default-digest security-category ri-type");

    if (!show(EVP_PKEY_get_params(key, params)))
        return;
    show_params(params);
    for (; params->key != NULL; params++)
        printf(" %zd", params->return_size);
}

static void describe(void)
{
    EVP_PKEY *key = some_key();
    const char *name = EVP_PKEY_get0_type_name(key);
    uint8_t *share = NULL;
    char digest[ROOM] = "";

    printf(" %s", name != NULL ? name : "");
    show(EVP_PKEY_get_id(key));
    show(EVP_PKEY_get_bits(key));
    show(EVP_PKEY_get_security_bits(key));
    show(EVP_PKEY_get_size(key));
    show(EVP_PKEY_missing_parameters(key));
    show(EVP_PKEY_can_sign(key));
    show(EVP_PKEY_get_default_digest_name(key, digest, sizeof digest));
    printf(" %s", digest);

    const size_t size = EVP_PKEY_get1_encoded_public_key(key, &share);
    show_bytes(share, size);
    OPENSSL_free(share);
}

const step key_steps[] = {{"generate", 3, generate},
                          {"from_raw", 2, from_raw},
                          {"import", 4, import},
                          {"make_empty", 1, make_empty},
                          {"copy", 2, copy},
                          {"copy_parameters", 2, copy_parameters},
                          {"compare", 5, compare},
                          {"check", 2, check},
                          {"set_share", 5, set_share},
                          {"set_params", 2, set_params},
                          {"export", 3, export},
                          {"get_raw", 2, get_raw},
                          {"get_params", 3, get_params},
                          {"describe", 1, describe},
                          {0}};
