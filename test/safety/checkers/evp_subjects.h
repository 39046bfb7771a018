#ifndef SAFETY_EVP_SUBJECTS_H
#define SAFETY_EVP_SUBJECTS_H

#include "subject.h"

/* What the last run told the world: a public key, a ciphertext, a signature. */
kummer_span subject_revealed(const subject *self);

#endif
