/* Import and export: a key's halves as the parameters `priv` and `pub`. */
#ifndef KP_TRANSFER_H
#define KP_TRANSFER_H

#include "key.h"

#define KP_HALVES                                                                                  \
    OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, NULL, 0),                                     \
        OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PRIV_KEY, NULL, 0)

OSSL_FUNC_keymgmt_import_types_fn kp_half_types;

bool kp_read_halves(const kp_type *type, int selection, const OSSL_PARAM params[],
                    kummer_span *private_key, kummer_span *public_key);
bool kp_export_halves(kummer_span private_key, kummer_span public_key, int selection,
                      OSSL_CALLBACK *callback, void *argument);
bool kp_key_import(kp_key *key, int selection, const OSSL_PARAM params[]);
bool kp_key_export(kp_key *key, int selection, OSSL_CALLBACK *callback, void *argument);

#endif
