/* Any bytes as a key file. A key that comes out survives being written and read again. */
#include <openssl/decoder.h>

#include "fuzz.h"

static EVP_PKEY *decoded;

/* Setting up a context costs more than the decoding, so each type keeps its own. */
static EVP_PKEY *decode(size_t type, kummer_span file)
{
    static OSSL_DECODER_CTX *contexts[UINT8_MAX];

    if (contexts[type] == NULL)
        contexts[type] = OSSL_DECODER_CTX_new_for_pkey(&decoded, "DER", NULL, name_at(type), 0,
                                                       fuzzed.context, OURS);
    CHECK(contexts[type] != NULL);
    decoded = NULL;
    OSSL_DECODER_from_data(contexts[type], &file.bytes, &file.size);
    return decoded;
}

void fuzz(kummer_span *input)
{
    const size_t type = take_byte(input) % name_count();
    EVP_PKEY *key = has_files(name_at(type)) ? decode(type, *input) : NULL;
    buffer file;

    if (key == NULL)
        return;
    if (get_half(key, OSSL_PKEY_PARAM_PRIV_KEY, &file))
        CHECK(encode(key, EVP_PKEY_KEYPAIR, "DER", "PrivateKeyInfo", NULL, &file));
    else
        CHECK(encode(key, EVP_PKEY_PUBLIC_KEY, "DER", "SubjectPublicKeyInfo", NULL, &file));

    EVP_PKEY *again = decode(type, span_of(&file));
    CHECK(again != NULL && EVP_PKEY_eq(key, again) == 1);
    EVP_PKEY_free(again);
    EVP_PKEY_free(key);
}
