/* The default provider has taken off any PEM and encryption before the input gets here. */
#include "keyfile.h"

#include <string.h>

#include <openssl/asn1t.h>
#include <openssl/err.h>
#include <openssl/x509.h>

/* OpenSSL's own PKCS#8 type refuses or drops RFC 5958's public key, which we want to compare. */
typedef struct private_key_info {
    int32_t version;
    X509_ALGOR *algorithm;
    ASN1_OCTET_STRING *private_key;
    STACK_OF(X509_ATTRIBUTE) * attributes;
    ASN1_BIT_STRING *public_key;
} private_key_info;

/* Reading OpenSSL's own X509_PUBKEY would call the decoders, and so us, again. */
typedef struct public_key_info {
    X509_ALGOR *algorithm;
    ASN1_BIT_STRING *public_key;
} public_key_info;

static kf_bytes contents(const ASN1_STRING *string)
{
    const uint8_t *bytes = ASN1_STRING_get0_data(string);

    return (kf_bytes){bytes != NULL ? bytes : (const uint8_t *)"",
                      (size_t)ASN1_STRING_length(string)};
}

static int wipe_before_free(int operation, ASN1_VALUE **value, ossl_unused const ASN1_ITEM *item,
                            ossl_unused void *argument)
{
    if (operation == ASN1_OP_FREE_PRE) {
        private_key_info *info = (private_key_info *)*value;

        ASN1_STRING_clear_free(info->private_key);
        info->private_key = NULL;
    }
    return 1;
}

/* clang-format off */
ASN1_SEQUENCE_cb(private_key_info, wipe_before_free) = {
    ASN1_EMBED(private_key_info, version, INT32),
    ASN1_SIMPLE(private_key_info, algorithm, X509_ALGOR),
    ASN1_SIMPLE(private_key_info, private_key, ASN1_OCTET_STRING),
    ASN1_IMP_SET_OF_OPT(private_key_info, attributes, X509_ATTRIBUTE, 0),
    ASN1_IMP_OPT(private_key_info, public_key, ASN1_BIT_STRING, 1),
} static_ASN1_SEQUENCE_END_cb(private_key_info, private_key_info)

ASN1_SEQUENCE(public_key_info) = {
    ASN1_SIMPLE(public_key_info, algorithm, X509_ALGOR),
    ASN1_SIMPLE(public_key_info, public_key, ASN1_BIT_STRING),
} static_ASN1_SEQUENCE_END(public_key_info)

static const ASN1_ITEM *item_of(const kf_file *file)
/* clang-format on */
{
    return file->structure == KF_PKCS8 ? ASN1_ITEM_rptr(private_key_info)
                                       : ASN1_ITEM_rptr(public_key_info);
}

static const X509_ALGOR *identifier_of(const kf_file *file)
{
    return file->structure == KF_PKCS8 ? ((const private_key_info *)file->outer)->algorithm
                                       : ((const public_key_info *)file->outer)->algorithm;
}

bool kf_open(kf_file *file, BIO *in, kf_structure structure)
{
    *file = (kf_file){.structure = structure};
    ERR_set_mark();
    file->outer = ASN1_item_d2i_bio(item_of(file), in, NULL);
    ERR_pop_to_mark();
    if (file->outer != NULL)
        file->key.oid = identifier_of(file)->algorithm;
    return file->outer != NULL;
}

void kf_close(kf_file *file)
{
    ASN1_STRING_clear_free(file->inner);
    ASN1_item_free(file->outer, item_of(file));
}

/* No accessor for the count of unused bits is common to all releases, but the encoding has it. */
static bool has_whole_bytes(const ASN1_BIT_STRING *bits)
{
    uint8_t *der = NULL;
    int size = i2d_ASN1_BIT_STRING(bits, &der);
    bool whole = size > 0 && der[size - ASN1_STRING_length(bits) - 1] == 0;

    OPENSSL_free(der);
    return whole;
}

static const char *unpack_public(kf_file *file, const ASN1_BIT_STRING *bits)
{
    file->key.public_key = contents(bits);
    return has_whole_bytes(bits) ? NULL : "the public key is not a whole number of bytes";
}

/* The private key is an OCTET STRING within another. Only version 1 may add the public key. */
static const char *unpack_private(kf_file *file, const private_key_info *info)
{
    const kf_bytes outer = contents(info->private_key);
    const uint8_t *end = outer.bytes;

    if (info->version != 1 && (info->version != 0 || info->public_key != NULL))
        return "wrong PKCS#8 version";
    file->inner = d2i_ASN1_OCTET_STRING(NULL, &end, (long)outer.size);
    if (file->inner == NULL || end != outer.bytes + outer.size)
        return "the private key is not one OCTET STRING";
    file->key.private_key = contents(file->inner);
    return info->public_key != NULL ? unpack_public(file, info->public_key) : NULL;
}

const char *kf_unpack(kf_file *file)
{
    if (identifier_of(file)->parameter != NULL)
        return "the algorithm takes no parameters";
    if (file->structure == KF_PKCS8)
        return unpack_private(file, (const private_key_info *)file->outer);
    return unpack_public(file, ((const public_key_info *)file->outer)->public_key);
}

/* ---- As OpenSSL reads its own ---- */

static bool is_plainly(const X509_ALGOR *identifier, const ASN1_OBJECT *oid)
{
    return oid != NULL && OBJ_cmp(identifier->algorithm, oid) == 0 && identifier->parameter == NULL;
}

static bool copy_key(uint8_t *key, size_t size, const ASN1_STRING *string)
{
    if (string == NULL || contents(string).size != size)
        return false;
    memcpy(key, contents(string).bytes, size);
    return true;
}

static bool read_standard_private(BIO *in, const ASN1_OBJECT *oid, uint8_t *key, size_t size)
{
    PKCS8_PRIV_KEY_INFO *info = d2i_PKCS8_PRIV_KEY_INFO_bio(in, NULL);
    ASN1_OCTET_STRING *inner = NULL;
    const X509_ALGOR *identifier;
    const uint8_t *outer;
    int outer_size;

    if (info != NULL && PKCS8_pkey_get0(NULL, &outer, &outer_size, &identifier, info) &&
        is_plainly(identifier, oid))
        inner = d2i_ASN1_OCTET_STRING(NULL, &outer, outer_size);

    const bool found = copy_key(key, size, inner);
    ASN1_STRING_clear_free(inner);
    PKCS8_PRIV_KEY_INFO_free(info);
    return found;
}

bool kf_read_standard(BIO *in, kf_structure structure, const ASN1_OBJECT *oid, uint8_t *key,
                      size_t size)
{
    kf_file file;

    if (structure == KF_PKCS8)
        return read_standard_private(in, oid, key, size);
    if (!kf_open(&file, in, structure))
        return false;

    const bool found = is_plainly(identifier_of(&file), oid) &&
                       copy_key(key, size, ((const public_key_info *)file.outer)->public_key);
    kf_close(&file);
    return found;
}
