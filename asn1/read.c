#include "read.h"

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

static kummer_span contents(const ASN1_STRING *string)
{
    const uint8_t *bytes = ASN1_STRING_get0_data(string);

    return (kummer_span){bytes != NULL ? bytes : (const uint8_t *)"",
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

/* Input that does not parse may be another decoder's, so it leaves no error. */
static void *parse(BIO *in, const ASN1_ITEM *item)
/* clang-format on */
{
    ERR_set_mark();
    void *value = ASN1_item_d2i_bio(item, in, NULL);
    ERR_pop_to_mark();
    return value;
}

static kp_type *find_type(kp_types candidates, const X509_ALGOR *identifier)
{
    for (kp_type *type = candidates.first; type < candidates.first + candidates.count; type++) {
        const ASN1_OBJECT *oid = type->algorithm->standard ? NULL : kp_oid(type);

        if (oid != NULL && OBJ_cmp(identifier->algorithm, oid) == 0)
            return type;
    }
    return NULL;
}

static bool malformed(const kp_type *type, const char *fault)
{
    return KP_FAIL(type->host, KP_MALFORMED_KEY, "%s: %s", type->algorithm->name, fault);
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

/* `public_key` may be NULL. */
static bool make_key(kp_type *type, const X509_ALGOR *identifier, kummer_span private_key,
                     const ASN1_BIT_STRING *public_key, kp_key **key)
{
    if (identifier->parameter != NULL)
        return malformed(type, "the algorithm takes no parameters");
    if (public_key != NULL && !has_whole_bytes(public_key))
        return malformed(type, "the public key is not a whole number of bytes");
    *key = kp_key_new(type);
    if (*key != NULL &&
        kp_key_set(*key, private_key, public_key != NULL ? contents(public_key) : KP_NO_BYTES))
        return true;
    kp_key_replace(key, NULL);
    return false;
}

static bool make_private_key(kp_type *type, const private_key_info *info, kp_key **key)
{
    const kummer_span outer = contents(info->private_key);
    const uint8_t *end = outer.bytes;

    if (info->version != 1 && (info->version != 0 || info->public_key != NULL))
        return malformed(type, "wrong PKCS#8 version");

    ASN1_OCTET_STRING *inner = d2i_ASN1_OCTET_STRING(NULL, &end, (long)outer.size);
    bool ok = inner != NULL && end == outer.bytes + outer.size
                  ? make_key(type, info->algorithm, contents(inner), info->public_key, key)
                  : malformed(type, "the private key is not one OCTET STRING");
    ASN1_STRING_clear_free(inner);
    return ok;
}

bool kp_read_pkcs8(BIO *in, kp_types candidates, kp_key **key)
{
    private_key_info *info = parse(in, ASN1_ITEM_rptr(private_key_info));
    kp_type *type = info != NULL ? find_type(candidates, info->algorithm) : NULL;
    bool ok = type == NULL || make_private_key(type, info, key);

    ASN1_item_free((ASN1_VALUE *)info, ASN1_ITEM_rptr(private_key_info));
    kp_wipe_traces();
    return ok;
}

bool kp_read_spki(BIO *in, kp_types candidates, kp_key **key)
{
    public_key_info *info = parse(in, ASN1_ITEM_rptr(public_key_info));
    kp_type *type = info != NULL ? find_type(candidates, info->algorithm) : NULL;
    bool ok = type == NULL || make_key(type, info->algorithm, KP_NO_BYTES, info->public_key, key);

    ASN1_item_free((ASN1_VALUE *)info, ASN1_ITEM_rptr(public_key_info));
    return ok;
}
