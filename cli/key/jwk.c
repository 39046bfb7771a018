/* JSON Web Keys of the type OKP (RFC 8037): "crv" names the algorithm, "x" is public, "d" private.
 */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include <jansson.h>

#include "tool.h"

static const char *const curves[] = {"X25519", "X448", "Ed25519", "Ed448"};

/* All that Jansson allocates may hold a private key, its scanner's buffers too. */
static void wipe_and_free(void *block)
{
    OPENSSL_cleanse(block, malloc_usable_size(block));
    free(block);
}

static bool is_curve(const char *name)
{
    for (size_t i = 0; i < COUNT(curves); i++)
        if (strcmp(name, curves[i]) == 0)
            return true;
    return false;
}

bool jwk_has_name_for(const kummer_algorithm *algorithm)
{
    return is_curve(kummer_name(algorithm));
}

static json_t *parse(kummer_span input, const source *said)
{
    const char *text = after_byte_order_mark((const char *)input.bytes);
    const size_t size = input.size - (size_t)(text - (const char *)input.bytes);
    json_error_t error;

    if (memchr(text, 0, size) != NULL)
        fail("%s has zero bytes, so it is binary or UTF-16; a JWK must be UTF-8", said->name);
    json_set_alloc_funcs(malloc, wipe_and_free);
    json_t *document = json_loadb(text, size, JSON_REJECT_DUPLICATES, &error);

    if (document != NULL)
        return document;
    char *quotation = strstr(error.text, " near '"); /* of the input, and so perhaps of the key */

    if (quotation != NULL)
        *quotation = '\0';
    fail("%s is not one JSON value: %s, at line %d, column %d", said->name, error.text, error.line,
         error.column);
}

static const char *member(const json_t *jwk, const char *name, const source *said)
{
    const char *value = json_string_value(json_object_get(jwk, name));

    if (value == NULL)
        fail("%s is no complete JWK: it needs a string \"%s\"", said->name, name);
    return value;
}

static void read_half(bare_key *key, const json_t *jwk, kind half, const source *said)
{
    const char *const name = half == PRIVATE_KEY ? "d" : "x", *value = member(jwk, name, said);
    char *place = text_of("\"%s\" in %s", name, said->name);
    const source of_member = {.name = place,
                              .format = BASE64URL,
                              .kind = half,
                              .algorithm = kummer_find(member(jwk, "crv", said))};

    read_bare(key, (kummer_span){(const uint8_t *)value, strlen(value)}, &of_member);
    free(place);
}

void read_jwk(bare_key *key, kummer_span input, const source *said)
{
    json_t *document = parse(input, said);
    const json_t *set = json_object_get(document, "keys"); /* RFC 7517, section 5 */

    if (json_is_array(set) && json_array_size(set) != 1)
        fail("%s is a set of %zu keys: give one at a time", said->name, json_array_size(set));
    const json_t *jwk = json_is_array(set) ? json_array_get(set, 0) : document;
    const char *type = member(jwk, "kty", said);

    if (strcmp(type, "OKP") != 0)
        fail("%s holds a key of type \"%s\", and kummer's are \"OKP\"", said->name,
             printable(type, strlen(type)));
    const char *curve = member(jwk, "crv", said);

    if (!is_curve(curve))
        fail("%s names the curve \"%s\"; RFC 8037 has X25519, X448, Ed25519 and Ed448", said->name,
             printable(curve, strlen(curve)));
    read_half(key, jwk, PUBLIC_KEY, said);
    if (json_object_get(jwk, "d") != NULL) {
        const bare_key claimed = *key;

        read_half(key, jwk, PRIVATE_KEY, said);
        require_matching_halves(key, claimed.bytes, said);
    }
    if (json_object_size(jwk) > (key->kind == PRIVATE_KEY ? 4 : 3) ||
        (jwk != document && json_object_size(document) > 1))
        key->left_behind = "its members other than kty, crv, x and d";
    json_decref(document);
}

static int append(const char *text, size_t size, void *out)
{
    return BIO_write(out, text, (int)size) == (int)size ? 0 : -1;
}

/* Sorted and compact, so that a public key's line is what RFC 7638 hashes for its thumbprint. */
bool write_jwk(BIO *out, const bare_key *key)
{
    const bare_key public_key = public_half(key);
    char x[BASE64_SIZE(KUMMER_MAX_KEY_SIZE) + 1], d[sizeof x];

    encode_base64(x, (kummer_span){public_key.bytes, public_key.size}, BASE64URL);
    encode_base64(d, (kummer_span){key->bytes, key->size}, BASE64URL);
    json_set_alloc_funcs(malloc, wipe_and_free);
    json_t *jwk = json_pack("{ss ss ss ss*}", "kty", "OKP", "crv", kummer_name(key->algorithm), "x",
                            x, "d", key->kind == PRIVATE_KEY ? d : NULL);
    const bool written = jwk != NULL &&
                         json_dump_callback(jwk, append, out, JSON_COMPACT | JSON_SORT_KEYS) == 0 &&
                         BIO_puts(out, "\n") > 0;

    json_decref(jwk);
    OPENSSL_cleanse(d, sizeof d);
    return written;
}
