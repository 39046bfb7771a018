/*
 * What an output may not replace. The old file is judged by its contents, as the input may have
 * come from it through a pipe or a copy.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "tool.h"

void forget(kummer_span file)
{
    if (file.bytes != NULL)
        OPENSSL_cleanse((void *)file.bytes, file.size);
    free((void *)file.bytes);
}

static bool same_bytes(kummer_span a, kummer_span b)
{
    return a.size == b.size && CRYPTO_memcmp(a.bytes, b.bytes, a.size) == 0;
}

/* But for what an editor changes, and for the case of hex digits. */
static bool same_text(kummer_span saved, kummer_span written, format as)
{
    const uint8_t *a = (const uint8_t *)after_byte_order_mark((const char *)saved.bytes);
    const uint8_t *b = written.bytes, *a_end = saved.bytes + saved.size, *b_end = b + written.size;

    for (;; a++, b++) {
        while (a < a_end && isspace(*a))
            a++;
        while (b < b_end && isspace(*b))
            b++;
        if (a == a_end || b == b_end)
            return a == a_end && b == b_end;
        if ((as == HEX ? tolower(*a) : *a) != *b)
            return false;
    }
}

/* Whether the file is this key and nothing else, in any form that we write. */
static bool is_only(kummer_span file, const bare_key *key)
{
    bool same = false;

    for (format as = PEM; as <= LAST_FORMAT && !same; as++) {
        if (obstacle(as, key->algorithm) != NULL)
            continue;
        kummer_span written;
        BIO *memory = encode(key, as, &written);

        same = as == RAW || as == DER ? same_bytes(file, written) : same_text(file, written, as);
        BIO_free(memory);
    }
    return same;
}

/* Of any algorithm, and damaged or not: PEM or OpenSSH, `openssl pkey -text`, a JWK, or DER. */
static bool declares_private_key(kummer_span file)
{
    return contains(file, "PRIVATE KEY-----") || contains(file, "Private-Key:") ||
           (contains(file, "\"kty\"") && contains(file, "\"d\"")) || is_private_der(file);
}

void refuse_any_loss(const char *output, kummer_span input, const source *said, const bare_key *key,
                     kind half)
{
    char *path = file_to_be_replaced(output);

    if (path == NULL)
        return;
    char *name = text_of("the old %s", output);
    const kummer_span old = read_file(path, name);
    const bool is_input = same_bytes(old, input);
    const bool is_this_key = is_input || is_only(old, key);

    if (old.size > 0 && same_bytes(old, said->password_file))
        fail("%s is the password's file: choose another output", output);
    if (is_this_key && half != key->kind)
        fail("the public key would overwrite the private key in %s: choose another output", output);
    if (is_input && key->left_behind != NULL)
        fail("%s would lose %s: choose another output", output, key->left_behind);
    if (!is_this_key && declares_private_key(old))
        fail("%s holds a private key, and %s: choose another output, or remove the file first",
             output, half == PUBLIC_KEY ? "would lose it" : "may lose it, or what is kept with it");
    forget(old);
    free(name);
    free(path);
}
