/* The provider's error reasons. Their numbers reach users' logs: only ever append. */
#ifndef KP_ERRORS_H
#define KP_ERRORS_H

#include <stdbool.h>

#include <openssl/core.h>
#include <openssl/err.h>

#include "kummer.h"

typedef struct kp_host kp_host;

typedef enum kp_reason {
    KP_OUT_OF_MEMORY = 1,
    KP_LIBCRYPTO_FAILED,
    KP_NO_RANDOMNESS,
    KP_BAD_CONFIGURATION,
    KP_BAD_PARAMETER,
    KP_WRONG_ORDER,
    KP_BUFFER_TOO_SMALL,
    KP_WRONG_ALGORITHM,
    KP_WRONG_LENGTH,
    KP_NOT_CANONICAL,
    KP_NOT_ON_CURVE,
    KP_SMALL_ORDER,
    KP_NEUTRAL_RESULT,
    KP_NEUTRAL_PUBLIC_KEY,
    KP_HALVES_DIFFER,
    KP_NO_PRIVATE_KEY,
    KP_NO_PUBLIC_KEY,
    KP_MALFORMED_KEY,
    KP_CANNOT_ENCRYPT,
    KP_DIGEST_NOT_ALLOWED,
    KP_MESSAGE_TOO_LONG,
    KP_BAD_SIGNATURE,
    KP_CANNOT_DECRYPT,
    KP_INPUT_TOO_LONG,
    KP_INPUT_CUT_SHORT,
    KP_STALE_COPY,
    KP_FAULT
} kp_reason;

extern const OSSL_ITEM kp_reason_strings[];

/*
 * Programs branch on an error's library and reason. So the standard algorithms fail as the default
 * provider's do, with one of its PROV_R_ reasons or, as it often does, with no error at all.
 */
#define KP_STOCK(reason) ((reason) != KP_SILENT ? (uint32_t)ERR_PACK(ERR_LIB_PROV, 0, reason) : 0)
#define KP_SILENT 0

__attribute__((format(printf, 6, 7))) void kp_raise(const kp_host *host, const char *file, int line,
                                                    const char *function, uint32_t reason,
                                                    const char *format, ...);

static inline bool kp_false(void)
{
    return false;
}

/* Queues an error with printf-style details, and is false. */
#define KP_FAIL(host, reason, ...)                                                                 \
    (kp_raise(host, __FILE__, __LINE__, __func__, reason, __VA_ARGS__), kp_false())

/* The same for an algorithm's type: `reason` if it is a new one, and else `stock_reason`. */
#define KP_REFUSE(type, reason, stock_reason, ...)                                                 \
    KP_FAIL((type)->host,                                                                          \
            (type)->algorithm->standard ? KP_STOCK(stock_reason) : (uint32_t)(reason),             \
            __VA_ARGS__)

kp_reason kp_reason_for(kummer_status status);

#endif
