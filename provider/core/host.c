#define _GNU_SOURCE
#include "host.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/bio.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/kdf.h>
#include <openssl/objects.h>
#include <openssl/params.h>

/* OpenSSL has no reason strings of ours until we have loaded, so the error spells it all out. */
static bool read_version(kp_host *host)
{
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_CORE_VERSION, &host->version, 0),
                           OSSL_PARAM_END};
    unsigned numbers[3] = {0};

    if (!host->core.get_params(host->handle, params) || host->version == NULL)
        return KP_FAIL(host, KP_BAD_CONFIGURATION, "kummer cannot read OpenSSL's version");
    char *rest = host->version;
    for (size_t i = 0; i < KP_COUNT(numbers); i++)
        numbers[i] = (unsigned)strtoul(rest + (*rest == '.'), &rest, 10);
    host->release = KP_PATCH(numbers[0], numbers[1], numbers[2]);
    return true;
}

bool kp_host_connect(kp_host *host, const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *core)
{
    host->handle = handle;
    for (; core->function_id != 0; core++) {
        if (core->function_id == OSSL_FUNC_CORE_GET_PARAMS)
            host->core.get_params = OSSL_FUNC_core_get_params(core);
        else if (core->function_id == OSSL_FUNC_CORE_GET_LIBCTX)
            host->core.get_libctx = OSSL_FUNC_core_get_libctx(core);
        else if (core->function_id == OSSL_FUNC_CORE_NEW_ERROR)
            host->core.new_error = OSSL_FUNC_core_new_error(core);
        else if (core->function_id == OSSL_FUNC_CORE_SET_ERROR_DEBUG)
            host->core.set_error_debug = OSSL_FUNC_core_set_error_debug(core);
        else if (core->function_id == OSSL_FUNC_CORE_VSET_ERROR)
            host->core.vset_error = OSSL_FUNC_core_vset_error(core);
        else if (core->function_id == OSSL_FUNC_CORE_OBJ_CREATE)
            host->core.obj_create = OSSL_FUNC_core_obj_create(core);
        else if (core->function_id == OSSL_FUNC_CORE_OBJ_ADD_SIGID)
            host->core.obj_add_sigid = OSSL_FUNC_core_obj_add_sigid(core);
    }
    return host->core.get_params != NULL && host->core.new_error != NULL &&
           host->core.set_error_debug != NULL && host->core.vset_error != NULL &&
           host->core.obj_create != NULL && host->core.obj_add_sigid != NULL && read_version(host);
}

/*
 * Whether the core's code lies in the libcrypto that we call. Ours is located by a string that it
 * returns, as the address of one of its functions may be that of a stub in the program.
 */
static bool core_is_our_libcrypto(const kp_host *host)
{
    Dl_info theirs;
    Dl_info ours;

    return host->core.get_libctx != NULL && dladdr((void *)host->core.get_libctx, &theirs) != 0 &&
           dladdr(OpenSSL_version(OPENSSL_VERSION), &ours) != 0 &&
           theirs.dli_fbase == ours.dli_fbase;
}

static bool is_tracing(void)
{
    const char *value = secure_getenv("KUMMER_TRACE");

    return value != NULL && value[0] != '\0' && strcmp(value, "0") != 0;
}

bool kp_host_open(kp_host *host, const OSSL_DISPATCH *core)
{
    for (size_t i = 0; i < KP_TYPE_COUNT; i++) {
        host->types[i].host = host;
        host->types[i].algorithm = kummer_algorithm_at(i);
    }
    host->count_errors_to_mark = (int (*)(void))dlsym(RTLD_DEFAULT, "ERR_count_to_mark");
    host->pop_error = (int (*)(void))dlsym(RTLD_DEFAULT, "ERR_pop");
    host->tracing = is_tracing();
    host->shares_libcrypto = core_is_our_libcrypto(host);
    if (host->shares_libcrypto) {
        /* provider-base(7) forbids this cast because the core may be another libcrypto. */
        host->library = (OSSL_LIB_CTX *)host->core.get_libctx(host->handle);
        host->own = OSSL_LIB_CTX_new_from_dispatch(host->handle, core);
    } else {
        host->library = host->own = OSSL_LIB_CTX_new_child(host->handle, core);
    }
    return host->own != NULL || KP_FAIL(host, KP_LIBCRYPTO_FAILED, "cannot make a library context");
}

void kp_host_close(kp_host *host)
{
    /* At exit, our libcrypto may be cleaned up before the program's. It can then free nothing. */
    if (host->own != NULL && !host->shares_libcrypto && !OPENSSL_init_crypto(0, NULL))
        return;
    for (size_t i = 0; i < KP_TYPE_COUNT; i++) {
        EVP_MD_free(host->types[i].digest);
        ASN1_OBJECT_free(host->types[i].oid);
    }
    EVP_KDF_free(host->hkdf);
    EVP_CIPHER_free(host->aes_gcm);
    OSSL_LIB_CTX_free(host->own);
}

/* Fills an empty slot. False if another thread was first, and `object` is still the caller's. */
static bool publish(const kp_host *host, _Atomic(void *) *slot, void *object, const char *name)
{
    void *empty = NULL;

    if (object == NULL)
        return KP_FAIL(host, KP_LIBCRYPTO_FAILED, "cannot get %s from OpenSSL", name);
    return atomic_compare_exchange_strong(slot, &empty, object);
}

EVP_KDF *kp_hkdf(kp_host *host)
{
    if (host->hkdf == NULL) {
        EVP_KDF *hkdf = EVP_KDF_fetch(host->library, "HKDF", NULL);

        if (!publish(host, &host->hkdf, hkdf, "HKDF"))
            EVP_KDF_free(hkdf);
    }
    return host->hkdf;
}

const EVP_CIPHER *kp_aes_gcm(kp_host *host)
{
    if (host->aes_gcm == NULL) {
        EVP_CIPHER *cipher = EVP_CIPHER_fetch(host->library, "AES-256-GCM", NULL);

        if (!publish(host, &host->aes_gcm, cipher, "AES-256-GCM"))
            EVP_CIPHER_free(cipher);
    }
    return host->aes_gcm;
}

const EVP_MD *kp_digest(kp_type *type)
{
    if (type->digest == NULL) {
        EVP_MD *digest = EVP_MD_fetch(type->host->library, type->algorithm->digest, NULL);

        if (!publish(type->host, &type->digest, digest, type->algorithm->digest))
            EVP_MD_free(digest);
    }
    return type->digest;
}

const ASN1_OBJECT *kp_oid(kp_type *type)
{
    if (type->oid == NULL) {
        ASN1_OBJECT *oid = OBJ_txt2obj(type->algorithm->oid, 1);

        if (!publish(type->host, &type->oid, oid, type->algorithm->oid))
            ASN1_OBJECT_free(oid);
    }
    return type->oid;
}

BIO *kp_open_stream(const kp_host *host, OSSL_CORE_BIO *stream)
{
    return BIO_new_from_core_bio(host->own, stream);
}

static void *allocated(const kp_host *host, void *memory, size_t size)
{
    if (memory == NULL)
        KP_FAIL(host, KP_OUT_OF_MEMORY, "%zu bytes", size);
    return memory;
}

void *kp_allocate(const kp_host *host, size_t size)
{
    return allocated(host, OPENSSL_zalloc(size), size);
}

void *kp_allocate_secret(const kp_host *host, size_t size)
{
    return allocated(host, OPENSSL_secure_zalloc(size), size);
}

void *kp_new_context(kp_host *host, size_t size)
{
    kp_host **context = kp_allocate(host, size);

    if (context != NULL)
        *context = host;
    return context;
}
