/* Carries numbers to the generated ladders and combs, and their results back. */
#include "curve.h"
#include "masks.h"
#include "secret.h"

void prime_scalar_from_key(const prime_curve *curve, residue *scalar, const uint8_t *private_key)
{
    const scalar_rule *rule = &curve->rule;
    const size_t words = curve->field->words;
    residue key, bits = {{0}};

    mod_from_bytes(&key, private_key, curve->private_size);
    for (size_t start = 0; start < rule->free; start += 64) {
        const unsigned width = rule->free - start < 64 ? rule->free - start : 64;

        bits.word[start / 64] = words_bits(key.word, words, start + rule->skipped, width);
    }
    bits.word[rule->top / 64] |= UINT64_C(1) << rule->top % 64;
    *scalar = (residue){{0}};
    words_add_product(scalar->word, bits.word, rule->factor, words);
    INVARIANT(rule->bits <= 64 * words && words_fit(scalar->word, words, rule->bits));
}

uint64_t prime_decode(const prime_curve *curve, residue *x, const uint8_t *bytes)
{
    const modulus *p = curve->field;

    mod_from_bytes(x, bytes, curve->public_size);
    if (!curve->reduces_peers)
        return mod_is_reduced(p, x);
    x->word[p->words - 1] &= UINT64_MAX >> (64 * p->words - p->bits);
    return UINT64_MAX;
}

/* 0 is a point of small order, so no multiple of the cofactor gives it in any other way. */
uint64_t prime_is_neutral(const prime_curve *curve, const residue *quotient)
{
    return mod_is_zero(curve->field, quotient) | mod_equal(curve->field, quotient, &curve->neutral);
}

uint64_t prime_has_small_order(const prime_routines *routines, const residue *x)
{
    const prime_curve *curve = routines->curve;
    const residue factor = {{curve->rule.factor}};
    line_point multiple;

    prime_ladder(routines, &multiple, NULL, &factor, 4, x);
    if (curve->form != KUMMER_LINE)
        return mod_is_zero(curve->field, &multiple.z);
    mod_mul(curve->field, &multiple.x, &multiple.x, &curve->b2);
    mod_mul(curve->field, &multiple.z, &multiple.z, &curve->a2);
    return mod_equal(curve->field, &multiple.x, &multiple.z);
}

void prime_write_limbs(const prime_routines *routines, uint64_t *limbs, size_t stride,
                       const residue *a)
{
    const size_t words = routines->curve->field->words;

    for (size_t i = 0; i < routines->limbs; i++)
        limbs[i * stride] = words_bits(a->word, words, i * routines->radix, routines->radix);
}

void prime_join_limbs(const prime_routines *routines, uint64_t *wide, const uint64_t *limbs,
                      size_t stride)
{
    uint128 pending = 0; /* of weight 2^(64 word); below 2^127 + 2^(128 - radix) */
    size_t word = 0;

    for (size_t i = 0; i < routines->limbs; i++) {
        const size_t position = i * routines->radix;

        if (position / 64 > word) {
            wide[word++] = (uint64_t)pending;
            pending >>= 64;
        }
        const uint128 term = (uint128)limbs[i * stride] * (UINT64_C(1) << position % 64);

        INVARIANT(position / 64 == word && term <= ~pending);
        pending += term;
    }
    INVARIANT(word + 1 < 2 * routines->curve->field->words);
    wide[word] = (uint64_t)pending;
    wide[word + 1] = (uint64_t)(pending >> 64);
}

void prime_read_limbs(const prime_routines *routines, residue *r, const uint64_t *limbs,
                      size_t stride)
{
    uint64_t wide[MOD_MAX_WORDS + 2] = {0};

    prime_join_limbs(routines, wide, limbs, stride);
    mod_fold(routines->curve->field, r, wide);
}

void prime_read_coordinate(const prime_routines *routines, residue *r, const uint64_t *out,
                           size_t coordinate, size_t lane)
{
    prime_read_limbs(routines, r, out + coordinate * routines->lanes + lane, 4 * routines->lanes);
}

static void read_line_point(const prime_routines *routines, line_point *point, const uint64_t *out,
                            size_t first, size_t lane)
{
    prime_read_coordinate(routines, &point->x, out, first, lane);
    prime_read_coordinate(routines, &point->z, out, first + 1, lane);
}

void prime_ladder(const prime_routines *routines, line_point *products, line_point *following,
                  const residue *scalars, size_t bits, const residue *xs)
{
    const size_t lanes = routines->lanes;
    uint64_t masks[MASK_WORDS(bits, lanes)];
    uint64_t in[routines->limbs * lanes], out[4 * routines->limbs * lanes + routines->overrun];

    for (size_t lane = 0; lane < lanes; lane++) {
        INVARIANT(words_fit(scalars[lane].word, MOD_MAX_WORDS, bits));
        /* The routine's bounds were derived for inputs below 2^m. */
        INVARIANT(
            words_fit(xs[lane].word, routines->curve->field->words, routines->curve->field->bits));
    }
    INVARIANT(routines->limbs * routines->radix >= routines->curve->field->bits);
    expand_bits(masks, scalars, sizeof *scalars, bits, lanes);
    prime_write_limbs(routines, in, lanes, xs);
    for (size_t lane = 1; lane < lanes; lane++)
        prime_write_limbs(routines, in + lane, lanes, &xs[lane]);

    routines->ladder(out, (const uint8_t *)masks + (bits - 1) * lanes, in, bits);

    for (size_t lane = 0; lane < lanes; lane++) {
        read_line_point(routines, &products[lane], out, 0, lane);
        if (following != NULL)
            read_line_point(routines, &following[lane], out, 2, lane);
    }
}

/* From the Edwards point that a comb leaves. */
static void read_from_edwards(const prime_routines *routines, line_point *point,
                              const uint64_t *out, size_t lane)
{
    const prime_curve *curve = routines->curve;
    const modulus *p = curve->field;
    residue y, z;

    prime_read_coordinate(routines, &y, out, 0, lane);
    prime_read_coordinate(routines, &z, out, 2, lane);
    if (curve->form == KUMMER_LINE) {
        mod_mul(p, &point->z, &y, &y);
        mod_mul(p, &z, &z, &z);
        mod_mul(p, &y, &point->z, &curve->comb_offset);
        mod_mul(p, &z, &z, &curve->comb_slope);
    } else if (curve->form == MONTGOMERY) {
        mod_sub(p, &point->z, &z, &y);
    } else {
        mod_sub(p, &point->z, &y, &z);
    }
    mod_add(p, &point->x, &y, &z);
}

void prime_comb_limbs(const prime_routines *routines, uint64_t *out, const residue *scalars)
{
    const prime_curve *curve = routines->curve;
    const size_t lanes = routines->lanes, bits = curve->windows * curve->window_bits;

    for (size_t lane = 0; lane < lanes; lane++)
        INVARIANT(words_fit(scalars[lane].word, MOD_MAX_WORDS, curve->rule.bits));
    if (routines->wide_comb != NULL) {
        routines->wide_comb(out, scalars);
        return;
    }
    uint64_t masks[MASK_WORDS(bits, lanes)];

    expand_bits(masks, scalars, sizeof *scalars, bits, lanes);
    routines->comb(out, (const uint8_t *)masks, curve->table, curve->windows);
}

void prime_comb(const prime_routines *routines, line_point *products, const residue *scalars)
{
    uint64_t out[4 * routines->limbs * routines->lanes];

    prime_comb_limbs(routines, out, scalars);
    for (size_t lane = 0; lane < routines->lanes; lane++)
        read_from_edwards(routines, &products[lane], out, lane);
}

void prime_ladder_and_comb(const prime_routines *routines, line_point *products,
                           const residue *scalars, const residue *xs, line_point *base_products,
                           const residue *base_scalars)
{
    const prime_curve *curve = routines->curve;
    const size_t bits = curve->rule.bits, comb_bits = curve->windows * curve->window_bits;

    if (routines->both == NULL) {
        prime_ladder(routines, products, NULL, scalars, bits, xs);
        prime_comb(routines, base_products, base_scalars);
        return;
    }
    uint64_t masks[MASK_WORDS(bits, 1)], comb_masks[MASK_WORDS(comb_bits, 1)];
    uint64_t in[routines->limbs], out[2][4 * routines->limbs];

    INVARIANT(routines->lanes == 1 && words_fit(xs->word, curve->field->words, curve->field->bits));
    INVARIANT(words_fit(scalars->word, MOD_MAX_WORDS, bits));
    INVARIANT(words_fit(base_scalars->word, MOD_MAX_WORDS, bits));
    expand_one_scalar(masks, scalars->word, bits);
    expand_one_scalar(comb_masks, base_scalars->word, comb_bits);
    prime_write_limbs(routines, in, 1, xs);
    routines->both(out[0], (const uint8_t *)masks + bits - 1, in, (const uint8_t *)comb_masks,
                   curve->table);
    read_line_point(routines, products, out[0], 0, 0);
    read_from_edwards(routines, base_products, out[1], 0);
}
