/*
 * A program written for the last release. It calls every function of that header on every
 * algorithm, and prints what it gets. The test makes the changelog's changes to it before building
 * it.
 */
#include <kummer.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BATCH = 9,
    KEY = KUMMER_MAX_KEY_SIZE
};

static const char *name;

static void require(int condition)
{
    if (!condition) {
        (void)fprintf(stderr, "%s is not as the header says\n", name);
        exit(1);
    }
}

static void show(const char *what, kummer_status status, const void *bytes, size_t size)
{
    printf("%s %s %d ", name, what, status);
    for (size_t i = 0; status == KUMMER_OK && i < size; i++)
        printf("%02x", ((const uint8_t *)bytes)[i]);
    puts(".");
}

static int digest(void *scheme, uint8_t *out, const kummer_span *parts, size_t count)
{
    const EVP_MD *md = EVP_get_digestbyname(kummer_hash_name(scheme));
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    int ok = context != NULL && EVP_DigestInit(context, md);

    for (size_t i = 0; i < count; i++)
        ok = ok && EVP_DigestUpdate(context, parts[i].bytes, parts[i].size);
    ok = ok && (EVP_MD_get_flags(md) & EVP_MD_FLAG_XOF
                    ? EVP_DigestFinalXOF(context, out, kummer_hash_size(scheme))
                    : EVP_DigestFinal(context, out, NULL));
    EVP_MD_CTX_free(context);
    return ok;
}

static void exchange(const kummer_algorithm *group, const uint8_t *keys)
{
    const size_t size = kummer_public_size(group), last = (BATCH - 1) * size;
    uint8_t peers[BATCH * KEY], secrets[BATCH * KEY], out[KEY];
    kummer_status statuses[BATCH];

    show("public", kummer_public_key(group, out, keys), out, size);
    show("publics", kummer_public_key_batch(group, peers, statuses, keys, BATCH), peers + last,
         size);
    show("peer", kummer_check_peer_vartime(group, peers), NULL, 0);
    show("secret", kummer_shared_secret(group, out, keys, peers + last), out, size);
    memset(peers, 0xFF, size);
    show("bad-peer", kummer_check_peer_vartime(group, peers), NULL, 0);
    show("secrets", kummer_shared_secret_batch(group, secrets, statuses, keys, peers, BATCH), NULL,
         0);
    show("last-secret", statuses[BATCH - 1], secrets + last, size);
}

static void full_points(const kummer_algorithm *group, const uint8_t *keys)
{
    const size_t size = kummer_public_size(group);
    uint8_t key[KEY], point[2 * KEY], other[2 * KEY];
    kummer_status status = kummer_public_key(group, key, keys);

    if (status == KUMMER_OK)
        status = kummer_point_from_key(group, point, key, 1);
    show("point", status, point, 2 * size);
    if (status != KUMMER_OK)
        return;
    if (strncmp(name, "KL", 2) == 0)
        require(kummer_legendre_from_line(group, other, key, 1) == KUMMER_OK &&
                kummer_legendre_multiply(group, other, keys, other) == KUMMER_OK &&
                kummer_legendre_to_line(group, other, other) == KUMMER_OK);
    show("product", kummer_point_multiply(group, point, keys, point), point, 2 * size);
    show("coordinate", kummer_point_to_key(group, key, point), key, size);
    require(strncmp(name, "KL", 2) != 0 || memcmp(other, key, size) == 0);
}

static void sign(const kummer_algorithm *scheme, const uint8_t *private_key)
{
    const kummer_hash hash = {digest, (void *)scheme};
    uint8_t bytes[KUMMER_LONGEST_SIGNATURE_SIZE];
    const kummer_span signature = {bytes, kummer_signature_size(scheme)};
    const kummer_span message = {(const uint8_t *)"hello", 5};
    const kummer_span prehash = {private_key, KUMMER_PREHASH_SIZE};
    const kummer_domain domain = {message, 1};
    kummer_signing_key signer;
    kummer_verifying_key verifier;
    const kummer_signed_message items[] = {{&verifier, signature, message},
                                           {&verifier, signature, prehash}};
    kummer_status statuses[2];

    show("signer", kummer_signing_key_init(&signer, scheme, private_key, &hash), signer.public_key,
         kummer_public_size(scheme));
    show("signature", kummer_sign(&signer, bytes, message, &hash), bytes, signature.size);
    show("verifier", kummer_verifying_key_init_vartime(&verifier, scheme, signer.public_key),
         verifier.public_key, kummer_public_size(scheme));
    show("genuine", kummer_verify_vartime(&verifier, signature, message, &hash), NULL, 0);
    show("forged", kummer_verify_vartime(&verifier, signature, signature, &hash), NULL, 0);
    show("batch", kummer_verify_batch_vartime(scheme, statuses, items, 2, &hash), NULL, 0);
    show("first-of-batch", statuses[0], NULL, 0);
    show("in-domain", kummer_sign_in_domain(&signer, bytes, prehash, &domain, &hash), bytes,
         signature.size);
    show("genuine-in-domain",
         kummer_verify_in_domain_vartime(&verifier, signature, prehash, &domain, &hash), NULL, 0);
}

int main(void)
{
    const kummer_algorithm *algorithm;
    uint8_t keys[BATCH * KEY];

    for (size_t i = 0; i < sizeof keys; i++)
        keys[i] = (uint8_t)(i * i + i / 7 + 1);
    (void)fprintf(stderr, "%s on %s: %s\n", kummer_version(), kummer_backend_name(),
                  kummer_status_text(KUMMER_OK));
    for (size_t i = 0; (algorithm = kummer_any_algorithm_at(i)) != NULL; i++) {
        const size_t signature_size = kummer_signature_size(algorithm);

        name = kummer_name(algorithm);
        printf("%s sizes %zu %zu %zu\n", name, kummer_private_size(algorithm),
               kummer_public_size(algorithm), signature_size);
        require(kummer_find_any(name) == algorithm && kummer_private_size(algorithm) <= KEY &&
                kummer_public_size(algorithm) <= KEY &&
                signature_size <= KUMMER_LONGEST_SIGNATURE_SIZE &&
                kummer_hash_size(algorithm) <= KUMMER_LONGEST_HASH_SIZE);
        if (signature_size != 0) {
            sign(algorithm, keys);
        } else {
            exchange(algorithm, keys);
            full_points(algorithm, keys);
        }
    }
    name = kummer_name(kummer_algorithm_at(0));
    require(kummer_find(name) == kummer_algorithm_at(0));
    return 0;
}
