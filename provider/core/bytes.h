/* Byte strings on their way in and out. */
#ifndef KP_BYTES_H
#define KP_BYTES_H

#include "host.h"

#define KP_NO_BYTES ((kummer_span){NULL, 0})

/* An owned copy, on the secure heap. */
typedef struct kp_bytes {
    uint8_t *bytes;
    size_t size;
} kp_bytes;

static inline kummer_span kp_span(kp_bytes owned)
{
    return (kummer_span){owned.bytes, owned.size};
}

/* Replaces `owned` with the parts, joined. */
bool kp_bytes_join(const kp_host *host, kp_bytes *owned, const kummer_span *parts, size_t count);
void kp_bytes_clear(kp_bytes *owned);

/* Whether an input, or an output buffer, has the right size. `what` names it in the error. */
bool kp_has_size(const kp_type *type, const char *what, size_t size, size_t expected,
                 int stock_reason);
bool kp_has_room(const kp_type *type, const char *what, const void *buffer, const size_t *room,
                 size_t needed, int stock_reason);

/* True for KUMMER_OK; any other status becomes an error. */
bool kp_succeeded(const kp_type *type, kummer_status status);

/* Tells a caller the size of an output. False if it gave nowhere to put that. */
static inline bool kp_report_size(size_t *out, size_t size)
{
    if (out != NULL)
        *out = size;
    return out != NULL;
}

/* Clears the registers, and the stack that libcrypto used, after either has held a secret. */
void kp_wipe_traces(void);

#endif
