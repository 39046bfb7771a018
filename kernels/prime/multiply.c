/* Carries numbers to the generated ladders and combs, and their results back. */
#include "curve.h"
#include "masks.h"
#include "secret.h"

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

void prime_comb_limbs(const prime_routines *routines, uint64_t *out, const residue *scalars)
{
    routines->comb(out, scalars);
}
