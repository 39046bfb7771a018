/*
 * Writes a public scalar as a fraction of two short ones, by half of Euclid's algorithm.
 *
 * With n the order of the whole curve, each row (w, t) has w = +-t h mod n, and the two rows' signs
 * differ. They start as (n, 0) and (h, 1). A step takes a multiple of the second's w from the
 * first's, adds that multiple of its t, and swaps the rows. Any multiple that leaves w positive
 * keeps w0 t1 + w1 t0 = n. So t is short while w0 is long, and the two t are never both even.
 */
#include "curve.h"
#include "words.h"

/* A remainder of the top words is trusted down to here: see steps_on_top_words(). */
#define LEAST_TRUSTED (UINT64_C(1) << 33)

size_t eddsa_bit_length_vartime(const residue *a, size_t words)
{
    while (words > 0 && a->word[words - 1] == 0)
        words--;
    return words == 0 ? 0 : 64 * words - (size_t)__builtin_clzll(a->word[words - 1]);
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
static void take_steps(residue w[2], residue t[2], const steps *m, size_t words)
{
    const int64_t sign = m->count % 2 == 0 ? 1 : -1;
    int128 w_sum[2] = {0, 0};
    uint128 t_sum[2] = {0, 0};

    for (size_t i = 0; i < words; i++) {
        const uint64_t w0 = w[0].word[i], w1 = w[1].word[i], t0 = t[0].word[i], t1 = t[1].word[i];

        UNROLLED
        for (size_t row = 0; row < 2; row++) {
            const int128 difference =
                (int128)((uint128)m->first[row] * w0) - (int128)((uint128)m->second[row] * w1);

            w_sum[row] += (sign > 0) == (row == 0) ? difference : -difference;
            t_sum[row] += (uint128)m->first[row] * t0 + (uint128)m->second[row] * t1;
            w[row].word[i] = (uint64_t)w_sum[row];
            t[row].word[i] = (uint64_t)t_sum[row];
            w_sum[row] >>= 64;
            t_sum[row] >>= 64;
        }
    }
}

/* A quotient of about 30 bits or more ends the steps early: the fraction is right, but long. */
void eddsa_shorten_vartime(const eddsa_curve *curve, eddsa_fraction *fraction, const residue *h)
{
    const modulus *order = order_of(curve);
    const size_t words = order->words;
    residue w[2] = {0}, t[2] = {[1] = {{1}}};
    size_t count = 0;

    words_add_product(w[0].word, order->value.word, curve->portable->curve->rule.factor, words);
    memcpy(w[1].word, h->word, words * sizeof *h->word);
    const size_t half = (eddsa_bit_length_vartime(&w[0], words) + 1) / 2;

    for (size_t second; (second = eddsa_bit_length_vartime(&w[1], words)) > half;) {
        const size_t first = eddsa_bit_length_vartime(&w[0], words);
        const size_t shift = (first > second ? first : second) - 64;
        const steps m = steps_on_top_words(words_bits(w[0].word, words, shift, 64),
                                           words_bits(w[1].word, words, shift, 64),
                                           half > shift ? UINT64_C(1) << (half - shift) : 0);

        if (m.count == 0)
            break;
        take_steps(w, t, &m, words);
        count += m.count;
    }
    const size_t row = t[1].word[0] % 2;

    *fraction = (eddsa_fraction){w[row], t[row], .is_negative = (count + row) % 2 == 0};
}
