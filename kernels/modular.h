/*
 * Constant-time arithmetic modulo any odd number of up to 9 words: the steps around the ladders
 * and combs, and signatures' scalars. Residues are always fully reduced, so there are no bounds
 * to keep. Outputs may alias inputs. R is 2^(64 words).
 */
#ifndef KUMMER_MODULAR_H
#define KUMMER_MODULAR_H

#include <stddef.h>
#include <stdint.h>

enum {
    MOD_MAX_WORDS = 9,
    MOD_LIMB_BITS = 60 /* of `limbs`, which division uses */
};

/* Only the modulus's first `words` words have a meaning. */
typedef struct residue {
    uint64_t word[MOD_MAX_WORDS];
} residue;

/* generator/c_text.py writes these. */
typedef struct modulus {
    size_t words;
    size_t bits;
    residue value;
    residue excess;               /* 2^bits - m */
    residue one;                  /* R mod m */
    residue r_squared;            /* R^2 mod m */
    uint64_t negated_inverse;     /* -1/m mod 2^64 */
    int64_t limbs[MOD_MAX_WORDS]; /* signed, so that most of those of 2^m - c are zero */
} modulus;

/* Reads up to 8 * MOD_MAX_WORDS little-endian bytes, without reducing them. */
void mod_from_bytes(residue *r, const uint8_t *bytes, size_t size);
void mod_to_bytes(uint8_t *bytes, size_t size, const residue *a);

/* Masks: all ones or zero. mod_is_reduced() takes any value of `words` words. */
uint64_t mod_is_reduced(const modulus *m, const residue *a);
uint64_t mod_is_zero(const modulus *m, const residue *a);
uint64_t mod_equal(const modulus *m, const residue *a, const residue *b);
/* r = a if the mask is set; otherwise r stays. */
void mod_move_if(const modulus *m, residue *r, const residue *a, uint64_t mask);

void mod_add(const modulus *m, residue *r, const residue *a, const residue *b);
void mod_sub(const modulus *m, residue *r, const residue *a, const residue *b);
void mod_negate(const modulus *m, residue *r, const residue *a);
/* r = a b / R. One of a and b may be any value of `words` words. */
void mod_mul(const modulus *m, residue *r, const residue *a, const residue *b);
/* r = a R, for any a of `words` words: the form that mod_mul() preserves. */
void mod_enter(const modulus *m, residue *r, const residue *a);
/* r = a / R, for any a of `words` words. */
void mod_leave(const modulus *m, residue *r, const residue *a);
/* r = wide / R, for 2 * `words` words that hold less than m R. Destroys `wide`. */
void mod_reduce_wide(const modulus *m, residue *r, uint64_t *wide);
/* r = bytes mod m, for up to 16 * `words` little-endian bytes. */
void mod_reduce_bytes(const modulus *m, residue *r, const uint8_t *bytes, size_t size);

/* The rest is for the fields' primes: m = 2^bits - c, where c is more than a word shorter than m.
 */

/* r = wide mod m, for `words` + 1 words that hold less than 2^(bits + 64). Destroys `wide`. */
void mod_fold(const modulus *m, residue *r, uint64_t *wide);

/* r = a / b, or 0 if b is 0. */
typedef void mod_division(const modulus *m, residue *r, const residue *a, const residue *b);
mod_division mod_divide, mod_divide_avx2;

#endif
