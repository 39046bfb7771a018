/* Keys from DER. The default provider has taken off any PEM and encryption by then. */
#ifndef KP_READ_H
#define KP_READ_H

#include "key.h"

typedef struct kp_types {
    kp_type *first;
    size_t count;
} kp_types;

/*
 * True with *key set for a good key, and true with *key NULL, in silence, for input that is not
 * marked with a candidate's OID. False, with an error, for input that is so marked but refused.
 */
bool kp_read_pkcs8(BIO *in, kp_types candidates, kp_key **key);
bool kp_read_spki(BIO *in, kp_types candidates, kp_key **key);

#endif
