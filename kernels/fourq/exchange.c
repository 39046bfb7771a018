/* Diffie-Hellman on FourQ. A single call is a batch of one. */
#include "encoding.h"
#include "kernels.h"
#include "multiply.h"
#include "points.h"

/* Whether this many items go faster side by side than one after another. */
static bool fills_lanes(const fourq_routines *routines, size_t count)
{
    return routines->multiply_lanes != NULL && count > LANES / 2;
}

/* These two take up to LANES items. */

static void multiply_base(const fourq_routines *routines, point *points, const kummer_batch *items)
{
    for (size_t i = 0; i < items->count; i++)
        items->statuses[i] = KUMMER_OK;
    if (fills_lanes(routines, items->count))
        routines->multiply_base_lanes(points, items->private_keys, items->count);
    else
        for (size_t i = 0; i < items->count; i++)
            kummer_fourq_multiply_base(routines, &points[i], items->private_keys + i * FOURQ_BYTES);
}

static void multiply_peers(const fourq_routines *routines, point *points, const kummer_batch *items)
{
    kummer_fourq_decode_unsigned(routines, points, items->statuses, items->peers, items->count);
    if (fills_lanes(routines, items->count))
        routines->multiply_lanes(points, items->private_keys, items->count);
    else
        for (size_t i = 0; i < items->count; i++)
            kummer_fourq_multiply(routines, &points[i], items->private_keys + i * FOURQ_BYTES);
}

/*
 * Needs room for each item in `points` and `encoded`. A refused peer goes on as the neutral point,
 * so no denominator is ever zero and spoils the shared inversion.
 */
INLINE void exchange(const fourq_routines *routines, const kummer_batch *batch, point *points,
                     uint8_t (*encoded)[FOURQ_BYTES])
{
    for (size_t i = 0; i < batch->count; i += LANES) {
        const kummer_batch items = batch_part(batch, i, LANES);

        (batch->peers == NULL ? multiply_base : multiply_peers)(routines, points + i, &items);
    }
    kummer_fourq_encode(routines, encoded, points, batch->count, batch->peers == NULL);
    for (size_t i = 0; i < batch->count; i++) {
        if (batch->statuses[i] == KUMMER_OK && ct_reveal(is_neutral(&points[i])))
            batch->statuses[i] = KUMMER_NEUTRAL_RESULT;
        if (batch->statuses[i] == KUMMER_OK)
            memcpy(batch->outputs + i * FOURQ_BYTES, encoded[i], FOURQ_BYTES);
    }
}

static kummer_status exchange_one(const kummer_kernel *kernel, uint8_t *output,
                                  const uint8_t *scalar, const uint8_t *peer)
{
    kummer_status status;
    const kummer_batch one = batch_of_one(output, &status, scalar, peer);
    point product;
    uint8_t encoded[FOURQ_BYTES];

    exchange(kernel->details, &one, &product, &encoded);
    return status;
}

static void exchange_many(const kummer_kernel *kernel, const kummer_batch *batch)
{
    point products[MAX_INVERSIONS];
    uint8_t encoded[MAX_INVERSIONS][FOURQ_BYTES];

    exchange(kernel->details, batch, products, encoded);
}

static kummer_status public_key(const kummer_kernel *kernel, uint8_t *output, const uint8_t *scalar)
{
    return exchange_one(kernel, output, scalar, NULL);
}

static kummer_status check_encoding_vartime(const kummer_kernel *kernel, const uint8_t *peer)
{
    (void)kernel;
    return kummer_fourq_check_encoding(peer);
}

static kummer_status check_peer_vartime(const kummer_kernel *kernel, const uint8_t *peer)
{
    kummer_status status;
    point p;

    kummer_fourq_decode_unsigned(kernel->details, &p, &status, peer, 1);
    if (status != KUMMER_OK)
        return status;
    kummer_fourq_clear_cofactor(((const fourq_routines *)kernel->details)->formulas, &p);
    return had_small_order(&p) ? KUMMER_SMALL_ORDER : KUMMER_OK;
}

#define KERNEL(label, features, stack, batch_stack)                                                \
    {.name = #label,                                                                               \
     .needs = (features),                                                                          \
     .details = &kummer_fourq_##label,                                                             \
     .stack_bytes = (stack),                                                                       \
     .batch_stack_bytes = (batch_stack),                                                           \
     .batch_maximum = MAX_INVERSIONS,                                                              \
     .public_key = public_key,                                                                     \
     .shared_secret = exchange_one,                                                                \
     .check_encoding_vartime = check_encoding_vartime,                                             \
     .check_peer_vartime = check_peer_vartime,                                                     \
     .public_key_batch = exchange_many,                                                            \
     .shared_secret_batch = exchange_many,                                                         \
     FOURQ_POINT_OPERATIONS},

const kummer_kernel kummer_fourq_kernels[] = {FOURQ_KERNELS(KERNEL){.name = NULL}};
