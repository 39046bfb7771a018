/* Follows a configuration's sections as OpenSSL does. */
#include <string.h>
#include <strings.h>

#include "host.h"

STACK_OF(CONF_VALUE) * entries(const CONF *conf, const char *section)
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

const char *first_section(const CONF *conf, const char *key)
{
    return setting(conf, "default", key);
}

/* OpenSSL runs a module once for each entry of its name, and ignores what follows a dot. */
static bool is_module(const CONF_VALUE *line, const char *module)
{
    const size_t size = strlen(module);

    return strncmp(line->name, module, size) == 0 &&
           (line->name[size] == '\0' || line->name[size] == '.');
}

const char *module_section(const CONF *conf, const char *start, const char *module,
                           const char *name)
{
    STACK_OF(CONF_VALUE) *modules = entries(conf, start);

    for (int i = sk_CONF_VALUE_num(modules) - 1; i >= 0; i--) {
        const CONF_VALUE *line = sk_CONF_VALUE_value(modules, i);

        if (is_module(line, module) && (name == NULL || entry(conf, line->value, name) != NULL))
            return line->value;
    }
    return NULL;
}

/* In a list of providers, it is what precedes a dot that OpenSSL ignores. */
static const char *identity_of(const CONF *conf, const CONF_VALUE *listed)
{
    const char *identity = setting(conf, listed->value, "identity");
    const char *dot = strchr(listed->name, '.');

    return identity != NULL ? identity : dot != NULL ? dot + 1 : listed->name;
}

const char *provider_section(const CONF *conf, const char *start, const char *provider, int skip)
{
    STACK_OF(CONF_VALUE) *modules = entries(conf, start);

    for (int i = 0; i < sk_CONF_VALUE_num(modules); i++) {
        const CONF_VALUE *line = sk_CONF_VALUE_value(modules, i);
        STACK_OF(CONF_VALUE) *list =
            entries(conf, is_module(line, "providers") ? line->value : NULL);

        for (int j = 0; j < sk_CONF_VALUE_num(list); j++)
            if (strcmp(identity_of(conf, sk_CONF_VALUE_value(list, j)), provider) == 0 &&
                skip-- == 0)
                return sk_CONF_VALUE_value(list, j)->value;
    }
    return NULL;
}

bool is_off(const char *value)
{
    static const char *const refusals[] = {"0", "n", "no", "false", "off"};

    for (size_t i = 0; value != NULL && i < COUNT(refusals); i++)
        if (strcasecmp(value, refusals[i]) == 0)
            return true;
    return false;
}

bool names_a_provider(const char *properties)
{
    static const char name[] = "provider";

    for (const char *at = properties; at != NULL; at = strchr(at, ',')) {
        at += strspn(at, ", \t?-");
        if (strcspn(at, " \t!=,") == strlen(name) && strncasecmp(at, name, strlen(name)) == 0)
            return true;
    }
    return false;
}

char *quoted(const char *value)
{
    char *text = "\"";

    if (strpbrk(value, "\r\n") != NULL)
        fail("a configuration cannot name \"%s\", which has a line break", value);
    for (; *value != '\0'; value++)
        text = text_of(strchr("\"\\", *value) != NULL ? "%s\\%c" : "%s%c", text, *value);
    return text_of("%s\"", text);
}

const char *read_configuration(const char *file)
{
    const kummer_span contents = read_file(file, file);
    const char *text = (const char *)contents.bytes;

    if (strchr(text, '\r') != NULL && strchr(text, '\n') == NULL)
        fail("%s ends its lines with CR alone, so OpenSSL reads it as one line", file);
    if (strlen(text) != contents.size)
        fail("%s has a zero byte, as UTF-16 does, and OpenSSL cannot read that", file);
    return text;
}
