/*
 * To use a key in another provider than its own, OpenSSL copies it there, and caches the copy.
 * After the key has changed it makes a fresh copy, but frees that unused and goes on with the
 * cached one. Only X25519 and X448 keys can both change and cross over, and they cross only in a
 * program that names providers, as keys from files are ours too. These functions keep an old copy
 * from being used.
 */
#ifndef KP_COPIES_H
#define KP_COPIES_H

#include "key.h"

bool kp_can_change(const kp_type *type);

/* ---- Another provider's key, borrowed by us ---- */

void kp_note_import(kp_key *key);
/* OpenSSL asks for the parameters of a key that an EVP_PKEY is made of, and never of a copy. */
void kp_note_owned(kp_key *key);
void kp_note_free(const kp_key *key);
/*
 * For the keys that OpenSSL hands to an operation; `other` may be NULL. False, with an error, if
 * one may be an old copy. `halves` are those that matter.
 */
bool kp_are_current(const kp_key *key, const kp_key *other, int halves);

/* ---- Our key, lent to another provider ---- */

/* Whether an export makes such a copy, and is not for the program itself or an encoder. */
bool kp_export_is_a_copy(const kp_type *type, int selection, OSSL_CALLBACK *callback);
void kp_note_lent(kp_key *key);
/* False, with an error, once the key is lent: we could not change the other provider's copy. */
bool kp_may_change(const kp_key *key);

#endif
