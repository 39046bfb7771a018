/*
 * The host's OpenSSL configuration: what its text says, and what a program gets under it.
 * The command is short-lived, so the strings that these return are never freed.
 */
#ifndef HOST_H
#define HOST_H

#include <openssl/conf.h>

#include "cli.h"

/* settings.c. A NULL section has no entries, so that look-ups can be chained. */
STACK_OF(CONF_VALUE) * entries(const CONF *conf, const char *section);
CONF_VALUE *entry(const CONF *conf, const char *section, const char *name);
const char *setting(const CONF *conf, const char *section, const char *name);
/* The section that a program starts from. `key` is "openssl_conf", or "nodejs_conf" for Node. */
const char *first_section(const CONF *conf, const char *key);
/* The last section that `start` gives to one of OpenSSL's modules and that sets `name`, if any. */
const char *module_section(const CONF *conf, const char *start, const char *module,
                           const char *name);
/* A provider may be listed more than once, and the first that loads counts. `skip` passes some. */
const char *provider_section(const CONF *conf, const char *start, const char *provider, int skip);
bool is_off(const char *value);
/* Whether a property query has a clause about `provider`. */
bool names_a_provider(const char *properties);
/* Text that OpenSSL's parser reads as just this value. */
char *quoted(const char *value);
const char *read_configuration(const char *file);

typedef enum fact {
    /* The host's policy, on which kummer must have no effect. */
    LOAD_ERROR,
    FIPS_MODE,
    PROVIDERS,
    GENERATOR,
    DIGESTS,
    CIPHERS,
    KEY_TYPES,
    CLAIMED, /* those of our key types that a third provider serves, such as a token's */
    TLS_ERROR,
    MIN_PROTOCOL,
    MAX_PROTOCOL,
    MIN_DTLS,
    SECURITY_LEVEL,
    TLS_OPTIONS,
    CIPHER_SUITES,
    SIGNATURE_SCHEMES,
    GROUPS,
    KEY_SHARES,
    /* What kummer does. */
    OUR_NAME,
    DROP_IN,
    NEW_GROUPS, /* those of GROUPS that only kummer has */
    FACT_COUNT,
    POLICY_COUNT = OUR_NAME
} fact;

/* Each fact is text, which is empty for "no" or "none". A list has a space after each item. */
typedef struct survey {
    const char *of[FACT_COUNT];
} survey;

/* survey.c. OpenSSL cannot unload a configuration, so a child process loads this text. */
survey survey_of(const char *text, const char *key);
extern const char *const fact_names[POLICY_COUNT];
bool is_listed(const char *list, const char *item);

/* probe.c: that child. It is the subcommand PROBE, and writes the facts to PROBE_OUTPUT. */
#define PROBE "--probe"
#define PROBE_OUTPUT 3
int probe_command(int argc, char **argv);
/* A configuration may list our module under any name. */
bool is_ours(const OSSL_PROVIDER *provider);

#endif
