/* The groups and signature schemes that we tell libssl about. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/params.h>
#include <openssl/prov_ssl.h>

#include "provider.h"

#define NO_LIMIT 0
#define NEVER (-1)

typedef struct tls_group {
    const char *name;
    unsigned id;
    unsigned security_bits;
    unsigned is_kem;
    bool standard;
} tls_group;

static OSSL_PARAM text(const char *name, const char *value)
{
    return OSSL_PARAM_construct_utf8_string(name, (char *)value, 0);
}

/*
 * Up to 3.4 libssl keeps only the entry of the provider that serves a group's keys. So X25519 and
 * X448 are described exactly as the default provider describes them, in lower case and from TLS
 * and DTLS 1.0. The new groups cannot work before TLS 1.3.
 */
static bool describe_group_as(const char *name, tls_group group, OSSL_CALLBACK *callback,
                              void *argument)
{
    int min_tls = group.standard ? TLS1_VERSION : TLS1_3_VERSION;
    int max_tls = NO_LIMIT;
    int min_dtls = group.standard ? DTLS1_VERSION : NEVER;
    int max_dtls = group.standard ? NO_LIMIT : NEVER;
    char tls_name[64];

    OPENSSL_strlcpy(tls_name, name, sizeof tls_name);
    if (group.standard)
        tls_name[0] = (char)tolower((unsigned char)tls_name[0]);

    const OSSL_PARAM params[] = {
        text(OSSL_CAPABILITY_TLS_GROUP_NAME, tls_name),
        text(OSSL_CAPABILITY_TLS_GROUP_NAME_INTERNAL, group.name),
        text(OSSL_CAPABILITY_TLS_GROUP_ALG, group.name),
        OSSL_PARAM_uint(OSSL_CAPABILITY_TLS_GROUP_ID, &group.id),
        OSSL_PARAM_uint(OSSL_CAPABILITY_TLS_GROUP_SECURITY_BITS, &group.security_bits),
        OSSL_PARAM_uint(OSSL_CAPABILITY_TLS_GROUP_IS_KEM, &group.is_kem),
        OSSL_PARAM_int(OSSL_CAPABILITY_TLS_GROUP_MIN_TLS, &min_tls),
        OSSL_PARAM_int(OSSL_CAPABILITY_TLS_GROUP_MAX_TLS, &max_tls),
        OSSL_PARAM_int(OSSL_CAPABILITY_TLS_GROUP_MIN_DTLS, &min_dtls),
        OSSL_PARAM_int(OSSL_CAPABILITY_TLS_GROUP_MAX_DTLS, &max_dtls),
        OSSL_PARAM_END,
    };
    return callback(params, argument) > 0;
}

static bool describe_group(const kp_host *host, tls_group group, OSSL_CALLBACK *callback,
                           void *argument)
{
    /*
     * How the recipes' lists of groups begin. From 3.5 it is four groups, the hybrids first. An
     * earlier libssl takes it for one name, and from 3.3 without its first "?". With these names
     * for KL2519, one list is right on every release.
     */
    static const char recipes[] = "?KL2519MLKEM768/X25519MLKEM768/SecP256r1MLKEM768/?KL2519";

    return describe_group_as(group.name, group, callback, argument) &&
           (host->release >= KP_RELEASE(3, 5) || strcmp(group.name, "KL2519") != 0 ||
            (describe_group_as(recipes, group, callback, argument) &&
             describe_group_as(recipes + 1, group, callback, argument)));
}

static bool describe_groups(kp_host *host, const kp_settings *settings, OSSL_CALLBACK *callback,
                            void *argument)
{
    bool ok = true;

    for (size_t i = 0; ok && i < KP_TYPE_COUNT; i++) {
        const kummer_algorithm *row = kummer_algorithm_at(i);
        tls_group group = {row->name, settings->code_points[i], (unsigned)row->security_bits, 0,
                           row->standard};

        if (settings->offered[i] && row->signature_size == 0)
            ok = describe_group(host, group, callback, argument);
    }
    for (size_t i = 0; ok && i < KP_HYBRID_COUNT; i++) {
        const kp_hybrid *row = &kp_hybrids[i];
        tls_group group = {row->name, settings->code_points[KP_TYPE_COUNT + i],
                           (unsigned)row->security_bits, 1, false};

        if (settings->offered[KP_TYPE_COUNT + i] && kp_hybrid_is_usable(host, row))
            ok = describe_group(host, group, callback, argument);
    }
    return ok;
}

static bool describe_scheme(const kummer_algorithm *scheme, unsigned id, OSSL_CALLBACK *callback,
                            void *argument)
{
    unsigned security_bits = (unsigned)scheme->security_bits;
    int min_tls = TLS1_3_VERSION;
    int max_tls = NO_LIMIT;
    const OSSL_PARAM params[] = {
        text(OSSL_CAPABILITY_TLS_SIGALG_IANA_NAME, scheme->tls_name),
        text(OSSL_CAPABILITY_TLS_SIGALG_NAME, scheme->name),
        text(OSSL_CAPABILITY_TLS_SIGALG_OID, scheme->oid),
        OSSL_PARAM_uint(OSSL_CAPABILITY_TLS_SIGALG_CODE_POINT, &id),
        OSSL_PARAM_uint(OSSL_CAPABILITY_TLS_SIGALG_SECURITY_BITS, &security_bits),
        OSSL_PARAM_int(OSSL_CAPABILITY_TLS_SIGALG_MIN_TLS, &min_tls),
        OSSL_PARAM_int(OSSL_CAPABILITY_TLS_SIGALG_MAX_TLS, &max_tls),
        OSSL_PARAM_END,
    };

    return callback(params, argument) > 0;
}

static bool describe_schemes(const kp_settings *settings, OSSL_CALLBACK *callback, void *argument)
{
    bool ok = true;

    for (size_t i = 0; ok && i < KP_TYPE_COUNT; i++)
        if (settings->offered[i] && kummer_algorithm_at(i)->signature_size != 0 &&
            !kummer_algorithm_at(i)->standard)
            ok = describe_scheme(kummer_algorithm_at(i), settings->code_points[i], callback,
                                 argument);
    return ok;
}

bool kp_describe_capability(kp_host *host, const kp_settings *settings, const char *capability,
                            OSSL_CALLBACK *callback, void *argument)
{
    if (strcasecmp(capability, "TLS-GROUP") == 0)
        return describe_groups(host, settings, callback, argument);
    if (strcasecmp(capability, "TLS-SIGALG") == 0)
        return describe_schemes(settings, callback, argument);
    return false;
}
