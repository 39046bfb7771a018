/*
 * All that the provider, the tools and the benchmark may know of the library beyond kummer.h.
 * It is not installed, and libkummer.so exports none of it.
 */
#ifndef KUMMER_INTERNAL_H
#define KUMMER_INTERNAL_H

#include <stdbool.h>

#include "kummer.h"

/* ---- Algorithms. kummer_table.h lists them. ---- */

/* One implementation of an algorithm. */
typedef struct kummer_kernel kummer_kernel;

struct kummer_algorithm {
    const char *name;
    const char *oid;
    const char *tls_name;     /* of a signature scheme */
    const char *digest;       /* a scheme's hash, or the one in a group's DHKEM */
    const char *domain_label; /* of Ed25519 and Ed448 */
    size_t private_size;
    size_t public_size;
    size_t signature_size; /* 0 for a group */
    size_t hash_size;      /* likewise */
    unsigned tls_id;
    unsigned kem_id;
    int bits;
    int security_bits;
    bool standard;                          /* X25519, X448, Ed25519 or Ed448 */
    unsigned clamp_low_bits, clamp_top_bit; /* of the first two, whose keys are stored clamped */
    const kummer_kernel *kernels;
    const kummer_kernel *isolated; /* NULL, but in a copy that kummer_isolate() makes */
};

/* ---- Operations ---- */

/* The part of kummer_check_peer_vartime() that costs nothing: the bytes are in canonical range. */
kummer_status kummer_check_encoding_vartime(const kummer_algorithm *group, const uint8_t *peer);

/*
 * kummer_public_key() and kummer_shared_secret() for one private key, as an encapsulation needs
 * them. The prime fields share a division. If either would fail, this fails as it would.
 */
kummer_status kummer_respond(const kummer_algorithm *group, uint8_t *public_key, uint8_t *secret,
                             const uint8_t *private_key, const uint8_t *peer);

/* kummer_verify_once_vartime() in the plain domain. */
kummer_status kummer_verify_plain_once_vartime(const kummer_algorithm *scheme,
                                               const uint8_t *public_key, kummer_span signature,
                                               kummer_span message, const kummer_hash *hash);

/* How often to verify from a key's bytes: by then, that has cost as much as preparing the key. */
unsigned kummer_verifications_before_preparing(const kummer_algorithm *scheme);

/* The functions that go to a kernel: X(constant, the function's name without "kummer_"). */
#define KUMMER_EACH_OPERATION(X)                                                                   \
    X(KUMMER_PUBLIC_KEY, public_key)                                                               \
    X(KUMMER_SHARED_SECRET, shared_secret)                                                         \
    X(KUMMER_RESPOND, respond)                                                                     \
    X(KUMMER_CHECK_ENCODING, check_encoding_vartime)                                               \
    X(KUMMER_CHECK_PEER, check_peer_vartime)                                                       \
    X(KUMMER_PUBLIC_KEY_BATCH, public_key_batch)                                                   \
    X(KUMMER_SHARED_SECRET_BATCH, shared_secret_batch)                                             \
    X(KUMMER_SIGNING_KEY_INIT, signing_key_init)                                                   \
    X(KUMMER_SIGN, sign)                                                                           \
    X(KUMMER_VERIFYING_KEY_INIT, verifying_key_init_vartime)                                       \
    X(KUMMER_VERIFY, verify_vartime)                                                               \
    X(KUMMER_VERIFY_ONCE, verify_once_vartime)                                                     \
    X(KUMMER_VERIFY_BATCH, verify_batch_vartime)                                                   \
    X(KUMMER_POINT_MULTIPLY, point_multiply)                                                       \
    X(KUMMER_POINT_TO_KEY, point_to_key)                                                           \
    X(KUMMER_POINT_FROM_KEY, point_from_key)

#define KUMMER_CONSTANT(constant, name) constant,
typedef enum kummer_operation {
    KUMMER_EACH_OPERATION(KUMMER_CONSTANT) KUMMER_OPERATIONS
} kummer_operation;
#undef KUMMER_CONSTANT

/* Such as "avx2": the kernel that serves the operation in this process, or NULL if none has it. */
const char *kummer_kernel_name(const kummer_algorithm *algorithm, kummer_operation operation);

/* ---- Backends: the words of $KUMMER_BACKEND. backend.c says what each allows. ---- */

typedef enum kummer_backend {
    KUMMER_PORTABLE,
    KUMMER_AVX2,
    KUMMER_AVX512,
    KUMMER_IFMA,
    KUMMER_NEON, /* the only one above portable on aarch64 */
    KUMMER_BACKENDS
} kummer_backend;

extern const char *const kummer_backend_names[KUMMER_BACKENDS];

/* The first that leaves this CPU all its vector features. */
kummer_backend kummer_cpu_backend(void);
/* The same, capped by $KUMMER_BACKEND. A value that names no backend means "portable". */
kummer_backend kummer_active_backend(void);

/* ---- Secrets ---- */

/* Zeroes `size` bytes of stack below the caller's frame, and the registers that calls clobber. */
void kummer_wipe_traces(size_t size);

/*
 * Marks bytes that come from a secret as public. It does nothing, and has a file of its own so
 * that the constant-time checkers can link their own version to the very objects that ship.
 */
void kummer_declassify(const void *bytes, size_t size);

/* ---- One kernel at a time. Only CMake's target kummer_testable has this. ---- */

typedef struct kummer_isolated {
    /* Sends the kernel all that it has, batches of any size too, and the rest to the portable one.
     */
    kummer_algorithm algorithm;
    const char *name;
    kummer_backend backend; /* the first that allows the kernel */
    bool runs_here;         /* if not, `algorithm` must not be called */
    size_t batch_maximum;   /* the items of one full pass; 0 if the kernel has no batches */
    bool has[KUMMER_OPERATIONS];
} kummer_isolated;

/* Index 0 is the portable kernel, and those that no CPU would pick come last. False past the end.
 */
bool kummer_isolate(kummer_isolated *result, const kummer_algorithm *algorithm, size_t index);

/* Such as "shared_secret". */
extern const char *const kummer_operation_names[KUMMER_OPERATIONS];

#endif
