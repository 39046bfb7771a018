/* Opens the stages of a verification under a key seen once to ctypes. */
#include "eddsa/curve.h"

#define PROBE(declaration)                                                                         \
    KUMMER_API declaration;                                                                        \
    declaration

static const eddsa_routines *routines_of(const char *scheme, size_t kernel)
{
    return kummer_find(scheme)->kernels[kernel].details;
}

PROBE(void probe_shorten(const char *scheme, eddsa_fraction *fraction, const residue *h))
{
    eddsa_shorten_vartime(routines_of(scheme, 0)->curve, fraction, h);
}

PROBE(eddsa_verdict probe_check(const char *scheme, size_t kernel, const uint8_t *commitment,
                                const uint8_t *public_key, const residue *s, const residue *h))
{
    return eddsa_check_by_ladders_vartime(routines_of(scheme, kernel), commitment, public_key, s,
                                          h);
}

PROBE(unsigned probe_verifications_before_preparing(const char *scheme))
{
    return kummer_verifications_before_preparing(kummer_find(scheme));
}
