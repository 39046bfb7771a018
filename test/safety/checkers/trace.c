/*
 * Single-steps an operation under several secrets. Each must give the same instructions, the same
 * addresses, masks on memory and operands of divisions; and every function must keep to the ABI.
 */
#include <inttypes.h>
#include <string.h>

#include "stepper.h"
#include "subject.h"

static trace trace_with(subject *self, uint64_t secret, uint64_t limit)
{
    subject_load(self, secret);
    subject_prepare(self);
    return step_through((uintptr_t)subject_run, self, limit);
}

/* The first instruction at which two secrets can be told apart, by bisection. */
static uintptr_t divergence(subject *self, uint64_t secret, uint64_t steps)
{
    uint64_t alike = 0, unlike = steps;

    while (unlike - alike > 1) {
        const uint64_t middle = (alike + unlike) / 2;
        const uint64_t digest = trace_with(self, secret, middle).digest;

        *(digest == trace_with(self, SPARSE_SECRET, middle).digest ? &alike : &unlike) = middle;
    }
    return trace_with(self, secret, unlike).last;
}

/* If the stepper misread an instruction, the result would show it. */
static bool stepping_was_faithful(subject *self)
{
    static uint8_t stepped[MAX_BYTES];
    const size_t size =
        self->output.is_key ? offsetof(kummer_signing_key, opaque) : self->output.size;

    memcpy(stepped, self->output.bytes, size);
    if (!self->succeeded)
        return false;
    subject_prepare(self);
    subject_run(self);
    return memcmp(stepped, self->output.bytes, size) == 0;
}

bool check(subject *self)
{
    const trace first = trace_with(self, SPARSE_SECRET, UINT64_MAX);

    if (first.fault != NULL)
        return verdict(false, "%s at %#" PRIxPTR, first.fault, first.last);
    if (!stepping_was_faithful(self))
        return verdict(false, "stepping changes the result");
    for (uint64_t secret = 1; secret < repeats && self->secret.size > 0; secret++) {
        if (trace_with(self, secret, UINT64_MAX).digest == first.digest)
            continue;
        if (trace_with(self, SPARSE_SECRET, UINT64_MAX).digest != first.digest)
            return verdict(false, "one secret gives two traces");
        return verdict(false, "the trace depends on the secret at %#" PRIxPTR,
                       divergence(self, secret, first.steps));
    }
    return verdict(true, "%" PRIu64 " steps", first.steps);
}
