/*
 * GF(2^251), bitsliced: slice i of an element holds the coefficient of t^i for every item of a
 * batch, and is a vector of SLICE_BITS.
 *
 * At 512 items an element takes 16 KiB, so there is no room for scratch. Each operation adds its
 * result to one double-length polynomial, which reduce() empties.
 */
#ifndef KUMMER_BINARY_SLICES_H
#define KUMMER_BINARY_SLICES_H

#include "field.h"

typedef uint64_t slice __attribute__((vector_size(SLICE_BITS / 8)));

/* An element's slices. Those from GF251_BITS up are zero. */
#define SLICES 256
#define TAIL_LENGTH 8
_Static_assert(GF251_TAIL >> TAIL_LENGTH == 0, "the tail is short");
#define FULLY_UNROLLED _Pragma("GCC unroll 32")

/* c = ab, for polynomials short enough to stay mostly in registers. c has twice their length. */
INLINE void product_4(slice *c, const slice *a, const slice *b)
{
    FULLY_UNROLLED for (size_t i = 0; i < 8; i++) c[i] = (slice){0};
    FULLY_UNROLLED for (size_t i = 0; i < 16; i++) c[i / 4 + i % 4] ^= a[i / 4] & b[i % 4];
}

#define KARATSUBA(length, half)                                                                    \
    INLINE void product_##length(slice *c, const slice *a, const slice *b)                         \
    {                                                                                              \
        slice a_sum[half], b_sum[half], middle[length];                                            \
                                                                                                   \
        product_##half(c, a, b);                                                                   \
        product_##half(c + (length), a + (half), b + (half));                                      \
        FULLY_UNROLLED for (size_t i = 0; i < (half); i++)                                         \
        {                                                                                          \
            a_sum[i] = a[i] ^ a[i + (half)];                                                       \
            b_sum[i] = b[i] ^ b[i + (half)];                                                       \
        }                                                                                          \
        product_##half(middle, a_sum, b_sum);                                                      \
        FULLY_UNROLLED for (size_t i = 0; i < (half); i++)                                         \
        {                                                                                          \
            const slice shared = c[i + (half)] ^ c[i + (length)];                                  \
                                                                                                   \
            c[i + (half)] = shared ^ c[i] ^ middle[i];                                             \
            c[i + (length)] = shared ^ c[i + (length) + (half)] ^ middle[i + (half)];              \
        }                                                                                          \
    }
KARATSUBA(8, 4)
KARATSUBA(16, 8)

#define SHORT 16

static __attribute__((noinline)) void add_short_product(slice *restrict c, const slice *a,
                                                        const slice *b)
{
    slice product[2 * SHORT];

    product_16(product, a, b);
    FULLY_UNROLLED for (size_t i = 0; i < 2 * SHORT - 1; i++) c[i] ^= product[i];
}

INLINE void add_slices(slice *restrict sum, const slice *a, size_t count)
{
    UNROLLED
    for (size_t i = 0; i < count; i++)
        sum[i] ^= a[i];
}

/*
 * c += ab, by Karatsuba's method in place. With y = t^half, ab is
 * (1 + y)(a0 b0 + y a1 b1) + y (a0 + a1)(b0 + b1). So c is divided by 1 + y modulo y^4, takes two
 * products, is multiplied back, and takes the third. a and b must differ, and end as they began.
 */
static void add_long_product(slice *restrict c, slice *restrict a, slice *restrict b, size_t length)
{
    const size_t half = length / 2;

    if (length == SHORT) {
        add_short_product(c, a, b);
        return;
    }
    for (size_t i = 0; i < half; i++)
        c[i + 3 * half] ^= c[i + 2 * half] ^= c[i + half] ^= c[i];
    add_long_product(c, a, b, half);
    add_long_product(c + half, a + half, b + half, half);
    for (size_t i = 0; i < half; i++) {
        c[i + 3 * half] ^= c[i + 2 * half];
        c[i + 2 * half] ^= c[i + half];
        c[i + half] ^= c[i];
        a[i] ^= a[i + half];
        b[i] ^= b[i + half];
    }
    add_long_product(c + half, a, b, half);
    for (size_t i = 0; i < half; i++) {
        a[i] ^= a[i + half];
        b[i] ^= b[i + half];
    }
}

INLINE void add_product(slice *c, slice *a, slice *b)
{
    add_long_product(c, a, b, SLICES);
}

/* c += factor * a, for a public factor. */
static void add_multiple(slice *c, const slice *a, uint64_t factor)
{
    for (; factor != 0; factor >>= 1, c++)
        if (factor & 1)
            add_slices(c, a, GF251_BITS);
}

/* The coefficient of t^i in high * GF251_TAIL. */
INLINE slice folded(const slice *high, size_t i)
{
    slice sum = {0};

    FULLY_UNROLLED for (size_t e = 0; e < TAIL_LENGTH; e++) if (GF251_TAIL >> e & 1 && e <= i)
        sum ^= high[i - e];
    return sum;
}

/* r = c mod the field's polynomial, and c = 0. */
static void reduce(slice *restrict r, slice *restrict c)
{
    slice *high = c + GF251_BITS;

    /* The top of the high half spills past t^251 a second time. */
    FULLY_UNROLLED for (size_t i = 0; i < TAIL_LENGTH; i++)
    {
        high[i] ^= folded(high, GF251_BITS + i);
        r[i] = c[i] ^ folded(high, i);
    }
    for (size_t i = TAIL_LENGTH; i < GF251_BITS; i++)
        r[i] = c[i] ^ folded(high, i);
    memset(c, 0, sizeof(slice[2 * GF251_BITS]));
}

/* c must be zero. */
static void square_slices(slice *a, slice *c)
{
    for (size_t i = 0; i < GF251_BITS; i++)
        c[2 * i] = a[i];
    reduce(a, c);
}

#endif
