/* Diffie-Hellman on the prime-field curves, one at a time and in batches. */
#include "operations.h"
#include "secret.h"

static kummer_status encode_unless_neutral(const prime_curve *curve, uint8_t *out, const residue *x)
{
    if (ct_reveal(prime_is_neutral(curve, x)))
        return KUMMER_NEUTRAL_RESULT;
    mod_to_bytes(out, curve->public_size, x);
    return KUMMER_OK;
}

static kummer_status finish(const prime_routines *routines, uint8_t *out, line_point *point)
{
    routines->divide(routines->curve->field, &point->x, &point->x, &point->z);
    return encode_unless_neutral(routines->curve, out, &point->x);
}

kummer_status prime_public_key(const kummer_kernel *kernel, uint8_t *public_key,
                               const uint8_t *private_key)
{
    const prime_routines *routines = kernel->details;
    residue scalar;
    line_point product;

    prime_scalar_from_key(routines->curve, &scalar, private_key);
    prime_comb(routines, &product, &scalar);
    return finish(routines, public_key, &product);
}

kummer_status prime_shared_secret(const kummer_kernel *kernel, uint8_t *secret,
                                  const uint8_t *private_key, const uint8_t *peer)
{
    const prime_routines *routines = kernel->details;
    const prime_curve *curve = routines->curve;
    residue scalar, x;
    line_point product;

    if (!prime_decode(curve, &x, peer))
        return KUMMER_NOT_CANONICAL;
    prime_scalar_from_key(curve, &scalar, private_key);
    prime_ladder(routines, &product, NULL, &scalar, curve->rule.bits, &x);
    return finish(routines, secret, &product);
}

kummer_status prime_check_encoding_vartime(const kummer_kernel *kernel, const uint8_t *peer)
{
    const prime_routines *routines = kernel->details;
    residue x;

    return prime_decode(routines->curve, &x, peer) ? KUMMER_OK : KUMMER_NOT_CANONICAL;
}

kummer_status prime_check_peer_vartime(const kummer_kernel *kernel, const uint8_t *peer)
{
    const prime_routines *routines = kernel->details;
    residue x;

    if (!prime_decode(routines->curve, &x, peer))
        return KUMMER_NOT_CANONICAL;
    return prime_has_small_order(routines, &x) ? KUMMER_SMALL_ORDER : KUMMER_OK;
}

typedef residue element;
typedef prime_routines field_routines;

static void field_multiply(const prime_routines *routines, residue *r, const residue *a,
                           const residue *b)
{
    mod_mul(routines->curve->field, r, a, b);
}

/* R / a, where mod_mul()'s own form would want R^2 / a. So the quotients come out without an R. */
static void field_invert(const prime_routines *routines, residue *r, const residue *a)
{
    routines->divide(routines->curve->field, r, &routines->curve->field->one, a);
}

#include "shared_inversion.h"

/* A z of 0 makes both quotients 0, which is right: the whole call then fails. */
kummer_status prime_respond(const kummer_kernel *kernel, uint8_t *public_key, uint8_t *secret,
                            const uint8_t *private_key, const uint8_t *peer)
{
    const prime_routines *routines = kernel->details;
    const prime_curve *curve = routines->curve;
    residue scalar, theirs;
    line_point shared, own;

    if (!prime_decode(curve, &theirs, peer))
        return KUMMER_NOT_CANONICAL;
    prime_scalar_from_key(curve, &scalar, private_key);
    prime_ladder_and_comb(routines, &shared, &scalar, &theirs, &own, &scalar);

    residue x[] = {shared.x, own.x};
    divide_all(routines, x, (residue[]){shared.z, own.z}, 2);
    const kummer_status status = encode_unless_neutral(curve, secret, &x[0]);
    return status == KUMMER_OK ? encode_unless_neutral(curve, public_key, &x[1]) : status;
}

void prime_divide_all(const prime_routines *routines, residue *x, const residue *z, size_t count)
{
    divide_all(routines, x, z, count);
}

/* Up to `lanes` products [x : z], with z never 0. Idle lanes, and those of bad peers, multiply 0.
 */
static void multiply_lanes(const prime_routines *routines, residue *x, residue *z,
                           const kummer_batch *items)
{
    static const residue zero;
    const prime_curve *curve = routines->curve;
    residue scalars[PRIME_MAX_LANES], peers[PRIME_MAX_LANES];
    line_point products[PRIME_MAX_LANES];

    for (size_t i = 0; i < routines->lanes; i++) {
        scalars[i] = peers[i] = zero;
        if (i >= items->count)
            continue;
        prime_scalar_from_key(curve, &scalars[i], items->private_keys + i * curve->private_size);
        items->statuses[i] = KUMMER_OK;
        if (items->peers != NULL &&
            !prime_decode(curve, &peers[i], items->peers + i * curve->public_size)) {
            items->statuses[i] = KUMMER_NOT_CANONICAL;
            peers[i] = zero;
        }
    }
    if (items->peers == NULL)
        prime_comb(routines, products, scalars);
    else
        prime_ladder(routines, products, NULL, scalars, curve->rule.bits, peers);

    /* x / 0 becomes 0 / 1, which is what a single call's division makes of it. */
    for (size_t i = 0; i < items->count; i++) {
        const uint64_t is_infinite = mod_is_zero(curve->field, &products[i].z);

        x[i] = products[i].x;
        z[i] = products[i].z;
        mod_move_if(curve->field, &x[i], &zero, is_infinite);
        mod_move_if(curve->field, &z[i], &curve->field->one, is_infinite);
    }
}

void prime_batch(const kummer_kernel *kernel, const kummer_batch *batch)
{
    const prime_routines *routines = kernel->details;
    const prime_curve *curve = routines->curve;
    residue x[PRIME_CHUNK], z[PRIME_CHUNK];
    size_t done = 0;

    do {
        const kummer_batch items = batch_part(batch, done, routines->lanes);

        multiply_lanes(routines, &x[done], &z[done], &items);
        done += items.count;
    } while (done < batch->count);
    divide_all(routines, x, z, batch->count);
    for (size_t i = 0; i < batch->count; i++)
        if (batch->statuses[i] == KUMMER_OK)
            batch->statuses[i] =
                encode_unless_neutral(curve, batch->outputs + i * curve->public_size, &x[i]);
}
