/*
 * Modular division by Bernstein and Yang's safegcd [BY19], with delta starting at 1/2.
 *
 * A divstep works on an odd f, any g, and a counter that stands for their difference in length:
 *
 *     g odd and delta > 0:    (delta, f, g) becomes (1 - delta, g, (g - f) / 2)
 *     g odd otherwise:                              (1 + delta, f, (g + f) / 2)
 *     g even:                                       (1 + delta, f, g / 2)
 *
 * It keeps the gcd, and enough steps drive (f, g) = (m, b) to (+-1, 0). The same steps act mod m on
 * (d, e) = (0, a), which keeps d b = f a and e b = g a. So d ends as +-a/b.
 *
 * The next n steps depend only on delta and the low n bits of f and g, and add up to one matrix.
 * So the work is on three scales:
 *
 *     a run      20 steps on two words, which yield their own matrix     run()
 *     a round    three runs, whose matrices are multiplied               one_round()
 *     the whole  each round's matrix is applied to the long numbers      transform(), all_runs()
 */
#include <inttypes.h>

#include "invariant.h"
#include "modular.h"
#include "secret.h"
#include "words.h"

enum {
    RUN_STEPS = 20,
    U_SHIFT = RUN_STEPS,               /* see packed_rows */
    V_SHIFT = U_SHIFT + RUN_STEPS + 2, /* 42 */
    /* |d| and |e| start below m, and each matrix adds less than m. They stay below GROWTH m. */
    GROWTH = 64
};

#define LIMB_MASK ((INT64_C(1) << MOD_LIMB_BITS) - 1)

/* Long numbers are in 60-bit limbs, of which the top one is signed. This is one limb of each. */
typedef int64_t four_limbs[4];
enum {
    F,
    G,
    D,
    E
};

/*
 * n steps are enough for 0 <= g <= f <= 2^bits once 9437 bits + 1 <= 4096 n, a bound that is proved
 * in HOL Light. Ordinary inputs need a tenth fewer, so no comparison of results would miss some.
 */
INLINE size_t runs_needed(const modulus *m)
{
    const size_t runs = 9437 * m->bits / 4096 / RUN_STEPS + 1;

    INVARIANT(9437 * m->bits + 1 <= 4096 * runs * RUN_STEPS && runs < GROWTH);
    return runs;
}

/* After n steps, 2^n (f, g) is (u f + v g, q f + r g) of the first f and g. */
typedef struct transition {
    int64_t u, v, q, r;
} transition;

/* A step at most doubles a row's size, and has determinant 2. Skipped steps have 4. */
static inline bool could_be_of(transition t, unsigned steps)
{
    const int128 determinant = (int128)t.u * t.r - (int128)t.v * t.q;

    return imaxabs(t.u) + imaxabs(t.v) <= INT64_C(1) << steps &&
           imaxabs(t.q) + imaxabs(t.r) <= INT64_C(1) << steps && determinant >> steps > 0 &&
           (determinant & (determinant - 1)) == 0;
}

INLINE int64_t low_bits_signed(uint64_t value, unsigned bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

/*
 * A run needs only 20 bits of f and g, read as signed. That leaves room in f's word for f's row of
 * the matrix, and in g's word for g's. A step treats a number and its row alike, so one addition
 * serves all three fields:
 *
 *     bit    63         42 41         20 19          0
 *     f:    |      v      |      u      |      f      |     2^20 f = u f0 + v g0
 *     g:    |      r      |      q      |      g      |     2^20 g = q f0 + r g0
 *
 * The rows start as (2^20, 0) and (0, 2^20), so that all 20 halvings are exact.
 *
 * The word is the sum of the fields, each signed: a negative one borrows from the next. A step
 * takes means, so no field grows: the entries stay within 22 bits, and f and g within 20.
 */
typedef struct packed_rows {
    int64_t f, g;
} packed_rows;

INLINE packed_rows pack(uint64_t f, uint64_t g)
{
    INVARIANT(f % 2 == 1);
    return (packed_rows){low_bits_signed(f, U_SHIFT) + (INT64_C(1) << (U_SHIFT + RUN_STEPS)),
                         low_bits_signed(g, U_SHIFT) + (INT64_C(1) << (V_SHIFT + RUN_STEPS))};
}

/* Adding half of a field's span makes it positive, which repays what it borrowed from the next. */
INLINE transition unpack(packed_rows rows)
{
    const int64_t low_half = INT64_C(1) << (U_SHIFT - 1), half = INT64_C(1) << (V_SHIFT - 1);
    const transition t = {
        low_bits_signed(rows.f + low_half, V_SHIFT) >> U_SHIFT, (rows.f + half) >> V_SHIFT,
        low_bits_signed(rows.g + low_half, V_SHIFT) >> U_SHIFT, (rows.g + half) >> V_SHIFT};

    INVARIANT(could_be_of(t, RUN_STEPS));
    return t;
}

/* `zeta` is -delta - 1/2: an integer, which is negative when delta is positive. */
static packed_rows run(int64_t *zeta, packed_rows rows)
{
    int64_t z = *zeta, f = rows.f, g = rows.g;

    _Pragma("GCC unroll 20")
    for (int i = 0; i < RUN_STEPS; i++) {
        /* Three masks, and then what g gains: -f, f or 0. */
        const int64_t positive = (int64_t)ct_barrier((uint64_t)(z >> 63));
        const int64_t odd = (int64_t)ct_barrier((uint64_t)low_bits_signed(g, 1));
        const int64_t swap = positive & odd;
        const int64_t addend = (int64_t)ct_barrier((uint64_t)((f ^ positive) - positive)) & odd;

        f ^= (f ^ g) & swap;
        z = (z ^ swap) - 1; /* -z - 2 after a swap, or else z - 1 */
        g = (g + addend) >> 1;
    }
    *zeta = z;
    return (packed_rows){f, g};
}

/* On the low limbs. Runs are skipped once none is `left`, but the matrix is scaled as for three. */
INLINE transition one_round(int64_t *zeta, uint64_t f, uint64_t g, size_t *left)
{
    transition all = {1, 0, 0, 1};

    UNROLLED
    for (size_t i = 0; i < MOD_LIMB_BITS / RUN_STEPS; i++) {
        transition t = {1 << RUN_STEPS, 0, 0, 1 << RUN_STEPS};

        if (*left > 0) {
            t = unpack(run(zeta, pack(f, g)));
            --*left;
        }
        /* Each run uses up 20 of the 60 bits that are right. */
        const uint64_t next_f = (t.u * f + t.v * g) >> RUN_STEPS;

        g = (t.q * f + t.r * g) >> RUN_STEPS;
        f = next_f;
        all = (transition){t.u * all.u + t.v * all.q, t.u * all.v + t.v * all.r,
                           t.q * all.u + t.r * all.q, t.q * all.v + t.r * all.r};
    }
    INVARIANT(could_be_of(all, MOD_LIMB_BITS));
    return all;
}

/*
 * (f, g) = t (f, g) / 2^60, if x is F; or the same for (d, e), if x is D. For f and g the division
 * is exact. For d and e it is made so, by adding the multiple of m, at most 2^59 m in size, that
 * clears the low limb. Sums stay below 2^123.
 */
INLINE void transform(four_limbs *all, int x, transition t, const modulus *m, size_t limbs)
{
    const int y = x + 1;
    int64_t x_multiple = 0, y_multiple = 0;
    int128 x_sum = 0, y_sum = 0;

    UNROLLED
    for (size_t i = 0; i < limbs; i++) {
        x_sum += (int128)t.u * all[i][x] + (int128)t.v * all[i][y];
        y_sum += (int128)t.q * all[i][x] + (int128)t.r * all[i][y];
        if (x == D && m->limbs[i] != 0) {
            if (i == 0) {
                x_multiple = low_bits_signed((uint64_t)x_sum * m->negated_inverse, MOD_LIMB_BITS);
                y_multiple = low_bits_signed((uint64_t)y_sum * m->negated_inverse, MOD_LIMB_BITS);
            }
            x_sum += (int128)x_multiple * m->limbs[i];
            y_sum += (int128)y_multiple * m->limbs[i];
        }
        INVARIANT(i > 0 || ((x_sum | y_sum) & LIMB_MASK) == 0);
        if (i > 0) {
            /* The barrier stops compilers from seeing an unsigned factor, which costs them more. */
            all[i - 1][x] = (int64_t)ct_barrier((uint64_t)x_sum & LIMB_MASK);
            all[i - 1][y] = (int64_t)ct_barrier((uint64_t)y_sum & LIMB_MASK);
        }
        x_sum >>= MOD_LIMB_BITS;
        y_sum >>= MOD_LIMB_BITS;
    }
    all[limbs - 1][x] = (int64_t)x_sum;
    all[limbs - 1][y] = (int64_t)y_sum;
    INVARIANT(all[limbs - 1][x] == x_sum && all[limbs - 1][y] == y_sum);
}

/* Takes (f, g, d, e) through all the steps. */
typedef void stepper(four_limbs *all, const modulus *m, size_t runs, size_t limbs);

INLINE void all_runs(four_limbs *all, const modulus *m, size_t runs, size_t limbs)
{
    int64_t zeta = -1;

    while (runs > 0) {
        const transition t = one_round(&zeta, all[0][F], all[0][G], &runs);

        transform(all, F, t, m, limbs);
        transform(all, D, t, m, limbs);
    }
}

/* Whether number x, as the steps leave it, has this value: -1, 0 or 1. */
static bool holds(four_limbs *all, int x, size_t limbs, int64_t value)
{
    for (size_t i = 0; i + 1 < limbs; i++, value >>= MOD_LIMB_BITS)
        if (all[i][x] != (value & LIMB_MASK))
            return false;
    return all[limbs - 1][x] == value;
}

INLINE void divide(stepper *steps, const modulus *m, residue *r, const residue *a, const residue *b,
                   size_t limbs)
{
    four_limbs all[MOD_MAX_WORDS];

    INVARIANT(mod_is_reduced(m, a) && mod_is_reduced(m, b));
    UNROLLED
    for (size_t i = 0; i < limbs; i++) {
        all[i][F] = m->limbs[i];
        all[i][G] = (int64_t)words_bits(b->word, m->words, MOD_LIMB_BITS * i, MOD_LIMB_BITS);
        all[i][D] = 0;
        all[i][E] = (int64_t)words_bits(a->word, m->words, MOD_LIMB_BITS * i, MOD_LIMB_BITS);
    }
    steps(all, m, runs_needed(m), limbs);
    INVARIANT(holds(all, G, limbs, 0));
    INVARIANT(holds(all, F, limbs, 1) || holds(all, F, limbs, -1) || mod_is_zero(m, b));

    /* The quotient is f d. With GROWTH m it is positive. */
    const int64_t sign = (int64_t)ct_barrier((uint64_t)(all[limbs - 1][F] >> 63)) | 1;
    uint64_t wide[MOD_MAX_WORDS + 1] = {0};
    int128 sum = 0;

    UNROLLED
    for (size_t i = 0; i < limbs; i++) {
        const size_t start = MOD_LIMB_BITS * i;

        sum += (int128)GROWTH * m->limbs[i] + (int128)sign * all[i][D];
        wide[start / 64] |= (uint64_t)(sum & LIMB_MASK) << start % 64;
        wide[start / 64 + 1] |= (uint64_t)(sum & LIMB_MASK) >> 1 >> (63 - start % 64);
        sum >>= MOD_LIMB_BITS;
    }
    INVARIANT(sum == 0);
    mod_fold(m, r, wide);
}

INLINE void divide_with(stepper *steps, const modulus *m, residue *r, const residue *a,
                        const residue *b)
{
    const size_t limbs = m->bits / MOD_LIMB_BITS + 1;

    if (limbs == 0)
        __builtin_unreachable();
    if (limbs == 5) /* the primes of 251 to 266 bits get an unrolled copy */
        divide(steps, m, r, a, b, 5);
    else
        divide(steps, m, r, a, b, limbs);
}

void mod_divide(const modulus *m, residue *r, const residue *a, const residue *b)
{
    divide_with(all_runs, m, r, a, b);
}

#ifdef KUMMER_X86
/* x86/divsteps.asm, for each number of half limbs. */
typedef void vector_stepper(four_limbs *all, const uint64_t *negated_inverse, size_t runs);
vector_stepper kummer_divsteps9_avx2, kummer_divsteps10_avx2, kummer_divsteps16_avx2,
    kummer_divsteps18_avx2;

/* The top half has 31 bits and a sign. In the ninth, that is room for GROWTH m up to 265 bits. */
INLINE void all_runs_avx2(four_limbs *all, const modulus *m, size_t runs, size_t limbs)
{
    vector_stepper *steps = limbs == 9      ? kummer_divsteps18_avx2
                            : limbs == 8    ? kummer_divsteps16_avx2
                            : m->bits > 265 ? kummer_divsteps10_avx2
                                            : kummer_divsteps9_avx2;

    INVARIANT(limbs == 5 || limbs == 8 || limbs == 9);
    steps(all, &m->negated_inverse, runs);
}

void mod_divide_avx2(const modulus *m, residue *r, const residue *a, const residue *b)
{
    divide_with(all_runs_avx2, m, r, a, b);
}
#endif
