/* A key in each of its written forms. The key has the half that is asked for. */
#ifndef KP_WRITE_H
#define KP_WRITE_H

#include "key.h"

typedef struct kp_encryption {
    const EVP_CIPHER *cipher;
    OSSL_PASSPHRASE_CALLBACK *ask;
    void *argument;
} kp_encryption;

typedef enum kp_armour {
    KP_DER,
    KP_PEM
} kp_armour;

/* `encryption` may be NULL. */
bool kp_write_pkcs8(BIO *out, const kp_key *key, kp_armour armour, const kp_encryption *encryption);
bool kp_write_spki(BIO *out, const kp_key *key, kp_armour armour);
bool kp_write_text(BIO *out, const kp_key *key, bool with_private);
bool kp_write_raw(BIO *out, kummer_span half);

#endif
