#include "transfer.h"

#include "copies.h"
#include "params.h"

/* OpenSSL reads any of its four public keys into the room for Ed448's. */
#define STANDARD_PUBLIC_KEY_ROOM 57

const OSSL_PARAM *kp_half_types(int selection)
{
    static const OSSL_PARAM params[] = {KP_HALVES, OSSL_PARAM_END};

    return (selection & KP_EITHER) != 0 ? params : NULL;
}

/* Each fault of a standard key is met in the default provider's order, and has its error. */
static bool passes_stock_checks(const kp_type *type, const OSSL_PARAM params[],
                                kummer_span private_key)
{
    const OSSL_PARAM *param = OSSL_PARAM_locate_const(params, OSSL_PKEY_PARAM_PUB_KEY);
    uint8_t room[STANDARD_PUBLIC_KEY_ROOM];

    return (private_key.bytes == NULL || private_key.size == type->algorithm->private_size) &&
           (param == NULL ||
            OSSL_PARAM_get_octet_string(param, &(void *){room}, sizeof room, NULL));
}

bool kp_read_halves(const kp_type *type, int selection, const OSSL_PARAM params[],
                    kummer_span *private_key, kummer_span *public_key)
{
    *private_key = *public_key = KP_NO_BYTES;
    if (!kp_none_repeated(type, params, kp_half_types(KP_EITHER)))
        return false;
    if ((selection & KP_EITHER) == 0)
        return KP_REFUSE(type, KP_BAD_PARAMETER, KP_SILENT,
                         "the key type has no domain parameters");
    /* X25519MLKEM768 passes `pub` without selecting it. */
    return ((selection & KP_PRIVATE) == 0 ||
            kp_read_bytes(type, params, OSSL_PKEY_PARAM_PRIV_KEY, private_key)) &&
           (!type->algorithm->standard || passes_stock_checks(type, params, *private_key)) &&
           kp_read_bytes(type, params, OSSL_PKEY_PARAM_PUB_KEY, public_key);
}

bool kp_export_halves(kummer_span private_key, kummer_span public_key, int selection,
                      OSSL_CALLBACK *callback, void *argument)
{
    OSSL_PARAM params[] = {
        OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, (void *)public_key.bytes, public_key.size),
        OSSL_PARAM_END,
        OSSL_PARAM_END,
    };

    /* Thus OpenSSL compares our key's parameters, which are none, with another provider's. */
    if (selection == OSSL_KEYMGMT_SELECT_DOMAIN_PARAMETERS)
        return callback(&params[1], argument) > 0;
    if ((selection & KP_EITHER) == 0 || public_key.bytes == NULL)
        return false;
    if ((selection & KP_PRIVATE) == 0 || private_key.bytes == NULL)
        return callback(params, argument) > 0;
    params[1] = OSSL_PARAM_construct_octet_string(OSSL_PKEY_PARAM_PRIV_KEY,
                                                  (void *)private_key.bytes, private_key.size);
    bool ok = callback(params, argument) > 0;
    kp_wipe_traces();
    return ok;
}

bool kp_key_import(kp_key *key, int selection, const OSSL_PARAM params[])
{
    kummer_span private_key;
    kummer_span public_key;

    return kp_read_halves(key->type, selection, params, &private_key, &public_key) &&
           kp_key_set(key, private_key, public_key);
}

bool kp_key_export(kp_key *key, int selection, OSSL_CALLBACK *callback, void *argument)
{
    /* The default provider gives a program no parameters alone, and zeros for an empty key. */
    if (key->type->algorithm->standard && !kp_export_is_a_copy(key->type, selection, callback))
        return (selection & KP_EITHER) != 0 &&
               kp_export_halves(kp_key_private(key), kp_key_shown_public(key), selection, callback,
                                argument);
    if (key->type->algorithm->standard && (selection & KP_EITHER) != 0) {
        kp_note_lent(key);
        if (!kp_key_has(key, KP_PUBLIC)) /* so the copy is empty too */
            selection = OSSL_KEYMGMT_SELECT_DOMAIN_PARAMETERS;
    }
    return kp_export_halves(kp_key_private(key), kp_key_public(key), selection, callback, argument);
}
