/* From PEM or DER to a bare key, or to a message that says what the input is instead. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include <openssl/decoder.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include "tool.h"

enum {
    SEQUENCE = V_ASN1_CONSTRUCTED | V_ASN1_SEQUENCE,
    ATTRIBUTES = V_ASN1_CONSTRUCTED | V_ASN1_CONTEXT_SPECIFIC /* PKCS#8's [0] */
};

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
static EVP_PKEY *try_decoding(bare_key *key, kummer_span der, const char *password,
                              const source *said)
{
    EVP_PKEY *decoded = NULL;
    attempt this_one = {password, false};
    OSSL_DECODER_CTX *decoder =
        OSSL_DECODER_CTX_new_for_pkey(&decoded, "DER", NULL, NULL, 0, NULL, NULL);

    if (decoder == NULL || !OSSL_DECODER_CTX_set_pem_password_cb(decoder, give_password, &this_one))
        fail("cannot set up a decoder");
    if (!OSSL_DECODER_from_data(decoder, &der.bytes, &der.size) && !this_one.asked)
        fail("%s holds no PKCS#8 or SubjectPublicKeyInfo key that can be used", said->name);
    if (this_one.asked)
        key->left_behind = "its encryption";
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
static EVP_PKEY *try_password_file(bare_key *key, kummer_span der, const source *said)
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
            decoded = try_decoding(key, der, password, said);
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

/* A key in DER is a SEQUENCE with an OID near its start, and no text holds an OID's tag, 6. */
bool looks_like_der(kummer_span input)
{
    const size_t head = input.size < 16 ? input.size : 16;

    return input.bytes[0] == SEQUENCE && memchr(input.bytes, V_ASN1_OBJECT, head) != NULL;
}

/* The first byte of a SEQUENCE's element, counting from 0; or 0 if there is no such element. */
static uint8_t tag_of_element(kummer_span der, size_t index)
{
    const uint8_t *at = der.bytes, *const end = at + der.size;
    long size;
    int tag, class;

    if (der.size == 0 || *at != SEQUENCE)
        return 0;
    for (size_t i = 0; i <= index && at < end; i++) {
        ERR_set_mark();
        const bool failed = ASN1_get_object(&at, &size, &tag, &class, end - at) & 0x80;

        ERR_pop_to_mark();
        if (failed)
            return 0;
        at += i > 0 ? size : 0; /* into the SEQUENCE, and then over each element */
    }
    return at < end ? *at : 0;
}

/*
 * PKCS#8, PKCS#12 and the older forms open with a version, and go on. Encrypted PKCS#8 is
 * a scheme and then the ciphertext.
 */
bool is_private_der(kummer_span der)
{
    const uint8_t first = tag_of_element(der, 0), second = tag_of_element(der, 1);

    return first == V_ASN1_INTEGER ? second != 0
                                   : first == SEQUENCE && second == V_ASN1_OCTET_STRING;
}

void read_der(bare_key *key, kummer_span der, const source *said)
{
    EVP_PKEY *decoded = said->password_file.bytes != NULL ? try_password_file(key, der, said)
                                                          : try_decoding(key, der, NULL, said);

    if (decoded == NULL)
        fail("%s is encrypted, and the password is wrong or missing", said->name);
    const char *name = EVP_PKEY_get0_type_name(decoded);

    if ((key->algorithm = kummer_find(name)) == NULL)
        fail("%s holds a key of type %s, which is not one of kummer's", said->name, name);
    if (tag_of_element(der, 3) == ATTRIBUTES)
        key->left_behind = "its PKCS#8 attributes";

    key->kind = PRIVATE_KEY;
    key->size = sizeof key->bytes;
    if (!EVP_PKEY_get_raw_private_key(decoded, key->bytes, &key->size)) {
        key->kind = PUBLIC_KEY;
        key->size = sizeof key->bytes;
        ERR_clear_error();
        if (!EVP_PKEY_get_raw_public_key(decoded, key->bytes, &key->size))
            fail("cannot take the key out of %s", said->name);
    }
    EVP_PKEY_free(decoded);
}

typedef struct pem_blocks {
    size_t count;
    kummer_span last; /* decoded */
    bool last_is_openssh;
} pem_blocks;

static kind kind_of_label(const char *label)
{
    if (strstr(label, "PRIVATE KEY") != NULL)
        return PRIVATE_KEY;
    return strstr(label, "PUBLIC KEY") != NULL ? PUBLIC_KEY : EITHER_KIND;
}

static void free_last(const pem_blocks *blocks)
{
    OPENSSL_secure_clear_free((void *)blocks->last.bytes, blocks->last.size);
}

static void sort_blocks(pem_blocks by_kind[], kummer_span input, const source *said)
{
    const unsigned wiping = PEM_FLAG_SECURE | PEM_FLAG_EAY_COMPATIBLE;
    char *copy = OPENSSL_memdup(input.bytes, input.size + 1), *label, *headers;
    uint8_t *contents;

    if (copy == NULL)
        fail("out of memory");
    /* OpenSSL takes LF and CRLF for a line's end, but not CR alone. */
    for (char *at = copy; (at = strchr(at, '\r')) != NULL; at++)
        *at = at[1] == '\n' ? '\r' : '\n';
    BIO *text = BIO_new_mem_buf(copy, (int)input.size);

    for (long size; PEM_read_bio_ex(text, &label, &headers, &contents, &size, wiping);) {
        pem_blocks *blocks = &by_kind[kind_of_label(label)];

        free_last(blocks);
        *blocks = (pem_blocks){
            blocks->count + 1, {contents, (size_t)size}, strcmp(label, OPENSSH_LABEL) == 0};
        OPENSSL_secure_free(label);
        OPENSSL_secure_free(headers);
    }
    BIO_free(text);
    OPENSSL_clear_free(copy, input.size);
    if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE)
        fail("%s is damaged PEM", said->name);
    ERR_clear_error();
}

/* For a file of one block. A header's name ends in a colon, which base64 lacks. */
static bool has_other_text(kummer_span input)
{
    const char *const text = after_byte_order_mark((const char *)input.bytes);
    const char *const last_line = strstr(text, "-----END");

    if (strncmp(text + strspn(text, SPACES), "-----BEGIN", strlen("-----BEGIN")) != 0 ||
        last_line == NULL || contains(input, ":"))
        return true;
    const char *const rest = last_line + strcspn(last_line, "\r\n");

    return rest + strspn(rest, SPACES) != (const char *)input.bytes + input.size;
}

/* Takes the file's one private key or, if it has none or one is asked for, its one public key. */
void read_pem(bare_key *key, kummer_span input, const source *said)
{
    pem_blocks by_kind[PUBLIC_KEY + 1] = {0};

    sort_blocks(by_kind, input, said);
    const size_t privates = by_kind[PRIVATE_KEY].count, publics = by_kind[PUBLIC_KEY].count;
    const size_t total = privates + publics + by_kind[EITHER_KIND].count;
    const kind half =
        privates > 0 && (said->kind != PUBLIC_KEY || publics == 0) ? PRIVATE_KEY : PUBLIC_KEY;
    const pem_blocks chosen = by_kind[half];

    if (chosen.count > 1)
        fail("%s holds %zu %s keys: give one at a time", said->name, chosen.count,
             kind_names[half]);
    if (total == 0)
        fail("no line of %s begins with -----BEGIN, in ASCII or UTF-8", said->name);
    if (chosen.count == 0)
        fail("%s is PEM, but holds no key; `openssl x509 -pubkey -noout` prints a certificate's",
             said->name);
    if (total > 1)
        key->left_behind = "the rest of its keys or certificates";
    else if (has_other_text(input))
        key->left_behind = "the text around the key";
    (chosen.last_is_openssh ? read_openssh_private : read_der)(key, chosen.last, said);
    for (size_t i = 0; i < COUNT(by_kind); i++)
        free_last(&by_kind[i]);
}
