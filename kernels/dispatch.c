/* kummer.h's single calls: each picks a kernel, calls it, and wipes what it left behind. */
#include "algorithm.h"
#include "choice.h"
#include "gauge/depths.h"
#include "secret.h"

#define BY_MEMBER(constant, member) OPERATION_##member = (constant),
enum {
    KUMMER_EACH_OPERATION(BY_MEMBER)
};

/* The end of a function that hands its arguments to a kernel. */
#define RETURN_FROM(kernel, operation, has_secrets, ...)                                           \
    kummer_status status;                                                                          \
    WITHIN_REACH_OF_WIPE(status = (kernel)->operation(kernel, __VA_ARGS__));                       \
    if (has_secrets)                                                                               \
        kummer_wipe_traces(depth_to_wipe(kernel, (kummer_operation)OPERATION_##operation));        \
    return status
/* The whole of one, with the choice of that kernel. */
#define RETURN_FROM_KERNEL(algorithm, operation, has_secrets, ...)                                 \
    const kummer_kernel *kernel =                                                                  \
        kummer_choose(algorithm, (kummer_operation)OPERATION_##operation, 1);                      \
    if (kernel == NULL)                                                                            \
        return KUMMER_WRONG_ALGORITHM;                                                             \
    RETURN_FROM(kernel, operation, has_secrets, __VA_ARGS__)
#define WITH_SECRETS true
#define ALL_PUBLIC false

kummer_status kummer_public_key(const kummer_algorithm *group, uint8_t *public_key,
                                const uint8_t *private_key)
{
    RETURN_FROM_KERNEL(group, public_key, WITH_SECRETS, public_key, private_key);
}

kummer_status kummer_shared_secret(const kummer_algorithm *group, uint8_t *secret,
                                   const uint8_t *private_key, const uint8_t *peer)
{
    RETURN_FROM_KERNEL(group, shared_secret, WITH_SECRETS, secret, private_key, peer);
}

kummer_status kummer_respond(const kummer_algorithm *group, uint8_t *public_key, uint8_t *secret,
                             const uint8_t *private_key, const uint8_t *peer)
{
    const kummer_kernel *kernel = kummer_choose(group, KUMMER_RESPOND, 1);

    if (kernel == NULL) {
        const kummer_status agreed = kummer_shared_secret(group, secret, private_key, peer);

        return agreed == KUMMER_OK ? kummer_public_key(group, public_key, private_key) : agreed;
    }
    RETURN_FROM(kernel, respond, WITH_SECRETS, public_key, secret, private_key, peer);
}

kummer_status kummer_check_encoding_vartime(const kummer_algorithm *group, const uint8_t *peer)
{
    RETURN_FROM_KERNEL(group, check_encoding_vartime, ALL_PUBLIC, peer);
}

kummer_status kummer_check_peer_vartime(const kummer_algorithm *group, const uint8_t *peer)
{
    RETURN_FROM_KERNEL(group, check_peer_vartime, ALL_PUBLIC, peer);
}

static kummer_status expand_private_key(kummer_signing_key *key, const kummer_algorithm *scheme,
                                        const uint8_t *private_key, const kummer_hash *hash)
{
    RETURN_FROM_KERNEL(scheme, signing_key_init, WITH_SECRETS, key, private_key, hash);
}

kummer_status kummer_signing_key_init(kummer_signing_key *key, const kummer_algorithm *scheme,
                                      const uint8_t *private_key, const kummer_hash *hash)
{
    kummer_status status = expand_private_key(key, scheme, private_key, hash);

    if (status == KUMMER_OK)
        key->scheme = scheme;
    return status;
}

kummer_status kummer_sign(const kummer_signing_key *key, uint8_t *signature, kummer_span message,
                          const kummer_hash *hash)
{
    RETURN_FROM_KERNEL(key->scheme, sign, WITH_SECRETS, key, signature, message, hash);
}

static kummer_status decode_public_key(kummer_verifying_key *key, const kummer_algorithm *scheme,
                                       const uint8_t *public_key)
{
    RETURN_FROM_KERNEL(scheme, verifying_key_init_vartime, ALL_PUBLIC, key, public_key);
}

kummer_status kummer_verifying_key_init_vartime(kummer_verifying_key *key,
                                                const kummer_algorithm *scheme,
                                                const uint8_t *public_key)
{
    kummer_status status = decode_public_key(key, scheme, public_key);

    if (status == KUMMER_OK)
        key->scheme = scheme;
    return status;
}

kummer_status kummer_verify_vartime(const kummer_verifying_key *key, kummer_span signature,
                                    kummer_span message, const kummer_hash *hash)
{
    if (key->scheme != NULL && signature.size != key->scheme->signature_size)
        return KUMMER_BAD_SIGNATURE;
    RETURN_FROM_KERNEL(key->scheme, verify_vartime, ALL_PUBLIC, key, signature.bytes, message,
                       hash);
}

/* Not inlined, so that only the schemes that need the key have it on their stack. */
__attribute__((noinline)) static kummer_status
prepare_and_verify(const kummer_algorithm *scheme, const uint8_t *public_key, kummer_span signature,
                   kummer_span message, const kummer_hash *hash)
{
    kummer_verifying_key key;
    const kummer_status status = kummer_verifying_key_init_vartime(&key, scheme, public_key);

    if (status != KUMMER_OK)
        return status == KUMMER_WRONG_ALGORITHM ? status : KUMMER_BAD_SIGNATURE;
    return kummer_verify_vartime(&key, signature, message, hash);
}

kummer_status kummer_verify_plain_once_vartime(const kummer_algorithm *scheme,
                                               const uint8_t *public_key, kummer_span signature,
                                               kummer_span message, const kummer_hash *hash)
{
    const kummer_kernel *kernel = kummer_choose(scheme, KUMMER_VERIFY_ONCE, 1);

    if (kernel == NULL)
        return prepare_and_verify(scheme, public_key, signature, message, hash);
    if (signature.size != scheme->signature_size)
        return KUMMER_BAD_SIGNATURE;
    return kernel->verify_once_vartime(kernel, public_key, signature.bytes, message, hash);
}

unsigned kummer_verifications_before_preparing(const kummer_algorithm *scheme)
{
    const kummer_kernel *kernel = kummer_choose(scheme, KUMMER_VERIFY_ONCE, 1);

    return kernel != NULL ? kernel->verifications_before_preparing : 0;
}

kummer_status kummer_point_multiply(const kummer_algorithm *group, uint8_t *product,
                                    const uint8_t *scalar, const uint8_t *point)
{
    RETURN_FROM_KERNEL(group, point_multiply, WITH_SECRETS, product, scalar, point);
}

kummer_status kummer_point_to_key(const kummer_algorithm *group, uint8_t *public_key,
                                  const uint8_t *point)
{
    RETURN_FROM_KERNEL(group, point_to_key, WITH_SECRETS, public_key, point);
}

__attribute__((noinline)) static kummer_status point_from_key(const kummer_algorithm *group,
                                                              uint8_t *point,
                                                              const uint8_t *public_key,
                                                              const volatile int *odd)
{
    RETURN_FROM_KERNEL(group, point_from_key, WITH_SECRETS, point, public_key, *odd);
}

kummer_status kummer_point_from_key(const kummer_algorithm *group, uint8_t *point,
                                    const uint8_t *public_key, int odd)
{
    /* The one secret passed by value. The wipe misses this frame, so clear its only copy. */
    volatile int parity = odd;
    odd = 0;
    __asm__ volatile("" : : "r"(odd));
    const kummer_status status = point_from_key(group, point, public_key, &parity);

    parity = 0;
    return status;
}
