/* From the input's bytes to a bare key, or to a message that says what the input is instead. */
#include <ctype.h>
#include <string.h>

#include <openssl/core_names.h>
#include <openssl/decoder.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include "tool.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static size_t size_of(const bare_key *key)
{
    return (key->kind == PRIVATE_KEY ? kummer_private_size : kummer_public_size)(key->algorithm);
}

static void read_raw(bare_key *key, kummer_span input, const source *said)
{
    const bool line_end = input.size > key->size && input.bytes[input.size - 1] == '\n';

    if (input.size != key->size)
        fail("a raw %s %s key has %zu bytes, but %s has %zu%s", kummer_name(key->algorithm),
             kind_names[key->kind], key->size, said->name, input.size,
             line_end ? ", and ends in a newline: is it text?" : "");
    memcpy(key->bytes, input.bytes, input.size);
}

/* In the output of `openssl pkey -text`, narrows the text to the lines under one label. */
static void find_labelled(const char **start, const char **end, kind wanted, const source *said)
{
    const char *labels[] = {
        [PRIVATE_KEY] = strstr(*start, "priv:"), [PUBLIC_KEY] = strstr(*start, "pub:")};

    if (labels[PRIVATE_KEY] == NULL && labels[PUBLIC_KEY] == NULL)
        return;
    if (labels[wanted] == NULL)
        fail("%s labels no %s key", said->name, kind_names[wanted]);
    *start = strchr(labels[wanted], ':');
    if (labels[PUBLIC_KEY] != NULL && labels[PUBLIC_KEY] > *start)
        *end = labels[PUBLIC_KEY];
}

static void read_hex(bare_key *key, kummer_span input, const source *said)
{
    const char *const text = (const char *)input.bytes, *start = text, *end = text + input.size;
    char digits[2 * KUMMER_MAX_KEY_SIZE + 1] = "";
    size_t count = 0;

    if (strncmp(start, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        start += strlen(BYTE_ORDER_MARK);
    find_labelled(&start, &end, key->kind, said);
    for (const char *at = start; at < end; at++) {
        const unsigned char c = (unsigned char)*at;

        if (isxdigit(c) && count++ < 2 * key->size)
            digits[count - 1] = *at;
        else if (!isxdigit(c) && !isspace(c) && c != ':')
            fail("byte %td of %s is 0x%02X ('%c'), but hex holds only digits, colons and white "
                 "space",
                 at - text + 1, said->name, c, isprint(c) ? c : '?');
    }
    if (count != 2 * key->size)
        fail("a %s %s key has %zu bytes, or %zu hex digits, but %s has %zu digits",
             kummer_name(key->algorithm), kind_names[key->kind], key->size, 2 * key->size,
             said->name, count);
    if (!OPENSSL_hexstr2buf_ex(key->bytes, key->size, NULL, digits, '\0'))
        fail("cannot decode %s", said->name);
    OPENSSL_cleanse(digits, sizeof digits);
}

static kind kind_of_label(const char *label)
{
    if (strstr(label, "PRIVATE KEY") != NULL)
        return PRIVATE_KEY;
    return strstr(label, "PUBLIC KEY") != NULL ? PUBLIC_KEY : EITHER_KIND;
}

/* The DER of the file's one private key or, if it has none or one is asked for, public key. */
static kummer_span unwrap_pem(kummer_span input, const source *said)
{
    static kummer_span last[PUBLIC_KEY + 1];
    size_t counts[PUBLIC_KEY + 1] = {0};
    BIO *text = BIO_new_mem_buf(input.bytes, (int)input.size);
    char *label, *headers;
    uint8_t *der;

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
        fail("no line of %s begins with -----BEGIN, in ASCII or UTF-8; a raw or hex key needs "
             "--from, --algorithm and --kind",
             said->name);
    return last[chosen];
}

static bool asked_for_password;

static int give_password(char *room, int size, int writing, void *password)
{
    asked_for_password = true;
    return PEM_def_callback(room, size, writing, password);
}

static EVP_PKEY *decode_der(kummer_span der, const source *said)
{
    EVP_PKEY *decoded = NULL;
    OSSL_DECODER_CTX *decoder =
        OSSL_DECODER_CTX_new_for_pkey(&decoded, "DER", NULL, NULL, 0, NULL, NULL);

    if (decoder == NULL ||
        !OSSL_DECODER_CTX_set_pem_password_cb(decoder, give_password, (void *)said->password))
        fail("cannot set up a decoder");
    if (!OSSL_DECODER_from_data(decoder, &der.bytes, &der.size)) {
        if (asked_for_password)
            fail("%s is encrypted, and the password is wrong or missing", said->name);
        fail("%s holds no PKCS#8 or SubjectPublicKeyInfo key that can be used", said->name);
    }
    OSSL_DECODER_CTX_free(decoder);
    ERR_clear_error();
    for (size_t i = 0; i < der.size; i++)
        if (!isspace(der.bytes[i]))
            fail("%zu more bytes follow the key in %s", der.size, said->name);
    return decoded;
}

/* A key in DER opens with a SEQUENCE whose first member is an INTEGER or a SEQUENCE. */
static bool looks_like_der(kummer_span input)
{
    const uint8_t *inside = input.bytes;
    long length;
    int tag, class;
    const int form = ASN1_get_object(&inside, &length, &tag, &class, (long)input.size);

    ERR_clear_error();
    return input.bytes[0] == 0x30 && (form & V_ASN1_CONSTRUCTED) &&
           (inside[0] == V_ASN1_INTEGER || (inside[0] == 0x30 && !isprint(inside[2])));
}

static void read_encoded(bare_key *key, kummer_span input, const source *said)
{
    const bool der = said->format == DER || (said->format != PEM && looks_like_der(input));
    EVP_PKEY *decoded = decode_der(der ? input : unwrap_pem(input, said), said);
    const char *name = EVP_PKEY_get0_type_name(decoded);

    if ((key->algorithm = kummer_find(name)) == NULL)
        fail("%s holds a key of type %s, which is not one of kummer's", said->name, name);
    if (said->algorithm != NULL && said->algorithm != key->algorithm)
        fail("%s holds a %s key, not %s", said->name, name, kummer_name(said->algorithm));

    key->kind = PRIVATE_KEY;
    key->size = size_of(key);
    if (!EVP_PKEY_get_raw_private_key(decoded, key->bytes, &key->size)) {
        key->kind = PUBLIC_KEY;
        key->size = size_of(key);
        ERR_clear_error();
        if (!EVP_PKEY_get_raw_public_key(decoded, key->bytes, &key->size))
            fail("cannot take the key out of %s", said->name);
    }
    if (said->kind != EITHER_KIND && said->kind != key->kind)
        fail("%s holds a %s key, not a %s one", said->name, kind_names[key->kind],
             kind_names[said->kind]);
    EVP_PKEY_free(decoded);
}

void read_key(bare_key *key, kummer_span input, const source *said)
{
    if (said->format != RAW && said->format != HEX) {
        read_encoded(key, input, said);
        return;
    }
    *key = (bare_key){.algorithm = said->algorithm, .kind = said->kind};
    key->size = size_of(key);
    (said->format == RAW ? read_raw : read_hex)(key, input, said);
}
