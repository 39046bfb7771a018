/* Random bytes. The provider has no generator of its own, and keeps no byte for later. */
#ifndef KP_RANDOM_H
#define KP_RANDOM_H

#include "host.h"

bool kp_random(const kp_type *type, uint8_t *out, size_t size);

#endif
