/*
 * Writes a public scalar as a fraction of two short ones, by half of Euclid's algorithm.
 *
 * With n the order of the whole curve, each row (w, t) has w = +-t h mod n, and the two rows' signs
 * differ. They start as (n, 0) and (h, 1). A step takes a multiple of the second's w from the
 * first's, adds that multiple of its t, and swaps the rows. Any multiple that leaves w positive
 * keeps w0 t1 + w1 t0 = n. So t is short while w0 is long, and the two t are never both even.
 */
#include <string.h>

#include "verify.h"
#include "words.h"

/* A remainder of the top words is trusted down to here: see steps_on_top_words(). */
#define LEAST_TRUSTED (UINT64_C(1) << 33)

typedef uint64_t number[EDDSA_MAX_WORDS];

static size_t bit_length(const number a, size_t words)
{
    while (words > 0 && a[words - 1] == 0)
        words--;
    return words == 0 ? 0 : 64 * words - (size_t)__builtin_clzll(a[words - 1]);
}

/* The 64 bits from `start` up, of a number that has none above those. */
static uint64_t top_word(const number a, size_t start)
{
    const size_t index = start / 64, shift = start % 64;

    return shift == 0 ? a[index] : a[index] >> shift | a[index + 1] << (64 - shift);
}

/* After `count` steps, row i is +-(first[i] row 0 - second[i] row 1), for w. */
typedef struct steps {
    uint64_t first[2], second[2];
    size_t count;
} steps;

/*
 * Lehmer's method: the steps that a and b, the top words of both w, call for, until b is
 * below `goal`. A factor is at most 2^64 / LEAST_TRUSTED = 2^31. So the bits below the top words
 * change a remainder by less than 2^31 of its units, and cannot make it negative.
 */
static steps steps_on_top_words(uint64_t a, uint64_t b, uint64_t goal)
{
    steps m = {{1, 0}, {0, 1}, 0};

    while (b >= goal && b >= LEAST_TRUSTED) {
        const uint64_t quotient = a / b, rest = a % b;

        if (rest < LEAST_TRUSTED)
            break;
        m = (steps){{m.first[1], m.first[0] + quotient * m.first[1]},
                    {m.second[1], m.second[0] + quotient * m.second[1]},
                    m.count + 1};
        a = b;
        b = rest;
    }
    return m;
}

/* Each sum stays below 2^97 in size. No result is negative, or longer than n. */
static void take_steps(number w[2], number t[2], const steps *m, size_t words)
{
    const int64_t sign = m->count % 2 == 0 ? 1 : -1;
    int128 w_sum[2] = {0, 0};
    uint128 t_sum[2] = {0, 0};

    for (size_t i = 0; i < words; i++) {
        const uint64_t w0 = w[0][i], w1 = w[1][i], t0 = t[0][i], t1 = t[1][i];

        UNROLLED
        for (size_t row = 0; row < 2; row++) {
            const int128 difference =
                (int128)((uint128)m->first[row] * w0) - (int128)((uint128)m->second[row] * w1);

            w_sum[row] += (sign > 0) == (row == 0) ? difference : -difference;
            t_sum[row] += (uint128)m->first[row] * t0 + (uint128)m->second[row] * t1;
            w[row][i] = (uint64_t)w_sum[row];
            t[row][i] = (uint64_t)t_sum[row];
            w_sum[row] >>= 64;
            t_sum[row] >>= 64;
        }
    }
}

/* Returns how many steps. A quotient of about 30 bits or more ends them early, with w still long.
 */
static size_t shorten(number w[2], number t[2], size_t words)
{
    const size_t half = (bit_length(w[0], words) + 1) / 2;
    size_t count = 0;

    for (size_t second; (second = bit_length(w[1], words)) > half;) {
        const size_t first = bit_length(w[0], words);
        const size_t shift = (first > second ? first : second) - 64;
        const steps m = steps_on_top_words(top_word(w[0], shift), top_word(w[1], shift),
                                           half > shift ? UINT64_C(1) << (half - shift) : 0);

        if (m.count == 0)
            break;
        take_steps(w, t, &m, words);
        count += m.count;
    }
    return count;
}

void eddsa_fraction_vartime(const eddsa_routines *routines, eddsa_fraction *fraction,
                            const uint64_t *h)
{
    const size_t words = routines->words;
    number w[2] = {0}, t[2] = {[1] = {1}};

    memcpy(w[0], routines->curve_order, words * sizeof *h);
    memcpy(w[1], h, words * sizeof *h);
    const size_t count = routines->has_two_ladders ? shorten(w, t, words) : 0;
    const size_t row = t[1][0] % 2;
    const size_t t_bits = bit_length(t[row], words), w_bits = bit_length(w[row], words);

    memcpy(fraction->t, t[row], sizeof fraction->t);
    memcpy(fraction->w, w[row], sizeof fraction->w);
    fraction->is_negative = (count + row) % 2 == 0 ? UINT64_MAX : 0;
    fraction->bits = t_bits > w_bits ? t_bits : w_bits;
}
