/* Opens the steps of a verification under a key seen once to ctypes. */
#include "algorithm.h"
#include "eddsa/verify.h"

#define PROBE(declaration)                                                                         \
    KUMMER_API declaration;                                                                        \
    declaration

static const eddsa_routines *routines_of(const char *scheme, size_t kernel)
{
    return kummer_find(scheme)->kernels[kernel].details;
}

/* As for two ladders, which not every build has. */
PROBE(void probe_shorten(const char *scheme, eddsa_fraction *fraction, const uint64_t *h))
{
    eddsa_routines routines = *routines_of(scheme, 0);

    routines.has_two_ladders = true;
    eddsa_fraction_vartime(&routines, fraction, h);
}

PROBE(kummer_status probe_check(const char *scheme, size_t kernel, const uint8_t *commitment,
                                const uint8_t *public_key, const eddsa_scalars *scalars))
{
    const eddsa_routines *routines = routines_of(scheme, kernel);
    eddsa_fraction h;

    eddsa_fraction_vartime(routines, &h, scalars->h);
    return routines->check_by_ladders(public_key, commitment, scalars, &h);
}

PROBE(unsigned probe_verifications_before_preparing(const char *scheme))
{
    return kummer_verifications_before_preparing(kummer_find(scheme));
}
