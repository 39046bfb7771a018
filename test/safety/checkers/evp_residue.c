/*
 * residue.c's rule is too strict for the provider, which may leave a public key behind. Here a
 * word counts if most of its bytes change with the secret and it is no part of a public value.
 */
#define _GNU_SOURCE
#include <string.h>

#include "evp_subjects.h"
#include "machine.h"

enum {
    WORD = 8,
    MOST = 6,
    /* OpenSSL's SHA-512 aligns its frame to this, so its depth depends on where the stack is. */
    ALIGNMENT = 2048,
    PLACES = 4
};

typedef struct outcome {
    machine_state machine;
    uint8_t revealed[3 * KUMMER_MAX_SIGNATURE_SIZE];
} outcome;

static size_t padding;

static void run_lower(subject *self)
{
    volatile uint8_t above[padding + 1];

    above[0] = 0;
    subject_run(self);
    (void)above[0];
}

static void run(outcome *found, subject *self, uint64_t secret)
{
    subject_load(self, secret);
    subject_prepare(self);
    machine_call((uintptr_t)run_lower, self);
    found->machine = machine;

    const kummer_span revealed = subject_revealed(self);
    memcpy(found->revealed, revealed.bytes, revealed.size);
}

/* One half is enough, as a word may lie across two public values. */
static bool is_public(const outcome *found, const uint8_t *word)
{
    return memmem(found->revealed, sizeof found->revealed, word, WORD / 2) != NULL ||
           memmem(found->revealed, sizeof found->revealed, word + WORD / 2, WORD / 2) != NULL;
}

static bool holds_a_secret(const outcome pair[2], size_t offset)
{
    const uint8_t *first = (const uint8_t *)&pair[0].machine + offset;
    const uint8_t *second = (const uint8_t *)&pair[1].machine + offset;
    size_t changed = 0;

    for (size_t i = 0; i < WORD; i++)
        changed += first[i] != second[i];
    return changed >= MOST && !(is_public(&pair[0], first) && is_public(&pair[1], second));
}

/* The offset of the first secret in the machine's state, or its size if there is none. */
static size_t first_secret(subject *self)
{
    static outcome pair[2];
    size_t offset = 0;

    run(&pair[0], self, RANDOM_SECRETS);
    run(&pair[1], self, RANDOM_SECRETS + 1);
    while (offset < sizeof machine && !holds_a_secret(pair, offset))
        offset += WORD;
    return offset;
}

bool check(subject *self)
{
    for (padding = 0; padding < ALIGNMENT; padding += ALIGNMENT / PLACES) {
        const size_t offset = first_secret(self);

        if (offset < offsetof(machine_state, stack))
            return verdict(false, "residue in a register, at %zu in the saved state", offset);
        if (offset < sizeof machine)
            return verdict(false, "residue on the stack, %zu deep", sizeof machine - offset);
    }
    return verdict(self->succeeded, "used %zu", machine_stack_used());
}
