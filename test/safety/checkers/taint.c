/* Under valgrind, with the secret marked undefined: a branch or address that uses it is an error.
 */
#include <valgrind/memcheck.h>

#include "subject.h"

/* If the mark does not reach the output, something cleared it, and silence would prove nothing. */
static bool is_tainted(const buffer *output)
{
    static uint8_t undefined[MAX_BYTES];
    bool any = output->size == 0;

    (void)VALGRIND_GET_VBITS(output->bytes, undefined, output->size);
    for (size_t i = 0; i < output->size; i++)
        any |= undefined[i] != 0;
    return any;
}

bool check(subject *self)
{
    const size_t start = self->secret.is_key ? offsetof(kummer_signing_key, opaque) : 0;
    const unsigned before = VALGRIND_COUNT_ERRORS;

    if (!RUNNING_ON_VALGRIND)
        give_up("this checker needs valgrind");
    VALGRIND_MAKE_MEM_UNDEFINED(self->secret.bytes + start, self->secret.size - start);
    subject_prepare(self);
    subject_run(self);
    VALGRIND_CHECK_MEM_IS_DEFINED(self->statuses, sizeof self->statuses);

    const bool reached = is_tainted(&self->output);
    VALGRIND_MAKE_MEM_DEFINED(self->secret.bytes, self->secret.size);
    VALGRIND_MAKE_MEM_DEFINED(self->output.bytes, self->output.size);
    if (!self->succeeded || !reached)
        return verdict(false, self->succeeded ? "the mark was lost" : "the operation failed");

    const unsigned errors = VALGRIND_COUNT_ERRORS - before;
    return verdict(errors == 0, "%u uses of the secret", errors);
}
