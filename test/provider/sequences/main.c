/*
 * sequences FIRST COUNT: runs the sequences of those seeds, and prints a line for each step, with
 * its arguments, its results and the first error. Under any configuration they should be the same.
 */
#include "sequences.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <openssl/err.h>
#include <openssl/rand.h>

#define STEPS 80

static uint64_t random_state;

/* In place of OpenSSL's generator, so that new keys and salts can be compared too. */
static int repeatable_bytes(unsigned char *out, int size)
{
    for (int i = 0; i < size; i++)
        out[i] = (unsigned char)next_word(&random_state);
    return 1;
}

static const step *some_step(void)
{
    static const step *const lists[] = {key_steps, file_steps, use_steps};
    const step *chosen = NULL;
    unsigned seen = 0;

    for (size_t i = 0; i < COUNT(lists); i++)
        for (const step *each = lists[i]; each->name != NULL; each++)
            if (below(seen += each->weight) < each->weight)
                chosen = each;
    return chosen;
}

static void run(uint64_t seed)
{
    seed_choices(seed);
    for (int i = 0; i < STEPS; i++) {
        const step *next = some_step();

        random_state = below(4);
        printf("%s", next->name);
        next->take();
        printf(" error=%d:%d\n", ERR_GET_LIB(ERR_peek_error()), ERR_GET_REASON(ERR_peek_error()));
        ERR_clear_error();
    }
}

int main(int count, char **arguments)
{
    static const RAND_METHOD repeatable = {.bytes = repeatable_bytes};

    if (count != 3 || setvbuf(stdout, NULL, _IOLBF, 0) != 0)
        return 2;
    EVP_PKEY_free(EVP_PKEY_Q_keygen(NULL, NULL, "X25519")); /* loads the configuration */
    RAND_set_rand_method(&repeatable);

    /* Each has a process of its own, as some bad arguments crash OpenSSL's own code. */
    const uint64_t first = strtoull(arguments[1], NULL, 10);
    for (uint64_t seed = first; seed < first + strtoull(arguments[2], NULL, 10); seed++) {
        int status = 0;

        printf("\nseed %llu\n", (unsigned long long)seed);
        if (fork() == 0) {
            run(seed);
            _exit(0);
        }
        if (wait(&status) < 0 || status != 0)
            printf(" CRASHED\n");
    }
    return 0;
}
