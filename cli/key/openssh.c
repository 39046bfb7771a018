/*
 * OpenSSH's Ed25519 keys, after RFC 8709 and OpenSSH's PROTOCOL.key. A number has four bytes,
 * big-endian. A string, shown as (...), is its size as a number and then its bytes.
 *
 *     blob      ("ssh-ed25519") (public key)
 *     public    a line of text: ssh-ed25519, the blob in base64, and a comment
 *     private   "openssh-key-v1\0" (cipher) (KDF) (its options) 1 (blob) (secrets), in PEM's armour
 *     secrets   a number, twice; blob (private key, public key) (comment); then the bytes 1,
 * 2, 3...
 */
#include <endian.h>
#include <string.h>

#include <openssl/pem.h>

#include "tool.h"

#define TYPE "ssh-ed25519"
#define MAGIC "openssh-key-v1"

enum {
    KEY_SIZE = 32,
    NUMBER_SIZE = 4,
    BLOB_SIZE = NUMBER_SIZE + sizeof TYPE - 1 + NUMBER_SIZE + KEY_SIZE,
    BLOCK_SIZE = 8 /* which the secrets fill, even with no cipher */
};

static kummer_span span_of(const char *text)
{
    return (kummer_span){(const uint8_t *)text, strlen(text)};
}

static bool equal(kummer_span a, kummer_span b)
{
    return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

/* ---- Reading. Each take_ function moves `rest` past what it returns. ---- */

static void require(bool condition, const source *said)
{
    if (!condition)
        fail("%s is a damaged OpenSSH key", said->name);
}

static kummer_span take_bytes(kummer_span *rest, size_t size, const source *said)
{
    require(size <= rest->size, said);
    *rest = (kummer_span){rest->bytes + size, rest->size - size};
    return (kummer_span){rest->bytes - size, size};
}

static uint32_t take_number(kummer_span *rest, const source *said)
{
    uint32_t number;

    memcpy(&number, take_bytes(rest, NUMBER_SIZE, said).bytes, NUMBER_SIZE);
    return be32toh(number);
}

static kummer_span take_string(kummer_span *rest, const source *said)
{
    const uint32_t size = take_number(rest, said);

    return take_bytes(rest, size, said);
}

static void require_type(kummer_span type, const source *said)
{
    if (!equal(type, span_of(TYPE)))
        fail("%s holds a key of type %s; of OpenSSH's, kummer has only " TYPE, said->name,
             printable(type.bytes, type.size));
}

/* Returns the public key. */
static const uint8_t *take_blob(kummer_span *rest, const source *said)
{
    require_type(take_string(rest, said), said);
    const kummer_span public_key = take_string(rest, said);

    require(public_key.size == KEY_SIZE, said);
    return public_key.bytes;
}

static void set_key(bare_key *key, kind half, const uint8_t *bytes)
{
    key->algorithm = kummer_find("Ed25519");
    key->kind = half;
    key->size = KEY_SIZE;
    memcpy(key->bytes, bytes, KEY_SIZE);
}

static void read_secrets(bare_key *key, kummer_span rest, const source *said)
{
    const uint32_t check = take_number(&rest, said);

    require(take_number(&rest, said) == check, said);
    const uint8_t *public_key = take_blob(&rest, said);
    const kummer_span pair = take_string(&rest, said);

    if (take_string(&rest, said).size > 0)
        key->left_behind = "its comment";
    for (size_t i = 0; i < rest.size; i++)
        require(rest.bytes[i] == (uint8_t)(i + 1), said);
    require(pair.size == 2 * KEY_SIZE, said);
    set_key(key, PRIVATE_KEY, pair.bytes);
    require_matching_halves(key, pair.bytes + KEY_SIZE, said);
    require_matching_halves(key, public_key, said);
}

void read_openssh_private(bare_key *key, kummer_span contents, const source *said)
{
    require(memcmp(take_bytes(&contents, sizeof MAGIC, said).bytes, MAGIC, sizeof MAGIC) == 0,
            said);
    const kummer_span cipher = take_string(&contents, said), kdf = take_string(&contents, said);

    take_string(&contents, said);
    const uint32_t count = take_number(&contents, said);

    if (count != 1)
        fail("%s holds %u keys: give one at a time", said->name, count);
    kummer_span blob = take_string(&contents, said);
    const uint8_t *public_key = take_blob(&blob, said);

    if (!equal(cipher, span_of("none")))
        fail("%s is an encrypted OpenSSH key, which kummer cannot open: `ssh-keygen -p` takes the "
             "passphrase off a copy",
             said->name);
    const kummer_span secrets = take_string(&contents, said);

    require(equal(kdf, span_of("none")) && blob.size == 0 && contents.size == 0, said);
    read_secrets(key, secrets, said);
    require_matching_halves(key, public_key, said);
}

/* Of any type, a blob opens with three zero bytes. One that was cut short should be found too. */
static bool looks_like_blob(kummer_span word)
{
    return word.size >= BASE64_SIZE(BLOB_SIZE) / 2 && memcmp(word.bytes, "AAAA", 4) == 0;
}

/* authorized_keys and known_hosts have options or hosts before the type, and lines that open "#".
 */
bool read_openssh_public(bare_key *key, kummer_span input, const source *said)
{
    const char *at = after_byte_order_mark((const char *)input.bytes);
    kummer_span previous = {0}, type = {0}, digits = {0};
    size_t keys = 0, words = 0;

    for (; *(at += strspn(at, SPACES)) != '\0'; words++) {
        const kummer_span word = {(const uint8_t *)at, strcspn(at, *at == '#' ? "\r\n" : SPACES)};

        if (previous.size > 0 && looks_like_blob(word)) {
            type = previous;
            digits = word;
            keys++;
        }
        previous = word;
        at += word.size;
    }
    if (keys == 0 || (const uint8_t *)at != input.bytes + input.size)
        return false;
    if (keys > 1)
        fail("%s holds %zu public keys: give one at a time", said->name, keys);
    require_type(type, said);

    uint8_t decoded[BLOB_SIZE];
    kummer_span blob = {decoded, sizeof decoded};

    require(digits.size == BASE64_SIZE(BLOB_SIZE) && !contains(digits, "=") &&
                EVP_DecodeBlock(decoded, digits.bytes, (int)digits.size) == BLOB_SIZE,
            said);
    set_key(key, PUBLIC_KEY, take_blob(&blob, said));
    if (words > 2)
        key->left_behind = "its comment, or other text around the key";
    return true;
}

/* ---- Writing ---- */

typedef struct buffer {
    uint8_t bytes[256]; /* a whole private key has 234 */
    size_t size;
} buffer;

static void put_bytes(buffer *to, const void *bytes, size_t size)
{
    memcpy(to->bytes + to->size, bytes, size);
    to->size += size;
}

static void put_number(buffer *to, size_t number)
{
    put_bytes(to, &(uint32_t){htobe32((uint32_t)number)}, NUMBER_SIZE);
}

static void put_string(buffer *to, kummer_span string)
{
    put_number(to, string.size);
    put_bytes(to, string.bytes, string.size);
}

static bool write_private(BIO *out, const bare_key *key, const bare_key *public_key,
                          kummer_span blob)
{
    buffer secrets = {0}, file = {0};

    /* The pair of numbers only tells a wrong passphrase, so here it need not be random. */
    put_number(&secrets, 0);
    put_number(&secrets, 0);
    put_bytes(&secrets, blob.bytes, blob.size);
    put_number(&secrets, key->size + public_key->size);
    put_bytes(&secrets, key->bytes, key->size);
    put_bytes(&secrets, public_key->bytes, public_key->size);
    put_string(&secrets, span_of(""));
    for (uint8_t padding = 1; secrets.size % BLOCK_SIZE != 0; padding++)
        put_bytes(&secrets, &padding, 1);

    put_bytes(&file, MAGIC, sizeof MAGIC);
    put_string(&file, span_of("none"));
    put_string(&file, span_of("none"));
    put_string(&file, span_of(""));
    put_number(&file, 1);
    put_string(&file, blob);
    put_string(&file, (kummer_span){secrets.bytes, secrets.size});
    const bool written = PEM_write_bio(out, OPENSSH_LABEL, "", file.bytes, (long)file.size) > 0;

    OPENSSL_cleanse(&secrets, sizeof secrets);
    OPENSSL_cleanse(&file, sizeof file);
    return written;
}

bool write_openssh(BIO *out, const bare_key *key)
{
    const bare_key public_key = public_half(key);
    char digits[BASE64_SIZE(BLOB_SIZE) + 1];
    buffer blob = {0};

    put_string(&blob, span_of(TYPE));
    put_string(&blob, (kummer_span){public_key.bytes, public_key.size});
    if (key->kind == PRIVATE_KEY)
        return write_private(out, key, &public_key, (kummer_span){blob.bytes, blob.size});
    encode_base64(digits, (kummer_span){blob.bytes, blob.size}, BASE64);
    return BIO_printf(out, TYPE " %s\n", digits) > 0;
}
