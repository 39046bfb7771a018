/* The parts of the module, as entry.c sees them. */
#ifndef KP_PROVIDER_H
#define KP_PROVIDER_H

#include "hybrid/hybrid.h"
#include "operations/operations.h"

/* The rows of the table, and then the hybrids. */
#define KP_ROW_COUNT ((size_t)KP_TYPE_COUNT + KP_HYBRID_COUNT)

typedef struct kp_settings {
    bool offered[KP_ROW_COUNT];
    unsigned code_points[KP_ROW_COUNT];
    bool key_files;
} kp_settings;

/* other_major.c. Loads the module for the host's major version in this one's place. */
int kp_hand_over(const kp_host *host, const OSSL_DISPATCH *in, const OSSL_DISPATCH **out,
                 void **provctx);

/* settings.c */
bool kp_read_settings(const kp_host *host, kp_settings *settings);
/* `names` are an algorithm's names with colons between, as in an OSSL_ALGORITHM. */
bool kp_is_offered(const kp_settings *settings, int operation, const char *names);

/* objects.c */
bool kp_register_objects(const kp_host *host, const kp_settings *settings);

/* capabilities.c */
bool kp_describe_capability(kp_host *host, const kp_settings *settings, const char *capability,
                            OSSL_CALLBACK *callback, void *argument);

#endif
