#include "message.h"

#include <string.h>

#include <openssl/crypto.h>

#define FIRST_CAPACITY 256

struct kp_message {
    atomic_int references;
    size_t size;
    size_t capacity;
    uint8_t bytes[];
};

kummer_span kp_message_bytes(const kp_message *message)
{
    return message != NULL ? (kummer_span){message->bytes, message->size} : (kummer_span){NULL, 0};
}

void kp_message_share(kp_message *message)
{
    if (message != NULL)
        atomic_fetch_add(&message->references, 1);
}

void kp_message_clear(kp_message **message)
{
    if (*message != NULL && atomic_fetch_sub(&(*message)->references, 1) == 1)
        OPENSSL_free(*message);
    *message = NULL;
}

/* Doubling keeps the time linear. A large block is remapped, and its unused half never touched. */
static kp_message *with_room(kp_message *old, size_t needed)
{
    const bool shared = old != NULL && old->references > 1;
    const size_t size = kp_message_bytes(old).size;
    size_t capacity = FIRST_CAPACITY;

    if (old != NULL && !shared && needed <= old->capacity)
        return old;
    while (capacity < needed)
        capacity *= 2;

    kp_message *message = OPENSSL_realloc(shared ? NULL : old, sizeof *message + capacity);
    if (message == NULL)
        return NULL;
    if (shared) {
        memcpy(message->bytes, old->bytes, size);
        kp_message_clear(&old);
    }
    atomic_init(&message->references, 1);
    message->size = size;
    message->capacity = capacity;
    return message;
}

bool kp_message_append(const kp_host *host, kp_message **message, kummer_span piece)
{
    const size_t size = kp_message_bytes(*message).size;

    if (piece.size == 0)
        return true;
    if (piece.size > KP_MAX_STREAMED_SIZE - size)
        return KP_FAIL(host, KP_MESSAGE_TOO_LONG,
                       "the limit is 1 GiB; pass a longer message in one call");

    kp_message *grown = with_room(*message, size + piece.size);
    if (grown == NULL)
        return KP_FAIL(host, KP_OUT_OF_MEMORY, "a message of %zu bytes", size + piece.size);
    memcpy(grown->bytes + size, piece.bytes, piece.size);
    grown->size += piece.size;
    *message = grown;
    return true;
}
