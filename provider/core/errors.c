#include "errors.h"

#include <stdarg.h>
#include <stdio.h>

#include "host.h"

const OSSL_ITEM kp_reason_strings[] = {
    {KP_OUT_OF_MEMORY, "out of memory"},
    {KP_FAULT, "the arithmetic failed its own check"},
    {KP_LIBCRYPTO_FAILED, "a call to libcrypto failed"},
    {KP_NO_RANDOMNESS, "no random bytes"},
    {KP_BAD_CONFIGURATION, "bad configuration"},
    {KP_BAD_PARAMETER, "bad parameter"},
    {KP_WRONG_ORDER, "calls in the wrong order"},
    {KP_BUFFER_TOO_SMALL, "output buffer too small"},
    {KP_WRONG_ALGORITHM, "wrong algorithm"},
    {KP_WRONG_LENGTH, "wrong length"},
    {KP_NOT_CANONICAL, "public key is not fully reduced, or has unused bits set"},
    {KP_NOT_ON_CURVE, "public key is not on the curve"},
    {KP_SMALL_ORDER, "public key has small order, or lies outside the subgroup"},
    {KP_NEUTRAL_RESULT, "shared secret is the neutral point, as from a peer of small order"},
    {KP_NEUTRAL_PUBLIC_KEY, "private key has a neutral public key"},
    {KP_HALVES_DIFFER, "public key does not match the private key"},
    {KP_NO_PRIVATE_KEY, "no private key"},
    {KP_NO_PUBLIC_KEY, "no public key"},
    {KP_MALFORMED_KEY, "malformed key file"},
    {KP_CANNOT_ENCRYPT, "cannot encrypt the key"},
    {KP_DIGEST_NOT_ALLOWED, "no digest is allowed: the scheme signs the message itself"},
    {KP_MESSAGE_TOO_LONG, "streamed message too long"},
    {KP_BAD_SIGNATURE, "signature does not verify"},
    {KP_CANNOT_DECRYPT, "cannot decrypt: wrong key, info or aad, or a changed ciphertext"},
    {KP_INPUT_TOO_LONG, "input too long"},
    {KP_INPUT_CUT_SHORT, "the openssl command has not read all of its input"},
    {KP_STALE_COPY, "a key cannot change once OpenSSL has copied it between providers"},
    {0, NULL},
};

void kp_raise(const kp_host *host, const char *file, int line, const char *function,
              uint32_t reason, const char *format, ...)
{
    va_list details;

    if (reason == KP_SILENT)
        return;
    va_start(details, format);
    host->core.new_error(host->handle);
    host->core.set_error_debug(host->handle, file, line, function);
    host->core.vset_error(host->handle, reason, format, details);
    va_end(details);
    /* OpenSSL drops the errors of a provider that its configuration file fails to activate. */
    if (reason == KP_BAD_CONFIGURATION) {
        va_start(details, format);
        /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): clang-tidy 14 misses the va_start */
        (void)vfprintf(stderr, format, details);
        (void)fputs("; the provider is not loaded\n", stderr);
        va_end(details);
    }
}

kp_reason kp_reason_for(kummer_status status)
{
    switch (status) {
    case KUMMER_NOT_CANONICAL:
        return KP_NOT_CANONICAL;
    case KUMMER_NOT_ON_CURVE:
        return KP_NOT_ON_CURVE;
    case KUMMER_SMALL_ORDER:
        return KP_SMALL_ORDER;
    case KUMMER_NEUTRAL_RESULT:
        return KP_NEUTRAL_RESULT;
    case KUMMER_BAD_SIGNATURE:
        return KP_BAD_SIGNATURE;
    case KUMMER_HASH_FAILED:
        return KP_LIBCRYPTO_FAILED;
    case KUMMER_FAULT:
        return KP_FAULT;
    case KUMMER_BAD_DOMAIN:
        return KP_BAD_PARAMETER;
    case KUMMER_OK:
    case KUMMER_WRONG_ALGORITHM:
        break;
    }
    return KP_WRONG_ALGORITHM;
}
