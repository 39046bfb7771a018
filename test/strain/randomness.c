/* randomness MODULE: a generator that fails, or gives zeros, leads to an error and to no key. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>

#include <openssl/err.h>

#include "steps.h"

/* No more keys than this can come from random bytes that were drawn earlier. */
#define POOLED_KEYS 16

static bool failing;
static int zero_draws;

/* The module's calls come here, as the program is first in the dynamic linker's search. */
__attribute__((visibility("default"))) int
EVP_RAND_generate(EVP_RAND_CTX *ctx, unsigned char *out, size_t outlen, unsigned int strength,
                  int prediction_resistance, const unsigned char *addin, size_t addin_len)
{
    __typeof__(EVP_RAND_generate) *real = dlsym(RTLD_NEXT, "EVP_RAND_generate");
    const int ok =
        !failing && real(ctx, out, outlen, strength, prediction_resistance, addin, addin_len);

    if (ok && zero_draws > 0) {
        const size_t zeros = 32 * (size_t)zero_draws < outlen ? 32 * (size_t)zero_draws : outlen;

        memset(out + outlen - zeros, 0, zeros); /* the pool is used from its end */
    }
    return ok;
}

static bool an_error_says(const char *words)
{
    bool found = false;

    for (unsigned long error; (error = ERR_get_error()) != 0;)
        found = found || (ERR_reason_error_string(error) != NULL &&
                          strstr(ERR_reason_error_string(error), words) != NULL);
    return found;
}

static bool makes_a_key(const library *in, const char *name)
{
    EVP_PKEY *key = generate(in, name);
    const bool made = key != NULL;

    EVP_PKEY_free(key);
    return made;
}

static void use_up_pool(const library *in)
{
    failing = true;
    for (int made = 0; makes_a_key(in, "KL2519"); made++)
        CHECK(made < POOLED_KEYS);
    ERR_clear_error();
}

static bool makes_parameters(const library *in, const char *name)
{
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(in->context, name, OURS);
    EVP_PKEY *key = NULL;
    const bool ok = EVP_PKEY_paramgen_init(context) > 0 && EVP_PKEY_paramgen(context, &key) > 0;

    EVP_PKEY_free(key);
    EVP_PKEY_CTX_free(context);
    return ok;
}

static void check_steps(const library *in, const char *name)
{
    static subject of;

    open_subject(&of, in, name);
    use_up_pool(in);
    for (const step *next = steps; next->name != NULL; next++) {
        const bool draws = strstr("generate encapsulate encrypt", next->name) != NULL;

        if (next->applies(name))
            CHECK(draws ? !next->run(&of) && an_error_says("no random bytes") : next->run(&of));
    }
    CHECK(makes_parameters(in, name));
    failing = false;
    run_every_step(&of);
    close_subject(&of);
}

/* On FourQ, zero is a private key with a neutral public key. */
static bool makes_a_key_after_zeros(const library *in, int draws)
{
    use_up_pool(in);
    failing = false;
    zero_draws = draws;
    return makes_a_key(in, "FourQ");
}

int main(int count, char **arguments)
{
    library in;

    CHECK(count == 2 && open_library(&in, arguments[1]));
    for (size_t i = 0; i < name_count(); i++)
        check_steps(&in, name_at(i));
    CHECK(makes_a_key_after_zeros(&in, 2));
    CHECK(!makes_a_key_after_zeros(&in, POOLED_KEYS) && an_error_says("neutral"));
    close_library(&in);
    return 0;
}
