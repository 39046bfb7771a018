/* From a key's bytes alone, as they are or in digits. Only the user can tell what they are. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "tool.h"

static void read_raw(bare_key *key, kummer_span input, const source *said)
{
    const bool line_end = input.size > key->size && input.bytes[input.size - 1] == '\n';

    if (input.size != key->size)
        fail("a raw %s %s key has %zu bytes, but %s has %zu%s", kummer_name(key->algorithm),
             kind_names[key->kind], key->size, said->name, input.size,
             line_end ? ", and ends in a newline: is it text?" : "");
    memcpy(key->bytes, input.bytes, input.size);
}

/* Where a label stands in the text, or NULL. A second one belongs to a second key. */
static const char *find_only(const char *text, const char *label, const source *said)
{
    const char *found = strstr(text, label);

    if (found != NULL && strstr(found + 1, label) != NULL)
        fail("%s holds more than one key: give one at a time", said->name);
    return found;
}

/* `openssl pkey -text` opens with a line such as "KL2519 Private-Key:". EC and RSA give no name. */
static void check_heading(const char *text, const source *said)
{
    const char *const expected = kummer_name(said->algorithm);
    const char *end = find_only(text, "-Key:", said), *start = end;

    if (end == NULL)
        return;
    while (start > text && start[-1] != '\n' && start[-1] != '\r')
        start--;
    start += strspn(start, " \t");
    const int size = (int)strcspn(start, " ");

    if (start + size > end)
        fail("%s describes a key of another type than %s", said->name, expected);
    if (size != (int)strlen(expected) || strncasecmp(start, expected, (size_t)size) != 0)
        fail("%s describes a %.*s key, not %s", said->name, size, start, expected);
}

/* Whether the text up to `end` is blank, or is the two words of that heading. */
static bool is_only_heading(const char *text, const char *end)
{
    const char *const heading = strstr(text, "-Key:");
    size_t words = 0;

    for (; (text += strspn(text, SPACES)) < end; words++)
        text += strcspn(text, SPACES);
    return words == (heading != NULL ? 2 : 0);
}

/* In the output of `openssl pkey -text`, narrows the text to the lines under one label. */
static void find_labelled(bare_key *key, const char **start, const char **end, const source *said)
{
    const char *const text = *start;
    const char *labels[] = {[PRIVATE_KEY] = find_only(*start, "priv:", said),
                            [PUBLIC_KEY] = find_only(*start, "pub:", said)};
    const char *wanted = labels[key->kind];
    const char *other = labels[key->kind == PRIVATE_KEY ? PUBLIC_KEY : PRIVATE_KEY];

    if (wanted == NULL && other == NULL)
        return;
    check_heading(*start, said);
    if (wanted == NULL)
        fail("%s labels no %s key", said->name, kind_names[key->kind]);
    *start = strchr(wanted, ':');
    if (other != NULL && other > wanted)
        *end = other;
    if (key->kind == PUBLIC_KEY && other != NULL)
        key->left_behind = "its private key";
    else if (!is_only_heading(text, other != NULL && other < wanted ? other : wanted))
        key->left_behind = "the text above the key";
}

static _Noreturn void refuse_byte(const char *at, kummer_span input, const source *said,
                                  const char *allowed)
{
    const unsigned char c = (unsigned char)*at;

    if (memchr(input.bytes, 0, input.size) != NULL)
        fail("%s has zero bytes, so it is binary or UTF-16; %s must be ASCII or UTF-8", said->name,
             format_names[said->format]);
    fail("byte %td of %s is 0x%02X ('%c'), but %s holds only %s and white space",
         at - (const char *)input.bytes + 1, said->name, c, isprint(c) ? c : '?',
         format_names[said->format], allowed);
}

static void require_digits(size_t count, size_t needed, const bare_key *key, const source *said)
{
    if (count != needed)
        fail("a %s %s key has %zu bytes, or %zu %s digits, but %s has %zu digits",
             kummer_name(key->algorithm), kind_names[key->kind], key->size, needed,
             format_names[said->format], said->name, count);
}

static void read_hex(bare_key *key, kummer_span input, const source *said)
{
    const char *start = after_byte_order_mark((const char *)input.bytes);
    const char *end = (const char *)input.bytes + input.size;
    char digits[2 * KUMMER_MAX_KEY_SIZE + 1] = "";
    size_t count = 0;

    find_labelled(key, &start, &end, said);
    start += strspn(start, ": \t\r\n");
    if (strncasecmp(start, "0x", 2) == 0)
        start += 2;
    for (const char *at = start; at < end; at++) {
        const unsigned char c = (unsigned char)*at;

        if (isxdigit(c) && count++ < 2 * key->size)
            digits[count - 1] = *at;
        else if (!isxdigit(c) && !isspace(c) && c != ':')
            refuse_byte(at, input, said, "digits, colons");
    }
    require_digits(count, 2 * key->size, key, said);
    if (!OPENSSL_hexstr2buf_ex(key->bytes, key->size, NULL, digits, '\0'))
        fail("cannot decode %s", said->name);
    OPENSSL_cleanse(digits, sizeof digits);
}

/* The key's size is known, so the padding says nothing, and may be left off. */
static void read_base64(bare_key *key, kummer_span input, const source *said)
{
    const char *end = (const char *)input.bytes + input.size;
    const size_t needed = (4 * key->size + 2) / 3;
    uint8_t digits[BASE64_SIZE(KUMMER_MAX_KEY_SIZE)], decoded[sizeof digits];
    const bool url = said->format == BASE64URL;
    const unsigned char digit_62 = url ? '-' : '+', digit_63 = url ? '_' : '/';
    size_t count = 0;

    memset(digits, 'A', sizeof digits); /* zeros, in place of the padding */
    while (end > (const char *)input.bytes && (end[-1] == '=' || isspace((unsigned char)end[-1])))
        end--;
    for (const char *at = after_byte_order_mark((const char *)input.bytes); at < end; at++) {
        const unsigned char c = (unsigned char)*at;
        const bool is_digit = isalnum(c) || c == digit_62 || c == digit_63;

        if (is_digit && count++ < needed)
            digits[count - 1] = c == digit_62 ? '+' : c == digit_63 ? '/' : c;
        else if (!is_digit && !isspace(c))
            refuse_byte(at, input, said,
                        url ? "letters, digits, \"-\", \"_\", a final \"=\""
                            : "letters, digits, \"+\", \"/\", a final \"=\"");
    }
    require_digits(count, needed, key, said);
    memset(decoded, 0, sizeof decoded);
    if (EVP_DecodeBlock(decoded, digits, BASE64_SIZE((int)key->size)) < 0 ||
        decoded[key->size] != 0)
        fail("the last digit of %s holds bits past the key's end", said->name);
    memcpy(key->bytes, decoded, key->size);
    OPENSSL_cleanse(digits, sizeof digits);
    OPENSSL_cleanse(decoded, sizeof decoded);
}

void read_bare(bare_key *key, kummer_span input, const source *said)
{
    key->algorithm = said->algorithm;
    key->kind = said->kind;
    key->size =
        (key->kind == PRIVATE_KEY ? kummer_private_size : kummer_public_size)(key->algorithm);
    (said->format == RAW   ? read_raw
     : said->format == HEX ? read_hex
                           : read_base64)(key, input, said);
}
