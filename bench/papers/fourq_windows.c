/*
 * The variant of [CL15] without endomorphisms, to show what those are worth: a fixed window
 * over the eight odd multiples of the peer. It has as many additions as the product's walk, and
 * four times the doublings, from the same routines. Only the tests and the benchmark link this.
 */
#include "fourq/constants.h"
#include "fourq/encoding.h"
#include "fourq/ifma.h"
#include "fourq/kernels.h"
#include "fourq/multiply.h"
#include "isolate.h"

enum {
    WINDOW_BITS = TABLE_BITS + 1,
    WINDOWS = 62 /* for a scalar below 2 N < 2^247 */
};

/* The digits as a walk takes them, the top one first. */
typedef uint8_t window_masks[WINDOWS][WINDOW_BITS];

/*
 * An odd k below 2^248 is the sum of +-2^i, with the sign from bit i of k/2 + 2^247. Four of those
 * make an odd digit from -15 to 15: its top bit is its sign, and the others, flipped if it is
 * negative, index |digit| = 2 index + 1.
 */
static void recode(window_masks masks, const uint8_t scalar[FOURQ_BYTES])
{
    const modulus *order = &kummer_fourq_order;
    residue k, shifted;

    mod_from_bytes(&k, scalar, FOURQ_BYTES);
    mod_enter(order, &shifted, &(residue){{7}}); /* the rest of the cofactor */
    mod_mul(order, &k, &k, &shifted);
    words_add(shifted.word, k.word, order->value.word, 4);
    mod_move_if(order, &k, &shifted, ct_mask(~k.word[0] & 1));
    k.word[3] |= UINT64_C(1) << WINDOWS * WINDOW_BITS % 64;

    for (size_t i = 0; i < WINDOWS; i++) {
        const uint64_t bits = words_bits(k.word, 4, 1 + i * WINDOW_BITS, WINDOW_BITS);
        const uint64_t positive = ct_mask(bits >> TABLE_BITS);
        uint8_t *const digit_masks = masks[WINDOWS - 1 - i];

        for (size_t bit = 0; bit < TABLE_BITS; bit++)
            digit_masks[bit] = (uint8_t)(ct_mask(bits >> bit & 1) ^ ~positive);
        digit_masks[TABLE_BITS] = (uint8_t)positive;
    }
}

/* P, [3]P, ..., [15]P */
static void make_odd_multiples(const fourq_formulas *formulas, addend table[TABLE_ENTRIES], point p)
{
    point twice = p, extended;

    formulas->double_times(&twice, 1);

    const addend step = as_addend(formulas, &twice);
    for (size_t i = 0; i < TABLE_ENTRIES; i++) {
        if (i > 0)
            formulas->add(&p, &extended, &step);
        formulas->extend(&extended, &p);
        formulas->prepare(&table[i], &extended);
    }
}

/* r starts neutral. A step of the walk has one doubling of its own. */
static void walk_windows(fourq_double *double_times, fourq_walk *walk, void *r, window_masks masks,
                         const addend *table)
{
    for (size_t i = 0; i < WINDOWS; i++) {
        if (i > 0)
            double_times(r, WINDOW_BITS - 1);
        walk(r, masks[i], table, 1);
    }
}

static void multiply(const fourq_routines *routines, point *p, const uint8_t scalar[FOURQ_BYTES])
{
    _Alignas(64) addend table[TABLE_ENTRIES];
    window_masks masks;
    point cleared;

    recode(masks, scalar);
    kummer_fourq_clear_cofactor(routines->formulas, p);
    routines->formulas->tau_dual(&cleared, p); /* [56]p */
    make_odd_multiples(routines->formulas, table, cleared);
    *p = NEUTRAL_POINT;
#ifdef KUMMER_X86
    if (routines == &kummer_fourq_ifma) { /* whose own routines would pack the point at each call */
        packed_point packed;

        pack(&packed, p);
        walk_windows(kummer_fourq_double_ifma, kummer_fourq_walk_ifma, &packed, masks, table);
        unpack(p, &packed);
        return;
    }
#endif
    walk_windows(routines->formulas->double_times, routines->walk, p, masks, table);
}

static kummer_status shared_secret(const kummer_kernel *kernel, uint8_t *secret,
                                   const uint8_t *scalar, const uint8_t *peer)
{
    kummer_status status;
    point p;

    kummer_fourq_decode_unsigned(kernel->details, &p, &status, peer, 1);
    if (status != KUMMER_OK)
        return status;
    multiply(kernel->details, &p, scalar);
    if (ct_reveal(is_neutral(&p)))
        return KUMMER_NEUTRAL_RESULT;
    kummer_fourq_encode(kernel->details, (uint8_t(*)[FOURQ_BYTES])secret, &p, 1, false);
    return KUMMER_OK;
}

#define PAPERS(label, features, stack, batch_stack)                                                \
    {.name = #label "-no-endo",                                                                    \
     .needs = (features),                                                                          \
     .details = &kummer_fourq_##label,                                                             \
     .stack_bytes = (stack),                                                                       \
     .shared_secret = shared_secret},

const kummer_kernel kummer_fourq_paper[] = {FOURQ_KERNELS(PAPERS){.name = NULL}};
const kernel_list kummer_fourq_windows[] = {{&kummer_fourq, kummer_fourq_paper}, {NULL, NULL}};
