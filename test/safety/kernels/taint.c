/* Under valgrind, with the secret marked undefined: a branch or address that uses it is an error. */
#include <valgrind/memcheck.h>

#include "subject.h"

bool check(subject *self)
{
    const size_t start = self->secret.is_key ? offsetof(kummer_signing_key, opaque) : 0;
    const unsigned before = VALGRIND_COUNT_ERRORS;

    if (!RUNNING_ON_VALGRIND)
        return verdict(false, "this checker needs valgrind");
    VALGRIND_MAKE_MEM_UNDEFINED(self->secret.bytes + start, self->secret.size - start);
    subject_run(self);
    VALGRIND_CHECK_MEM_IS_DEFINED(self->statuses, sizeof self->statuses);
    VALGRIND_MAKE_MEM_DEFINED(self->secret.bytes, self->secret.size);
    VALGRIND_MAKE_MEM_DEFINED(self->output.bytes, self->output.size);
    if (self->status != KUMMER_OK)
        return verdict(false, "%s", kummer_status_text(self->status));

    const unsigned errors = VALGRIND_COUNT_ERRORS - before;
    return verdict(errors == 0, "%u uses of the secret", errors);
}
