/* The parts that the key managers of plain and hybrid keys are put together from. */
#ifndef KP_KEYMGMT_H
#define KP_KEYMGMT_H

#include "core/transfer.h"

/* Accepted for likeness with OpenSSL's key types. Hashes come by the default properties. */
#define KP_PROPERTIES_PARAM OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_PROPERTIES, NULL, 0)

/* keygen.c */
void *kp_new_generator(kp_type *type, int selection, const OSSL_PARAM params[]);
OSSL_FUNC_keymgmt_gen_cleanup_fn kp_free_generator;
OSSL_FUNC_keymgmt_gen_settable_params_fn kp_group_generation_params, kp_scheme_generation_params;
OSSL_FUNC_keymgmt_gen_set_params_fn kp_set_generation_params;
OSSL_FUNC_keymgmt_gen_fn kp_generate;

/* keymgmt.c */
OSSL_FUNC_keymgmt_gettable_params_fn kp_group_gettable;
OSSL_FUNC_keymgmt_settable_params_fn kp_group_settable;
/* NIST's category of strength against a quantum computer, if it is asked for. */
bool kp_answer_category(const kp_host *host, OSSL_PARAM params[], int category);

/*
 * OpenSSL does not say which algorithm it wants, so each has two entry points of its own, which
 * return `new_key` and `new_generator`. A key manager's file defines the rest under these names.
 */
#define KP_KEY_MANAGER(symbol, new_key, new_generator, ...)                                        \
    static OSSL_FUNC_keymgmt_new_fn new_##symbol##_key;                                            \
    static OSSL_FUNC_keymgmt_gen_init_fn new_##symbol##_generator;                                 \
    static void *new_##symbol##_key(void *provctx)                                                 \
    {                                                                                              \
        return new_key;                                                                            \
    }                                                                                              \
    static void *new_##symbol##_generator(void *provctx, int selection, const OSSL_PARAM params[]) \
    {                                                                                              \
        return new_generator;                                                                      \
    }                                                                                              \
    static const OSSL_DISPATCH symbol##_functions[] = {                                            \
        KP_ENTRY(KEYMGMT_NEW, new_##symbol##_key),                                                 \
        KP_ENTRY(KEYMGMT_FREE, free_key),                                                          \
        KP_ENTRY(KEYMGMT_DUP, duplicate),                                                          \
        KP_ENTRY(KEYMGMT_HAS, has),                                                                \
        KP_ENTRY(KEYMGMT_MATCH, match),                                                            \
        KP_ENTRY(KEYMGMT_VALIDATE, validate),                                                      \
        KP_ENTRY(KEYMGMT_IMPORT, import),                                                          \
        KP_ENTRY(KEYMGMT_IMPORT_TYPES, kp_half_types),                                             \
        KP_ENTRY(KEYMGMT_EXPORT, export),                                                          \
        KP_ENTRY(KEYMGMT_EXPORT_TYPES, kp_half_types),                                             \
        KP_ENTRY(KEYMGMT_GEN_INIT, new_##symbol##_generator),                                      \
        __VA_ARGS__,                                                                               \
        KP_END};

#define KP_GENERATION_ENTRIES(set, generate, free)                                                 \
    KP_ENTRY(KEYMGMT_GEN_SET_PARAMS, set), KP_ENTRY(KEYMGMT_GEN, generate),                        \
        KP_ENTRY(KEYMGMT_GEN_CLEANUP, free)

#define KP_GROUP_ENTRIES(get, gettable, set)                                                       \
    KP_ENTRY(KEYMGMT_GET_PARAMS, get), KP_ENTRY(KEYMGMT_GETTABLE_PARAMS, gettable),                \
        KP_ENTRY(KEYMGMT_SET_PARAMS, set), KP_ENTRY(KEYMGMT_SETTABLE_PARAMS, kp_group_settable)

#endif
