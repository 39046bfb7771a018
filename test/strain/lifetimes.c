/* lifetimes MODULE CASE: threads and processes that come and go around the provider. */
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "heap.h"
#include "steps.h"

#define CHILDREN 4

static const char *module;
static library in;
static pthread_barrier_t meeting;

static void *work_and_linger(ossl_unused void *argument)
{
    static subject of;

    for (size_t i = 0; i < name_count(); i++) {
        open_subject(&of, &in, name_at(i));
        run_every_step(&of);
        close_subject(&of);
    }
    /* What OpenSSL asks of a thread for the caller's own context. Ours is out of its reach. */
    OPENSSL_thread_stop_ex(in.context);
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    return NULL;
}

/* A thread that has used the provider exits after it is unloaded. */
static void outlive(void)
{
    pthread_t thread;

    CHECK(open_library(&in, module) && pthread_barrier_init(&meeting, NULL, 2) == 0 &&
          pthread_create(&thread, NULL, work_and_linger, NULL) == 0);
    pthread_barrier_wait(&meeting);
    close_library(&in);
    pthread_barrier_wait(&meeting);
    CHECK(pthread_join(thread, NULL) == 0);
}

static void write_new_key(int pipe)
{
    EVP_PKEY *key = generate(&in, "KL2519");
    buffer half;

    CHECK(key != NULL && get_half(key, OSSL_PKEY_PARAM_PRIV_KEY, &half));
    CHECK(write(pipe, half.bytes, 32) == 32);
    EVP_PKEY_free(key);
}

/* After a first key has filled the pool, the parent and each child make one. No two are equal. */
static void forks(void)
{
    uint8_t keys[CHILDREN + 2][32];
    int ends[2];
    int status;

    CHECK(open_library(&in, module) && pipe(ends) == 0);
    write_new_key(ends[1]);
    for (int i = 0; i < CHILDREN; i++) {
        if (fork() == 0) {
            write_new_key(ends[1]);
            _exit(0);
        }
        CHECK(wait(&status) > 0 && status == 0);
    }
    write_new_key(ends[1]);
    CHECK(read(ends[0], keys, sizeof keys) == sizeof keys);
    for (size_t i = 0; i < COUNT(keys); i++)
        for (size_t j = 0; j < i; j++)
            CHECK(memcmp(keys[i], keys[j], sizeof keys[i]) != 0);
    close_library(&in);
}

static void *load_and_use(ossl_unused void *argument)
{
    library own;

    pthread_barrier_wait(&meeting);
    CHECK(open_library(&own, module));

    EVP_PKEY *key = generate(&own, "KL2519");
    CHECK(key != NULL);
    EVP_PKEY_free(key);
    close_library(&own);
    return NULL;
}

/* Two threads load the module by hand before OpenSSL has read $OPENSSL_CONF, which loads it too. */
static void load_twice(void)
{
    pthread_t thread;

    CHECK(pthread_barrier_init(&meeting, NULL, 2) == 0 &&
          pthread_create(&thread, NULL, load_and_use, NULL) == 0);
    load_and_use(NULL);
    CHECK(pthread_join(thread, NULL) == 0 && OSSL_PROVIDER_available(NULL, "kummer"));
}

int main(int count, char **arguments)
{
    CHECK(count == 3);
    module = arguments[1];
    heap_install(POISONED);
    if (strcmp(arguments[2], "outlive") == 0)
        outlive();
    else if (strcmp(arguments[2], "fork") == 0)
        forks();
    else
        load_twice();
    return 0;
}
