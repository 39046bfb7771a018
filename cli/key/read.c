/* Picks the input's reader, and holds the key to what the user said of it. */
#include <ctype.h>
#include <string.h>

#include "tool.h"

const char *after_byte_order_mark(const char *text)
{
    static const char mark[] = "\xEF\xBB\xBF";

    return strncmp(text, mark, strlen(mark)) == 0 ? text + strlen(mark) : text;
}

bool contains(kummer_span input, const char *text)
{
    return memmem(input.bytes, input.size, text, strlen(text)) != NULL;
}

const char *printable(const void *word, size_t size)
{
    static char text[48];
    const unsigned char *bytes = word;
    size_t i = 0;

    for (; i < size && i + 1 < sizeof text; i++)
        text[i] = isprint(bytes[i]) ? (char)bytes[i] : '?';
    text[i] = '\0';
    return text;
}

void require_matching_halves(const bare_key *private_key, const uint8_t *public_key,
                             const source *said)
{
    const bare_key derived = public_half(private_key);

    if (memcmp(derived.bytes, public_key, derived.size) != 0)
        fail("the public key in %s is not that of its private key", said->name);
}

static bool looks_like_json(kummer_span input)
{
    const char *text = after_byte_order_mark((const char *)input.bytes);

    return text[strspn(text, SPACES)] == '{' || contains(input, "\"kty\"");
}

static void read_self_describing(bare_key *key, kummer_span input, const source *said)
{
    const bool any = said->format == AS_IT_IS, ssh = said->format == OPENSSH;

    if (said->format == DER || (any && looks_like_der(input)))
        read_der(key, input, said);
    else if (said->format == PEM || (any && contains(input, "-----BEGIN")) ||
             (ssh && contains(input, OPENSSH_LABEL)))
        read_pem(key, input, said);
    else if (said->format == JWK || (any && looks_like_json(input)))
        read_jwk(key, input, said);
    else if (!read_openssh_public(key, input, said))
        fail(ssh ? "%s holds no OpenSSH key, in ASCII or UTF-8"
                 : "%s is not DER, nor PEM, a JWK or an OpenSSH key in ASCII or UTF-8; a raw, hex "
                   "or base64 key needs --from, --algorithm and --kind",
             said->name);
}

void read_key(bare_key *key, kummer_span input, const source *said)
{
    (is_bare(said->format) ? read_bare : read_self_describing)(key, input, said);
    if (said->algorithm != NULL && said->algorithm != key->algorithm)
        fail("%s holds a %s key, not %s", said->name, kummer_name(key->algorithm),
             kummer_name(said->algorithm));
    if (said->kind != EITHER_KIND && said->kind != key->kind)
        fail("%s holds a %s key, not a %s one", said->name, kind_names[key->kind],
             kind_names[said->kind]);
}
