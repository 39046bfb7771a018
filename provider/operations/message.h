/*
 * A message that arrives in pieces. Signing hashes it twice, so it must be kept whole. OpenSSL
 * duplicates a context in order to finish it: copies share one buffer until either is added to.
 */
#ifndef KP_MESSAGE_H
#define KP_MESSAGE_H

#include "core/host.h"

#define KP_MAX_STREAMED_SIZE ((size_t)1 << 30)

/* NULL is the empty message. */
typedef struct kp_message kp_message;

bool kp_message_append(const kp_host *host, kp_message **message, kummer_span piece);
kummer_span kp_message_bytes(const kp_message *message);
void kp_message_share(kp_message *message);
void kp_message_clear(kp_message **message);

#endif
