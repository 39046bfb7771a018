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
/* Of a list that begins with some of the latter: what to offer now. It may set `*no_cache`. */
const OSSL_ALGORITHM *kp_decoders_worth_having(const kp_host *host, const OSSL_ALGORITHM *list,
                                               int *no_cache);

/* The half that a file for `selection` is about: the private key if selected, else the public. */
static inline int kp_leading_half(int selection)
{
    if ((selection & KP_PRIVATE) != 0)
        return KP_PRIVATE;
    return selection & KP_PUBLIC;
}

#endif
