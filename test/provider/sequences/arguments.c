/* Drawing arguments, good and bad, and printing results. */
#include "sequences.h"

#include <openssl/params.h>

#define MOST_PARAMS 3

static const key_type types[] = {{"X25519", 32, EVP_PKEY_X25519, 110, false},
                                 {"X448", 56, EVP_PKEY_X448, 111, false},
                                 {"ED25519", 32, EVP_PKEY_ED25519, 112, true},
                                 {"ED448", 57, EVP_PKEY_ED448, 113, true}};
static const key_type *subject;
static uint64_t choices;

/* A linear congruential generator, with its high bits folded down. */
uint64_t next_word(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 33 ^ *state >> 48;
}

void seed_choices(uint64_t seed)
{
    choices = seed * 0x9E3779B97F4A7C15U;
    subject = &types[seed % COUNT(types)];
}

unsigned below(unsigned bound)
{
    return (unsigned)(next_word(&choices) % bound);
}

bool one_in(unsigned chance)
{
    return below(chance) == 0;
}

const char *text_among(const char *const *texts, size_t count)
{
    const char *text = texts[below((unsigned)count)];

    printf(" '%s'", text != NULL ? text : "NULL");
    return text;
}

const key_type *some_type(void)
{
    const key_type *type = one_in(12) ? &types[below(COUNT(types))] : subject;

    printf(" %s", type->name);
    return type;
}

int some_selection(void)
{
    static const int usual[] = {EVP_PKEY_KEYPAIR, EVP_PKEY_PUBLIC_KEY};
    const unsigned any = below(8) | below(2) << 7;
    const int selection = one_in(3) ? (int)any : usual[below(2)];

    printf(" selection=%#x", selection);
    return selection;
}

size_t some_size(size_t size)
{
    const size_t others[] = {0, 1, size - 1, size + 1, 57, 58, 255, 256};
    const size_t chosen = one_in(7) ? others[below(COUNT(others))] : size;

    printf(" size=%zu", chosen);
    return chosen;
}

bytes some_bytes(size_t size)
{
    bytes value = {.size = some_size(size)};
    const unsigned which = below(8);
    uint64_t state = which;

    printf("#%u", which);
    for (size_t i = 0; i < ROOM; i++)
        value.at[i] = which == 0 ? 0 : which == 1 ? 0xFF : (uint8_t)next_word(&state);
    return value;
}

/* ---- Parameters ---- */

static const char *some_text_for(const char *name)
{
    if (strcmp(name, "group") == 0)
        return TEXT_AMONG(subject->name, "x25519", "x448", "P-256", "");
    if (strcmp(name, "properties") == 0)
        return TEXT_AMONG("", "?unknown=yes", "unknown=yes");
    if (strcmp(name, "operation") == 0)
        return TEXT_AMONG("DHKEM", "DHKEM", "dhkem", "RSASVE", "");
    if (strcmp(name, "digest") == 0)
        return TEXT_AMONG("", "SHA512");
    if (strcmp(name, "instance") == 0)
        return TEXT_AMONG("Ed25519", "Ed25519ctx", "ed25519PH", "Ed448", "Ed448ph", "Ed1", "",
                          "a name that is longer than any, by some way",
                          "a name that is longer than any that OpenSSL has room for");
    return NULL;
}

static const char *some_name(const char *names, char name[ROOM])
{
    size_t count = 1;

    for (const char *c = names; *c != '\0'; c++)
        count += *c == ' ';
    for (unsigned skipped = below((unsigned)count); skipped > 0; skipped--)
        names = strchr(names, ' ') + 1;
    (void)snprintf(name, ROOM, "%.*s", (int)strcspn(names, " "), names);
    printf(" %s", name);
    return name;
}

static void spoil(OSSL_PARAM *param)
{
    static const unsigned kinds[] = {OSSL_PARAM_INTEGER, OSSL_PARAM_UNSIGNED_INTEGER,
                                     OSSL_PARAM_UTF8_STRING, OSSL_PARAM_OCTET_STRING};

    if (one_in(12))
        printf(":type=%u", param->data_type = kinds[below(COUNT(kinds))]);
    if (one_in(16)) {
        param->data = NULL;
        printf(":NULL");
    }
}

static OSSL_PARAM *draw_list(const char *names, OSSL_PARAM (*make)(const char *, bytes *))
{
    static OSSL_PARAM params[MOST_PARAMS + 1];
    static char keys[MOST_PARAMS][ROOM];
    static bytes values[MOST_PARAMS];
    const unsigned count = one_in(2) ? 1 : below(MOST_PARAMS + 1);

    for (unsigned i = 0; i < count; i++) {
        params[i] = make(some_name(names, keys[i]), &values[i]);
        spoil(&params[i]);
    }
    params[count] = OSSL_PARAM_construct_end();
    return params;
}

static OSSL_PARAM make_value(const char *name, bytes *value)
{
    const char *text = some_text_for(name);

    if (text == NULL) {
        *value = some_bytes(subject->size);
        value->at[value->size] = 0; /* in case it is taken for text */
        return (OSSL_PARAM)OSSL_PARAM_octet_string(name, value->at, value->size);
    }
    /* Callers give a string's length, count its zero too, or say 0 as OSSL_PARAM_utf8_string() lets
     * them. */
    const size_t sizes[] = {strlen(text), strlen(text), strlen(text) + 1, 0};
    *value = (bytes){.size = sizes[below(COUNT(sizes))]};
    memcpy(value->at, text, strlen(text));
    printf(":%zu", value->size);
    return (OSSL_PARAM)OSSL_PARAM_utf8_string(name, value->at, value->size);
}

static OSSL_PARAM make_room(const char *name, bytes *room)
{
    *room = (bytes){0};
    if (strstr(name, "bits") != NULL || strstr(name, "size") != NULL || strstr(name, "category"))
        return (OSSL_PARAM)OSSL_PARAM_int(name, room->at);
    if (strstr(name, "digest") != NULL || strcmp(name, "instance") == 0)
        return (OSSL_PARAM)OSSL_PARAM_utf8_string(name, room->at, some_size(80));
    return (OSSL_PARAM)OSSL_PARAM_octet_string(name, room->at, some_size(subject->size));
}

OSSL_PARAM *some_params(const char *names)
{
    return draw_list(names, make_value);
}

OSSL_PARAM *some_requests(const char *names)
{
    return draw_list(names, make_room);
}

/* ---- Results ---- */

void show_bytes(const void *at, size_t size)
{
    printf(" [%zu]", size);
    for (size_t i = 0; at != NULL && i < size; i++)
        printf("%02x", ((const uint8_t *)at)[i]);
}

void show_params(const OSSL_PARAM *params)
{
    for (; params != NULL && params->key != NULL; params++) {
        printf(" %s", params->key);
        show_bytes(params->data, params->data_size);
    }
}

bool show(long result)
{
    printf(" -> %ld", result);
    return result > 0;
}
