/*
 * Jobs for whole TLS 1.3 handshakes, in memory, and for loading a certificate and its key: what a
 * configuration file gains and costs in a program that knows nothing of it.
 */
#include <stdlib.h>

#include <openssl/pem.h>
#include <openssl/provider.h>

#include "bench.h"
#include "timing/handshake.h"

static struct configuration {
    const char *name;
    const char *file;
    bool has_new_groups, has_new_keys;
    OSSL_LIB_CTX *library;
} configurations[] = {
    {"openssl", NULL, false, false, NULL},
    {DROPIN, "conf/" DROPIN, false, false, NULL},
    {"kummer-tls.cnf", "conf/kummer-tls.cnf", true, false, NULL},
    {"kummer.cnf", "conf/kummer.cnf", true, true, NULL},
    {BASELINE, "conf/" DROPIN, false, false, NULL},
};
/* The last counts only once it has a folder. */
static struct configuration *configurations_end =
    configurations + sizeof configurations / sizeof configurations[0] - 1;

static OSSL_LIB_CTX *configured_by(const char *path)
{
    OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();

    /* Our files include the system's, but OpenSSL alone is timed with none. */
    setenv("KUMMER_SYSTEM_CONF", "/dev/null", 1);
    /* OpenSSL would pass over a missing module, and we would time its own code. */
    if (!OSSL_LIB_CTX_load_config(library, path) || !OSSL_PROVIDER_available(library, "kummer"))
        fail("%s does not load the provider", path);
    return library;
}

void add_baseline_configuration(const char *folder)
{
    configurations_end->library = configured_by(path_in(folder, configurations_end->file));
    configurations_end++;
}

static OSSL_LIB_CTX *library_of(struct configuration *configuration)
{
    if (configuration->library == NULL)
        configuration->library = configuration->file == NULL
                                     ? openssl_library()
                                     : configured_by(beside_program(configuration->file));
    return configuration->library;
}

static bool is_new(const char *name)
{
    const kummer_algorithm *algorithm = kummer_find(name);

    return algorithm != NULL ? !algorithm->standard : find_name(hybrid_names, name) != NULL;
}

static endpoints *new_endpoints(OSSL_LIB_CTX *library, const char *group, const char *key_type)
{
    endpoints *ends = allocate(sizeof *ends);
    credentials server = {.key = generate_key(library, key_type)};

    if ((server.certificate = self_signed(library, server.key)) == NULL ||
        !open_endpoints(ends, library, &server))
        fail("this OpenSSL cannot authenticate TLS with %s", key_type);
    for (int side = CLIENT; side < SIDES; side++)
        REQUIRE(SSL_CTX_set_min_proto_version(ends->contexts[side], TLS1_3_VERSION));
    if (!set_groups(ends, group))
        fail("this OpenSSL has no TLS group %s", group);
    return ends;
}

void add_handshake_jobs(job_list *list, const selection *wanted, const char *group,
                        const char *key_type)
{
    static const char *const operations[] = {"tls-client", "tls-server", "tls-both"};

    for (struct configuration *each = configurations; each < configurations_end; each++) {
        if (!listed(wanted->configurations, each->name) ||
            (!each->has_new_groups && is_new(group)) || (!each->has_new_keys && is_new(key_type)))
            continue;
        endpoints *s = new_endpoints(library_of(each), group, key_type);

        for (int side = CLIENT; side <= SIDES; side++)
            if (listed(wanted->operations, operations[side]))
                add_job(list, (job){.algorithm = group,
                                    .operation = operations[side],
                                    .code = each->name,
                                    .run = run_handshake,
                                    .state = s,
                                    .stopwatch = side < SIDES ? &s->spent[side] : NULL});
    }
}

typedef struct files {
    OSSL_LIB_CTX *library;
    BIO *certificate_pem, *key_pem;
} files;

static BIO *reader_of(BIO *memory)
{
    char *text;
    const long size = BIO_get_mem_data(memory, &text);

    return BIO_new_mem_buf(text, (int)size);
}

static bool load_certificate(void *opaque)
{
    const files *s = opaque;
    BIO *pem = reader_of(s->certificate_pem);
    X509 *certificate = X509_new_ex(s->library, NULL);
    bool done = PEM_read_bio_X509(pem, &certificate, NULL, NULL) != NULL &&
                X509_get0_pubkey(certificate) != NULL;

    X509_free(certificate);
    BIO_free(pem);
    return done;
}

static bool load_key(void *opaque)
{
    const files *s = opaque;
    BIO *pem = reader_of(s->key_pem);
    EVP_PKEY *key = PEM_read_bio_PrivateKey_ex(pem, NULL, NULL, NULL, s->library, NULL);
    bool done = key != NULL;

    EVP_PKEY_free(key);
    BIO_free(pem);
    return done;
}

void add_loading_jobs(job_list *list, const selection *wanted, const char *key_type)
{
    for (struct configuration *each = configurations; each < configurations_end; each++) {
        if (!listed(wanted->configurations, each->name) ||
            (!each->has_new_keys && is_new(key_type)))
            continue;
        files *s = allocate(sizeof *s);
        EVP_PKEY *key = generate_key(s->library = library_of(each), key_type);
        job row = {.algorithm = key_type, .code = each->name, .state = s};

        s->key_pem = BIO_new(BIO_s_mem());
        REQUIRE(PEM_write_bio_PrivateKey_ex(s->key_pem, key, NULL, NULL, 0, NULL, NULL, s->library,
                                            NULL));
        if (EVP_PKEY_can_sign(key)) {
            s->certificate_pem = BIO_new(BIO_s_mem());
            REQUIRE(PEM_write_bio_X509(s->certificate_pem, self_signed(s->library, key)));
            add_if_wanted(list, wanted, row, "load-cert", load_certificate);
        }
        add_if_wanted(list, wanted, row, "load-key", load_key);
    }
}
