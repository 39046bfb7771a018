/*
 * Reading the standard keys, so that those from files are ours as well. A key of the default
 * provider's would reach us as a copy, which takes room twice and misses later changes to the key.
 * OpenSSL tries these before the default provider's decoders, which get whatever we do not take,
 * and so raise the errors.
 */
#include <string.h>

#include <openssl/evp.h>
#include <openssl/provider.h>

#include "decoder.h"
#include "keyfile.h"

/*
 * OpenSSL tries a decoder whatever the preferences are, and tells it no query. The default
 * properties show in who would make such a key.
 */
static bool is_preferred(const kp_type *type)
{
    EVP_KEYMGMT *manager = EVP_KEYMGMT_fetch(type->host->library, type->algorithm->name, NULL);
    const bool ours = manager != NULL && OSSL_PROVIDER_get0_provider_ctx(
                                             EVP_KEYMGMT_get0_provider(manager)) == type->host;

    EVP_KEYMGMT_free(manager);
    return ours;
}

static kp_key *read_key(kp_type *type, BIO *in, kf_structure structure)
{
    const bool is_private = structure == KF_PKCS8;
    uint8_t bytes[KUMMER_MAX_KEY_SIZE];
    const kummer_span half = {bytes, type->algorithm->public_size}; /* both have that size */
    kp_key *key = NULL;

    if (kf_read_standard(in, structure, kp_oid(type), bytes, half.size) && is_preferred(type))
        key = kp_key_new(type);
    if (key != NULL &&
        !kp_key_set(key, is_private ? half : KP_NO_BYTES, is_private ? KP_NO_BYTES : half)) {
        kp_key_free(key);
        key = NULL;
    }
    OPENSSL_cleanse(bytes, sizeof bytes);
    if (is_private)
        kp_wipe_traces();
    return key;
}

static bool decode(kp_type *type, OSSL_CORE_BIO *core_in, kf_structure structure,
                   OSSL_CALLBACK *callback, void *argument)
{
    ERR_set_mark();
    BIO *in = kp_open_stream(type->host, core_in);
    kp_key *key = in != NULL ? read_key(type, in, structure) : NULL;
    BIO_free(in);
    ERR_pop_to_mark();

    const bool ok = key == NULL || kp_deliver_decoded(key, callback, argument);
    kp_key_free(key);
    return ok;
}

KP_DECODE_FUNCTION(pkcs8_decode, decode(context, in, KF_PKCS8, callback, argument))
KP_DECODE_FUNCTION(spki_decode, decode(context, in, KF_SPKI, callback, argument))
KUMMER_STANDARD_GROUPS(KP_DECODERS)
KUMMER_STANDARD_SIGNATURES(KP_DECODERS)

/*
 * If a caller names another structure than a PEM file's, OpenSSL skips the first decoder that it
 * would try, and runs the next. For a key that can change, that must be ours too.
 */
#define SPARE_PKCS8 KP_FROM_PKCS8 ",kummer.spare=yes"
#define SPARE_SPKI KP_FROM_SPKI ",kummer.spare=yes"
#define OFFER_SPARE_PKCS8(symbol, name, oid)                                                       \
    KP_OFFER(KP_NAMES(name, oid), SPARE_PKCS8, symbol##_pkcs8_functions)
#define OFFER_SPARE_SPKI(symbol, name, oid)                                                        \
    KP_OFFER(KP_NAMES(name, oid), SPARE_SPKI, symbol##_spki_functions)

/* clang-format off */
const OSSL_ALGORITHM kp_standard_decoders[] = {
    KUMMER_STANDARD_SIGNATURES_IN_CAPITALS(KP_OFFER_DECODERS)
    KUMMER_STANDARD_GROUPS(OFFER_SPARE_SPKI)
    KUMMER_STANDARD_GROUPS(OFFER_SPARE_PKCS8)
    KUMMER_STANDARD_GROUPS(KP_OFFER_DECODERS)
    KP_NO_MORE_OFFERS};
/* clang-format on */

KP_UNTYPED_DECODER(spare, true)

static bool is_eddsa(const char *names)
{
    return strstr(names, "ED25519:") == names || strstr(names, "ED448:") == names;
}

/*
 * Before 3.2 OpenSSL looks through every decoder many times for each key or certificate that it
 * reads, and each adds 1 to 5%. There, EdDSA's keys, which cannot change, are left to the default
 * provider, unless the copy of a private one would take room on a secure heap. Nor does a public
 * key need a spare there, as a decoder from DER to DER comes first.
 *
 * A private key needs one only if the caller names its type. OpenSSL 3.0 asks for our decoders,
 * sets up those of the types that it seeks, and asks again to find those from DER to DER. So if it
 * has set up just one, the second answer is such a spare. An answer that is not to be cached leaves
 * the cached ones in place, and comes after the default provider's; 3.0.0 would ignore it.
 */
const OSSL_ALGORITHM *kp_decoders_worth_having(const kp_host *host, const OSSL_ALGORITHM *list,
                                               int *no_cache)
{
    static const OSSL_ALGORITHM spare[] = {KP_OFFER(KP_SCREEN_NAME, SPARE_PKCS8, spare_functions)
                                               KP_NO_MORE_OFFERS};
    const bool on_demand = KP_PATCH(3, 0, 8) <= host->release && host->release < KP_RELEASE(3, 1);

    *no_cache = kp_one_type_was_sought(host) && on_demand;
    if (*no_cache)
        return spare;
    if (host->release < KP_RELEASE(3, 2) && !CRYPTO_secure_malloc_initialized())
        while (list->algorithm_names != NULL &&
               (is_eddsa(list->algorithm_names) ||
                strstr(list->property_definition, SPARE_SPKI) != NULL ||
                (on_demand && strstr(list->property_definition, SPARE_PKCS8) != NULL)))
            list++;
    return list;
}
