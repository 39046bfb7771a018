/* What one loaded instance of the provider gets from OpenSSL. It is every call's `provctx`. */
#ifndef KP_HOST_H
#define KP_HOST_H

#include <stdatomic.h>

#include <openssl/core_dispatch.h>
#include <openssl/crypto.h>

#include "errors.h"
#include "kummer_table.h"
#include "releases.h"

#define KP_COUNT(array) (sizeof(array) / sizeof(array)[0])

/* KP_ENTRY(KEYMGMT_NEW, function) is a row of a dispatch table. */
#define KP_ENTRY(id, function)                                                                     \
    {                                                                                              \
        OSSL_FUNC_##id, (void (*)(void))(function)                                                 \
    }
#define KP_END                                                                                     \
    {                                                                                              \
        0, NULL                                                                                    \
    }

/* The second is for stunnel's recipe: its own query on `provider` cancels the configuration's. */
#define KP_PROPERTIES "provider=kummer,kummer.dropin=yes"

/* A row of an operation's list of algorithms. The first name is the one that users select. */
#define KP_OFFER(names, properties, functions) {names, KP_PROPERTIES properties, functions, NULL},
#define KP_NAMES(name, oid) name ":" oid
#define KP_NO_MORE_OFFERS                                                                          \
    {                                                                                              \
        NULL, NULL, NULL, NULL                                                                     \
    }

#define KP_INDEX(symbol, name, oid) KP_INDEX_##symbol,
enum {
    KUMMER_ALGORITHMS(KP_INDEX) KP_TYPE_COUNT
};
#undef KP_INDEX

/* A row of the algorithm table, bound to a host. */
typedef struct kp_type {
    kp_host *host;
    const kummer_algorithm *algorithm;
    _Atomic(void *) digest; /* a scheme's EVP_MD, fetched at first use */
    _Atomic(void *) oid;    /* its ASN1_OBJECT, likewise */
} kp_type;

struct kp_host {
    const OSSL_CORE_HANDLE *handle;
    char *version;    /* of the OpenSSL that loaded us */
    unsigned release; /* the same, as KP_PATCH() gives it */
    struct {
        OSSL_FUNC_core_get_params_fn *get_params;
        OSSL_FUNC_core_get_libctx_fn *get_libctx;
        OSSL_FUNC_core_new_error_fn *new_error;
        OSSL_FUNC_core_set_error_debug_fn *set_error_debug;
        OSSL_FUNC_core_vset_error_fn *vset_error;
        OSSL_FUNC_core_obj_create_fn *obj_create;
        OSSL_FUNC_core_obj_add_sigid_fn *obj_add_sigid;
    } core;
    /* Our libcrypto's, and NULL before 3.2 and 3.3: linked, they would keep us out of 3.0. */
    int (*count_errors_to_mark)(void);
    int (*pop_error)(void);
    bool tracing;
    bool shares_libcrypto; /* with the program, which may instead hold a copy of its own */
    OSSL_LIB_CTX *library; /* for random bytes and fetches: the caller's if shared, else `own` */
    OSSL_LIB_CTX *own;     /* knows the core's streams; a child of the caller's if not shared */
    _Atomic(void *) hkdf;
    _Atomic(void *) aes_gcm;
    kp_type types[KP_TYPE_COUNT];
};

#define KP_TYPE(provctx, symbol) (&((kp_host *)(provctx))->types[KP_INDEX_##symbol])

/* Reads the core's functions and version into a zeroed host, without calling libcrypto. */
bool kp_host_connect(kp_host *host, const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *core);
bool kp_host_open(kp_host *host, const OSSL_DISPATCH *core);
void kp_host_close(kp_host *host);

/* These stay the host's. They cannot be fetched at load, when `default` may not be active yet. */
EVP_KDF *kp_hkdf(kp_host *host);
const EVP_CIPHER *kp_aes_gcm(kp_host *host);
const EVP_MD *kp_digest(kp_type *type);
const ASN1_OBJECT *kp_oid(kp_type *type);

/* A BIO, for BIO_free(), over a stream that the core has handed us. */
BIO *kp_open_stream(const kp_host *host, OSSL_CORE_BIO *stream);

/* Zeroed memory, or NULL with an error. Secret memory is on OpenSSL's secure heap. */
void *kp_allocate(const kp_host *host, size_t size);
void *kp_allocate_secret(const kp_host *host, size_t size);
/* An operation's context: zeroed, but for its first member, which is the host. */
void *kp_new_context(kp_host *host, size_t size);

#endif
