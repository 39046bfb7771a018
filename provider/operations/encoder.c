/* OpenSSL's encoder interface. A key knows its type, so each form needs just one dispatch table. */
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/params.h>
#include <openssl/pem.h>

#include "core/random.h"
#include "core/transfer.h"
#include "files.h"
#include "keyfile.h"

#define TEXT_INDENT 4
#define PEM_WRITER_STACK_BYTES 8192

typedef enum form {
    PKCS8,
    ENCRYPTED_PKCS8,
    SPKI,
    TEXT,
    RAW
} form;

typedef struct encoder {
    kp_host *host;
    kp_type *foreign_type; /* of the keys that it takes from other providers, if any */
    bool must_encrypt;     /* stays set if the cipher cannot be fetched */
    EVP_CIPHER *cipher;
} encoder;

static OSSL_FUNC_encoder_newctx_fn new_encoder;
static OSSL_FUNC_encoder_freectx_fn free_encoder;
static OSSL_FUNC_encoder_set_ctx_params_fn set_params;
static OSSL_FUNC_encoder_settable_ctx_params_fn settable_params;
static OSSL_FUNC_encoder_import_object_fn import_key;
static OSSL_FUNC_encoder_free_object_fn free_key;

static void *new_encoder(void *provctx)
{
    return kp_new_context(provctx, sizeof(encoder));
}

static void free_encoder(void *context)
{
    encoder *self = context;

    if (self != NULL)
        EVP_CIPHER_free(self->cipher);
    OPENSSL_free(self);
}

static const OSSL_PARAM *settable_params(ossl_unused void *provctx)
{
    static const OSSL_PARAM params[] = {
        OSSL_PARAM_utf8_string(OSSL_ENCODER_PARAM_CIPHER, NULL, 0),
        OSSL_PARAM_utf8_string(OSSL_ENCODER_PARAM_PROPERTIES, NULL, 0),
        OSSL_PARAM_END,
    };
    return params;
}

static int set_params(void *context, const OSSL_PARAM params[])
{
    encoder *self = context;
    const OSSL_PARAM *cipher = OSSL_PARAM_locate_const(params, OSSL_ENCODER_PARAM_CIPHER);
    const OSSL_PARAM *query = OSSL_PARAM_locate_const(params, OSSL_ENCODER_PARAM_PROPERTIES);
    const char *name = NULL;
    const char *properties = NULL;

    if (cipher == NULL)
        return true;
    EVP_CIPHER_free(self->cipher);
    self->cipher = NULL;
    self->must_encrypt = true;
    if (!OSSL_PARAM_get_utf8_string_ptr(cipher, &name) ||
        (query != NULL && !OSSL_PARAM_get_utf8_string_ptr(query, &properties)))
        return KP_FAIL(self->host, KP_BAD_PARAMETER, "cipher and properties must be strings");
    self->must_encrypt = name != NULL;
    if (name != NULL)
        self->cipher = EVP_CIPHER_fetch(self->host->library, name, properties);
    return name == NULL || self->cipher != NULL ||
           KP_FAIL(self->host, KP_CANNOT_ENCRYPT, "no cipher %s", name);
}

/* ---- Writing ---- */

/* How to ask the caller for a passphrase. */
typedef struct prompt {
    OSSL_PASSPHRASE_CALLBACK *ask;
    void *argument;
} prompt;

static kf_bytes bytes_of(kummer_span half)
{
    return (kf_bytes){half.bytes, half.size};
}

static bool print_half(BIO *out, const char *label, kummer_span half)
{
    return BIO_printf(out, "%s:\n", label) > 0 &&
           ASN1_buf_print(out, half.bytes, half.size, TEXT_INDENT) > 0;
}

static bool write_text(BIO *out, const kp_key *key, int half)
{
    return BIO_printf(out, "%s %s-Key:\n", key->type->algorithm->name,
                      half == KP_PRIVATE ? "Private" : "Public") > 0 &&
           (half != KP_PRIVATE || print_half(out, "priv", kp_key_private(key))) &&
           print_half(out, "pub", kp_key_public(key));
}

static bool write_raw(BIO *out, kummer_span half)
{
    return BIO_write(out, half.bytes, (int)half.size) == (int)half.size;
}

static bool write_encrypted(const encoder *self, BIO *out, const kp_type *type, const kf_key *key,
                            kf_armour armour, prompt user)
{
    kp_host *host = self->host;
    char passphrase[PEM_BUFSIZE];
    kf_encryption with = {.library = host->library,
                          .cipher = self->cipher,
                          .passphrase.bytes = (const uint8_t *)passphrase};
    bool ok =
        (user.ask(passphrase, sizeof passphrase, &with.passphrase.size, NULL, user.argument) ||
         KP_FAIL(host, KP_CANNOT_ENCRYPT, "no passphrase")) &&
        kp_random(type, with.salt, sizeof with.salt) && kp_random(type, with.iv, sizeof with.iv) &&
        kf_write_pkcs8(out, key, armour, &with);

    OPENSSL_cleanse(passphrase, sizeof passphrase);
    return ok;
}

static bool write_form(const encoder *self, BIO *out, const kp_key *key, int half, form kind,
                       kf_armour armour, prompt user)
{
    const bool encrypts = half == KP_PRIVATE && (self->must_encrypt || kind == ENCRYPTED_PKCS8);

    if (kind == TEXT)
        return write_text(out, key, half);
    if (encrypts && (kind == RAW || self->cipher == NULL))
        return KP_FAIL(self->host, KP_CANNOT_ENCRYPT, "that takes PKCS#8 and a cipher");
    if (kind == RAW)
        return write_raw(out, half == KP_PRIVATE ? kp_key_private(key) : kp_key_public(key));

    const kf_key file = {kp_oid(key->type), bytes_of(kp_key_private(key)),
                         bytes_of(kp_key_public(key))};
    if (file.oid == NULL)
        return false;
    if (kind == SPKI)
        return kf_write_spki(out, &file, armour);
    return encrypts ? write_encrypted(self, out, key->type, &file, armour, user)
                    : kf_write_pkcs8(out, &file, armour, NULL);
}

static bool encode(const encoder *self, OSSL_CORE_BIO *core_out, const kp_key *key, int half,
                   form kind, kf_armour armour, prompt user)
{
    if (key == NULL || half == 0)
        return KP_FAIL(self->host, KP_BAD_PARAMETER, "this form does not hold what was selected");
    if (!kp_key_require(key, half,
                        half == KP_PRIVATE ? PROV_R_NOT_A_PRIVATE_KEY : PROV_R_NOT_A_PUBLIC_KEY))
        return false;

    BIO *out = kp_open_stream(self->host, core_out);
    bool ok = out != NULL && write_form(self, out, key, half, kind, armour, user);
    BIO_free(out);
    kummer_wipe_traces(PEM_WRITER_STACK_BYTES);
    return ok || KP_FAIL(self->host, KP_LIBCRYPTO_FAILED, "cannot write the %s key",
                         key->type->algorithm->name);
}

/* The functions of a form that can hold `halves`. A selection of 0 asks what the form can do. */
#define FORM(name, halves, kind, armour)                                                           \
    static OSSL_FUNC_encoder_does_selection_fn name##_selects;                                     \
    static OSSL_FUNC_encoder_encode_fn name##_encode;                                              \
    static int name##_selects(ossl_unused void *provctx, int selection)                            \
    {                                                                                              \
        return selection == 0 || (kp_leading_half(selection) & (halves)) != 0;                     \
    }                                                                                              \
    static int name##_encode(void *context, OSSL_CORE_BIO *out, const void *key,                   \
                             ossl_unused const OSSL_PARAM abstract[], int selection,               \
                             OSSL_PASSPHRASE_CALLBACK *ask, void *argument)                        \
    {                                                                                              \
        return encode(context, out, key, kp_leading_half(selection) & (halves), kind, armour,      \
                      (prompt){ask, argument});                                                    \
    }                                                                                              \
    static const OSSL_DISPATCH name##_functions[] = {KP_ENTRY(ENCODER_NEWCTX, new_encoder),        \
                                                     FORM_ENTRIES(name), KP_END};
#define FORM_ENTRIES(name)                                                                         \
    KP_ENTRY(ENCODER_FREECTX, free_encoder), KP_ENTRY(ENCODER_SET_CTX_PARAMS, set_params),         \
        KP_ENTRY(ENCODER_SETTABLE_CTX_PARAMS, settable_params),                                    \
        KP_ENTRY(ENCODER_DOES_SELECTION, name##_selects), KP_ENTRY(ENCODER_ENCODE, name##_encode)

FORM(pkcs8_der, KP_PRIVATE, PKCS8, KF_DER)
FORM(pkcs8_pem, KP_PRIVATE, PKCS8, KF_PEM)
FORM(encrypted_der, KP_PRIVATE, ENCRYPTED_PKCS8, KF_DER)
FORM(encrypted_pem, KP_PRIVATE, ENCRYPTED_PKCS8, KF_PEM)
FORM(spki_der, KP_PUBLIC, SPKI, KF_DER)
FORM(spki_pem, KP_PUBLIC, SPKI, KF_PEM)
FORM(text, KP_PRIVATE | KP_PUBLIC, TEXT, KF_DER)
FORM(raw, KP_PRIVATE | KP_PUBLIC, RAW, KF_DER)

/* ---- The raw form of the standard keys, which may be the default provider's ---- */

static void *new_importing_encoder(kp_type *type)
{
    encoder *self = new_encoder(type->host);

    if (self != NULL)
        self->foreign_type = type;
    return self;
}

static void *import_key(void *context, int selection, const OSSL_PARAM params[])
{
    kp_key *key = kp_key_new(((encoder *)context)->foreign_type);

    if (key == NULL || kp_key_import(key, selection, params))
        return key;
    kp_key_free(key);
    return NULL;
}

static void free_key(void *key)
{
    kp_key_free(key);
}

#define IMPORTING_FORM(symbol, name, oid)                                                          \
    static OSSL_FUNC_encoder_newctx_fn new_##symbol##_encoder;                                     \
    static void *new_##symbol##_encoder(void *provctx)                                             \
    {                                                                                              \
        return new_importing_encoder(KP_TYPE(provctx, symbol));                                    \
    }                                                                                              \
    static const OSSL_DISPATCH symbol##_raw_functions[] = {                                        \
        KP_ENTRY(ENCODER_NEWCTX, new_##symbol##_encoder), FORM_ENTRIES(raw),                       \
        KP_ENTRY(ENCODER_IMPORT_OBJECT, import_key), KP_ENTRY(ENCODER_FREE_OBJECT, free_key),      \
        KP_END};
KUMMER_STANDARD_GROUPS(IMPORTING_FORM)
KUMMER_STANDARD_SIGNATURES(IMPORTING_FORM)

/* ---- The text of their parameters, for which OpenSSL prints the public key ---- */

static OSSL_FUNC_encoder_does_selection_fn parameters_select;
static OSSL_FUNC_encoder_encode_fn print_parameters;

static int parameters_select(ossl_unused void *provctx, int selection)
{
    return selection != 0 && kp_leading_half(selection) == 0;
}

/* The default provider's encoder cannot do this for our keys, as it imports none without a half. */
static int print_parameters(void *context, OSSL_CORE_BIO *core_out, const void *key,
                            ossl_unused const OSSL_PARAM abstract[], ossl_unused int selection,
                            ossl_unused OSSL_PASSPHRASE_CALLBACK *ask, ossl_unused void *argument)
{
    BIO *out = key != NULL ? kp_open_stream(((encoder *)context)->host, core_out) : NULL;
    bool ok = out != NULL && print_half(out, "pub", kp_key_shown_public(key));

    BIO_free(out);
    return ok;
}

static const OSSL_DISPATCH parameters_functions[] = {
    KP_ENTRY(ENCODER_NEWCTX, new_encoder),
    KP_ENTRY(ENCODER_FREECTX, free_encoder),
    KP_ENTRY(ENCODER_DOES_SELECTION, parameters_select),
    KP_ENTRY(ENCODER_ENCODE, print_parameters),
    KP_END,
};

/* OpenSSL tries the last first, so a caller who names no form never gets raw bytes. */
#define OFFER_FORMS(symbol, name, oid) OFFER_FORMS_AS(KP_NAMES(name, oid))
#define OFFER_FORMS_AS(names)                                                                      \
    KP_OFFER(names, ",output=raw", raw_functions)                                                  \
    KP_OFFER(names, ",output=text", text_functions)                                                \
    KP_OFFER(names, ",output=der,structure=EncryptedPrivateKeyInfo", encrypted_der_functions)      \
    KP_OFFER(names, ",output=pem,structure=EncryptedPrivateKeyInfo", encrypted_pem_functions)      \
    KP_OFFER(names, ",output=der,structure=PrivateKeyInfo", pkcs8_der_functions)                   \
    KP_OFFER(names, ",output=pem,structure=PrivateKeyInfo", pkcs8_pem_functions)                   \
    KP_OFFER(names, ",output=der,structure=SubjectPublicKeyInfo", spki_der_functions)              \
    KP_OFFER(names, ",output=pem,structure=SubjectPublicKeyInfo", spki_pem_functions)
#define OFFER_STANDARD(symbol, name, oid)                                                          \
    KP_OFFER(KP_NAMES(name, oid), ",output=raw", symbol##_raw_functions)                           \
    KP_OFFER(KP_NAMES(name, oid), ",output=text", parameters_functions)

const OSSL_ALGORITHM kp_encoders[] = {KP_ALGORITHMS_WITH_FILES(OFFER_FORMS) KUMMER_STANDARD_GROUPS(
    OFFER_STANDARD) KUMMER_STANDARD_SIGNATURES_IN_CAPITALS(OFFER_STANDARD) KP_NO_MORE_OFFERS};
