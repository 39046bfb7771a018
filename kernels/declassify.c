#include "secret.h"

void kummer_declassify(const void *bytes, size_t size)
{
    (void)bytes;
    (void)size;
}
