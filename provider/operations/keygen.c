/* Key generation: from random bytes, from keying material, or from a given private key. */
#include <openssl/evp.h>
#include <openssl/kdf.h>

#include "core/params.h"
#include "core/trace.h"
#include "dhkem.h"
#include "keymgmt.h"

typedef struct generator {
    kp_type *type;
    int selection;
    kp_bytes private_key;
    kp_bytes ikm;
    char *properties;
} generator;

void kp_free_generator(void *context)
{
    generator *self = context;

    if (self != NULL) {
        kp_bytes_clear(&self->private_key);
        kp_bytes_clear(&self->ikm);
        OPENSSL_free(self->properties);
    }
    OPENSSL_free(self);
}

#define GIVEN_KEY OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PRIV_KEY, NULL, 0)

const OSSL_PARAM *kp_group_generation_params(ossl_unused void *context, ossl_unused void *provctx)
{
    static const OSSL_PARAM params[] = {OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, NULL, 0),
                                        OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_DHKEM_IKM, NULL, 0),
                                        GIVEN_KEY, KP_PROPERTIES_PARAM, OSSL_PARAM_END};
    return params;
}

const OSSL_PARAM *kp_scheme_generation_params(ossl_unused void *context, ossl_unused void *provctx)
{
    static const OSSL_PARAM params[] = {GIVEN_KEY, KP_PROPERTIES_PARAM, OSSL_PARAM_END};

    return params;
}

/* Empty keying material is passed over, as it is by OpenSSL's X25519. */
static bool set_ikm(generator *self, const OSSL_PARAM params[])
{
    if (OSSL_PARAM_locate_const(params, OSSL_PKEY_PARAM_DHKEM_IKM) == NULL ||
        kp_is_empty(params, OSSL_PKEY_PARAM_DHKEM_IKM))
        return true;
    kp_bytes_clear(&self->ikm);
    return kp_keep_bytes(self->type, params, OSSL_PKEY_PARAM_DHKEM_IKM, &self->ikm);
}

int kp_set_generation_params(void *context, const OSSL_PARAM params[])
{
    generator *self = context;

    if (self == NULL ||
        !kp_none_repeated(self->type, params, kp_group_generation_params(NULL, NULL)))
        return false;
    const kp_type *type = self->type;
    const bool is_eddsa = type->algorithm->standard && type->algorithm->signature_size != 0;
    /* OpenSSL's EdDSA refuses any group, and before 3.2 passes over keying material. */
    if (is_eddsa && OSSL_PARAM_locate_const(params, OSSL_PKEY_PARAM_GROUP_NAME) != NULL)
        return KP_FAIL(type->host, KP_STOCK(ERR_R_PASSED_INVALID_ARGUMENT), "%s has no group",
                       type->algorithm->name);
    return kp_expect_text(type, params, OSSL_PKEY_PARAM_GROUP_NAME, type->algorithm->name,
                          ERR_R_PASSED_INVALID_ARGUMENT) &&
           kp_read_text(type, params, OSSL_PKEY_PARAM_PROPERTIES, &self->properties) &&
           kp_keep_bytes(type, params, OSSL_PKEY_PARAM_PRIV_KEY, &self->private_key) &&
           ((is_eddsa && type->host->release < KP_RELEASE(3, 2)) || set_ikm(self, params));
}

void *kp_new_generator(kp_type *type, int selection, const OSSL_PARAM params[])
{
    generator *self = kp_allocate(type->host, sizeof *self);

    if (self == NULL)
        return NULL;
    self->type = type;
    self->selection = selection;
    if (kp_set_generation_params(self, params))
        return self;
    kp_free_generator(self);
    return NULL;
}

/* OpenSSL's own types make no key if the hash or KDF for it cannot meet the caller's properties. */
static bool meets_properties(const generator *self)
{
    const kummer_algorithm *algorithm = self->type->algorithm;
    OSSL_LIB_CTX *library = self->type->host->library;
    bool found = true;

    if (self->properties != NULL && algorithm->signature_size != 0) {
        EVP_MD *digest = EVP_MD_fetch(library, algorithm->digest, self->properties);

        found = digest != NULL;
        EVP_MD_free(digest);
    } else if (self->properties != NULL && self->ikm.size >= algorithm->private_size) {
        EVP_KDF *kdf = EVP_KDF_fetch(library, "HKDF", self->properties);

        found = kdf != NULL;
        EVP_KDF_free(kdf);
    }
    return found;
}

static bool fill(const generator *self, kp_key *key)
{
    const kp_type *type = self->type;

    if (self->ikm.size > 0 &&
        (self->private_key.bytes != NULL || type->algorithm->signature_size != 0))
        return KP_REFUSE(type, KP_BAD_PARAMETER, KP_SILENT,
                         OSSL_PKEY_PARAM_DHKEM_IKM " is for groups, without priv");
    if (type->algorithm->standard && !meets_properties(self))
        return false;
    if (self->private_key.bytes != NULL)
        return kp_key_set(key, kp_span(self->private_key), KP_NO_BYTES);
    if (self->ikm.size > 0 ? !kp_dhkem_derive_key(key, kp_span(self->ikm)) : !kp_key_generate(key))
        return false;
    kp_trace(type, KP_KEYGEN);
    if (type->algorithm->standard && type->algorithm->signature_size == 0)
        kp_key_clamp(key);
    return true;
}

void *kp_generate(void *context, ossl_unused OSSL_CALLBACK *progress, ossl_unused void *argument)
{
    const generator *self = context;
    kp_key *key = self != NULL ? kp_key_new(self->type) : NULL;

    /* TLS asks for parameters alone, to have a key that it can put the peer's share into. */
    if (key == NULL || (self->selection & KP_EITHER) == 0 || fill(self, key))
        return key;
    kp_key_free(key);
    return NULL;
}
