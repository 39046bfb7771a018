#include "dhkem.h"

#include <string.h>

#include <openssl/crypto.h>

bool kp_dhkem_derive_key(kp_key *key, kummer_span ikm)
{
    const kummer_algorithm *group = key->type->algorithm;
    const size_t size = group->private_size;
    const kp_suite suite = kp_kem_suite(key->type);
    uint8_t private_key[KUMMER_MAX_KEY_SIZE];

    if (ikm.size < size)
        return KP_REFUSE(key->type, KP_WRONG_LENGTH, PROV_R_INVALID_INPUT_LENGTH,
                         "%s keying material: expected at least %zu bytes, got %zu", group->name,
                         size, ikm.size);
    bool ok =
        kp_extract_and_expand(&suite, private_key, size, KP_NO_BYTES, (kp_labeled){"dkp_prk", ikm},
                              (kp_labeled){"sk", KP_NO_BYTES}) &&
        kp_key_set(key, (kummer_span){private_key, size}, KP_NO_BYTES);
    OPENSSL_cleanse(private_key, sizeof private_key);
    return ok;
}

static bool extract_and_expand(kp_type *group, uint8_t *secret, kummer_span dh, kummer_span context)
{
    const kp_suite suite = kp_kem_suite(group);

    return kp_extract_and_expand(&suite, secret, kp_hash_size(group), KP_NO_BYTES,
                                 (kp_labeled){"eae_prk", dh},
                                 (kp_labeled){"shared_secret", context});
}

/* Fills the ephemeral key, from `ikme` if there is any, and makes its exchange with the peer. */
static bool respond(kp_key *ephemeral, kummer_span ikme, uint8_t *dh, const kp_key *peer)
{
    if ((ikme.size > 0 && !kp_dhkem_derive_key(ephemeral, ikme)) ||
        !kp_key_require(peer, KP_PUBLIC, PROV_R_NOT_A_PUBLIC_KEY))
        return false;
    return ikme.size > 0 ? kp_key_agree(ephemeral, dh, peer->public_key)
                         : kp_key_respond(ephemeral, dh, peer->public_key);
}

/*
 * The secret, from either side: the sender brings an empty `ephemeral` key, and the recipient
 * passes NULL. `enc` is where its public key is, or will be. Writes nothing on failure.
 */
static bool shared_secret(kp_parties parties, uint8_t *out, kp_key *ephemeral, kummer_span ikme,
                          const uint8_t *enc)
{
    const kp_key *recipient = parties.recipient;
    const kp_key *sender = parties.sender;
    kp_type *group = recipient->type;
    const size_t size = group->algorithm->public_size;
    const size_t exchanges = sender != NULL ? 2 : 1;
    uint8_t dh[2 * KUMMER_MAX_KEY_SIZE];
    uint8_t transcript[3 * KUMMER_MAX_KEY_SIZE];
    uint8_t secret[KP_MAX_HASH_SIZE];
    bool ok = ephemeral != NULL ? respond(ephemeral, ikme, dh, recipient)
                                : kp_key_agree(recipient, dh, enc);

    memcpy(transcript, enc, size);
    memcpy(transcript + size, recipient->public_key, size);
    if (ok && sender != NULL) {
        ok = ephemeral != NULL ? kp_key_agree(sender, dh + size, recipient->public_key)
                               : kp_key_agree(recipient, dh + size, sender->public_key);
        memcpy(transcript + 2 * size, sender->public_key, size);
    }
    ok = ok && extract_and_expand(group, secret, (kummer_span){dh, exchanges * size},
                                  (kummer_span){transcript, (exchanges + 1) * size});
    if (ok)
        memcpy(out, secret, kp_hash_size(group));
    OPENSSL_cleanse(dh, sizeof dh);
    OPENSSL_cleanse(secret, sizeof secret);
    kummer_wipe_traces(0);
    return ok;
}

bool kp_dhkem_encapsulate(kp_parties parties, uint8_t *enc, uint8_t *secret, kummer_span ikme)
{
    kp_key *ephemeral = kp_key_new(parties.recipient->type);
    bool ok =
        ephemeral != NULL && shared_secret(parties, secret, ephemeral, ikme, ephemeral->public_key);

    if (ok)
        memcpy(enc, ephemeral->public_key, ephemeral->type->algorithm->public_size);
    kp_key_free(ephemeral);
    return ok;
}

bool kp_dhkem_decapsulate(kp_parties parties, uint8_t *secret, const uint8_t *enc)
{
    return shared_secret(parties, secret, NULL, KP_NO_BYTES, enc);
}
