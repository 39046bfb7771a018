/* Our OIDs, signature ids and key ids, in OpenSSL's process-wide tables. */
#define OPENSSL_SUPPRESS_DEPRECATED /* the table of ASN.1 methods, from 3.6 */
#include <pthread.h>
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define SINGLE_THREADED (__libc_single_threaded != 0)
#else
#define SINGLE_THREADED false
#endif

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/objects.h>

#include "provider.h"

/* The core looks an object up and then adds it, so two library contexts could both try to add. */
static pthread_mutex_t registering = PTHREAD_MUTEX_INITIALIZER;

static bool register_object(const kp_host *host, const kummer_algorithm *algorithm)
{
    const char *name = algorithm->name;

    /* The long name must be one of the key type's, as OpenSSL looks for decoders under it. */
    if (host->core.obj_create(host->handle, algorithm->oid, name, name) &&
        (algorithm->signature_size == 0 ||
         host->core.obj_add_sigid(host->handle, name, kp_nominal_digest(host), name)))
        return true;
    return KP_FAIL(host, KP_LIBCRYPTO_FAILED, "kummer cannot register the OID of %s", name);
}

/*
 * A provider's own key types have the id -1. Before 3.5, s_client, stunnel and others hand that to
 * OBJ_nid2sn(), whose error stays queued and later ends a sound connection. A key gets its NID for
 * an id if the table of ASN.1 methods has an entry for it. Ours is empty, so it holds no address in
 * this module, and can stay after we are unloaded.
 */
static bool register_key_id(ossl_unused const kp_host *host,
                            ossl_unused const kummer_algorithm *algorithm)
{
#if OPENSSL_VERSION_MAJOR == 3 && !defined(OPENSSL_NO_DEPRECATED_3_6)
    if (host->release >= KP_RELEASE(3, 5))
        return true;
    /*
     * That table has no lock. The default context is set up as a program starts, but another may be
     * made at any time, while other threads read the table.
     */
    if (!host->shares_libcrypto ||
        !(host->library == NULL || host->library == OSSL_LIB_CTX_get0_global_default() ||
          SINGLE_THREADED))
        return true;

    const int nid = OBJ_txt2nid(algorithm->oid);
    if (nid != NID_undef && EVP_PKEY_asn1_find(NULL, nid) != NULL)
        return true;

    EVP_PKEY_ASN1_METHOD *method =
        nid != NID_undef ? EVP_PKEY_asn1_new(nid, 0, algorithm->name, algorithm->name) : NULL;
    if (method == NULL || !EVP_PKEY_asn1_add0(method)) {
        EVP_PKEY_asn1_free(method);
        return KP_FAIL(host, KP_LIBCRYPTO_FAILED, "kummer cannot register the key id of %s",
                       algorithm->name);
    }
#endif
    return true;
}

bool kp_register_objects(const kp_host *host, const kp_settings *settings)
{
    bool ok = true;

    /* A first look-up may read openssl.cnf and load us again, so it precedes the lock. */
    (void)OBJ_sn2nid("kummer");
    pthread_mutex_lock(&registering);
    for (size_t i = 0; ok && i < KP_TYPE_COUNT; i++)
        if (settings->offered[i] && !kummer_algorithm_at(i)->standard)
            ok = register_object(host, kummer_algorithm_at(i)) &&
                 register_key_id(host, kummer_algorithm_at(i));
    pthread_mutex_unlock(&registering);
    return ok;
}
