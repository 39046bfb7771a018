/*
 * RFC 8032's variants with a context or a prehash. They differ from the plain schemes only in what
 * is hashed first, so each is the plain scheme under a hash that replaces that part.
 */
#include <string.h>

#include "kummer_internal.h"

enum {
    LONGEST_LABEL = 32,
    MOST_PARTS = 4
};

typedef struct separated_hash {
    const kummer_hash *inner;
    size_t size;
    uint8_t prefix[LONGEST_LABEL + 2 + KUMMER_MAX_CONTEXT_SIZE];
} separated_hash;

static int digest_with_prefix(void *context, uint8_t *out, const kummer_span *parts, size_t count)
{
    const separated_hash *self = context;
    kummer_span replaced[MOST_PARTS] = {{self->prefix, self->size}};

    memcpy(replaced + 1, parts + 1, (count - 1) * sizeof *parts);
    return self->inner->digest(self->inner->context, out, replaced, count);
}

static bool is_plain(const kummer_domain *domain)
{
    return !domain->prehashed && domain->context.size == 0;
}

/* The prefix is dom2 or dom4: a label, the prehash flag, the context's length and the context. */
static kummer_status separate(separated_hash *self, const kummer_algorithm *scheme,
                              const kummer_domain *domain, kummer_span message)
{
    const kummer_span context = domain->context;

    if (scheme->domain_label == NULL)
        return KUMMER_WRONG_ALGORITHM;
    if (context.size > KUMMER_MAX_CONTEXT_SIZE ||
        (domain->prehashed && message.size != KUMMER_PREHASH_SIZE))
        return KUMMER_BAD_DOMAIN;
    self->size = strlen(scheme->domain_label);
    memcpy(self->prefix, scheme->domain_label, self->size);
    self->prefix[self->size++] = domain->prehashed != 0;
    self->prefix[self->size++] = (uint8_t)context.size;
    if (context.size > 0)
        memcpy(self->prefix + self->size, context.bytes, context.size);
    self->size += context.size;
    return KUMMER_OK;
}

/* Not inlined, so that a plain call does not have the prefix on its stack. */
#define SEPARATED __attribute__((noinline)) static kummer_status

/* The body of a function that makes this call with `hash` replaced. */
#define RETURN_SEPARATED(scheme, call)                                                             \
    separated_hash separated = {.inner = hash};                                                    \
    const kummer_status status = separate(&separated, scheme, domain, message);                    \
    hash = &(kummer_hash){digest_with_prefix, &separated};                                         \
    return status == KUMMER_OK ? (call) : status

SEPARATED sign(const kummer_signing_key *key, uint8_t *signature, kummer_span message,
               const kummer_domain *domain, const kummer_hash *hash)
{
    RETURN_SEPARATED(key->scheme, kummer_sign(key, signature, message, hash));
}

kummer_status kummer_sign_in_domain(const kummer_signing_key *key, uint8_t *signature,
                                    kummer_span message, const kummer_domain *domain,
                                    const kummer_hash *hash)
{
    if (key->scheme == NULL || is_plain(domain))
        return kummer_sign(key, signature, message, hash);
    return sign(key, signature, message, domain, hash);
}

SEPARATED verify(const kummer_verifying_key *key, kummer_span signature, kummer_span message,
                 const kummer_domain *domain, const kummer_hash *hash)
{
    RETURN_SEPARATED(key->scheme, kummer_verify_vartime(key, signature, message, hash));
}

kummer_status kummer_verify_in_domain_vartime(const kummer_verifying_key *key,
                                              kummer_span signature, kummer_span message,
                                              const kummer_domain *domain, const kummer_hash *hash)
{
    if (key->scheme == NULL || is_plain(domain))
        return kummer_verify_vartime(key, signature, message, hash);
    return verify(key, signature, message, domain, hash);
}

SEPARATED verify_once(const kummer_algorithm *scheme, const uint8_t *public_key,
                      kummer_span signature, kummer_span message, const kummer_domain *domain,
                      const kummer_hash *hash)
{
    RETURN_SEPARATED(
        scheme, kummer_verify_plain_once_vartime(scheme, public_key, signature, message, hash));
}

kummer_status kummer_verify_once_vartime(const kummer_algorithm *scheme, const uint8_t *public_key,
                                         kummer_span signature, kummer_span message,
                                         const kummer_domain *domain, const kummer_hash *hash)
{
    if (scheme == NULL || is_plain(domain))
        return kummer_verify_plain_once_vartime(scheme, public_key, signature, message, hash);
    return verify_once(scheme, public_key, signature, message, domain, hash);
}
