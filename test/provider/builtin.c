/* Preloaded, this hands MODULE to a libcrypto that was built without loadable modules. */
#include <dlfcn.h>

#include <openssl/provider.h>

__attribute__((constructor)) static void add_module(void)
{
    void *entry = dlsym(dlopen(MODULE, RTLD_NOW), "OSSL_provider_init");

    OSSL_PROVIDER_add_builtin(NULL, "kummer", (OSSL_provider_init_fn *)entry);
}
