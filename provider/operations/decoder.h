/*
 * What the decoders of the new and the standard types share. OpenSSL makes a context for every
 * decoder whenever it reads any key, so ours is just the key type, and costs no allocation.
 */
#ifndef KP_DECODER_H
#define KP_DECODER_H

#include "files.h"

void *kp_new_decoder(kp_type *type, int half);
/* Whether, since the last call, this thread set up just one decoder of X25519 or X448 secrets. */
bool kp_one_type_was_sought(const kp_host *host);
OSSL_FUNC_decoder_newctx_fn kp_host_as_context;
OSSL_FUNC_decoder_freectx_fn kp_keep_context;
OSSL_FUNC_decoder_does_selection_fn kp_pkcs8_selects, kp_spki_selects;
OSSL_FUNC_decoder_export_object_fn kp_export_decoded;
bool kp_deliver_decoded(kp_key *key, OSSL_CALLBACK *callback, void *argument);

/* Defines OpenSSL's callback `name`, which returns `result`. */
#define KP_DECODE_FUNCTION(name, result)                                                           \
    static OSSL_FUNC_decoder_decode_fn name;                                                       \
    static int name(ossl_unused void *context, ossl_unused OSSL_CORE_BIO *in,                      \
                    ossl_unused int selection, ossl_unused OSSL_CALLBACK *callback,                \
                    ossl_unused void *argument, ossl_unused OSSL_PASSPHRASE_CALLBACK *ask,         \
                    ossl_unused void *ask_argument)                                                \
    {                                                                                              \
        return result;                                                                             \
    }

/* A decoder from DER to DER, which is of no key type and passes nothing on. */
#define KP_UNTYPED_DECODER(name, result)                                                           \
    KP_DECODE_FUNCTION(name##_decode, result)                                                      \
    static const OSSL_DISPATCH name##_functions[] = {                                              \
        KP_ENTRY(DECODER_NEWCTX, kp_host_as_context), KP_ENTRY(DECODER_FREECTX, kp_keep_context),  \
        KP_ENTRY(DECODER_DECODE, name##_decode), KP_END};

/* A type's two dispatch tables, in a file that has defined pkcs8_decode and spki_decode. */
#define KP_DECODERS(symbol, name, oid)                                                             \
    KP_DECODER(symbol, pkcs8, KP_PRIVATE)                                                          \
    KP_DECODER(symbol, spki, KP_PUBLIC)
#define KP_DECODER(symbol, structure, half)                                                        \
    static OSSL_FUNC_decoder_newctx_fn symbol##_##structure##_new;                                 \
    static void *symbol##_##structure##_new(void *provctx)                                         \
    {                                                                                              \
        return kp_new_decoder(KP_TYPE(provctx, symbol), half);                                     \
    }                                                                                              \
    static const OSSL_DISPATCH symbol##_##structure##_functions[] = {                              \
        KP_ENTRY(DECODER_NEWCTX, symbol##_##structure##_new),                                      \
        KP_ENTRY(DECODER_FREECTX, kp_keep_context),                                                \
        KP_ENTRY(DECODER_DOES_SELECTION, kp_##structure##_selects),                                \
        KP_ENTRY(DECODER_DECODE, structure##_decode),                                              \
        KP_ENTRY(DECODER_EXPORT_OBJECT, kp_export_decoded),                                        \
        KP_END};

#define KP_FROM_PKCS8 ",input=der,structure=PrivateKeyInfo"
#define KP_FROM_SPKI ",input=der,structure=SubjectPublicKeyInfo"
#define KP_OFFER_DECODERS(symbol, name, oid)                                                       \
    KP_OFFER(KP_NAMES(name, oid), KP_FROM_PKCS8, symbol##_pkcs8_functions)                         \
    KP_OFFER(KP_NAMES(name, oid), KP_FROM_SPKI, symbol##_spki_functions)

#endif
