/* What the doctor's files offer one another. */
#ifndef DOCTOR_H
#define DOCTOR_H

#include <openssl/conf.h>
#include <openssl/evp.h>
#include <openssl/provider.h>

#include "cli.h"

/* doctor.c. Each prints one line of the report; a problem also makes the exit status 1. */
void say(const char *topic, const char *message, ...) __attribute__((format(printf, 2, 3)));
#define PROBLEM(...) say("problem", __VA_ARGS__)
#define WARNING(...) say("warning", __VA_ARGS__)
#define FIX(...) say("fix", __VA_ARGS__)
/* The provider that a fetch of this key type gets, or NULL. */
const char *provider_of(const char *name, const char *query);

/* settings.c. A NULL section has no entries, so that look-ups can be chained. */
CONF_VALUE *entry(const CONF *conf, const char *section, const char *name);
const char *setting(const CONF *conf, const char *section, const char *name);
/* The section of one of OpenSSL's modules, such as "alg_section". */
const char *module_section(const CONF *conf, const char *module);
const char *provider_section(const CONF *conf, const char *provider);
bool is_on(const char *value);
void check_spelling(const CONF *conf, const char *section);

/* absence.c: why the provider did not load. */
void explain_absence(const CONF *conf);
void suggest_own_file(void);

/* policy.c: what adding the provider may have cost the host. */
void check_policy(const CONF *conf, const char *file);

#endif
