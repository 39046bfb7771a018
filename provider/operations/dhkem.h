/* DHKEM: RFC 9180, sections 4.1 and 7.1.3. A call that fails writes nothing. */
#ifndef KP_DHKEM_H
#define KP_DHKEM_H

#include "core/key.h"
#include "hkdf.h"

typedef struct kp_parties {
    kp_key *recipient;
    kp_key *sender; /* NULL without authentication */
} kp_parties;

/* DeriveKeyPair */
bool kp_dhkem_derive_key(kp_key *key, kummer_span ikm);
/*
 * `enc` has the size of a public key, and `secret` that of the group's hash. The ephemeral key
 * comes from `ikme`, or is random if that is empty.
 */
bool kp_dhkem_encapsulate(kp_parties parties, uint8_t *enc, uint8_t *secret, kummer_span ikme);
bool kp_dhkem_decapsulate(kp_parties parties, uint8_t *secret, const uint8_t *enc);

#endif
