/* What the doctor's files offer one another. */
#ifndef DOCTOR_H
#define DOCTOR_H

#include <openssl/evp.h>
#include <openssl/provider.h>

#include "host/host.h"

/* doctor.c. Each prints one line of the report; a problem also makes the exit status 1. */
void say(const char *topic, const char *message, ...) __attribute__((format(printf, 2, 3)));
#define PROBLEM(...) say("problem", __VA_ARGS__)
#define WARNING(...) say("warning", __VA_ARGS__)
#define FIX(...) say("fix", __VA_ARGS__)
/* The provider that a fetch of this key type gets, or NULL. */
const char *provider_of(const char *name, const char *query);
/* The section that programs start from. */
const char *start_of(const CONF *conf);

/* absence.c: why the provider did not load, or does not heed a setting. */
void explain_absence(const CONF *conf);
void suggest_switching_on(void);
void check_spelling(const CONF *conf, const char *section);

/* policy.c: what adding the provider may have cost the host. */
const char *system_configuration(void);
void check_stated_policy(const CONF *conf, const char *file);
void compare_with_system(const survey *now, const char *file);

/* groups.c: whether TLS reaches our code, and keeps post-quantum exchange. */
void check_groups(const survey *now);

#endif
