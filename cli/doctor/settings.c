/* Follows a configuration's sections as OpenSSL does. */
#include <string.h>
#include <strings.h>

#include "doctor.h"

static STACK_OF(CONF_VALUE) * entries(const CONF *conf, const char *section)
{
    return section != NULL ? NCONF_get_section(conf, section) : NULL;
}

/* Unlike NCONF_get_string(), this does not fall back on the default section. */
CONF_VALUE *entry(const CONF *conf, const char *section, const char *name)
{
    STACK_OF(CONF_VALUE) *values = entries(conf, section);

    for (int i = 0; i < sk_CONF_VALUE_num(values); i++)
        if (strcmp(sk_CONF_VALUE_value(values, i)->name, name) == 0)
            return sk_CONF_VALUE_value(values, i);
    return NULL;
}

const char *setting(const CONF *conf, const char *section, const char *name)
{
    const CONF_VALUE *found = entry(conf, section, name);

    return found != NULL ? found->value : NULL;
}

const char *module_section(const CONF *conf, const char *module)
{
    return setting(conf, setting(conf, "default", "openssl_conf"), module);
}

const char *provider_section(const CONF *conf, const char *provider)
{
    /* The second is the list that recipes/add-to-openssl.cnf adds. */
    static const char *const lists[] = {"providers", "providers.kummer"};

    for (size_t list = 0; list < COUNT(lists); list++) {
        STACK_OF(CONF_VALUE) *listed = entries(conf, module_section(conf, lists[list]));

        for (int i = 0; i < sk_CONF_VALUE_num(listed); i++) {
            const CONF_VALUE *one = sk_CONF_VALUE_value(listed, i);
            const char *identity = setting(conf, one->value, "identity");

            if (strcmp(identity != NULL ? identity : one->name, provider) == 0)
                return one->value;
        }
    }
    return NULL;
}

bool is_on(const char *value)
{
    static const char *const refusals[] = {"0", "n", "no", "false", "off"};

    for (size_t i = 0; value != NULL && i < COUNT(refusals); i++)
        if (strcasecmp(value, refusals[i]) == 0)
            return false;
    return value != NULL;
}

/* A provider can only ask for its settings by name, so it never learns of a misspelt one. */
void check_spelling(const CONF *conf, const char *section)
{
    static const char *const known[] = {"algorithms", "key_files", "code_points", "module",
                                        "activate",   "identity",  "soft_load"};
    STACK_OF(CONF_VALUE) *values = entries(conf, section);

    for (int i = 0; i < sk_CONF_VALUE_num(values); i++) {
        const char *name = sk_CONF_VALUE_value(values, i)->name;
        size_t match = 0;

        while (match < COUNT(known) && strcmp(name, known[match]) != 0)
            match++;
        if (match == COUNT(known)) {
            PROBLEM("\"%s\" in [%s] is not a setting, and has no effect", name, section);
            FIX("kummer's own settings are %s, %s and %s", known[0], known[1], known[2]);
        }
    }
}
