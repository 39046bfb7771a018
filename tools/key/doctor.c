/*
 * Loads the configuration as any program would, and reports the outcome. OpenSSL passes over most
 * faults in silence, so when the provider is missing we follow the file's settings ourselves.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include <openssl/conf.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/provider.h>
#include <openssl/rand.h>

#include "tool.h"

static bool healthy = true;

__attribute__((format(printf, 2, 3))) static void say(const char *topic, const char *message, ...)
{
    va_list arguments;

    printf("%-15s", topic);
    va_start(arguments, message);
    vprintf(message, arguments);
    va_end(arguments);
    putchar('\n');
}

#define PROBLEM(...) (healthy = false, say("problem", __VA_ARGS__))
#define FIX(...) say("fix", __VA_ARGS__)

static void suggest_own_file(void)
{
    FIX("export OPENSSL_CONF='%s'", own_configuration());
    say("", "or add the provider to your own file, as `man 7 kummer` shows");
}

/* Unlike NCONF_get_string(), this does not fall back on the default section. */
static CONF_VALUE *entry(const CONF *conf, const char *section, const char *name)
{
    STACK_OF(CONF_VALUE) *values = section != NULL ? NCONF_get_section(conf, section) : NULL;

    for (int i = 0; i < sk_CONF_VALUE_num(values); i++)
        if (strcmp(sk_CONF_VALUE_value(values, i)->name, name) == 0)
            return sk_CONF_VALUE_value(values, i);
    return NULL;
}

static const char *setting(const CONF *conf, const char *section, const char *name)
{
    const CONF_VALUE *found = entry(conf, section, name);

    return found != NULL ? found->value : NULL;
}

static const char *our_section(const CONF *conf)
{
    const char *list = setting(conf, setting(conf, "default", "openssl_conf"), "providers");

    return setting(conf, list, "kummer");
}

static bool is_activated(const char *value)
{
    static const char *const refusals[] = {"0", "no", "false", "off"};

    for (size_t i = 0; value != NULL && i < sizeof refusals / sizeof refusals[0]; i++)
        if (strcasecmp(value, refusals[i]) == 0)
            return false;
    return value != NULL;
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

static void explain_absence(const CONF *conf)
{
    const char *section = our_section(conf);

    if (setting(conf, "default", "openssl_conf") == NULL) {
        PROBLEM("the configuration sets no openssl_conf above its first section");
        suggest_own_file();
    } else if (section == NULL) {
        PROBLEM("the configuration's list of providers has no \"kummer\"");
        suggest_own_file();
    } else if (NCONF_get_section(conf, section) == NULL) {
        PROBLEM("kummer's section, [%s], does not exist", section);
        suggest_own_file();
    } else if (!is_activated(setting(conf, section, "activate"))) {
        PROBLEM("the provider is listed but not activated");
        FIX("in [%s], set activate = 1", section);
    } else if (!blame_module(section, setting(conf, section, "module"))) {
        PROBLEM("the provider did not start: %s", reason_for_not_starting(conf, section));
        FIX("check the settings in [%s]; `kummer-key --help` lists the algorithms", section);
    }
}

/* The provider that a fetch of this key type gets, or NULL. */
static const char *provider_of(const char *name, const char *query)
{
    EVP_KEYMGMT *type = EVP_KEYMGMT_fetch(NULL, name, query);
    const char *provider = type ? OSSL_PROVIDER_get0_name(EVP_KEYMGMT_get0_provider(type)) : NULL;

    EVP_KEYMGMT_free(type);
    return provider;
}

static void describe(const OSSL_PROVIDER *provider)
{
    const char *version = "", *build = "", *backend;
    OSSL_PARAM wanted[] = {OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_VERSION, &version, 0),
                           OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, &build, 0),
                           OSSL_PARAM_END};
    const char *ceiling = getenv("KUMMER_BACKEND");
    const kummer_algorithm *algorithm;
    size_t known = 0, offered = 0;

    if (!OSSL_PROVIDER_get_params(provider, wanted) || !(backend = strstr(build, "backend=")))
        fail("the provider does not describe itself");
    backend += strlen("backend=");
    say("provider", "kummer %s loads", version);
    say("backend", "%.*s%s%s", (int)strcspn(backend, " ,;)"), backend,
        ceiling != NULL ? ", under KUMMER_BACKEND=" : "", ceiling != NULL ? ceiling : "");
    for (; (algorithm = kummer_algorithm_at(known)) != NULL; known++)
        offered += provider_of(kummer_name(algorithm), "provider=kummer") != NULL;
    say("algorithms", "%zu of %zu", offered, known);
}

static int find_ours(OSSL_PROVIDER *provider, void *found)
{
    const char *build = "";
    OSSL_PARAM wanted[] = {OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, &build, 0),
                           OSSL_PARAM_END};

    /* A configuration may list the module under any name. */
    if (OSSL_PROVIDER_get_params(provider, wanted) && strstr(build, "backend=") != NULL)
        *(OSSL_PROVIDER **)found = provider;
    return 1;
}

static void check_neighbours(const CONF *conf)
{
    const char *settings = setting(conf, setting(conf, "default", "openssl_conf"), "alg_section");
    const char *properties = setting(conf, settings, "default_properties");
    uint8_t byte;

    for (const char *const *name = (const char *[]){"X25519", "X448", NULL}; *name; name++) {
        const char *provider = provider_of(*name, NULL);

        say(*name, "served by %s", provider != NULL ? provider : "no provider");
    }
    if (RAND_bytes(&byte, 1) > 0)
        return;
    PROBLEM("OpenSSL has no random numbers, so it can make no key");
    if (properties != NULL && strstr(properties, "provider=kummer") != NULL &&
        strstr(properties, "?provider=kummer") == NULL)
        FIX("in [%s], write ?provider=kummer, with the question mark", settings);
    else
        FIX("list the default provider too, and set activate = 1 in its section");
}

static bool parse(CONF *conf, const char *file)
{
    long line = 0;

    if (access(file, R_OK) != 0) {
        PROBLEM("cannot read the configuration: %s", strerror(errno));
        suggest_own_file();
    } else if (NCONF_load(conf, file, &line) <= 0) {
        PROBLEM("OpenSSL ignores the whole configuration: %s",
                first_openssl_reason("it does not parse"));
        FIX("correct line %ld of it, or of a file that it includes", line);
    }
    return healthy;
}

bool doctor(void)
{
    char *file = CONF_get1_default_config_file();
    CONF *conf = NCONF_new(NULL);
    OSSL_PROVIDER *ours = NULL;

    if (file == NULL || conf == NULL)
        fail("cannot look for the configuration");
    say("OpenSSL", "%s", OpenSSL_version(OPENSSL_VERSION_STRING));
    say("configuration", "%s (%s)", file,
        getenv("OPENSSL_CONF") != NULL ? "from OPENSSL_CONF" : "OPENSSL_CONF is not set");
    if (parse(conf, file)) {
        const bool applied = CONF_modules_load(conf, NULL, CONF_MFLAGS_DEFAULT_SECTION) > 0;
        const char *load_error = first_openssl_reason("OpenSSL gives no reason");

        OSSL_PROVIDER_do_all(NULL, find_ours, &ours);
        if (ours != NULL)
            describe(ours);
        else
            explain_absence(conf);
        if (ours != NULL && !applied)
            PROBLEM("OpenSSL gave up on the rest of the configuration: %s", load_error);
        check_neighbours(conf);
    }
    NCONF_free(conf);
    OPENSSL_free(file);
    return healthy;
}
