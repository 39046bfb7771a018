/* From PEM or DER to a bare key, or to a message that says what the input is instead. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include <openssl/decoder.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include "tool.h"

static kind kind_of_label(const char *label)
{
    if (strstr(label, "PRIVATE KEY") != NULL)
        return PRIVATE_KEY;
    return strstr(label, "PUBLIC KEY") != NULL ? PUBLIC_KEY : EITHER_KIND;
}

/* The DER of the file's one private key or, if it has none or one is asked for, public key. */
static kummer_span unwrap_pem(bare_key *key, kummer_span input, const source *said)
{
    static kummer_span last[PUBLIC_KEY + 1];
    size_t counts[PUBLIC_KEY + 1] = {0};
    BIO *text = BIO_new_mem_buf(input.bytes, (int)input.size);
    char *label, *headers;
    uint8_t *der;

    /* OpenSSL takes LF and CRLF for a line's end, but not CR alone. */
    for (char *at = (char *)input.bytes; (at = strchr(at, '\r')) != NULL; at++)
        *at = at[1] == '\n' ? '\r' : '\n';
    for (long size; PEM_read_bio(text, &label, &headers, &der, &size);) {
        const kind found = kind_of_label(label);

        OPENSSL_clear_free((void *)last[found].bytes, last[found].size);
        last[found] = (kummer_span){der, (size_t)size};
        counts[found]++;
        OPENSSL_free(label);
        OPENSSL_free(headers);
    }
    BIO_free(text);
    if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE)
        fail("%s is damaged PEM", said->name);
    ERR_clear_error();

    const bool private_first = said->kind != PUBLIC_KEY || counts[PUBLIC_KEY] == 0;
    const kind chosen = private_first && counts[PRIVATE_KEY] > 0 ? PRIVATE_KEY : PUBLIC_KEY;

    if (counts[chosen] > 1)
        fail("%s holds %zu %s keys: give one at a time", said->name, counts[chosen],
             kind_names[chosen]);
    if (counts[chosen] == 0 && counts[EITHER_KIND] > 0)
        fail("%s is PEM, but holds no key; `openssl x509 -pubkey -noout` prints a certificate's",
             said->name);
    if (counts[chosen] == 0)
        fail("no line of %s begins with -----BEGIN, in ASCII or UTF-8; a raw, hex or base64 key "
             "needs --from, --algorithm and --kind",
             said->name);
    key->has_company = counts[PRIVATE_KEY] + counts[PUBLIC_KEY] + counts[EITHER_KIND] > 1;
    return last[chosen];
}

typedef struct attempt {
    const char *password; /* or NULL, to ask at the terminal */
    bool asked;
} attempt;

static int give_password(char *room, int size, int writing, void *context)
{
    attempt *this_one = context;

    this_one->asked = true;
    return PEM_def_callback(room, size, writing, (void *)this_one->password);
}

/* NULL if the password does not open it. */
static EVP_PKEY *try_decoding(kummer_span der, const char *password, const source *said)
{
    EVP_PKEY *decoded = NULL;
    attempt this_one = {password, false};
    OSSL_DECODER_CTX *decoder =
        OSSL_DECODER_CTX_new_for_pkey(&decoded, "DER", NULL, NULL, 0, NULL, NULL);

    if (decoder == NULL || !OSSL_DECODER_CTX_set_pem_password_cb(decoder, give_password, &this_one))
        fail("cannot set up a decoder");
    if (!OSSL_DECODER_from_data(decoder, &der.bytes, &der.size) && !this_one.asked)
        fail("%s holds no PKCS#8 or SubjectPublicKeyInfo key that can be used", said->name);
    OSSL_DECODER_CTX_free(decoder);
    ERR_clear_error();
    for (size_t i = 0; decoded != NULL && i < der.size; i++)
        if (!isspace(der.bytes[i]))
            fail("%zu more bytes follow the key in %s", der.size, said->name);
    return decoded;
}

/*
 * An editor may add a byte-order mark and a carriage return to the password's line. They are no
 * part of what its user typed, but `openssl -passout file:` takes them for part. So try both.
 */
static EVP_PKEY *try_password_file(kummer_span der, const source *said)
{
    const char *const text = (const char *)said->password_file.bytes;
    const char *const starts[] = {after_byte_order_mark(text), text};
    const char *const ends[] = {text + strcspn(text, "\r\n"), text + strcspn(text, "\n")};
    EVP_PKEY *decoded = NULL;

    for (size_t i = 0; i < (starts[0] == starts[1] ? 1 : 2); i++) {
        for (size_t j = 0; j < (ends[0] == ends[1] ? 1 : 2) && decoded == NULL; j++) {
            char password[PEM_BUFSIZE];
            const int size = (int)(ends[j] - starts[i]);

            snprintf(password, sizeof password, "%.*s", size, starts[i]);
            decoded = try_decoding(der, password, said);
            OPENSSL_cleanse(password, sizeof password);
        }
    }
    if (decoded == NULL && strlen(text) < said->password_file.size)
        fail("%s is encrypted, and the password's file has zero bytes: save it as UTF-8",
             said->name);
    if (decoded == NULL && ends[0] > starts[0] && isblank((unsigned char)ends[0][-1]))
        fail("%s is encrypted, and the password is wrong; its line ends in a space, which counts",
             said->name);
    return decoded;
}

static EVP_PKEY *decode_der(kummer_span der, const source *said)
{
    EVP_PKEY *decoded = said->password_file.bytes != NULL ? try_password_file(der, said)
                                                          : try_decoding(der, NULL, said);

    if (decoded == NULL)
        fail("%s is encrypted, and the password is wrong or missing", said->name);
    return decoded;
}

/* A key in DER is a SEQUENCE with an OID near its start, and no text holds an OID's tag, 6. */
static bool looks_like_der(kummer_span input)
{
    const size_t head = input.size < 16 ? input.size : 16;

    return input.bytes[0] == (V_ASN1_CONSTRUCTED | V_ASN1_SEQUENCE) &&
           memchr(input.bytes, V_ASN1_OBJECT, head) != NULL;
}

void read_encoded(bare_key *key, kummer_span input, const source *said)
{
    const bool der = said->format == DER || (said->format != PEM && looks_like_der(input));
    EVP_PKEY *decoded = decode_der(der ? input : unwrap_pem(key, input, said), said);
    const char *name = EVP_PKEY_get0_type_name(decoded);

    if ((key->algorithm = kummer_find(name)) == NULL)
        fail("%s holds a key of type %s, which is not one of kummer's", said->name, name);
    if (said->algorithm != NULL && said->algorithm != key->algorithm)
        fail("%s holds a %s key, not %s", said->name, name, kummer_name(said->algorithm));

    key->kind = PRIVATE_KEY;
    key->size = sizeof key->bytes;
    if (!EVP_PKEY_get_raw_private_key(decoded, key->bytes, &key->size)) {
        key->kind = PUBLIC_KEY;
        key->size = sizeof key->bytes;
        ERR_clear_error();
        if (!EVP_PKEY_get_raw_public_key(decoded, key->bytes, &key->size))
            fail("cannot take the key out of %s", said->name);
    }
    if (said->kind != EITHER_KIND && said->kind != key->kind)
        fail("%s holds a %s key, not a %s one", said->name, kind_names[key->kind],
             kind_names[said->kind]);
    EVP_PKEY_free(decoded);
}
