/*
 * residue MODULE plain|secure NAME: searches every block that OpenSSL allocated, freed or not, for
 * pieces of secrets, after each step and after the key is freed. With a secure heap there must
 * never be one. Without, there is the key's own block while the key lives.
 */
#include <stdio.h>
#include <string.h>

#include "heap.h"
#include "steps.h"

#define PIECE 12
#define SECURE_HEAP_SIZE (1 << 20)

typedef struct secret {
    const char *name;
    bool in_key;
    buffer value;
} secret;

static secret secrets[4];
static size_t secret_count;
static bool clean = true;

static buffer *add_secret(const char *name, bool in_key)
{
    secrets[secret_count] = (secret){name, in_key, {0}};
    return &secrets[secret_count++].value;
}

static void hash(const kummer_algorithm *scheme, kummer_span first, kummer_span second, buffer *out)
{
    const char *name = scheme->digest;
    /* Ed448 hashes its label and two zeros before a message. */
    const size_t domain = scheme == &kummer_ed448 && second.size > 0 ? 10 : 0;
    EVP_MD_CTX *state = EVP_MD_CTX_new();

    out->size = scheme->hash_size;
    CHECK(EVP_DigestInit(state, EVP_get_digestbyname(name)) &&
          EVP_DigestUpdate(state, "SigEd448\0", domain) &&
          EVP_DigestUpdate(state, first.bytes, first.size) &&
          EVP_DigestUpdate(state, second.bytes, second.size) &&
          (strcmp(name, "SHA512") == 0 ? EVP_DigestFinal(state, out->bytes, NULL)
                                       : EVP_DigestFinalXOF(state, out->bytes, out->size)));
    EVP_MD_CTX_free(state);
}

static void list_secrets(const subject *of)
{
    const kummer_algorithm *algorithm = kummer_find(of->name);

    secret_count = 0;
    *add_secret("private key", true) = of->private_key;
    if (is_scheme(of->name)) {
        const size_t first = algorithm->signature_size - algorithm->public_size;
        buffer *expanded = add_secret("expanded key", true);

        hash(algorithm, span_of(&of->private_key), ABSENT, expanded);
        hash(algorithm, (kummer_span){expanded->bytes + first, expanded->size - first},
             subject_message, add_secret("nonce", false));
        return;
    }
    *add_secret("KEM secret", false) = of->secret;
    if (algorithm != NULL) {
        buffer *inner = add_secret("KEM's shared point", false);

        inner->size = algorithm->public_size;
        CHECK(kummer_shared_secret(algorithm, inner->bytes, of->private_key.bytes,
                                   of->ciphertext.bytes) == KUMMER_OK);
        *add_secret("shared secret", false) = of->shared;
    }
}

/*
 * OpenSSL frees two copies of any key file unwiped, whoever's key it holds: the last line that its
 * PEM writer encodes, and the DER that its decoder inspects for encryption.
 */
static bool is_openssls_doing(const char *freed_in)
{
    return strstr(freed_in, "crypto/evp/encode.c") != NULL ||
           strstr(freed_in, "decode_epki2pki.c") != NULL;
}

/* The most blocks that hold any one piece. Of a hybrid's key, the end is our part. */
static size_t copies(const buffer *value)
{
    const size_t span = value->size > 2 * KUMMER_MAX_KEY_SIZE ? 32 : value->size;
    size_t most = 0;

    for (size_t back = PIECE + 1; back <= span; back += PIECE / 2 * 3) {
        size_t count =
            heap_copies((kummer_span){value->bytes + value->size - back, PIECE}, is_openssls_doing);

        most = count > most ? count : most;
    }
    return most;
}

static void search(const subject *of, const char *moment, size_t allowed_in_key)
{
    for (const secret *next = secrets; next < secrets + secret_count; next++) {
        if (copies(&next->value) > (next->in_key ? allowed_in_key : 0)) {
            printf("%s: the %s is in the heap after %s\n", of->name, next->name, moment);
            clean = false;
        }
    }
}

int main(int count, char **arguments)
{
    static subject of;
    library in;

    CHECK(count == 4);
    const bool secure = strcmp(arguments[2], "secure") == 0;
    heap_install(KEPT);
    CHECK(open_library(&in, arguments[1]));
    CHECK(!secure || CRYPTO_secure_malloc_init(SECURE_HEAP_SIZE, 16));

    open_subject(&of, &in, arguments[3]);
    list_secrets(&of);
    CHECK(secure || copies(&of.private_key) > 0);
    for (const step *next = steps; clean && next->name != NULL; next++) {
        if (next->applies(of.name)) {
            CHECK(next->run(&of));
            search(&of, next->name, secure ? 0 : 1);
        }
    }
    close_subject(&of);
    search(&of, "free", 0);
    close_library(&in);
    return !clean;
}
