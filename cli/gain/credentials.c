/* A server's key and certificates: from the user's files, or made up. */
#include <stdlib.h>
#include <string.h>

#include <openssl/decoder.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include "gain.h"

static BIO *reader_of(kummer_span contents)
{
    return BIO_new_mem_buf(contents.bytes, (int)contents.size);
}

static bool is_pem(kummer_span contents)
{
    return memmem(contents.bytes, contents.size, "-----BEGIN ", strlen("-----BEGIN ")) != NULL;
}

/* PEM's reader passes over other text, and over blocks of other kinds. */
static STACK_OF(X509) * certificates_in(kummer_span contents, const char *name)
{
    STACK_OF(X509) *found = sk_X509_new_null();
    BIO *reader = reader_of(contents);
    const bool pem = is_pem(contents);
    X509 *next;

    while ((next = pem ? PEM_read_bio_X509_AUX(reader, NULL, NULL, NULL)
                       : d2i_X509_bio(reader, NULL)) != NULL)
        if (sk_X509_push(found, next) <= 0)
            fail("out of memory");
    BIO_free(reader);
    if (pem && ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE)
        fail("%s is damaged PEM", name);
    ERR_clear_error();
    if (sk_X509_num(found) <= 0)
        fail("%s holds no certificate, in DER or in PEM as ASCII or UTF-8; `openssl pkcs12` and "
             "`openssl pkcs7` unpack bundles",
             name);
    return found;
}

typedef enum password {
    NOT_NEEDED,
    NOT_GIVEN,
    GIVEN
} password;

/* OpenSSL asks at the terminal or, without one, reads standard input. */
static int ask_password(char *room, int size, int writing, void *outcome)
{
    const int length = PEM_def_callback(room, size, writing, NULL);

    *(password *)outcome = length < 0 ? NOT_GIVEN : GIVEN;
    return length;
}

static EVP_PKEY *decode_der_key(BIO *reader, password *asked)
{
    EVP_PKEY *key = NULL;
    OSSL_DECODER_CTX *decoder = OSSL_DECODER_CTX_new_for_pkey(
        &key, "DER", NULL, NULL, OSSL_KEYMGMT_SELECT_PRIVATE_KEY, NULL, NULL);

    if (decoder != NULL && OSSL_DECODER_CTX_set_pem_password_cb(decoder, ask_password, asked))
        OSSL_DECODER_from_bio(decoder, reader);
    OSSL_DECODER_CTX_free(decoder);
    return key;
}

static EVP_PKEY *key_in(kummer_span contents, const char *name)
{
    BIO *reader = reader_of(contents);
    password asked = NOT_NEEDED;
    EVP_PKEY *key = is_pem(contents) ? PEM_read_bio_PrivateKey(reader, NULL, ask_password, &asked)
                                     : decode_der_key(reader, &asked);

    BIO_free(reader);
    ERR_clear_error();
    if (key == NULL && asked == NOT_GIVEN)
        fail("the key in %s is encrypted, and no pass phrase was given", name);
    if (key == NULL && asked == GIVEN)
        fail("that pass phrase does not open the key in %s", name);
    if (key == NULL)
        fail("%s holds no private key, in PEM or DER, of a type that OpenSSL reads by itself; "
             "--key names the key's file",
             name);
    return key;
}

/* Chains are saved in either order, so the key says which certificate is the server's. */
static credentials pair_up(STACK_OF(X509) * certificates, EVP_PKEY *key)
{
    credentials paired = {.key = key, .chain = certificates};

    for (int i = 0; paired.certificate == NULL && i < sk_X509_num(certificates); i++)
        if (X509_check_private_key(sk_X509_value(certificates, i), key))
            paired.certificate = sk_X509_delete(certificates, i);
    ERR_clear_error();
    return paired;
}

static void forget(kummer_span contents)
{
    OPENSSL_cleanse((void *)contents.bytes, contents.size);
    free((void *)contents.bytes);
}

credentials read_credentials(const char *certificate_path, const char *key_path)
{
    kummer_span contents = read_file(certificate_path, certificate_path);
    STACK_OF(X509) *certificates = certificates_in(contents, certificate_path);

    /* One file is read once, as it may be a pipe. */
    if (strcmp(certificate_path, key_path) != 0) {
        forget(contents);
        contents = read_file(key_path, key_path);
    }
    const credentials paired = pair_up(certificates, key_in(contents, key_path));

    forget(contents);
    if (paired.certificate == NULL)
        fail("the key in %s does not match any certificate in %s", key_path, certificate_path);
    return paired;
}

credentials make_credentials(const char *type)
{
    credentials made = {0};

    if (strcmp(type, "RSA") == 0)
        made.key = EVP_RSA_gen(2048);
    else if (strcmp(type, "EC") == 0)
        made.key = EVP_PKEY_Q_keygen(NULL, NULL, type, "P-256");
    else
        made.key = EVP_PKEY_Q_keygen(NULL, NULL, type);
    if (made.key == NULL || (made.certificate = self_signed(NULL, made.key)) == NULL)
        fail("cannot make an %s certificate", type);
    return made;
}

BIO *pack_credentials(const credentials *from)
{
    BIO *packed = BIO_new(BIO_s_secmem()); /* which is wiped when it is freed */
    bool done = packed != NULL &&
                PEM_write_bio_PrivateKey(packed, from->key, NULL, NULL, 0, NULL, NULL) &&
                PEM_write_bio_X509(packed, from->certificate);

    for (int i = 0; i < sk_X509_num(from->chain); i++)
        done = done && PEM_write_bio_X509(packed, sk_X509_value(from->chain, i));
    if (!done)
        fail("cannot encode the key and certificates");
    return packed;
}

credentials unpack_credentials(kummer_span packed)
{
    credentials unpacked = {.key = key_in(packed, "the worker's input"),
                            .chain = certificates_in(packed, "the worker's input")};

    unpacked.certificate = sk_X509_shift(unpacked.chain);
    forget(packed);
    return unpacked;
}

void free_credentials(credentials *held)
{
    EVP_PKEY_free(held->key);
    X509_free(held->certificate);
    sk_X509_pop_free(held->chain, X509_free);
}
