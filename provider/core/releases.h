/*
 * One module serves every release of its major version, whichever one's headers it was built with.
 * So features go by the release that loaded us, and what 3.0's headers lack is spelt out here.
 * A release passes over the rows of a dispatch table that it does not know.
 */
#ifndef KP_RELEASES_H
#define KP_RELEASES_H

#include <openssl/cms.h>
#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/proverr.h>

/* Numbers that compare as the releases do. */
#define KP_PATCH(major, minor, patch) (1000000U * (major) + 1000U * (minor) + (patch))
#define KP_RELEASE(major, minor) KP_PATCH(major, minor, 0)
#define KP_MAJOR(release) ((release) / KP_RELEASE(1, 0))

/* ---- From 3.2 ---- */

#ifndef OSSL_FUNC_KEM_AUTH_ENCAPSULATE_INIT
#define OSSL_FUNC_KEM_AUTH_ENCAPSULATE_INIT 12
#define OSSL_FUNC_KEM_AUTH_DECAPSULATE_INIT 13
typedef int(OSSL_FUNC_kem_auth_encapsulate_init_fn)(void *, void *, void *, const OSSL_PARAM[]);
typedef int(OSSL_FUNC_kem_auth_decapsulate_init_fn)(void *, void *, void *, const OSSL_PARAM[]);

#define OSSL_KEM_PARAM_IKME "ikme"
#define OSSL_PKEY_PARAM_DHKEM_IKM "dhkem-ikm"
#define OSSL_SIGNATURE_PARAM_CONTEXT_STRING "context-string"
#define OSSL_SIGNATURE_PARAM_INSTANCE "instance"

#define OSSL_CAPABILITY_TLS_SIGALG_CODE_POINT "tls-sigalg-code-point"
#define OSSL_CAPABILITY_TLS_SIGALG_IANA_NAME "tls-sigalg-iana-name"
#define OSSL_CAPABILITY_TLS_SIGALG_MAX_TLS "tls-max-tls"
#define OSSL_CAPABILITY_TLS_SIGALG_MIN_TLS "tls-min-tls"
#define OSSL_CAPABILITY_TLS_SIGALG_NAME "tls-sigalg-name"
#define OSSL_CAPABILITY_TLS_SIGALG_OID "tls-sigalg-oid"
#define OSSL_CAPABILITY_TLS_SIGALG_SECURITY_BITS "tls-sigalg-sec-bits"
#endif

/* ---- From 3.4 ---- */

#ifndef OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_INIT
#define OSSL_FUNC_SIGNATURE_QUERY_KEY_TYPES 26
#define OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_INIT 27
#define OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_UPDATE 28
#define OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_FINAL 29
#define OSSL_FUNC_SIGNATURE_VERIFY_MESSAGE_INIT 30
#define OSSL_FUNC_SIGNATURE_VERIFY_MESSAGE_UPDATE 31
#define OSSL_FUNC_SIGNATURE_VERIFY_MESSAGE_FINAL 32
typedef const char **(OSSL_FUNC_signature_query_key_types_fn)(void);
typedef int(OSSL_FUNC_signature_verify_message_final_fn)(void *);

#define OSSL_SIGNATURE_PARAM_SIGNATURE "signature"

#define PROV_R_NO_INSTANCE_ALLOWED 242
#define PROV_R_INVALID_EDDSA_INSTANCE_FOR_ATTEMPTED_OPERATION 243
#endif

/* ---- From 3.5 ---- */

#ifndef OSSL_OP_SKEYMGMT
#define OSSL_OP_SKEYMGMT 15
#endif

/* ---- From 3.6 ---- */

#ifndef PROV_R_REPEATED_PARAMETER
#define PROV_R_REPEATED_PARAMETER 252
#endif

#ifndef OSSL_PKEY_PARAM_SECURITY_CATEGORY
#define OSSL_PKEY_PARAM_SECURITY_CATEGORY "security-category"
#define OSSL_PKEY_PARAM_CMS_KEMRI_KDF_ALGORITHM "kemri-kdf-alg"
#define OSSL_PKEY_PARAM_CMS_RI_TYPE "ri-type"
#define CMS_RECIPINFO_KEM 5
#endif

#endif
