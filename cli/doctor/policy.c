/* Finds policy that the configuration, or the system's, states and OpenSSL does not apply. */
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <openssl/x509.h>

#include "doctor.h"

/* A line that turns fips_mode on, or requires the property `fips` or `fips=yes`. */
#define GAP "[ \t\r\"']*"
#define ASKS_FOR_FIPS                                                                              \
    "^" GAP "(fips_mode" GAP "=" GAP "[yt]|default_properties" GAP "=([^#]*,)?" GAP "fips(" GAP    \
    "=" GAP "yes)?" GAP "(,|#|$))"

/* The text shows a value that a later line replaced; the sections show those of included files. */
static bool asks_for_fips(const CONF *conf, STACK_OF(OPENSSL_CSTRING) * sections, const char *file)
{
    FILE *text = fopen(file, "r");
    char line[1024];
    regex_t pattern;
    bool asks = false;

    if (text == NULL || regcomp(&pattern, ASKS_FOR_FIPS, REG_EXTENDED | REG_ICASE | REG_NEWLINE))
        fail("cannot search %s", file);
    while (!asks && fgets(line, sizeof line, text) != NULL)
        asks = regexec(&pattern, line, 0, NULL, 0) == 0;
    for (int i = 0; i < sk_OPENSSL_CSTRING_num(sections); i++) {
        STACK_OF(CONF_VALUE) *values =
            NCONF_get_section(conf, sk_OPENSSL_CSTRING_value(sections, i));

        for (int j = 0; !asks && j < sk_CONF_VALUE_num(values); j++) {
            const CONF_VALUE *one = sk_CONF_VALUE_value(values, j);

            snprintf(line, sizeof line, "%s = %s", one->name, one->value);
            asks = regexec(&pattern, line, 0, NULL, 0) == 0;
        }
    }
    regfree(&pattern);
    fclose(text);
    return asks;
}

static void check_fips(const CONF *conf, STACK_OF(OPENSSL_CSTRING) * sections, const char *file)
{
    if (EVP_default_properties_is_fips_enabled(NULL)) {
        PROBLEM("FIPS mode is on, and kummer is not FIPS-approved, so programs will not get it");
        FIX("leave kummer out of this configuration");
    } else if (asks_for_fips(conf, sections, file)) {
        PROBLEM("the configuration asks for FIPS mode, but another of its lines turns that off");
        FIX("leave kummer out, and keep one default_properties");
    } else if (provider_section(conf, start_of(conf), "fips", 0) != NULL &&
               OSSL_PROVIDER_available(NULL, "default")) {
        PROBLEM("the FIPS provider is listed, but nothing keeps programs to it");
        FIX("leave kummer and the default provider out, or set default_properties = fips=yes");
    }
}

/* As openssl_conf, nodejs_conf and their like do. */
static bool is_named_at_the_top(const CONF *conf, const char *section)
{
    STACK_OF(CONF_VALUE) *top = NCONF_get_section(conf, "default");

    for (int i = 0; i < sk_CONF_VALUE_num(top); i++)
        if (strcmp(sk_CONF_VALUE_value(top, i)->value, section) == 0)
            return true;
    return strcmp(section, "default") == 0;
}

static void check_for_lost_settings(const CONF *conf, STACK_OF(OPENSSL_CSTRING) * sections)
{
    static const char *const modules[] = {"ssl_conf", "alg_section", "providers", "random"};

    for (int i = 0; i < sk_OPENSSL_CSTRING_num(sections); i++) {
        const char *section = sk_OPENSSL_CSTRING_value(sections, i);

        for (size_t j = 0; j < COUNT(modules); j++) {
            const char *target = setting(conf, section, modules[j]);

            /* The recipes offer kummer_ssl to each of the sections that a system may start from. */
            if (entries(conf, target) != NULL && strcmp(target, "kummer_ssl") != 0 &&
                !is_named_at_the_top(conf, section)) {
                PROBLEM("%s in [%s] has no effect, as openssl_conf names another section",
                        modules[j], section);
                FIX("move it to [%s], or delete it", start_of(conf));
            }
        }
    }
}

void check_stated_policy(const CONF *conf, const char *file)
{
    STACK_OF(OPENSSL_CSTRING) *sections = NCONF_get_section_names(conf);

    check_fips(conf, sections, file);
    if (start_of(conf) != NULL)
        check_for_lost_settings(conf, sections);
    sk_OPENSSL_CSTRING_free(sections);
}

/* ---- OPENSSL_CONF replaces the system's file ---- */

const char *system_configuration(void)
{
    const char *chosen = getenv("KUMMER_SYSTEM_CONF");

    return chosen != NULL ? chosen : text_of("%s/openssl.cnf", X509_get_default_cert_area());
}

static bool lacks_an_item_of(const char *list, const char *other)
{
    for (const char *end; (end = strchr(other, ' ')) != NULL; other = end + 1)
        if (!is_listed(list, text_of("%.*s", (int)(end - other), other)))
            return true;
    return false;
}

/* Whether the change is plainly for the worse. Protocols and levels sort as their names do. */
static bool is_a_loss(fact which, const char *system, const char *now)
{
    switch (which) {
    case FIPS_MODE:
    case MIN_PROTOCOL:
    case MIN_DTLS:
    case SECURITY_LEVEL:
        return strcmp(now, system) < 0;
    case PROVIDERS:
        return lacks_an_item_of(now, system) ||
               (!is_listed(system, "default") && is_listed(now, "default"));
    default:
        return false;
    }
}

static const char *shown(const char *value)
{
    const int size = (int)strlen(value);

    return size == 0 ? "not set" : text_of("%.*s", size - (value[size - 1] == ' '), value);
}

/* Returns whether there was anything to report. */
static bool report_change(fact which, const char *system, const char *now)
{
    const bool lost = is_a_loss(which, system, now);
    const bool is_long = which == CIPHER_SUITES || which == SIGNATURE_SCHEMES;

    if (which == TLS_ERROR || strcmp(system, now) == 0 || (which == PROVIDERS && !lost))
        return false;
    say(lost ? "problem" : "warning", "the system's policy is lost: %s %s", fact_names[which],
        is_long ? "differs" : text_of("is %s, where the system has %s", shown(now), shown(system)));
    return true;
}

void compare_with_system(const survey *now, const char *file)
{
    const char *system_file = system_configuration();
    bool differs = false;

    if (strcmp(file, system_file) == 0 || access(system_file, R_OK) != 0)
        return;
    const survey system = survey_of(read_configuration(system_file), "openssl_conf");
    const survey bare = survey_of("", "openssl_conf");

    /* Only what the system's file itself brings about can be lost. */
    for (fact each = FIPS_MODE; each < POLICY_COUNT; each++)
        if (strcmp(system.of[each], bare.of[each]) != 0)
            differs |= report_change(each, system.of[each], now->of[each]);
    if (differs)
        FIX("to keep what %s says, unset OPENSSL_CONF and use `kummer run` or `kummer enable`",
            system_file);
}
