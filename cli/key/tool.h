/* kummer key: what its files offer one another. Any failure ends the program, through fail(). */
#ifndef TOOL_H
#define TOOL_H

#include <stdbool.h>

#include <openssl/evp.h>

#include "cli.h"

#define SPACES " \t\r\n"
#define BASE64_SIZE(bytes) (((bytes) + 2) / 3 * 4)

typedef enum format {
    AS_IT_IS, /* one of the next four, which say what they hold */
    PEM,
    DER,
    JWK,
    OPENSSH,
    RAW, /* from here on, the key's bytes alone */
    HEX,
    BASE64,
    BASE64URL,
    LAST_FORMAT = BASE64URL
} format;

static inline bool is_bare(format as)
{
    return as >= RAW;
}

typedef enum kind {
    EITHER_KIND,
    PRIVATE_KEY,
    PUBLIC_KEY
} kind;

extern const char *const format_names[LAST_FORMAT + 1], *const kind_names[PUBLIC_KEY + 1];

/* What the user says of the input. */
typedef struct source {
    const char *name; /* for messages */
    format format;
    kind kind;
    const kummer_algorithm *algorithm; /* or NULL */
    kummer_span password_file;         /* its contents; without any, ask at the terminal */
} source;

typedef struct bare_key {
    const kummer_algorithm *algorithm;
    kind kind;
    uint8_t bytes[KUMMER_MAX_KEY_SIZE];
    size_t size;
    const char *left_behind; /* what the input has that no output has, such as "its encryption" */
} bare_key;

/* read.c. The input is followed by a zero byte. */
void read_key(bare_key *key, kummer_span input, const source *said);
const char *after_byte_order_mark(const char *text);
bool contains(kummer_span input, const char *text);
/* A word of the input, cut short and made safe to print. It lasts until the next call. */
const char *printable(const void *word, size_t size);
void require_matching_halves(const bare_key *private_key, const uint8_t *public_key,
                             const source *said);

/* read_bare.c */
void read_bare(bare_key *key, kummer_span input, const source *said);

/* read_encoded.c */
void read_pem(bare_key *key, kummer_span input, const source *said);
void read_der(bare_key *key, kummer_span der, const source *said);
bool looks_like_der(kummer_span input);
bool is_private_der(kummer_span der); /* of any algorithm, encrypted or not */

/* jwk.c */
void read_jwk(bare_key *key, kummer_span input, const source *said);
bool jwk_has_name_for(const kummer_algorithm *algorithm);
bool write_jwk(BIO *out, const bare_key *key);

/* openssh.c. A private key comes without its armour, which is PEM's. */
#define OPENSSH_LABEL "OPENSSH PRIVATE KEY"
void read_openssh_private(bare_key *key, kummer_span contents, const source *said);
/* False if no line of the input has a public key. */
bool read_openssh_public(bare_key *key, kummer_span input, const source *said);
bool write_openssh(BIO *out, const bare_key *key);

/* write.c */
bare_key public_half(const bare_key *key);
/* With a zero byte at the end. `as` is BASE64 or BASE64URL. */
void encode_base64(char *text, kummer_span bytes, format as);
/* Why the format cannot hold the algorithm's keys, or NULL if it can. */
const char *obstacle(format as, const kummer_algorithm *algorithm);
/* The same key always gives the same bytes. Freeing the BIO wipes them. */
BIO *encode(const bare_key *key, format as, kummer_span *bytes);

/* losses.c. `key` is what `input` holds, and `half` is what would be written to `output`. */
void refuse_any_loss(const char *output, kummer_span input, const source *said, const bare_key *key,
                     kind half);
/* Wipes and frees what read_file() gave. */
void forget(kummer_span file);

#endif
