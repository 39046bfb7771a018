/* A key's tables for the combs of combine.c. All here is public. */
#include <string.h>

#include "curve.h"
#include "words.h"

/* Ed25519 has two tables, of four words to a coordinate, and then the key itself. */
_Static_assert(sizeof(uint64_t[2 * KEY_ENTRIES + 1][COORDINATES][4]) <=
                       sizeof((kummer_verifying_key){0}.opaque) &&
                   KEY_ENTRIES * EDDSA_MAX_WORDS <= 2 * KEY_ENTRIES * 4,
               "a key's tables fit");

void eddsa_write_point(const prime_routines *prime, uint64_t *limbs, const eddsa_point *point)
{
    const modulus *p = prime->curve->field;
    const residue *const factors[COORDINATES][2] = {[Y] = {&point->y, &point->z},
                                                    [X] = {&point->x, &point->z},
                                                    [Z] = {&point->z, &point->z},
                                                    [T] = {&point->x, &point->y}};

    for (size_t i = 0; i < COORDINATES; i++) {
        residue coordinate;

        mod_mul(p, &coordinate, factors[i][0], factors[i][1]);
        prime_write_limbs(prime, limbs + i, COORDINATES, &coordinate);
    }
}

/* Brings n + 1 words, whose last is small, below 2^bits. A walk needs no more than that. */
INLINE void fold_short(const modulus *p, uint64_t *a, size_t n, size_t bits)
{
    uint64_t above = words_bits(a, n + 1, bits, 64);

    do {
        a[n - 1] &= UINT64_MAX >> (64 * n - bits);
        a[n] = words_add_product(a, p->excess.word, above, n);
    } while ((above = words_bits(a, n + 1, bits, 64)) != 0);
}

INLINE void make_addend_of(const eddsa_routines *routines, uint64_t *addend, const uint64_t *limbs,
                           size_t n, size_t bits)
{
    const modulus *p = field_of(routines->curve);
    residue point[COORDINATES], parts[COORDINATES];

    UNROLLED
    for (size_t i = 0; i < COORDINATES; i++) {
        point[i].word[n] = 0;
        prime_join_limbs(routines->prime, point[i].word, limbs + i, COORDINATES);
    }
    fold_short(p, point[T].word, n, bits);
    mod_mul(p, &parts[T], &point[T], &routines->curve->twice_form_d);
    words_add(parts[Y].word, point[Y].word, point[X].word, n + 1);
    words_add(parts[Z].word, point[Z].word, point[Z].word, n + 1);
    /* Carried limbs add up to less than 2^(bits + 10), so with 2^11 p the difference is positive.
     */
    point[Y].word[n] += words_add_product(point[Y].word, p->value.word, 1 << 11, n);
    words_sub(parts[X].word, point[Y].word, point[X].word, n + 1);
    UNROLLED
    for (size_t i = 0; i < T; i++)
        fold_short(p, parts[i].word, n, bits);
    UNROLLED
    for (size_t word = 0; word < n; word++) {
        UNROLLED
        for (size_t i = 0; i < COORDINATES; i++)
            *addend++ = parts[i].word[word];
    }
}

/* Each table takes eleven of these, so each field's length gets an unrolled copy. */
void eddsa_make_addend_vartime(const eddsa_routines *routines, uint64_t *addend,
                               const uint64_t *limbs)
{
    if (routines->curve->isogenous)
        make_addend_of(routines, addend, limbs, EDDSA_MAX_WORDS, 448);
    else
        make_addend_of(routines, addend, limbs, 4, 255);
}

/*
 * Entry j is the top tooth, plus each other tooth t if bit t of j is set, and minus it if not.
 * `point` is the first tooth, and becomes the top one.
 */
static void make_table(const eddsa_routines *routines, uint64_t *table, uint64_t *point,
                       size_t spacing)
{
    static const uint8_t minus[KEY_TEETH - 1] = {NEGATIVE}, plus[2] = {POSITIVE, POSITIVE};
    const size_t size = addend_words(routines->curve);
    uint64_t teeth[KEY_TEETH - 1][size], sum[COORDINATES * routines->prime->limbs];

    for (size_t t = 0; t < KEY_TEETH - 1; t++) {
        eddsa_make_addend_vartime(routines, teeth[t], point);
        routines->double_only(point, point, spacing);
    }
    routines->add_only(sum, point, minus, teeth[0], KEY_TEETH - 1);
    eddsa_make_addend_vartime(routines, table, sum);

    /* In the order of Gray's code, each entry differs from the last by twice one tooth. */
    for (unsigned step = 1; step < KEY_ENTRIES; step++) {
        const unsigned j = step ^ step >> 1, t = (unsigned)__builtin_ctz(step);
        uint64_t twice[2][size];

        memcpy(twice[0], teeth[t], sizeof *teeth);
        memcpy(twice[1], teeth[t], sizeof *teeth);
        routines->add_only(sum, sum, j >> t & 1 ? plus : minus, twice[0], 2);
        eddsa_make_addend_vartime(routines, table + j * size, sum);
    }
}

void eddsa_make_tables_vartime(const eddsa_routines *routines, uint64_t *tables,
                               const eddsa_point *key)
{
    const eddsa_curve *curve = routines->curve;
    const size_t size = KEY_ENTRIES * addend_words(curve);
    const size_t spacing = curve->comb_bits / (KEY_TEETH * curve->key_tables);
    uint64_t point[COORDINATES * routines->prime->limbs];

    eddsa_write_point(routines->prime, point, key);
    if (!curve->isogenous)
        eddsa_make_addend_vartime(routines, tables + curve->key_tables * size, point);
    for (size_t i = 0; i < curve->key_tables; i++) {
        if (i > 0)
            routines->double_only(point, point, spacing);
        make_table(routines, tables + i * size, point, spacing);
    }
}
