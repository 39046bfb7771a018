#include "handshake.h"

#include <openssl/x509v3.h>

#include "job.h"

enum {
    /* TLS 1.3 takes four. A long chain takes more, as the wire holds one record at a time. */
    MOST_TURNS = 64
};

X509 *self_signed(OSSL_LIB_CTX *library, EVP_PKEY *key)
{
    X509 *certificate = X509_new_ex(library, NULL);
    X509_NAME *name = X509_NAME_new();
    const bool needs_digest = EVP_PKEY_is_a(key, "EC") || EVP_PKEY_is_a(key, "RSA");
    const bool made = certificate != NULL && name != NULL &&
                      X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                                                 (const uint8_t *)"localhost", -1, -1, 0) &&
                      X509_set_subject_name(certificate, name) &&
                      X509_set_issuer_name(certificate, name) &&
                      X509_gmtime_adj(X509_getm_notBefore(certificate), -60) &&
                      X509_gmtime_adj(X509_getm_notAfter(certificate), 24L * 60 * 60) &&
                      X509_set_pubkey(certificate, key) &&
                      X509_sign(certificate, key, needs_digest ? EVP_sha256() : NULL);

    X509_NAME_free(name);
    if (made)
        return certificate;
    X509_free(certificate);
    return NULL;
}

/* Servers seldom hold their root, so the client trusts whatever none of the others issued. */
static bool trust_if_topmost(SSL_CTX *client, X509 *certificate, const STACK_OF(X509) * chain)
{
    for (int i = 0; i < sk_X509_num(chain); i++)
        if (X509_cmp(sk_X509_value(chain, i), certificate) != 0 &&
            X509_check_issued(sk_X509_value(chain, i), certificate) == X509_V_OK)
            return true;
    return X509_STORE_add_cert(SSL_CTX_get_cert_store(client), certificate);
}

static bool verify_against(SSL_CTX *client, const credentials *server)
{
    bool done = trust_if_topmost(client, server->certificate, server->chain);

    for (int i = 0; i < sk_X509_num(server->chain); i++)
        done = done && trust_if_topmost(client, sk_X509_value(server->chain, i), server->chain);
    SSL_CTX_set_verify(client, SSL_VERIFY_PEER, NULL);
    /* An expired certificate takes as long as its successor will. */
    return done &&
           X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(client),
                                       X509_V_FLAG_PARTIAL_CHAIN | X509_V_FLAG_NO_CHECK_TIME);
}

bool open_endpoints(endpoints *ends, OSSL_LIB_CTX *library, const credentials *server)
{
    for (int side = CLIENT; side < SIDES; side++)
        if ((ends->contexts[side] = SSL_CTX_new_ex(library, NULL, TLS_method())) == NULL)
            return false;
    SSL_CTX *const serving = ends->contexts[SERVER];

    /* As nginx does. Otherwise each handshake would look for the rest of the chain. */
    SSL_CTX_set_mode(serving, SSL_MODE_NO_AUTO_CHAIN);
    return SSL_CTX_use_certificate(serving, server->certificate) &&
           SSL_CTX_use_PrivateKey(serving, server->key) &&
           SSL_CTX_set1_chain(serving, server->chain) && SSL_CTX_set_num_tickets(serving, 0) &&
           verify_against(ends->contexts[CLIENT], server);
}

bool set_groups(endpoints *ends, const char *list)
{
    return SSL_CTX_set1_groups_list(ends->contexts[CLIENT], list) &&
           SSL_CTX_set1_groups_list(ends->contexts[SERVER], list);
}

void close_endpoints(endpoints *ends)
{
    SSL_CTX_free(ends->contexts[CLIENT]);
    SSL_CTX_free(ends->contexts[SERVER]);
}

/* Charges the time since `*mark` to one side. */
static void charge(endpoints *ends, int side, double *mark)
{
    const double time = now();

    ends->spent[side] += time - *mark;
    *mark = time;
}

static bool take_turns(endpoints *ends, SSL *const connection[SIDES], double *mark)
{
    bool finished[SIDES] = {false, false};

    for (int turn = 0; turn < MOST_TURNS && !(finished[CLIENT] && finished[SERVER]); turn++) {
        const int side = turn % SIDES;

        finished[side] = SSL_do_handshake(connection[side]) == 1;
        charge(ends, side, mark);
        if (!finished[side] && SSL_want_nothing(connection[side]))
            return false;
    }
    return finished[CLIENT] && finished[SERVER];
}

static void note_outcome(endpoints *ends, SSL *client, bool finished)
{
    ends->chain_verdict = SSL_get_verify_result(client);
    if (finished) {
        ends->protocol = SSL_get_version(client);
        ends->group = SSL_group_to_name(client, (int)SSL_get_negotiated_group(client));
    }
}

bool run_handshake(void *state)
{
    endpoints *ends = state;
    SSL *connection[SIDES];
    BIO *wires[SIDES];

    if (!BIO_new_bio_pair(&wires[CLIENT], 0, &wires[SERVER], 0))
        return false;
    double mark = now();

    for (int side = CLIENT; side < SIDES; side++) {
        if ((connection[side] = SSL_new(ends->contexts[side])) == NULL)
            return false;
        SSL_set_bio(connection[side], wires[side], wires[side]);
        (side == CLIENT ? SSL_set_connect_state : SSL_set_accept_state)(connection[side]);
        charge(ends, side, &mark);
    }
    const bool finished = take_turns(ends, connection, &mark);

    if (ends->protocol == NULL)
        note_outcome(ends, connection[CLIENT], finished);
    for (int side = CLIENT; side < SIDES; side++) {
        SSL_free(connection[side]);
        charge(ends, side, &mark);
    }
    return finished;
}
