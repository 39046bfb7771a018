/*
 * The field, on a kernel's generated scalar routines: in constant time, and three times as fast as
 * modular.h. Nothing here is multiplied by R, or fully reduced. Outputs may alias inputs.
 */
#ifndef KUMMER_EDDSA_ELEMENT_H
#define KUMMER_EDDSA_ELEMENT_H

#include <string.h>

#include "curve.h"

typedef struct element {
    uint64_t limb[EDDSA_MAX_WORDS + 1];
} element;

static inline void multiply(const eddsa_routines *f, element *r, const element *a, const element *b)
{
    f->scalar.product(r->limb, a->limb, b->limb);
}

static inline void add(const eddsa_routines *f, element *r, const element *a, const element *b)
{
    f->scalar.sum(r->limb, a->limb, b->limb);
}

static inline void subtract(const eddsa_routines *f, element *r, const element *a, const element *b)
{
    f->scalar.difference(r->limb, a->limb, b->limb);
}

/* For a number below 2^m. */
static inline void from_residue(const eddsa_routines *f, element *r, const residue *a)
{
    if (f->scalar.radix == 64) {
        memcpy(r->limb, a->word, sizeof r->limb);
    } else {
        const prime_routines layout = scalar_layout(f);
        prime_write_limbs(&layout, r->limb, 1, a);
    }
}

static inline void to_residue(const eddsa_routines *f, residue *r, const element *a)
{
    if (f->scalar.radix == 64) {
        element wide = *a;

        wide.limb[f->scalar.limbs] = 0;
        mod_fold(field_of(f->curve), r, wide.limb);
    } else {
        const prime_routines layout = scalar_layout(f);
        prime_read_limbs(&layout, r, a->limb, 1);
    }
}

#endif
