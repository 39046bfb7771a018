#include "bytes.h"

#include <string.h>

#include <openssl/crypto.h>

/*
 * HKDF and the generators go deepest with SHA-512: about 4,900 bytes, as it aligns its frame to 2
 * KiB. We wipe little more, as a thread may have only 16 KiB in all.
 */
#define LIBCRYPTO_STACK_BYTES 5376

bool kp_bytes_join(const kp_host *host, kp_bytes *owned, const kummer_span *parts, size_t count)
{
    kp_bytes joined = {NULL, 0};
    size_t size = 0;

    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    joined.bytes = kp_allocate_secret(host, size > 0 ? size : 1);
    if (joined.bytes == NULL)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (parts[i].size > 0)
            memcpy(joined.bytes + joined.size, parts[i].bytes, parts[i].size);
        joined.size += parts[i].size;
    }
    kp_bytes_clear(owned);
    *owned = joined;
    kummer_wipe_traces(0);
    return true;
}

void kp_bytes_clear(kp_bytes *owned)
{
    if (owned->bytes != NULL)
        OPENSSL_secure_clear_free(owned->bytes, owned->size);
    *owned = (kp_bytes){NULL, 0};
}

bool kp_has_size(const kp_type *type, const char *what, size_t size, size_t expected,
                 int stock_reason)
{
    return size == expected ||
           KP_REFUSE(type, KP_WRONG_LENGTH, stock_reason, "%s %s: expected %zu bytes, got %zu",
                     type->algorithm->name, what, expected, size);
}

bool kp_has_room(const kp_type *type, const char *what, const void *buffer, const size_t *room,
                 size_t needed, int stock_reason)
{
    return (buffer != NULL && room != NULL && *room >= needed) ||
           KP_REFUSE(type, KP_BUFFER_TOO_SMALL, stock_reason, "the %s takes %zu bytes", what,
                     needed);
}

bool kp_succeeded(const kp_type *type, kummer_status status)
{
    const int stock_reason =
        status == KUMMER_NEUTRAL_RESULT ? PROV_R_FAILED_DURING_DERIVATION : KP_SILENT;

    return status == KUMMER_OK ||
           KP_REFUSE(type, kp_reason_for(status), stock_reason, "%s", type->algorithm->name);
}

void kp_wipe_traces(void)
{
    kummer_wipe_traces(LIBCRYPTO_STACK_BYTES);
}
