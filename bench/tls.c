/*
 * Jobs for whole TLS 1.3 handshakes, in memory, and for loading a certificate and its key: what a
 * configuration file gains and costs in a program that knows nothing of it.
 */
#include <string.h>

#include <openssl/pem.h>
#include <openssl/provider.h>
#include <openssl/ssl.h>

#include "bench.h"

enum {
    CLIENT,
    SERVER,
    SIDES
};

typedef struct tls_state {
    OSSL_LIB_CTX *library;
    SSL_CTX *contexts[SIDES];
    double spent[SIDES];
    BIO *certificate_pem, *key_pem;
} tls_state;

static struct configuration {
    const char *name;
    const char *file;
    bool has_new_groups, has_new_keys;
    OSSL_LIB_CTX *library;
} configurations[] = {
    {"openssl", NULL, false, false, NULL},
    {"kummer-dropin.cnf", "conf/kummer-dropin.cnf", false, false, NULL},
    {"kummer-tls.cnf", "conf/kummer-tls.cnf", true, false, NULL},
    {"kummer.cnf", "conf/kummer.cnf", true, true, NULL},
};
#define CONFIGURATIONS_END (configurations + sizeof configurations / sizeof configurations[0])

static OSSL_LIB_CTX *library_of(struct configuration *configuration)
{
    if (configuration->library == NULL && configuration->file == NULL) {
        configuration->library = openssl_library();
    } else if (configuration->library == NULL) {
        configuration->library = OSSL_LIB_CTX_new();
        /* OpenSSL would pass over a missing module, and we would time its own code. */
        if (!OSSL_LIB_CTX_load_config(configuration->library,
                                      beside_program(configuration->file)) ||
            !OSSL_PROVIDER_available(configuration->library, "kummer"))
            fail("%s does not load the provider", configuration->file);
    }
    return configuration->library;
}

static bool is_new(const char *name)
{
    const kummer_algorithm *algorithm = kummer_find(name);

    return algorithm != NULL ? !algorithm->standard : find_name(hybrid_names, name) != NULL;
}

static X509 *self_signed(OSSL_LIB_CTX *library, EVP_PKEY *key)
{
    X509 *certificate = X509_new_ex(library, NULL);
    X509_NAME *name = X509_NAME_new();

    REQUIRE(certificate != NULL && name != NULL &&
            X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, (const uint8_t *)"localhost", -1,
                                       -1, 0) &&
            X509_set_subject_name(certificate, name) && X509_set_issuer_name(certificate, name) &&
            X509_gmtime_adj(X509_getm_notBefore(certificate), -60) &&
            X509_gmtime_adj(X509_getm_notAfter(certificate), 24L * 60 * 60) &&
            X509_set_pubkey(certificate, key) &&
            X509_sign(certificate, key, EVP_PKEY_is_a(key, "EC") ? EVP_sha256() : NULL));
    X509_NAME_free(name);
    return certificate;
}

/* With no session tickets, and a client that checks the certificate. */
static tls_state *new_endpoints(OSSL_LIB_CTX *library, const char *group, const char *key_type)
{
    tls_state *s = allocate(sizeof *s);
    EVP_PKEY *key = generate_key(library, key_type);
    X509 *certificate = self_signed(library, key);

    for (int side = CLIENT; side < SIDES; side++) {
        s->contexts[side] = SSL_CTX_new_ex(library, NULL, TLS_method());
        REQUIRE(s->contexts[side] != NULL &&
                SSL_CTX_set_min_proto_version(s->contexts[side], TLS1_3_VERSION));
        if (!SSL_CTX_set1_groups_list(s->contexts[side], group))
            fail("this OpenSSL has no TLS group %s", group);
    }
    if (!SSL_CTX_use_certificate(s->contexts[SERVER], certificate) ||
        !SSL_CTX_use_PrivateKey(s->contexts[SERVER], key))
        fail("this OpenSSL cannot authenticate TLS with %s", key_type);
    REQUIRE(SSL_CTX_set_num_tickets(s->contexts[SERVER], 0) &&
            X509_STORE_add_cert(SSL_CTX_get_cert_store(s->contexts[CLIENT]), certificate));
    SSL_CTX_set_verify(s->contexts[CLIENT], SSL_VERIFY_PEER, NULL);
    return s;
}

/* Charges the time since `*mark` to one side. */
static void charge(tls_state *s, int side, double *mark)
{
    const double time = now();

    s->spent[side] += time - *mark;
    *mark = time;
}

static bool handshake(void *opaque)
{
    tls_state *s = opaque;
    SSL *ends[SIDES];
    BIO *wires[SIDES];
    int finished = 0;

    REQUIRE(BIO_new_bio_pair(&wires[CLIENT], 0, &wires[SERVER], 0));
    double mark = now();

    for (int side = CLIENT; side < SIDES; side++) {
        ends[side] = SSL_new(s->contexts[side]);
        REQUIRE(ends[side] != NULL);
        SSL_set_bio(ends[side], wires[side], wires[side]);
        (side == CLIENT ? SSL_set_connect_state : SSL_set_accept_state)(ends[side]);
        charge(s, side, &mark);
    }
    /* Three flights and the reading of the last. A HelloRetryRequest would not finish. */
    for (int turn = 0; turn < 2 * SIDES; turn++) {
        finished += SSL_do_handshake(ends[turn % SIDES]) == 1;
        charge(s, turn % SIDES, &mark);
    }
    for (int side = CLIENT; side < SIDES; side++) {
        SSL_free(ends[side]);
        charge(s, side, &mark);
    }
    return finished == SIDES;
}

void add_handshake_jobs(job_list *list, const selection *wanted, const char *group,
                        const char *key_type)
{
    static const char *const operations[] = {"tls-client", "tls-server", "tls-both"};

    for (struct configuration *each = configurations; each < CONFIGURATIONS_END; each++) {
        if (!listed(wanted->configurations, each->name) ||
            (!each->has_new_groups && is_new(group)) || (!each->has_new_keys && is_new(key_type)))
            continue;
        tls_state *s = new_endpoints(library_of(each), group, key_type);

        for (int side = CLIENT; side <= SIDES; side++)
            if (listed(wanted->operations, operations[side]))
                add_job(list, (job){.algorithm = group,
                                    .operation = operations[side],
                                    .code = each->name,
                                    .run = handshake,
                                    .state = s,
                                    .stopwatch = side < SIDES ? &s->spent[side] : NULL});
    }
}

static BIO *reader_of(BIO *memory)
{
    char *text;
    const long size = BIO_get_mem_data(memory, &text);

    return BIO_new_mem_buf(text, (int)size);
}

static bool load_certificate(void *opaque)
{
    const tls_state *s = opaque;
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
    const tls_state *s = opaque;
    BIO *pem = reader_of(s->key_pem);
    EVP_PKEY *key = PEM_read_bio_PrivateKey_ex(pem, NULL, NULL, NULL, s->library, NULL);
    bool done = key != NULL;

    EVP_PKEY_free(key);
    BIO_free(pem);
    return done;
}

void add_loading_jobs(job_list *list, const selection *wanted, const char *key_type)
{
    for (struct configuration *each = configurations; each < CONFIGURATIONS_END; each++) {
        if (!listed(wanted->configurations, each->name) ||
            (!each->has_new_keys && is_new(key_type)))
            continue;
        tls_state *s = allocate(sizeof *s);
        EVP_PKEY *key = generate_key(s->library = library_of(each), key_type);
        job row = {.algorithm = key_type, .code = each->name, .state = s};

        s->certificate_pem = BIO_new(BIO_s_mem());
        s->key_pem = BIO_new(BIO_s_mem());
        REQUIRE(PEM_write_bio_X509(s->certificate_pem, self_signed(s->library, key)) &&
                PEM_write_bio_PrivateKey_ex(s->key_pem, key, NULL, NULL, 0, NULL, NULL, s->library,
                                            NULL));
        add_if_wanted(list, wanted, row, "load-cert", load_certificate);
        add_if_wanted(list, wanted, row, "load-key", load_key);
    }
}
