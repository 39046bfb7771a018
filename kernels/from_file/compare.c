/* A step of the build: runs each kernel of a file's curves against the model's answers. */
#include <stdio.h>

#include "algorithm.h"
#include "choice.h"

enum {
    SIZE = KUMMER_MAX_KEY_SIZE,
    ITEMS = 13
}; /* a batch fills its lanes, and then does not */

typedef struct answer {
    kummer_status status;
    uint8_t bytes[2 * SIZE];
} answer;

typedef struct item {
    uint8_t private_key[SIZE], peer[SIZE];
    answer public_key, secret, peer_check;
    answer point, multiple; /* of a Kummer line: the peer's odd point, and that times the key */
} item;

static const struct {
    const kummer_algorithm *group;
    item items[ITEMS];
} curves[] = {
#include "answers.inc" /* from test/model/answers.py */
};

static kummer_algorithm group; /* with one kernel isolated */
static uint8_t out[2 * SIZE];
static int faults;

static void expect(const char *job, kummer_status status, const uint8_t *bytes, size_t size,
                   const answer *right)
{
    if (status == right->status && (status != KUMMER_OK || memcmp(bytes, right->bytes, size) == 0))
        return;
    if (faults++ == 0)
        (void)fprintf(stderr, "error: %s: the kernel %s disagrees with the model in %s\n",
                      group.name, group.isolated->name, job);
}

#define EXPECT(size, right, job, ...)                                                              \
    expect(#job, kummer_##job(&group, out, __VA_ARGS__), out, size, right)

static void compare_item(const item *it)
{
    const size_t size = group.public_size;

    EXPECT(size, &it->public_key, public_key, it->private_key);
    EXPECT(size, &it->secret, shared_secret, it->private_key, it->peer);
    expect("check_peer", kummer_check_peer_vartime(&group, it->peer), out, 0, &it->peer_check);
    if (it->secret.status == KUMMER_OK) {
        EXPECT(size, &it->public_key, respond, out + size, it->private_key, it->peer);
        expect("respond", KUMMER_OK, out + size, size, &it->secret);
    }
    EXPECT(2 * size, &it->point, point_from_key, it->peer, 1);
    if (it->point.status == KUMMER_OK)
        EXPECT(2 * size, &it->multiple, point_multiply, it->private_key, it->point.bytes);
}

static void compare_batches(const item *items)
{
    uint8_t keys[ITEMS * SIZE], peers[ITEMS * SIZE], outputs[ITEMS * SIZE];
    kummer_status statuses[ITEMS];
    const size_t size = group.public_size; /* and a private key's */

    for (size_t i = 0; i < ITEMS; i++) {
        memcpy(keys + i * size, items[i].private_key, size);
        memcpy(peers + i * size, items[i].peer, size);
    }
    kummer_public_key_batch(&group, outputs, statuses, keys, ITEMS);
    for (size_t i = 0; i < ITEMS; i++)
        expect("public_key_batch", statuses[i], outputs + i * size, size, &items[i].public_key);
    kummer_shared_secret_batch(&group, outputs, statuses, keys, peers, ITEMS);
    for (size_t i = 0; i < ITEMS; i++)
        expect("shared_secret_batch", statuses[i], outputs + i * size, size, &items[i].secret);
}

int main(void)
{
    const cpu_features features = cpu_with_every_trait(kummer_probe_cpu());

    for (size_t i = 0; i < sizeof curves / sizeof curves[0]; i++) {
        group = *curves[i].group;
        printf("%s, against the model:", group.name);
        for (group.isolated = group.kernels; group.isolated->name != NULL; group.isolated++) {
            if (!cpu_has(features, group.isolated->needs))
                continue;
            for (size_t j = 0; j < ITEMS; j++)
                compare_item(&curves[i].items[j]);
            compare_batches(curves[i].items);
            printf(" %s", group.isolated->name);
        }
        printf("\n");
    }
    return faults != 0;
}
