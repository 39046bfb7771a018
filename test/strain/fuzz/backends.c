/* Every kernel that the CPU can run, against the portable one, on any bytes. */
#include <string.h>

#include "fuzz.h"

#define BATCH 3
#define ROOM (BATCH * KUMMER_MAX_KEY_SIZE)

typedef struct operands {
    uint8_t secrets[ROOM];
    uint8_t points[ROOM];
} operands;

/* What a series of calls gave. */
typedef struct transcript {
    kummer_status statuses[4][BATCH];
    uint8_t outputs[4][ROOM];
} transcript;

static void exchange(const kummer_algorithm *group, const operands *in, transcript *out)
{
    out->statuses[0][0] = kummer_public_key(group, out->outputs[0], in->secrets);
    out->statuses[1][0] = kummer_shared_secret(group, out->outputs[1], in->secrets, in->points);
    out->statuses[2][0] = kummer_check_peer_vartime(group, in->points);
}

static void batches(const kummer_algorithm *group, const operands *in, transcript *out)
{
    kummer_public_key_batch(group, out->outputs[0], out->statuses[0], in->secrets, BATCH);
    kummer_shared_secret_batch(group, out->outputs[1], out->statuses[1], in->secrets, in->points,
                               BATCH);
}

static void one_at_a_time(const kummer_algorithm *group, const operands *in, transcript *out)
{
    for (size_t i = 0; i < BATCH; i++) {
        const uint8_t *secret = in->secrets + i * group->private_size;
        const size_t at = i * group->public_size;

        out->statuses[0][i] = kummer_public_key(group, out->outputs[0] + at, secret);
        out->statuses[1][i] =
            kummer_shared_secret(group, out->outputs[1] + at, secret, in->points + at);
    }
}

static void full_points(const kummer_algorithm *line, const operands *in, transcript *out)
{
    uint8_t *point = out->outputs[0];

    out->statuses[0][0] = kummer_point_from_key(line, point, in->points, in->secrets[0] & 1);
    out->statuses[1][0] = kummer_point_multiply(line, out->outputs[1], in->secrets, point);
    out->statuses[2][0] = kummer_point_to_key(line, out->outputs[2], point);
}

typedef struct chosen_digests {
    const uint8_t *bytes;
    size_t size;
} chosen_digests;

/* The input chooses every digest, and so the scalars that a real hash would never give. */
static int chosen_digest(void *context, uint8_t *out, ossl_unused const kummer_span *parts,
                         size_t count)
{
    const chosen_digests *from = context;

    memcpy(out, from->bytes + 20 * count, from->size);
    return 1;
}

static void signatures(const kummer_algorithm *scheme, const operands *in, transcript *out)
{
    const kummer_hash hash = {chosen_digest, &(chosen_digests){in->secrets, scheme->hash_size}};
    const kummer_span own = {out->outputs[0], scheme->signature_size};
    const kummer_span any = {in->points + scheme->public_size, scheme->signature_size};
    kummer_signing_key signer;
    kummer_verifying_key verifier;

    if (kummer_signing_key_init(&signer, scheme, in->secrets, &hash) == KUMMER_OK &&
        kummer_sign(&signer, out->outputs[0], ABSENT, &hash) == KUMMER_OK &&
        kummer_verifying_key_init_vartime(&verifier, scheme, signer.public_key) == KUMMER_OK)
        out->statuses[0][0] = kummer_verify_vartime(&verifier, own, ABSENT, &hash);
    out->statuses[1][0] = kummer_verifying_key_init_vartime(&verifier, scheme, in->points);
    if (out->statuses[1][0] == KUMMER_OK)
        out->statuses[2][0] = kummer_verify_vartime(&verifier, any, ABSENT, &hash);
}

static transcript run(const kummer_algorithm *algorithm, uint8_t choice, const operands *in,
                      bool as_reference)
{
    transcript out;

    memset(&out, 0, sizeof out);
    if (algorithm->signature_size != 0)
        signatures(algorithm, in, &out);
    else if (choice == 0)
        (as_reference ? one_at_a_time : batches)(algorithm, in, &out);
    else
        (choice == 1 ? full_points : exchange)(algorithm, in, &out);
    return out;
}

void fuzz(kummer_span *input)
{
    const kummer_algorithm *algorithm = kummer_find(name_at(take_byte(input)));
    const uint8_t choice = take_byte(input) % 8;
    kummer_span secrets = take_piece(input);
    kummer_span points = take_piece(input);
    operands in;

    if (algorithm == NULL)
        return;
    take_bytes(&secrets, in.secrets, sizeof in.secrets);
    take_bytes(&points, in.points, sizeof in.points);

    kummer_isolated kernel;
    CHECK(kummer_isolate(&kernel, algorithm, 0));
    const transcript expected = run(&kernel.algorithm, choice, &in, true);

    for (size_t i = 1; kummer_isolate(&kernel, algorithm, i); i++) {
        if (!kernel.runs_here)
            continue;
        const transcript actual = run(&kernel.algorithm, choice, &in, false);
        CHECK(memcmp(&actual, &expected, sizeof actual) == 0);
    }
}
