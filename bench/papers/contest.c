/*
 * The contest in [Kar23] of the Kummer line with the Edwards curve, on the paper's own ladders.
 * karati.py has them. Only the tests and the benchmark link this.
 */
#include "binary/kernels.h"
#include "isolate.h"
#include "masks.h"

binary_ladder_fn kummer_bkl251_l2r_paper, kummer_bkl251_l2r_base_paper, kummer_bkl251_r2l_paper,
    kummer_bed251_l2r_paper, kummer_bed251_r2l_paper;
extern const gf251 kummer_bkl251_doublings[], kummer_bed251_doublings[];

typedef struct contestant {
    binary_details details; /* first, so that the exchange's functions find it */
    binary_ladder_fn *from_peer, *from_base, *from_table;
    const gf251 *doublings;
} contestant;

typedef uint64_t scalar_masks[MASK_WORDS(8 * GF251_BYTES, 1)];

static uint8_t *expand(scalar_masks masks, const uint8_t *private_key)
{
    const gf251 padded[2] = {binary_clamp(private_key)};

    expand_bits(masks, padded, 0, GF251_BITS, 1);
    return (uint8_t *)masks;
}

/* An Edwards point (w, z) is (w + z, w) on the Kummer line of b = d, which the encoder takes. */
static kummer_status encode(const kummer_kernel *kernel, uint8_t *output, const uint8_t *peer,
                            const gf251 point[2])
{
    const bool edwards = ((const contestant *)kernel->details)->details.curve->edwards;
    gf251 x = edwards ? gf251_add(point[0], point[1]) : point[0], z = point[edwards ? 0 : 1];
    kummer_status status;
    const kummer_batch one = batch_of_one(output, &status, NULL, peer);

    kummer_binary_encode(kernel, &one, &x, &z);
    return status;
}

static kummer_status left_to_right(const kummer_kernel *kernel, uint8_t *output,
                                   const uint8_t *private_key, const uint8_t *peer)
{
    const contestant *self = kernel->details;
    const gf251 given = peer == NULL ? self->details.curve->base : gf251_from_bytes(peer);
    scalar_masks masks;
    gf251 point[2];

    (peer == NULL ? self->from_base : self->from_peer)(
        point, expand(masks, private_key) + GF251_BITS - 1, &given, GF251_BITS);
    return encode(kernel, output, peer, point);
}

static kummer_status from_base(const kummer_kernel *kernel, uint8_t *public_key,
                               const uint8_t *private_key)
{
    return left_to_right(kernel, public_key, private_key, NULL);
}

static kummer_status from_table(const kummer_kernel *kernel, uint8_t *public_key,
                                const uint8_t *private_key)
{
    const contestant *self = kernel->details;
    scalar_masks masks;
    uint8_t *const first = expand(masks, private_key) + COFACTOR_BITS;
    gf251 point[2];

    first[-1] = 0xFF;
    self->from_table(point, first, self->doublings, GF251_BITS - COFACTOR_BITS);
    return encode(kernel, public_key, NULL, point);
}

#define CONTEST_STACK_BYTES 3072

#define CONTEST(curve, base_ladder)                                                                \
    static const contestant curve = {{&kummer_##curve##_curve, &kummer_binary_avx2},               \
                                     kummer_##curve##_l2r_paper,                                   \
                                     base_ladder,                                                  \
                                     kummer_##curve##_r2l_paper,                                   \
                                     kummer_##curve##_doublings};                                  \
    const kummer_kernel kummer_##curve##_contest[] = {                                             \
        {"paper-l2r", CPU_PCLMUL, &(curve), CONTEST_STACK_BYTES, .public_key = from_base,          \
         .shared_secret = left_to_right},                                                          \
        {"paper-r2l", CPU_PCLMUL, &(curve), CONTEST_STACK_BYTES, .public_key = from_table},        \
        {.name = NULL}}

CONTEST(bkl251, kummer_bkl251_l2r_base_paper);
CONTEST(bed251, kummer_bed251_l2r_paper);
const kernel_list kummer_binary_contest[] = {
    {&kummer_bkl251, kummer_bkl251_contest}, {&kummer_bed251, kummer_bed251_contest}, {NULL, NULL}};
