/* The order of a verification's steps, and the way round when the ladders do not decide. */
#include <string.h>

#include "verify.h"

static size_t point_words(const eddsa_routines *routines)
{
    return 4 * routines->limbs * routines->lanes;
}

APART void check_by_combs(const eddsa_routines *routines, kummer_status *verdicts,
                          const eddsa_scalars *scalars, const kummer_signed_message *items,
                          size_t count)
{
    _Alignas(64) uint64_t points[point_words(routines)];
    const uint64_t *tables[routines->lanes];
    size_t lane = 0;

    do
        tables[lane] = items[lane < count ? lane : 0].key->opaque;
    while (++lane < routines->lanes);
    eddsa_multiply_vartime(routines, points, scalars, tables);
    routines->compare(verdicts, points, items, count);
}

/* A lane with no signature, or a refused one, runs along on zeros. */
void eddsa_verify_batch_vartime(const kummer_kernel *kernel, kummer_status *statuses,
                                const kummer_signed_message *items, size_t count,
                                const kummer_hash *hash)
{
    const eddsa_routines *routines = kernel->details;
    eddsa_scalars scalars[routines->lanes];
    kummer_status verdicts[routines->lanes];
    bool any = false;

    memset(scalars, 0, sizeof scalars);
    for (size_t i = 0; i < count; i++) {
        statuses[i] = routines->read_scalars(&scalars[i], items[i].key->public_key,
                                             items[i].signature.bytes, items[i].message, hash);
        any |= statuses[i] == KUMMER_OK;
    }
    if (!any)
        return;
    check_by_combs(routines, verdicts, scalars, items, count);
    for (size_t i = 0; i < count; i++)
        if (statuses[i] == KUMMER_OK)
            statuses[i] = verdicts[i];
}

kummer_status eddsa_verify_vartime(const kummer_kernel *kernel, const kummer_verifying_key *key,
                                   const uint8_t *signature, kummer_span message,
                                   const kummer_hash *hash)
{
    const kummer_signed_message item = {key, {signature, key->scheme->signature_size}, message};
    kummer_status status;

    eddsa_verify_batch_vartime(kernel, &status, &item, 1, hash);
    return status;
}

APART kummer_status check_without_tables(const eddsa_routines *routines, const uint8_t *public_key,
                                         const uint8_t *signature, const eddsa_scalars *scalars)
{
    uint64_t key[4 * routines->words], point[point_words(routines)];
    kummer_status verdict;

    if (routines->decode(key, public_key) != KUMMER_OK)
        return KUMMER_BAD_SIGNATURE;
    eddsa_multiply_without_tables_vartime(routines, point, scalars, key);
    routines->compare(&verdict, point, &(kummer_signed_message){.signature.bytes = signature}, 1);
    return verdict;
}

kummer_status eddsa_verify_once_vartime(const kummer_kernel *kernel, const uint8_t *public_key,
                                        const uint8_t *signature, kummer_span message,
                                        const kummer_hash *hash)
{
    const eddsa_routines *routines = kernel->details;
    eddsa_scalars scalars;
    eddsa_fraction h;
    kummer_status status = routines->read_scalars(&scalars, public_key, signature, message, hash);

    if (status != KUMMER_OK)
        return status;
    eddsa_fraction_vartime(routines, &h, scalars.h);
    status = routines->check_by_ladders(public_key, signature, &scalars, &h);
    if (status == EDDSA_UNDECIDED)
        status = check_without_tables(routines, public_key, signature, &scalars);
    return status;
}
