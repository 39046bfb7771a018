/*
 * Modular division by Bernstein and Yang's safegcd, with delta starting at 1/2.
 *
 * Divsteps drive (f, g) = (m, b) to (+-1, 0). The same matrices act mod m on (d, e) = (0, a),
 * which keeps d b = f a, so d ends as +-a/b. Numbers are in signed 60-bit limbs.
 */
#include "modular.h"
#include "secret.h"
#include "words.h"

enum {
    PACKED_STEPS = MOD_LIMB_BITS / 4,
    U_SHIFT = 30,
    V_SHIFT = 47,
    /* |d| and |e| grow by at most m a round, and no modulus needs this many rounds. */
    GROWTH = 32
};

#define LIMB_MASK ((INT64_C(1) << MOD_LIMB_BITS) - 1)

/* After n steps, 2^n (f, g) is (u f + v g, q f + r g). |u| + |v| and |q| + |r| are at most 2^n. */
typedef struct transition {
    int64_t u, v, q, r;
} transition;

/* Enough for 0 <= g <= f < 2^bits (Wuille, Maxwell and others, "safegcd-bounds"). */
static size_t steps_needed(size_t bits)
{
    return (45907 * bits + 30179) / 19929;
}

INLINE int64_t low_bits_signed(uint64_t value, unsigned bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

/*
 * Fifteen steps depend on fifteen bits of f and g, which leaves room in a word for a row of the
 * matrix: f + 2^30 u + 2^47 v. A step doubles f's row in place of halving g's, and leaves the
 * three fields below 2^29, and at most 2^15 and 2^15, in size. `zeta` is -delta - 1/2.
 */
typedef struct packed_rows {
    int64_t f, g;
} packed_rows;

typedef packed_rows stepper(int64_t *zeta, int64_t f, int64_t g);

static packed_rows packed_divsteps(int64_t *zeta, int64_t f, int64_t g)
{
    int64_t z = *zeta;

    _Pragma("GCC unroll 15")
    for (int i = 0; i < PACKED_STEPS; i++) {
        const int64_t positive = (int64_t)ct_barrier((uint64_t)(z >> 63));
        const int64_t odd = (int64_t)ct_barrier((uint64_t)low_bits_signed(g >> i, 1));
        const int64_t swap = positive & odd;
        const int64_t addend = (int64_t)ct_barrier((uint64_t)((f ^ positive) - positive)) & odd;

        f = 2 * (f ^ ((f ^ g) & swap));
        z = (z ^ swap) - 1;
        g += addend;
    }
    *zeta = z;
    return (packed_rows){f, g};
}

/* Each field is less than half its span in size, so rounding separates them. */
INLINE transition unpack(packed_rows rows)
{
    const int64_t f = rows.f + (1 << (U_SHIFT - 1)), g = rows.g + (1 << (U_SHIFT - 1));
    const int64_t half = INT64_C(1) << (V_SHIFT - 1);

    return (transition){low_bits_signed(f >> U_SHIFT, V_SHIFT - U_SHIFT), (f + half) >> V_SHIFT,
                        low_bits_signed(g >> U_SHIFT, V_SHIFT - U_SHIFT), (g + half) >> V_SHIFT};
}

/* Up to 60 steps, but no more runs of 15 than `left` needs. The matrix is scaled as for 60. */
INLINE transition divsteps(stepper *steps, int64_t *zeta, uint64_t f, uint64_t g, size_t left)
{
    transition all = {1, 0, 0, 1};

    UNROLLED
    for (size_t done = 0; done < MOD_LIMB_BITS; done += PACKED_STEPS) {
        transition t = {1 << PACKED_STEPS, 0, 0, 1 << PACKED_STEPS};

        if (done < left)
            t = unpack(steps(zeta, low_bits_signed(f, PACKED_STEPS) + (INT64_C(1) << U_SHIFT),
                             low_bits_signed(g, PACKED_STEPS) + (INT64_C(1) << V_SHIFT)));
        const uint64_t next_f = (t.u * f + t.v * g) >> PACKED_STEPS;

        g = (t.q * f + t.r * g) >> PACKED_STEPS;
        f = next_f;
        all = (transition){t.u * all.u + t.v * all.q, t.u * all.v + t.v * all.r,
                           t.q * all.u + t.r * all.q, t.q * all.v + t.r * all.r};
    }
    return all;
}

/* (x, y) = t (x, y) / 2^60: exactly, or modulo m if there is one. Sums stay below 2^123. */
INLINE void transform(int64_t *x, int64_t *y, transition t, const modulus *m, size_t limbs)
{
    int64_t x_multiple = 0, y_multiple = 0;
    int128 x_sum = 0, y_sum = 0;

    UNROLLED
    for (size_t i = 0; i < limbs; i++) {
        x_sum += (int128)t.u * x[i] + (int128)t.v * y[i];
        y_sum += (int128)t.q * x[i] + (int128)t.r * y[i];
        if (m != NULL && m->limbs[i] != 0) {
            if (i == 0) {
                x_multiple = low_bits_signed((uint64_t)x_sum * m->negated_inverse, MOD_LIMB_BITS);
                y_multiple = low_bits_signed((uint64_t)y_sum * m->negated_inverse, MOD_LIMB_BITS);
            }
            x_sum += (int128)x_multiple * m->limbs[i];
            y_sum += (int128)y_multiple * m->limbs[i];
        }
        if (i > 0) {
            /* The barrier stops compilers from seeing an unsigned factor, which costs them more. */
            x[i - 1] = (int64_t)ct_barrier((uint64_t)x_sum & LIMB_MASK);
            y[i - 1] = (int64_t)ct_barrier((uint64_t)y_sum & LIMB_MASK);
        }
        x_sum >>= MOD_LIMB_BITS;
        y_sum >>= MOD_LIMB_BITS;
    }
    x[limbs - 1] = (int64_t)x_sum;
    y[limbs - 1] = (int64_t)y_sum;
}

INLINE void divide(stepper *steps, const modulus *m, residue *r, const residue *a, const residue *b,
                   size_t limbs)
{
    int64_t f[MOD_MAX_WORDS], g[MOD_MAX_WORDS], d[MOD_MAX_WORDS], e[MOD_MAX_WORDS], zeta = -1;

    UNROLLED
    for (size_t i = 0; i < limbs; i++) {
        f[i] = m->limbs[i];
        g[i] = (int64_t)words_bits(b->word, m->words, MOD_LIMB_BITS * i, MOD_LIMB_BITS);
        d[i] = 0;
        e[i] = (int64_t)words_bits(a->word, m->words, MOD_LIMB_BITS * i, MOD_LIMB_BITS);
    }
    for (size_t done = 0, needed = steps_needed(m->bits); done < needed; done += MOD_LIMB_BITS) {
        const transition t = divsteps(steps, &zeta, f[0], g[0], needed - done);

        transform(f, g, t, NULL, limbs);
        transform(d, e, t, m, limbs);
    }

    /* GROWTH m + f d is positive, and far below m R. */
    const int64_t sign = (int64_t)ct_barrier((uint64_t)(f[limbs - 1] >> 63)) | 1;
    uint64_t wide[2 * MOD_MAX_WORDS] = {0};
    int128 sum = 0;

    UNROLLED
    for (size_t i = 0; i < limbs; i++) {
        const size_t start = MOD_LIMB_BITS * i;

        sum += (int128)GROWTH * m->limbs[i] + (int128)sign * d[i];
        wide[start / 64] |= (uint64_t)(sum & LIMB_MASK) << start % 64;
        wide[start / 64 + 1] |= (uint64_t)(sum & LIMB_MASK) >> 1 >> (63 - start % 64);
        sum >>= MOD_LIMB_BITS;
    }
    mod_reduce_wide(m, r, wide);
    mod_enter(m, r, r);
}

static void divide_with(stepper *steps, const modulus *m, residue *r, const residue *a,
                        const residue *b)
{
    const size_t limbs = m->bits / MOD_LIMB_BITS + 1;

    if (limbs == 0)
        __builtin_unreachable();
    if (limbs == 5)
        divide(steps, m, r, a, b, 5);
    else
        divide(steps, m, r, a, b, limbs);
}

void mod_divide(const modulus *m, residue *r, const residue *a, const residue *b)
{
    divide_with(packed_divsteps, m, r, a, b);
}

#ifdef KUMMER_X86
stepper kummer_divsteps_x86;

void mod_divide_x86(const modulus *m, residue *r, const residue *a, const residue *b)
{
    divide_with(kummer_divsteps_x86, m, r, a, b);
}
#endif
