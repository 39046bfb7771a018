/* Whether a debugger, a profiler or a cancelled thread could walk the machine's stack. */
#ifndef SAFETY_UNWINDING_H
#define SAFETY_UNWINDING_H

#include <stdbool.h>
#include <stdint.h>

void unwinding_prepare(void);
/* From `address`, out to machine_stop and the registers that machine_prepare() set. */
bool unwinds_from(uintptr_t address);

#endif
