/* What the key managers of plain and hybrid keys have in common. */
#ifndef KP_KEYMGMT_H
#define KP_KEYMGMT_H

#include "host.h"

const OSSL_PARAM *kp_half_types(int selection);
const OSSL_PARAM *kp_group_gettable(void *provctx);
const OSSL_PARAM *kp_group_settable(void *provctx);

/* Rows of a dispatch table. A key manager's file defines the functions under these names. */
#define KP_KEYMGMT_ENTRIES(symbol)                                                                 \
    KP_ENTRY(KEYMGMT_NEW, new_##symbol##_key), KP_ENTRY(KEYMGMT_FREE, free_key),                   \
        KP_ENTRY(KEYMGMT_DUP, duplicate), KP_ENTRY(KEYMGMT_HAS, has),                              \
        KP_ENTRY(KEYMGMT_MATCH, match), KP_ENTRY(KEYMGMT_VALIDATE, validate),                      \
        KP_ENTRY(KEYMGMT_IMPORT, import), KP_ENTRY(KEYMGMT_IMPORT_TYPES, kp_half_types),           \
        KP_ENTRY(KEYMGMT_EXPORT, export), KP_ENTRY(KEYMGMT_EXPORT_TYPES, kp_half_types),           \
        KP_ENTRY(KEYMGMT_GEN_INIT, new_##symbol##_generator),                                      \
        KP_ENTRY(KEYMGMT_GEN_SET_PARAMS, set_generation_params), KP_ENTRY(KEYMGMT_GEN, generate),  \
        KP_ENTRY(KEYMGMT_GEN_CLEANUP, free_generator)

#define KP_GROUP_ENTRIES(get, set)                                                                 \
    KP_ENTRY(KEYMGMT_GET_PARAMS, get), KP_ENTRY(KEYMGMT_GETTABLE_PARAMS, kp_group_gettable),       \
        KP_ENTRY(KEYMGMT_SET_PARAMS, set), KP_ENTRY(KEYMGMT_SETTABLE_PARAMS, kp_group_settable)

#endif
