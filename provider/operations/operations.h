/* Each operation's list of algorithms. */
#ifndef KP_OPERATIONS_H
#define KP_OPERATIONS_H

#include "core/key.h"

extern const OSSL_ALGORITHM kp_key_managers[];
extern const OSSL_ALGORITHM kp_exchanges[];
extern const OSSL_ALGORITHM kp_kems[];
extern const OSSL_ALGORITHM kp_ciphers[];
extern const OSSL_ALGORITHM kp_signatures[];
/* Ed25519 and Ed448, whose calls and names depend on the release. */
const OSSL_ALGORITHM *kp_standard_signatures(const kp_host *host);

/* exchange.c needs to hear of each operation for which OpenSSL asks us our algorithms. */
void kp_note_query(int operation);

/* The digest that certificates pair with our signature ids, and that we ignore: NULL from 3.2. */
const char *kp_nominal_digest(const kp_host *host);

#endif
