/* machine_call() for any CPU. It shows the stack alone. */
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "machine.h"

machine_state machine;
static void (*pending)(void *);
static void *pending_argument;

static void start(void)
{
    pending(pending_argument);
}

void machine_call(uintptr_t function, void *argument)
{
    static ucontext_t caller, callee;

    pending = (void (*)(void *))function;
    pending_argument = argument;
    memset(machine.stack, MACHINE_PAINT, sizeof machine.stack);
    /* Only once, so that every call starts from the same registers. */
    if (callee.uc_link == NULL && getcontext(&callee) != 0)
        abort();
    callee.uc_stack = (stack_t){.ss_sp = machine.stack, .ss_size = sizeof machine.stack};
    callee.uc_link = &caller;
    makecontext(&callee, start, 0);
    if (swapcontext(&caller, &callee) != 0)
        abort();
}
