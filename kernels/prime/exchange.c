/* Diffie-Hellman on the prime-field curves, one at a time and in batches. */
#include "operations.h"
#include "secret.h"

typedef residue element;
typedef prime_routines field_routines;

static void field_multiply(const prime_routines *routines, residue *r, const residue *a,
                           const residue *b)
{
    mod_mul(routines->curve->field, r, a, b);
}

/* R / a, where mod_mul()'s own form would want R^2 / a. So the quotients come out without an R. */
static void field_invert(const prime_routines *routines, residue *r, const residue *a)
{
    routines->divide(routines->curve->field, r, &routines->curve->field->one, a);
}

#include "shared_inversion.h"

void prime_divide_all(const prime_routines *routines, residue *x, const residue *z, size_t count)
{
    divide_all(routines, x, z, count);
}
