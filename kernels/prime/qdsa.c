/*
 * qDSA [RS17] on Kummer lines, after Karati and Sarkar [KS17], with two changes. The nonce is
 * uniform mod l, as a clamped one leaks the private key to lattice reduction. And s is even, so
 * that l - s is no second signature.
 */
#include <string.h>

#include "operations.h"
#include "secret.h"

enum {
    PRIVATE_KEY_SIZE = 32,
    DIGEST_SIZE = 64
};

typedef struct expanded_key {
    residue d;                   /* times R, mod l */
    uint8_t digest[DIGEST_SIZE]; /* of the private key: d's bytes, then the nonces' seed */
} expanded_key;

_Static_assert(sizeof(expanded_key) <= sizeof((kummer_signing_key){0}.opaque), "no room");

static void encode_base_multiple(const prime_routines *routines, uint8_t *out,
                                 const residue *scalar)
{
    line_point point;

    prime_comb(routines, &point, scalar);
    routines->divide(routines->curve->field, &point.x, &point.x, &point.z);
    mod_to_bytes(out, routines->curve->public_size, &point.x);
}

/* h = scalar(H(R || Q || M)) */
static bool challenge(const prime_curve *curve, residue *h, const uint8_t *commitment,
                      const uint8_t *public_key, kummer_span message, const kummer_hash *hash)
{
    const kummer_span parts[] = {
        {commitment, curve->public_size}, {public_key, curve->public_size}, message};
    uint8_t digest[DIGEST_SIZE];

    if (!hash->digest(hash->context, digest, parts, 3))
        return false;
    prime_scalar_from_key(curve, h, digest);
    return true;
}

kummer_status qdsa_signing_key_init(const kummer_kernel *kernel, kummer_signing_key *key,
                                    const uint8_t *private_key, const kummer_hash *hash)
{
    const prime_routines *routines = kernel->details;
    const prime_curve *curve = routines->curve;
    expanded_key expanded;
    residue d;

    if (!hash->digest(hash->context, expanded.digest, &(kummer_span){private_key, PRIVATE_KEY_SIZE},
                      1))
        return KUMMER_HASH_FAILED;
    prime_scalar_from_key(curve, &d, expanded.digest);
    expanded.d = d;
    mod_enter(&curve->order, &expanded.d, &d);
    if (ct_reveal(mod_is_zero(&curve->order, &expanded.d)))
        return KUMMER_NEUTRAL_RESULT;
    encode_base_multiple(routines, key->public_key, &d);
    kummer_declassify(key->public_key, curve->public_size);
    memcpy(key->opaque, &expanded, sizeof expanded);
    return KUMMER_OK;
}

kummer_status qdsa_sign(const kummer_kernel *kernel, const kummer_signing_key *key,
                        uint8_t *signature, kummer_span message, const kummer_hash *hash)
{
    const prime_routines *routines = kernel->details;
    const prime_curve *curve = routines->curve;
    const modulus *order = &curve->order;
    expanded_key expanded;
    uint8_t digest[DIGEST_SIZE], commitment[KUMMER_MAX_KEY_SIZE];
    residue r = {{0}}, h, s, negated;

    memcpy(&expanded, key->opaque, sizeof expanded);
    const kummer_span seed = {expanded.digest + curve->private_size,
                              DIGEST_SIZE - curve->private_size};
    if (!hash->digest(hash->context, digest, (kummer_span[]){seed, message}, 2))
        return KUMMER_HASH_FAILED;
    /* The comb takes an odd r for r + l, and is as slow for a short r as for any other. */
    mod_reduce_bytes(order, &r, digest, sizeof digest);
    encode_base_multiple(routines, commitment, &r);
    if (!challenge(curve, &h, commitment, key->public_key, message, hash))
        return KUMMER_HASH_FAILED;

    mod_mul(order, &s, &h, &expanded.d);
    mod_sub(order, &s, &r, &s);
    mod_negate(order, &negated, &s);
    mod_move_if(order, &s, &negated, ct_mask(s.word[0] & 1));

    memcpy(signature, commitment, curve->public_size);
    mod_to_bytes(signature + curve->public_size, curve->private_size, &s);
    return KUMMER_OK;
}

kummer_status qdsa_verifying_key_init_vartime(const kummer_kernel *kernel,
                                              kummer_verifying_key *key, const uint8_t *public_key)
{
    const prime_routines *routines = kernel->details;
    const kummer_status status = prime_check_peer_vartime(kernel, public_key);

    if (status == KUMMER_OK)
        memmove(key->public_key, public_key, routines->curve->public_size);
    return status;
}

/*
 * Whether r is the coordinate of a + b or of a - b: whether it is a root of the quadratic that has
 * those two. With the ladder's s = (x + z)(x' + z') and t = (A^2 / B^2)(x - z)(x' - z'), that is
 *
 *     ((s - t) r + (s + t))^2 = 16 A^4 / (a^2 b^2) r x z x' z'
 *
 * It is the equation of docs/formats.md, brought back from the Legendre curve. Both sides end up
 * divided by the cube of mod_mul()'s R.
 */
static bool is_sum_or_difference(const prime_curve *curve, const residue *r, const line_point *a,
                                 const line_point *b)
{
    const modulus *p = curve->field;
    residue entered, s, t, left, right, other;

    mod_enter(p, &entered, r);
    mod_add(p, &s, &a->x, &a->z);
    mod_add(p, &other, &b->x, &b->z);
    mod_mul(p, &s, &s, &other);
    mod_sub(p, &t, &a->x, &a->z);
    mod_sub(p, &other, &b->x, &b->z);
    mod_mul(p, &t, &t, &other);
    mod_mul(p, &t, &t, &curve->weight);

    mod_sub(p, &left, &s, &t);
    mod_mul(p, &left, &left, &entered);
    mod_add(p, &other, &s, &t);
    mod_add(p, &left, &left, &other);
    mod_mul(p, &left, &left, &left);

    mod_mul(p, &right, &a->x, &a->z);
    mod_mul(p, &other, &b->x, &b->z);
    mod_mul(p, &entered, &entered, &curve->relation);
    mod_mul(p, &right, &right, &other);
    mod_mul(p, &right, &right, &entered);
    return mod_equal(p, &left, &right) != 0;
}

/*
 * R must not have small order, but only the neutral point needs a test. [s]base has order l, and
 * [h]Q has no small part if it is on the curve: so their sum and difference have none either. If Q
 * is on the twist, they have an x in the field only when they equal [s]base, up to order 2.
 */
static kummer_status read_signature(const prime_curve *curve, residue *r, residue *s,
                                    const uint8_t *signature)
{
    mod_from_bytes(s, signature + curve->public_size, curve->private_size);
    if (s->word[0] % 2 == 0 && !mod_is_zero(&curve->order, s) && mod_is_reduced(&curve->order, s) &&
        prime_decode(curve, r, signature) && !prime_is_neutral(curve, r))
        return KUMMER_OK;
    *r = *s = (residue){{0}};
    return KUMMER_BAD_SIGNATURE;
}

/* A lane with no signature, or a refused one, runs along on zeros. */
void qdsa_verify_lanes_vartime(const kummer_kernel *kernel, kummer_status *statuses,
                               const kummer_signed_message *items, size_t count,
                               const kummer_hash *hash)
{
    const prime_routines *routines = kernel->details;
    const prime_curve *curve = routines->curve;
    const size_t lanes = routines->lanes;
    residue r[lanes], s[lanes], h[lanes], q[lanes];
    line_point s_base[lanes], h_key[lanes];
    bool any = false;

    for (size_t i = 0; i < lanes; i++)
        r[i] = s[i] = h[i] = q[i] = (residue){{0}};
    for (size_t i = 0; i < count; i++) {
        const uint8_t *public_key = items[i].key->public_key;

        statuses[i] = read_signature(curve, &r[i], &s[i], items[i].signature.bytes);
        if (statuses[i] == KUMMER_OK &&
            !challenge(curve, &h[i], items[i].signature.bytes, public_key, items[i].message, hash))
            statuses[i] = KUMMER_HASH_FAILED;
        mod_from_bytes(&q[i], public_key, curve->public_size);
        any |= statuses[i] == KUMMER_OK;
    }
    if (!any)
        return;

    prime_ladder_and_comb(routines, h_key, h, q, s_base, s);
    for (size_t i = 0; i < count; i++)
        if (statuses[i] == KUMMER_OK && !is_sum_or_difference(curve, &r[i], &s_base[i], &h_key[i]))
            statuses[i] = KUMMER_BAD_SIGNATURE;
}

kummer_status qdsa_verify_vartime(const kummer_kernel *kernel, const kummer_verifying_key *key,
                                  const uint8_t *signature, kummer_span message,
                                  const kummer_hash *hash)
{
    return verify_one(qdsa_verify_lanes_vartime, kernel, key, signature, message, hash);
}
