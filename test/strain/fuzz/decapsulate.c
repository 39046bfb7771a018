/* Any bytes as a ciphertext. It is accepted just if its share is, and a refusal writes nothing. */
#include <string.h>

#include "fuzz.h"

#define HYBRID_GROUP(symbol, hybrid, tls_id, kem, group, bits)                                     \
    if (strcmp(name, hybrid) == 0)                                                                 \
        return &kummer_##group;

static const kummer_algorithm *group_of(const char *name)
{
    KUMMER_HYBRIDS(HYBRID_GROUP)
    return kummer_find(name);
}

static bool ends_in_good_share(const char *name, kummer_span data, size_t size)
{
    const kummer_algorithm *group = group_of(name);

    return data.size == size &&
           kummer_check_peer_vartime(group, data.bytes + size - group->public_size) == KUMMER_OK;
}

static int init(EVP_PKEY_CTX *context, ossl_unused EVP_PKEY *sender)
{
#if OPENSSL_VERSION_PREREQ(3, 2)
    if (sender != NULL)
        return EVP_PKEY_auth_decapsulate_init(context, sender, NULL);
#endif
    return EVP_PKEY_decapsulate_init(context, NULL);
}

void fuzz(kummer_span *input)
{
    const uint8_t type = take_byte(input);
    const char *name = name_at(type);
    const kummer_span ciphertext = take_piece(input);
    const kummer_span sender_key = take_piece(input);

    if (is_scheme(name))
        return;

    const bool can_authenticate = OPENSSL_VERSION_PREREQ(3, 2) && !is_hybrid(name);
    EVP_PKEY *sender = can_authenticate ? import(&fuzzed, name, OURS, ABSENT, sender_key) : NULL;
    EVP_PKEY_CTX *context = context_for(&fuzzed, fixed_key(type));
    const size_t expected = (size_t)EVP_PKEY_get_size(fixed_key(type));
    size_t size = 0;

    CHECK(init(context, sender) > 0);
    CHECK(EVP_PKEY_decapsulate(context, NULL, &size, ciphertext.bytes, expected) > 0);

    uint8_t *secret = new_block(size);
    const bool accepted =
        EVP_PKEY_decapsulate(context, secret, &size, ciphertext.bytes, ciphertext.size) > 0;
    CHECK(accepted == (ends_in_good_share(name, ciphertext, expected) &&
                       (sender == NULL || ends_in_good_share(name, sender_key, expected))));
    CHECK(accepted != is_unwritten(secret, size));
    EVP_PKEY_CTX_free(context);
    EVP_PKEY_free(sender);
}
