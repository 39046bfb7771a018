#include "copies.h"

#include <string.h>

#include <openssl/evp.h>

bool kp_can_change(const kp_type *type)
{
    return type->algorithm->standard && type->algorithm->signature_size == 0;
}

static bool refuse(const kp_key *key)
{
    return KP_FAIL(key->type->host, KP_STALE_COPY, "use EVP_PKEY_dup() of this %s key",
                   key->type->algorithm->name);
}

/* ---- Borrowed keys ---- */

/*
 * A fresh copy that OpenSSL throws away shows what the key now is, just before we are handed the
 * cached one. It cannot simply replace that: OpenSSL also throws a copy away when a call fails, and
 * the next key may then be another. A key that has changed has no private half.
 */
static _Thread_local struct {
    const kp_key *newest; /* imported, and not yet used */
    unsigned discarded;   /* public keys, since the last operation */
    uint8_t public_key[KUMMER_MAX_KEY_SIZE];
} imports;

void kp_note_import(kp_key *key)
{
    if (kp_can_change(key->type)) {
        key->borrowed = true;
        imports.newest = key;
    }
}

void kp_note_owned(kp_key *key)
{
    if (key->borrowed) {
        key->borrowed = false;
        imports.newest = NULL;
    }
}

void kp_note_free(const kp_key *key)
{
    if (key == NULL || !key->borrowed || key != imports.newest)
        return;
    imports.newest = NULL;
    if (!kp_key_has(key, KP_PRIVATE)) {
        imports.discarded++;
        memcpy(imports.public_key, key->public_key, sizeof imports.public_key);
    }
}

static bool is_current(const kp_key *key, int halves)
{
    if (key == NULL || !key->borrowed || key == imports.newest || imports.discarded == 0)
        return true;
    return (imports.discarded == 1 &&
            memcmp(key->public_key, imports.public_key, sizeof imports.public_key) == 0 &&
            !((halves & KP_PRIVATE) != 0 && kp_key_has(key, KP_PRIVATE))) ||
           refuse(key);
}

bool kp_are_current(const kp_key *key, const kp_key *other, int halves)
{
    if (!key->borrowed && (other == NULL || !other->borrowed))
        return true;

    const bool current = is_current(key, halves) && is_current(other, halves);
    imports.newest = NULL;
    imports.discarded = 0;
    return current;
}

/* ---- Lent keys ---- */

/* The callback through which our libcrypto makes its copies. */
static _Atomic(OSSL_CALLBACK *) copier;
static _Thread_local bool finding_copier;

/* OpenSSL exports a key of ours through that callback to compare it with another provider's. */
static void find_copier(const kp_type *type)
{
    static const uint8_t zeros[KUMMER_MAX_KEY_SIZE];
    const kummer_algorithm *algorithm = type->algorithm;
    const char *const queries[] = {"provider=kummer", "provider=default"};
    EVP_PKEY *keys[KP_COUNT(queries)];

    ERR_set_mark();
    for (size_t i = 0; i < KP_COUNT(keys); i++)
        keys[i] = EVP_PKEY_new_raw_public_key_ex(type->host->library, algorithm->name, queries[i],
                                                 zeros, algorithm->public_size);
    finding_copier = true;
    if (keys[0] != NULL && keys[1] != NULL)
        EVP_PKEY_parameters_eq(keys[0], keys[1]);
    finding_copier = false;
    EVP_PKEY_free(keys[0]);
    EVP_PKEY_free(keys[1]);
    ERR_pop_to_mark();
}

bool kp_export_is_a_copy(const kp_type *type, int selection, OSSL_CALLBACK *callback)
{
    /* A copy is of everything, or of a comparison's selection. */
    if (selection != OSSL_KEYMGMT_SELECT_ALL &&
        (selection & OSSL_KEYMGMT_SELECT_ALL_PARAMETERS) != OSSL_KEYMGMT_SELECT_DOMAIN_PARAMETERS)
        return false;
    /* Where we cannot tell, as when the program has a libcrypto of its own, we assume so. */
    if (!type->host->shares_libcrypto)
        return true;
    if (copier == NULL && finding_copier)
        copier = callback;
    else if (copier == NULL)
        find_copier(type);
    return copier == NULL || copier == callback;
}

void kp_note_lent(kp_key *key)
{
    key->lent = true;
}

bool kp_may_change(const kp_key *key)
{
    return !key->lent || refuse(key);
}
