/*
 * evp_stack [least [BYTES]]: runs each step of the four standard key types through EVP, under the
 * configuration in $OPENSSL_CONF, and prints how many bytes of stack it took. With `least`, it runs
 * them on the least stack that the system allows, of which the caller first uses so many bytes.
 */
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/evp.h>

enum {
    PAINT = 0xA5,
    USES = 8 /* of one key: enough that a provider has prepared all that it ever will */
};

typedef struct scene {
    const char *type;
    EVP_PKEY *key, *peer;
    uint8_t bytes[114];
    size_t size;
} scene;

static bool generate(scene *self)
{
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, self->type, NULL);
    const bool ok = EVP_PKEY_keygen_init(context) > 0 && EVP_PKEY_keygen(context, &self->key) > 0;

    EVP_PKEY_CTX_free(context);
    return ok;
}

/* Makes `peer` from the key's public half. */
static bool publish(scene *self)
{
    self->size = sizeof self->bytes;
    if (EVP_PKEY_get_raw_public_key(self->key, self->bytes, &self->size) <= 0)
        return false;
    self->peer = EVP_PKEY_new_raw_public_key_ex(NULL, self->type, NULL, self->bytes, self->size);
    return self->peer != NULL;
}

static bool derive(scene *self)
{
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, self->key, NULL);

    self->size = sizeof self->bytes;
    const bool ok = EVP_PKEY_derive_init(context) > 0 &&
                    EVP_PKEY_derive_set_peer(context, self->peer) > 0 &&
                    EVP_PKEY_derive(context, self->bytes, &self->size) > 0;

    EVP_PKEY_CTX_free(context);
    return ok;
}

static bool sign(scene *self)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();

    self->size = sizeof self->bytes;
    const bool ok = EVP_DigestSignInit(context, NULL, NULL, NULL, self->key) > 0 &&
                    EVP_DigestSign(context, self->bytes, &self->size, (const uint8_t *)"m", 1) > 0;

    EVP_MD_CTX_free(context);
    return ok;
}

static int verdict(const scene *self, const char *message)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    int result = -1;

    if (EVP_DigestVerifyInit(context, NULL, NULL, NULL, self->peer) > 0)
        result = EVP_DigestVerify(context, self->bytes, self->size, (const uint8_t *)message, 1);
    EVP_MD_CTX_free(context);
    return result;
}

static bool verify_once(scene *self)
{
    return verdict(self, "m") == 1;
}

/* Under the key y = 0, of order 4, which takes the slow way round. */
static bool verify_oddly(scene *self)
{
    const uint8_t small[sizeof self->bytes] = {0};
    scene odd = *self;

    odd.peer = EVP_PKEY_new_raw_public_key_ex(NULL, self->type, NULL, small, self->size / 2);
    const bool ok = odd.peer != NULL && verdict(&odd, "m") == 0;

    EVP_PKEY_free(odd.peer);
    return ok;
}

static bool verify_often(scene *self)
{
    bool ok = true;

    for (int i = 0; i < USES; i++)
        ok = ok && verdict(self, "m") == 1 && verdict(self, "n") == 0;
    return ok;
}

typedef struct step {
    const char *name;
    bool (*run)(scene *);
} step;

typedef struct job {
    const step *step;
    scene *scene;
    size_t callers_bytes;
    uintptr_t top;
} job;

static void *run_job(void *argument)
{
    job *self = argument;
    volatile uint8_t callers[self->callers_bytes + 1];

    callers[0] = 1;
    self->top = (uintptr_t)callers;
    return self->step->run(self->scene) && callers[0] ? self : NULL;
}

/* The bytes that the step used, or 0 on the least stack. */
static size_t run_on_a_thread(job *self, bool on_least_stack)
{
    static _Alignas(4096) uint8_t stack[1 << 18];
    const uint8_t *lowest = stack;
    pthread_attr_t attributes;
    pthread_t thread;
    void *result = NULL;

    memset(stack, PAINT, sizeof stack);
    if (pthread_attr_init(&attributes) != 0 ||
        (on_least_stack ? pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN)
                        : pthread_attr_setstack(&attributes, stack, sizeof stack)) != 0 ||
        pthread_create(&thread, &attributes, run_job, self) != 0 ||
        pthread_join(thread, &result) != 0 || result == NULL) {
        fprintf(stderr, "%s failed to %s\n", self->scene->type, self->step->name);
        exit(1);
    }
    pthread_attr_destroy(&attributes);
    if (on_least_stack)
        return 0;
    while (*lowest == PAINT)
        lowest++;
    return self->top - (uintptr_t)lowest;
}

int main(int count, char **arguments)
{
    static const char *const types[] = {"X25519", "X448", "ED25519", "ED448"};
    static const step exchange[] = {
        {"generate", generate}, {"publish", publish}, {"derive", derive}, {NULL, NULL}};
    static const step signature[] = {{"generate", generate},
                                     {"publish", publish},
                                     {"sign", sign},
                                     {"verify_once", verify_once},
                                     {"verify_oddly", verify_oddly},
                                     {"verify_often", verify_often},
                                     {NULL, NULL}};

    const size_t callers_bytes = count > 2 ? strtoul(arguments[2], NULL, 10) : 0;

    /* The first pass lets OpenSSL load its configuration, and the dynamic linker bind symbols. */
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
            scene own = {.type = types[i]};

            for (const step *next = *types[i] == 'X' ? exchange : signature; next->run; next++) {
                const size_t used =
                    run_on_a_thread(&(job){next, &own, callers_bytes, 0}, pass > 0 && count > 1);

                if (pass > 0)
                    printf("%s/%s %zu\n", types[i], next->name, used);
            }
            EVP_PKEY_free(own.key);
            EVP_PKEY_free(own.peer);
        }
    }
    return 0;
}
