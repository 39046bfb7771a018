/*
 * [s]B - [h]K by signed combs [Ham12] that share their doublings: which entries to add, and when.
 *
 * A recoded scalar is a sum of +-2^i, with a bit for each sign. A comb reads the signs that lie
 * `spacing` apart together, as its teeth, and looks their sum up. Flipping every sign negates the
 * sum, so a table holds only the sums whose top tooth is positive.
 */
#include <string.h>

#include "verify.h"
#include "words.h"

#define EACH_BYTE UINT64_C(0x0101010101010101)

/* generator/curves/eddsa/ has the first three too. */
enum {
    KEY_TEETH = 4,
    BASE_TEETH = 8,
    HALF_STREAM = 8, /* Niels points, from the first of a routine's lower half to its upper's */
    KEY_ENTRIES = 1 << (KEY_TEETH - 1),
    BASE_ENTRIES = 1 << (BASE_TEETH - 1),
    IS_POSITIVE = BASE_ENTRIES, /* in a digit; the bits below it are the entry */
    MOST_LANES = 8
};

/* Ed25519 has two tables, of four words to a coordinate, and then -K itself. */
_Static_assert(sizeof(uint64_t[2 * KEY_ENTRIES + 1][4][4]) <=
                       sizeof((kummer_verifying_key){0}.opaque) &&
                   KEY_ENTRIES * EDDSA_MAX_WORDS <= 2 * KEY_ENTRIES * 4,
               "a key's tables fit");

typedef struct comb {
    const uint64_t *table;
    const uint8_t *digits; /* for each position of the lowest tooth */
} comb;

/* The combs of one lane, or of one half: the key's, and then the base's. */
typedef comb combs[EDDSA_MOST_COMBS];

/* ---- Signs to digits ---- */

/* Bit i of a byte goes to the bottom of byte i: adding 0x7F first moves it to that byte's top. */
static uint64_t spread_bits(uint8_t byte)
{
    return ((byte * EACH_BYTE & UINT64_C(0x8040201008040201)) + 0x7F * EACH_BYTE) >> 7 & EACH_BYTE;
}

/* Eight positions go at once. */
static void read_digits(uint8_t *digits, const uint8_t *signs, size_t teeth, size_t spacing)
{
    for (size_t at = 0; at < spacing / 8; at++) {
        const uint64_t top = spread_bits(signs[at + (teeth - 1) * spacing / 8]);
        uint64_t eight = top * IS_POSITIVE;

        for (size_t t = 0; t < teeth - 1; t++)
            eight |= (spread_bits(signs[at + t * spacing / 8]) ^ top ^ EACH_BYTE) << t;
        eight = LITTLE_ENDIAN_WORD(eight);
        memcpy(digits + 8 * at, &eight, sizeof eight);
    }
}

/* How the bits of h are shared out: each of `tables` combs takes teeth * spacing of them. */
typedef struct key_combs {
    size_t tables, teeth, spacing;
} key_combs;

static size_t base_spacing(const eddsa_routines *routines)
{
    return 64 * routines->words / BASE_TEETH;
}

APART void make_combs(const eddsa_routines *routines, comb *own, uint8_t *digits,
                      const eddsa_scalars *scalars, const uint64_t *tables, key_combs key)
{
    uint8_t h_signs[8 * EDDSA_MAX_WORDS], s_signs[8 * EDDSA_MAX_WORDS];

    routines->recode(h_signs, s_signs, scalars);
    for (size_t i = 0; i < key.tables; i++, digits += key.spacing) {
        read_digits(digits, h_signs + i * key.teeth * key.spacing / 8, key.teeth, key.spacing);
        own[i] = (comb){tables + i * KEY_ENTRIES * 4 * routines->words, digits};
    }
    read_digits(digits, s_signs, BASE_TEETH, base_spacing(routines));
    own[key.tables] = (comb){routines->base_tables, digits};
}

/* ---- Rounds. The routines compute no address, so their Niels points are laid out in order. ----
 */

/* A comb's entry at this position, and the mask that adds or subtracts it. */
static const uint64_t *entry_at(comb own, size_t position, size_t size, uint8_t *mask)
{
    const uint8_t digit = own.digits[position];

    *mask = digit / IS_POSITIVE * 0xFF;
    return own.table + digit % IS_POSITIVE * size;
}

/* Those of comb `c` in each lane, side by side. */
INLINE void look_up(uint64_t *restrict niels, uint8_t *masks, combs *each, size_t c,
                    size_t position, size_t lanes, size_t size)
{
    if (lanes == 1) {
        memcpy(niels, entry_at(each[0][c], position, size, masks), size * sizeof *niels);
        return;
    }
    for (size_t lane = 0; lane < lanes; lane += 2) {
        const uint64_t *left = entry_at(each[lane][c], position, size, &masks[lane]);
        const uint64_t *right = entry_at(each[lane + 1][c], position, size, &masks[lane + 1]);

        for (size_t i = 0; i < size; i += 2) {
            const uint64_t square[2][2] = {{left[i], right[i]}, {left[i + 1], right[i + 1]}};

            memcpy(niels + i * lanes + lane, square[0], sizeof square[0]);
            memcpy(niels + (i + 1) * lanes + lane, square[1], sizeof square[1]);
        }
    }
}

/*
 * For each position from `from` - 1 down to `to`: doubles, then adds from the first `used` combs.
 *
 * Where a call costs about as much as an addition, `whole_rounds` runs several rounds in one. More
 * of them would take Ed448 deeper into the stack than OpenSSL goes. If it is NULL, steps go singly.
 */
static void run_rounds(const eddsa_routines *routines, eddsa_rounds *whole_rounds, uint64_t *points,
                       combs *each, size_t halves, size_t used, size_t from, size_t to)
{
    const size_t room = whole_rounds == NULL ? used : used > 2 ? 4 * used : HALF_STREAM;
    const size_t lanes = routines->lanes, size = 4 * routines->words;
    _Alignas(64) uint64_t niels[halves * room][size * lanes];
    uint8_t masks[halves * room][lanes];

    while (from > to) {
        size_t rounds = 0;

        for (size_t next = 0; from > to && next < room; rounds++) {
            from--;
            for (size_t c = 0; c < used; c++, next++)
                for (size_t half = 0, at = next; half < halves; half++, at += room)
                    look_up(niels[at], masks[at], each + half, c, from, lanes, size);
        }
        if (whole_rounds != NULL) {
            whole_rounds(points, points, masks, niels, rounds);
        } else {
            routines->double_only(points, points, 1);
            routines->add_only(points, points, masks, niels, used);
        }
    }
}

static void set_neutral(const eddsa_routines *routines, uint64_t *points)
{
    const size_t lanes = routines->lanes;

    memset(points, 0, 4 * routines->limbs * lanes * sizeof *points);
    for (size_t lane = 0; lane < lanes; lane++)
        points[lane] = points[2 * lanes + lane] = 1; /* Y and Z */
}

/* The base's comb joins in for the last of the key's positions. */
static void run_combs(const eddsa_routines *routines, eddsa_rounds *const *whole_rounds,
                      uint64_t *points, combs *each, key_combs key)
{
    const size_t used = key.tables, last = base_spacing(routines);

    set_neutral(routines, points);
    run_rounds(routines, whole_rounds[used], points, each, 1, used, key.spacing, last);
    run_rounds(routines, whole_rounds[used + 1], points, each, 1, used + 1, last, 0);
}

/* Each half takes one comb of the key, and half of the base's positions, from its own table. */
APART void run_combs_in_halves(const eddsa_routines *routines, uint64_t *point, const comb *own)
{
    const size_t size = 4 * routines->words, spacing = base_spacing(routines);
    const comb upper_base = {own[2].table + BASE_ENTRIES * size, own[2].digits + spacing / 2};
    combs shares[2] = {{own[0], own[2]}, {own[1], upper_base}};
    uint64_t halves[2][4 * routines->limbs], upper[size];

    set_neutral(routines, halves[0]);
    set_neutral(routines, halves[1]);
    run_rounds(routines, routines->two_double_and_add[1], halves[0], shares, 2, 1, spacing,
               spacing / 2);
    run_rounds(routines, routines->two_double_and_add[2], halves[0], shares, 2, 2, spacing / 2, 0);
    routines->to_niels(upper, halves[1]);
    routines->add_only(point, halves[0], &(uint8_t){0xFF}, upper, 1);
}

/* An even h that must stay exact was recoded as h + 1. So -K, at this offset, is taken off again.
 */
APART void correct_parity(const eddsa_routines *routines, uint64_t *points, combs *each,
                          const eddsa_scalars *scalars, size_t offset)
{
    static const uint64_t neutral[4 * EDDSA_MAX_WORDS] = {1, 1, 2, 0};
    static const uint8_t subtract_first_entry = 0;
    uint64_t niels[4 * routines->words * routines->lanes];
    uint8_t masks[MOST_LANES];

    for (size_t lane = 0; lane < routines->lanes; lane++) {
        const bool is_even = scalars[lane].h[0] % 2 == 0;

        each[lane][0] =
            (comb){is_even ? each[lane][0].table + offset : neutral, &subtract_first_entry};
    }
    look_up(niels, masks, each, 0, 0, routines->lanes, 4 * routines->words);
    routines->add_only(points, points, masks, niels, 1);
}

void eddsa_multiply_vartime(const eddsa_routines *routines, uint64_t *points,
                            const eddsa_scalars *scalars, const uint64_t *const *key_tables)
{
    const size_t tables = routines->key_tables;
    const key_combs key = {tables, KEY_TEETH, 64 * routines->words / (tables * KEY_TEETH)};
    uint8_t digits[routines->lanes][tables * key.spacing + base_spacing(routines)];
    combs each[routines->lanes];

    memset(each, 0, sizeof each);
    for (size_t lane = 0; lane < routines->lanes; lane++)
        make_combs(routines, each[lane], digits[lane], &scalars[lane], key_tables[lane], key);
    if (routines->two_double_and_add[1] != NULL)
        run_combs_in_halves(routines, points, each[0]);
    else
        run_combs(routines, routines->double_and_add, points, each, key);
    if (routines->needs_exact_h)
        correct_parity(routines, points, each, scalars, tables * KEY_ENTRIES * 4 * routines->words);
}

/* -K is the whole table of a comb with one tooth. */
void eddsa_multiply_without_tables_vartime(const eddsa_routines *routines, uint64_t *point,
                                           const eddsa_scalars *scalars, const uint64_t *key)
{
    static eddsa_rounds *const single_steps[EDDSA_MOST_COMBS] = {NULL}; /* to spare the stack */
    const key_combs one_tooth = {1, 1, 64 * routines->words};
    uint8_t digits[one_tooth.spacing + base_spacing(routines)];
    combs each[routines->lanes];

    memset(each, 0, sizeof each);
    make_combs(routines, each[0], digits, scalars, key, one_tooth);
    run_combs(routines, single_steps, point, each, one_tooth);
    if (routines->needs_exact_h)
        correct_parity(routines, point, each, scalars, 0);
}
