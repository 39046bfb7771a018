/*
 * What every assembly file needs under the AAPCS64: a stack that is not executable, the marks of
 * branch protection, and unwind data. Constants may follow a function, in its section.
 *
 *   FUNCTION name
 *       ...
 *   END_FUNCTION name      returns
 *
 * The linker keeps a mark only if every object has it, and the loader turns the guarded control
 * stack (GCS) on only if every library has. The marks promise that a function opens with a landing
 * pad (BTI), never stores an unsigned return address (PAC), and returns to where it was called from
 * (GCS). So a function calls nothing, and leaves x30 alone.
 */
    .arch armv8-a+crypto

    .section .note.GNU-stack, "", %progbits

    .section .note.gnu.property, "a"
    .p2align 3
    .long 4, 16, 5              // name size, descriptor size, NT_GNU_PROPERTY_TYPE_0
    .asciz "GNU"
    .long 0xC0000000, 4, 7, 0   // GNU_PROPERTY_AARCH64_FEATURE_1_AND: BTI, PAC and GCS

    .macro FUNCTION name
    .text
    .p2align 6
    .globl \name
    .hidden \name
    .type \name, %function
\name:
    .cfi_startproc
    hint #34                    // bti c
    .endm

    .macro END_FUNCTION name
    ret
    .cfi_endproc
    .size \name, . - \name
    .endm
