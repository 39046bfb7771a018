/*
 * A configuration names one module, and programs that hold different major versions of OpenSSL may
 * all read it. We can serve only the one that we link, so nothing here calls libcrypto.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "provider.h"

/* The entry of kummer-MAJOR.so, beside this module's own file; or NULL. It stays loaded. */
static OSSL_provider_init_fn *entry_for(unsigned major)
{
    char own_file[PATH_MAX], path[PATH_MAX + 32];
    Dl_info ours, theirs;

    if (!dladdr((void *)entry_for, &ours) || realpath(ours.dli_fname, own_file) == NULL)
        return NULL;
    *strrchr(own_file, '/') = '\0';
    (void)snprintf(path, sizeof path, "%s/kummer-%u.so", own_file, major);
    void *module = dlopen(path, RTLD_NOW);
    void *entry = module != NULL ? dlsym(module, "OSSL_provider_init") : NULL;

    /* A misnamed module would find itself, without end. */
    if (entry == NULL || !dladdr(entry, &theirs) || theirs.dli_fbase == ours.dli_fbase)
        return NULL;
    return (OSSL_provider_init_fn *)entry;
}

int kp_hand_over(const kp_host *host, const OSSL_DISPATCH *in, const OSSL_DISPATCH **out,
                 void **provctx)
{
    OSSL_provider_init_fn *entry = entry_for(KP_MAJOR(host->release));

    if (entry != NULL)
        return entry(host->handle, in, out, provctx);
    /* Not a bad configuration, which is printed: the program must run as if we were not there. */
    return KP_FAIL(host, KP_LIBCRYPTO_FAILED,
                   "this kummer module was built for OpenSSL %d, not for %s", OPENSSL_VERSION_MAJOR,
                   host->version);
}
