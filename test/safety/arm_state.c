/*
 * Prints what the library makes of an aarch64 CPU, and what it does with PSTATE.DIT. The variables
 * HWCAP_SET and HWCAP_CLEAR edit what Linux reports, as qemu has too few CPUs, and may hide DIT.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "kummer_internal.h"

unsigned long __real_getauxval(unsigned long type);
unsigned long __wrap_getauxval(unsigned long type);

static unsigned long bits_in(const char *variable)
{
    const char *text = getenv(variable);

    return text != NULL ? strtoul(text, NULL, 0) : 0;
}

unsigned long __wrap_getauxval(unsigned long type)
{
    const unsigned long real = __real_getauxval(type);

    return type == AT_HWCAP ? (real | bits_in("HWCAP_SET")) & ~bits_in("HWCAP_CLEAR") : real;
}

static unsigned dit(void)
{
    uint64_t state;

    __asm__ volatile("mrs %0, s3_3_c4_c2_5" : "=r"(state));
    return state != 0;
}

/* A hash runs in the midst of a call with secrets. */
static int digest(void *inside, uint8_t *out, const kummer_span *parts, size_t count)
{
    (void)parts, (void)count;
    memset(out, 1, 64);
    *(unsigned *)inside = dit();
    return 1;
}

int main(void)
{
    static const char *const groups[] = {"KL2519", "BKL251", "FourQ"};

    printf("%s", kummer_backend_name());
    for (size_t i = 0; i < sizeof groups / sizeof groups[0]; i++)
        printf(" %s", kummer_kernel_name(kummer_find(groups[i]), KUMMER_SHARED_SECRET));
    for (uint64_t before = 0; before < 2 && getauxval(AT_HWCAP) & HWCAP_DIT; before++) {
        const uint8_t private_key[64] = {1};
        unsigned inside = 0;
        const kummer_hash hash = {digest, &inside};
        kummer_signing_key key;

        __asm__ volatile("msr s3_3_c4_c2_5, %0" : : "r"(before << 24));
        if (kummer_signing_key_init(&key, kummer_find("SchnorrQ"), private_key, &hash) != KUMMER_OK)
            return 1;
        printf("\nDIT %u %u %u", (unsigned)before, inside, dit());
    }
    return puts("") == EOF;
}
