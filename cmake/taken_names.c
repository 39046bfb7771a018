/* taken_names NAME OID ...: fails, and says why, if OpenSSL has its own use for one of them. */
#include <stdio.h>

#include <openssl/evp.h>
#include <openssl/objects.h>
#include <openssl/ssl.h>

int main(int count, char **words)
{
    int faults = 0;

    OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
    SSL_CTX *tls = SSL_CTX_new(TLS_method());
    for (int i = 1; i + 1 < count; i += 2) {
        const char *name = words[i], *oid = words[i + 1];
        EVP_KEYMGMT *keys = EVP_KEYMGMT_fetch(NULL, name, NULL);

        if (keys != NULL || OBJ_txt2nid(name) != NID_undef || EVP_get_digestbyname(name) != NULL ||
            EVP_get_cipherbyname(name) != NULL || SSL_CTX_set1_groups_list(tls, name))
            faults += printf(" %s: the name is taken by OpenSSL\n", name);
        if (OBJ_txt2nid(oid) != NID_undef)
            faults += printf(" %s: the OID %s is taken by OpenSSL\n", name, oid);
        EVP_KEYMGMT_free(keys);
    }
    SSL_CTX_free(tls);
    return faults != 0;
}
