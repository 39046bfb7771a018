/*
 * EdDSA [BDLSY11], as in RFC 8032, with OpenSSL's verdicts where the RFC leaves a choice.
 *
 * Each hash that sees the message has the domain as its first part, for domain.c to replace.
 */
#include <string.h>

#include "operations.h"
#include "secret.h"

/* r = H(parts) mod l. A digest is twice as long as a key: Ed448's passes 2 * `words` words. */
static bool hash_to_scalar(const eddsa_curve *curve, residue *r, const kummer_span *parts,
                           size_t count, const kummer_hash *hash)
{
    const modulus *order = order_of(curve);
    const size_t low = sizeof(uint64_t) * order->words;
    uint8_t digest[2 * EDDSA_MAX_SIZE];

    if (!hash->digest(hash->context, digest, parts, count))
        return false;
    if (curve->size > low) {
        mod_reduce_bytes(order, r, digest + low, 2 * curve->size - low);
        mod_to_bytes(digest + low, low, r);
    }
    mod_reduce_bytes(order, r, digest, 2 * low);
    return true;
}

static bool challenge(const eddsa_curve *curve, residue *h, const uint8_t *commitment,
                      const uint8_t *public_key, kummer_span message, const kummer_hash *hash)
{
    const kummer_span parts[] = {
        curve->domain, {commitment, curve->size}, {public_key, curve->size}, message};

    return hash_to_scalar(curve, h, parts, 4, hash);
}

/* For a scalar whose multiple will come back from the form. Its words above l's are left alone. */
static void unscale(const eddsa_curve *curve, residue *scalar)
{
    if (curve->isogenous)
        mod_mul(order_of(curve), scalar, scalar, &curve->unscale);
}

/* ---- Verifying ---- */

kummer_status eddsa_verifying_key_init_vartime(const kummer_kernel *kernel,
                                               kummer_verifying_key *key, const uint8_t *public_key)
{
    const eddsa_routines *routines = kernel->details;
    eddsa_point point;
    const kummer_status status = eddsa_decode_vartime(routines, &point, public_key);

    if (status == KUMMER_OK) {
        memmove(key->public_key, public_key, routines->curve->size);
        eddsa_make_tables_vartime(routines, key->opaque, &point);
    }
    return status;
}

static kummer_status read_scalars(const eddsa_curve *curve, residue *s, residue *h,
                                  const uint8_t *public_key, const uint8_t *signature,
                                  kummer_span message, const kummer_hash *hash)
{
    const modulus *order = order_of(curve);

    mod_from_bytes(s, signature + curve->size, curve->size);
    if (s->word[order->words] != 0 || !mod_is_reduced(order, s))
        return KUMMER_BAD_SIGNATURE;
    return challenge(curve, h, signature, public_key, message, hash) ? KUMMER_OK
                                                                     : KUMMER_HASH_FAILED;
}

/*
 * Ed25519's R must be the point's own encoding. Ed448's equation has the cofactor, so R may differ
 * from the point by any of order 4, each of which turns (x, y) by a quarter; but x may not be 0.
 */
static bool is_commitment(const eddsa_curve *curve, const uint8_t *commitment, eddsa_point *point)
{
    const modulus *p = curve->portable->curve->field;
    uint8_t encoded[EDDSA_MAX_SIZE];

    for (int turns = curve->isogenous ? 4 : 1; turns > 0; turns--) {
        const residue x = point->x;

        eddsa_encode(curve, encoded, point);
        if (memcmp(encoded, commitment, curve->size) == 0)
            return !curve->isogenous || !mod_is_zero(p, &x);
        point->x = point->y;
        mod_negate(p, &point->y, &x);
    }
    return false;
}

/* A lane with no signature, or a refused one, runs along on zeros. */
void eddsa_verify_lanes_vartime(const kummer_kernel *kernel, kummer_status *statuses,
                                const kummer_signed_message *items, size_t count,
                                const kummer_hash *hash)
{
    const eddsa_routines *routines = kernel->details;
    const size_t lanes = routines->prime->lanes;
    eddsa_combination combinations[lanes];
    eddsa_point points[lanes];
    bool any = false;

    for (size_t i = 0; i < lanes; i++)
        combinations[i] = (eddsa_combination){.key_tables = items[i < count ? i : 0].key->opaque};
    for (size_t i = 0; i < count; i++) {
        eddsa_combination *own = &combinations[i];

        statuses[i] = read_scalars(routines->curve, &own->s, &own->h, items[i].key->public_key,
                                   items[i].signature.bytes, items[i].message, hash);
        if (statuses[i] != KUMMER_OK)
            own->s = own->h = (residue){{0}};
        unscale(routines->curve, &own->s);
        unscale(routines->curve, &own->h);
        any |= statuses[i] == KUMMER_OK;
    }
    if (!any)
        return;
    eddsa_combine_vartime(routines, points, combinations);
    eddsa_normalize(routines, points, count);
    for (size_t i = 0; i < count; i++)
        if (statuses[i] == KUMMER_OK &&
            !is_commitment(routines->curve, items[i].signature.bytes, &points[i]))
            statuses[i] = KUMMER_BAD_SIGNATURE;
}

kummer_status eddsa_verify_vartime(const kummer_kernel *kernel, const kummer_verifying_key *key,
                                   const uint8_t *signature, kummer_span message,
                                   const kummer_hash *hash)
{
    return verify_one(eddsa_verify_lanes_vartime, kernel, key, signature, message, hash);
}

/* Not inlined, so that its frame and the ladders' are never on the stack together. */
__attribute__((noinline)) static bool holds_bit_by_bit(const eddsa_routines *routines,
                                                       const uint8_t *commitment,
                                                       const uint8_t *public_key, residue *s,
                                                       residue *h)
{
    eddsa_point key, point;

    if (eddsa_decode_vartime(routines, &key, public_key) != KUMMER_OK)
        return false;
    unscale(routines->curve, s);
    unscale(routines->curve, h);
    eddsa_combine_bit_by_bit_vartime(routines, &point, s, h, &key);
    eddsa_normalize(routines, &point, 1);
    return is_commitment(routines->curve, commitment, &point);
}

kummer_status eddsa_verify_once_vartime(const kummer_kernel *kernel, const uint8_t *public_key,
                                        const uint8_t *signature, kummer_span message,
                                        const kummer_hash *hash)
{
    const eddsa_routines *routines = kernel->details;
    residue s, h = {{0}};
    const kummer_status status =
        read_scalars(routines->curve, &s, &h, public_key, signature, message, hash);

    if (status != KUMMER_OK)
        return status;
    const eddsa_verdict verdict =
        eddsa_check_by_ladders_vartime(routines, signature, public_key, &s, &h);
    const bool holds = verdict == EDDSA_UNDECIDED
                           ? holds_bit_by_bit(routines, signature, public_key, &s, &h)
                           : verdict == EDDSA_ACCEPTED;

    return holds ? KUMMER_OK : KUMMER_BAD_SIGNATURE;
}
