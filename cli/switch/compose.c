/*
 * Decides what to add to the host's configuration, and checks the result. OpenSSL runs the entries
 * of its first section in order. Ours come last, so the host's are in force even if ours fail.
 */
#include <string.h>
#include <unistd.h>

#include "switch.h"

#define PREFERENCE "?provider=kummer"

typedef struct plan {
    const CONF *conf;
    offer with;
    const char *prefix; /* of the names that we bring in */
    addition lines;
} plan;

/* Programs start from the section that the first names, and Node from that of the second. */
static const char *const keys[] = {"openssl_conf", "nodejs_conf"};

static const char *own_name(const plan *our, const char *word)
{
    return text_of("%s_%s", our->prefix, word);
}

/* `run` may be given its own work to add to. */
static const char *unused_prefix(const CONF *conf, const char *subcommand)
{
    const char *prefix = text_of("kummer_%s", subcommand);

    for (int number = 2; entries(conf, text_of("%s_providers", prefix)) != NULL; number++)
        prefix = text_of("kummer_%s%d", subcommand, number);
    return prefix;
}

static bool is_kernel_in_fips_mode(void)
{
    static const char flag[] = "/proc/sys/crypto/fips_enabled";

    return access(flag, R_OK) == 0 && read_file(flag, flag).bytes[0] == '1';
}

/* Why kummer cannot be added for the programs that start from this section, or NULL. */
static const char *obstacle(const CONF *conf, const char *start, const survey *host)
{
    if (*host->of[FIPS_MODE] != '\0')
        return "turns FIPS mode on, and kummer is not FIPS-approved";
    if (provider_section(conf, start, "fips", 0) != NULL)
        return "lists the FIPS provider, and kummer is not FIPS-approved";
    if (*host->of[LOAD_ERROR] != '\0')
        return text_of("does not load as it is: %s", host->of[LOAD_ERROR]);
    if (!is_listed(host->of[PROVIDERS], "default"))
        return "leaves out the default provider, which kummer needs";
    return NULL;
}

/* ---- A host that loads kummer already ---- */

static offer offer_in(const CONF *conf, const char *section)
{
    if (setting(conf, section, "algorithms") != NULL)
        return WITH_DROPIN;
    return is_off(setting(conf, section, "key_files")) ? WITH_TLS : WITH_ALL;
}

/* A line cannot be unsaid. But OpenSSL passes over a module that is missing. */
static void unload(plan *our, const char *start, const char *name)
{
    const char *section;

    for (int i = 0; (section = provider_section(our->conf, start, name, i)) != NULL; i++)
        add_setting(&our->lines, section, "module", "/dev/null/kummer.so");
}

/* ---- Our sections ---- */

/* `theirs` is the host's own section for kummer, or NULL. */
static void add_providers(plan *our, const char *name, const char *theirs)
{
    const char *list = own_name(our, "providers"), *section = own_name(our, "module");
    const char *code_points = setting(our->conf, theirs, "code_points");
    addition *lines = &our->lines;

    /* OpenSSL stops loading the default provider by itself once any provider is activated. */
    add_setting(lines, list, "default", own_name(our, "default"));
    add_setting(lines, own_name(our, "default"), "activate", "1");
    add_setting(lines, list, name, section);
    add_setting(lines, section, "module", quoted(own_module()));
    add_setting(lines, section, "activate", "1");
    if (our->with == WITH_DROPIN)
        add_setting(lines, section, "algorithms", "X25519, X448, Ed25519, Ed448");
    if (our->with == WITH_TLS)
        add_setting(lines, section, "key_files", "no");
    if (code_points != NULL)
        add_setting(lines, section, "code_points", quoted(code_points));
}

/*
 * Each default_properties replaces the one before. So ours refer to the host's, and never copy
 * them: a later edit, such as fips=yes, must count. A reference falls back on the default section,
 * and so outlives the line that it refers to.
 */
static void join_preference(plan *our, const char *start, const char *theirs, const char *section)
{
    const bool is_blank = *setting(our->conf, theirs, "default_properties") == '\0';
    const char *reference = reference_to(theirs, "default_properties");
    const char *joined = text_of(is_blank ? "%s " PREFERENCE : "%s, " PREFERENCE, reference);

    add_setting(&our->lines, "default", "default_properties", is_blank ? "" : "?kummer.none=yes");
    if (is_plain_name(theirs)) {
        add_setting(&our->lines, section, "default_properties", joined);
        add_setting(&our->lines, start, text_of("alg_section.%s", our->prefix), section);
    } else {
        add_setting(&our->lines, theirs, "default_properties", joined);
    }
}

static void add_preference(plan *our, const char *start, const char *key)
{
    const char *theirs = module_section(our->conf, start, "alg_section", "default_properties");
    const char *section = own_name(our, text_of("%s_properties", key));

    if (theirs != NULL) {
        if (!names_a_provider(setting(our->conf, theirs, "default_properties")))
            join_preference(our, start, theirs, section);
        return;
    }
    add_setting(&our->lines, section, "default_properties", PREFERENCE);
    add_setting(&our->lines, start, text_of("alg_section.%s", our->prefix), section);
    if (entries(our->conf, start) == NULL)
        return;
    /* The host's alg_section runs again after ours, in case it comes to have one with properties.
     */
    add_setting(&our->lines, "default", "alg_section", section);
    add_setting(&our->lines, start, text_of("alg_section.after_%s", our->prefix),
                reference_to(start, "alg_section"));
}

/* A host that names no section for Node has Node read none of its settings, and that stays so. */
static void add_for(plan *our, const char *key, const survey *host)
{
    const char *start = first_section(our->conf, key);

    if (start == NULL) {
        start = own_name(our, key);
        add_at_top(&our->lines, key, start);
    }
    if (our->with != WITH_ALL && *host->of[CLAIMED] == '\0')
        add_preference(our, start, key);
    add_setting(&our->lines, start, text_of("providers.%s", our->prefix),
                own_name(our, "providers"));
}

/* ---- The check ---- */

static void compare(const survey *host, const survey *result, const char *file)
{
    /* TLS settings that name one of our groups begin to work, as their author meant. */
    const bool names_our_group = *result->of[NEW_GROUPS] != '\0';
    const fact end = !names_our_group               ? POLICY_COUNT
                     : *host->of[TLS_ERROR] == '\0' ? GROUPS
                                                    : TLS_ERROR;

    for (fact each = 0; each < end; each++)
        if (strcmp(host->of[each], result->of[each]) != 0)
            fail("under %s, kummer would change %s from \"%s\" to \"%s\"", file, fact_names[each],
                 host->of[each], result->of[each]);
}

static void check(const char *text, offer with, const survey *host, const char *file)
{
    const survey result = survey_of(text, keys[0]);

    if (*result.of[OUR_NAME] == '\0')
        fail("under %s, OpenSSL does not load %s", file, own_module());
    compare(host, &result, file);
    if (with != WITH_ALL && *result.of[DROP_IN] == '\0')
        remark("%s has its own choice of provider. That stays, so the drop-in is not used", file);
}

/* Node's own section may have an obstacle that the first has not, and is then left alone. */
static void add_for_node(plan *our, const char *text, const char *file)
{
    const char *start = first_section(our->conf, keys[0]), *own = first_section(our->conf, keys[1]);

    if (own != NULL && start != NULL && strcmp(own, start) == 0)
        return;
    const survey before = survey_of(text, keys[1]);

    if (obstacle(our->conf, own, &before) == NULL) {
        add_for(our, keys[1], &before);
        const survey after = survey_of(with_lines(text, our->lines), keys[1]);

        compare(&before, &after, text_of("%s, for Node", file));
    }
}

const char *switched(const char *text, const char *file, offer with, const char *subcommand)
{
    const CONF *conf = parse_configuration(text, file);
    const char *start = first_section(conf, keys[0]);
    const survey host = survey_of(text, keys[0]);
    const char *reason = obstacle(conf, start, &host);
    const bool has_kummer = *host.of[OUR_NAME] != '\0';
    const bool lasts = strcmp(subcommand, "enable") == 0;
    const char *name = has_kummer ? host.of[OUR_NAME] : "kummer";
    const char *theirs = has_kummer ? provider_section(conf, start, name, 0) : NULL;
    plan our = {conf, with, unused_prefix(conf, subcommand), {.subcommand = subcommand}};

    if (is_kernel_in_fips_mode())
        fail("this machine is in FIPS mode, and kummer is not FIPS-approved");
    if (reason != NULL)
        fail("%s %s", file, reason);
    if (theirs != NULL && lasts)
        fail("%s loads kummer already, by [%s]: take that out first, or name another file with "
             "--config",
             file, theirs);

    add_comment(&our.lines, lasts ? "`kummer disable` removes each line that ends like this one:"
                                  : "Added to the host's configuration:");
    if (with == WITHOUT_KUMMER || (theirs != NULL && offer_in(conf, theirs) < with))
        unload(&our, start, name);
    if (with == WITHOUT_KUMMER)
        return with_lines(text, our.lines);
    add_providers(&our, name, theirs);
    add_for(&our, keys[0], &host);
    add_for_node(&our, text, file);
    const char *result = with_lines(text, our.lines);

    check(result, with, &host, file);
    return result;
}
