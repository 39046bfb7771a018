/*
 * Single-stepping without traps, which take microseconds in a virtual machine: each instruction
 * runs alone, on the real CPU, from a copy. All code must lie within 2 GiB: link the program
 * statically, or start it through ld.so, which maps it beside its libraries.
 */
#ifndef SAFETY_STEPPER_H
#define SAFETY_STEPPER_H

#include <stdint.h>

typedef struct trace {
    /* Of every instruction's address, the stack pointer, and what instruction.telling names. */
    uint64_t digest;
    uint64_t steps;
    uintptr_t last;    /* the address of the last instruction */
    const char *fault; /* how that one broke the ABI, or NULL */
} trace;

/*
 * Steps through function(argument). `digest` and `last` cover its first `limit` instructions. The
 * rest run too, as a call cut short would keep its memory and locks.
 */
trace step_through(uintptr_t function, void *argument, uint64_t limit);

#endif
