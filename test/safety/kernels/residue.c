/*
 * What an operation leaves on the stack and in the registers must be the same for every secret.
 * That rules out copies, and everything computed from a secret too.
 */
#include <string.h>

#include "machine.h"
#include "subject.h"

void __real_kummer_wipe_traces(size_t size);
void __wrap_kummer_wipe_traces(size_t size);

/* Leaving the wipe out shows how deep the operation went, and that there was something to find. */
static struct {
    bool left_out;
    size_t size;
    const uint8_t *frame;
} wipe;

__attribute__((noinline)) static void note_wipe(size_t size)
{
    wipe.size = size;
    wipe.frame = __builtin_frame_address(0);
}

void __wrap_kummer_wipe_traces(size_t size)
{
    (wipe.left_out ? note_wipe : __real_kummer_wipe_traces)(size);
}

static void run(subject *self, uint64_t secret, bool wiped)
{
    subject_load(self, secret);
    wipe.left_out = !wiped;
    machine_call((uintptr_t)subject_run, self);
    wipe.left_out = false;
}

/* Where some secret leaves other bytes than the first did, or NULL. */
static const char *find_residue(subject *self, bool wiped)
{
    static machine_state first;

    run(self, SPARSE_SECRET, wiped);
    first = machine;
    for (uint64_t secret = 1; secret < repeats; secret++) {
        run(self, secret, wiped);
        if (memcmp(first.stack, machine.stack, sizeof first.stack) != 0)
            return "the stack";
        if (memcmp(first.vectors, machine.vectors, sizeof first.vectors) != 0)
            return "a vector register";
        if (memcmp(first.registers, machine.registers, sizeof first.registers) != 0)
            return "a general register";
    }
    return NULL;
}

bool check(subject *self)
{
    const uint8_t *deepest = machine.stack;

    if (self->secret.size == 0)
        return verdict(true, "no secret");
    const bool seen_unwiped = find_residue(self, false) != NULL;
    while (*deepest == MACHINE_PAINT)
        deepest++;

    const size_t depth = (size_t)(wipe.frame - deepest);
    const char *place = find_residue(self, true);
    if (place != NULL)
        return verdict(false, "residue in %s; depth %zu, wiped %zu", place, depth, wipe.size);
    if (!seen_unwiped)
        return verdict(false, "nothing to find, even without the wipe");
    return verdict(depth <= wipe.size, "depth %zu, wiped %zu", depth, wipe.size);
}
