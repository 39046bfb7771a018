#include "signer.h"

#include <string.h>

#include "core/hash.h"
#include "core/trace.h"
#include "keyfile.h"

void *kp_signer_copy(const kp_signer *self, size_t size)
{
    kp_signer *copy = kp_allocate(self->host, size);

    if (copy != NULL) {
        memcpy(copy, self, size);
        copy->hash.context = NULL;
        kp_key_hold(copy->key);
    }
    return copy;
}

void kp_signer_free(void *context)
{
    kp_signer *self = context;

    if (self != NULL) {
        kp_key_free(self->key);
        kp_hash_close(&self->hash);
    }
    OPENSSL_free(self);
}

int kp_signer_get_params(void *context, OSSL_PARAM params[])
{
    static const OSSL_PARAM known[] = {KP_ALGORITHM_ID, OSSL_PARAM_END};
    const kp_signer *self = context;
    uint8_t *der = NULL;

    if (OSSL_PARAM_locate(params, OSSL_SIGNATURE_PARAM_ALGORITHM_ID) == NULL)
        return true;
    if (self->key == NULL)
        return KP_FAIL(self->host, KP_WRONG_ORDER, "no key has been set");

    kp_type *scheme = self->key->type;
    const size_t size = kf_algorithm_identifier(kp_oid(scheme), &der);
    const bool ok = size > 0 && kp_none_repeated(scheme, params, known) &&
                    kp_answer_bytes(scheme, params, OSSL_SIGNATURE_PARAM_ALGORITHM_ID,
                                    (kummer_span){der, size});
    OPENSSL_free(der);
    return ok;
}

void kp_signer_set_key(kp_signer *self, kp_key *key)
{
    if (self->key != NULL && self->key->type != key->type)
        kp_hash_close(&self->hash);
    kp_key_replace(&self->key, key);
}

bool kp_signer_open_hash(kp_signer *self)
{
    return self->hash.context != NULL || kp_hash_open(&self->hash, self->key->type);
}

bool kp_signer_can_sign(const kp_signer *self, const uint8_t *signature, size_t room)
{
    const kp_type *scheme = self->key->type;

    return kp_has_room(scheme, "signature", signature, &room, scheme->algorithm->signature_size,
                       PROV_R_OUTPUT_BUFFER_TOO_SMALL) &&
           kp_key_require(self->key, KP_PRIVATE, PROV_R_NOT_A_PRIVATE_KEY);
}

bool kp_signer_sign(kp_signer *self, uint8_t *signature, kummer_span message,
                    const kummer_domain *domain)
{
    const kp_type *scheme = self->key->type;
    const kummer_status status = kp_key_sign(self->key, signature, message, domain, &self->hash);

    kp_trace(scheme, KP_SIGN);
    /* The last hash is of public data, so only a failure can leave the nonce in its state. */
    if (status == KUMMER_OK)
        return true;
    kp_hash_close(&self->hash);
    return KP_REFUSE(scheme, kp_reason_for(status), PROV_R_FAILED_TO_SIGN, "%s",
                     scheme->algorithm->name);
}

bool kp_signer_verify(kp_signer *self, kummer_span signature, kummer_span message,
                      const kummer_domain *domain)
{
    kp_trace(self->key->type, KP_VERIFY);
    return kp_succeeded(self->key->type,
                        kp_key_verify(self->key, signature, message, domain, &self->hash));
}
