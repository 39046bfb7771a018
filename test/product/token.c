/* A provider that stands for a hardware token. Asked for an Ed25519 key, it says so and stops. */
#include <stdio.h>
#include <stdlib.h>

#include <openssl/core_dispatch.h>

static void make_key(void)
{
    puts("made by the token");
    exit(EXIT_SUCCESS);
}

static const OSSL_ALGORITHM *offers(ossl_unused void *provctx, int operation, int *no_cache)
{
    static const OSSL_DISPATCH functions[] = {
        {OSSL_FUNC_KEYMGMT_GEN_INIT, make_key}, {OSSL_FUNC_KEYMGMT_GEN, abort},
        {OSSL_FUNC_KEYMGMT_GEN_CLEANUP, abort}, {OSSL_FUNC_KEYMGMT_FREE, abort},
        {OSSL_FUNC_KEYMGMT_HAS, abort},         {0, NULL}};
    static const OSSL_ALGORITHM types[] = {{"ED25519", "provider=token", functions, NULL}, {0}};

    *no_cache = 0;
    return operation == OSSL_OP_KEYMGMT ? types : NULL;
}

int OSSL_provider_init(ossl_unused const OSSL_CORE_HANDLE *handle,
                       ossl_unused const OSSL_DISPATCH *in, const OSSL_DISPATCH **out,
                       void **provctx)
{
    static const OSSL_DISPATCH functions[] = {
        {OSSL_FUNC_PROVIDER_QUERY_OPERATION, (void (*)(void))offers}, {0, NULL}};

    *out = functions;
    *provctx = NULL;
    return 1;
}
