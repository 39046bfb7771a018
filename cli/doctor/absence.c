/* OpenSSL passes over most faults in silence, so we follow the file's settings ourselves. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/err.h>

#include "doctor.h"

void suggest_switching_on(void)
{
    FIX("try `kummer run -- PROGRAM`, or keep it with `kummer enable`");
}

/* Returns whether the fault lies with the module's file. */
static bool blame_module(const char *section, const char *module)
{
    const char *folder = getenv("OPENSSL_MODULES");
    char path[4096];

    if (module != NULL && module[0] == '/')
        snprintf(path, sizeof path, "%s", module);
    else
        snprintf(path, sizeof path, "%s/%s",
                 folder != NULL ? folder : OPENSSL_info(OPENSSL_INFO_MODULES_DIR),
                 module != NULL ? module : "kummer.so");
    void *handle = dlopen(path, RTLD_NOW);

    if (handle == NULL)
        PROBLEM("the module does not load: %s", dlerror());
    else if (dlsym(handle, "OSSL_provider_init") == NULL)
        PROBLEM("%s is not an OpenSSL provider", path);
    else
        return false;
    FIX("in [%s], set module = %s", section, own_module());
    return true;
}

/*
 * OpenSSL drops the errors of a provider that the configuration activates, but keeps those of one
 * that is only described there, and then loaded by name.
 */
static const char *reason_for_not_starting(const CONF *conf, const char *section)
{
    STACK_OF(CONF_VALUE) *values = NCONF_get_section(conf, section);
    CONF_VALUE *activate = sk_CONF_VALUE_delete_ptr(values, entry(conf, section, "activate"));

    CONF_modules_load(conf, NULL, CONF_MFLAGS_DEFAULT_SECTION);
    sk_CONF_VALUE_push(values, activate);
    ERR_clear_error();
    OSSL_PROVIDER_try_load(NULL, "kummer", 1);
    return first_openssl_reason("OpenSSL gives no reason");
}

void explain_absence(const CONF *conf)
{
    const char *section = provider_section(conf, start_of(conf), "kummer", 0);

    if (start_of(conf) == NULL) {
        PROBLEM("the configuration sets no openssl_conf above its first section");
        suggest_switching_on();
    } else if (section == NULL) {
        PROBLEM("the configuration's list of providers has no \"kummer\"");
        suggest_switching_on();
    } else if (NCONF_get_section(conf, section) == NULL) {
        PROBLEM("kummer's section, [%s], does not exist", section);
        suggest_switching_on();
    } else if (entry(conf, section, "activate") == NULL ||
               is_off(setting(conf, section, "activate"))) {
        PROBLEM("the provider is listed but not activated");
        FIX("in [%s], set activate = 1", section);
    } else if (!blame_module(section, setting(conf, section, "module"))) {
        PROBLEM("the provider did not start: %s", reason_for_not_starting(conf, section));
        FIX("check the settings in [%s]; `kummer key --help` lists the algorithms", section);
    }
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
