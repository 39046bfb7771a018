/* The settings in the provider's section of the configuration file. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <openssl/conf.h>
#include <openssl/params.h>

#include "operations/files.h"
#include "provider.h"

#define NO_ROW KP_ROW_COUNT

/* NULL for a hybrid. */
static const kummer_algorithm *algorithm_at(size_t row)
{
    return row < KP_TYPE_COUNT ? kummer_algorithm_at(row) : NULL;
}

static const char *name_at(size_t row)
{
    return row < KP_TYPE_COUNT ? algorithm_at(row)->name : kp_hybrids[row - KP_TYPE_COUNT].name;
}

static bool is_standard(size_t row)
{
    return row < KP_TYPE_COUNT && algorithm_at(row)->standard;
}

static bool is_scheme(size_t row)
{
    return row < KP_TYPE_COUNT && algorithm_at(row)->signature_size != 0;
}

static size_t find_row(const char *text, size_t size)
{
    size_t row = 0;

    while (row < NO_ROW &&
           !(strlen(name_at(row)) == size && strncasecmp(name_at(row), text, size) == 0))
        row++;
    return row;
}

/* ---- Lists of items that each begin with an algorithm's name ---- */

typedef struct list {
    const kp_host *host;
    const char *setting;
    kp_settings *settings;
    bool named[KP_ROW_COUNT];
    size_t items;
} list;

static size_t take_name(list *self, const char *text, size_t size)
{
    const size_t row = find_row(text, size);

    if (row == NO_ROW)
        KP_FAIL(self->host, KP_BAD_CONFIGURATION,
                "unknown algorithm \"%.*s\" in kummer's %s setting", (int)size, text,
                self->setting);
    self->items++;
    return row;
}

/* `read_item` gets NULL for nothing between two commas. */
static bool read_list(list *self, const char *text, int (*read_item)(const char *, int, void *))
{
    return CONF_parse_list(text, ',', 1, read_item, self) > 0 &&
           (self->items > 0 || KP_FAIL(self->host, KP_BAD_CONFIGURATION,
                                       "kummer's %s setting is empty", self->setting));
}

/* ---- algorithms ---- */

static int offer_one(const char *text, int size, void *context)
{
    list *self = context;

    if (text == NULL)
        return true;
    const size_t row = take_name(self, text, (size_t)size);
    if (row != NO_ROW)
        self->settings->offered[row] = true;
    return row != NO_ROW;
}

static bool read_algorithms(const kp_host *host, kp_settings *settings, const char *text)
{
    list names = {.host = host, .setting = "algorithms", .settings = settings};

    for (size_t row = 0; row < KP_ROW_COUNT; row++)
        settings->offered[row] = text == NULL;
    return text == NULL || read_list(&names, text, offer_one);
}

/* ---- key_files ---- */

static bool read_key_files(const kp_host *host, kp_settings *settings, const char *text)
{
    /* The words that OpenSSL takes for `activate`: each for no, and then for yes. */
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};

    for (size_t i = 0; i < KP_COUNT(words); i++) {
        if (strcasecmp(text != NULL ? text : "yes", words[i]) == 0) {
            settings->key_files = i % 2 == 1;
            return true;
        }
    }
    return KP_FAIL(host, KP_BAD_CONFIGURATION,
                   "kummer's key_files setting must be yes or no, not \"%s\"", text);
}

/* ---- code_points ---- */

/* The blocks in which IANA or libssl has assigned numbers. Groups and schemes are counted apart. */
static const struct {
    bool of_schemes;
    unsigned first, last;
} assigned[] = {
    {false, 0x0000, 0x02FF}, /* curves, finite fields and ML-KEM */
    {false, 0x11E0, 0x11FF}, /* hybrids, such as X25519MLKEM768 */
    {false, 0x6399, 0x639A}, /* hybrids with Kyber's draft */
    {false, 0xFF01, 0xFF02}, /* explicit curves */
    {true, 0x0000, 0x09FF},  /* RSA, DSA, ECDSA, EdDSA, ML-DSA and SLH-DSA */
    {true, 0xEDED, 0xEDED},  /* GOST, as are the next two */
    {true, 0xEEEE, 0xEEEE},  {true, 0xEFEF, 0xEFEF},
};

/* RFC 8701 keeps 0x0A0A, 0x1A1A, ... 0xFAFA for clients to send at random. */
static bool is_grease(unsigned code_point)
{
    return code_point % 0x1010 == 0x0A0A;
}

/* Who else has the row's code point, or NULL. Ours keep theirs even if they are not offered. */
static const char *holder(const kp_settings *settings, size_t row)
{
    const unsigned wanted = settings->code_points[row];

    for (size_t other = 0; other < KP_ROW_COUNT; other++)
        if (other != row && is_scheme(other) == is_scheme(row) &&
            settings->code_points[other] == wanted)
            return name_at(other);
    for (size_t i = 0; i < KP_COUNT(assigned); i++)
        if (assigned[i].of_schemes == is_scheme(row) && assigned[i].first <= wanted &&
            wanted <= assigned[i].last)
            return "the standard algorithms";
    return is_grease(wanted) ? "RFC 8701's GREASE" : NULL;
}

/* All from `text` to `end`, as 16 bits in decimal, or in hex after 0x. */
static bool read_number(const char *text, const char *end, unsigned *number)
{
    char *stop = NULL;

    text += strspn(text, " \t");
    const unsigned long value = strtoul(text, &stop, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    *number = (unsigned)value;
    return isdigit((unsigned char)*text) && stop == end && value <= UINT16_MAX;
}

static bool refuse_item(const list *self, const char *text, int size, const char *fault)
{
    return KP_FAIL(self->host, KP_BAD_CONFIGURATION, "\"%.*s\" in kummer's %s setting %s", size,
                   text, self->setting, fault);
}

static int move_one(const char *text, int size, void *context)
{
    list *self = context;
    unsigned code_point = 0;

    if (text == NULL)
        return true;
    const char *colon = memchr(text, ':', (size_t)size);
    if (colon == NULL || !read_number(colon + 1, text + size, &code_point))
        return refuse_item(self, text, size, "is not a name and 16 bits, as in KL2519:0xFE42");
    while (colon > text && isblank((unsigned char)colon[-1]))
        colon--;

    const size_t row = take_name(self, text, (size_t)(colon - text));
    if (row == NO_ROW)
        return false;
    if (is_standard(row))
        return refuse_item(self, text, size, "would move a standard algorithm");
    if (self->named[row])
        return refuse_item(self, text, size, "names an algorithm for the second time");
    self->named[row] = true;
    self->settings->code_points[row] = code_point;
    return true;
}

/* Clashes are looked for at the end, so that two algorithms can trade places. */
static bool read_code_points(const kp_host *host, kp_settings *settings, const char *text)
{
    list moves = {.host = host, .setting = "code_points", .settings = settings};

    for (size_t row = 0; row < KP_ROW_COUNT; row++)
        settings->code_points[row] = row < KP_TYPE_COUNT ? algorithm_at(row)->tls_id
                                                         : kp_hybrids[row - KP_TYPE_COUNT].tls_id;
    if (text != NULL && !read_list(&moves, text, move_one))
        return false;
    for (size_t row = 0; row < KP_ROW_COUNT; row++)
        if (moves.named[row] && holder(settings, row) != NULL)
            return KP_FAIL(host, KP_BAD_CONFIGURATION,
                           "%s:0x%04X in kummer's code_points setting is already taken, by %s",
                           name_at(row), settings->code_points[row], holder(settings, row));
    return true;
}

/* ---- All together ---- */

bool kp_read_settings(const kp_host *host, kp_settings *settings)
{
    char *algorithms = NULL;
    char *key_files = NULL;
    char *code_points = NULL;
    OSSL_PARAM params[] = {
        OSSL_PARAM_utf8_ptr("algorithms", &algorithms, 0),
        OSSL_PARAM_utf8_ptr("key_files", &key_files, 0),
        OSSL_PARAM_utf8_ptr("code_points", &code_points, 0),
        OSSL_PARAM_END,
    };

    if (!host->core.get_params(host->handle, params))
        return KP_FAIL(host, KP_BAD_CONFIGURATION, "kummer cannot read its settings");
    if (!read_algorithms(host, settings, algorithms) ||
        !read_key_files(host, settings, key_files) ||
        !read_code_points(host, settings, code_points))
        return false;
    for (size_t row = 0; row < KP_ROW_COUNT; row++) {
        /* A hybrid's name is known to every release, so that one file can serve them all. */
        if (row >= KP_TYPE_COUNT && host->release < KP_RELEASE(3, 5))
            settings->offered[row] = false;
        /* A new scheme could read no certificate, and would only lengthen each ClientHello. */
        if (is_scheme(row) && !is_standard(row) && !settings->key_files)
            settings->offered[row] = false;
    }
    return true;
}

static bool offers_a_new_type(const kp_settings *settings)
{
    for (size_t row = 0; row < KP_TYPE_COUNT; row++)
        if (settings->offered[row] && !is_standard(row))
            return true;
    return false;
}

bool kp_is_offered(const kp_settings *settings, int operation, const char *names)
{
    size_t row = find_row(names, strcspn(names, ":"));

    /* A variant of EdDSA, such as ED25519ph, goes with its scheme. */
    if (row == NO_ROW)
        row = find_row(names, strcspn(names, "cp"));
    if (strcmp(names, KP_SCREEN_NAME) == 0)
        return settings->key_files && offers_a_new_type(settings);
    return row != NO_ROW && settings->offered[row] &&
           (settings->key_files || is_standard(row) ||
            (operation != OSSL_OP_ENCODER && operation != OSSL_OP_DECODER));
}
