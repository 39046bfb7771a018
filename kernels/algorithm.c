/* What kummer.h tells about the library and its algorithms. */
#include "algorithm.h"

#include <strings.h>

#define ADDRESS(symbol, name, oid) &kummer_##symbol,
static const kummer_algorithm *const algorithms[] = {KUMMER_ALGORITHMS(ADDRESS)};

#define TEXT(number) #number
#define DOTTED(major, minor, patch) TEXT(major) "." TEXT(minor) "." TEXT(patch)

const char *kummer_version(void)
{
    return DOTTED(KUMMER_VERSION_MAJOR, KUMMER_VERSION_MINOR, KUMMER_VERSION_PATCH);
}

const char *kummer_status_text(kummer_status status)
{
    switch (status) {
    case KUMMER_OK:
        return "success";
    case KUMMER_WRONG_ALGORITHM:
        return "there is no algorithm, or it does not have this operation";
    case KUMMER_NOT_CANONICAL:
        return "the point is not fully reduced, or has unused bits set";
    case KUMMER_NOT_ON_CURVE:
        return "the point is not on the curve";
    case KUMMER_SMALL_ORDER:
        return "the point has small order, or lies outside the prime-order subgroup";
    case KUMMER_NEUTRAL_RESULT:
        return "the result is the neutral point";
    case KUMMER_BAD_SIGNATURE:
        return "the signature does not verify";
    case KUMMER_HASH_FAILED:
        return "the hash function failed";
    case KUMMER_BAD_DOMAIN:
        return "the context is longer than 255 bytes, or the prehash is not 64";
    case KUMMER_FAULT:
        return "the library's arithmetic failed its own check";
    }
    return "unknown status";
}

const kummer_algorithm *kummer_algorithm_at(size_t index)
{
    return index < sizeof algorithms / sizeof algorithms[0] ? algorithms[index] : NULL;
}

const kummer_algorithm *kummer_find(const char *name)
{
    for (size_t i = 0; name != NULL && kummer_algorithm_at(i) != NULL; i++)
        if (strcasecmp(name, algorithms[i]->name) == 0)
            return algorithms[i];
    return NULL;
}

const char *kummer_name(const kummer_algorithm *algorithm)
{
    return algorithm != NULL ? algorithm->name : NULL;
}

size_t kummer_private_size(const kummer_algorithm *algorithm)
{
    return algorithm != NULL ? algorithm->private_size : 0;
}

size_t kummer_public_size(const kummer_algorithm *algorithm)
{
    return algorithm != NULL ? algorithm->public_size : 0;
}

size_t kummer_signature_size(const kummer_algorithm *algorithm)
{
    return algorithm != NULL ? algorithm->signature_size : 0;
}

const char *kummer_hash_name(const kummer_algorithm *scheme)
{
    return kummer_signature_size(scheme) != 0 ? scheme->digest : NULL;
}

size_t kummer_hash_size(const kummer_algorithm *scheme)
{
    return scheme != NULL ? scheme->hash_size : 0;
}
