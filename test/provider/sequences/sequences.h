/* Random sequences of EVP calls on the four standard key types: what the files offer one another.
 */
#ifndef SEQUENCES_H
#define SEQUENCES_H

#define OPENSSL_SUPPRESS_DEPRECATED /* RAND_METHOD */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <openssl/evp.h>

#define COUNT(array) (sizeof(array) / sizeof(array)[0])
#define ROOM 300 /* holds any argument, and any output but a file */

typedef struct key_type {
    const char *name;
    size_t size;
    int nid;
    uint8_t oid_arc; /* the last of 1.3.101.n */
    bool signs;
} key_type;

typedef struct bytes {
    uint8_t at[ROOM];
    size_t size;
} bytes;

typedef struct step {
    const char *name;
    unsigned weight;
    void (*take)(void);
} step;

/* ---- arguments.c. Each choice is printed, and depends on nothing but the seed. ---- */

void seed_choices(uint64_t seed);
uint64_t next_word(uint64_t *state);
unsigned below(unsigned bound);
bool one_in(unsigned chance);
const char *text_among(const char *const *texts, size_t count);
#define TEXT_AMONG(...)                                                                            \
    text_among((const char *const[]){__VA_ARGS__}, COUNT(((const char *const[]){__VA_ARGS__})))

/* Mostly the type that this sequence is about. */
const key_type *some_type(void);
int some_selection(void);
/* Mostly `size`. */
size_t some_size(size_t size);
/* Of about that size, and from so few values that keys often agree. */
bytes some_bytes(size_t size);
/* Up to three of the parameters in a list with spaces, valid until the next call. */
OSSL_PARAM *some_params(const char *names);
/* The same, but with room for their values. */
OSSL_PARAM *some_requests(const char *names);

void show_bytes(const void *at, size_t size);
void show_params(const OSSL_PARAM *params);
/* Prints a call's result, and says whether that is success. */
bool show(long result);

/* ---- keys.c, files.c and uses.c. Each list ends with a step that has no name. ---- */

extern const step key_steps[], file_steps[], use_steps[];
/* One of the sequence's keys, made if need be. */
EVP_PKEY *some_key(void);
/* Puts a key, if there is one, in the place of another. */
void keep_key(EVP_PKEY *key);

#endif
