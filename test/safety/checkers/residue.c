/*
 * What an operation leaves on the stack and in the registers must be the same for every secret.
 * That rules out copies, and everything computed from a secret too.
 */
#include <string.h>

#include "machine.h"
#include "subject.h"

/* Frames that align themselves go this much deeper from another caller. */
#define REALIGNMENT 64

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

/* What differs between the secrets. */
typedef struct residue {
    const uint8_t *deepest; /* on the stack, or NULL */
    bool in_vectors, in_registers;
} residue;

static residue find_residue(subject *self, bool wiped)
{
    static machine_state first;
    residue found = {0};

    run(self, SPARSE_SECRET, wiped);
    first = machine;
    for (uint64_t secret = 1; secret < repeats; secret++) {
        run(self, secret, wiped);
        found.in_vectors |= memcmp(first.vectors, machine.vectors, sizeof first.vectors) != 0;
        found.in_registers |=
            memcmp(first.registers, machine.registers, sizeof first.registers) != 0;
        for (size_t i = 0; i < sizeof first.stack && &machine.stack[i] != found.deepest; i += 8)
            if (memcmp(&first.stack[i], &machine.stack[i], 8) != 0) {
                found.deepest = &machine.stack[i];
                break;
            }
    }
    return found;
}

bool check(subject *self)
{
    if (self->secret.size == 0)
        return verdict(true, "no secret");

    const residue unwiped = find_residue(self, false), left = find_residue(self, true);
    const size_t depth = unwiped.deepest != NULL ? (size_t)(wipe.frame - unwiped.deepest) : 0;
    const char *fault = !self->succeeded                    ? "the operation failed; "
                        : left.deepest != NULL              ? "residue on the stack; "
                        : left.in_vectors                   ? "residue in a vector register; "
                        : left.in_registers                 ? "residue in a general register; "
                        : depth == 0 && !unwiped.in_vectors ? "nothing to find, even unwiped; "
                        : depth + REALIGNMENT > wipe.size   ? "the wipe has no margin; "
                                                            : "";

    return verdict(*fault == '\0', "%ssecrets to %zu, wiped %zu, used %zu", fault, depth, wipe.size,
                   machine_stack_used());
}
