/*
 * A key's bytes and OID, to and from the structures of RFC 8410. Nothing here knows what the bytes
 * mean, or raises an error of its own.
 */
#ifndef KF_KEYFILE_H
#define KF_KEYFILE_H

#include <stdbool.h>
#include <stdint.h>

#include <openssl/asn1.h>

typedef struct kf_bytes {
    const uint8_t *bytes; /* NULL for a half that is absent */
    size_t size;
} kf_bytes;

typedef struct kf_key {
    const ASN1_OBJECT *oid;
    kf_bytes private_key;
    kf_bytes public_key;
} kf_key;

typedef enum kf_structure {
    KF_PKCS8,
    KF_SPKI
} kf_structure;

/* ---- Reading, in two steps: most files that pass by hold another algorithm's key ---- */

typedef struct kf_file {
    kf_key key; /* points into what follows */
    kf_structure structure;
    ASN1_VALUE *outer;
    ASN1_OCTET_STRING *inner;
} kf_file;

/* Finds key.oid in DER. False, with no error queued, if the input is not such a structure. */
bool kf_open(kf_file *file, BIO *in, kf_structure structure);
/* Finds the halves. Returns NULL, or says what is wrong with the file. */
const char *kf_unpack(kf_file *file);
/* Wipes the private key. It must follow a kf_open() that succeeded. */
void kf_close(kf_file *file);

/*
 * Reads a key of that OID and size from just the files that OpenSSL's own decoders of RFC 8410's
 * keys take. They pass over some things that kf_unpack() refuses. It may queue errors.
 */
bool kf_read_standard(BIO *in, kf_structure structure, const ASN1_OBJECT *oid, uint8_t *key,
                      size_t size);

/* ---- Writing. The key has the half that the form holds. ---- */

typedef enum kf_armour {
    KF_DER,
    KF_PEM
} kf_armour;

/* For PBES2. The caller fills `salt` and `iv` with random bytes. */
typedef struct kf_encryption {
    OSSL_LIB_CTX *library;
    const EVP_CIPHER *cipher;
    kf_bytes passphrase;
    uint8_t salt[16];
    uint8_t iv[16];
} kf_encryption;

/* `encryption` may be NULL. */
bool kf_write_pkcs8(BIO *out, const kf_key *key, kf_armour armour, kf_encryption *encryption);
bool kf_write_spki(BIO *out, const kf_key *key, kf_armour armour);
/* The DER of an AlgorithmIdentifier, for OPENSSL_free(). Returns its size, or 0. */
size_t kf_algorithm_identifier(const ASN1_OBJECT *oid, uint8_t **der);

#endif
