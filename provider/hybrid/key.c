/* The key object of the hybrid groups. */
#include <string.h>

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/params.h>

#include "core/trace.h"
#include "hybrid.h"

#define ROW(symbol, name, tls_id, kem, group, security_bits)                                       \
    {name, tls_id, kem, KP_INDEX_##group, security_bits},
const kp_hybrid kp_hybrids[KP_HYBRID_COUNT] = {KUMMER_HYBRIDS(ROW)};

/* OpenSSL asks for a key's sizes once, and a peer's key is then still empty. */
const kp_lattice *kp_hybrid_lattice(const kp_hybrid *hybrid)
{
    static const kp_lattice sets[] = {
        {"ML-KEM-512", 512, 1, 768}, {"ML-KEM-768", 768, 3, 1088}, {"ML-KEM-1024", 1024, 5, 1568}};
    const kp_lattice *set = sets;

    while (set < sets + KP_COUNT(sets) - 1 && strcmp(set->name, hybrid->kem) != 0)
        set++;
    return set;
}

bool kp_hybrid_is_usable(kp_host *host, const kp_hybrid *hybrid)
{
    ERR_set_mark();
    EVP_KEYMGMT *manager = EVP_KEYMGMT_fetch(host->library, hybrid->kem, NULL);
    const bool found = manager != NULL;
    EVP_KEYMGMT_free(manager);
    ERR_pop_to_mark();
    return found;
}

static bool lattice_failed(const kp_hybrid_key *key)
{
    return KP_FAIL(kp_hybrid_host(key), KP_LIBCRYPTO_FAILED, "the %s part of a %s key",
                   key->hybrid->kem, key->hybrid->name);
}

void kp_hybrid_key_free(kp_hybrid_key *key)
{
    if (key == NULL || atomic_fetch_sub(&key->references, 1) > 1)
        return;
    EVP_PKEY_free(key->lattice);
    kp_key_free(key->curve);
    OPENSSL_free(key);
}

/* Takes over `curve`, which is NULL if it could not be made. */
static kp_hybrid_key *new_key_with(const kp_hybrid *hybrid, kp_key *curve)
{
    kp_hybrid_key *key = curve != NULL ? kp_allocate(curve->type->host, sizeof *key) : NULL;

    if (key != NULL)
        *key = (kp_hybrid_key){hybrid, 1, NULL, curve};
    else
        kp_key_free(curve);
    return key;
}

kp_hybrid_key *kp_hybrid_key_new(kp_host *host, const kp_hybrid *hybrid)
{
    return new_key_with(hybrid, kp_key_new(&host->types[hybrid->group]));
}

/* Cuts our part off the end of a half, and adds the rest to `params` for ML-KEM. */
static bool split(const kp_hybrid_key *key, kummer_span *half, size_t curve_size, const char *name,
                  OSSL_PARAM **params)
{
    if (half->bytes == NULL)
        return true;
    if (half->size <= curve_size)
        return KP_FAIL(kp_hybrid_host(key), KP_WRONG_LENGTH, "%s %s: %zu bytes are too few",
                       key->hybrid->name, name, half->size);

    const size_t lattice_size = half->size - curve_size;
    *(*params)++ = OSSL_PARAM_construct_octet_string(name, (void *)half->bytes, lattice_size);
    *half = (kummer_span){half->bytes + lattice_size, curve_size};
    return true;
}

bool kp_hybrid_key_set(kp_hybrid_key *key, kummer_span private_key, kummer_span public_key)
{
    const kummer_algorithm *group = key->curve->type->algorithm;
    const int selection = private_key.bytes != NULL ? EVP_PKEY_KEYPAIR : EVP_PKEY_PUBLIC_KEY;
    OSSL_PARAM params[] = {OSSL_PARAM_END, OSSL_PARAM_END, OSSL_PARAM_END};
    OSSL_PARAM *next = params;
    EVP_PKEY *lattice = NULL;

    if (!split(key, &private_key, group->private_size, OSSL_PKEY_PARAM_PRIV_KEY, &next) ||
        !split(key, &public_key, group->public_size, OSSL_PKEY_PARAM_PUB_KEY, &next))
        return false;

    EVP_PKEY_CTX *maker =
        EVP_PKEY_CTX_new_from_name(kp_hybrid_host(key)->library, key->hybrid->kem, NULL);
    bool ok = (maker != NULL && EVP_PKEY_fromdata_init(maker) > 0 &&
               EVP_PKEY_fromdata(maker, &lattice, selection, params) > 0) ||
              lattice_failed(key);
    EVP_PKEY_CTX_free(maker);
    if (!ok || !kp_key_set(key->curve, private_key, public_key)) {
        EVP_PKEY_free(lattice);
        return false;
    }
    EVP_PKEY_free(key->lattice);
    key->lattice = lattice;
    return true;
}

bool kp_hybrid_key_half(const kp_hybrid_key *key, bool private_half, kp_bytes *joined)
{
    const char *name = private_half ? OSSL_PKEY_PARAM_PRIV_KEY : OSSL_PKEY_PARAM_PUB_KEY;
    const kummer_span curve = private_half ? kp_key_private(key->curve) : kp_key_public(key->curve);
    size_t size = 0;

    if (curve.bytes == NULL)
        return true;
    if (!EVP_PKEY_get_octet_string_param(key->lattice, name, NULL, 0, &size))
        return lattice_failed(key);

    uint8_t *lattice = kp_allocate_secret(kp_hybrid_host(key), size);
    const kummer_span parts[] = {{lattice, size}, curve};
    bool ok =
        lattice != NULL && EVP_PKEY_get_octet_string_param(key->lattice, name, lattice, size, NULL)
            ? kp_bytes_join(kp_hybrid_host(key), joined, parts, 2)
            : lattice_failed(key);
    OPENSSL_secure_clear_free(lattice, size);
    return ok;
}

/* The ML-KEM key is never changed, only replaced, so copies can share it. */
kp_hybrid_key *kp_hybrid_key_copy(const kp_hybrid_key *key, int selection)
{
    kp_hybrid_key *copy = new_key_with(key->hybrid, kp_key_copy(key->curve, selection));

    if (copy == NULL || !copy->curve->has_public)
        return copy;
    if (!EVP_PKEY_up_ref(key->lattice)) {
        kp_hybrid_key_free(copy);
        return NULL;
    }
    copy->lattice = key->lattice;
    return copy;
}

bool kp_hybrid_key_generate(kp_hybrid_key *key)
{
    kp_trace_as(key->hybrid->name, key->curve->type, KP_KEYGEN);
    key->lattice = EVP_PKEY_Q_keygen(kp_hybrid_host(key)->library, NULL, key->hybrid->kem);
    return (key->lattice != NULL || lattice_failed(key)) && kp_key_generate(key->curve);
}
