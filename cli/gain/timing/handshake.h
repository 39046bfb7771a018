/*
 * Full TLS handshakes in memory, with a stopwatch for each side. The client checks the server's
 * chain, and the server sends no tickets. A call that fails leaves OpenSSL's errors queued.
 */
#ifndef HANDSHAKE_H
#define HANDSHAKE_H

#include <stdbool.h>

#include <openssl/ssl.h>

enum {
    CLIENT,
    SERVER,
    SIDES
};

typedef struct credentials {
    EVP_PKEY *key;
    X509 *certificate;
    STACK_OF(X509) * chain; /* the certificates sent after it, or NULL */
} credentials;

typedef struct endpoints {
    SSL_CTX *contexts[SIDES];
    double spent[SIDES]; /* seconds, over all handshakes */
    /* What came of the first handshake. */
    const char *protocol, *group;
    long chain_verdict; /* an X509_V_ code */
} endpoints;

/* For a key that has no certificate. NULL if the key cannot sign one. */
X509 *self_signed(OSSL_LIB_CTX *library, EVP_PKEY *key);

/* `ends` starts zeroed. */
bool open_endpoints(endpoints *ends, OSSL_LIB_CTX *library, const credentials *server);
bool set_groups(endpoints *ends, const char *list);
void close_endpoints(endpoints *ends);
/* A job's `run`, whose state is the endpoints. */
bool run_handshake(void *state);

#endif
