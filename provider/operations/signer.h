/* What the contexts of all signature schemes have in common. Each begins with a kp_signer. */
#ifndef KP_SIGNER_H
#define KP_SIGNER_H

#include "core/key.h"
#include "core/params.h"

typedef struct kp_signer {
    kp_host *host;
    kp_key *key;
    kummer_hash hash; /* opened at first use */
} kp_signer;

/* These are of the whole context, which has `size` bytes. */
void *kp_signer_copy(const kp_signer *self, size_t size);
OSSL_FUNC_signature_freectx_fn kp_signer_free;
/* Answers for `algorithm-id`. */
OSSL_FUNC_signature_get_ctx_params_fn kp_signer_get_params;

#define KP_ALGORITHM_ID OSSL_PARAM_octet_string(OSSL_SIGNATURE_PARAM_ALGORITHM_ID, NULL, 0)

void kp_signer_set_key(kp_signer *self, kp_key *key);
bool kp_signer_open_hash(kp_signer *self);
/* Whether there is room for a signature, and a private key. */
bool kp_signer_can_sign(const kp_signer *self, const uint8_t *signature, size_t room);
/* Both need the hash to be open. */
bool kp_signer_sign(kp_signer *self, uint8_t *signature, kummer_span message,
                    const kummer_domain *domain);
bool kp_signer_verify(kp_signer *self, kummer_span signature, kummer_span message,
                      const kummer_domain *domain);

#endif
