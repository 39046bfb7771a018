/* The structures are RFC 8410's. */
#include "write.h"

#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/x509.h>

#include "files.h"
#include "random.h"

#define SALT_SIZE 16
#define TEXT_INDENT 4

/* A copy for a set0 function to take over. */
static ASN1_OBJECT *new_oid(kp_type *type)
{
    const ASN1_OBJECT *oid = kp_oid(type);

    return oid != NULL ? OBJ_dup(oid) : NULL;
}

/* Nothing reaches `out` until the whole structure is encoded. */
static bool write_item(BIO *out, const void *value, const ASN1_ITEM *item, kp_armour armour,
                       const char *label)
{
    uint8_t *der = NULL;
    int size = value != NULL ? ASN1_item_i2d(value, &der, item) : 0;

    if (size <= 0)
        return false;
    bool ok = armour == KP_PEM ? PEM_write_bio(out, label, "", der, size) > 0
                               : BIO_write(out, der, size) == size;
    OPENSSL_clear_free(der, (size_t)size);
    return ok;
}

static PKCS8_PRIV_KEY_INFO *new_private_key_info(const kp_key *key)
{
    const kummer_span private_key = kp_key_private(key);
    PKCS8_PRIV_KEY_INFO *info = PKCS8_PRIV_KEY_INFO_new();
    ASN1_OCTET_STRING *inner = ASN1_OCTET_STRING_new();
    ASN1_OBJECT *oid = new_oid(key->type);
    uint8_t *der = NULL;
    int size = 0;

    if (inner != NULL && ASN1_OCTET_STRING_set(inner, private_key.bytes, (int)private_key.size))
        size = i2d_ASN1_OCTET_STRING(inner, &der);
    ASN1_STRING_clear_free(inner);
    if (info != NULL && oid != NULL && size > 0 &&
        PKCS8_pkey_set0(info, oid, 0, V_ASN1_UNDEF, NULL, der, size))
        return info;
    OPENSSL_clear_free(der, size > 0 ? (size_t)size : 0);
    ASN1_OBJECT_free(oid);
    PKCS8_PRIV_KEY_INFO_free(info);
    return NULL;
}

/* PKCS8_encrypt_ex() in two steps, as it would draw its own salt and IV: see random.c. */
static X509_SIG *encrypt(kp_host *host, PKCS8_PRIV_KEY_INFO *info, const kp_encryption *encryption)
{
    char passphrase[PEM_BUFSIZE];
    size_t size = 0;
    uint8_t salt[SALT_SIZE];
    uint8_t iv[EVP_MAX_IV_LENGTH];
    X509_ALGOR *scheme = NULL;
    X509_SIG *encrypted = NULL;

    if (!encryption->ask(passphrase, sizeof passphrase, &size, NULL, encryption->argument))
        KP_FAIL(host, KP_CANNOT_ENCRYPT, "no passphrase");
    else if (kp_random(host, salt, sizeof salt) && kp_random(host, iv, sizeof iv))
        scheme = PKCS5_pbe2_set_iv_ex(encryption->cipher, PKCS5_DEFAULT_ITER, salt, sizeof salt, iv,
                                      NID_hmacWithSHA256, host->library);
    if (scheme != NULL)
        encrypted = PKCS8_set0_pbe_ex(passphrase, (int)size, info, scheme, host->library, NULL);
    if (encrypted == NULL)
        X509_ALGOR_free(scheme);
    OPENSSL_cleanse(passphrase, sizeof passphrase);
    return encrypted;
}

bool kp_write_pkcs8(BIO *out, const kp_key *key, kp_armour armour, const kp_encryption *encryption)
{
    PKCS8_PRIV_KEY_INFO *info = new_private_key_info(key);
    bool ok = false;

    if (encryption == NULL) {
        ok =
            write_item(out, info, ASN1_ITEM_rptr(PKCS8_PRIV_KEY_INFO), armour, PEM_STRING_PKCS8INF);
    } else if (info != NULL) {
        X509_SIG *encrypted = encrypt(key->type->host, info, encryption);

        ok = write_item(out, encrypted, ASN1_ITEM_rptr(X509_SIG), armour, PEM_STRING_PKCS8);
        X509_SIG_free(encrypted);
    }
    PKCS8_PRIV_KEY_INFO_free(info);
    return ok;
}

bool kp_write_spki(BIO *out, const kp_key *key, kp_armour armour)
{
    const kummer_span public_key = kp_key_public(key);
    X509_PUBKEY *info = X509_PUBKEY_new();
    ASN1_OBJECT *oid = new_oid(key->type);
    uint8_t *bits = OPENSSL_memdup(public_key.bytes, public_key.size);
    bool ok = info != NULL && oid != NULL && bits != NULL &&
              X509_PUBKEY_set0_param(info, oid, V_ASN1_UNDEF, NULL, bits, (int)public_key.size);

    if (ok) {
        ok = write_item(out, info, ASN1_ITEM_rptr(X509_PUBKEY), armour, PEM_STRING_PUBLIC);
    } else {
        OPENSSL_free(bits);
        ASN1_OBJECT_free(oid);
    }
    X509_PUBKEY_free(info);
    return ok;
}

static bool print_half(BIO *out, const char *label, kummer_span half)
{
    return BIO_printf(out, "%s:\n", label) > 0 &&
           ASN1_buf_print(out, half.bytes, half.size, TEXT_INDENT) > 0;
}

bool kp_write_text(BIO *out, const kp_key *key, bool with_private)
{
    return BIO_printf(out, "%s %s-Key:\n", key->type->algorithm->name,
                      with_private ? "Private" : "Public") > 0 &&
           (!with_private || print_half(out, "priv", kp_key_private(key))) &&
           print_half(out, "pub", kp_key_public(key));
}

bool kp_write_raw(BIO *out, kummer_span half)
{
    return BIO_write(out, half.bytes, (int)half.size) == (int)half.size;
}

size_t kp_algorithm_identifier(kp_type *type, uint8_t **der)
{
    /* The structure is only read, so it can borrow the OID. */
    X509_ALGOR identifier = {.algorithm = (ASN1_OBJECT *)kp_oid(type), .parameter = NULL};
    int size = identifier.algorithm != NULL ? i2d_X509_ALGOR(&identifier, der) : 0;

    return size > 0 ? (size_t)size : 0;
}
