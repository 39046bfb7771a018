/* Loads OPENSSL_CONF as any program would, and writes down what that program gets. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/provider.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>

#include "host.h"

static const char *facts[FACT_COUNT];

static void list(fact which, const char *item)
{
    facts[which] = text_of("%s%s ", facts[which], item);
}

bool is_ours(const OSSL_PROVIDER *provider)
{
    const char *name = "";
    OSSL_PARAM wanted[] = {OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_NAME, &name, 0), OSSL_PARAM_END};

    return OSSL_PROVIDER_get_params(provider, wanted) && strcmp(name, "kummer") == 0;
}

/* ---- Providers and algorithms ---- */

static int note_provider(OSSL_PROVIDER *provider, void *names)
{
    if (is_ours(provider))
        facts[OUR_NAME] = OSSL_PROVIDER_get0_name(provider);
    else
        sk_OPENSSL_CSTRING_push(names, OSSL_PROVIDER_get0_name(provider));
    return 1;
}

static int by_name(const char *const *a, const char *const *b)
{
    return strcmp(*a, *b);
}

static void note_providers(void)
{
    STACK_OF(OPENSSL_CSTRING) *names = sk_OPENSSL_CSTRING_new(by_name);

    OSSL_PROVIDER_do_all(NULL, note_provider, names);
    sk_OPENSSL_CSTRING_sort(names);
    for (int i = 0; i < sk_OPENSSL_CSTRING_num(names); i++)
        list(PROVIDERS, sk_OPENSSL_CSTRING_value(names, i));
}

/* Which algorithms a plain fetch finds, and whose they are. A sum does not depend on the order. */
typedef struct census {
    unsigned count, sum;
} census;

static void count(census *all, const char *name, const OSSL_PROVIDER *provider)
{
    all->count++;
    all->sum += OPENSSL_LH_strhash(text_of("%s %s", name, OSSL_PROVIDER_get0_name(provider)));
}

static void count_digest(EVP_MD *offered, void *all)
{
    const EVP_MD *found = EVP_MD_fetch(NULL, EVP_MD_get0_name(offered), NULL);

    if (found != NULL)
        count(all, EVP_MD_get0_name(offered), EVP_MD_get0_provider(found));
}

static void count_cipher(EVP_CIPHER *offered, void *all)
{
    const EVP_CIPHER *found = EVP_CIPHER_fetch(NULL, EVP_CIPHER_get0_name(offered), NULL);

    if (found != NULL)
        count(all, EVP_CIPHER_get0_name(offered), EVP_CIPHER_get0_provider(found));
}

static void count_key_type(EVP_KEYMGMT *offered, void *all)
{
    const char *name = EVP_KEYMGMT_get0_name(offered);
    const EVP_KEYMGMT *found = EVP_KEYMGMT_fetch(NULL, name, NULL);

    if (found == NULL)
        return;
    const OSSL_PROVIDER *server = EVP_KEYMGMT_get0_provider(found);

    if (is_ours(server)) {
        if (EVP_KEYMGMT_is_a(found, "X25519"))
            facts[DROP_IN] = "yes";
    } else if (kummer_find(name) == NULL) {
        count(all, name, server);
    }
}

static void note_claims(void)
{
    const kummer_algorithm *algorithm;

    for (size_t i = 0; (algorithm = kummer_algorithm_at(i)) != NULL; i++) {
        const EVP_KEYMGMT *found = EVP_KEYMGMT_fetch(NULL, kummer_name(algorithm), NULL);
        const OSSL_PROVIDER *server = found != NULL ? EVP_KEYMGMT_get0_provider(found) : NULL;

        if (server != NULL && !is_ours(server) &&
            strcmp(OSSL_PROVIDER_get0_name(server), "default") != 0)
            list(CLAIMED, kummer_name(algorithm));
    }
}

static void note_algorithms(void)
{
    census all[KEY_TYPES + 1] = {0};
    EVP_RAND_CTX *generator = RAND_get0_primary(NULL);

    if (generator != NULL)
        facts[GENERATOR] = EVP_RAND_get0_name(EVP_RAND_CTX_get0_rand(generator));
    EVP_MD_do_all_provided(NULL, count_digest, &all[DIGESTS]);
    EVP_CIPHER_do_all_provided(NULL, count_cipher, &all[CIPHERS]);
    EVP_KEYMGMT_do_all_provided(NULL, count_key_type, &all[KEY_TYPES]);
    for (fact kind = DIGESTS; kind <= KEY_TYPES; kind++)
        facts[kind] = text_of("%u (checksum %08x)", all[kind].count, all[kind].sum);
}

/* ---- TLS ---- */

static unsigned two_bytes(const uint8_t *at)
{
    return at[0] << 8U | at[1];
}

static bool is_new(const char *group)
{
    return EVP_KEYMGMT_fetch(NULL, group, "provider=kummer") != NULL &&
           EVP_KEYMGMT_fetch(NULL, group, "provider=default") == NULL;
}

/* Each of these extensions is a length of two bytes and a list (RFC 8446, section 4.2). */
static void note_extension(SSL *server, unsigned type, fact which)
{
    const uint8_t *bytes;
    size_t size;

    if (!SSL_client_hello_get0_ext(server, type, &bytes, &size))
        return;
    for (size_t at = 2; at + 2 <= size; at += 2) {
        const unsigned id = two_bytes(bytes + at);
        const char *group = SSL_group_to_name(server, (int)(TLSEXT_nid_unknown | id));

        if (which != SIGNATURE_SCHEMES && group != NULL)
            list(which, group);
        else if (id >> 8 != 0xFE) /* for private use, as our signature schemes are */
            list(which, text_of("%04x", id));
        if (which == GROUPS && group != NULL && is_new(group))
            list(NEW_GROUPS, group);
        if (which == KEY_SHARES)
            at += 2 + two_bytes(bytes + at + 2);
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is OpenSSL's */
static int note_hello(SSL *server, ossl_unused int *alert, ossl_unused void *argument)
{
    note_extension(server, TLSEXT_TYPE_signature_algorithms, SIGNATURE_SCHEMES);
    note_extension(server, TLSEXT_TYPE_supported_groups, GROUPS);
    note_extension(server, TLSEXT_TYPE_key_share, KEY_SHARES);
    return SSL_CLIENT_HELLO_RETRY;
}

static void send_hello(SSL_CTX *context)
{
    SSL *client = SSL_new(context), *server = SSL_new(context);
    BIO *there = BIO_new(BIO_s_mem());

    if (client == NULL || server == NULL || there == NULL)
        fail("cannot start a handshake");
    STACK_OF(SSL_CIPHER) *suites = SSL_get1_supported_ciphers(client);

    for (int i = 0; i < sk_SSL_CIPHER_num(suites); i++)
        list(CIPHER_SUITES, SSL_CIPHER_get_name(sk_SSL_CIPHER_value(suites, i)));
    SSL_CTX_set_client_hello_cb(context, note_hello, NULL);
    SSL_set_bio(client, BIO_new(BIO_s_mem()), there);
    SSL_set_bio(server, there, BIO_new(BIO_s_mem()));
    SSL_connect(client);
    SSL_accept(server);
}

static const char *protocol_name(long version)
{
    switch (version) {
    case 0:
        return "";
    case SSL3_VERSION:
        return "SSLv3";
    case DTLS1_VERSION:
        return "DTLSv1";
    case DTLS1_2_VERSION:
        return "DTLSv1.2";
    default:
        return text_of("TLSv1.%ld", version - TLS1_VERSION);
    }
}

static void note_tls(void)
{
    ERR_clear_error();
    SSL_CTX *tls = SSL_CTX_new(TLS_method());

    /* Early releases leave the error of a bad setting, drop the settings after it, and succeed. */
    facts[TLS_ERROR] = text_of("%s", first_openssl_reason(tls == NULL ? "unknown" : ""));
    SSL_CTX *dtls = SSL_CTX_new(DTLS_method());

    if (tls == NULL || dtls == NULL)
        return;
    facts[MIN_PROTOCOL] = protocol_name(SSL_CTX_get_min_proto_version(tls));
    facts[MAX_PROTOCOL] = protocol_name(SSL_CTX_get_max_proto_version(tls));
    facts[MIN_DTLS] = protocol_name(SSL_CTX_get_min_proto_version(dtls));
    facts[SECURITY_LEVEL] = text_of("%d", SSL_CTX_get_security_level(tls));
    facts[TLS_OPTIONS] =
        text_of("%#llx, verify mode %d", (unsigned long long)SSL_CTX_get_options(tls),
                SSL_CTX_get_verify_mode(tls));
    send_hello(tls);
}

int probe_command(int argc, char **argv)
{
    FILE *output = fdopen(PROBE_OUTPUT, "w");

    if (argc != 2 || output == NULL)
        fail("this is for the command's own use");
    for (fact each = 0; each < FACT_COUNT; each++)
        facts[each] = "";
    if (CONF_modules_load_file(NULL, argv[1], 0) <= 0)
        facts[LOAD_ERROR] = text_of("%s", first_openssl_reason("OpenSSL gives no reason"));
    if (EVP_default_properties_is_fips_enabled(NULL))
        facts[FIPS_MODE] = "on";
    note_providers();
    note_claims();
    note_algorithms();
    note_tls();
    for (fact each = 0; each < FACT_COUNT; each++)
        fwrite(facts[each], 1, strlen(facts[each]) + 1, output);
    _Exit(fclose(output) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}
