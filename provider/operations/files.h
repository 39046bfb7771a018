/* Keys on disk: OpenSSL's lists of our encoders and decoders. */
#ifndef KP_FILES_H
#define KP_FILES_H

#include "core/key.h"

/* The standard keys are written by the default provider's encoders, through export. */
#define KP_ALGORITHMS_WITH_FILES(X) KUMMER_NEW_GROUPS(X) KUMMER_SIGNATURES(X)

/* The name of the two decoders that serve every such algorithm at once. */
#define KP_SCREEN_NAME "DER"

extern const OSSL_ALGORITHM kp_encoders[];
extern const OSSL_ALGORITHM kp_decoders[];
extern const OSSL_ALGORITHM kp_standard_decoders[];
/* Of a list that begins with some of the latter: the part to offer now. */
const OSSL_ALGORITHM *kp_decoders_worth_having(const kp_host *host, const OSSL_ALGORITHM *list);

/* decoder.c has these for standard_decoder.c too. */
OSSL_FUNC_decoder_does_selection_fn kp_pkcs8_selects, kp_spki_selects;
OSSL_FUNC_decoder_export_object_fn kp_export_decoded;
bool kp_deliver_decoded(kp_key *key, OSSL_CALLBACK *callback, void *argument);

#define KP_OFFER_BOTH_STRUCTURES(names, pkcs8, spki)                                               \
    KP_OFFER(names, ",input=der,structure=PrivateKeyInfo", pkcs8)                                  \
    KP_OFFER(names, ",input=der,structure=SubjectPublicKeyInfo", spki)
#define KP_OFFER_DECODERS(symbol, name, oid)                                                       \
    KP_OFFER_BOTH_STRUCTURES(KP_NAMES(name, oid), symbol##_pkcs8_functions, symbol##_spki_functions)

/* The half that a file for `selection` is about: the private key if selected, else the public. */
static inline int kp_leading_half(int selection)
{
    if ((selection & KP_PRIVATE) != 0)
        return KP_PRIVATE;
    return selection & KP_PUBLIC;
}

#endif
