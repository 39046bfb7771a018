/* Loads the configuration as any program would, and reports the outcome. */
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <openssl/core_names.h>
#include <openssl/err.h>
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

const char *start_of(const CONF *conf)
{
    return first_section(conf, "openssl_conf");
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
    if (is_ours(provider))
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

static const char *properties_section(const CONF *conf)
{
    return module_section(conf, start_of(conf), "alg_section", "default_properties");
}

/* Whether one of the first section's alg_section entries prefers kummer, be it the last or not. */
static bool is_meant_as_dropin(const CONF *conf)
{
    STACK_OF(CONF_VALUE) *modules = entries(conf, start_of(conf));

    for (int i = 0; i < sk_CONF_VALUE_num(modules); i++) {
        const char *query =
            setting(conf, sk_CONF_VALUE_value(modules, i)->value, "default_properties");

        if (query != NULL && strstr(query, "kummer") != NULL)
            return true;
    }
    return false;
}

static void check_dropin(const CONF *conf, const survey *now)
{
    const char *section = properties_section(conf);
    const char *properties = setting(conf, section, "default_properties");

    if (properties == NULL)
        return;
    if (strstr(properties, "kummer.dropin") != NULL) {
        WARNING("?kummer.dropin=yes beats a caller's ?provider=pkcs11, and has a token's key made "
                "in software");
        FIX("unless this file is for stunnel alone, take it out of [%s]", section);
    }
    if (*now->of[DROP_IN] != '\0') {
        if (first_section(conf, "nodejs_conf") == NULL) {
            WARNING("Node reads only the section that nodejs_conf names, and misses the drop-in");
            FIX("above the first section, set nodejs_conf = %s", start_of(conf));
        }
    } else if (names_a_provider(properties)) {
        say("drop-in", "not used, under default_properties = %s", properties);
    } else if (is_meant_as_dropin(conf)) {
        PROBLEM("the drop-in is not used, as your own default_properties win over its");
        FIX("`kummer run` and `kummer enable` join the two; or in [%s], add ?provider=kummer after "
            "a comma",
            section);
    }
}

static void check_random_numbers(const CONF *conf)
{
    const char *section = properties_section(conf);
    const char *properties = setting(conf, section, "default_properties");
    const char *generator = module_section(conf, start_of(conf), "random", NULL);
    const bool has_default = OSSL_PROVIDER_available(NULL, "default");
    uint8_t byte;

    if (RAND_bytes(&byte, 1) > 0)
        return;
    PROBLEM("OpenSSL has no random numbers, so it can make no key");
    if (has_default && properties != NULL && strstr(properties, "kummer") != NULL)
        FIX("in [%s], write ?provider=kummer, with the question mark", section);
    else if (has_default && generator != NULL)
        FIX("check the generator that [%s] names", generator);
    else
        FIX("list the default provider too, and set activate = 1 in its section");
}

/* OpenSSL carries on without such a file, and leaves only an error, "calling stat(FILE)". */
static void report_missing_includes(void)
{
    const char *details;

    while (ERR_peek_error() != 0 && ERR_GET_LIB(ERR_peek_error()) != ERR_LIB_CONF) {
        const unsigned long error = ERR_get_error_all(NULL, NULL, NULL, &details, NULL);
        const char *start = strchr(details, '(');

        if (ERR_GET_LIB(error) != ERR_LIB_SYS || start == NULL)
            continue;
        const char *end = strrchr(start, strstr(details, "fopen(") != NULL ? ',' : ')');
        const char *file =
            text_of("%.*s", end != NULL ? (int)(end - start - 1) : INT_MAX, start + 1);

        /* The shipped files include the system's, and a system need not have one. */
        if (ERR_GET_REASON(error) == ENOENT && strcmp(file, system_configuration()) == 0)
            continue;
        PROBLEM("OpenSSL passes over the .include of %s: %s", file,
                strerror(ERR_GET_REASON(error)));
        if (strstr(file, "/recipes/add-") != NULL)
            FIX("that recipe is gone: delete the line, and run `kummer enable`");
        else
            FIX("restore the file, or delete the line");
    }
}

static bool parse(CONF *conf, const char *file)
{
    long line = 0;

    if (access(file, R_OK) != 0) {
        PROBLEM("cannot read the configuration: %s", strerror(errno));
        FIX("correct OPENSSL_CONF, or create the file");
        return false;
    }
    const bool parsed = NCONF_load(conf, file, &line) > 0;

    report_missing_includes();
    if (!parsed) {
        PROBLEM("OpenSSL ignores the whole configuration: %s",
                first_openssl_reason("it does not parse"));
        FIX("correct line %ld of it, or of a file that it includes", line);
    }
    ERR_clear_error();
    return parsed;
}

static void examine(const CONF *conf, const char *file)
{
    const survey now = survey_of(read_configuration(file), "openssl_conf");
    OSSL_PROVIDER *ours = NULL;

    CONF_modules_load(conf, NULL, CONF_MFLAGS_DEFAULT_SECTION);
    OSSL_PROVIDER_do_all(NULL, find_ours, &ours);
    if (ours != NULL)
        describe(ours);
    else
        explain_absence(conf);
    check_spelling(conf, provider_section(conf, start_of(conf),
                                          ours ? OSSL_PROVIDER_get0_name(ours) : "kummer", 0));
    if (*now.of[LOAD_ERROR] != '\0')
        PROBLEM("OpenSSL gave up on the rest of the configuration: %s", now.of[LOAD_ERROR]);
    list_standard_algorithms();
    compare_with_system(&now, file);
    check_stated_policy(conf, file);
    if (*now.of[FIPS_MODE] != '\0')
        return;
    if (ours != NULL)
        check_dropin(conf, &now);
    check_random_numbers(conf);
    check_groups(&now);
}

int doctor_command(int argc, char **argv)
{
    const char *file = default_configuration();
    CONF *conf = NCONF_new(NULL);

    if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)) {
        puts("Usage: kummer doctor\n"
             "Loads OpenSSL's configuration as any program would. Says what runs on kummer and "
             "what\n"
             "does not, what policy was lost, and what to fix. A problem makes the exit status 1.\n"
             "\n"
             "To examine another file, set OPENSSL_CONF, or use `kummer run -- kummer doctor`.");
        finish(true);
    }
    if (argc > 1)
        fail("unexpected \"%s\"; see --help", argv[1]);
    if (conf == NULL)
        fail("out of memory");
    say("OpenSSL", "%s", OpenSSL_version(OPENSSL_VERSION_STRING));
    say("configuration", "%s (%s)", file,
        getenv("OPENSSL_CONF") != NULL ? "from OPENSSL_CONF" : "OPENSSL_CONF is not set");
    if (parse(conf, file))
        examine(conf, file);
    NCONF_free(conf);
    finish(healthy);
}
