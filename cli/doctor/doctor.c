/* Loads the configuration as any program would, and reports the outcome. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <openssl/core_names.h>
#include <openssl/rand.h>

#include "doctor.h"

static bool healthy = true;

void say(const char *topic, const char *message, ...)
{
    va_list arguments;

    healthy = healthy && strcmp(topic, "problem") != 0;
    printf("%-15s", topic);
    va_start(arguments, message);
    vprintf(message, arguments);
    va_end(arguments);
    putchar('\n');
}

const char *provider_of(const char *name, const char *query)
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

static void list_standard_algorithms(void)
{
    static const char *const names[] = {"X25519", "X448", "Ed25519", "Ed448"};

    for (size_t i = 0; i < COUNT(names); i++) {
        const char *provider = provider_of(names[i], NULL);

        say(names[i], "served by %s", provider != NULL ? provider : "no provider");
    }
}

static bool serves_x25519(const OSSL_PROVIDER *ours, const char *query)
{
    const char *provider = provider_of("X25519", query);

    return provider != NULL && strcmp(provider, OSSL_PROVIDER_get0_name(ours)) == 0;
}

/* Which programs the drop-in misses, if the configuration is meant to be one. */
static void check_dropin(const CONF *conf, const OSSL_PROVIDER *ours)
{
    const char *properties = module_section(conf, "alg_section");

    if (ours == NULL)
        return;
    if (!serves_x25519(ours, NULL)) {
        if (module_section(conf, "alg_section.kummer") != NULL) {
            PROBLEM("the drop-in is not used, as your own default_properties win over its");
            FIX("in [%s], add ?kummer.dropin=yes to them, after a comma", properties);
        }
        return;
    }
    if (!serves_x25519(ours, "provider!=fips")) {
        WARNING("a program with its own query about providers, as stunnel, misses the drop-in");
        FIX("add ?kummer.dropin=yes to default_properties, after a comma");
    }
    if (setting(conf, "default", "nodejs_conf") == NULL) {
        WARNING("Node reads only the section that nodejs_conf names, and misses the drop-in");
        FIX("above the first section, set nodejs_conf = %s",
            setting(conf, "default", "openssl_conf"));
    }
}

static void check_random_numbers(const CONF *conf)
{
    const char *section = module_section(conf, "alg_section");
    const char *properties = setting(conf, section, "default_properties");
    const bool has_default = OSSL_PROVIDER_available(NULL, "default");
    uint8_t byte;

    if (RAND_bytes(&byte, 1) > 0)
        return;
    PROBLEM("OpenSSL has no random numbers, so it can make no key");
    if (has_default && properties != NULL && strstr(properties, "kummer") != NULL)
        FIX("in [%s], write ?provider=kummer, ?kummer.dropin=yes, with the question marks",
            section);
    else if (has_default && module_section(conf, "random") != NULL)
        FIX("check the generator that [%s] names", module_section(conf, "random"));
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

int doctor_command(ossl_unused int argc, ossl_unused char **argv)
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
        check_spelling(conf,
                       provider_section(conf, ours ? OSSL_PROVIDER_get0_name(ours) : "kummer"));
        if (ours != NULL && !applied)
            PROBLEM("OpenSSL gave up on the rest of the configuration: %s", load_error);
        list_standard_algorithms();
        if (ours != NULL)
            check_policy(conf, file);
        if (ours == NULL || !EVP_default_properties_is_fips_enabled(NULL)) {
            check_dropin(conf, ours);
            check_random_numbers(conf);
        }
    }
    NCONF_free(conf);
    OPENSSL_free(file);
    finish(healthy);
}
