/* kummer-key: what its files offer one another. Any failure ends the program, through fail(). */
#ifndef TOOL_H
#define TOOL_H

#include <stdbool.h>

#include <openssl/evp.h>

#include "cli.h"

#define BASE64_SIZE(bytes) (((bytes) + 2) / 3 * 4)

typedef enum format {
    PEM_OR_DER,
    PEM,
    DER,
    RAW, /* from here on, the key's bytes alone */
    HEX,
    BASE64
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

extern const char *const format_names[BASE64 + 1], *const kind_names[PUBLIC_KEY + 1];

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
    bool has_company; /* the input holds another key or a certificate too */
} bare_key;

/* files.c. A NULL path is standard input or output. */
const char *after_byte_order_mark(const char *text);
/* Whether writing to `output` would replace the file that `input` reads. */
bool would_replace(const char *output, const char *input);

/* read_bare.c and read_encoded.c */
void read_bare(bare_key *key, kummer_span input, const source *said);
void read_encoded(bare_key *key, kummer_span input, const source *said);

/* write.c */
void write_key(const char *path, const bare_key *key, kind half, format as);

#endif
