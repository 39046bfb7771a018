#include "modular.h"

#include <string.h>

#include "invariant.h"
#include "secret.h"
#include "words.h"

void mod_from_bytes(residue *r, const uint8_t *bytes, size_t size)
{
    INVARIANT(size <= sizeof *r);
    words_from_bytes(r->word, MOD_MAX_WORDS, bytes, size);
}

void mod_to_bytes(uint8_t *bytes, size_t size, const residue *a)
{
    INVARIANT(size <= sizeof *a);
    words_to_bytes(bytes, size, a->word);
}

uint64_t mod_is_reduced(const modulus *m, const residue *a)
{
    residue difference;
    return ct_mask(words_sub(difference.word, a->word, m->value.word, m->words));
}

uint64_t mod_equal(const modulus *m, const residue *a, const residue *b)
{
    uint64_t differences = 0;

    for (size_t i = 0; i < m->words; i++)
        differences |= a->word[i] ^ b->word[i];
    return ct_mask_if_zero(differences);
}

static const residue zero;

uint64_t mod_is_zero(const modulus *m, const residue *a)
{
    return mod_equal(m, a, &zero);
}

void mod_move_if(const modulus *m, residue *r, const residue *a, uint64_t mask)
{
    INVARIANT(mask == 0 || mask == UINT64_MAX);
    for (size_t i = 0; i < m->words; i++)
        r->word[i] = ct_select(mask, a->word[i], r->word[i]);
}

/* The lengths of the curves that sign get copies of their own, with their loops unrolled. */
#define FOR_LENGTH(function, m, ...)                                                               \
    ((m)->words == 4   ? function(m, __VA_ARGS__, 4)                                               \
     : (m)->words == 5 ? function(m, __VA_ARGS__, 5)                                               \
     : (m)->words == 7 ? function(m, __VA_ARGS__, 7)                                               \
                       : function(m, __VA_ARGS__, (m)->words))

/* r = (carry R + a) mod m, for a value below 2m. */
INLINE void reduce_once(const modulus *m, residue *r, const uint64_t *a, uint64_t carry, size_t n)
{
    uint64_t less[MOD_MAX_WORDS];
    const uint64_t too_small = ct_mask(words_sub(less, a, m->value.word, n) & ~carry);

    UNROLLED
    for (size_t i = 0; i < n; i++)
        r->word[i] = ct_select(too_small, a[i], less[i]);
    INVARIANT(mod_is_reduced(m, r));
}

INLINE void add(const modulus *m, residue *r, const residue *a, const residue *b, size_t n)
{
    uint64_t sum[MOD_MAX_WORDS];
    const uint64_t carry = words_add(sum, a->word, b->word, n);

    reduce_once(m, r, sum, carry, n);
}

void mod_add(const modulus *m, residue *r, const residue *a, const residue *b)
{
    INVARIANT(mod_is_reduced(m, a) && mod_is_reduced(m, b));
    FOR_LENGTH(add, m, r, a, b);
}

void mod_sub(const modulus *m, residue *r, const residue *a, const residue *b)
{
    INVARIANT(mod_is_reduced(m, a) && mod_is_reduced(m, b));
    const uint64_t negative = ct_mask(words_sub(r->word, a->word, b->word, m->words));
    uint64_t correction[MOD_MAX_WORDS];

    for (size_t i = 0; i < m->words; i++)
        correction[i] = m->value.word[i] & negative;
    words_add(r->word, r->word, correction, m->words);
    INVARIANT(mod_is_reduced(m, r));
}

void mod_negate(const modulus *m, residue *r, const residue *a)
{
    mod_sub(m, r, &zero, a);
}

/* Montgomery's reduction [Mon85]. (wide + q m) / R < 2m, as wide < m R and q < R. */
INLINE void reduce_wide(const modulus *m, residue *r, uint64_t *wide, size_t n)
{
    uint64_t top = 0, unused[MOD_MAX_WORDS];

    INVARIANT(words_sub(unused, wide + n, m->value.word, n) == 1); /* wide < m R */
    UNROLLED
    for (size_t i = 0; i < n; i++) {
        const uint64_t q = wide[i] * m->negated_inverse;
        const uint128 sum =
            (uint128)words_add_product(wide + i, m->value.word, q, n) + wide[i + n] + top;

        INVARIANT(wide[i] == 0);
        wide[i + n] = (uint64_t)sum;
        top = (uint64_t)(sum >> 64);
    }
    reduce_once(m, r, wide + n, top, n);
}

INLINE void multiply(const modulus *m, residue *r, const residue *a, const residue *b, size_t n)
{
    uint64_t wide[2 * MOD_MAX_WORDS];

    memset(wide, 0, n * sizeof wide[0]);
    UNROLLED
    for (size_t i = 0; i < n; i++)
        wide[i + n] = words_add_product(wide + i, a->word, b->word[i], n);
    reduce_wide(m, r, wide, n);
}

/* 2^bits is c, so the word above `bits` comes down times c. The sum is below 2m. */
INLINE void fold(const modulus *m, residue *r, uint64_t *wide, size_t n)
{
    const uint64_t above = words_bits(wide + n - 1, 2, m->bits - 64 * (n - 1), 64);

    INVARIANT(words_fit(wide, n + 1, m->bits + 64) && words_fit(m->excess.word, n, m->bits - 65));
    wide[n - 1] &= UINT64_MAX >> (64 * n - m->bits);
    reduce_once(m, r, wide, words_add_product(wide, m->excess.word, above, n), n);
}

void mod_reduce_wide(const modulus *m, residue *r, uint64_t *wide)
{
    FOR_LENGTH(reduce_wide, m, r, wide);
}

void mod_fold(const modulus *m, residue *r, uint64_t *wide)
{
    FOR_LENGTH(fold, m, r, wide);
}

void mod_mul(const modulus *m, residue *r, const residue *a, const residue *b)
{
    INVARIANT(mod_is_reduced(m, a) || mod_is_reduced(m, b));
    FOR_LENGTH(multiply, m, r, a, b);
}

void mod_enter(const modulus *m, residue *r, const residue *a)
{
    mod_mul(m, r, a, &m->r_squared);
}

void mod_leave(const modulus *m, residue *r, const residue *a)
{
    uint64_t wide[2 * MOD_MAX_WORDS] = {0};

    memcpy(wide, a->word, m->words * sizeof wide[0]);
    mod_reduce_wide(m, r, wide);
}

void mod_reduce_bytes(const modulus *m, residue *r, const uint8_t *bytes, size_t size)
{
    const size_t low_size = size < 8 * m->words ? size : 8 * m->words;
    residue low, high;

    INVARIANT(size <= 16 * m->words);
    mod_from_bytes(&low, bytes, low_size);
    mod_from_bytes(&high, bytes + low_size, size - low_size);
    mod_mul(m, &low, &low, &m->one);
    mod_enter(m, &high, &high);
    mod_add(m, r, &low, &high);
}
