/*
 * OpenSSL's decoder interface. It makes a context for every decoder whenever it reads any key, so
 * ours is just the key type, and costs no allocation.
 */
#include <openssl/bio.h>
#include <openssl/core_names.h>
#include <openssl/core_object.h>
#include <openssl/params.h>

#include "files.h"
#include "read.h"

static void keep_type(ossl_unused void *type) {}

/* Hands key management's load() a reference: the bytes of the key's address. */
static bool deliver(kp_key *key, OSSL_CALLBACK *callback, void *argument)
{
    int kind = OSSL_OBJECT_PKEY;
    char *name = (char *)key->type->algorithm->name;
    const OSSL_PARAM params[] = {
        OSSL_PARAM_construct_int(OSSL_OBJECT_PARAM_TYPE, &kind),
        OSSL_PARAM_construct_utf8_string(OSSL_OBJECT_PARAM_DATA_TYPE, name, 0),
        OSSL_PARAM_construct_octet_string(OSSL_OBJECT_PARAM_REFERENCE, &key, sizeof(kp_key *)),
        OSSL_PARAM_END,
    };

    return callback(params, argument) > 0;
}

static int export_key(ossl_unused void *type, const void *reference, size_t size,
                      OSSL_CALLBACK *callback, void *argument)
{
    return size == sizeof(kp_key *) &&
           kp_key_export(*(kp_key *const *)reference, OSSL_KEYMGMT_SELECT_ALL, callback, argument);
}

static bool decode(kp_type *type, OSSL_CORE_BIO *core_in, bool (*read)(BIO *, kp_type *, kp_key **),
                   OSSL_CALLBACK *callback, void *argument)
{
    BIO *in = BIO_new_from_core_bio(type->host->library, core_in);
    kp_key *key = NULL;
    bool ok = in != NULL && read(in, type, &key);

    BIO_free(in);
    if (key != NULL)
        ok = deliver(key, callback, argument);
    kp_key_free(key);
    return ok;
}

/* The functions of a structure that holds `half`. A selection of 0 takes whatever is there. */
#define STRUCTURE(name, half)                                                                      \
    static int name##_selects(ossl_unused void *provctx, int selection)                            \
    {                                                                                              \
        return selection == 0 || kp_leading_half(selection) == (half);                             \
    }                                                                                              \
    static int name##_decode(                                                                      \
        void *type, OSSL_CORE_BIO *in, ossl_unused int selection, OSSL_CALLBACK *callback,         \
        void *argument, ossl_unused OSSL_PASSPHRASE_CALLBACK *ask, ossl_unused void *ask_argument) \
    {                                                                                              \
        return decode(type, in, kp_read_##name, callback, argument);                               \
    }
STRUCTURE(pkcs8, OSSL_KEYMGMT_SELECT_PRIVATE_KEY)
STRUCTURE(spki, OSSL_KEYMGMT_SELECT_PUBLIC_KEY)

#define FUNCTIONS(symbol, structure)                                                               \
    static const OSSL_DISPATCH symbol##_##structure##_functions[] = {                              \
        KP_ENTRY(DECODER_NEWCTX, symbol##_type),                                                   \
        KP_ENTRY(DECODER_FREECTX, keep_type),                                                      \
        KP_ENTRY(DECODER_DOES_SELECTION, structure##_selects),                                     \
        KP_ENTRY(DECODER_DECODE, structure##_decode),                                              \
        KP_ENTRY(DECODER_EXPORT_OBJECT, export_key),                                               \
        KP_END};
#define DECODERS(symbol, name, oid)                                                                \
    static void *symbol##_type(void *provctx)                                                      \
    {                                                                                              \
        return KP_TYPE(provctx, symbol);                                                           \
    }                                                                                              \
    FUNCTIONS(symbol, pkcs8)                                                                       \
    FUNCTIONS(symbol, spki)
KP_ALGORITHMS_WITH_FILES(DECODERS)

#define OFFER(symbol, name, oid)                                                                   \
    KP_OFFER(KP_NAMES(name, oid), ",input=der,structure=PrivateKeyInfo", symbol##_pkcs8_functions) \
    KP_OFFER(KP_NAMES(name, oid), ",input=der,structure=SubjectPublicKeyInfo",                     \
             symbol##_spki_functions)
const OSSL_ALGORITHM kp_decoders[] = {KP_ALGORITHMS_WITH_FILES(OFFER) KP_NO_MORE_OFFERS};
