%include "abi.inc"

%define PACKED_STEPS 15

%define zeta r8
%define f rax
%define g rdx
%define if_odd rcx          ; g + f, or g - f when delta is positive
%define positive rsi        ; zeta's sign, in this step's bit and in those below, where g is zero
%define scratch r9

; packed_rows kummer_divsteps_x86(int64_t *zeta, int64_t f, int64_t g)
; packed_divsteps() of divide.c. Conditional moves, which C cannot ask for, shorten a step's chain
; from five instructions to three.
FUNCTION kummer_divsteps_x86, 0
    mov zeta, [rdi]
    mov f, rsi
    %assign i 0
    %rep PACKED_STEPS
        lea if_odd, [g + f]
        mov scratch, g
        sub scratch, f
        mov positive, zeta
        shr positive, 63 - i
        cmovnz if_odd, scratch
        lea scratch, [zeta + 1]
        not scratch
        dec zeta
        test positive, g
        cmovnz f, g
        cmovnz zeta, scratch
        test g, 1 << i
        cmovnz g, if_odd
        add f, f
        %assign i i + 1
    %endrep
    mov [rdi], zeta
END_FUNCTION
