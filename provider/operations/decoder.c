/* Reading the new types' keys. */
#include <openssl/bio.h>
#include <openssl/core_names.h>
#include <openssl/core_object.h>
#include <openssl/objects.h>
#include <openssl/params.h>

#include "core/copies.h"
#include "core/transfer.h"
#include "decoder.h"
#include "keyfile.h"

static _Thread_local struct {
    unsigned count;
    const kp_host *host;
} sought;

void *kp_new_decoder(kp_type *type, int half)
{
    if (half == KP_PRIVATE && kp_can_change(type)) {
        sought.count++;
        sought.host = type->host;
    }
    return type;
}

bool kp_one_type_was_sought(const kp_host *host)
{
    const bool one = sought.host == host && sought.count == 1;

    sought.count = 0;
    return one;
}

void *kp_host_as_context(void *provctx)
{
    return provctx;
}

void kp_keep_context(ossl_unused void *context) {}

/* Hands key management's load() a reference: the bytes of the key's address. */
bool kp_deliver_decoded(kp_key *key, OSSL_CALLBACK *callback, void *argument)
{
    int kind = OSSL_OBJECT_PKEY;
    char *name = (char *)key->type->algorithm->name;
    const OSSL_PARAM params[] = {
        OSSL_PARAM_construct_int(OSSL_OBJECT_PARAM_TYPE, &kind),
        OSSL_PARAM_construct_utf8_string(OSSL_OBJECT_PARAM_DATA_TYPE, name, 0),
        OSSL_PARAM_construct_octet_string(OSSL_OBJECT_PARAM_REFERENCE, &key, sizeof(kp_key *)),
        OSSL_PARAM_END,
    };

    return callback(params, argument) > 0;
}

int kp_export_decoded(ossl_unused void *type, const void *reference, size_t size,
                      OSSL_CALLBACK *callback, void *argument)
{
    return size == sizeof(kp_key *) &&
           kp_key_export(*(kp_key *const *)reference, OSSL_KEYMGMT_SELECT_ALL, callback, argument);
}

typedef struct types {
    kp_type *first;
    size_t count;
} types;

static kp_type *find_type(types candidates, const ASN1_OBJECT *wanted)
{
    for (kp_type *type = candidates.first; type < candidates.first + candidates.count; type++) {
        const ASN1_OBJECT *oid = type->algorithm->standard ? NULL : kp_oid(type);

        if (oid != NULL && OBJ_cmp(wanted, oid) == 0)
            return type;
    }
    return NULL;
}

static kummer_span span_of(kf_bytes half)
{
    return (kummer_span){half.bytes, half.size};
}

static bool make_key(kp_type *type, kf_file *file, kp_key **key)
{
    const char *fault = kf_unpack(file);

    if (fault != NULL)
        return KP_FAIL(type->host, KP_MALFORMED_KEY, "%s: %s", type->algorithm->name, fault);
    *key = kp_key_new(type);
    return *key != NULL &&
           kp_key_set(*key, span_of(file->key.private_key), span_of(file->key.public_key));
}

/*
 * Input without a candidate's OID may be another decoder's: then this is true, and `*key` stays
 * NULL. The caller frees `*key`, even after a failure.
 */
static bool read_key(types candidates, OSSL_CORE_BIO *core_in, kf_structure structure, kp_key **key)
{
    BIO *in = kp_open_stream(candidates.first->host, core_in);
    bool ok = in != NULL;
    kf_file file;

    if (ok && kf_open(&file, in, structure)) {
        kp_type *type = find_type(candidates, file.key.oid);

        ok = type == NULL || make_key(type, &file, key);
        kf_close(&file);
    }
    BIO_free(in);
    if (structure == KF_PKCS8)
        kp_wipe_traces();
    return ok;
}

static bool decode(kp_type *type, OSSL_CORE_BIO *in, kf_structure structure,
                   OSSL_CALLBACK *callback, void *argument)
{
    kp_key *key = NULL;
    bool ok = read_key((types){type, 1}, in, structure, &key) &&
              (key == NULL || kp_deliver_decoded(key, callback, argument));

    kp_key_free(key);
    return ok;
}

/*
 * OSSL_STORE, through which the openssl command reads files, drops a key decoder's errors and says
 * "unsupported". It keeps those of a decoder from DER to DER. So we have one, which passes nothing
 * on and only refuses what ours would. Unlike their other callers, the store selects nothing.
 * From 3.5 it asks such a decoder only about private keys in DER.
 */
static bool screen(kp_host *host, OSSL_CORE_BIO *in, kf_structure structure, int selection)
{
    kp_key *key = NULL;
    bool ok = selection != 0 || read_key((types){host->types, KP_TYPE_COUNT}, in, structure, &key);

    kp_key_free(key);
    return ok;
}

/* The functions of a structure that holds `half`. A selection of 0 takes whatever is there. */
#define STRUCTURE(name, structure, half)                                                           \
    int kp_##name##_selects(ossl_unused void *provctx, int selection)                              \
    {                                                                                              \
        return selection == 0 || kp_leading_half(selection) == (half);                             \
    }                                                                                              \
    KP_DECODE_FUNCTION(name##_decode, decode(context, in, structure, callback, argument))          \
    KP_UNTYPED_DECODER(name##_screen, screen(context, in, structure, selection))
STRUCTURE(pkcs8, KF_PKCS8, KP_PRIVATE)
STRUCTURE(spki, KF_SPKI, KP_PUBLIC)

KP_ALGORITHMS_WITH_FILES(KP_DECODERS)

/* clang-format off */
const OSSL_ALGORITHM kp_decoders[] = {
    KP_ALGORITHMS_WITH_FILES(KP_OFFER_DECODERS)
    KP_OFFER(KP_SCREEN_NAME, KP_FROM_PKCS8, pkcs8_screen_functions)
    KP_OFFER(KP_SCREEN_NAME, KP_FROM_SPKI, spki_screen_functions)
    KP_NO_MORE_OFFERS};
/* clang-format on */
