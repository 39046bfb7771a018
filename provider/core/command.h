/*
 * Faults of the openssl command that the new algorithms would meet. Some releases hand over only
 * part of their input, and exit with 0: it must be all of it, or an error.
 */
#ifndef KP_COMMAND_H
#define KP_COMMAND_H

#include "host.h"

/* The `max-size` to report for a key that encrypts. */
size_t kp_max_size_for_encryption(const kp_type *group);
/* For a message that came in one call. False, with an error, if it may have been cut short. */
bool kp_message_is_whole(const kp_host *host, kummer_span message);
/* The dgst of 3.0.0 crashes on a key that names no digest. So there we name one, and ignore it. */
bool kp_dgst_needs_a_digest(const kp_host *host);
#define KP_DIGEST_FOR_DGST "SHA2-512"

#endif
