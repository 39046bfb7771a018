/*
 * [s]base - [h]key by signed combs [Ham12] that share their doublings. All here is public.
 *
 * An odd k below 2^n is the sum of (2 b_i - 1) 2^i, over the bits of b = (k + 2^n - 1)/2. A comb
 * reads the bits that lie `spacing` apart together, as its teeth, and looks their sum up. Flipping
 * every bit negates the sum, so a table holds only the sums whose top tooth is positive.
 */
#include <string.h>

#include "curve.h"
#include "words.h"

#define EACH_BYTE UINT64_C(0x0101010101010101)
/* Not inlined, so that its frame is not on the stack while walk() runs. */
#define APART __attribute__((noinline)) static

enum {
    /*
     * The words of the addends that one call of a routine walks. A call costs about as much as an
     * addition, but longer streams would take Ed448 deeper into the stack than OpenSSL goes.
     */
    STREAM_WORDS = 224,
    WIDE_STREAM_WORDS = 2048,
    IS_POSITIVE = 0x80 /* in a digit; the bits below it are the entry */
};

_Static_assert((int)BASE_ENTRIES <= IS_POSITIVE, "a digit holds an entry");

/* ---- Scalars to digits ---- */

typedef struct comb {
    const uint64_t *table;
    const uint8_t *digits; /* for each position of the lowest tooth */
} comb;

/* Bit i of a byte goes to the bottom of byte i: adding 0x7F first moves it to that byte's top. */
static uint64_t spread_bits(uint8_t byte)
{
    return ((byte * EACH_BYTE & UINT64_C(0x8040201008040201)) + 0x7F * EACH_BYTE) >> 7 & EACH_BYTE;
}

/* The bytes of b, for k + 1 if k is even; but for k + l, if that is as good. */
static void recode(const eddsa_curve *curve, uint8_t *bytes, const residue *k,
                   bool any_of_its_class)
{
    const modulus *order = order_of(curve);
    uint64_t bits[EDDSA_MAX_WORDS + 1] = {0};

    memcpy(bits, k->word, order->words * sizeof *bits);
    if (any_of_its_class && bits[0] % 2 == 0)
        words_add(bits, bits, order->value.word, order->words);
    for (size_t i = 0; i < order->words; i++)
        bits[i] = bits[i] >> 1 | bits[i + 1] << 63;
    bits[order->words - 1] |= UINT64_C(1) << 63;
    words_to_bytes(bytes, curve->comb_bits / 8, bits);
}

/* For teeth that lie `spacing` bits apart in b. Eight positions go at once. */
static void read_digits(uint8_t *digits, const uint8_t *bytes, size_t teeth, size_t spacing,
                        bool negated)
{
    for (size_t at = 0; at < spacing / 8; at++) {
        const uint64_t flips = spread_bits(bytes[at + (teeth - 1) * spacing / 8]) ^ EACH_BYTE;
        uint64_t eight = (negated ? flips : flips ^ EACH_BYTE) * IS_POSITIVE;

        for (size_t t = 0; t < teeth - 1; t++)
            eight |= (spread_bits(bytes[at + t * spacing / 8]) ^ flips) << t;
        words_to_bytes(digits + 8 * at, 8, &eight);
    }
}

static size_t key_spacing(const eddsa_curve *curve)
{
    return curve->comb_bits / (KEY_TEETH * curve->key_tables);
}

static size_t digit_count(const eddsa_curve *curve)
{
    return curve->comb_bits / KEY_TEETH + curve->comb_bits / BASE_TEETH;
}

/*
 * The key's combs, and then the base's.
 *
 * An Ed25519 key may have a part of small order, on which the verdict depends, so h must stay the
 * very integer that it is. The way back to Ed448 removes any such part.
 */
APART void make_combs(const eddsa_curve *curve, comb *combs, uint8_t *digits,
                      const eddsa_combination *combination)
{
    const size_t spacing = key_spacing(curve);
    uint8_t bytes[8 * EDDSA_MAX_WORDS] = {0};

    recode(curve, bytes, &combination->h, curve->isogenous);
    for (size_t i = 0; i < curve->key_tables; i++, digits += spacing) {
        read_digits(digits, bytes + i * KEY_TEETH * spacing / 8, KEY_TEETH, spacing, true);
        *combs++ = (comb){combination->key_tables + i * KEY_ENTRIES * addend_words(curve), digits};
    }
    recode(curve, bytes, &combination->s, true);
    read_digits(digits, bytes, BASE_TEETH, curve->comb_bits / BASE_TEETH, false);
    *combs = (comb){curve->base_table, digits};
}

/* ---- Walking the combs. The routines compute no address, so addends lie in order. ---- */

static const uint64_t *entry_at(const comb *own, size_t position, size_t size, uint8_t *sign)
{
    const uint8_t digit = own->digits[position];

    *sign = digit / IS_POSITIVE * POSITIVE;
    return own->table + digit % IS_POSITIVE * size;
}

/* Lays one addend for each lane side by side. */
static void place(uint64_t *restrict stream, const uint64_t *const *addends, size_t lanes,
                  size_t size)
{
    if (lanes == 1) {
        memcpy(stream, addends[0], size * sizeof *stream);
        return;
    }
    for (size_t lane = 0; lane < lanes; lane += 2) {
        const uint64_t *left = addends[lane], *right = addends[lane + 1];

        for (size_t i = 0; i < size; i += 2) {
            const uint64_t square[2][2] = {{left[i], right[i]}, {left[i + 1], right[i + 1]}};

            memcpy(stream + i * lanes + lane, square[0], sizeof square[0]);
            memcpy(stream + (i + 1) * lanes + lane, square[1], sizeof square[1]);
        }
    }
}

/*
 * Runs the rounds for positions `from` - 1 down to `to`. Each doubles, then adds from the first
 * `used` combs of its lane.
 */
static void walk(const eddsa_routines *routines, uint64_t *points, comb (*combs)[MOST_COMBS],
                 size_t used, size_t from, size_t to)
{
    const size_t lanes = routines->prime->lanes, size = addend_words(routines->curve);
    const size_t room = lanes == 1 ? STREAM_WORDS : WIDE_STREAM_WORDS;
    _Alignas(64) uint64_t stream[room];
    uint8_t signs[room / size];
    const uint64_t *addends[PRIME_MAX_LANES] = {0};

    while (from > to) {
        size_t rounds = 0, next = 0;

        for (; from > to && (next + used * lanes) * size <= room; rounds++) {
            from--;
            for (size_t c = 0; c < used; c++, next += lanes) {
                for (size_t lane = 0; lane < lanes; lane++)
                    addends[lane] = entry_at(&combs[lane][c], from, size, &signs[next + lane]);
                place(stream + next * size, addends, lanes, size);
            }
        }
        routines->double_and_add[used](points, points, signs, stream, rounds);
    }
}

/* The same for a routine with two halves. `used` times the number of rounds fills whole streams. */
static void walk_halves(const eddsa_routines *routines, uint64_t *points, comb combs[2][2],
                        size_t used, size_t from, size_t to)
{
    _Alignas(32) uint64_t stream[2][HALF_STREAM][COORDINATES * 4]; /* Ed25519's alone */
    uint8_t signs[2][HALF_STREAM];
    const size_t size = sizeof stream[0][0] / sizeof(uint64_t);

    while (from > to) {
        for (size_t next = 0; next < HALF_STREAM;) {
            from--;
            for (size_t c = 0; c < used; c++, next++)
                for (size_t half = 0; half < 2; half++)
                    memcpy(stream[half][next],
                           entry_at(&combs[half][c], from, size, &signs[half][next]),
                           sizeof stream[0][0]);
        }
        routines->two_double_and_add[used](points, points, signs[0], stream[0][0],
                                           HALF_STREAM / used);
    }
}

/* Each half takes one comb of the key, and half of the base's positions, from its own table. */
APART void combine_in_halves(const eddsa_routines *routines, uint64_t *point, const comb *combs)
{
    static const uint8_t plus = POSITIVE;
    const size_t size = addend_words(routines->curve), spacing = key_spacing(routines->curve);
    const comb upper = {combs[2].table + BASE_ENTRIES * size, combs[2].digits + spacing / 2};
    comb shares[2][2] = {{combs[0], combs[2]}, {combs[1], upper}};
    uint64_t halves[2][COORDINATES * routines->prime->limbs], addend[size];

    memcpy(halves[0], point, sizeof *halves);
    memcpy(halves[1], point, sizeof *halves);
    walk_halves(routines, halves[0], shares, 1, spacing, spacing / 2);
    walk_halves(routines, halves[0], shares, 2, spacing / 2, 0);
    eddsa_make_addend_vartime(routines, addend, halves[1]);
    routines->add_only(point, halves[0], &plus, addend, 1);
}

/* Where h is even, the comb took h + 1 times the key away, so one is added back. */
APART void correct_parity(const eddsa_routines *routines, uint64_t *points,
                          const eddsa_combination *combinations)
{
    static const uint64_t neutral[COORDINATES * EDDSA_MAX_WORDS] = {[Y] = 1, [X] = 1, [Z] = 2};
    const size_t lanes = routines->prime->lanes, size = addend_words(routines->curve);
    const size_t key_at = routines->curve->key_tables * KEY_ENTRIES * size;
    uint64_t stream[size * lanes];
    uint8_t signs[PRIME_MAX_LANES];
    const uint64_t *addends[PRIME_MAX_LANES] = {0};

    memset(signs, POSITIVE, sizeof signs);
    for (size_t lane = 0; lane < lanes; lane++) {
        const eddsa_combination *own = &combinations[lane];

        addends[lane] = own->h.word[0] % 2 == 0 ? own->key_tables + key_at : neutral;
    }
    place(stream, addends, lanes, size);
    routines->add_only(points, points, signs, stream, 1);
}

void eddsa_combine_vartime(const eddsa_routines *routines, eddsa_point *results,
                           const eddsa_combination *combinations)
{
    const eddsa_curve *curve = routines->curve;
    const prime_routines *prime = routines->prime;
    const size_t lanes = prime->lanes, base_spacing = curve->comb_bits / BASE_TEETH;
    _Alignas(64) uint64_t points[prime->limbs * COORDINATES * lanes];
    uint8_t digits[lanes][digit_count(curve)];
    comb combs[lanes][MOST_COMBS];

    memset(points, 0, sizeof points);
    memset(combs, 0, sizeof combs);
    for (size_t lane = 0; lane < lanes; lane++) {
        points[Y * lanes + lane] = points[Z * lanes + lane] = 1;
        make_combs(curve, combs[lane], digits[lane], &combinations[lane]);
    }
    if (routines->two_double_and_add[1] != NULL) {
        combine_in_halves(routines, points, combs[0]);
    } else {
        walk(routines, points, combs, curve->key_tables, key_spacing(curve), base_spacing);
        walk(routines, points, combs, curve->key_tables + 1, base_spacing, 0);
    }
    if (!curve->isogenous)
        correct_parity(routines, points, combinations);
    for (size_t lane = 0; lane < lanes; lane++)
        eddsa_read_point(prime, &results[lane], points, lane);
}

void eddsa_combine_bit_by_bit_vartime(const eddsa_routines *routines, eddsa_point *result,
                                      const residue *s, const residue *h, const eddsa_point *key)
{
    static const uint8_t plus = POSITIVE, minus = NEGATIVE;
    const prime_routines *prime = routines->prime;
    uint64_t point[COORDINATES * prime->limbs], addends[2][addend_words(routines->curve)];

    prime_comb_limbs(prime, point, s);
    eddsa_read_point(prime, result, point, 0);
    eddsa_write_point(prime, point, result);
    eddsa_make_addend_vartime(routines, addends[0], point);
    eddsa_write_point(prime, point, key);
    eddsa_make_addend_vartime(routines, addends[1], point);

    memset(point, 0, sizeof point);
    point[Y] = point[Z] = 1;
    for (size_t i = routines->curve->comb_bits; i-- > 0;) {
        routines->double_only(point, point, 1);
        if (h->word[i / 64] >> i % 64 & 1)
            routines->add_only(point, point, &minus, addends[1], 1);
    }
    routines->add_only(point, point, &plus, addends[0], 1);
    eddsa_read_point(prime, result, point, 0);
}
