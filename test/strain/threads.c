/* threads MODULE CASE: what ThreadSanitizer watches. */
#include <pthread.h>
#include <string.h>

#include "steps.h"

#define THREADS 16
#define RELOADS 4

static const char *const names[] = {"KL2519", "qDSA-KL2519", "SchnorrQ", "X25519",
#if OPENSSL_VERSION_PREREQ(3, 5)
                                    "KL2519MLKEM768"
#endif
};
static const char *module;
static subject shared[COUNT(names)];
static pthread_barrier_t start;

/*
 * From 3.4, libcrypto reads its table of names without a lock. It is not instrumented, so the
 * sanitizer sees that table's memcmp but not the atomics that order it.
 * https://github.com/openssl/openssl/issues/29212 has the same report without a provider.
 */
const char *__tsan_default_suppressions(void);
const char *__tsan_default_suppressions(void)
{
    return "race:^ossl_ht_get$";
}

static void *use_shared_keys(ossl_unused void *argument)
{
    pthread_barrier_wait(&start);
    for (size_t i = 0; i < COUNT(names); i++)
        run_every_step(&shared[i]);
    return NULL;
}

static void *load_and_unload(void *rounds)
{
    pthread_barrier_wait(&start);
    for (size_t round = 0; round < *(size_t *)rounds; round++) {
        library own;
        subject of;

        CHECK(open_library(&own, module));
        open_subject(&of, &own, names[round % COUNT(names)]);
        close_subject(&of);
        close_library(&own);
    }
    return NULL;
}

static void in_parallel(unsigned count, void *(*work)(void *), void *argument)
{
    pthread_t threads[THREADS];

    CHECK(pthread_barrier_init(&start, NULL, count) == 0);
    for (unsigned i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, work, argument) == 0);
    for (unsigned i = 0; i < count; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

/* The keys move to a second instance of the provider, so that the threads race for its caches. */
static void share_keys(void)
{
    library first, second;

    CHECK(open_library(&first, module) && open_library(&second, module));
    for (subject *of = shared; of < shared + COUNT(names); of++) {
        buffer peer;

        open_subject(of, &first, names[of - shared]);
        CHECK(get_half(of->peer, OSSL_PKEY_PARAM_PUB_KEY, &peer));
        close_subject(of);
        of->in = &second;
        of->key = import(&second, of->name, OURS, span_of(&of->private_key), ABSENT);
        of->peer = import(&second, of->name, OURS, ABSENT, span_of(&peer));
    }
    in_parallel(THREADS, use_shared_keys, NULL);
    for (size_t i = 0; i < COUNT(names); i++)
        close_subject(&shared[i]);
    close_library(&second);
    close_library(&first);
}

int main(int count, char **arguments)
{
    CHECK(count == 3);
    module = arguments[1];
    if (strcmp(arguments[2], "shared-keys") == 0)
        share_keys();
    else if (strcmp(arguments[2], "many-contexts") == 0)
        in_parallel(THREADS, load_and_unload, &(size_t){1});
    else
        in_parallel(2, load_and_unload, &(size_t){RELOADS * COUNT(names)});
    return 0;
}
