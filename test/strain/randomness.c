/* randomness MODULE CASE: every secret comes from the program's own generator, as it is now. */
#define _GNU_SOURCE
#define OPENSSL_SUPPRESS_DEPRECATED
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <openssl/err.h>
#include <openssl/rand.h>

#include "steps.h"

#define KEY_SIZE 32
#define CHILDREN 4
#define BUSY_FORKS 200

static library in;

/* ---- A RAND_METHOD that fails, or gives known bytes ---- */

static enum {
    FAIL,
    ZEROS_THEN_SEVENS
} plan;
static int zero_draws;

static int planned_bytes(unsigned char *out, int size)
{
    memset(out, zero_draws-- > 0 ? 0 : 7, (size_t)size);
    return plan != FAIL;
}

static const RAND_METHOD planned = {.bytes = planned_bytes};

static bool an_error_says(const char *words)
{
    bool found = false;

    for (unsigned long error; (error = ERR_get_error()) != 0;)
        found = found || (ERR_reason_error_string(error) != NULL &&
                          strstr(ERR_reason_error_string(error), words) != NULL);
    return found;
}

static bool new_private_key(const char *name, buffer *half)
{
    EVP_PKEY *key = generate(&in, name);
    const bool made = key != NULL && get_half(key, OSSL_PKEY_PARAM_PRIV_KEY, half);

    EVP_PKEY_free(key);
    return made;
}

static bool makes_parameters(const char *name)
{
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(in.context, name, OURS);
    EVP_PKEY *key = NULL;
    const bool ok = EVP_PKEY_paramgen_init(context) > 0 && EVP_PKEY_paramgen(context, &key) > 0;

    EVP_PKEY_free(key);
    EVP_PKEY_CTX_free(context);
    return ok;
}

/* The very next step that draws must fail. ML-KEM draws too, and has its own words for that. */
static void fail_in_each_step(const char *name)
{
    static subject of;

    open_subject(&of, &in, name);
    CHECK(RAND_set_rand_method(&planned));
    for (const step *next = steps; next->name != NULL; next++) {
        if (next->applies(name) && next->draws)
            CHECK(!next->run(&of) && (an_error_says("no random bytes") || is_hybrid(name) ||
                                      kummer_find(name)->standard));
        else if (next->applies(name) && !is_hybrid(name))
            CHECK(next->run(&of));
    }
    CHECK(makes_parameters(name) && RAND_set_rand_method(RAND_OpenSSL()));
    run_every_step(&of);
    close_subject(&of);
}

static void use_a_method(void)
{
    buffer half;

    for (size_t i = 0; i < name_count(); i++)
        fail_in_each_step(name_at(i));
    /* On FourQ, zero is a private key with a neutral public key. */
    plan = ZEROS_THEN_SEVENS;
    zero_draws = 2;
    CHECK(RAND_set_rand_method(&planned) && new_private_key("FourQ", &half));
    CHECK(half.bytes[0] == 7 && memcmp(half.bytes, half.bytes + 1, KEY_SIZE - 1) == 0);
    zero_draws = 100;
    CHECK(!new_private_key("FourQ", &half) && an_error_says("neutral"));
}

/* ---- Children ---- */

static bool every_process_is_1;

/* libcrypto's calls come here, as the program is first in the dynamic linker's search. */
__attribute__((visibility("default"))) pid_t getpid(void)
{
    return every_process_is_1 ? 1 : (pid_t)syscall(SYS_getpid);
}

static void write_new_key(int pipe)
{
    buffer half;

    CHECK(new_private_key("KL2519", &half) && write(pipe, half.bytes, KEY_SIZE) == KEY_SIZE);
}

/* The parent makes a key, then each child does, and then the parent again. No two are equal. */
static void fork_and_compare(bool reseed)
{
    uint8_t keys[CHILDREN + 2][KEY_SIZE];
    int ends[2];
    int status;

    CHECK(pipe(ends) == 0);
    write_new_key(ends[1]);
    for (int i = 0; i < CHILDREN; i++) {
        if (fork() == 0) {
            CHECK(!reseed || RAND_poll());
            write_new_key(ends[1]);
            _exit(0);
        }
        CHECK(wait(&status) > 0 && status == 0);
    }
    write_new_key(ends[1]);
    CHECK(read(ends[0], keys, sizeof keys) == sizeof keys);
    for (size_t i = 0; i < COUNT(keys); i++)
        for (size_t j = 0; j < i; j++)
            CHECK(memcmp(keys[i], keys[j], KEY_SIZE) != 0);
}

static atomic_int keys_made;
static atomic_bool finished;

static void *make_keys(ossl_unused void *argument)
{
    for (buffer half; !finished; keys_made++)
        CHECK(new_private_key("KL2519", &half));
    return NULL;
}

/* A child that inherits a lock from the other thread waits for its alarm. */
static void fork_beside_a_busy_thread(void)
{
    pthread_t thread;
    buffer half;
    int status;

    CHECK(new_private_key("KL2519", &half) && pthread_create(&thread, NULL, make_keys, NULL) == 0);
    while (keys_made < 2)
        sched_yield();
    for (int i = 0; i < BUSY_FORKS; i++) {
        if (fork() == 0) {
            alarm(3);
            _exit(!new_private_key("KL2519", &half));
        }
        CHECK(wait(&status) > 0 && status == 0);
    }
    finished = true;
    CHECK(pthread_join(thread, NULL) == 0);
}

/* ---- A sandbox, entered once the program's generator is seeded ---- */

static void enter_a_sandbox(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getrandom, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    const struct sock_fprog filter = {COUNT(rules), rules};
    buffer half;

    CHECK(RAND_priv_bytes(half.bytes, KEY_SIZE) > 0 &&
          prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
          prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
    CHECK(new_private_key("X25519", &half) && new_private_key("ED448", &half) &&
          new_private_key("KL5211", &half));
}

static void give_known_bytes(void)
{
    buffer half;

    plan = ZEROS_THEN_SEVENS;
    CHECK(RAND_set_rand_method(&planned) && new_private_key("KL5211", &half));
    CHECK(half.bytes[0] == 7 && memcmp(half.bytes, half.bytes + 1, half.size - 1) == 0);
}

int main(int count, char **arguments)
{
    CHECK(count == 3);
    const char *name = arguments[2];

    every_process_is_1 = strcmp(name, "same-id") == 0;
    /* The default context, as RAND_poll() reaches no other. */
    CHECK(OSSL_PROVIDER_load(NULL, "default") != NULL &&
          OSSL_PROVIDER_load(NULL, arguments[1]) != NULL);
    if (strcmp(name, "method") == 0)
        use_a_method();
    else if (strcmp(name, "known-bytes") == 0)
        give_known_bytes();
    else if (strcmp(name, "sandbox") == 0)
        enter_a_sandbox();
    else if (strcmp(name, "busy-fork") == 0)
        fork_beside_a_busy_thread();
    else
        fork_and_compare(every_process_is_1);
    return 0;
}
