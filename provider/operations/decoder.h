/*
 * What the decoders of the new and the standard types share. OpenSSL makes a context for every
 * decoder whenever it reads any key, so ours is just the key type, and costs no allocation.
 */
#ifndef KP_DECODER_H
#define KP_DECODER_H

#include "files.h"

OSSL_FUNC_decoder_freectx_fn kp_keep_context;
OSSL_FUNC_decoder_does_selection_fn kp_pkcs8_selects, kp_spki_selects;
OSSL_FUNC_decoder_export_object_fn kp_export_decoded;
bool kp_deliver_decoded(kp_key *key, OSSL_CALLBACK *callback, void *argument);

/* Defines OpenSSL's callback `name` as a call of `decode`, for one structure. */
#define KP_DECODE_FUNCTION(name, decode, structure)                                                \
    static OSSL_FUNC_decoder_decode_fn name;                                                       \
    static int name(void *type, OSSL_CORE_BIO *in, ossl_unused int selection,                      \
                    OSSL_CALLBACK *callback, void *argument,                                       \
                    ossl_unused OSSL_PASSPHRASE_CALLBACK *ask, ossl_unused void *ask_argument)     \
    {                                                                                              \
        return decode(type, in, structure, callback, argument);                                    \
    }

/* A type's two dispatch tables, in a file that has defined pkcs8_decode and spki_decode. */
#define KP_DECODERS(symbol, name, oid)                                                             \
    static OSSL_FUNC_decoder_newctx_fn symbol##_type;                                              \
    static void *symbol##_type(void *provctx)                                                      \
    {                                                                                              \
        return KP_TYPE(provctx, symbol);                                                           \
    }                                                                                              \
    KP_DECODER(symbol, pkcs8)                                                                      \
    KP_DECODER(symbol, spki)
#define KP_DECODER(symbol, structure)                                                              \
    static const OSSL_DISPATCH symbol##_##structure##_functions[] = {                              \
        KP_ENTRY(DECODER_NEWCTX, symbol##_type),                                                   \
        KP_ENTRY(DECODER_FREECTX, kp_keep_context),                                                \
        KP_ENTRY(DECODER_DOES_SELECTION, kp_##structure##_selects),                                \
        KP_ENTRY(DECODER_DECODE, structure##_decode),                                              \
        KP_ENTRY(DECODER_EXPORT_OBJECT, kp_export_decoded),                                        \
        KP_END};

#define KP_OFFER_BOTH_STRUCTURES(names, pkcs8, spki)                                               \
    KP_OFFER(names, ",input=der,structure=PrivateKeyInfo", pkcs8)                                  \
    KP_OFFER(names, ",input=der,structure=SubjectPublicKeyInfo", spki)
#define KP_OFFER_DECODERS(symbol, name, oid)                                                       \
    KP_OFFER_BOTH_STRUCTURES(KP_NAMES(name, oid), symbol##_pkcs8_functions, symbol##_spki_functions)

#endif
