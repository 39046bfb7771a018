/* Finds policy that the configuration states and OpenSSL does not apply, or that a list undoes. */
#include <regex.h>
#include <stdio.h>
#include <string.h>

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
        FIX("leave kummer out, or move its .include to the top so that your settings win");
    } else if (provider_section(conf, "fips") != NULL && OSSL_PROVIDER_available(NULL, "default")) {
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

            if (target != NULL && NCONF_get_section(conf, target) != NULL &&
                !is_named_at_the_top(conf, section)) {
                PROBLEM("%s in [%s] has no effect, as openssl_conf names another section",
                        modules[j], section);
                FIX("rename [%s] to [%s]", section, setting(conf, "default", "openssl_conf"));
            }
        }
    }
}

/* As after an upgrade of OpenSSL, with a list that was written for a release without hybrids. */
static void check_groups(const CONF *conf)
{
    const char *section = setting(conf, module_section(conf, "ssl_conf"), "system_default");
    const char *groups = setting(conf, section, "Groups");

    if (groups != NULL && provider_of("X25519MLKEM768", NULL) != NULL &&
        strstr(groups, "MLKEM") == NULL && strstr(groups, "DEFAULT") == NULL) {
        WARNING("Groups in [%s] has no hybrid, so post-quantum exchange is off", section);
        FIX("begin it with KL2519MLKEM768:X25519MLKEM768/");
    }
}

void check_policy(const CONF *conf, const char *file)
{
    STACK_OF(OPENSSL_CSTRING) *sections = NCONF_get_section_names(conf);

    check_fips(conf, sections, file);
    check_for_lost_settings(conf, sections);
    check_groups(conf);
    sk_OPENSSL_CSTRING_free(sections);
}
